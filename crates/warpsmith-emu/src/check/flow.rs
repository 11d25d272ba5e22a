//! Taint tracking: follows undefined values through registers, so that only their use is reported.
//!
//! Reporting every load of an undefined value would raise false alarms. Compilers load both sides
//! of a select before choosing one, and copy a struct with its padding. A warp reduction shuffles
//! from absent lanes into lanes that it then ignores. None of that is a fault.
//!
//! So such a load or shuffle only taints its destination register. Instructions pass the taint on
//! to their results, and it is reported when the value is stored, or decides a branch or an
//! address.

use super::finite::Made;
use crate::program::SiteId;
use crate::registers::{Class, Mask, Registers, Slot, each, first, has, lanes_where};
use foldhash::fast::FixedState;
use std::collections::HashMap;
use warpsmith_ptx::{Instruction, Space, Type};

/// The mark on an undefined value, which says where the value came from.
#[derive(Clone, Copy)]
pub(crate) struct Taint {
    pub(super) site: SiteId,
    pub(super) lane: u8,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// A load read bytes that nothing had written. `partial` says that it also read written bytes,
    /// as when a struct has padding. `heap` says that the bytes are on the heap, where Rust also
    /// moves parts that are wholly unwritten, such as the payload of a `None`.
    Unwritten {
        space: Space,
        address: u64,
        partial: bool,
        heap: bool,
    },
    /// A shuffle read this lane, which took no part.
    AbsentLane(u8),
    NotFinite(Made),
}

/// What an instruction does with its inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Every bit of the inputs can reach the result.
    Compute,
    Copy,
    /// The instruction moves or masks bits, so it may keep only the written part of a value.
    Extract,
    /// As `Extract`, and an input of zero makes the other input irrelevant.
    And,
    /// As `Extract`, and a true predicate makes the other input irrelevant.
    Or,
    Select,
    /// The inputs are stored to global or shared memory.
    Store,
    /// The inputs are stored to the stack, or passed to a function.
    Pass,
    /// The inputs decide control flow, or affect other lanes.
    Use,
    /// The first input moves between lanes. `Watch::leave_exchange` moves its taint with it.
    Shuffle,
}

impl Effect {
    /// Returns the instruction's effect, and whether its first operand is a result.
    pub(crate) fn of(instruction: &Instruction) -> (Self, bool) {
        let has = |test: fn(&str) -> bool| instruction.modifiers.iter().any(|word| test(word));
        let integral = |word: &str| Type::from_name(word).is_none() || word.starts_with(['u', 's']);
        let effect = match instruction.opcode {
            "st" if has(|word| word == "local" || word.starts_with("param")) => {
                return (Self::Pass, false);
            }
            "st" => return (Self::Store, false),
            "call" => return (Self::Pass, false),
            "red" | "bra" | "brx" | "nanosleep" | "stmatrix" | "cp" => return (Self::Use, false),
            "bar" | "barrier" => return (Self::Use, has(|word| word == "red")),
            "prefetch" | "prefetchu" => return (Self::Copy, false),
            "atom" | "vote" | "match" | "redux" | "tex" | "mma" | "wgmma" => Self::Use,
            "shfl" => Self::Shuffle,
            "mov" => Self::Copy,
            "and" => Self::And,
            "or" => Self::Or,
            "selp" => Self::Select,
            "xor" | "not" | "lop3" | "shl" | "shr" | "shf" | "bfe" | "bfi" | "prmt" => {
                Self::Extract
            }
            "cvt" if instruction.modifiers.iter().all(|word| integral(word)) => Self::Extract,
            _ => Self::Compute,
        };
        (effect, true)
    }
}

/// The registers of one instruction. An operand that is no register is `None`.
pub(crate) struct Flow {
    pub(crate) effect: Effect,
    /// Whether it is a `wgmma`, which tells the race check about its registers itself.
    pub(crate) is_wgmma: bool,
    pub(crate) outputs: Vec<Option<Slot>>,
    pub(crate) inputs: Vec<Option<Slot>>,
    /// The registers that the instruction's addresses use.
    pub(crate) addresses: Vec<Slot>,
}

pub(crate) type LaneTaints = [Option<Taint>; 32];

/// The tainted registers of one warp.
#[derive(Default)]
pub(crate) struct Taints {
    /// For each call frame and register row, the tainted lanes and their taints. Each warp
    /// starts with a new map, and a fixed seed makes that cheap.
    registers: HashMap<(usize, u32), (Mask, Box<LaneTaints>), FixedState>,
    /// The lane and taint of a heap value that the current instruction stores. The store counts as
    /// a use unless it goes to the heap or the stack.
    pub(super) stored: Option<(usize, Taint)>,
}

