//! Without this, `point[axis]` puts the whole of a small array in local memory, and each use of any of its
//! elements then waits for the cache. A few selects among registers are quicker.

use crate::Error;
use crate::llvm::{Builder, Context, Intrinsic, Module, Opcode, Predicate, Value};

/// The most elements to choose among.
const MOST_ELEMENTS: u64 = 8;
/// The most selects that one array may cost, for each access to it.
const SELECTS_FOR_EACH_ACCESS: usize = 3;

/// A load or a store at `offset + index * stride` bytes into an array.
#[derive(Clone, Copy)]
struct Access {
    instruction: Value,
    offset: u64,
    /// The offset that adds the index, and the stride.
    variable: Option<(Value, u64)>,
}

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let (context, mut has_changed) = (module.context, false);
    let mut slots = module.instructions();
    slots.retain(|it| it.is(Opcode::Alloca));
    for slot in slots {
        let size = context.size_of(slot.allocated_type());
        let mut all = Vec::new();
        if slot.operand(0).as_int() != Some(1)
            || accesses(context, slot, 0, None, &mut all).is_none()
        {
            continue;
        }
        let indexed: Vec<_> = all.iter().filter(|it| it.variable.is_some()).collect();
        let choices: Option<Vec<_>> = indexed.iter().map(|it| it.choices(context, size)).collect();
        let is_cheap = |choices: &Vec<Vec<_>>| {
            choices.iter().map(|it| it.len() - 1).sum::<usize>()
                <= SELECTS_FOR_EACH_ACCESS * all.len()
        };
        for (access, choices) in
            indexed.into_iter().zip(choices.filter(is_cheap).unwrap_or_default())
        {
            access.expand(context, slot, &choices);
            has_changed = true;
        }
    }
    match has_changed {
        true => module.run("function(dce,sroa,early-cse,instcombine<no-verify-fixpoint>)"),
        false => Ok(()),
    }
}

/// Adds the accesses through `pointer` to `all`. `None` if it is used in any other way.
fn accesses(
    context: Context,
    pointer: Value,
    offset: u64,
    variable: Option<(Value, u64)>,
    all: &mut Vec<Access>,
) -> Option<()> {
    for user in pointer.users() {
        match user.opcode()? {
            Opcode::GetElementPtr => match (context.single_index(user)?, variable) {
                ((index, size), _) if index.is_constant() => {
                    let bytes = index.as_signed()?.cast_unsigned().wrapping_mul(size);
                    accesses(context, user, offset.wrapping_add(bytes), variable, all)?;
                }
                ((index, size @ 1..), None)
                    if index.ty().int_bits() == Some(64) && user.stays_in_bounds() =>
                {
                    accesses(context, user, offset, Some((user, size)), all)?;
                }
                _ => return None,
            },
            Opcode::Load | Opcode::Store
                if user.is_plain_access()
                    && (user.is(Opcode::Load) || user.operand(0) != pointer) =>
            {
                all.push(Access { instruction: user, offset, variable });
            }
            Opcode::Call if user.calls(Intrinsic::Lifetime) => {}
            Opcode::Call
                if variable.is_none()
                    && (user.calls_plain("memset") || user.calls_plain("memcpy")) =>
            {
                user.operand(2).as_int()?;
            }
            _ => return None,
        }
    }
    Some(())
}

impl Access {
    /// What it loads or stores.
    fn value(self) -> Value {
        if self.instruction.is(Opcode::Load) {
            self.instruction
        } else {
            self.instruction.operand(0)
        }
    }

    /// Each index that keeps it inside an array of `size` bytes, with the offset that this gives.
    fn choices(self, context: Context, size: u64) -> Option<Vec<(i64, u64)>> {
        let (stride, width) =
            (i64::try_from(self.variable?.1).ok()?, context.size_of(self.value().ty()));
        let start = self.offset.cast_signed();
        let offsets = (start.rem_euclid(stride).cast_unsigned()..=size.checked_sub(width)?)
            .step_by(stride as usize);
        let all: Vec<_> = offsets
            .take(MOST_ELEMENTS as usize + 1)
            .map(|at| ((at.cast_signed() - start) / stride, at))
            .collect();
        (stride as u64 >= width && (1..=MOST_ELEMENTS as usize).contains(&all.len())).then_some(all)
    }

    fn expand(self, context: Context, slot: Value, choices: &[(i64, u64)]) {
        let (builder, ty) = (Builder::before(context, self.instruction), self.value().ty());
        let index = self.variable.expect("it has choices").0.operand(1);
        let index = builder.cast(Opcode::Trunc, index, context.int(32));
        let mut result = None;
        for &(number, offset) in choices {
            let (address, align) = (
                builder.offset(slot, offset),
                slot.alignment().min(1 << offset.trailing_zeros().min(8)),
            );
            let is_chosen =
                builder.compare(Predicate::Eq, index, index.ty().constant((number as u32).into()));
            let old = builder.load(ty, address);
            old.set_alignment(align);
            match self.instruction.is(Opcode::Load) {
                true => {
                    result = Some(result.map_or(old, |other| builder.select(is_chosen, old, other)))
                }
                false => builder
                    .store(builder.select(is_chosen, self.value(), old), address)
                    .set_alignment(align),
            }
        }
        match result {
            Some(result) => self.instruction.replace(result),
            None => self.instruction.erase(),
        }
    }
}
