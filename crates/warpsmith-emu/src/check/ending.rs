//! Finds a block that may end while something still uses its shared memory, which a GPU then gives
//! to another block.

use super::report::Finding;
use super::stamp::Stamp;
use super::{Here, Queue, Watch};
use crate::FaultKind;
use crate::exec::{Intent, Purpose};
use crate::memory::RANK_STRIDE;
use crate::registers::{Mask, each};
use std::collections::BTreeMap;

/// What the blocks of a cluster have done to each other's shared memory.
#[derive(Default)]
pub(super) struct Neighbours {
    /// The latest access by each thread to each other block. The key is that block's rank, and then
    /// the bits of the stamp that name the thread.
    accesses: BTreeMap<(u32, u64), Stamp>,
    /// For the rank of each block that has ended, the stamp of its last thread's exit.
    exits: BTreeMap<u32, Stamp>,
}

/// The title of a report, the label of the work that outlasts the block, and the advice.
type Problem = (&'static str, &'static str, &'static str);

const LOAD: Problem = (
    "a block ends before a bulk copy into its shared memory was waited for",
    "asynchronous write",
    "a thread of the block that gets the bytes must wait for the phase of the copy's `mbarrier`; no \
     other barrier waits for a copy",
);
const STORE: Problem = (
    "a block ends before a bulk copy from its shared memory was waited for",
    "asynchronous read",
    "the thread that starts the copy must commit it, and wait for its group before it returns: \
     `cp.async.bulk.wait_group.read 0` (`tensor::wait::<0>`)",
);
const PRODUCT: Problem = (
    "a block ends before its `wgmma` was waited for",
    "product started",
    "commit the product, and run `wgmma.wait_group 0` before the warpgroup returns",
);
const REMOTE: Problem = (
    "access to the shared memory of a block that may have ended",
    "access",
    "keep that block alive: end every thread of the cluster with its barrier (`cluster::sync`), or have \
     the block wait at its `mbarrier` for the last arrivals",
);

impl Watch<'_> {
    /// Notes the accesses of those `lanes` whose address is in another block of the cluster.
    #[inline(never)]
    pub(super) fn note_remote_access(
        &mut self,
        (here, intent): (Here, Intent),
        addresses: &[u64; 32],
        lanes: Mask,
    ) {
        // A bulk copy is covered by its last access, which is to its `mbarrier`.
        if !self.monitor.checks.races || intent.semantics.bulk && intent.purpose == Purpose::Write {
            return;
        }
        let viewer = self.block.order.viewer(self.warp, here.site);
        for lane in each(lanes) {
            let (rank, stamp) =
                (self.grid.cluster.split(addresses[lane]).0, viewer.stamp + lane as u64);
            if rank != self.block.rank {
                self.block
                    .neighbours
                    .accesses
                    .insert((rank, stamp & viewer.layout.rank_mask()), stamp);
            }
        }
    }

    /// Reports a lane's access to a shared address if its block has already ended. The access also
    /// stops the launch, with a fault that cannot say where that block ended.
    #[cold]
    pub(crate) fn find_late_access(&mut self, here: Here, lane: usize, address: u64) {
        if let Some(&exit) = self.block.neighbours.exits.get(&self.grid.cluster.split(address).0) {
            let stamp = self.block.order.stamp(self.warp, here.site) + lane as u64;
            self.report_early_end(REMOTE, stamp, exit);
        }
    }

    /// Checks a block whose threads have all ended.
    pub(crate) fn block_ended(&mut self) {
        let (block, cluster) = (&mut *self.block, &self.grid.cluster);
        if !self.monitor.checks.races || block.flights.is_empty() && cluster.blocks == 1 {
            return;
        }
        // The block lasts as long as any of its threads, so its end comes after all that they know.
        block.order.sync_block();
        let stamp = |site, thread: usize| block.order.stamp(thread / 32, site) + thread as u64 % 32;
        let (exit, mut found) = (stamp(block.last_exit.0, block.last_exit.1), Vec::new());

        let [start, end] =
            [0, 1].map(|next| cluster.position(u64::from(block.rank + next) * RANK_STRIDE));
        let is_own =
            |&position: &usize| cluster.blocks == 1 || (start..end).contains(&(position as u64));
        let barriers = block.flights.barriers.iter().filter(|(position, _)| is_own(position));
        found.extend(barriers.filter_map(|(_, phases)| Some((LOAD, phases.unawaited()?))));
        // A hash map's order differs from run to run, and reports must not.
        found.sort_unstable();

        for (index, warp) in block.warps.iter().enumerate() {
            for (queue, problem) in [(Queue::Bulk, STORE), (Queue::Products, PRODUCT)] {
                let pending =
                    warp.queues.iter().flat_map(|queues| queues[queue as usize].pending());
                found.extend(pending.map(|(site, lane)| (problem, stamp(site, 32 * index + lane))));
            }
        }

        let viewer = block.order.viewer(0, 0);
        let remote = block.neighbours.accesses.range((block.rank, 0)..(block.rank + 1, 0));
        found
            .extend(remote.filter(|(_, it)| !viewer.is_over(**it, 0)).map(|(_, &it)| (REMOTE, it)));
        block.neighbours.exits.insert(block.rank, exit);
        found.into_iter().for_each(|(problem, stamp)| self.report_early_end(problem, stamp, exit));
    }

    fn report_early_end(&mut self, (title, what, help): Problem, work: Stamp, exit: Stamp) {
        let launched = &self.monitor.launched;
        let sites = [work, exit].map(|stamp| launched.layout.site(stamp));
        self.monitor.findings.add(FaultKind::Race, sites, || Finding {
            title: title.into(),
            parties: vec![
                launched.party_of(work, what),
                launched.party_of(exit, "the block's last exit,"),
            ],
            notes: Vec::new(),
            help,
        });
    }
}
