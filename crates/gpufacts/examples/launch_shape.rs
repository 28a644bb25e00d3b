//! Shapes the launch of a kernel, on the first GPU or else on a recorded H100.

use gpufacts::{
    Bytes, Capture, Discovery,
    occupancy::{Kernel, Model},
};

fn main() -> Result<(), gpufacts::Error> {
    gpufacts::enable_workers();
    let mut machine = Discovery::new().need(Model::PROPERTIES).run();
    if machine.gpus().is_empty() {
        machine = Capture::sample("h100")?.machine();
    }
    let model = Model::of(&machine.gpus()[0])?;
    let kernel = Kernel::new(40).static_shared(Bytes::kib(8));

    let best = model.best_block(&kernel)?;
    let launch = best.launch(10_000_000)?;
    let percent = best.occupancy() * 100.0;
    println!(
        "{}: {} blocks of {} threads, {percent:.0}% full",
        model.name(),
        launch.grid(),
        best.block()
    );
    if let Some(advice) = model.advice(&kernel.block(best.block()))? {
        println!("{advice}");
    }
    Ok(())
}
