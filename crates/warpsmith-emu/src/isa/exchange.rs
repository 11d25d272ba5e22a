//! Warp-wide operations: shuffle, vote, match, reduce and `bar.warp.sync`.
//!
//! Lanes wait until every live member has reached an operation of the same kind with the same
//! member mask. As on `sm_70` and later, it need not be the same instruction.

use crate::FaultKind;
use crate::decode::{Decoded, Decoder};
use crate::exec::{Fallible, Step, fault, groups};
use crate::program::Action;
use crate::registers::{ALL, Mask, Registers, Slot, each, first, has, lanes_where};
use warpsmith_ptx::Type::{self, *};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Synchronize,
    /// The lanes meet, but order no memory.
    Gather,
    ShuffleUp,
    ShuffleDown,
    ShuffleButterfly,
    ShuffleIndex,
    All,
    Any,
    Uniform,
    Ballot,
    MatchAny,
    MatchAll,
    Add,
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    And,
    Or,
    Xor,
}

pub(crate) struct Exchange {
    kind: Kind,
    members: Slot,
    inputs: Vec<Slot>,
    output: Option<Slot>,
    flag: Option<Slot>,
}

impl Exchange {
    pub(crate) fn members<'a>(&self, registers: &'a Registers) -> &'a [Mask; 32] {
        registers.narrow(self.members)
    }

    /// The input and output of a shuffle.
    pub(crate) fn shuffled(&self) -> Option<(Slot, Slot)> {
        use Kind::*;
        let shuffles =
            matches!(self.kind, ShuffleUp | ShuffleDown | ShuffleButterfly | ShuffleIndex);
        self.inputs.first().copied().zip(self.output).filter(|_| shuffles)
    }

    pub(crate) fn check(&self, registers: &Registers, lanes: Mask) -> Fallible {
        let members = registers.narrow(self.members);
        match lanes & lanes_where(|lane| !has(members[lane], lane)) {
            0 => Ok(()),
            outside => {
                let mask = members[first(outside)];
                let problem =
                    format!("the member mask {mask:#010x} leaves out the lane that gave it");
                fault(first(outside), FaultKind::Illegal(problem))
            }
        }
    }
}

/// The lanes of a warp that wait at these operations, with their operands and then their results.
#[derive(Default)]
pub(crate) struct Meeting {
    present: Mask,
    kinds: [Kind; 32],
    pub(crate) members: [Mask; 32],
    inputs: [[u64; 32]; 3],
    outputs: [u64; 32],
    flags: Mask,
    /// The lane that each lane's shuffle read, and the lanes for which that one took no part.
    pub(crate) sources: [u8; 32],
    pub(crate) absent_readers: Mask,
}

impl Meeting {
    pub(crate) fn join(&mut self, exchange: &Exchange, registers: &Registers, lanes: Mask) {
        self.present |= lanes;
        let members = registers.narrow(exchange.members);
        for lane in each(lanes) {
            (self.kinds[lane], self.members[lane]) = (exchange.kind, members[lane]);
        }
        for (inputs, &slot) in self.inputs.iter_mut().zip(&exchange.inputs) {
            let values = registers.get(slot);
            each(lanes).for_each(|lane| inputs[lane] = values[lane]);
        }
    }

    /// Computes the results of each group that is complete, and returns their lanes.
    pub(crate) fn hold(&mut self, live: Mask) -> Mask {
        let (mut pending, mut done) = (self.present, 0);
        while pending != 0 {
            let key = |lane: usize| (self.members[lane], self.kinds[lane]);
            let (members, kind) = key(first(pending));
            let group = pending & lanes_where(|lane| key(lane) == (members, kind));
            pending &= !group;
            if members & live == group {
                self.compute(kind, group);
                done |= group;
            }
        }
        done
    }

    /// The groups among `done` that met at `bar.warp.sync`, which alone orders memory.
    pub(crate) fn synchronized(&self, done: Mask) -> impl Iterator<Item = Mask> {
        let lanes = done & lanes_where(|lane| self.kinds[lane] == Kind::Synchronize);
        groups(self.members.map(u64::from), lanes).map(|(_, group)| group)
    }

    pub(crate) fn leave(&self, exchange: &Exchange, registers: &mut Registers, lanes: Mask) {
        if let Some(output) = exchange.output {
            registers.set(output, lanes, &self.outputs);
        }
        if let Some(flag) = exchange.flag {
            registers.set_pred(flag, lanes, self.flags);
        }
    }

    fn compute(&mut self, kind: Kind, group: Mask) {
        let values = &self.inputs[0];
        let matching = |value| group & lanes_where(|lane| values[lane] == value);
        let fold =
            |f: fn(u64, u64) -> u64| each(group).map(|lane| values[lane]).reduce(f).unwrap_or(0);
        let result = match kind {
            Kind::Synchronize | Kind::Gather => return,
            Kind::ShuffleUp | Kind::ShuffleDown | Kind::ShuffleButterfly | Kind::ShuffleIndex => {
                return self.shuffle(kind, group);
            }
            Kind::MatchAny => {
                return each(group)
                    .for_each(|lane| self.outputs[lane] = matching(values[lane]).into());
            }
            Kind::MatchAll => {
                let agreed = if matching(values[first(group)]) == group { group } else { 0 };
                self.flags |= agreed;
                agreed.into()
            }
            Kind::All => (matching(0) == 0).into(),
            Kind::Any => (matching(1) != 0).into(),
            Kind::Uniform => (matching(values[first(group)]) == group).into(),
            Kind::Ballot => matching(1).into(),
            Kind::Add => fold(u64::wrapping_add),
            Kind::Min { signed: false } => fold(Ord::min),
            Kind::Max { signed: false } => fold(Ord::max),
            Kind::Min { signed: true } => fold(|a, b| (a as i32).min(b as i32) as u64),
            Kind::Max { signed: true } => fold(|a, b| (a as i32).max(b as i32) as u64),
            Kind::And => fold(|a, b| a & b),
            Kind::Or => fold(|a, b| a | b),
            Kind::Xor => fold(|a, b| a ^ b),
        };
        each(group).for_each(|lane| self.outputs[lane] = result);
    }

