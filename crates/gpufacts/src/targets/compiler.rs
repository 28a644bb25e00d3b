//! The half of choosing targets that reads variables, runs the compiler and discovers.

use std::{
    env,
    io::{self, ErrorKind::NotFound},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{Choice, Chooser, Target, choice::Compiler};
use crate::{Discovery, Error, ErrorKind, Machine, Property, Vendor};

/// Where a vendor's compiler is looked for, in this order, and how it lists its targets.
struct Search {
    program_variables: &'static [&'static str],
    name: &'static str,
    home_variables: &'static [&'static str],
    usual_home: &'static str,
    listing: &'static [&'static str],
}

const NVCC: Search = Search {
    program_variables: &["CUDACXX", "NVCC"],
    name: "nvcc",
    home_variables: &["CUDA_HOME", "CUDA_PATH"],
    usual_home: "/usr/local/cuda",
    listing: &["--list-gpu-code"],
};

const CLANG: Search = Search {
    program_variables: &["HIPCXX"],
    name: "amdclang++",
    home_variables: &["ROCM_PATH", "HIP_PATH"],
    usual_home: "/opt/rocm",
    listing: &["--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"],
};

impl Search {
    fn programs(&self) -> Vec<PathBuf> {
        let set = |names: &'static [&str]| {
            names
                .iter()
                .filter_map(env::var_os)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let homes = set(self.home_variables).chain([self.usual_home.into()]);
        let in_homes = homes.map(|home| home.join("bin").join(self.name));
        set(self.program_variables).chain([self.name.into()]).chain(in_homes).collect()
    }

    fn ask(&self, program: &Path) -> io::Result<Vec<Target>> {
        let output = Command::new(program).args(self.listing).stdin(Stdio::null()).output()?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let names = text.lines().map(str::trim).filter(|line| line.starts_with(['s', 'g']));
        let known: Vec<Target> = names.filter_map(|name| name.parse().ok()).collect();
        if known.is_empty() { Err(io::Error::other("it lists none")) } else { Ok(known) }
    }
}

impl Chooser {
    /// The cheapest discovery that gives the local targets. It mostly needs no driver.
    pub fn discovery() -> Discovery {
        Discovery::new().need([Property::ARCH_TARGET]).accept_tables(true)
    }

    /// Chooses for this machine. It fails only on a bad override or a bad named compiler.
    pub fn choose(&self) -> Result<Choice, Error> {
        self.choose_for(&Self::discovery().run())
    }

    /// Chooses for any machine, with this process's variables and compiler.
    pub fn choose_for(&self, machine: &Machine) -> Result<Choice, Error> {
        let (known, note) = self.known()?;
        let limited = self.clone().compiler_knows(known.as_deref());
        let mut choice = limited.choose_from(&self.wanted()?, machine)?;
        choice.notes.extend(note);
        Ok(choice)
    }

    /// Like [`Chooser::choose`], and tells Cargo of the variables to watch and of the notes.
    pub fn for_build_script(&self) -> Result<Choice, Error> {
        let search = self.search();
        let own = self.variables.iter().map(String::as_str);
        for name in own.chain(search.program_variables.iter().chain(search.home_variables).copied())
        {
            println!("cargo:rerun-if-env-changed={name}");
        }
        let choice = self.choose()?;
        choice
            .notes
            .iter()
            .flat_map(|note| note.lines())
            .for_each(|line| println!("cargo:warning={line}"));
        Ok(choice)
    }

    fn search(&self) -> &'static Search {
        if self.vendor == Vendor::Amd { &CLANG } else { &NVCC }
    }

    /// The override. CMake's `native` and PyTorch's `auto` ask for the local GPUs.
    fn wanted(&self) -> Result<Vec<Target>, Error> {
        for name in &self.variables {
            let value = env::var_os(name).unwrap_or_default().to_string_lossy().to_lowercase();
            match value.trim() {
                "" => {}
                "native" | "auto" => break,
                list => {
                    return Target::list(list)
                        .map_err(|why| Error::invalid(format!("{name}: {why}")));
                }
            }
        }
        Ok(Vec::new())
    }

    /// What the compiler knows, or a note on why an installed one sets no limit.
    fn known(&self) -> Result<(Option<Vec<Target>>, Option<String>), Error> {
        let search = self.search();
        let failure =
            |program: &Path, error| format!("cannot ask {program:?} for its targets: {error}");
        match &self.compiler {
            Compiler::Knows(known) => Ok((known.clone(), None)),
            Compiler::Program(program) => match search.ask(program) {
                Ok(known) => Ok((Some(known), None)),
                Err(error) => Err(Error::new(ErrorKind::Io, failure(program, error))),
            },
            Compiler::Installed => {
                let answer = |program: PathBuf| match search.ask(&program) {
                    Ok(known) => Some((Some(known), None)),
                    Err(error) if error.kind() == NotFound => None,
                    Err(error) => Some((None, Some(failure(&program, error)))),
                };
                Ok(search.programs().into_iter().find_map(answer).unwrap_or_default())
            }
        }
    }
}
