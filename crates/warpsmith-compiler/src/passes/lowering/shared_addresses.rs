//! Without this, there would be no way to get the 32-bit address that the tensor and copy instructions
//! take for shared memory. It is made of casts, which LLVM can fold, unlike assembly.

use warpsmith_abi::operations::Op;

use crate::llvm::{Builder, Module, Opcode, space};

pub(crate) fn run(module: &Module) {
    let shared = module.context.pointer_in(space::SHARED);
    for call in module.calls_of(Op::SharedAddress) {
        let builder = Builder::before(module.context, call);
        let pointer = builder.cast(Opcode::AddrSpaceCast, call.operand(0), shared);
        call.replace(builder.cast(Opcode::PtrToInt, pointer, call.ty()));
    }
}
