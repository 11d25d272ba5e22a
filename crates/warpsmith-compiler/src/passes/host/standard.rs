//! Without this, `std`'s float methods would call a C library that the GPU lacks, and `println!` the
//! operating system. Each goes to the device crate's function, as do those of the `libm` crate.

use warpsmith_abi::symbol;

use crate::Error;
use crate::llvm::{Module, Value};
use crate::passes::lowering::redirect::{math, math_function, support};
use crate::rustc::host::{float_method, is_print};

/// LLVM's intrinsics that are no single instruction, or that `fast_math` changes. C has the same names.
const INTRINSICS: [&str; 20] = [
    "sqrt", "round", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "exp", "exp2", "log", "log2", "log10", "pow", "powi", "sincos",
];

/// The methods that `std` makes of several others, and C's names for them.
const METHODS: [(&str, &str); 4] =
    [("sin_cos", "sincos"), ("asinh", "asinh"), ("acosh", "acosh"), ("atanh", "atanh")];

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let c_library = module.context.parse(include_str!("c_library.ll"))?;
    module.link(c_library)?;
    for function in module.functions() {
        if let Some(ours) = replacement(module, function) {
            function.replace_uses(ours);
        }
    }
    Ok(())
}

fn replacement(module: &Module, function: Value) -> Option<Value> {
    let of_width = |name: &str, ty: &str| {
        math(module, function, &format!("{name}{}", if ty == "f32" { "f" } else { "" }))
    };
    if function.is_intrinsic() {
        let name = function.name();
        let [_, word, ty, ..] = name.split('.').collect::<Vec<_>>()[..] else { return None };
        return INTRINSICS.contains(&word).then(|| of_width(word, ty))?;
    }
    if let Some((ty, method)) = float_method(function) {
        return of_width(METHODS.iter().find(|it| it.0 == method)?.1, &ty);
    }
    match is_print(function) {
        true => support(module, function, symbol!(print)),
        false => math_function(module, function),
    }
}
