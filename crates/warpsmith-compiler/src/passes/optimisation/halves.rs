//! Without this, the `half` crate's arithmetic is done in software.
//!
//! It widens to `f32`, operates and narrows. Once those conversions are LLVM's own, LLVM shortens
//! the three steps to one half-precision instruction, which gives the same bits.

use crate::Error;
use crate::llvm::Module;
use crate::rustc;

/// Each function of `half`, the narrow type that it converts, and whether it converts from that.
const CONVERSIONS: [(&str, &str, bool); 9] = [
    ("half::binary16::arch::f16_to_f32_fallback", "half", true),
    ("half::binary16::arch::f32_to_f16_fallback", "half", false),
    ("half::bfloat::convert::bf16_to_f32", "bfloat", true),
    ("half::bfloat::convert::f32_to_bf16", "bfloat", false),
    // A release build of the host has inlined some of those into these.
    ("<half::binary16::f16>::to_f32", "half", true),
    ("<half::binary16::f16>::from_f32", "half", false),
    ("<half::bfloat::bf16>::to_f32", "bfloat", true),
    ("<half::bfloat::bf16>::from_f32", "bfloat", false),
    ("<f32 as core::convert::From<half::bfloat::bf16>>::from", "bfloat", true),
];

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    for function in module.functions() {
        let name = rustc::path_with(function, "half").unwrap_or_default();
        let Some(&(_, narrow, widens)) = CONVERSIONS.iter().find(|(known, ..)| *known == name)
        else {
            continue;
        };
        let symbol = format!("__warpsmith_{narrow}_{}", if widens { "widen" } else { "narrow" });
        if module.function(&symbol).is_none() {
            let (from, to, first, second) = match widens {
                true => ("i16", "float", "bitcast", "fpext"),
                false => ("float", "i16", "fptrunc", "bitcast"),
            };
            module.link(module.context.parse(&format!(
                "define {to} @{symbol}({from} %input) alwaysinline {{
                    %narrow = {first} {from} %input to {narrow}
                    %output = {second} {narrow} %narrow to {to}
                    ret {to} %output
                }}"
            ))?)?;
        }
        // Another version of `half` may differ, and then keeps its own code.
        if let Some(native) = module
            .function(&symbol)
            .filter(|native| native.content_type() == function.content_type())
        {
            function.replace_uses(native);
        }
    }
    Ok(())
}
