//! Changes to JSON that leave it well formed, so that they reach the code behind serde.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// The strings and numbers in a document.
pub fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
        Value::String(_) | Value::Number(_) => vec![value],
        Value::Bool(_) | Value::Null => Vec::new(),
    }
}

/// Changes one value, which may be at any depth.
pub fn mutate(document: &mut Value, random: &mut fastrand::Rng) {
    let mut all = Vec::new();
    list(document, String::new(), &mut all);
    let (pointer, old) = &all[random.usize(..all.len())];
    // What another field of this name holds is likely to fit, and makes identifiers collide.
    let alike = all.iter().filter(|other| other.0.rsplit('/').next() == pointer.rsplit('/').next());
    let new = match random.u8(..5) {
        0 => random.choice(alike.collect::<Vec<_>>()).unwrap().1.clone(),
        _ => changed(old, random),
    };
    *document.pointer_mut(&pointer.clone()).unwrap() = new;
}

fn list<'a>(value: &'a Value, pointer: String, all: &mut Vec<(String, &'a Value)>) {
    for (at, item) in value.as_array().into_iter().flatten().enumerate() {
        list(item, format!("{pointer}/{at}"), all);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        list(field, format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")), all);
    }
    all.push((pointer, value));
}

fn changed(old: &Value, random: &mut fastrand::Rng) -> Value {
    let mut value = old.clone();
    match &mut value {
        Value::Bool(flag) => *flag = !*flag,
        Value::String(text) => *text = changed_text(text),
        Value::Number(number) => {
            let near = number.as_i64().unwrap_or(0).wrapping_add(random.i64(-8..=8));
            let all_ones = u64::MAX >> random.choice([0, 1, 32, 33, 48, 56]).unwrap();
            let any = random.u64(..) >> random.u8(..64);
            let choices = [json!(0), json!(i32::MIN), json!(near), json!(all_ones), json!(any)];
            return random.choice(choices).unwrap();
        }
        Value::Array(items) if !items.is_empty() => {
            let item = items.remove(random.usize(..items.len()));
            items.extend(vec![item; random.usize(..3)]);
        }
        Value::Object(fields) if fields.contains_key("ok") => {
            let highest = if random.bool() { 32 } else { 1000 };
            return json!({ "error": random.i32(-9..highest) });
        }
        Value::Object(fields) if !fields.is_empty() => {
            let name = random.choice(fields.keys()).unwrap().clone();
            let field = fields.remove(&name).unwrap();
            fields.extend(random.bool().then(|| (changed_text(&name), field)));
        }
        _ => {}
    }
    value
}

fn changed_text(text: &str) -> String {
    let mut bytes = [text.as_bytes(), &[0; 64]].concat();
    let size = fuzzer_mutate(&mut bytes, text.len(), text.len() + 64);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}
