//! Prints the public items of the crates whose rustdoc JSON files are named.

fn main() -> public_api::Result<()> {
    for file in std::env::args().skip(1) {
        print!(
            "{}",
            public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?
        );
    }
    Ok(())
}
