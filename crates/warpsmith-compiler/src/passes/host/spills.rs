//! Without this, each variable would have a copy on the stack that only a debugger reads. The proofs
//! would take a pointer that is stored there for one that has escaped, and functions would seem larger.

use crate::llvm::{Module, Opcode, Value};

pub(crate) fn run(module: &Module) {
    let starts = module.definitions().into_iter().flat_map(|it| it.blocks()[0].instructions());
    for slot in Vec::from_iter(starts.filter(|&it| it.is(Opcode::Alloca) && is_only_written(it))) {
        erase_with_users(slot);
    }
}

fn is_only_written(address: Value) -> bool {
    address.users().into_iter().all(|user| match user.is(Opcode::Store) {
        true => user.operand(0) != address && user.is_plain_access(),
        false => user.is_byte_offset() && is_only_written(user),
    })
}

fn erase_with_users(value: Value) {
    value.users().into_iter().for_each(erase_with_users);
    value.erase();
}
