//! Runs the compiler in a child process, because LLVM answers some inputs by aborting.
//!
//! A library has no program of its own to start, so the child is the *current* executable, be it a
//! build script, a tool or a test. The loader calls [`HOOK`] before `main` in any program that links
//! this crate. Ordinarily the hook returns at once. When [`VARIABLE`] is set it reads a job from
//! standard input, answers on standard output and exits, so the program's `main` never runs.

use std::io::{self, Seek, Write};
use std::process::{self, Command};
use std::{env, hint, thread};

use warpsmith_compiler::{Job, STACK_BYTES};

use crate::Error;
use crate::files::{capture, text};

/// The running executable, even after a rebuild has replaced its file.
const EXECUTABLE: &str = "/proc/self/exe";

const VARIABLE: &str = "__WARPSMITH_COMPILER_CHILD";

/// The PTX, or the compiler's rendered error.
type Answer = Result<String, String>;

// SAFETY: `.init_array` holds pointers to C functions, which may ignore their arguments. On Linux
// the C library is ready by then, and the parts of `std` used here need no other set-up.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[used]
static HOOK: extern "C" fn() = hook;

extern "C" fn hook() {
    if env::var_os(VARIABLE).is_none() {
        return;
    }
    let worker =
        thread::Builder::new().name("compiler".into()).stack_size(STACK_BYTES).spawn(serve);
    let code = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(()))) => 0,
        // The panic has printed itself.
        Ok(Err(_)) => 101,
        Ok(Ok(Err(error))) | Err(error) => {
            eprintln!("{error}");
            1
        }
    };
    process::exit(code)
}

fn serve() -> io::Result<()> {
    let job: Job = serde_json::from_reader(io::stdin().lock())?;
    let answer: Answer = warpsmith_compiler::compile(&job).map_err(|error| error.to_string());
    let mut stdout = io::stdout().lock();
    stdout.write_all(&serde_json::to_vec(&answer)?)?;
    stdout.flush()
}

/// What a compiler made, and what it printed on the way.
#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) text: String,
    pub(crate) warnings: String,
}

/// Compiles `job` to PTX text.
pub(crate) fn compile(job: &Job) -> Result<Output, Error> {
    // Naming the hook keeps it linked wherever this function is.
    hint::black_box(&HOOK);
    if env::var_os(VARIABLE).is_some() {
        // This is a child whose hook did not run. Its own children would do the same, without end.
        let reason = "warpsmith-build must be linked into the executable, not loaded by it";
        return Err(Error::Environment(reason.to_owned()));
    }
    run(Command::new(EXECUTABLE).env(VARIABLE, "1"), job)
}

fn run(child: &mut Command, job: &Job) -> Result<Output, Error> {
    // A file rather than a pipe, so that a child that dies early cannot block or signal us.
    let input = tempfile::tempfile().and_then(|mut file| {
        file.write_all(&serde_json::to_vec(job)?)?;
        file.rewind()?;
        Ok(file)
    });
    let output = capture(child.stdin(input.map_err(Error::io("write to", env::temp_dir()))?))?;
    match serde_json::from_slice::<Answer>(&output.stdout) {
        Ok(answer) if output.status.success() => {
            Ok(Output { text: answer.map_err(Error::Kernel)?, warnings: text(&output.stderr) })
        }
        _ => Err(Error::Crash { status: output.status, stderr: text(&output.stderr) }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job() -> Job {
        Job { llvm: "no-such-llvm.so".into(), ..Job::default() }
    }

    #[test]
    fn the_hook_answers_in_place_of_main() {
        let error = compile(&job()).unwrap_err();
        assert!(matches!(&error, Error::Kernel(why) if why.contains("no-such-llvm.so")), "{error}");
    }

    #[test]
    fn a_crash_is_an_error_with_the_signal_and_the_last_words() {
        let script = "echo 'LLVM ERROR: Cannot select' >&2; ulimit -c 0; kill -ABRT $$";
        let error = run(Command::new("sh").args(["-c", script]), &job()).unwrap_err().to_string();
        assert!(
            error.contains("SIGABRT") && error.contains("LLVM ERROR: Cannot select"),
            "{error}"
        );
    }
}
