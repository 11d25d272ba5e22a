//! The intrinsics that LLVM has for every target, told apart by type rather than by name.
//!
//! The GPU's own intrinsics are in the table of operations, which `crate::operations` consults.

use super::{Opcode, Value};

/// What a call of an intrinsic does, as far as some pass needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    /// Clears a float's sign.
    Abs,
    CopySign,
    /// The lesser or greater of two floats, under any of the rules for NaNs.
    FloatExtreme {
        is_least: bool,
    },
    /// Rounds a float to a whole number.
    Rounding {
        never_up: bool,
    },
    Sqrt,
    /// A function such as `sin`, which LLVM turns into a call of a C library.
    MathLibrary(&'static str),
    /// Converts a float to an integer as Rust's `as` does.
    SaturatingCast {
        signed: bool,
    },
    /// The lesser or greater of two integers.
    Extreme {
        signed: bool,
        is_least: bool,
    },
    IntegerAbs,
    SaturatingUnsignedSub,
    /// An addition, subtraction or multiplication that also says whether it overflowed.
    Checked {
        opcode: Opcode,
        signed: bool,
    },
    /// Copies to, or fills, the memory at its first operand.
    WriteMemory,
    /// Says when a stack slot is in use.
    Lifetime,
    Assume,
    /// One that only this target has.
    Target,
    /// Any other. Those that LLVM has for every target involve no other thread.
    Other,
}

const MATH_LIBRARY: [&str; 10] =
    ["sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow", "powi"];

impl Value {
    /// The intrinsic that a call calls. `None` for any other value.
    pub(crate) fn intrinsic(self) -> Option<Intrinsic> {
        let name = self.callee().filter(|callee| callee.is_intrinsic())?.name();
        // A name is `llvm`, some words, and then the types that the intrinsic is used with.
        let mut words = name.split('.').skip(1);
        Some(match (words.next()?, words.next()) {
            ("nvvm", _) => Intrinsic::Target,
            ("fabs", _) => Intrinsic::Abs,
            ("copysign", _) => Intrinsic::CopySign,
            ("minnum" | "minimum" | "minimumnum", _) => Intrinsic::FloatExtreme { is_least: true },
            ("maxnum" | "maximum" | "maximumnum", _) => Intrinsic::FloatExtreme { is_least: false },
            ("floor", _) => Intrinsic::Rounding { never_up: true },
            ("ceil" | "trunc" | "round" | "roundeven" | "rint", _) => {
                Intrinsic::Rounding { never_up: false }
            }
            ("sqrt", _) => Intrinsic::Sqrt,
            ("fptosi", Some("sat")) => Intrinsic::SaturatingCast { signed: true },
            ("fptoui", Some("sat")) => Intrinsic::SaturatingCast { signed: false },
            (word @ ("umin" | "umax" | "smin" | "smax"), _) => Intrinsic::Extreme {
                signed: word.starts_with('s'),
                is_least: word.ends_with("min"),
            },
            ("abs", _) => Intrinsic::IntegerAbs,
            ("usub", Some("sat")) => Intrinsic::SaturatingUnsignedSub,
            (word @ ("uadd" | "sadd" | "usub" | "ssub" | "umul" | "smul"), Some("with")) => {
                let opcode = match &word[1..] {
                    "add" => Opcode::Add,
                    "sub" => Opcode::Sub,
                    _ => Opcode::Mul,
                };
                Intrinsic::Checked { opcode, signed: word.starts_with('s') }
            }
            ("memcpy" | "memmove" | "memset", _) => Intrinsic::WriteMemory,
            ("lifetime", _) => Intrinsic::Lifetime,
            ("assume", _) => Intrinsic::Assume,
            (word, _) => (MATH_LIBRARY.into_iter().find(|&known| known == word))
                .map_or(Intrinsic::Other, Intrinsic::MathLibrary),
        })
    }

    /// Whether this calls the intrinsic that is named after C's function `name`, such as `memset`, and is
    /// not volatile.
    pub(crate) fn calls_plain(self, name: &str) -> bool {
        self.calls(Intrinsic::WriteMemory)
            && self
                .callee()
                .is_some_and(|callee| callee.name().starts_with(&format!("llvm.{name}.p")))
            && self.operand(3).as_int() == Some(0)
    }

    /// Whether this is a call of `intrinsic`.
    pub(crate) fn calls(self, intrinsic: Intrinsic) -> bool {
        self.intrinsic() == Some(intrinsic)
    }
}
