//! Running the binary on a scenario, and reading what it says.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

pub use serde_json::{Value as Json, json};
pub use test_driver::{Fault, Gpu, Installed, Library, Mig, Platform, Process, Scenario};

pub const BINARY: &str = env!("CARGO_BIN_EXE_gpufacts");
pub const MIB: u64 = 1 << 20;
pub const H100: &str = "NVIDIA H100 80GB HBM3";

/// Only there so that a hang fails its test.
const WATCHDOG: Duration = Duration::from_secs(120);

/// One H100.
pub fn h100() -> Scenario {
    Scenario::new([Gpu::h100()])
}

/// Eight H100s.
pub fn eight_h100s() -> Scenario {
    Scenario::new(vec![Gpu::h100(); 8])
}

/// A T4 and an H100, which NVML numbers one way, and CUDA and the device nodes the other.
pub fn mixed() -> Scenario {
    Scenario::new([
        Gpu::t4().with(|gpu| gpu.minor = Some(3)),
        Gpu::h100().with(|gpu| gpu.minor = Some(0)),
    ])
}

/// An H100 cut into these MIG instances.
pub fn mig_h100(profiles: &[&str]) -> Gpu {
    Gpu::h100().with(|gpu| gpu.mig = profiles.iter().map(|profile| Mig::h100(profile)).collect())
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub pid: u32,
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::with_stdout(command, Stdio::piped())
    }

    pub fn with_stdout(command: &mut Command, stdout: impl Into<Stdio>) -> Self {
        let child = command.stdin(Stdio::null()).stdout(stdout).stderr(Stdio::piped()).spawn();
        let child = child.unwrap();
        let pid = child.id();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
        let output = receiver.recv_timeout(WATCHDOG).expect("the process did not end");
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Self { pid, code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds each of these.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        assert_holds(&self.stderr, parts);
        self
    }

    /// Asserts exit code 2, no result, and a message that holds each of these.
    #[track_caller]
    pub fn refuses(self, parts: &[&str]) {
        assert_eq!(self.exits(2).says(parts).stdout, "");
    }

    /// The document of a run that exited 0.
    #[track_caller]
    pub fn json(self) -> Json {
        let text = self.exits(0).stdout;
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error} in: {text}"))
    }
}

/// Somewhere to run `gpufacts`.
pub trait Host {
    /// A program with this host's variables, and none of the test's.
    fn program(&self, program: &Path) -> Command;

    /// The same host with one more variable.
    fn env(&self, name: &'static str, value: impl AsRef<OsStr>) -> impl Host {
        Adjusted(move |program: &Path| {
            let mut command = self.program(program);
            command.env(name, &value);
            command
        })
    }

    /// The same host, with these arguments before those of each run.
    fn with_args(&self, args: &[&str]) -> impl Host {
        Adjusted(move |program: &Path| {
            let mut command = self.program(program);
            command.args(args);
            command
        })
    }

    fn command(&self) -> Command {
        self.program(Path::new(BINARY))
    }

    fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command().args(args))
    }

    /// What `query ARGS --json` gives, as an array of values for each row.
    #[track_caller]
    fn rows(&self, args: &[&str]) -> Json {
        let objects = self.run(&[&["query", "--json"], args].concat()).json();
        let values = |row: &Json| row.as_object().unwrap().values().cloned().collect::<Json>();
        objects.as_array().unwrap().iter().map(values).collect()
    }

    /// The rows for properties that are separated by commas.
    #[track_caller]
    fn query(&self, properties: &str) -> Json {
        self.rows(&[properties])
    }

    #[track_caller]
    fn info(&self) -> Json {
        self.run(&["info", "--json"]).json()
    }

    /// What `info` says of the device with this name.
    #[track_caller]
    fn device(&self, name: &str) -> Json {
        self.run(&["info", name, "--json"]).json()["gpus"][0].take()
    }
}

impl Host for Installed {
    fn program(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment());
        command.env("GPUFACTS_LOCK_DIR", self.path().join("leases"));
        command
    }
}

struct Adjusted<F>(F);

impl<F: Fn(&Path) -> Command> Host for Adjusted<F> {
    fn program(&self, program: &Path) -> Command {
        self.0(program)
    }
}

