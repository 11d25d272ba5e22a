//! The state of the checks for a launch, a block and a warp.

use super::convergence::{Reach, Stop};
use super::divergence::Splits;
use super::ending::Neighbours;
use super::flight::Flights;
use super::flow::{Flow, Taints};
use super::footprint::Footprint;
use super::groups::Groups;
use super::history::{Turn, Work};
use super::knowledge::Releases;
use super::last_access::LastAccesses;
use super::options::USUAL_LIMIT;
use super::order::BlockOrder;
use super::page::Page;
use super::products::Products;
use super::profile::Profile;
use super::progress::Progress;
use super::report::{Findings, Launched};
use super::shadow::Shadow;
use super::visit::Kind;
use super::volatile::Volatiles;
use super::{Checks, Order, Written, naming};
use crate::exec::{Grid, Schedule};
use crate::isa::BARRIERS;
use crate::program::SiteId;
use crate::registers::Mask;
use crate::{Device, Result};
use std::mem::swap;
use std::sync::Arc;

pub(crate) struct Monitor {
    pub(crate) checks: Checks,
    pub(super) launched: Arc<Launched>,
    pub(super) findings: Findings,
    pub(super) shadow: Shadow,
    pub(super) releases: Releases,
    /// Whether a thread has acquired with a scope wider than its block.
    pub(super) acquires: bool,
    /// The bits that each lane's next widened atomic can change.
    pub(super) changes: [u32; 32],
    pub(super) reach: Reach,
    pub(crate) progress: Progress,
    pub(super) profile: Profile,
    pub(super) volatiles: Volatiles,
    /// The operands of the floating-point instruction that is running, for the NaN check.
    pub(crate) operands: [[u64; 32]; 3],
    pub(crate) schedule: Schedule,
    /// Whether this run is only a rehearsal, of which nothing remains but the races that it finds.
    pub(crate) is_rehearsal: bool,
}

impl Monitor {
    /// Returns `None` if the device has no checks on.
    pub(crate) fn new(grid: &Grid) -> Option<Self> {
        let checks = grid.device.0.checks;
        (checks != Checks::NONE).then(|| Self::with(grid, checks))
    }

    /// A rehearsal may wait for a value that it can never see, so it always has the checks that end
    /// such a wait.
    pub(crate) fn of_rehearsal(grid: &Grid, order: Order) -> Self {
        let Checks { volatile, limit, .. } = grid.device.0.checks;
        let limit = Some(limit.unwrap_or(USUAL_LIMIT).min(USUAL_LIMIT));
        let checks = Checks { races: true, sync: true, volatile, limit, order, ..Checks::NONE };
        Self { is_rehearsal: true, ..Self::with(grid, checks) }
    }

    fn with(grid: &Grid, checks: Checks) -> Self {
        Self {
            checks,
            launched: Arc::new(Launched::new(grid.function, grid.launch)),
            findings: Findings::default(),
            shadow: Shadow::default(),
            releases: Releases::default(),
            acquires: false,
            changes: [0; 32],
            reach: Reach::default(),
            progress: Progress::default(),
            profile: Profile::default(),
            volatiles: Volatiles::default(),
            operands: [[0; 32]; 3],
            schedule: Schedule::new(checks.order),
            is_rehearsal: false,
        }
    }

    /// Ends a rehearsal, and returns its races if it has any.
    pub(crate) fn into_races(mut self) -> Option<Findings> {
        self.volatiles.finish(&mut self.findings);
        let order = self.checks.order;
        self.findings.only_races(&format!(
            "this shows when blocks and warps run in another order; `order={order}` in \
             WARPSMITH_CHECK runs the launch in that one"
        ))
    }

    pub(crate) fn watch_block(&self, grid: &Grid, number: u64, rank: u32) -> BlockWatch {
        let warps = grid.thread_indices.len();
        BlockWatch {
            number,
            rank,
            order: BlockOrder::new(self.launched.layout, number, warps, grid.cluster.blocks > 1),
            pages: Vec::new(),
            written: Written::new(if rank == 0 { grid.cluster.shared_bytes } else { 0 }),
            flights: Flights::default(),
            neighbours: Neighbours::default(),
            warps: (0..warps).map(|_| WarpWatch::default()).collect(),
            barriers: [None; BARRIERS],
            departed: Vec::new(),
            last_exit: (0, 0),
        }
    }

