//! Occupancy, what to compile for, and whether compiled code runs.

use std::path::PathBuf;

use gpufacts::{
    Discovery, Vendor, Version, binary,
    occupancy::{Kernel, Model},
    targets::{Chooser, Format, Platform, Target},
};
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyDict};

use crate::{
    ask::{interruptible, subject},
    convert::{Answer, Listed, Object, Parsed, Whole, each, record, size, text, texts, wrong_type},
    error::OrRaise,
    gpu::Gpu,
    machine::Machine,
};

fn set(kernel: Kernel, name: &str, value: &Object) -> PyResult<Option<Kernel>> {
    let setting = match name {
        "static_shared" => return Ok(Some(kernel.static_shared(size(value)?))),
        "dynamic_shared" => return Ok(Some(kernel.dynamic_shared(size(value)?))),
        "cu_mode" => return Ok(Some(kernel.cu_mode(value.extract()?))),
        "registers" => Kernel::registers,
        "block" => Kernel::block,
        "barriers" => Kernel::barriers,
        "carveout" => Kernel::carveout,
        "scalar_registers" => Kernel::scalar_registers,
        "warp_width" => Kernel::warp_width,
        "max_block" => Kernel::max_block,
        _ => return Ok(None),
    };
    Ok(Some(setting(kernel, value.extract::<Whole<u32>>()?.0)))
}

fn kernel_of(compiled: Option<&Object>, settings: Option<&Bound<PyDict>>) -> PyResult<Kernel> {
    let mut kernel = Kernel::new(0);
    if let Some(compiled) = compiled {
        if !compiled.is_instance(&compiled.py().import("gpufacts")?.getattr("Kernel")?)? {
            return Err(wrong_type("a Kernel from compiled_kernels()", compiled));
        }
        let fields = compiled.getattr("__dict__")?.cast_into::<PyDict>()?;
        for (name, value) in fields.iter().filter(|field| !field.1.is_none()) {
            kernel = set(kernel, &text(name), &value)?.unwrap_or(kernel);
        }
    } else if !settings
        .is_some_and(|all| all.get_item("registers").is_ok_and(|r| r.is_some_and(|r| !r.is_none())))
    {
        return Err(PyTypeError::new_err("occupancy() needs `registers` or a kernel"));
    }
    for (name, value) in settings.into_iter().flatten().filter(|setting| !setting.1.is_none()) {
        let unexpected = || format!("occupancy() got an unexpected keyword argument '{name}'");
        kernel =
            set(kernel, &text(&name), &value)?.ok_or_else(|| PyTypeError::new_err(unexpected()))?;
    }
    Ok(kernel)
}

/// How a kernel fills a `Gpu`, or an architecture such as "sm_90". `block` defaults to the best.
///
/// Keywords override a compiled `kernel`. `items` asks for a launch that covers so many threads,
/// and `budget` for the registers and shared memory that still reach that occupancy.
#[pyfunction]
#[pyo3(signature = (arch, kernel=None, *, units=None, items=None, budget=None, **settings))]
pub fn occupancy<'py>(
    py: Python<'py>,
    arch: &Object,
    kernel: Option<&Object>,
    units: Option<Whole<u32>>,
    items: Option<Whole<u64>>,
    budget: Option<f64>,
    settings: Option<&Bound<PyDict>>,
) -> Answer<'py> {
    let model = match arch.cast::<Gpu>() {
        Ok(gpu) => Model::of(&gpu.get().facts),
        Err(_) => Model::named(arch.extract().map_err(|_| wrong_type("a Gpu or a str", arch))?),
    };
    let model = units.into_iter().fold(model.or_raise()?, |model, units| model.with_units(units.0));
    let kernel = kernel_of(kernel, settings)?;
    let found = model.occupancy(&kernel).or_raise()?;
    let launch = items.filter(|_| found.blocks_per_unit() > 0).map(|items| {
        let launch = found.launch(items.0).or_raise()?;
        record!(py, Launch { grid: launch.grid(), waves: launch.waves(), tail: launch.tail() })
    });
    let budget = budget.map(|wanted| {
        let budget = model.budget(&kernel, wanted).or_raise()?;
        record!(py, Budget { registers: budget.registers(), shared: budget.shared().get() })
    });
    record!(
        py,
        Occupancy {
            arch: model.name(),
            unit: text(found.unit()),
            block: found.block(),
            blocks_per_unit: found.blocks_per_unit(),
            warps_per_unit: found.warps_per_unit(),
            occupancy: found.occupancy(),
            limited_by: texts(found.limited_by()),
            waves_per_simd: found.waves_per_simd(),
            reason: found.excess().map(text),
            advice: model.advice(&kernel).or_raise()?.map(text),
            resident_grid: found.resident_grid(),
            launch: launch.transpose()?,
            budget: budget.transpose()?,
        }
    )
}

