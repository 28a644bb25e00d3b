//! The exported functions, a module an API, and what they share: the scenario, log and faults.

#![allow(unsafe_code)]

use std::{
    env,
    ffi::{CStr, c_void},
    fs,
    io::{self, Seek, Write},
    mem::MaybeUninit,
    path::PathBuf,
    process,
    sync::LazyLock,
    thread,
    time::Duration,
};

use crate::{Fault, Gpu, LOG_FILE, Library, SCENARIO_VARIABLE, Scenario, scenario::names};

/// Exports C functions that log themselves, play their faults and then run their bodies, in which
/// `$function` is their name. None may call another: a hidden symbol could not be bound.
macro_rules! exports {
    ($function:ident; $(fn $name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> u32 {
            let run = |#[allow(unused_variables)] $function: &str| -> $crate::api::Status { $body };
            let name = stringify!($name);
            $crate::api::enter(name).and_then(|()| run(name)).err().unwrap_or(0)
        }
    )*};
}

mod control;
mod cuda;
mod cudart;
mod hip;
mod level_zero;
mod nvml;

/// Success, or the API's error code.
type Status<T = ()> = Result<T, u32>;

static SCENARIO_PATH: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os(SCENARIO_VARIABLE).expect("a stand-in was loaded with no scenario").into()
});

static SCENARIO: LazyLock<Scenario> =
    LazyLock::new(|| serde_json::from_slice(&fs::read(&*SCENARIO_PATH).unwrap()).unwrap());

/// A pointer through which the caller wants an answer. Only C callers make one.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    /// Reads an argument that the API defines as both input and output.
    fn get(self) -> T {
        assert!(!self.0.is_null());
        // SAFETY: the API has the caller pass an initialised `T`.
        unsafe { self.0.read() }
    }

    fn set(self, value: T) -> Status {
        self.fill(&[value])
    }

    /// The caller of this checks `values` against the capacity that the API gave it.
    fn fill(self, values: &[T]) -> Status {
        for (index, value) in values.iter().enumerate() {
            assert!(!self.0.is_null());
            // SAFETY: the API has the caller pass room for these values.
            unsafe { self.0.add(index).write(*value) };
        }
        Ok(())
    }
}

impl Out<u8> {
    /// Writes as much of a C string as fits.
    fn text(self, text: &[u8], capacity: usize) -> Status {
        let Some(room) = capacity.checked_sub(1) else { return Ok(()) };
        self.fill(&[&text[..text.len().min(room)], &[0]].concat())
    }
}

/// The failure that the scenario gives `function` on this GPU.
fn failure(gpu: &Gpu, function: &str) -> Status {
    gpu.failures.iter().find(|(name, _)| names(name, function)).map_or(Ok(()), |found| Err(found.1))
}

fn enter(function: &str) -> Status {
    // One write in append mode, so that the lines of several processes never mix.
    let line = format!("{} {function}\n", process::id());
    let log = fs::File::options().append(true).open(SCENARIO_PATH.with_file_name(LOG_FILE));
    if log.and_then(|mut log| log.write_all(line.as_bytes())).is_err() {
        // The test is over and has removed its folder.
        return play(&Fault::Exit(1), function);
    }
    let mut faults = SCENARIO.faults.iter().filter(|(name, _)| names(name, function));
    faults.try_for_each(|(_, fault)| play(fault, function))
}

fn play(fault: &Fault, function: &str) -> Status {
    match fault {
        Fault::Segfault => die(libc::SIGSEGV),
        Fault::Abort => die(libc::SIGABRT),
        Fault::Hang => {
            // Ends with the test, so that a failing one leaves no process behind.
            while SCENARIO_PATH.exists() {
                thread::sleep(Duration::from_millis(50));
            }
            return play(&Fault::Exit(1), function);
        }
        Fault::Delay(milliseconds) => thread::sleep(Duration::from_millis(*milliseconds)),
        // SAFETY: `_exit` has no preconditions.
        Fault::Exit(code) => unsafe { libc::_exit(*code) },
        Fault::Print(text) => {
            let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
            let _ = io::stderr().write_all(text.as_bytes());
        }
        Fault::Status(status) => return Err(*status),
        Fault::Fork => {
            // SAFETY: only a worker plays this, and it has one thread.
            if unsafe { libc::fork() } == 0 {
                return play(&Fault::Hang, function);
            }
        }
        Fault::InTurn(faults) => {
            if let Some(Some(fault)) = faults.get(take_turn(function)) {
                return play(fault, function);
            }
        }
    }
    Ok(())
}

/// Each call appends a byte to a file, so where it lands is how many came before.
fn take_turn(function: &str) -> usize {
    let path = SCENARIO_PATH.with_file_name(format!("{function}.turns"));
    let mut turns = fs::File::options().create(true).append(true).open(path).unwrap();
    turns.write_all(b".").unwrap();
    turns.stream_position().unwrap() as usize - 1
}

fn die(signal: i32) {
    // SAFETY: these take only integers. Rust's own SIGSEGV handler would swallow a raised signal,
    // and a process that is not dumpable leaves no core file.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

/// Runs in test executables too, where it finds a name that is no library's.
extern "C" fn on_load() {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: on success `dladdr` has filled `info`, with a name that lives as long as this object.
    let path = unsafe {
        if libc::dladdr(on_load as *const c_void, info.as_mut_ptr()) == 0 {
            return;
        }
        CStr::from_ptr(info.assume_init().dli_fname)
    };
    let mut sonames = Library::ALL.into_iter().map(Library::soname);
    if let Some(soname) = sonames.find(|soname| path.to_bytes().ends_with(soname.as_bytes())) {
        let _ = enter(soname);
    }
}
