//! JSON output, and the shapes that commands share.

use std::io;

use gpufacts::{Gpu, Machine, Origin, Property, Unknown, Value};
use serde_json::{Value as Json, json};

use super::{output, text::is_active};

pub type Object = serde_json::Map<String, Json>;

/// Prints a document, indented.
pub fn print(document: &Json) -> io::Result<()> {
    print_text(&format!("{document:#}"))
}

/// Prints a document on one line.
pub fn print_line(document: &Json) -> io::Result<()> {
    print_text(&document.to_string())
}

/// Prints text that is JSON already.
pub fn print_text(document: &str) -> io::Result<()> {
    output::print(&(escape_active(document) + "\n"))
}

/// JSON escapes only the ASCII controls. The others can occur only inside its strings.
fn escape_active(document: &str) -> String {
    let mut escaped = String::with_capacity(document.len() + 1);
    for c in document.chars() {
        if c != '\n' && is_active(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Values keyed by name, with `null` for an unknown one.
pub fn flat<'a>(values: impl IntoIterator<Item = (&'a str, Result<&'a Value, Unknown>)>) -> Object {
    values.into_iter().map(|(name, value)| (name.to_owned(), json!(value.ok()))).collect()
}

/// A GPU's flat object, with those of `properties` that are not the machine's.
pub fn gpu(gpu: &Gpu, properties: &[Property]) -> Object {
    let own = properties.iter().filter(|property| !property.is_of_machine());
    flat(own.map(|property| (property.name(), gpu.get(*property))))
}

/// Why there is no value.
pub fn unknown(why: &Unknown) -> Json {
    json!({"reason": why.reason(), "detail": why.to_string()})
}

/// `{"source", "driver"}`, followed by the fields of `more`.
pub fn origin(origin: &Origin, more: impl IntoIterator<Item = (&'static str, Json)>) -> Json {
    let own = [("source", json!(origin.source())), ("driver", json!(origin.driver()))];
    own.into_iter().chain(more).collect()
}

/// `{"machine", "gpus", "sources"}`. `extend` adds to the object of each GPU and partition.
pub fn machine<'a>(
    machine: &Machine,
    gpus: impl IntoIterator<Item = &'a Gpu>,
    properties: &[Property],
    extend: &dyn Fn(&Gpu, &mut Object),
) -> Json {
    let own = properties.iter().filter(|property| property.is_of_machine());
    let sources = machine.sources().iter().map(|source| {
        let detail = source.devices().err().map(Unknown::to_string);
        origin(source.origin(), [("state", json!(source.state())), ("detail", json!(detail))])
    });
    json!({
        "machine": flat(own.map(|property| (property.name(), machine.get(*property)))),
        "gpus": gpus.into_iter().map(|gpu| tree(gpu, properties, extend)).collect::<Json>(),
        "sources": sources.collect::<Json>(),
    })
}

fn tree(device: &Gpu, properties: &[Property], extend: &dyn Fn(&Gpu, &mut Object)) -> Json {
    let mut object = gpu(device, properties);
    extend(device, &mut object);
    let partitions = device.partitions().iter().map(|part| tree(part, properties, extend));
    object.insert("partitions".to_owned(), partitions.collect());
    object.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_leaves_the_meaning_alone() {
        let document = json!({"name": "é\u{1b}\u{7f}\u{9b}\u{202e}\n"});
        let text = escape_active(&format!("{document:#}"));
        assert!(!text.replace('\n', "").contains(is_active));
        assert_eq!(serde_json::from_str::<Json>(&text).unwrap(), document);
    }
}
