//! `gpufacts visible`.

use gpufacts::{
    Api, Gpu, Property, Unknown,
    visibility::{self, Step, Visibility},
};
use serde_json::{Value as Json, json};

use crate::{
    exit::Outcome,
    options::Options,
    render::{
        json, output, sources,
        text::{bold, dim, safe},
    },
};

/// Show what each API sees under the current masks, step by step
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts visible
  CUDA_VISIBLE_DEVICES=0-3 gpufacts visible cuda
  gpufacts visible --from h100 --json")]
pub struct Args {
    /// Only this API: cuda, hip, rocm-opencl, level-zero or sycl
    api: Option<Api>,

    /// Ask every runtime, and show what it reports
    #[arg(long)]
    all: bool,
}

const SHOWN: [Property; 7] = [
    Property::INDEX,
    Property::PARTITION_INDEX,
    Property::NAME,
    Property::UUID,
    Property::PCI_ADDRESS,
    Property::DEVICE_MINOR,
    Property::NVML_INDEX,
];

pub fn run(args: Args, options: &Options) -> Outcome {
    let ordinals = [Property::CUDA_ORDINAL, Property::HIP_ORDINAL];
    let needs = || visibility::PROPERTIES.iter().chain(&SHOWN).chain(&ordinals);
    let ask = |all| options.ask_for(needs(), all).map(|subject| subject.machine());
    let is_complete = args.all || args.api == Some(Api::Sycl);
    let mut machine = ask(is_complete)?;
    // Only OpenCL's drivers know which of SYCL's devices are theirs.
    let has_sycl = Visibility::all(&machine).iter().any(|one| one.api() == Api::Sycl);
    if has_sycl && !is_complete && args.api.is_none() {
        machine = ask(true)?;
    }
    let apis = match args.api {
        Some(api) => vec![Visibility::of(&machine, api)],
        None => Visibility::all(&machine),
    };
    if options.json {
        json::print(&json!({"apis": apis.iter().map(document).collect::<Json>()}))?;
    } else if apis.is_empty() && !machine.gpus().is_empty() {
        output::note("No GPU here has an API with a mask.");
    } else {
        output::print(&apis.iter().map(text).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(sources::report(&machine, !machine.gpus().is_empty() || !apis.is_empty()))
}

fn labels(gpus: &[&Gpu]) -> Vec<String> {
    gpus.iter().map(|gpu| gpu.label()).collect()
}

fn document(visibility: &Visibility) -> Json {
    let step = |step: &Step| {
        let rejected = step.rejected().iter().map(|entry| {
            json!({
                "position": entry.position(), "entry": entry.entry(), "flaw": entry.flaw(),
                "ends_list": entry.ends_list(), "fatal": entry.is_fatal(),
            })
        });
        json!({
            "variable": step.variable(), "value": step.value(), "rule": step.rule(),
            "gpus": step.devices().ok().map(labels), "rejected": rejected.collect::<Json>(),
            "hint": step.hint(),
        })
    };
    let device = |gpu: &&Gpu| json::flat(SHOWN.map(|shown| (shown.name(), gpu.get(shown))));
    let devices = visibility.devices();
    json!({
        "api": visibility.api(),
        "count": visibility.count().ok(),
        "devices": devices.as_ref().ok().map(|gpus| gpus.iter().map(device).collect::<Json>()),
        "unknown": devices.as_ref().err().map(json::unknown),
        "basis": if visibility.is_reported() { "reported" } else { "derived" },
        "hidden": visibility.hidden().ok().map(|gpus| labels(&gpus)),
        "cu_init": visibility.cu_init(),
        "hint": visibility.hint(),
        "steps": visibility.steps().iter().map(step).collect::<Json>(),
    })
}

fn left(gpus: Result<&[&Gpu], Unknown>) -> String {
    match gpus {
        Ok([]) => "none".to_owned(),
        Ok(gpus) => format!("GPU {}", labels(gpus).join(", ")),
        Err(why) => format!("not derived: {why}"),
    }
}

fn text(visibility: &Visibility) -> String {
    let api = visibility.api();
    let count = match visibility.count() {
        Ok(0) => "no device".to_owned(),
        Ok(1) => "1 device".to_owned(),
        Ok(count) => format!("{count} devices"),
        Err(_) => "not known".to_owned(),
    };
    let basis = if visibility.is_reported() { "as it reports" } else { "derived" };
    let mut lines =
        vec![format!("{} {}", bold(format!("{api}: {count}")), dim(format!("({basis})")))];
    for (number, step) in (1..).zip(visibility.steps()) {
        let variable = match (step.variable(), step.value()) {
            (Some(name), Some(value)) => format!("{name}={value}: "),
            (Some(name), None) => format!("{name} unset: "),
            (None, _) => String::new(),
        };
        lines.push(safe(format!(
            "  {number}. {variable}{} → {}",
            step.rule(),
            left(step.devices())
        )));
        lines.extend(step.rejected().iter().map(|entry| safe(format!("     {entry}"))));
        lines.extend(step.hint().map(|hint| format!("     {} {}", bold("hint:"), safe(hint))));
    }
    match visibility.devices() {
        Ok(gpus) => {
            lines.extend(
                (0..).zip(gpus).map(|(at, gpu)| safe(format!("  {api}:{at}  {}", names(gpu)))),
            );
        }
        Err(why) => lines.push(safe(format!("  Its numbers are not known: {why}"))),
    }
    let hidden = visibility.hidden().unwrap_or_default();
    lines.extend(hidden.iter().map(|gpu| dim(format!("  hidden  {}", names(gpu)))));
    lines.join("\n") + "\n"
}

/// The names that other tools have for it.
fn names(gpu: &Gpu) -> String {
    let mut names = vec![gpu.to_string()];
    names.extend(gpu.pci_address().map(|address| address.to_string()));
    names.extend(gpu.uuid());
    names.extend(gpu.nvml_index().map(|index| format!("nvml:{index}")));
    names.extend(gpu.device_minor().map(|minor| format!("/dev/nvidia{minor}")));
    names.join("  ")
}
