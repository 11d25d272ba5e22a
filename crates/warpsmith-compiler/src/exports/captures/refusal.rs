//! The error for a variable that a closure cannot take to the GPU.

use std::fs;

use warpsmith_manifest::short_type_name;

use super::{Launch, MOST};
use crate::diagnostic::Diagnostic;
use crate::llvm::{DebugType, Location, Shape};

/// A variable that a closure has captured, or else the kernel's parameter itself.
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: DebugType,
    pub(super) closure: Option<DebugType>,
}

/// What a variable is or holds.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Buffer,
    Elements,
    Text,
    Owner,
    Mutable,
    Exclusive,
    RawPointer,
    Function,
    Object,
    InEnum,
    TooMany,
    TooLarge,
    Unknown,
}

impl Reason {
    /// Why no closure may hold a `ty`. Any pointer but a shared reference has a reason. The types that
    /// are named here would be refused for the pointers inside them too, with worse advice.
    pub(super) fn of(ty: DebugType) -> Option<Self> {
        let (name, scope) = (ty.name(), ty.scope());
        let starts = |words: &[&str]| words.iter().any(|word| name.starts_with(word));
        let is_pointer = matches!(ty.shape(), Shape::Pointer(_));
        Some(match scope.split("::").next().unwrap_or_default() {
            "core" if starts(&["UnsafeCell<"]) => Self::Mutable,
            "warpsmith" if starts(&["Buffer", "Slice"]) => Self::Buffer,
            "alloc" if name == "String" => Self::Text,
            "alloc" if starts(&["Vec<", "VecDeque<"]) => Self::Elements,
            "alloc" if starts(&["Rc<", "Arc<"]) => Self::Owner,
            _ if starts(&["alloc::boxed::Box<"]) => Self::Owner,
            _ if starts(&["&mut "]) => Self::Exclusive,
            _ if starts(&["*"]) => Self::RawPointer,
            // A wide reference is a struct.
            _ if !is_pointer && name == "&str" => Self::Text,
            _ if !is_pointer && starts(&["&dyn ", "&(dyn "]) => Self::Object,
            _ if !is_pointer && starts(&["&"]) => Self::Elements,
            _ if is_pointer && starts(&["fn(", "unsafe ", "extern ", "for<"]) => Self::Function,
            _ if is_pointer && !starts(&["&"]) => Self::Unknown,
            _ => return None,
        })
    }

    /// What the variable holds, and what to do.
    fn words(self) -> (String, &'static str) {
        let (what, help) = match self {
            Self::Buffer => (
                "the host's record of a buffer",
                "capture the handle that its `capture()`, `capture_atomics()` or `capture_cells()` returns",
            ),
            Self::Elements => (
                "elements in the host's memory",
                "upload them, and capture the buffer's `capture()`; or copy a few into an array",
            ),
            Self::Text => (
                "text in the host's memory",
                "write the literal inside the closure; or upload the bytes, and capture the buffer's `capture()`",
            ),
            Self::Owner => (
                "a pointer to the host's heap",
                "copy the value into a variable, as in `let value = *boxed;`, and capture that",
            ),
            Self::Mutable => (
                "a value that can change behind a shared reference",
                "capture a copy of the value; to write, capture a buffer's `capture_atomics()` or `capture_cells()`",
            ),
            Self::Exclusive => (
                "a `&mut`, which every thread would have",
                "capture a copy of the value; to write, capture a buffer's `capture_atomics()` or `capture_cells()`",
            ),
            Self::RawPointer => (
                "a raw pointer",
                "capture the value that it points to; or upload the data, and capture the buffer's `capture()`",
            ),
            Self::Function => (
                "a pointer to a function of the host",
                "call the function by its name, or choose among functions with an enum",
            ),
            Self::Object => (
                "a trait object, whose methods are the host's",
                "capture the value with its own type, or choose among types with an enum",
            ),
            Self::InEnum => (
                "a reference or a buffer inside an enum or a union",
                "capture the data by value, as `Option::copied` gives it; or match outside the closure",
            ),
            Self::TooMany => {
                let what =
                    format!("a reference beyond the {MOST} that a kernel's closures may have");
                return (
                    what,
                    "capture values in place of references to them; a linked structure needs a buffer and indices",
                );
            }
            Self::TooLarge => (
                "more data than fits in the 4 KB of a kernel's parameters",
                "upload it, and capture the buffer's `capture()`",
            ),
            Self::Unknown => (
                "a type whose fields rustc does not describe, and which may hide a pointer",
                "capture plain data",
            ),
        };
        (what.to_owned(), help)
    }
}

impl Variable {
    pub(super) fn refuse(&self, reason: Reason, launch: Launch<'_>) -> Diagnostic {
        let (name, ty, (what, help)) =
            (&self.name, short_type_name(&self.ty.name()), reason.words());
        let Some(start) = self.closure.and_then(DebugType::location) else {
            let message = format!("the argument for `{name}` is a `{ty}`, which holds {what}");
            return Diagnostic::new(message, help).requested_at(launch());
        };
        let message = format!("a closure for the GPU captures `{name}`, which holds {what}");
        let (declared, used) = find(name.split('.').next().unwrap_or(name), &start);
        let error = Diagnostic::new(message, help);
        let error = error.at_location(used.unwrap_or(start), format!("captured as `{ty}`"));
        declared.into_iter().fold(error, |error, place| error.at_location(place, "declared here"))
    }
}

/// Where `name` is declared before the closure that starts at `start`, and where that first uses it. The
/// debug information has only the closure's line, so this goes by the text.
fn find(name: &str, start: &Location) -> (Option<Location>, Option<Location>) {
    let source = fs::read_to_string(&start.file).unwrap_or_default();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut declared, mut is_inside) = (None, false);
    for (text, line) in source.lines().zip(1..) {
        for (column, _) in text.match_indices(name) {
            let (before, after) = (&text[..column], &text[column + name.len()..]);
            if before.ends_with(is_word) || before.ends_with("::") || after.starts_with(is_word) {
                continue;
            }
            let place = Location { line, column: column as u32 + 1, ..start.clone() };
            is_inside |= line > start.line || (line == start.line && before.contains('|'));
            if is_inside {
                return (declared, Some(place));
            }
            let pattern = before.rsplit_once("let ").or(before.split_once("fn "));
            if pattern.is_some_and(|(_, between)| !between.contains(['=', '{'])) {
                declared = Some(place);
            }
        }
    }
    (declared, None)
}
