//! `bar` and `barrier`: each warp's arrival at a block's barrier, and the result that it gets.

use crate::FaultKind;
use crate::decode::{Decoded, Decoder};
use crate::exec::{Fallible, fault};
use crate::program::Action;
use crate::registers::{Mask, Registers, Slot, first};
use warpsmith_ptx::Type::*;

/// The number of barriers that a kernel can name.
const NAMED: usize = 16;
/// The number of barriers in a block: the named ones, and one for each warpgroup.
pub(crate) const BARRIERS: usize = NAMED + 8;
/// The number that stands for the cluster's barrier.
pub(crate) const CLUSTER_BARRIER: usize = BARRIERS;

/// The threads that take part in a barrier.
#[derive(Clone, Copy)]
pub(super) enum Participants {
    /// The threads that the instruction's operands select.
    Named,
    Warpgroup,
    Cluster,
}

pub(crate) struct Barrier {
    participants: Participants,
    id: Slot,
    threads: Option<Slot>,
    wait: bool,
    /// Whether threads promise to come by this very instruction.
    pub(crate) aligned: bool,
    reduction: Option<Reduction>,
}

struct Reduction {
    output: Slot,
    vote: Slot,
    /// The result, from the number of true votes and the number of voters.
    result: fn(u32, u32) -> u32,
}

/// Threads that have come to a barrier.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) id: usize,
    /// `None` for the whole block.
    pub(crate) expected_warps: Option<u32>,
    pub(crate) wait: bool,
    ayes: u32,
    voters: u32,
}

impl Arrival {
    /// Merges this arrival with the earlier ones. Returns `None` if those were at another barrier.
    pub(crate) fn join(self, earlier: Option<Self>) -> Option<Self> {
        let Some(earlier) = earlier else { return Some(self) };
        let (ayes, voters) = (self.ayes + earlier.ayes, self.voters + earlier.voters);
        (self.id == earlier.id).then_some(Self { ayes, voters, ..self })
    }
}

impl Barrier {
    fn operands(&self, registers: &Registers, lanes: Mask) -> (usize, Option<u32>) {
        let value = |slot| registers.narrow(slot)[first(lanes)];
        (value(self.id) as usize, self.threads.map(value))
    }

    pub(crate) fn check(&self, registers: &Registers, lanes: Mask) -> Fallible {
        let problem = match self.operands(registers, lanes) {
            (id @ NAMED.., _) => format!("barrier {id} does not exist: a block has {NAMED}"),
            (_, Some(threads)) if threads % 32 != 0 || threads > 1024 => {
                format!("a barrier's thread count is a multiple of 32 up to 1024, not {threads}")
            }
            _ => return Ok(()),
        };
        fault(first(lanes), FaultKind::Illegal(problem))
    }

    pub(crate) fn arrive(&self, registers: &Registers, (warp, lanes): (usize, Mask)) -> Arrival {
        let (id, threads) = match self.participants {
            Participants::Named => self.operands(registers, lanes),
            Participants::Warpgroup => (NAMED + warp / 4, Some(128)),
            Participants::Cluster => (CLUSTER_BARRIER, None),
        };
        let votes = self.reduction.as_ref().map_or(0, |reduction| registers.pred(reduction.vote));
        Arrival {
            id,
            expected_warps: threads.filter(|&threads| threads != 0).map(|threads| threads / 32),
            wait: self.wait,
            ayes: (votes & lanes).count_ones(),
            voters: lanes.count_ones(),
        }
    }

    pub(crate) fn depart(&self, registers: &mut Registers, lanes: Mask, all: Arrival) {
        if let Some(Reduction { output, result, .. }) = self.reduction {
            registers.splat(output, lanes, result(all.ayes, all.voters).into());
        }
    }
}

pub(super) fn barrier(d: &mut Decoder) -> Decoded {
    d.flag("cta");
    let aligned = d.flag("aligned") || d.opcode == "bar";
    let kind = d.required(&["sync", "arrive", "red"])?;
    let (mut operands, mut reduction) = (d.operands, None);
    if let ("red", [output, middle @ .., vote]) = (kind, operands) {
        let (ty, result): (_, fn(u32, u32) -> u32) = match d.required(&["popc", "and", "or"])? {
            "popc" => (U32, |ayes, _| ayes),
            "and" => (Pred, |ayes, voters| (ayes == voters).into()),
            _ => (Pred, |ayes, _| (ayes > 0).into()),
        };
        d.ty(&[ty])?;
        let vote = d.input(vote, Pred)?;
        (operands, reduction) =
            (middle, Some(Reduction { output: d.output(output, ty)?, vote, result }));
    }
    let (id, threads) = match operands {
        [id] if kind == "sync" || reduction.is_some() => (id, None),
        [id, threads] => (id, Some(d.input(threads, U32)?)),
        _ => return Err("expected a barrier's number and a thread count".into()),
    };
    let barrier = Barrier {
        participants: Participants::Named,
        id: d.input(id, U32)?,
        threads,
        wait: kind != "arrive",
        aligned,
        reduction,
    };
    d.emit(Action::Barrier(Box::new(barrier)));
    Ok(())
}

/// Adds a barrier that has no operands.
pub(super) fn implied_barrier(d: &mut Decoder, participants: Participants, wait: bool) -> Decoded {
    let id = d.immediate(U32, 0)?;
    let barrier =
        Barrier { participants, id, threads: None, wait, aligned: false, reduction: None };
    d.emit(Action::Barrier(Box::new(barrier)));
    Ok(())
}

/// Decodes `barrier.cluster`. Every arrival counts as a release, which is at least as strong as any
/// modifier asks.
pub(super) fn of_cluster(d: &mut Decoder) -> Decoded {
    let wait = d.required(&["arrive", "wait"])? == "wait";
    d.one_of(if wait { &["acquire"] } else { &["release", "relaxed"] });
    d.flag("aligned");
    d.operands::<0>()?;
    implied_barrier(d, Participants::Cluster, wait)
}
