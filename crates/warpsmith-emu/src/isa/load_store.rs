//! Loads and stores.

use super::atomic::WIDE_ATOMICS;
use super::lanes::extend;
use super::rows;
use crate::Param;
use crate::decode::{Decoded, Decoder};
use crate::exec::{Address, Base, Fallible, Intent, Purpose, Semantics, Step};
use crate::memory::PARAM_WINDOW;
use crate::registers::{Class, Mask, Slot, each, first, per_lane, repeats, vectorized};
use std::sync::atomic::{Ordering, fence};
use warpsmith_ptx::Space;
use warpsmith_ptx::Type::{self, *};

const TYPES: &[Type] = &[B8, B16, B32, B64, B128, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64];

/// A load or store of one scalar or vector for each lane.
pub(super) struct Transfer {
    pub(super) intent: Intent,
    pub(super) address: Address,
    /// The type of each slot's share of the bytes.
    pub(super) ty: Type,
    pub(super) slots: Vec<Slot>,
}

impl Decoder<'_, '_> {
    /// Takes the hints that steer only a GPU's caches, and drops any policy operand.
    pub(super) fn skip_cache_hints(&mut self) {
        let priority = |word: &str| {
            matches!(word, "evict_normal" | "evict_unchanged" | "evict_first" | "evict_last")
        };
        let hint = |word: &str| match word.split_once("::") {
            Some(("L1", rest)) => priority(rest) || rest == "no_allocate",
            Some(("L2", rest)) => priority(rest) || matches!(rest, "64B" | "128B" | "256B"),
            _ => false,
        };
        while self.modifier(|word| hint(word).then_some(())).is_some() {}
        let policies = usize::from(self.flag("L2::cache_hint"));
        self.operands = &self.operands[..self.operands.len().saturating_sub(policies)];
    }

    /// Loads a register from a parameter in the current frame.
    pub(crate) fn load_param(&mut self, slot: Slot, place: Param) -> Decoded {
        let transfer = Transfer::of_param(slot, place, Purpose::Read)?;
        self.emit_step(move |step, mask| transfer.load(step, mask));
        Ok(())
    }

    pub(crate) fn store_param(&mut self, slot: Slot, place: Param) -> Decoded {
        let transfer = Transfer::of_param(slot, place, Purpose::Write)?;
        self.emit_step(move |step, mask| transfer.store(step, mask));
        Ok(())
    }
}

impl Transfer {
    fn decode(d: &mut Decoder, purpose: Purpose, semantics: Semantics) -> Decoded<Self> {
        let (space, length, ty) = (d.space(), d.vector_length(), d.ty(TYPES)?);
        let size = ty.bytes() * length;
        if size > 16 {
            return Err("an access is at most 16 bytes".into());
        }
        d.skip_cache_hints();
        let (address, slots) = match (purpose, d.operands()?) {
            (Purpose::Read, [to, from]) => (from, d.elements(to, (ty, length), Decoder::output)?),
            _ if space == Some(Space::Const) => return Err("constant memory is read-only".into()),
            (_, [to, from]) => (to, d.elements(from, (ty, length), Decoder::input)?),
        };
        let (address, ty) = (d.address(address, space)?, if ty == B128 { B64 } else { ty });
        Ok(Self { intent: Intent { space, size, purpose, semantics }, address, ty, slots })
    }

    fn of_param(slot: Slot, place: Param, purpose: Purpose) -> Decoded<Self> {
        let ty = [B8, B16, B32, B64].into_iter().find(|ty| ty.bytes() == place.size);
        Ok(Self {
            intent: Intent {
                space: Some(Space::Local),
                size: place.size,
                purpose,
                semantics: Semantics::default(),
            },
            address: Address { base: Base::Frame, offset: place.offset as u64 },
            ty: ty.ok_or("a parameter passed in a register is at most 64 bits")?,
            slots: vec![slot],
        })
    }

    #[inline(never)]
    fn load(&self, step: &mut Step, mask: Mask) -> Fallible {
        vectorized(
            #[inline(always)]
            || {
                let addresses = step.addresses(self.address);
                let (ty, bytes) = (self.ty, self.ty.bytes());
                if let Some((pointer, registers)) = step.broadcast(self.intent, &addresses, mask)? {
                    for (index, &slot) in self.slots.iter().enumerate() {
                        registers.splat(slot, mask, extend(pointer.load(bytes, index), ty));
                    }
                    return Ok(());
                }
                let (pointers, registers) = step.access(self.intent, &addresses, mask)?;
                for (index, &slot) in self.slots.iter().enumerate() {
                    let load = |lane: usize, bytes| pointers.lane(lane).load(bytes, index);
                    match (bytes, slot.class) {
                        (4, Class::Narrow) => {
                            registers.set_narrow(slot, mask, per_lane(|lane| load(lane, 4) as u32));
                        }
                        (8, _) => registers.set_wide(slot, mask, per_lane(|lane| load(lane, 8))),
                        _ => registers.set(
                            slot,
                            mask,
                            &per_lane(|lane| extend(load(lane, bytes), ty)),
                        ),
                    }
                }
                Ok(())
            },
        )
    }

    #[inline(never)]
    fn store(&self, step: &mut Step, mask: Mask) -> Fallible {
        vectorized(
            #[inline(always)]
            || {
                let addresses = step.addresses(self.address);
                let (pointers, registers) = step.access(self.intent, &addresses, mask)?;
                for (index, &slot) in self.slots.iter().enumerate() {
                    let store =
                        |lane: usize, bytes, value| pointers.lane(lane).store(bytes, index, value);
                    match (self.ty.bytes(), slot.class) {
                        (4, Class::Narrow) => {
                            let values = registers.narrow(slot);
                            each(mask).for_each(|lane| store(lane, 4, values[lane].into()));
                        }
                        (bytes, _) => {
                            let values = registers.get(slot);
                            each(mask).for_each(|lane| store(lane, bytes, values[lane]));
                        }
                    }
                }
                Ok(())
            },
        )
    }

