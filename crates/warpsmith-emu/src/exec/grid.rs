//! Spreads a launch's blocks over the host's cores.
//!
//! Workers take blocks in order and usually run each to its end. A worker whose blocks all give
//! way takes another, up to the number that the device can hold, because they may be waiting for
//! it. So a cooperative grid is wholly resident as soon as that matters, on any number of cores.

use super::access::AllocationCache;
use super::block::Block;
use super::stack::RegisterPool;
use super::warp::WarpFault;
use crate::module::Kernel;
use crate::program::Program;
use crate::{Device, Error, Fault, Function, Launch, Result};
use parking_lot::Mutex;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

/// One launch, as all its blocks see it.
pub(crate) struct Grid<'a> {
    pub(crate) id: u64,
    pub(crate) device: &'a Device,
    pub(crate) launch: &'a Launch,
    pub(super) program: &'a Program,
    pub(super) kernel: &'a Kernel,
    pub(crate) params: Vec<u128>,
    pub(crate) shared_bytes: usize,
    pub(super) shared_addresses: Vec<u32>,
    /// For each warp of a block, its lanes' thread indices on each axis.
    pub(crate) thread_indices: Vec<[[u32; 32]; 3]>,
    /// The memory through which CUDA's cooperative groups synchronise a grid; 0 if there is none.
    pub(crate) workspace: u64,
    /// What the kernel has printed, until the launching thread passes it on.
    pub(crate) output: Mutex<Vec<u8>>,
    stopped: AtomicBool,
    /// The fault of the earliest block that met one, with that block's number.
    fault: Mutex<Option<(u64, Fault)>>,
}

/// The blocks that have yet to start. Apart from the [`Grid`], which workers only read.
#[repr(align(128))]
struct Queue {
    next: AtomicU64,
    blocks: u64,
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
) -> Result<()> {
    let (device, kernel) = (function.device(), &*function.kernel);
    let variables = kernel.shared.addresses.iter().map(|&(index, _)| index + 1).max();
    let mut shared_addresses = vec![0; variables.unwrap_or(0)];
    for &(index, address) in &kernel.shared.addresses {
        shared_addresses[index] = address;
    }
    static LAUNCHES: AtomicU64 = AtomicU64::new(1);
    let grid = Grid {
        id: LAUNCHES.fetch_add(1, Relaxed),
        device,
        launch,
        program: function.program(),
        kernel,
        params,
        shared_bytes: kernel.shared.static_bytes + launch.dynamic_shared_bytes,
        shared_addresses,
        thread_indices: thread_indices(launch.block),
        workspace: if launch.cooperative { device.alloc(16)? } else { 0 },
        output: Mutex::default(),
        stopped: AtomicBool::new(false),
        fault: Mutex::default(),
    };
    let queue =
        Queue { next: 0.into(), blocks: launch.blocks(), vacancies: resident_blocks.into() };
    rayon::in_place_scope(|scope| {
        for _ in 1..queue.blocks.min(rayon::current_num_threads() as u64) {
            scope.spawn(|_| grid.work(&queue, false));
        }
        grid.work(&queue, true);
    });
    grid.flush_output();
    if launch.cooperative {
        device.free(grid.workspace)?;
    }
    grid.fault.into_inner().map_or(Ok(()), |(_, fault)| Err(Error::Fault(Box::new(fault))))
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

    fn work(&self, queue: &Queue, launching_thread: bool) {
        let mut worker = Worker::default();
        // The first `running` blocks are resident, and the rest are spare.
        let (mut blocks, mut running) = (Vec::<Block>::new(), 0);
        while !self.stopped() {
            if let Some(number) = queue.take(running > 0) {
                if running == blocks.len() {
                    blocks.push(Block::default());
                }
                blocks[running].start(self, number);
                running += 1;
            } else if running == 0 {
                return;
            } else {
                std::thread::yield_now();
            }
            let mut index = 0;
            while index < running {
                match blocks[index].run(self, &mut worker) {
                    Err(fault) => return self.stop(&blocks[index], fault),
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
            if launching_thread {
                self.flush_output();
            }
        }
    }

    fn stop(&self, block: &Block, WarpFault { thread, kind, site }: WarpFault) {
        self.stopped.store(true, Relaxed);
        let mut sources = self.program.sources(site);
        let fault = Fault {
            kind,
            kernel: self.kernel.name.clone(),
            block: block.state.index,
            thread: self.thread_indices[thread / 32].map(|axis| axis[thread % 32]),
            ptx_line: site.ptx_line,
            source: sources.next(),
            inlined_at: sources.collect(),
        };
        let mut earliest = self.fault.lock();
        if earliest.as_ref().is_none_or(|&(number, _)| block.state.number < number) {
            *earliest = Some((block.state.number, fault));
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

impl Queue {
    /// The number of a block to start; an `extra` one joins others on its worker.
    fn take(&self, extra: bool) -> Option<u64> {
        if extra {
            self.vacancies.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).ok()?;
        }
        let advance = |next| (next < self.blocks).then_some(next + 1);
        self.next.fetch_update(Relaxed, Relaxed, advance).ok()
    }
}
