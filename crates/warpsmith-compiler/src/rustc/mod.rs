//! All that the compiler knows of rustc and `core` beyond what Rust promises.
//!
//! A new release of Rust may change anything in this module, and should need no change outside it.
//! The supported releases agree on all of it, so nothing here asks which one made the bitcode.

pub(crate) mod closures;
pub(crate) mod formatter;
pub(crate) mod host;
pub(crate) mod iterators;
pub(crate) mod layout;
pub(crate) mod library;
mod symbols;
pub(crate) mod template;

use std::path::Path;

pub(crate) use self::symbols::{demangle, is_mangled, is_users_static, path_with};
use crate::llvm::Value;

/// Whether a path in the line tables is that of a file of `core` or a crate beside it.
pub(crate) fn is_sysroot_file(file: &Path) -> bool {
    file.starts_with("/rustc") || file.starts_with("/rust/deps")
}

/// The crate of a function, or of the type whose method it is.
pub(crate) fn crate_of(function: Value) -> String {
    let path = function.demangled();
    path.trim_start_matches(['<', '&']).split("::").next().unwrap_or_default().to_owned()
}

/// Whether a member of an rlib holds code. On this target, that is bitcode.
pub(crate) fn is_bitcode(member: &[u8]) -> bool {
    member.starts_with(b"BC\xC0\xDE")
}
