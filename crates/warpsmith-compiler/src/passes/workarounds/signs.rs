//! Without this, `-x` and `x.abs()` leave a NaN's sign as it was, or replace the NaN, as a GPU's
//! instructions for them do. Rust promises to change the sign bit and nothing else.

use crate::analysis::floats::sees_nan_bits;
use crate::llvm::{Builder, Intrinsic, Module, Opcode};

/// Gives each user that could tell the difference a result that is made by an integer instruction.
/// Arithmetic cannot, and takes a sign change of its operand for free.
pub(crate) fn run(module: &Module) {
    let context = module.context;
    for old in module.instructions() {
        let (operation, mask) = match old.opcode() {
            Some(Opcode::FNeg) => ("xor", 1 << 63),
            _ if old.calls(Intrinsic::Abs) => ("and", u64::MAX >> 1),
            _ => continue,
        };
        let (text, constraints) = match old.ty() {
            ty if ty == context.f16() => {
                (format!("{operation}.b16 $0, $1, {:#x};", mask >> 48), "=h,h")
            }
            ty if ty == context.f32() => {
                (format!("{operation}.b32 $0, $1, {:#x};", mask >> 32), "=f,f")
            }
            ty if ty == context.f64() => (format!("{operation}.b64 $0, $1, {mask:#x};"), "=d,d"),
            _ => continue,
        };
        let mut exact = None;
        for user in old.users().into_iter().filter(|&user| sees_nan_bits(user)) {
            let make = || {
                Builder::before(context, old).assembly(
                    old.ty(),
                    &text,
                    constraints,
                    &[old.operand(0)],
                )
            };
            user.replace_operand(old, *exact.get_or_insert_with(make));
        }
    }
}