    /// Removes from `mask` each lane that stores the same value to the same address as the lane
    /// before it. Such stores in one instruction do not race, and CUDA's own headers make them.
    #[inline(never)]
    fn without_duplicates(&self, step: &Step, mask: Mask) -> Mask {
        vectorized(
            #[inline(always)]
            || {
                let addresses = step.addresses(self.address);
                let mut duplicates = mask & mask << 1 & repeats(&addresses);
                for &slot in &self.slots {
                    duplicates &=
                        if duplicates == 0 { 0 } else { repeats(&step.registers.get(slot)) };
                }
                // One local address is a different place for each lane.
                let private = |&lane: &usize| self.intent.space_of(addresses[lane]) == Space::Local;
                each(duplicates)
                    .filter(private)
                    .fold(mask & !duplicates, |mask, lane| mask | 1 << lane)
            },
        )
    }

    /// Tells the race check which lanes' stores will change memory.
    fn note_changes(&self, step: &mut Step, mask: Mask) -> Fallible {
        let (addresses, mut changes) = (step.addresses(self.address), 0);
        for (index, &slot) in self.slots.iter().enumerate() {
            let (values, element) = (step.registers.get(slot), (self.ty.bytes(), index));
            changes |= step.would_change((self.intent, &addresses, mask), &values, element)?;
        }
        step.follow(|watch, _| watch.will_store(changes));
        Ok(())
    }

    /// Whether a strong access needs the lock that makes 128 bits atomic.
    fn is_wide(&self) -> bool {
        self.ty.bytes() == 8 && self.slots.len() == 2
    }
}

pub(super) fn load(d: &mut Decoder) -> Decoded {
    let mut semantics = Semantics::of_access(d, "acquire")?;
    let guesses = d.checks().races && d.instruction.is_some_and(|it| d.dataflow.is_guess(it));
    let is_plain_guess = guesses && !semantics.strong;
    if guesses {
        (semantics.strong, semantics.volatile) = (true, false);
    }
    d.note_read(&mut semantics);
    // Loads that bypass the first-level cache are an old way to poll.
    let uncached = matches!(d.one_of(&["ca", "cg", "cs", "lu", "cv"]), Some("cg" | "cv"));
    d.flag("nc");
    let mut transfer = Transfer::decode(d, Purpose::Read, semantics)?;
    transfer.intent.semantics.widened = is_plain_guess && transfer.intent.size == 4;
    if !semantics.strong && !uncached {
        let offset = transfer.address.offset.wrapping_sub(PARAM_WINDOW) as usize;
        if let (Base::Zero, Some(Space::Param), &[slot]) =
            (transfer.address.base, transfer.intent.space, &transfer.slots[..])
            && offset.is_multiple_of(transfer.intent.size)
        {
            // No kernel can write its parameters.
            d.emit_step(move |step, mask| match step.grid.params.get(offset / 16) {
                Some(chunk) => {
                    let value = extend((chunk >> (offset % 16 * 8)) as u64, transfer.ty);
                    step.registers.splat(slot, mask, value);
                    Ok(())
                }
                None => transfer.load(step, mask),
            });
        } else {
            rows::emit_load(d, transfer, Transfer::load);
        }
        return Ok(());
    }
    d.emit_step(move |step, mask| {
        let addresses = step.addresses(transfer.address);
        let _lock = transfer.is_wide().then(|| WIDE_ATOMICS.lock());
        transfer.load(step, mask)?;
        if semantics.acquire {
            fence(Ordering::Acquire);
        }
        if semantics.strong {
            step.synchronize(transfer.intent, &addresses, mask, 0);
        }
        let value = step.registers.get(transfer.slots[0])[first(mask)];
        step.polled(addresses[first(mask)] ^ value.rotate_left(32));
        Ok(())
    });
    Ok(())
}

pub(super) fn store(d: &mut Decoder) -> Decoded {
    let semantics = Semantics::of_access(d, "release")?;
    d.one_of(&["wb", "cg", "cs", "wt"]);
    let transfer = Transfer::decode(d, Purpose::Write, semantics)?;
    if !semantics.strong {
        let by_lanes: rows::ByLanes = match d.checks().races {
            true => |it, step, mask| it.store(step, it.without_duplicates(step, mask)),
            false => Transfer::store,
        };
        rows::emit_store(d, transfer, by_lanes);
        return Ok(());
    }
    let is_checked_volatile = semantics.volatile && d.checks().races;
    if is_checked_volatile {
        d.note_volatile_store();
    }
    d.emit_step(move |step, mut mask| {
        if is_checked_volatile {
            mask = transfer.without_duplicates(step, mask);
            transfer.note_changes(step, mask)?;
        }
        if semantics.release {
            fence(Ordering::Release);
        }
        let _lock = transfer.is_wide().then(|| WIDE_ATOMICS.lock());
        transfer.store(step, mask)?;
        step.synchronize(transfer.intent, &step.addresses(transfer.address), mask, mask);
        Ok(())
    });
    Ok(())
}

/// A prefetch never faults and changes no value, so it needs no operation.
pub(super) fn prefetch(d: &mut Decoder) -> Decoded {
    let space = d.space();
    d.required(&["L1", "L2", "L2::evict_last", "L2::evict_normal", "tensormap"])?;
    let [address] = d.operands()?;
    d.address(address, space).map(drop)
}
