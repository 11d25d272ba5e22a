//! The compiler as a program: a job comes on standard input, and its answer goes to standard output.

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;

use warpsmith_job::{Answer, Job, Problem};

use crate::Error;
use crate::parallel::{self, STACK_BYTES};

/// Does one job. This is the whole of the program's `main`, and must come before any file is opened.
pub fn serve() -> io::Result<ExitCode> {
    parallel::join_jobserver();
    let worker = thread::Builder::new().name("compiler".into()).stack_size(STACK_BYTES);
    match worker.spawn(answer)?.join() {
        Ok(answered) => answered.map(|()| ExitCode::SUCCESS),
        // The panic has printed itself.
        Err(_) => Ok(ExitCode::from(101)),
    }
}

fn answer() -> io::Result<()> {
    let job: Job = serde_json::from_reader(io::stdin().lock())?;
    let mut answer: Answer = crate::compile(&job).map_err(|error| match error {
        Error::Source(problems) => problems,
        other => {
            let rendered = other.to_string();
            let message = rendered.trim_start_matches("error: ").to_owned();
            vec![Problem { message, place: None, rendered }]
        }
    });
    let mut stdout = io::stdout().lock();
    let text = answer.as_mut().map(|it| std::mem::take(&mut it.text)).unwrap_or_default();
    stdout.write_all(&serde_json::to_vec(&answer)?)?;
    stdout.write_all(b"\n")?;
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}
