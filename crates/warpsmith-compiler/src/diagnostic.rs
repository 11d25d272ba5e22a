//! Errors that point at the user's source.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use crate::Error;
use crate::llvm::{Location, Value};
use crate::passes::sources::is_library;

/// Why compiling stopped.
pub(crate) enum Failure {
    Source(Vec<Diagnostic>),
    Other(Error),
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Source(vec![diagnostic])
    }
}

/// Fails if there are any `diagnostics`.
pub(crate) fn check(diagnostics: Vec<Diagnostic>) -> Result {
    if diagnostics.is_empty() { Ok(()) } else { Err(Failure::Source(diagnostics)) }
}

impl Failure {
    pub(crate) fn render(self, root: &Path) -> Error {
        match self {
            Self::Other(error) => error,
            Self::Source(diagnostics) => {
                let mut texts: Vec<_> =
                    diagnostics.iter().map(|diagnostic| diagnostic.render(root)).collect();
                texts.dedup();
                Error::Source(texts.join("\n"))
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Diagnostic {
    message: String,
    labels: Vec<(Vec<Location>, String)>,
    help: String,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), labels: Vec::new(), help: help.into() }
    }

    /// Points at an instruction, or at the start of a function.
    pub(crate) fn at(mut self, place: Value, label: impl Into<String>) -> Self {
        let mut frames = user_frames(place);
        if frames.is_empty() && place.is_instruction() {
            frames = user_frames(place.function());
        }
        // Follow one chain of calls out to a kernel.
        let (mut inner, mut seen) = (place, HashSet::new());
        while inner.is_instruction() && seen.insert(inner.function()) {
            let mut calls = inner.function().call_sites().into_iter().rev();
            let Some(call) = calls.find(|call| !seen.contains(&call.function())) else { break };
            frames.extend(user_frames(call));
            inner = call;
        }
        self.labels.push((frames, label.into()));
        self
    }

    /// Adds the cause to the message.
    pub(crate) fn because(&self, reason: &str) -> Self {
        Self { message: format!("{}: {reason}", self.message), ..self.clone() }
    }

    pub(crate) fn render(&self, root: &Path) -> String {
        let name = |place: &Location| {
            let file = place.file.strip_prefix(root).unwrap_or(&place.file);
            format!("{}:{}:{}", file.display(), place.line, place.column.max(1))
        };
        let mut text = format!("error: {}\n", self.message);
        for (frames, label) in &self.labels {
            let Some((place, callers)) = frames.split_first() else { continue };
            let source = std::fs::read_to_string(root.join(&place.file)).unwrap_or_default();
            let line = source.lines().nth(place.line as usize - 1).unwrap_or_default();
            let before = line.chars().take(place.column.saturating_sub(1) as usize);
            let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
            _ = writeln!(
                text,
                "    --> {}\n     |\n{:4} | {line}\n     | {indent}^ {label}",
                name(place),
                place.line
            );
            for caller in callers {
                _ = writeln!(text, "     = called from {}", name(caller));
            }
        }
        _ = writeln!(text, "     = help: {}", self.help);
        text
    }
}

/// The locations of `place` that are in neither `core` nor the device crate, from the innermost.
pub(crate) fn user_frames(place: Value) -> Vec<Location> {
    let mut frames = place.locations();
    frames.retain(|frame| !is_library(&frame.file));
    // The outermost frame of a kernel is the entry function that `#[kernel]` wrote.
    if frames.len() > 1 && place.function().is_kernel() {
        frames.pop();
    }
    frames
}
