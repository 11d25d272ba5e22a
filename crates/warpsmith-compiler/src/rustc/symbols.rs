//! How rustc mangles Rust paths into symbols. Kernels are built with the v0 scheme, and the
//! dependencies of a host may have the legacy one.

use crate::llvm::Value;

/// The Rust path of a symbol, or else the symbol.
pub(crate) fn demangle(name: &str) -> String {
    // Linking tells two private copies of a function apart by adding digits to one's name.
    let shortest = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let path = (shortest..=name.len())
        .rev()
        .find_map(|end| rustc_demangle::try_demangle(&name[..end]).ok());
    path.map_or_else(|| name.to_owned(), |path| format!("{path:#}"))
}

/// Whether a symbol is that of a Rust item, and not of an `extern` one or one that a pass made.
pub(crate) fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with("_R") || symbol.starts_with("_ZN")
}

/// The Rust path of `symbol`, if it may have this `segment`. Most symbols are ruled out without the
/// cost of demangling them.
pub(crate) fn path_with(symbol: Value, segment: &str) -> Option<String> {
    let name = symbol.name();
    name.contains(segment).then(|| demangle(&name))
}

/// Whether a symbol is that of a `static` whose address the user's code may compare. Those of the
/// libraries are private tables, and rustc gives other constants no Rust path.
pub(crate) fn is_users_static(symbol: &str) -> bool {
    let libraries = ["core::", "<core::", "alloc::", "compiler_builtins::", "warpsmith_device::"];
    let path = demangle(symbol);
    path != symbol && !libraries.iter().any(|library| path.starts_with(library))
}
