//! Iterator adaptors that count elements, on an iterator that has only one thread's.

use crate::diagnostic::Diagnostic;
use crate::llvm::Value;
use crate::rustc::iterators::{self, COUNTING};
use crate::sources;

/// A call of an adaptor in the user's source, on an iterator that has one thread's elements.
pub(super) struct Use {
    call: Value,
    name: &'static str,
}

impl Use {
    /// Whether it gives the user's code a counter or a second iterator.
    pub(super) fn counts(&self) -> bool {
        COUNTING.contains(&self.name)
    }
}

pub(super) fn used(calls: &[Value]) -> Vec<Use> {
    let is_users =
        |call: Value| call.locations().first().is_some_and(|it| !sources::is_library(&it.file));
    let found = calls.iter().filter_map(|&call| {
        Some(Use { call, name: iterators::on_dealt_elements(call.callee()?)? })
    });
    found.filter(|it| is_users(it.call)).collect()
}

/// The warning for an adaptor that picks elements by their position.
pub(super) fn check_position(used @ &Use { call, name }: &Use) -> Option<Diagnostic> {
    let warning = Diagnostic::warning(
        format!("`{name}` counts each thread's own elements, and not those of the whole view"),
        "test the index that comes with each element, as in `.filter(|(i, _)| *i >= 1)`; to count this thread's on purpose, use `enumerate`",
    );
    (!used.counts()).then(|| warning.at(call, "most launches give a thread just one"))
}
