//! Times the choice of the best-linked set, on synthetic machines of 72 GPUs, and on the machine
//! whose files are below the folder that is given.

use std::{error::Error, time::Instant};

use gpufacts::{Capture, Machine, select::Selector};

const GPUS: usize = 72;

/// A machine with so many NVLinks between each pair.
fn machine(links: impl Fn(usize, usize) -> usize) -> Result<Machine, Box<dyn Error>> {
    let gpu = |at| {
        format!(
            r#"<object type="PCIDev" pci_busid="0000:{at:02x}:01.0" pci_type="0302 [10de:2330] [0:0] a1">
            <object type="OSDev" gp_index="{at}" name="nvml{at}" osdev_type="1"/></object>"#
        )
    };
    let rate = |at| format!("{} ", 25_000 * links(at / GPUS, at % GPUS));
    let xml = format!(
        r#"<topology version="2.0"><object type="Machine">{}</object>
        <distances2 type="OSDev" nbobjs="{GPUS}" name="NVLinkBandwidth" indexing="gp">
        <indexes>{}</indexes><u64values>{}</u64values></distances2></topology>"#,
        (0..GPUS).map(gpu).collect::<String>(),
        (0..GPUS).map(|at| format!("{at} ")).collect::<String>(),
        (0..GPUS * GPUS).map(rate).collect::<String>(),
    );
    Ok(Capture::from_bytes(xml.as_bytes())?.machine())
}

fn main() -> Result<(), Box<dyn Error>> {
    let scattered =
        |a: usize, b: usize| fastrand::Rng::with_seed((a * b + a + b) as u64).usize(..7);
    let mut machines = vec![
        ("72 GPUs, all linked alike".to_owned(), machine(|_, _| 18)?),
        (
            "72 GPUs in boards of four".to_owned(),
            machine(|a, b| if a / 4 == b / 4 { 6 } else { 0 })?,
        ),
        ("72 GPUs linked at random".to_owned(), machine(scattered)?),
    ];
    for root in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        machines.push((root.clone(), Selector::new().count(2).discovery().root(root)?.run()));
    }
    println!("| Machine | Candidates | Slowest size of set | ms |\n|---|--:|--:|--:|");
    for (name, machine) in machines {
        let candidates: usize =
            machine.gpus().iter().map(|gpu| gpu.partitions_or_self().len()).sum();
        let mut slowest = Default::default();
        for size in 2..=candidates {
            let start = Instant::now();
            Selector::new().count(size).choose(&machine)?;
            slowest = (start.elapsed(), size).max(slowest);
        }
        println!(
            "| {name} | {candidates} | {} | {:.1} |",
            slowest.1,
            slowest.0.as_secs_f64() * 1e3
        );
    }
    Ok(())
}