    fn shuffle(&mut self, kind: Kind, group: Mask) {
        let [values, selectors, controls] = &self.inputs;
        for lane in each(group) {
            let [own, selector, clamp, segment] =
                [lane as u64, selectors[lane], controls[lane], controls[lane] >> 8]
                    .map(|n| n as i32 & 31);
            let bound = own & segment | clamp & !segment;
            let source = match kind {
                Kind::ShuffleUp => own - selector,
                Kind::ShuffleDown => own + selector,
                Kind::ShuffleButterfly => own ^ selector,
                _ => own & segment | selector & !segment,
            };
            let in_range = if kind == Kind::ShuffleUp { source >= bound } else { source <= bound };
            let source = if in_range { source as usize } else { lane };
            // PTX does not say what a lane outside the group supplies. A GPU gives 0, and programs
            // rely on that.
            self.outputs[lane] = if has(group, source) { values[source] } else { 0 };
            self.flags |= u32::from(in_range) << lane;
            self.sources[lane] = source as u8;
            self.absent_readers |= u32::from(!has(group, source)) << lane;
        }
    }
}

/// Decodes the operands: any `d|p`, then these inputs, then the member mask.
fn exchange(d: &mut Decoder, kind: Kind, output: Option<Type>, inputs: &[Type]) -> Decoded {
    d.required(&["sync"])?;
    let results = usize::from(output.is_some());
    if d.operands.len() != results + inputs.len() + 1 {
        return Err(format!("expected {} operands", results + inputs.len() + 1));
    }
    let operands = d.operands;
    let typed = operands[results..].iter().zip(inputs);
    let inputs = typed.map(|(operand, &ty)| d.input(operand, ty)).collect::<Decoded<_>>()?;
    let members = d.input(&operands[operands.len() - 1], B32)?;
    let (output, flag) = output.map(|ty| d.output_pair(&operands[0], ty)).transpose()?.unzip();
    let exchange = Exchange { kind, members, inputs, output, flag: flag.flatten() };
    d.emit(Action::Exchange(Box::new(exchange)));
    Ok(())
}

/// Takes `.sync.aligned`, and adds an operation that all 32 lanes wait for and run together.
pub(super) fn whole_warp(
    d: &mut Decoder,
    f: impl Fn(&mut Step) -> Fallible + Send + Sync + 'static,
) -> Decoded {
    d.required(&["sync"])?;
    d.required(&["aligned"])?;
    let (kind, members) = (Kind::Gather, d.immediate(B32, ALL.into())?);
    let exchange = Exchange { kind, members, inputs: Vec::new(), output: None, flag: None };
    d.emit(Action::Exchange(Box::new(exchange)));
    let opcode = d.opcode.to_owned();
    d.emit_step(move |step, mask| {
        if mask == ALL {
            return f(step);
        }
        let problem = format!("`{opcode}` needs all 32 lanes, but has only those of {mask:#010x}");
        fault(first(mask), FaultKind::Illegal(problem))
    });
    Ok(())
}

pub(super) fn synchronize(d: &mut Decoder) -> Decoded {
    exchange(d, Kind::Synchronize, None, &[])
}

pub(super) fn shuffle(d: &mut Decoder) -> Decoded {
    let kind = match d.required(&["up", "down", "bfly", "idx"])? {
        "up" => Kind::ShuffleUp,
        "down" => Kind::ShuffleDown,
        "bfly" => Kind::ShuffleButterfly,
        _ => Kind::ShuffleIndex,
    };
    let ty = d.ty(&[B32])?;
    exchange(d, kind, Some(ty), &[ty; 3])
}

pub(super) fn vote(d: &mut Decoder) -> Decoded {
    let (kind, ty) = match d.required(&["all", "any", "uni", "ballot"])? {
        "all" => (Kind::All, Pred),
        "any" => (Kind::Any, Pred),
        "uni" => (Kind::Uniform, Pred),
        _ => (Kind::Ballot, B32),
    };
    d.ty(&[ty])?;
    exchange(d, kind, Some(ty), &[Pred])
}

pub(super) fn match_values(d: &mut Decoder) -> Decoded {
    let kind = if d.required(&["any", "all"])? == "any" { Kind::MatchAny } else { Kind::MatchAll };
    let ty = d.ty(&[B32, B64])?;
    exchange(d, kind, Some(B32), &[ty])
}

pub(super) fn reduce(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[U32, S32, B32])?;
    let operations = if ty == B32 { ["and", "or", "xor"] } else { ["add", "min", "max"] };
    let kind = match d.required(&operations)? {
        "add" => Kind::Add,
        "min" => Kind::Min { signed: ty.is_signed() },
        "max" => Kind::Max { signed: ty.is_signed() },
        "and" => Kind::And,
        "or" => Kind::Or,
        _ => Kind::Xor,
    };
    exchange(d, kind, Some(ty), &[ty])
}

pub(super) fn active_mask(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[B32])?;
    let f =
        lane_fn!(|registers, &[output, ..], mask| registers.set_narrow(output, mask, [mask; 32]));
    d.lanes(ty, &[], f)
}
