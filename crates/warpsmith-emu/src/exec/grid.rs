//! Spreads a launch's blocks over the host's cores.
//!
//! Workers take blocks in order and usually run each to its end. A worker whose blocks all give
//! way takes another, up to the number that the device can hold, because they may be waiting for
//! it. So a cooperative grid is wholly resident as soon as that matters, on any number of cores.
//!
//! The blocks of a cluster are taken together, and count as one here.
//!
//! With checks on there is one worker, so the schedule is the same in every run.

use super::allocations::AllocationCache;
use super::cluster::{Cluster, ClusterLayout};
use super::meet::deadlock;
use super::rehearsal::{Copies, rehearse};
use super::stack::RegisterPool;
use super::warp::WarpFault;
use crate::check::{Findings, Monitor, Turn};
use crate::memory::{Origin, SHARED_STRIDE};
use crate::module::SharedLayout;
use crate::program::Program;
use crate::{Device, Function, Launch, Result};
use parking_lot::Mutex;
use std::hash::{BuildHasher, Hasher};
use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The most host memory that the registers and stacks of a launch's resident threads may take: this
/// much, and some more for each worker.
const STACK_BUDGET: usize = 2 << 30;
const STACK_BUDGET_PER_WORKER: usize = 64 << 20;

/// One launch, as all its blocks see it.
pub(crate) struct Grid<'a> {
    pub(crate) id: u64,
    pub(crate) device: &'a Device,
    pub(crate) launch: &'a Launch,
    pub(crate) function: &'a Function,
    pub(crate) program: &'a Program,
    pub(crate) params: Vec<u128>,
    /// The program's constants, with this launch's arguments among them.
    pub(crate) constants: &'a [crate::registers::Row],
    pub(crate) shared_bytes: usize,
    pub(crate) cluster: ClusterLayout,
    pub(super) shared_addresses: Vec<u32>,
    /// For each stride of shared addresses, the bytes of the block's memory that it reaches.
    pub(crate) shared_spans: Vec<Range<usize>>,
    /// For each warp of a block, its lanes' thread indices on each axis.
    pub(crate) thread_indices: Vec<[[u32; 32]; 3]>,
    /// The memory through which CUDA's cooperative groups synchronise a grid; 0 if there is none.
    pub(crate) workspace: u64,
    /// What the kernel has printed, until the launching thread passes it on.
    pub(crate) output: Mutex<Vec<u8>>,
    /// Until this is set, no block need take the lock on `output`.
    pub(crate) has_printed: AtomicBool,
    /// How many clusters the grid has, and how many of them can be resident at once.
    clusters: u64,
    resident: u32,
    stack_budget: AtomicUsize,
    stopped: AtomicBool,
    /// The fault of the earliest block that met one, with that block's number.
    fault: Mutex<Option<(u64, WarpFault)>>,
}

/// The blocks that have yet to start. Apart from the [`Grid`], which workers only read.
#[repr(align(128))]
struct Queue {
    next: AtomicU64,
    /// How many blocks may still become resident, beyond one for each worker.
    vacancies: AtomicU32,
}

/// What one host thread reuses from block to block.
#[derive(Default)]
pub(super) struct Worker {
    pub(super) registers: RegisterPool,
    pub(super) allocations: AllocationCache,
}

