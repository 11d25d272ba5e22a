//! Looks for pointers in a type of the host's own crate that is to cross to the GPU, or between threads.
//!
//! On the host the bound `DeviceCopy` admits any `Copy` type, so for a generic kernel's instances this is
//! the check that keeps pointers out. It goes by the debug information, and refuses anything unknown.

use std::collections::HashSet;

use warpsmith_manifest::short_type_name;

use crate::diagnostic::Diagnostic;
use crate::llvm::{DebugType, Shape};

/// The error, without a place, if `ty` may hold a pointer. `what` says what cannot be done with it.
pub(crate) fn check(ty: Option<DebugType>, what: &str) -> Option<Diagnostic> {
    let Some(ty) = ty else {
        let help = "use a release of Rust that Warpsmith was tested with";
        return Some(Diagnostic::new(format!("{what} a type that rustc does not describe"), help));
    };
    let [whole, part] = [ty, find(ty, &mut HashSet::new())?].map(|it| short_type_name(&it.name()));
    let holder = if whole == part { String::new() } else { format!(" holds `{part}`, which") };
    Some(Diagnostic::new(
        format!("{what} `{whole}`, which{holder} is not `DeviceCopy`"),
        "a reference or a pointer means nothing on the other side; pass an index or the value",
    ))
}

/// A type inside `ty` that is or may be a pointer. It skips those that it has `seen`.
fn find(ty: DebugType, seen: &mut HashSet<DebugType>) -> Option<DebugType> {
    if ty.size() == 0 || !seen.insert(ty) {
        return None;
    }
    let parts = match ty.shape() {
        // A wide reference is a struct.
        _ if ty.name().starts_with(['&', '*']) => return Some(ty),
        Shape::Pointer(_) | Shape::Unknown => return Some(ty),
        Shape::Scalar => Vec::new(),
        Shape::Array(element) => vec![element],
        Shape::Struct(fields) => fields.into_iter().map(|(_, _, field)| field).collect(),
        Shape::OneOf(choices) => choices,
    };
    parts.into_iter().find_map(|part| find(part, seen))
}
