//! Separates a local struct's other fields from an array in it that is indexed at run time.
//!
//! LLVM keeps such a struct in memory as a whole, so after `state.sums[lane] = x` its `state.steps` would
//! seem to vary. Here the bytes that no such index can reach move to a stack slot of their own, which LLVM
//! then puts in registers. This changes only the copy that the analyses look at.

use std::collections::HashSet;
use std::ops::Range;

use super::pointers::origins;
use super::ranges::Ranges;
use crate::llvm::{Builder, Context, Intrinsic, Opcode, Value};

/// A load, a store, or one end of a copy or a fill.
struct Access {
    instruction: Value,
    /// The index of its operand that points into the slot.
    operand: usize,
    bytes: Range<u64>,
    /// It touches just these bytes, and not some of them.
    is_fixed: bool,
}

/// Splits the stack slots of a `function`. Returns whether any has changed.
pub(super) fn split(context: Context, function: Value) -> bool {
    let ranges = Ranges::new(context, function);
    // A split erases copies, so the slots are all found first.
    let mut slots = function.instructions();
    slots.retain(|it| it.is(Opcode::Alloca));
    slots
        .into_iter()
        .filter(|&slot| accesses(slot, &ranges).is_some_and(|all| split_one(context, slot, all)))
        .count()
        > 0
}

/// Every access to `slot`, if all can be seen and bounded.
fn accesses(slot: Value, ranges: &Ranges) -> Option<Vec<Access>> {
    let (mut found, mut seen, mut stack) =
        (Vec::<Access>::new(), HashSet::from([slot]), vec![slot]);
    let size = |value: Value| ranges.context.size_of(value.ty());
    while let Some(pointer) = stack.pop() {
        for user in pointer.users() {
            let (operand, length) = match user.opcode()? {
                Opcode::GetElementPtr | Opcode::Select | Opcode::Phi => {
                    stack.extend(seen.insert(user).then_some(user));
                    continue;
                }
                Opcode::ICmp => continue,
                // Iterators subtract their ends, or test them for null.
                Opcode::PtrToInt
                    if user.users().iter().all(|it| it.is(Opcode::Sub) || it.is(Opcode::ICmp)) =>
                {
                    continue;
                }
                Opcode::Call
                    if user.calls(Intrinsic::Lifetime) || user.calls(Intrinsic::Assume) =>
                {
                    continue;
                }
                Opcode::Load => (0, Some(size(user))),
                Opcode::Store if user.operand(0) != pointer => (1, Some(size(user.operand(0)))),
                Opcode::Call if user.calls(Intrinsic::WriteMemory) => {
                    (usize::from(user.operand(0) != pointer), user.operand(2).as_int())
                }
                _ => return None,
            };
            let offsets = ranges.offsets(pointer, slot, user.block())?;
            let longest = length.unwrap_or_else(|| ranges.most(user.operand(2), user.block()));
            let bytes = offsets.least..offsets.most.saturating_add(longest);
            // A copy within the slot is found once for each end, so it is left as it is.
            let is_within =
                user.is(Opcode::Call) && origins(user.operand(1 - operand)).contains(&slot);
            let is_fixed = offsets.only().and(length).is_some() && !is_within;
            found.push(Access { instruction: user, operand, bytes, is_fixed });
        }
    }
    Some(found)
}

fn split_one(context: Context, slot: Value, accesses: Vec<Access>) -> bool {
    let overlap = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
    let (mut moving, indexed): (Vec<_>, Vec<_>) = accesses.into_iter().partition(|it| it.is_fixed);
    // These bytes stay. A copy can be cut in pieces, but a load or a store stays whole.
    let mut kept = Vec::from_iter(indexed.into_iter().map(|it| it.bytes));
    while let Some(index) = moving.iter().position(|it| {
        !it.instruction.is(Opcode::Call) && kept.iter().any(|bytes| overlap(bytes, &it.bytes))
    }) {
        kept.push(moving.swap_remove(index).bytes);
    }
    let has_moving_part = |it: &Access| pieces(&it.bytes, &kept).any(|(_, stays)| !stays);
    moving.retain(has_moving_part);
    if kept.is_empty() || moving.is_empty() {
        return false;
    }
    let twin = Builder::before(context, slot).copy_of(slot);
    for Access { instruction, operand, bytes, .. } in moving {
        let builder = Builder::before(context, instruction);
        if !instruction.is(Opcode::Call) {
            instruction.set_operand(operand, builder.offset(twin, bytes.start));
            continue;
        }
        for (piece, stays) in pieces(&bytes, &kept) {
            let other = instruction.operand(1 - operand);
            let other = if other.ty().is_pointer() {
                builder.offset(other, piece.start - bytes.start)
            } else {
                other
            };
            let own = builder.offset(if stays { slot } else { twin }, piece.start);
            let part = builder.copy_of(instruction);
            part.set_operand(operand, own);
            part.set_operand(1 - operand, other);
            part.set_operand(2, instruction.operand(2).ty().constant(piece.end - piece.start));
        }
        instruction.erase();
    }
    true
}

/// `bytes` in consecutive pieces, each with whether it is among those that are `kept`.
fn pieces(bytes: &Range<u64>, kept: &[Range<u64>]) -> impl Iterator<Item = (Range<u64>, bool)> {
    let mut cuts = Vec::from_iter(
        kept.iter().flat_map(|it| [it.start, it.end]).filter(|it| bytes.contains(it)),
    );
    cuts.extend([bytes.start, bytes.end]);
    cuts.sort_unstable();
    cuts.dedup();
    (1..cuts.len()).map(move |end| {
        (cuts[end - 1]..cuts[end], kept.iter().any(|it| it.contains(&cuts[end - 1])))
    })
}
