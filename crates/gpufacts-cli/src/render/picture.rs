//! What every SVG picture shares.

use std::{fmt::Display, path::Path};

use svg::{
    Document,
    node::element::{Rectangle, Text, Title},
};

use super::text::safe;
use crate::exit::Failure;

/// Okabe and Ito's palette, which colour-blind readers can tell apart, with grey for its yellow.
pub const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888"];
pub const GRID: &str = "#dddddd";

/// A white page with a heading.
pub fn canvas(width: f64, height: f64, title: &str) -> Document {
    Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", width)
        .set("height", height)
        .set("font-family", "sans-serif")
        .set("font-size", 12)
        .add(Title::new(safe(title)))
        .add(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"))
        .add(label(20.0, 28.0, title).set("font-size", 16).set("font-weight", "bold"))
}

pub fn label(x: f64, y: f64, text: impl Display) -> Text {
    Text::new(safe(text)).set("x", x).set("y", y)
}

pub fn save(path: &Path, document: &Document) -> Result<(), Failure> {
    svg::save(path, document)
        .map_err(|error| Failure::Input(format!("cannot write {path:?}: {error}")))
}
