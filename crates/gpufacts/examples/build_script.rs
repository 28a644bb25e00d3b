//! A `build.rs` that picks CUDA targets. It works with no GPU and no toolkit.
//!
//! ```sh
//! MY_CUDA_ARCHS='8.6 9.0+PTX' cargo run --example build_script
//! ```

use gpufacts::targets::{Chooser, Format};

fn main() -> Result<(), gpufacts::Error> {
    let choice = Chooser::cuda().variable("MY_CUDA_ARCHS").for_build_script()?;
    // Pass `Format::Nvcc.entries(…)` to nvcc or the `cc` crate here.
    println!("cargo:rustc-env=CUDA_FLAGS={}", Format::Nvcc.join(choice.targets()));
    Ok(())
}