/// The kernels in a cubin, fatbin, code object, library, program or compiler's log.
#[pyfunction]
pub fn compiled_kernels(py: Python<'_>, path: PathBuf) -> PyResult<Vec<Object<'_>>> {
    each(interruptible(py, move || binary::kernels(path))?.or_raise()?, |kernel| {
        record!(
            py,
            Kernel {
                name: kernel.name(),
                target: text(kernel.target()),
                registers: kernel.registers(),
                static_shared: kernel.static_shared().get(),
                barriers: kernel.barriers(),
                max_block: kernel.max_block(),
                scalar_registers: kernel.scalar_registers(),
                warp_width: kernel.warp_width(),
                cu_mode: kernel.cu_mode(),
            }
        )
    })
}

fn code(py: Python, path: PathBuf) -> PyResult<binary::Code> {
    interruptible(py, move || binary::code(path))?.or_raise()
}

/// The targets that a binary holds code for.
#[pyfunction]
pub fn compiled_targets(py: Python, path: PathBuf) -> PyResult<Vec<String>> {
    Ok(texts(code(py, path)?.targets()))
}

/// What to compile for, in the format "plain", "cmake", "nvcc", "torch" or "hip".
///
/// `compiler` is a program whose knowledge limits the choice, `True` to look for one, or `False`.
#[pyfunction]
#[pyo3(signature = (
    format=Parsed(Format::Plain), *, vendor=None, fallback=None, variable=None, compiler=None,
    machine=None
))]
#[pyo3(text_signature = "(format='plain', *, vendor=None, fallback=None, variable=None, \
                      compiler=True, machine=None)")]
pub fn targets<'py>(
    py: Python<'py>,
    format: Parsed<Format>,
    vendor: Option<Parsed<Vendor>>,
    fallback: Option<Listed>,
    variable: Option<String>,
    compiler: Option<&Object>,
    machine: Option<Bound<'py, Machine>>,
) -> Answer<'py> {
    let (format, machine) = (format.0, subject(py, machine, Chooser::discovery())?);
    let (vendor, facts) = (vendor.map(|vendor| vendor.0), machine.get().facts());
    let mut chooser = Chooser::for_format(format, vendor, facts).or_raise()?;
    chooser = variable.into_iter().fold(chooser, Chooser::variable);
    if let Some(Listed(list)) = fallback {
        chooser = chooser.fallback(Target::list(&list).or_raise()?);
    }
    chooser = match compiler.map(|given| (given, given.extract::<bool>())) {
        None | Some((_, Ok(true))) => chooser,
        Some((_, Ok(false))) => chooser.compiler_knows(None),
        Some((program, _)) => chooser.compiler(program.extract::<PathBuf>()?),
    };
    let machine = machine.unbind();
    let choice =
        interruptible(py, move || chooser.choose_for(machine.get().facts()))?.or_raise()?;
    record!(
        py,
        Targets {
            targets: Format::Plain.entries(choice.targets()),
            value: format.join(choice.targets()),
            grounds: text(choice.grounds()),
            notes: choice.notes(),
        }
    )
}

/// Whether a binary, or code built for `targets`, runs on each GPU or on each of `arch`.
///
/// `toolkit` is the CUDA version that built the targets, and `driver` the one to assume. A GPU
/// that cannot be judged is left out.
#[pyfunction]
#[pyo3(signature = (
    binary=None, *, targets=None, arch=None, toolkit=None, driver=None, machine=None
))]
pub fn compat<'py>(
    py: Python<'py>,
    binary: Option<PathBuf>,
    targets: Option<Listed>,
    arch: Option<Listed>,
    toolkit: Option<Parsed<Version>>,
    driver: Option<Parsed<Version>>,
    machine: Option<Bound<'py, Machine>>,
) -> PyResult<Vec<Object<'py>>> {
    if binary.is_some() == targets.is_some() || binary.is_some() && toolkit.is_some() {
        return Err(PyTypeError::new_err("give either a binary, or `targets` and their `toolkit`"));
    }
    let code = binary.map(|path| code(py, path)).transpose()?;
    let targets =
        targets.map(|list| Target::list(&list.0)).transpose().or_raise()?.unwrap_or_default();
    let judge = |gpu: Option<Gpu>, platform: Platform| {
        let platform =
            driver.iter().map(|v| v.0.clone()).fold(platform, Platform::with_cuda_driver);
        let found = match &code {
            Some(code) => platform.runs_code(code),
            None => platform.runs(&targets, toolkit.as_ref().map(|version| &version.0)),
        };
        record!(
            py,
            Compatibility {
                gpu: gpu,
                arch: text(platform.target()),
                verdict: text(found.verdict()),
                target: found.target().map(text),
                reason: found.reason(),
            }
        )
    };
    if let Some(Listed(named)) = arch {
        return each(Target::list(&named).or_raise()?, |arch| judge(None, Platform::new(arch)));
    }
    let machine = subject(py, machine, Discovery::new().need(Platform::PROPERTIES))?;
    let known =
        machine.get().facts().gpus().iter().filter_map(|gpu| Some((gpu, Platform::of(gpu).ok()?)));
    each(known, |(gpu, platform)| judge(Some(Gpu::new(&machine, gpu)), platform))
}
