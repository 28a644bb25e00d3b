//! Gathers the pages' Rust blocks, and ends each so that it can use `?`.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo:rerun-if-changed=../../README.md\ncargo:rerun-if-changed=../../docs");
    let docs = fs::read_dir("../../docs")?.map(|entry| Ok(entry?.path()));
    let mut examples = String::new();
    for page in docs.chain([io::Result::Ok(PathBuf::from("../../README.md"))]) {
        let text = fs::read_to_string(page?)?;
        for block in text.split("```rust").skip(1).filter_map(|rest| rest.split("```").next()) {
            examples += &format!(
                "```standalone_crate{block}Ok::<(), Box<dyn std::error::Error>>(())\n```\n"
            );
        }
    }
    fs::write(
        PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("examples.md"),
        examples,
    )
}
