//! `gpufacts info`.

use std::path::Path;

use gpufacts::{Claim, Gpu, Machine, Property, Unknown, Vendor, View};
use serde_json::{Value as Json, json};

use crate::{
    exit::{Exit, Failure, Outcome},
    options::Options,
    render::{
        facts::{self, Fact},
        json, output, sources, table,
        text::{dim, safe},
    },
};

/// Show everything about each GPU, or about one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts info
  gpufacts info cuda:0 --explain")]
pub struct Args {
    /// An index (1, or 1.0 for a partition), cuda:0, nvml:6, /dev/nvidia3, a PCI address, or the
    /// start of a UUID
    gpu: Option<String>,

    /// Show what each source claims, and on what basis
    #[arg(long)]
    explain: bool,

    /// Add each source's raw attributes
    #[arg(long)]
    raw: bool,
}

pub fn run(args: Args, options: &Options) -> Outcome {
    let machine = options.ask_everything()?.machine();
    let gpus = match args.gpu.as_deref().map(|name| machine.find(name)) {
        None => machine.devices(),
        Some(Ok(gpu)) => std::slice::from_ref(gpu),
        Some(Err(_)) if args.gpu.as_ref().is_some_and(|name| Path::new(name).is_file()) => {
            return Err(Failure::Input("that is a file and no GPU: give it with --from".into()));
        }
        Some(Err(error)) => match sources::report(&machine, !machine.gpus().is_empty()) {
            Exit::Answered => return Err(error.into()),
            could_not_tell => return Ok(could_not_tell),
        },
    };
    if options.json {
        json::print(&document(&machine, gpus, args.explain))?;
    } else {
        output::print(&Page { args: &args, width: table::terminal_width() }.all(&machine, gpus))?;
    }
    Ok(sources::report(&machine, !gpus.is_empty()))
}

fn facts_of_gpu(gpu: &Gpu) -> impl Iterator<Item = Fact<'_>> {
    let own = Property::all().filter(|property| !property.is_of_machine());
    own.map(|property| Fact { property, value: gpu.get(property), claims: gpu.claims(property) })
}

fn facts_of_machine(machine: &Machine) -> impl Iterator<Item = Fact<'_>> {
    Property::all().filter(|property| property.is_of_machine()).map(|property| Fact {
        property,
        value: machine.get(property),
        claims: machine.claims(property),
    })
}

/// The one vendor whose GPUs can have this property, where it is not for all.
fn only_for(property: Property) -> Option<Vendor> {
    match property.name().split('.').next()? {
        "nvidia" | "nvml" | "cuda" | "async_copy" | "tma" | "clusters" => Some(Vendor::Nvidia),
        _ if property == Property::DEVICE_MINOR => Some(Vendor::Nvidia),
        "amd" | "hip" => Some(Vendor::Amd),
        "intel" | "level_zero" => Some(Vendor::Intel),
        "apple" | "metal" => Some(Vendor::Apple),
        _ => None,
    }
}

/// Whether a fact says anything about these GPUs: it has a value, or could have had one.
fn concerns(fact: &Fact, gpus: &[Gpu]) -> bool {
    let could_have = |gpu: &Gpu| match fact.property {
        Property::PARTITION_INDEX | Property::PARTITION_PROFILE => gpu.is_partition(),
        property => only_for(property).is_none_or(|vendor| gpu.vendor() == Ok(vendor)),
    };
    fact.value.is_ok() || gpus.iter().any(could_have)
}

struct Page<'a> {
    args: &'a Args,
    width: Option<u16>,
}