impl Taints {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.registers.is_empty()
    }

    /// Drops the taints of `lanes` in a call frame that they are leaving.
    pub(crate) fn forget(&mut self, frame: usize, lanes: Mask) {
        self.stored = None;
        self.registers.retain(|key, (tainted, taints)| {
            if key.0 == frame {
                each(*tainted & lanes).for_each(|lane| taints[lane] = None);
                *tainted &= !lanes;
            }
            *tainted != 0
        });
    }

    pub(super) fn lanes(&self, frame: usize, slot: Slot) -> Mask {
        self.registers.get(&(frame, slot.row)).filter(|_| !slot.constant).map_or(0, |entry| entry.0)
    }

    pub(crate) fn get(&self, frame: usize, slot: Slot, lane: usize) -> Option<Taint> {
        self.registers.get(&(frame, slot.row)).filter(|_| !slot.constant)?.1[lane]
    }

    pub(crate) fn set(&mut self, frame: usize, slot: Slot, lanes: Mask, taints: &LaneTaints) {
        let tainted = lanes & lanes_where(|lane| taints[lane].is_some());
        if tainted | self.lanes(frame, slot) & !lanes == 0 {
            self.registers.remove(&(frame, slot.row));
            return;
        }
        let entry =
            self.registers.entry((frame, slot.row)).or_insert_with(|| (0, Box::new([None; 32])));
        entry.0 = entry.0 & !lanes | tainted;
        each(lanes).for_each(|lane| entry.1[lane] = taints[lane]);
    }

    /// The first of `lanes` in which the register is tainted, and its taint.
    pub(crate) fn find(&self, frame: usize, slot: Slot, lanes: Mask) -> Option<(usize, Taint)> {
        let found = lanes & self.lanes(frame, slot);
        Some(first(found)).filter(|_| found != 0).zip(self.get(frame, slot, first(found)))
    }

    /// Propagates taints through an instruction that `lanes` are about to run. If the instruction
    /// uses an undefined value, returns the lane and the taint.
    pub(crate) fn apply(
        &mut self,
        (frame, registers): (usize, &Registers),
        flow: &Flow,
        lanes: Mask,
    ) -> Option<(usize, Taint)> {
        let mut used = flow.addresses.iter().find_map(|&slot| self.find(frame, slot, lanes));
        let mut results = [None; 32];
        self.stored = None;
        for (index, slot) in flow.inputs.iter().enumerate().rev() {
            let Some(slot) = *slot else { continue };
            let mut tainted = lanes & self.lanes(frame, slot);
            if tainted != 0 {
                tainted &= !self.hidden((frame, registers), flow, index);
            }
            for lane in each(tainted) {
                let Some(mut taint) = self.get(frame, slot, lane) else { continue };
                let partial = matches!(taint.cause, Cause::Unwritten { partial: true, .. });
                match (flow.effect, &mut taint.cause) {
                    (Effect::Compute, Cause::Unwritten { partial, .. }) => *partial = false,
                    (Effect::Compute | Effect::Copy | Effect::Select, _) => {}
                    (Effect::Shuffle, _) if index == 0 => continue,
                    (Effect::Pass, Cause::AbsentLane(_)) => continue,
                    (Effect::Use | Effect::Shuffle, _) => used = used.or(Some((lane, taint))),
                    _ if partial => continue,
                    (Effect::Pass, Cause::Unwritten { heap: true, .. }) => continue,
                    (Effect::Store, Cause::Unwritten { heap: true, .. }) => {
                        self.stored = self.stored.or(Some((lane, taint)))
                    }
                    (Effect::Store | Effect::Pass, _) => used = used.or(Some((lane, taint))),
                    (Effect::Extract | Effect::And | Effect::Or, _) => {}
                }
                results[lane] = Some(taint).filter(|_| used.is_none());
            }
        }
        if flow.effect != Effect::Shuffle {
            flow.outputs.iter().flatten().for_each(|&slot| self.set(frame, slot, lanes, &results));
        }
        used
    }

    /// The lanes in which input `index` cannot affect the result, given the other inputs.
    fn hidden(&self, (frame, registers): (usize, &Registers), flow: &Flow, index: usize) -> Mask {
        let (other, hiding) = match (flow.effect, index, &flow.inputs[..]) {
            (Effect::Select, 0 | 1, &[_, _, Some(choice)]) => (choice, index as u64),
            (Effect::And, _, &[Some(a), Some(b)]) => ([b, a][index], 0),
            (Effect::Or, _, &[Some(a), Some(b)]) if a.class == Class::Pred => ([b, a][index], 1),
            _ => return 0,
        };
        let (values, undefined) = (registers.get(other), self.lanes(frame, other));
        lanes_where(|lane| values[lane] == hiding && !has(undefined, lane))
    }
}