    /// Ends the launch, and returns its findings. `turn` is the launch's place on its stream, if it
    /// had a stream.
    pub(crate) fn finish(self, grid: &Grid, turn: Option<&Turn>) -> Findings {
        let Self { checks, launched, mut findings, acquires, .. } = self;
        let state = &*grid.device.0;
        if checks.profile {
            self.profile.add_to(&mut state.ranking.lock(), &launched);
        }
        if let Some(note) = self.volatiles.finish(&mut findings).and_then(|it| it.note(&launched))
            && state.noted.lock().insert(launched.name().into())
        {
            state.warn(&note);
        }
        if let Some(turn) = turn.filter(|_| checks.races) {
            let work = Work::Launch { launched, releases: !self.releases.is_empty(), acquires };
            let pages = self.shadow.into_pages();
            let footprints = pages.map(|(number, page)| (number, Footprint::of_page(page)));
            let describe = |address| grid.describe(warpsmith_ptx::Space::Global, address);
            state.history.lock().add((turn, work), footprints, describe, &mut findings);
        }
        findings
    }
}

/// Checks a copy or fill of `len` bytes against other streams. `name` says which it is.
pub(crate) fn transfer(
    device: &Device,
    (turn, name): (&Turn, &'static str),
    (to, from): (Option<u64>, Option<u64>),
    len: usize,
) -> Result<()> {
    let mut findings = Findings::default();
    if device.0.checks.races && len > 0 {
        let ends = [from.zip(Some(Kind::Read)), to.zip(Some(Kind::Write))].into_iter().flatten();
        let pages =
            ends.flat_map(|(start, kind)| Footprint::of_range(kind, start..start + len as u64));
        let describe = |address| naming::describe_global(&device.0.memory, address);
        let work = (turn, Work::Transfer(name));
        device.0.history.lock().add(work, pages, describe, &mut findings);
    }
    findings.finish(None)
}

pub(crate) struct BlockWatch {
    pub(super) number: u64,
    /// The block's place in its cluster.
    pub(super) rank: u32,
    pub(super) order: BlockOrder,
    /// `pages`, `written`, `flights` and `neighbours` describe the shared memory of the whole
    /// cluster. The block that is running holds them.
    pub(super) pages: Vec<Page>,
    pub(super) written: Written,
    pub(super) flights: Flights,
    pub(super) neighbours: Neighbours,
    pub(super) warps: Vec<WarpWatch>,
    /// The first thread to wait at each barrier.
    pub(super) barriers: [Option<Stop>; BARRIERS],
    /// The last accesses of the threads that have ended, each with one thread that made it.
    pub(super) departed: Vec<(Here<'static>, usize)>,
    /// The site and the thread of the latest exit.
    pub(super) last_exit: (SiteId, usize),
}

impl BlockWatch {
    /// Passes the state of the cluster's shared memory to the block that runs next.
    pub(crate) fn hand_over(&mut self, next: &mut Self) {
        swap(&mut self.pages, &mut next.pages);
        swap(&mut self.written, &mut next.written);
        swap(&mut self.flights, &mut next.flights);
        swap(&mut self.neighbours, &mut next.neighbours);
        swap(&mut self.order.cluster, &mut next.order.cluster);
    }
}

#[derive(Default)]
pub(super) struct WarpWatch {
    /// The pending groups of each [`Queue`](super::Queue), allocated when the warp first starts
    /// asynchronous work.
    pub(super) queues: Option<Box<[Groups; 3]>>,
    /// The state of the registers that `wgmma` uses, allocated at the warp's first fence or product.
    pub(super) products: Option<Box<Products>>,
    pub(super) taints: Taints,
    /// The lanes whose latest comparison of floats had a NaN on either side.
    pub(super) compared_nan: Mask,
    pub(super) splits: Splits,
    pub(super) last: LastAccesses,
}

/// The operation that some lanes are about to run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Here<'a> {
    /// The site that reports point to. Inside a library's function, it is the user's call of that
    /// function.
    pub(crate) site: SiteId,
    /// The running operation in the kernel's own body: this operation, or the outermost call that
    /// led to it.
    pub(crate) root: u32,
    pub(crate) frame: usize,
    pub(crate) flow: Option<&'a Flow>,
}

/// The checks' state as seen from one warp. The executor reports what the warp does to this.
pub(crate) struct Watch<'a> {
    pub(crate) monitor: &'a mut Monitor,
    pub(crate) block: &'a mut BlockWatch,
    pub(crate) grid: &'a Grid<'a>,
    pub(crate) warp: usize,
}

impl Watch<'_> {
    pub(crate) fn reborrow(&mut self) -> Watch<'_> {
        Watch { monitor: self.monitor, block: self.block, grid: self.grid, warp: self.warp }
    }

    #[inline(always)]
    pub(crate) fn taints(&mut self) -> &mut Taints {
        &mut self.block.warps[self.warp].taints
    }

    pub(super) fn thread(&self, lane: usize) -> usize {
        self.warp * 32 + lane
    }
}
