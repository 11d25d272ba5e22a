//! What the tests need by either route to their kernels.

use std::process::Command;

use warpsmith::Result;

/// Runs the current test again in a process of its own, and returns its standard output. In that
/// process it returns `None`, and the test goes on to do its work.
///
/// A trap ends a GPU for the whole process, and only a parent can read what the driver prints.
pub fn in_child_process() -> Option<String> {
    const MARKER: &str = "CONFORMANCE_CHILD";
    if std::env::var_os(MARKER).is_some() {
        return None;
    }
    let thread = std::thread::current();
    let test = thread.name().expect("a test's thread has its name");
    let program = std::env::current_exe().expect("the test binary");
    let output = Command::new(program)
        .args([test, "--exact", "--nocapture", "--quiet"])
        .env(MARKER, "1")
        .output();
    let output = output.expect("the test binary runs");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(printed.contains("1 passed"), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    Some(printed)
}

/// Asserts that a call fails with a message that has `text` in it.
#[track_caller]
pub fn assert_refused<T>(result: Result<T>, text: &str) {
    let Err(error) = result else { panic!("expected an error with `{text}`") };
    assert!(error.to_string().contains(text), "no `{text}` in: {error}");
}
