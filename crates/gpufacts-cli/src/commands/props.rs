//! `gpufacts props`.

use gpufacts::{Property, ValueType};
use serde_json::{Value as Json, json};

use crate::{
    exit::{Exit, Outcome},
    options::Options,
    render::{facts, json, output, table, text::dim},
};

/// List the properties that queries and filters can name
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts props | grep memory
  gpufacts props --json")]
pub struct Args {}

pub fn run(_: Args, options: &Options) -> Outcome {
    if options.json {
        json::print(&Property::all().map(object).collect())?;
    } else {
        let width = table::terminal_width();
        let groups = facts::gather(Property::all().map(|found| (facts::group(found), row(found))));
        let sections = groups.into_iter().map(|(name, rows)| facts::section(name, rows, width));
        output::print(&sections.collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::Answered)
}

fn words(property: Property) -> Option<&'static [&'static str]> {
    if let ValueType::Word(words) = property.value_type() { Some(words) } else { None }
}

fn object(property: Property) -> Json {
    json!({
        "name": property.name(),
        "type": property.value_type().name(),
        "words": words(property),
        "sampled": property.is_sampled(),
        "scope": if property.is_of_machine() { "machine" } else { "gpu" },
        "aliases": property.aliases().collect::<Json>(),
        "doc": property.doc(),
    })
}

fn row(property: Property) -> (String, String) {
    let type_name = || property.value_type().name().to_owned();
    let mut notes = vec![words(property).map_or_else(type_name, |words| words.join(", "))];
    notes.extend(property.is_sampled().then(|| "sampled".to_owned()));
    notes.extend(property.aliases().map(|alias| format!("also {alias}")));
    (property.to_string(), format!("{} {}", property.doc(), dim(format!("[{}]", notes.join("; ")))))
}
