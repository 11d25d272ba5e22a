//! Finds all that reads or writes a stack slot.

use crate::analysis::pointers::accessed;
use crate::llvm::{Context, Intrinsic, Opcode, Value};

/// An access at `offset + index * stride` bytes into a slot.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) instruction: Value,
    pub(super) offset: u64,
    /// The instruction that adds the index, and the stride.
    pub(super) variable: Option<(Value, u64)>,
}

#[derive(Default)]
pub(super) struct Accesses {
    /// The loads and the stores.
    pub(super) single: Vec<Access>,
    /// The fills, and the copies to or from the slot. Each has a constant offset and length.
    pub(super) bulk: Vec<Access>,
}

impl Accesses {
    /// `None` if the `slot` is used in any other way.
    pub(super) fn of(context: Context, slot: Value) -> Option<Self> {
        let mut all = Self::default();
        slot.operand(0).as_int().filter(|&count| count == 1)?;
        all.add(context, slot, 0, None).map(|()| all)
    }

    fn add(
        &mut self,
        context: Context,
        pointer: Value,
        offset: u64,
        variable: Option<(Value, u64)>,
    ) -> Option<()> {
        for user in pointer.users() {
            let access = Access { instruction: user, offset, variable };
            match user.opcode()? {
                Opcode::GetElementPtr => match (context.single_index(user)?, variable) {
                    ((index, size), _) if index.is_constant() => {
                        let bytes = index.as_signed()?.cast_unsigned().wrapping_mul(size);
                        self.add(context, user, offset.wrapping_add(bytes), variable)?;
                    }
                    ((index, size @ 1..), None)
                        if index.ty().int_bits() == Some(64) && user.stays_in_bounds() =>
                    {
                        self.add(context, user, offset, Some((user, size)))?;
                    }
                    _ => return None,
                },
                Opcode::Load | Opcode::Store
                    if user.is_plain_access()
                        && (user.is(Opcode::Load) || user.operand(0) != pointer) =>
                {
                    self.single.push(access);
                }
                Opcode::Call if user.calls(Intrinsic::Lifetime) => {}
                Opcode::Call
                    if variable.is_none()
                        && (user.calls_plain("memset") || user.calls_plain("memcpy")) =>
                {
                    user.operand(2).as_int()?;
                    self.bulk.push(access);
                }
                _ => return None,
            }
        }
        Some(())
    }
}

impl Access {
    /// What a single access loads or stores.
    pub(super) fn value(self) -> Value {
        accessed(self.instruction)
    }

    /// How many bytes it reads or writes.
    pub(super) fn width(self, context: Context) -> u64 {
        match self.instruction.is(Opcode::Call) {
            true => self.instruction.operand(2).as_int().expect("its length is a constant"),
            false => context.bytes_accessed(self.value().ty()),
        }
    }
}
