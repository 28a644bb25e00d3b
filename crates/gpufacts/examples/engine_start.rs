//! Chooses a GPU when an engine starts, and falls back to the CPU with the reason.
//!
//! ```sh
//! cargo run --example engine_start -- 'memory.free >= 8GiB and bf16'
//! ```

use gpufacts::{
    runtime::{Device, DeviceGuard},
    select::Selector,
};

fn main() -> Result<(), gpufacts::Error> {
    gpufacts::enable_workers();
    let filter = std::env::args().nth(1).unwrap_or_else(|| "memory.free >= 1GiB".into());
    let selector = Selector::new().matching(&filter)?;
    let chosen = selector.choose(&selector.discovery().run()).map_err(gpufacts::Error::from);
    let device = chosen.and_then(|selection| Device::of(&selection.gpus()[0]));
    match &device {
        Ok(device) => println!("running on {device}"),
        Err(why) => println!("running on the CPU: {why}"),
    }

    // The engine keeps this, and enters it for each request, on any thread.
    let guard = DeviceGuard::new(device.ok());
    guard.run(|| println!("serving a request"))
}
