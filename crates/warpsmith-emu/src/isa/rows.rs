//! Plain loads and stores, which first try the shortcut for a [row](Step::row).
//!
//! All that the instruction's text decides is settled here, once, and not at each access.

use super::load_store::Transfer;
use crate::decode::Decoder;
use crate::exec::{Base, Fallible, Intent, RowPointers, Step};
use crate::registers::{ALL, Class, Mask, Registers, Slot, per_lane};

/// A function that makes the access when the shortcut does not apply.
pub(super) type ByLanes = fn(&Transfer, &mut Step, Mask) -> Fallible;

pub(super) fn emit_load(d: &mut Decoder, transfer: Transfer, by_lanes: ByLanes) {
    emit(
        d,
        transfer,
        by_lanes,
        #[inline(always)]
        |row, registers, slot, index| match slot.class {
            Class::Narrow if row.size() == 4 => registers.set_narrow(slot, ALL, row.load_words()),
            Class::Narrow => registers.set_narrow(
                slot,
                ALL,
                per_lane(|lane| row.lane(lane).load(4, index) as u32),
            ),
            _ => registers.set_wide(slot, ALL, per_lane(|lane| row.lane(lane).load(8, index))),
        },
    );
}

pub(super) fn emit_store(d: &mut Decoder, transfer: Transfer, by_lanes: ByLanes) {
    emit(
        d,
        transfer,
        by_lanes,
        #[inline(always)]
        |row, registers, slot, index| match slot.class {
            Class::Narrow if row.size() == 4 => row.store_words(registers.narrow(slot)),
            Class::Narrow => {
                let values = registers.narrow(slot);
                (0..32).for_each(|lane| row.lane(lane).store(4, index, values[lane].into()));
            }
            _ => {
                let values = registers.wide(slot);
                (0..32).for_each(|lane| row.lane(lane).store(8, index, values[lane]));
            }
        },
    );
}

/// For a row, `by_row` is called with each of the transfer's registers and its index.
fn emit(
    d: &mut Decoder,
    transfer: Transfer,
    by_lanes: ByLanes,
    by_row: impl Fn(&RowPointers, &mut Registers, Slot, usize) + Send + Sync + 'static,
) {
    let fills = |slot: &Slot| slot.class.rows() as usize * 4 == transfer.ty.bytes();
    let address = match transfer.address.base {
        Base::Register(base) if transfer.slots.iter().all(fills) => (base, transfer.address.offset),
        _ => return d.emit_step(move |step, mask| by_lanes(&transfer, step, mask)),
    };
    // A size that the compiler knows makes the commonest case much shorter.
    if let (4, &[slot]) = (transfer.intent.size, &transfer.slots[..]) {
        return d.emit_vectorized(
            #[inline(always)]
            move |step, mask| {
                let intent = Intent { size: 4, ..transfer.intent };
                if mask == ALL
                    && let Some((row, registers)) = step.row(intent, address)
                {
                    by_row(&row, registers, Slot { class: Class::Narrow, ..slot }, 0);
                    return Ok(());
                }
                by_lanes(&transfer, step, mask)
            },
        );
    }
    d.emit_vectorized(
        #[inline(always)]
        move |step, mask| {
            if mask == ALL
                && let Some((row, registers)) = step.row(transfer.intent, address)
            {
                for (index, &slot) in transfer.slots.iter().enumerate() {
                    by_row(&row, registers, slot, index);
                }
                return Ok(());
            }
            by_lanes(&transfer, step, mask)
        },
    );
}
