//! Which support function takes the place of a function of the host's libraries.

use warpsmith_abi::symbol;

use crate::llvm::Value;
use crate::passes::lowering::redirect::libm_name;
use crate::rustc::host::{float_method, is_print};
use crate::rustc::{formatter, library, path_with};

/// LLVM's intrinsics that are no single instruction, or that `fast_math` changes. C has the same names.
const INTRINSICS: [&str; 19] = [
    "sqrt", "round", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "exp", "exp2", "log", "log2", "log10", "pow", "powi",
];

/// The methods that `std` makes of several others, and C's names for them.
const METHODS: [(&str, &str); 4] =
    [("sin_cos", "sincos"), ("asinh", "asinh"), ("acosh", "acosh"), ("atanh", "atanh")];

const HALVES: [(&str, &str); 2] = [("half::binary16::f16", "f16"), ("half::bfloat::bf16", "bf16")];

/// The name that the support function for `function` would have. There may be no such function.
pub(crate) fn any(function: Value) -> Option<String> {
    let allocator =
        || Some(format!("{}{}", symbol!(allocator), library::allocator_role(function)?));
    let float_formatter = || {
        let path = path_with(function, "fmt")?;
        let (float, style) = formatter::of_float(&path)?;
        Some(format!("{}_{float}_{style}", symbol!(format_float)))
    };
    allocator().or_else(float_formatter).or_else(|| only_on_host(function))
}

/// As [`any`], for the functions that a kernel crate does not have or keeps as they are.
pub(crate) fn only_on_host(function: Value) -> Option<String> {
    let name = function.name();
    let math = |name: &str, ty: &str| {
        format!("{}{name}{}", symbol!(libm), if ty == "f32" { "f" } else { "" })
    };
    if function.is_intrinsic() {
        let [_, word, ty @ ("f32" | "f64"), ..] = name.split('.').collect::<Vec<_>>()[..] else {
            return None;
        };
        return INTRINSICS.contains(&word).then(|| math(word, ty));
    }
    if !crate::rustc::is_mangled(&name) {
        return function.is_declaration().then(|| math(&name, ""));
    }
    if let Some((ty, method)) = float_method(function) {
        return Some(math(METHODS.iter().find(|it| it.0 == method)?.1, &ty));
    }
    match is_print(function) {
        true => Some(symbol!(print).to_owned()),
        false => libm_name(function).map(|name| math(&name, "")).or_else(|| half_method(function)),
    }
}

/// Some methods of `f16` and `bf16` are not inline, and work in software.
fn half_method(function: Value) -> Option<String> {
    let path = path_with(function, "half").filter(|_| function.is_declaration())?;
    let (owner, method) = path.rsplit_once("::")?;
    // The owner is the type, or the type as one of `core`'s traits.
    let owner = owner.trim_matches(['<', '>']).split(" as core::").next()?;
    let (_, ty) = HALVES.iter().find(|it| it.0 == owner)?;
    Some(format!("{}_{ty}_{method}", symbol!(half)))
}
