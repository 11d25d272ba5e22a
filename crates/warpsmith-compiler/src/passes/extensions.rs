//! Without this, an index that wraps before it is widened reads the wrong element: the back end
//! splits `p + sext(i + 1)` into `p + sext(i) + 1`, even where the narrow sum may overflow.
//!
//! A freeze under the extension, which costs nothing, keeps it from looking inside.

use crate::llvm::{Builder, Module, Opcode};

pub(crate) fn run(module: &Module) {
    for extension in module.instructions() {
        let is_risky = match extension.opcode() {
            Some(Opcode::LLVMSExt) => extension.operand(0).is_instruction(),
            Some(Opcode::LLVMZExt) => extension.operand(0).is(Opcode::LLVMTrunc),
            _ => false,
        };
        if is_risky {
            extension.set_operand(
                0,
                Builder::before(module.context, extension).freeze(extension.operand(0)),
            );
        }
    }
}
