//! Checks barriers and warp operations: records the order that they give, and finds threads that
//! skip them.
//!
//! A thread that has ended counts as arrived, so `if (i >= n) return;` before a barrier is correct.
//! A thread that wrongly skips the barrier ends too. The difference is that its last memory access
//! lies after the barrier in the control flow graph.

use super::flow::{Cause, LaneTaints, Taint};
use super::monitor::{BlockWatch, WarpWatch};
use super::report::Finding;
use super::{Here, Watch};
use crate::FaultKind;
use crate::isa::{Arrival, Exchange, Meeting};
use crate::program::{Action, Code, SiteId};
use crate::registers::{Mask, each, first, has, lanes_where, per_lane};
use foldhash::HashMap;

const BARRIER_HELP: &str =
    "every thread of the block that has not ended must reach the same barrier";
const MASK_HELP: &str =
    "every lane in the mask that has not ended must run the operation, with that mask";

/// A thread that waits at a barrier.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub(crate) here: Here<'static>,
    pub(crate) thread: usize,
    /// The barrier instruction, if it is `.aligned`: all other threads must then reach that same
    /// instruction.
    pub(crate) aligned: Option<SiteId>,
}

impl Watch<'_> {
    fn report(&mut self, kind: FaultKind, problem: &str, parties: [(Here, usize, &str); 2]) {
        let help = if kind == FaultKind::WrongMask { MASK_HELP } else { BARRIER_HELP };
        let (launched, block) = (&self.monitor.launched, self.block.number);
        let party =
            |(here, thread, what): (Here, _, _)| launched.party(here.site, block, thread, what);
        self.monitor.findings.add(kind.clone(), parties.map(|party| party.0.site), || Finding {
            title: format!("{kind}: {problem}"),
            parties: parties.map(party).into(),
            notes: Vec::new(),
            help,
        });
    }

    fn went_around(&mut self, access: Here, meeting: Here) -> bool {
        let code = &self.grid.program.functions[self.grid.function.kernel.code];
        self.monitor.reach.is_past(code, access.root, meeting.root)
    }

    /// Lanes that exit `in_call`, as those that panic do, have given up and have gone around nothing.
    pub(crate) fn exited(&mut self, here: Here, lanes: Mask, in_call: bool) {
        self.block.last_exit = (here.site, self.thread(first(lanes)));
        self.monitor.progress.restart();
        let first_thread = self.thread(0);
        let BlockWatch { warps, departed, .. } = &mut *self.block;
        let WarpWatch { splits, last, .. } = &mut warps[self.warp];
        splits.forget(lanes);
        if in_call {
            last.forget(lanes);
        }
        let mut rest = lanes & last.lanes_where(|_| true);
        while rest != 0
            && let Some(access) = last.of(first(rest))
        {
            if departed.iter().all(|known| known.0.root != access.root) {
                departed.push((access, first_thread + first(rest)));
            }
            rest &= last.lanes_where(|root| root != access.root);
        }
    }

    /// Records that some lanes have reached a barrier. `first` says that they are the first of
    /// their warp to reach it.
    pub(crate) fn at_barrier(&mut self, arrival: Arrival, stop: Stop, first: bool) {
        let earlier = &mut self.block.barriers[arrival.id];
        // With a thread count, each warp may come by an instruction of its own.
        earlier.take_if(|_| first && arrival.expected_warps.is_some());
        let earlier = *earlier.get_or_insert(stop);
        if self.monitor.checks.sync
            && earlier.aligned.zip(stop.aligned).is_some_and(|(a, b)| a != b)
        {
            let parties = [earlier, stop].map(|stop| (stop.here, stop.thread, "reached"));
            self.report(FaultKind::DivergentBarrier, "threads wait at different barriers", parties);
        }
        if self.monitor.checks.races && !arrival.wait && first {
            self.block.order.arrive(arrival.id, self.warp);
        }
    }

    /// Records that a barrier has released the `waiting` warps. `whole` says that the whole block
    /// took part.
    pub(crate) fn opened(&mut self, barrier: usize, waiting: u32, whole: bool) {
        let stop = self.block.barriers[barrier].take();
        if !whole {
            each(waiting).for_each(|warp| self.block.order.arrive(barrier, warp));
            return self.block.order.open(barrier, waiting);
        }
        self.block.order.sync_block();
        let Some(Stop { here, thread, .. }) = stop else { return };
        for index in 0..self.block.departed.len() {
            let (access, absent) = self.block.departed[index];
            if self.went_around(access, here) {
                let parties = [(here, thread, "reached"), (access, absent, "reached without it")];
                self.report(FaultKind::DivergentBarrier, "some threads go around it", parties);
            }
        }
    }

    /// Checks that `lanes`, which reach a warp operation together, agree on their member masks.
    pub(crate) fn at_exchange(&mut self, here: Here, members: &[Mask; 32], lanes: Mask) {
        let differing = |lane: usize| lanes & lanes_where(|other| members[other] != members[lane]);
        if !self.monitor.checks.sync || differing(first(lanes)) == 0 {
            return;
        }
        if let Some(lane) = each(lanes).find(|&lane| members[lane] & differing(lane) != 0) {
            let pair = [lane, first(members[lane] & differing(lane))];
            let masks = pair.map(|lane| format!("mask {:#010x} given", members[lane]));
            let parties = [0, 1].map(|index| (here, self.thread(pair[index]), &*masks[index]));
            self.report(FaultKind::WrongMask, "lanes that name each other disagree", parties);
        }
    }

    /// Saves the taints of the values that `lanes` pass to a shuffle.
    pub(crate) fn save_shuffle_taints(
        &mut self,
        (frame, exchange): (usize, &Exchange),
        lanes: Mask,
        to: &mut Option<Box<LaneTaints>>,
    ) {
        if let Some(slot) = exchange.shuffled().filter(|_| !self.taints().is_empty()) {
            let to = to.get_or_insert_with(|| Box::new([None; 32]));
            each(lanes).for_each(|lane| to[lane] = self.taints().get(frame, slot.0, lane));
        }
    }

    /// Records the order among the lanes of `done`, which have completed a warp operation. `live`
    /// is the lanes that have not ended.
    pub(crate) fn exchanged(&mut self, meeting: &Meeting, done: Mask, live: Mask) {
        for lanes in meeting.synchronized(done).filter(|_| self.monitor.checks.races) {
            self.block.order.sync_warp(self.warp, lanes, lanes == live);
        }
    }

    /// Checks a warp operation as `lanes` leave it, and taints a shuffle's results. `input_taints`
    /// holds the taints of the shuffle's inputs.
    pub(crate) fn leave_exchange(
        &mut self,
        (here, exchange): (Here, &Exchange),
        (meeting, input_taints): (&Meeting, Option<&LaneTaints>),
        (lanes, live): (Mask, Mask),
    ) {
        let (members, sync) = (&meeting.members, self.monitor.checks.sync);
        let named = if live == Mask::MAX {
            0
        } else {
            each(lanes).fold(0, |all, lane| all | members[lane])
        };
        for absent in each(named & !live) {
            let last = self.block.warps[self.warp].last.of(absent);
            if let Some(access) = last.filter(|&at| self.went_around(at, here)) {
                let (thread, absent) = (self.thread(first(lanes)), self.thread(absent));
                let parties = [(here, thread, "reached"), (access, absent, "reached without it")];
                self.report(
                    FaultKind::WrongMask,
                    "it names lanes that go around the operation",
                    parties,
                );
                break;
            }
        }
        let Some((_, output)) = exchange.shuffled() else { return };
        let absent_readers = if sync { meeting.absent_readers & lanes } else { 0 };
        if absent_readers != 0 || input_taints.is_some() {
            let taints = per_lane(|lane| {
                let (source, site) = (meeting.sources[lane], here.site);
                match has(absent_readers, lane) {
                    true => {
                        Some(Taint { site, lane: lane as u8, cause: Cause::AbsentLane(source) })
                    }
                    false => input_taints?[usize::from(source)],
                }
            });
            self.taints().set(here.frame, output, lanes, &taints);
        }
    }
}

/// Reachability between a kernel's operations, computed on demand and cached.
#[derive(Default)]
pub(super) struct Reach(HashMap<u32, Vec<bool>>);

impl Reach {
    /// Whether operation `later` can follow `earlier`, but not the other way round.
    fn is_past(&mut self, code: &Code, later: u32, earlier: u32) -> bool {
        self.from(code, earlier)[later as usize] && !self.from(code, later)[earlier as usize]
    }

    fn from(&mut self, code: &Code, start: u32) -> &[bool] {
        self.0.entry(start).or_insert_with(|| {
            let (mut reached, mut pending) = (vec![false; code.ops.len()], vec![start]);
            while let Some(index) = pending.pop() {
                let Some(op) = code.ops.get(index as usize) else { continue };
                if std::mem::replace(&mut reached[index as usize], true) {
                    continue;
                }
                match &op.action {
                    Action::Jump(target) => pending.push(*target),
                    Action::Switch(_, targets) => pending.extend(targets),
                    Action::Exit => {}
                    _ => pending.push(index + 1),
                }
                pending.extend(op.guard.map(|_| index + 1));
            }
            reached
        })
    }
}