pub(crate) fn run_grid(
    function: &Function,
    launch: &Launch,
    params: Vec<u128>,
    resident_blocks: u32,
    turn: Option<&Turn>,
) -> Result<()> {
    let (device, kernel) = (function.device(), &*function.kernel);
    let variables = kernel.shared.addresses.iter().map(|&(index, _)| index + 1).max();
    let mut shared_addresses = vec![0; variables.unwrap_or(0)];
    for &(index, address) in &kernel.shared.addresses {
        shared_addresses[index] = address;
    }
    let shared_bytes = kernel.shared.static_bytes + launch.dynamic_shared_bytes;
    let cluster = ClusterLayout::new(function.cluster.unwrap_or([1; 3]), shared_bytes);
    let clusters = launch.blocks() / u64::from(cluster.blocks);
    let (memory, workers) =
        (&device.0.memory, clusters.min(rayon_core::current_num_threads() as u64));
    let workspace = if launch.cooperative { memory.alloc(16, Origin::Global)? } else { 0 };
    static LAUNCHES: AtomicU64 = AtomicU64::new(1);
    let id = LAUNCHES.fetch_add(1, Relaxed);
    let constants = function.program().constants_for(kernel.code, &params);
    let new_grid = || Grid {
        id,
        device,
        launch,
        program: function.program(),
        function,
        params: params.clone(),
        constants: &constants,
        shared_bytes,
        cluster,
        clusters,
        resident: resident_blocks / cluster.blocks,
        shared_addresses: shared_addresses.clone(),
        shared_spans: shared_spans(&kernel.shared, launch.dynamic_shared_bytes),
        thread_indices: thread_indices(launch.block),
        workspace,
        stack_budget: (STACK_BUDGET + STACK_BUDGET_PER_WORKER * workers as usize).into(),
        output: Mutex::default(),
        has_printed: AtomicBool::new(false),
        stopped: AtomicBool::new(false),
        fault: Mutex::default(),
    };
    let checks = device.0.checks;
    let is_rehearsed = checks.races && kernel.order_matters && launch.blocks() * launch.warps() > 1;
    let hidden = is_rehearsed.then(|| rehearse(new_grid, checks)).flatten();
    let grid = new_grid();
    let mut monitor = Monitor::new(&grid);
    match &mut monitor {
        Some(monitor) => grid.run_checked(monitor),
        None => {
            let queue = Queue::new(&grid);
            rayon_core::in_place_scope(|scope| {
                (1..workers).for_each(|_| scope.spawn(|_| grid.work(&queue, false, None)));
                grid.work(&queue, true, None);
            })
        }
    }
    grid.flush_output();
    let fatal = grid.fault.lock().take().map(|(block, fault)| grid.explain(block, fault));
    let findings = monitor.map_or_else(Findings::default, |monitor| monitor.finish(&grid, turn));
    if launch.cooperative {
        memory.free(workspace, Origin::Global)?;
    }
    findings.finish(fatal)?;
    hidden.map_or(Ok(()), |findings| findings.finish(None))
}

fn shared_spans(layout: &SharedLayout, dynamic_bytes: usize) -> Vec<Range<usize>> {
    let first = 0..if layout.spread { 0 } else { layout.static_bytes + dynamic_bytes };
    let (mut spans, stride) = (Vec::from([first]), SHARED_STRIDE as usize);
    for array in layout.arrays.iter().filter(|_| layout.spread) {
        let start = array.address as usize % stride;
        spans.resize(array.address as usize / stride, 0..0);
        spans.push(start..start + array.len.unwrap_or(dynamic_bytes));
    }
    spans
}

fn thread_indices([x, y, z]: [u32; 3]) -> Vec<[[u32; 32]; 3]> {
    let mut warps = vec![[[0; 32]; 3]; (x * y * z).div_ceil(32) as usize];
    for thread in 0..x * y * z {
        let (warp, lane) = (&mut warps[thread as usize / 32], thread as usize % 32);
        [warp[0][lane], warp[1][lane], warp[2][lane]] =
            [thread % x, thread / x % y, thread / x / y];
    }
    warps
}

