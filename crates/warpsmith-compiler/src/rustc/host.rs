//! The private parts of `std` that reach a kernel in the host's own crate.

use super::{demangle, path_with};
use crate::llvm::{DebugType, Value};

/// The section of an object file that holds its bitcode.
pub(crate) const BITCODE_SECTION: &str = ".llvmbc";

/// Whether `symbol` belongs to `std`, and not to `core` or `alloc`. All of it that is not inline needs
/// the operating system.
pub(crate) fn is_in_std(symbol: &str) -> bool {
    let path = demangle(symbol);
    ["std::", "std_detect::"]
        .iter()
        .any(|name| path.trim_start_matches(['<', '&']).starts_with(name))
}

/// Whether `function` is the one that `print!` calls, with a `fmt::Arguments`.
pub(crate) fn is_print(function: Value) -> bool {
    path_with(function, "_print").is_some_and(|path| path == "std::io::stdio::_print")
}

/// The type and name of a method of `f32` or `f64`.
pub(crate) fn float_method(function: Value) -> Option<(String, String)> {
    let path = path_with(function, "3std3f")?;
    let (ty, method) = path.strip_prefix('<')?.split_once(">::")?;
    Some((ty.to_owned(), method.to_owned()))
}

/// Whether `function` panics for one of the checks of pointers that a debug build has.
pub(crate) fn fails_pointer_check(function: Value) -> bool {
    let checks = [
        "panic_misaligned_pointer_dereference",
        "panic_null_pointer_dereference",
        "panic_invalid_enum_construction",
    ];
    path_with(function, "panicking")
        .is_some_and(|path| checks.contains(&path.trim_start_matches("core::panicking::")))
}

/// Whether `variable` holds the features that `is_x86_feature_detected!` has found. Zeros mean that it has
/// not looked yet.
pub(crate) fn is_feature_cache(variable: Value) -> bool {
    path_with(variable, "CACHE").is_some_and(|path| path == "std_detect::detect::cache::CACHE")
}

/// Whether `function` looks for the CPU's features, and returns them as bits.
pub(crate) fn detects_features(function: Value) -> bool {
    path_with(function, "detect_and_initialize")
        .is_some_and(|path| path == "std_detect::detect::cache::detect_and_initialize")
}

/// A generic function of which rustc uses a dependency's instance, if there is one.
#[derive(Clone, Copy)]
pub(crate) enum SharedInstance {
    AssertFailed,
    GrowOne,
}

pub(crate) fn shared_instance(function: Value) -> Option<SharedInstance> {
    if let Some(path) = path_with(function, "assert_failed") {
        let is_it = path.split("::<").next() == Some("core::panicking::assert_failed");
        return is_it.then_some(SharedInstance::AssertFailed);
    }
    let path = path_with(function, "grow_one")?;
    path.trim_start_matches('<')
        .starts_with("alloc::raw_vec::RawVec<")
        .then_some(SharedInstance::GrowOne)
}

/// The name of the type of both operands of the `assert_eq!` that `call` fails, if they have one type.
pub(crate) fn asserted_type(call: Value) -> Option<String> {
    let [left, right] =
        ["left_val", "right_val"].map(|name| Some(call.variable_in_scope(name)?.name()));
    Some(left.filter(|it| Some(it) == right.as_ref())?.strip_prefix('&')?.to_owned())
}

/// The type of the elements of the `Vec` that `call` grows.
pub(crate) fn pushed_type(call: Value) -> Option<DebugType> {
    let method = call.source_function()?;
    let name = method.name();
    ["push", "insert"].iter().any(|it| name.starts_with(it)).then(|| method.type_argument())?
}