impl Page<'_> {
    fn all(&self, machine: &Machine, gpus: &[Gpu]) -> String {
        let mut parts = Vec::new();
        for gpu in gpus {
            parts.push(self.gpu(gpu, None));
            parts.extend(gpu.partitions().iter().map(|partition| self.gpu(partition, Some(gpu))));
        }
        let tried = machine.sources().iter().map(|source| {
            let outcome = match source.devices() {
                Ok(_) => source.state().to_string(),
                Err(why) => format!("{}: {why}", source.state()),
            };
            let library = source.library().map(|file| format!(" {}", dim(file)));
            (safe(source.origin()), safe(outcome) + &library.unwrap_or_default())
        });
        parts.push(
            self.facts(facts_of_machine(machine), gpus)
                + &facts::section("Sources", tried.collect(), self.width)
                + &self.views("Unattached views", machine.unattached()),
        );
        parts.join("\n")
    }

    /// Below its GPU, a partition shows only the values in which it differs.
    fn gpu(&self, gpu: &Gpu, below: Option<&Gpu>) -> String {
        let is_new = |fact: &Fact| match below {
            Some(whole) if !self.args.explain => {
                whole.get(fact.property).ok() != fact.value.as_ref().ok().copied()
            }
            _ => true,
        };
        let title = console::style(safe(gpu)).bold().cyan().to_string();
        table::wrapped(vec![vec![title]], 0, self.width)
            + &self.facts(facts_of_gpu(gpu).filter(is_new), std::slice::from_ref(gpu))
            + &self.views("Views", gpu.views())
    }

    fn facts<'a>(&self, all: impl Iterator<Item = Fact<'a>>, about: &[Gpu]) -> String {
        if self.args.explain {
            return facts::explained(&all.collect::<Vec<_>>(), self.width);
        }
        facts::summary(&all.filter(|fact| concerns(fact, about)).collect::<Vec<_>>(), self.width)
    }

    fn views(&self, heading: &str, views: &[View]) -> String {
        let rows = views.iter().map(|view| {
            let number = view.ordinal().map_or("listed".to_owned(), |n| format!("number {n}"));
            let join = view.joined_by().map(|key| format!(", joined by {key}"));
            (safe(view.origin()), number + &join.unwrap_or_default())
        });
        let mut text = facts::section(heading, rows.collect(), self.width);
        for view in views.iter().filter(|_| self.args.raw) {
            let rows = view.attributes().map(|(name, value)| (safe(name), value.to_string()));
            let heading = format!("Raw attributes of {}", view.origin());
            text += &facts::section(&heading, rows.collect(), self.width);
        }
        text
    }
}

fn document(machine: &Machine, gpus: &[Gpu], explain: bool) -> Json {
    let properties: Vec<Property> = Property::all().collect();
    let mut document = json::machine(machine, gpus, &properties, &|gpu, object| {
        object.insert("views".to_owned(), gpu.views().iter().map(view).collect());
        object.extend(grounds(facts_of_gpu(gpu), explain));
    });
    document["unattached"] = machine.unattached().iter().map(view).collect();
    for (key, value) in grounds(facts_of_machine(machine), explain) {
        document[key] = value;
    }
    document
}

/// `unknown` and, to explain, `claims`: both keyed by property.
fn grounds<'a>(facts: impl Iterator<Item = Fact<'a>>, explain: bool) -> json::Object {
    let facts: Vec<Fact> = facts.collect();
    let missing = facts
        .iter()
        .filter_map(|fact| Some((fact.property.name(), json::unknown(fact.value.as_ref().err()?))));
    let mut grounds = json::Object::from_iter([("unknown".to_owned(), missing.collect())]);
    if explain {
        let claims = facts
            .iter()
            .map(|fact| (fact.property.name(), fact.claims.iter().map(claim).collect::<Json>()));
        grounds.insert("claims".to_owned(), claims.collect());
    }
    grounds
}

fn claim(claim: &Claim) -> Json {
    let why = claim.value().err();
    let fields = [
        ("value", json!(claim.value().ok())),
        ("basis", json!(claim.basis())),
        ("reason", json!(why.map(Unknown::reason))),
        ("detail", json!(why.map(Unknown::to_string))),
    ];
    json::origin(claim.origin(), fields)
}

fn view(view: &View) -> Json {
    let fields = [
        ("ordinal", json!(view.ordinal())),
        ("joined_by", json!(view.joined_by())),
        (
            "attributes",
            Json::Object(view.attributes().map(|(k, v)| (k.into(), v.into())).collect()),
        ),
    ];
    json::origin(view.origin(), fields)
}
