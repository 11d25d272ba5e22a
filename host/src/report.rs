//! What the programs print.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Context, Result};

/// `println!` that returns an error rather than panicking.
macro_rules! say {
    ($($format:tt)*) => { $crate::report::line(format_args!($($format)*)) };
}
pub(crate) use say;

pub(crate) fn line(text: fmt::Arguments<'_>) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // The reader has seen enough, as `head` does. The work and the exit status still count.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// A wrong result, which [`verdict`] has already described.
#[derive(Debug)]
pub(crate) struct Failed;

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the device's result differs from the CPU's")
    }
}

impl std::error::Error for Failed {}

/// Prints PASSED, or prints FAILED with the `fault` and returns [`Failed`].
pub(crate) fn verdict(program: &str, fault: Option<String>) -> Result<()> {
    let Some(fault) = fault else { return say!("{program}: PASSED") };
    say!("{program}: FAILED: {fault}")?;
    Err(Failed.into())
}

/// The first way in which `found` is not exactly `expected`.
pub(crate) fn difference<T: PartialEq + fmt::Debug>(
    found: &[T],
    expected: impl ExactSizeIterator<Item = T>,
) -> Option<String> {
    if found.len() != expected.len() {
        return Some(format!("{} elements, not {}", found.len(), expected.len()));
    }
    let (i, (found, expected)) =
        found.iter().zip(expected).enumerate().find(|(_, (a, b))| *a != b)?;
    Some(format!("element {i} is {found:?}, not {expected:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_difference_fails() {
        assert_eq!(difference(&[1, 2], 1..3), None);
        assert_eq!(difference(&[1, 2], 1..4).unwrap(), "2 elements, not 3");
        assert_eq!(difference(&[1, 5], 1..3).unwrap(), "element 1 is 5, not 2");
        assert!(difference(&[f32::NAN], [1.0].into_iter()).is_some());
        assert!(verdict("a test's program", Some(String::new())).unwrap_err().is::<Failed>());
    }
}
