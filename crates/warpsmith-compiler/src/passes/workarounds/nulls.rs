//! Without this, an `Option<&T>` that points to the start of shared memory can look like `None`.
//!
//! The back end moves pointers into their address space where it can, and the null beside them in
//! a comparison, phi or select too. But address 0 of shared, constant or local memory is valid.
//! A null that the back end cannot see through keeps those pointers generic.

use crate::llvm::{Builder, Module, Opcode};

pub(crate) fn run(module: &Module) {
    let (context, null) = (module.context, module.context.pointer().zero());
    for function in module.definitions() {
        let instructions = function.instructions();
        let mut opaque = None;
        for &instruction in &instructions {
            if !matches!(instruction.opcode(), Some(Opcode::ICmp | Opcode::Phi | Opcode::Select)) {
                continue;
            }
            for (index, _) in instruction
                .operands()
                .into_iter()
                .enumerate()
                .filter(|&(_, operand)| operand == null)
            {
                let make = || {
                    Builder::before(context, instructions[0]).assembly(
                        null.ty(),
                        "mov.u64 $0, 0;",
                        "=l",
                        &[],
                    )
                };
                instruction.set_operand(index, *opaque.get_or_insert_with(make));
            }
        }
    }
}