impl Grid<'_> {
    /// Whether some block has met a fault.
    #[inline(always)]
    pub(super) fn stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Charges `bytes` to the launch's budget for stacks. The error is a note for the fault's
    /// report.
    pub(super) fn take_stack_bytes(&self, bytes: usize) -> Result<(), String> {
        let taken =
            self.stack_budget.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes));
        taken.map(drop).map_err(|_| {
            let limit = STACK_BUDGET >> 30;
            format!("the resident threads' registers and stacks exceed the emulator's {limit} GiB")
        })
    }

    /// Runs every block on this thread.
    pub(super) fn run_checked(&self, monitor: &mut Monitor) {
        self.work(&Queue::new(self), !monitor.is_rehearsal, Some(monitor));
    }

    /// Runs blocks until none is left. The worker that `prints` passes on what all have printed.
    fn work(&self, queue: &Queue, prints: bool, mut monitor: Option<&mut Monitor>) {
        let mut worker = Worker::default();
        let is_rehearsal = monitor.as_ref().is_some_and(|monitor| monitor.is_rehearsal);
        worker.allocations.copies = is_rehearsal.then(Copies::default);
        // The first `running` blocks are resident, and the rest are spare.
        let (mut blocks, mut running) = (Vec::<Cluster>::new(), 0);
        while !self.stopped() {
            if let Some(started) = queue.take(self.clusters, running > 0) {
                let number = monitor.as_mut().map_or(started, |monitor| {
                    monitor.schedule.next_block(started, self.clusters, self.resident)
                });
                if running == blocks.len() {
                    blocks.push(Cluster::default());
                }
                blocks[running].start(self, number, monitor.as_deref());
                running += 1;
            } else if running == 0 {
                return;
            } else if let Some((block, fault)) = stalled(monitor.as_deref_mut(), &blocks[..running])
            {
                return self.stop(block, fault);
            } else if monitor.is_none() {
                std::thread::yield_now();
            }
            let mut index = 0;
            while index < running {
                match blocks[index].run(self, &mut worker, monitor.as_deref_mut()) {
                    Err((block, fault)) => return self.stop(block, fault),
                    Ok(false) => index += 1,
                    Ok(true) => {
                        running -= 1;
                        blocks.swap(index, running);
                        if running > 0 {
                            queue.vacancies.fetch_add(1, Relaxed);
                        }
                    }
                }
            }
            if prints && self.has_printed.load(Relaxed) {
                self.flush_output();
            }
        }
    }

    fn stop(&self, block: u64, fault: WarpFault) {
        self.stopped.store(true, Relaxed);
        let mut earliest = self.fault.lock();
        if earliest.as_ref().is_none_or(|&(number, _)| block < number) {
            *earliest = Some((block, fault));
        }
    }

    fn flush_output(&self) {
        let bytes = std::mem::take(&mut *self.output.lock());
        if bytes.is_empty() {
            return;
        }
        let text = String::from_utf8_lossy(&bytes);
        if let Some(captured) = &self.device.0.captured {
            return captured.lock().push_str(&text);
        }
        // `print!` panics once stdout is closed, where a GPU's driver drops the text.
        let mut stdout = std::io::stdout().lock();
        let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
    }
}

/// Detects that `blocks`, which have all yielded, will spin for ever. Returns one of them, and its
/// fault.
fn stalled(monitor: Option<&mut Monitor>, blocks: &[Cluster]) -> Option<(u64, WarpFault)> {
    let monitor = monitor?;
    let (site, block, thread) = monitor.progress.idle(!monitor.is_rehearsal, || {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        blocks.iter().for_each(|block| block.digest(&mut hasher));
        hasher.finish()
    })?;
    let note =
        Some("every running thread waits, and this one reads a value that none will change".into());
    Some((block, WarpFault { note, ..deadlock([(site, thread)].into_iter()) }))
}

impl Queue {
    fn new(grid: &Grid) -> Self {
        Self { next: 0.into(), vacancies: grid.resident.into() }
    }

    /// Takes one of the grid's `blocks`, and returns how many were taken before it. An `extra` one
    /// joins others on its worker.
    fn take(&self, blocks: u64, extra: bool) -> Option<u64> {
        if extra {
            self.vacancies.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).ok()?;
        }
        let advance = |next| (next < blocks).then_some(next + 1);
        self.next.fetch_update(Relaxed, Relaxed, advance).ok()
    }
}
