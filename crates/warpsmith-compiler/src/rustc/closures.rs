//! How rustc's debug information describes a closure.

use crate::llvm::DebugType;

/// The variable that a `field` of `ty` holds, if `ty` is a closure. A closure that uses only `a.b` has a
/// field called `a__b`, or `_ref__a__b` if it borrows.
pub(crate) fn variable(ty: DebugType, field: &str) -> Option<String> {
    let path = field.strip_prefix("_ref__").unwrap_or(field);
    ty.name().starts_with("{closure_env").then(|| path.replace("__", "."))
}
