//! Which kernels to work out on which architectures.

use std::collections::BTreeMap;

use gpufacts::{
    Property,
    binary::{self, CompiledKernel},
    occupancy::{Kernel, Model},
    targets::{Platform, Verdict},
};

use super::Args;
use crate::{exit::Failure, options::Options, render::output};

pub struct Case {
    /// Demangled, for a kernel from a file.
    pub name: Option<String>,
    pub model: Model,
    pub kernel: Kernel,
}

pub fn gather(args: &Args, options: &Options) -> Result<Vec<Case>, Failure> {
    let case = |name, model: Model, kernel| Case {
        name,
        model: args.units.into_iter().fold(model, Model::with_units),
        kernel: args.applied_to(kernel),
    };
    let models = models(args, options)?;
    let Some(file) = &args.file else {
        return Ok(models.into_iter().map(|model| case(None, model, Kernel::new(0))).collect());
    };

    let wanted = args.kernel.as_deref().unwrap_or_default().trim().to_lowercase();
    let mut builds: BTreeMap<String, Vec<CompiledKernel>> = BTreeMap::new();
    for kernel in binary::kernels(file)? {
        let name = demangled(kernel.name());
        if [&name, kernel.name()].iter().any(|name| name.to_lowercase().contains(&wanted)) {
            builds.entry(name).or_default().push(kernel);
        }
    }
    if builds.is_empty() {
        return Err(Failure::Input(format!("no kernel's name in {file:?} holds {wanted:?}")));
    }
    let (mut cases, mut unknown) = (Vec::new(), BTreeMap::new());
    for (name, builds) in &builds {
        let mut add = |model, build: &CompiledKernel| {
            cases.push(case(Some(name.clone()), model, build.kernel()))
        };
        for model in &models {
            build_for(model, builds).into_iter().for_each(|build| add(*model, build));
        }
        for build in builds.iter().filter(|_| models.is_empty()) {
            match Model::named(&build.target().to_string()) {
                Ok(model) => add(model, build),
                Err(error) => _ = unknown.insert(build.target(), error),
            }
        }
    }
    unknown.values().for_each(|error| output::note(&format!("note: {error}")));
    if cases.is_empty() {
        let message =
            format!("{file:?} has no machine code for that; `gpufacts compat` lists what it has");
        return Err(Failure::Input(message));
    }
    Ok(cases)
}

fn models(args: &Args, options: &Options) -> Result<Vec<Model>, Failure> {
    let names = args
        .arch
        .iter()
        .flat_map(|list| list.split([',', ';', ' ']))
        .filter(|name| !name.is_empty());
    let mut models = names.map(Model::named).collect::<Result<Vec<_>, _>>()?;
    if args.gpu.is_some() || (models.is_empty() && args.file.is_none()) {
        let names = [Property::PARTITION_COUNT, Property::UUID];
        // An API's own number for a GPU may be known to its runtime alone.
        let needs_runtime = args.gpu.as_ref().is_some_and(|name| name.contains(':'));
        let needs = Model::PROPERTIES.iter().chain(&names);
        let machine = options.ask_for(needs, needs_runtime)?.machine();
        let gpu = match (&args.gpu, machine.gpus().first()) {
            (Some(name), _) => machine.find(name)?,
            (None, Some(first)) => first,
            (None, None) => {
                let message = "no GPU was found; name an architecture, as in --arch sm_90";
                return Err(Failure::Input(message.into()));
            }
        };
        models.insert(0, Model::of(gpu)?);
    }
    Ok(models)
}

/// The build that a GPU of this model would load.
fn build_for<'a>(model: &Model, builds: &'a [CompiledKernel]) -> Option<&'a CompiledKernel> {
    let targets: Vec<_> = builds.iter().map(CompiledKernel::target).collect();
    let answer = Platform::new(model.name().parse().ok()?).runs(&targets, None);
    let loaded = answer.target().filter(|_| answer.verdict() == Verdict::Native)?;
    builds.iter().find(|build| build.target() == loaded)
}

fn demangled(name: &str) -> String {
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.to_owned())
}