/// A machine with no GPU and no driver.
pub fn bare() -> Installed {
    Scenario::new([]).on(Platform::Unbound).without(&Library::ALL).install()
}

/// A bare machine on which every command reads this capture.
pub fn replay(capture: impl AsRef<[u8]>) -> impl Host {
    let machine = bare();
    let file = machine.path().join("capture.json");
    fs::write(&file, capture).unwrap();
    Adjusted(move |program: &Path| {
        let mut command = machine.program(program);
        command.arg("--from").arg(&file);
        command
    })
}

/// Asserts that an object has each field of `expected`.
#[track_caller]
pub fn assert_fields(object: &Json, expected: Json) {
    let keys = expected.as_object().unwrap().keys();
    let wrong: Vec<String> = keys
        .filter(|key| object.get(key) != expected.get(key))
        .map(|key| {
            let why = &object["unknown"][key];
            format!("{key} is {:?}, not {} (unknown: {why})", object.get(key), expected[key])
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Asserts that `info` gives a GPU no value for the property, for this reason.
#[track_caller]
pub fn assert_unknown(gpu: &Json, property: &str, reason: &str) {
    assert_eq!(gpu.get(property), Some(&Json::Null), "{property}");
    let why = &gpu["unknown"][property];
    assert_eq!(why["reason"], reason, "{property}: {why}");
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

/// A source's entry in the document of `info` or `list`.
#[track_caller]
pub fn source<'a>(document: &'a Json, name: &str) -> &'a Json {
    let mut sources = document["sources"].as_array().unwrap().iter();
    sources
        .find(|source| source["source"] == name)
        .unwrap_or_else(|| panic!("{name} was not asked"))
}

/// One field of each object in an array.
pub fn column(objects: &Json, key: &str) -> Json {
    objects.as_array().unwrap().iter().map(|object| object[key].clone()).collect()
}

/// A file of the lab, which must be there.
pub fn lab(path: &str) -> PathBuf {
    existing(Path::new(&env::var_os("GPUFACTS_LAB").expect("GPUFACTS_LAB is not set")).join(path))
}

/// A file of the `shared` folder beside the repository, which must be there.
pub fn shared(path: &str) -> PathBuf {
    existing(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path))
}

fn existing(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{path:?} is missing");
    path
}

/// Unpacks an archive of a machine's files, for `--root`.
pub fn unpack(archive: &Path) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    Run::of(Command::new("tar").arg("xf").arg(archive).arg("-C").arg(folder.path())).exits(0);
    folder
}

/// The letter that `ps` shows for a process, where it still exists.
pub fn process_state(pid: u32) -> Option<char> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.chars().next()
}

/// Whether this process has a child, even one that has ended and is not reaped.
pub fn has_children() -> bool {
    let own = format!("PPid:\t{}\n", std::process::id());
    let statuses =
        fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path().join("status"));
    statuses.filter_map(|path| fs::read_to_string(path).ok()).any(|status| status.contains(&own))
}

/// Whether something that happens in the background comes true.
pub fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..1000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    })
}

const IS_CHILD: &str = "GPUFACTS_TEST_CHILD";

/// Whether this process is one that [`run_again`] started.
pub fn is_child() -> bool {
    env::var_os(IS_CHILD).is_some()
}

/// Runs the calling test alone in a child, since the loader reads its variables only at start-up.
pub fn run_again(host: &impl Host, variables: &[(&str, &str)]) -> Run {
    let mut command = host.program(&env::current_exe().unwrap());
    command.env(IS_CHILD, "1").envs(variables.iter().copied());
    command.args(["--include-ignored", "--exact", thread::current().name().unwrap()]);
    let run = Run::of(&mut command).exits(0);
    assert_holds(&run.stdout, &["1 passed"]);
    run
}

/// Runs `body` in a child on the scenario's machine. In the parent, gives the machine.
pub fn in_child(
    scenario: Scenario,
    variables: &[(&str, &str)],
    body: impl FnOnce(),
) -> Option<Installed> {
    if is_child() {
        body();
        return None;
    }
    Some(scenario.install()).inspect(|machine| drop(run_again(machine, variables)))
}
