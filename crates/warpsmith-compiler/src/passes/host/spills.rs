//! Without this, each variable would have a copy on the stack that only a debugger reads. The proofs
//! would take a pointer that is stored there for one that has escaped, and functions would seem larger.

use crate::llvm::{Module, Opcode, Value};

pub(crate) fn run(module: &Module) {
    for function in module.definitions() {
        for slot in
            function.blocks()[0].instructions().into_iter().filter(|it| it.is(Opcode::Alloca))
        {
            let users = slot.users();
            let only_fills =
                |it: &Value| it.is(Opcode::Store) && it.operand(0) != slot && it.is_plain_access();
            let is_spill = |user: &Value| {
                only_fills(user)
                    || (user.is_byte_offset()
                        && user.users().iter().all(|it| only_fills(it) && it.operand(0) != *user))
            };
            if users.iter().all(is_spill) {
                for user in users {
                    user.users().into_iter().for_each(Value::erase);
                    user.erase();
                }
                slot.erase();
            }
        }
    }
}
