//! Without this, `point[axis]` puts the whole of a small array in local memory, and each use of any of its
//! elements then waits for the cache. A few selects among registers are quicker.

use super::accesses::{Access, Accesses};
use crate::Error;
use crate::llvm::{Builder, Context, Module, Opcode, Predicate, Value};

/// The most elements to choose among.
const MOST_ELEMENTS: u64 = 8;
/// The most selects that one array may cost, for each access to it.
const SELECTS_FOR_EACH_ACCESS: usize = 3;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let (context, mut has_changed) = (module.context, false);
    let mut slots = module.instructions();
    slots.retain(|it| it.is(Opcode::Alloca));
    for slot in slots {
        let size = context.size_of(slot.allocated_type());
        let Some(Accesses { single: all, .. }) = Accesses::of(context, slot) else { continue };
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

impl Access {
    /// Each index that keeps it inside an array of `size` bytes, with the offset that this gives.
    fn choices(self, context: Context, size: u64) -> Option<Vec<(i64, u64)>> {
        let (stride, width) = (i64::try_from(self.variable?.1).ok()?, self.width(context));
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
