//! Tells the user of slow steps and downloads while they happen.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};

use crate::inputs::in_build_script;
use crate::outer_cargo;

/// Tells the user why the build is about to stall. Failing to do so must not fail the build.
pub(crate) fn announce(message: &str) {
    show(message);
}

/// Tells the user of a download. Where cargo has no terminal, as in CI, this is a warning of cargo's.
pub(crate) fn announce_download(message: &str) {
    if !show(message) {
        println!("cargo::warning={message}");
    }
}

/// Writes `message`, and returns whether the user can see it.
fn show(message: &str) -> bool {
    let _ = writeln!(io::stderr(), "{message}");
    // Cargo hides a build script's stderr, and shows a `cargo::warning` only when the script is
    // done, then again on every later build. So write to cargo's terminal, if it has one.
    // The escape erases cargo's progress bar, which it then draws again below.
    !in_build_script()
        || cargo_terminal().is_some_and(|mut file| writeln!(file, "\r\x1b[K{message}").is_ok())
}

fn cargo_terminal() -> Option<File> {
    let stderr = outer_cargo::process_dir()?.join("fd/2");
    fs::read_link(&stderr).ok().filter(|device| device.starts_with("/dev"))?;
    File::options().append(true).open(stderr).ok().filter(File::is_terminal)
}
