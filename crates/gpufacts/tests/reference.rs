//! Keeps `docs/properties.md` equal to the property table.

use std::fmt::Write;

use gpufacts::{Property, ValueType};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/properties.md");

const INTRODUCTION: &str = "# Properties

<!-- Generated: GPUFACTS_UPDATE_DOCS=1 cargo test --test reference -->

These are the names in `query`, filters and JSON. In Rust each has an accessor with `_` for `.`,
such as `gpu.memory_free()`. A quantity's type is its unit in JSON and CSV. A *sampled* property
changes from moment to moment. The names in brackets are `nvidia-smi`'s, and work too.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (title, of_machine) in [("Of each GPU", false), ("Of the machine", true)] {
        writeln!(page, "\n## {title}\n\n| Name | Type | Meaning |\n|---|---|---|").unwrap();
        for property in Property::all().filter(|property| property.is_of_machine() == of_machine) {
            let aliases: String = property.aliases().map(|alias| format!(" (`{alias}`)")).collect();
            let kind = match property.value_type() {
                ValueType::Word(words) => format!("`{}`", words.join("`, `")),
                other => other.name().to_owned(),
            };
            let sampled = if property.is_sampled() { "; sampled" } else { "" };
            writeln!(page, "| `{property}`{aliases} | {kind}{sampled} | {} |", property.doc())
                .unwrap();
        }
    }
    page
}

#[test]
fn the_reference_page_is_current() {
    if std::env::var_os("GPUFACTS_UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    let written = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    assert!(written == page(), "run GPUFACTS_UPDATE_DOCS=1 cargo test --test reference");
}

#[test]
fn every_name_and_alias_finds_its_own_property() {
    for property in Property::all() {
        for name in property.aliases().chain([property.name()]) {
            assert_eq!(name.to_uppercase().parse(), Ok(property));
        }
    }
}
