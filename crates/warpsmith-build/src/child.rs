//! Runs the compiler, which is a program of its own.
//!
//! LLVM answers some inputs by aborting, and its options are global. In a child process it can harm
//! neither the caller nor another LLVM that the caller has loaded, as rustc has.

use std::io::{ErrorKind, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use warpsmith_job::{Answer, Job, Problem};

use crate::files::text;
use crate::{Error, program};

/// What a compiler made, and what it printed on the way.
#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) text: String,
    pub(crate) warnings: String,
}

/// Compiles `job` to PTX text. The compiler's executable is kept in `dir`.
pub(crate) fn compile(job: &Job, dir: &Path) -> Result<Output, Error> {
    let (answer, warnings) = ask(job, dir)?;
    Ok(Output { text: answer.map_err(refused)?.text, warnings })
}

pub(crate) fn refused(problems: Vec<Problem>) -> Error {
    Error::Kernel(Problem::render_all(&problems))
}

/// As [`compile`], with each error in the kernels on its own. Also returns what the compiler printed.
pub(crate) fn ask(job: &Job, dir: &Path) -> Result<(Answer, String), Error> {
    run(Command::new(program::install(dir)?).arg("compile"), job)
}

fn run(child: &mut Command, job: &Job) -> Result<(Answer, String), Error> {
    // A file rather than a pipe, so that a child that dies early cannot block or signal us.
    let input = tempfile::tempfile().and_then(|mut file| {
        file.write_all(&serde_json::to_vec(job)?)?;
        file.rewind()?;
        Ok(file)
    });
    child.stdin(input.map_err(Error::io("write to", env::temp_dir()))?);
    let output = output_when_free(child).map_err(Error::io("run", child.get_program()))?;
    let stderr = text(&output.stderr);
    let stdout = String::from_utf8_lossy(&output.stdout);
    let (json, text) = stdout.split_once('\n').unwrap_or_default();
    match serde_json::from_str::<Answer>(json) {
        Ok(answer) if output.status.success() => {
            Ok((answer.map(|it| warpsmith_job::Output { text: text.to_owned(), ..it }), stderr))
        }
        _ => Err(Error::Crash { status: output.status, stderr }),
    }
}

/// Runs a program that may only just have been written. If another thread started a process in the
/// meantime, that one holds the file open for a moment, and Linux refuses to run it until then.
fn output_when_free(child: &mut Command) -> std::io::Result<std::process::Output> {
    for _ in 0..1000 {
        match child.output() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                thread::sleep(Duration::from_millis(10));
            }
            other => return other,
        }
    }
    child.output()
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    /// Only the real compiler gives this error.
    #[track_caller]
    fn assert_answers(dir: &Path) {
        let job = Job { llvm: "no-such-llvm.so".into(), ..Job::default() };
        let error = compile(&job, dir).unwrap_err();
        assert!(matches!(&error, Error::Kernel(why) if why.contains("no-such-llvm.so")), "{error}");
    }

    #[test]
    fn a_missing_or_damaged_compiler_is_written_again() {
        let dir = tempfile::tempdir().unwrap();
        assert_answers(dir.path());
        let path = program::install(dir.path()).unwrap();
        let mut bytes = fs::read(&path).unwrap();
        bytes[1] ^= 1;
        fs::write(&path, bytes).unwrap();
        assert_answers(dir.path());
    }

    #[test]
    fn a_compiler_that_is_still_open_for_writing_is_waited_for() {
        let dir = tempfile::tempdir().unwrap();
        let open = File::options().write(true).open(program::install(dir.path()).unwrap()).unwrap();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(300));
            drop(open);
        });
        assert_answers(dir.path());
    }

    #[test]
    fn a_crash_is_an_error_with_the_signal_and_the_last_words() {
        let script = "echo 'LLVM ERROR: Cannot select' >&2; ulimit -c 0; kill -ABRT $$";
        let error = run(Command::new("sh").args(["-c", script]), &Job::default()).unwrap_err();
        let error = error.to_string();
        assert!(
            error.contains("SIGABRT") && error.contains("LLVM ERROR: Cannot select"),
            "{error}"
        );
    }
}
