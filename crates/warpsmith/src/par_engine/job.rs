//! The one kernel, of which every launch is an instance.

use warpsmith_device::abi::{Closure, PassedAsClosure, Plain, WithClosures};
use warpsmith_device::{Atomic, RawShared, kernel, panics};

#[cfg(feature = "emulator")]
pub(super) use super::cpu::OnCpu;
use super::raw::Room;
use super::span::Plan;
use crate::{Device, Error, Kernel, Result, Safe, SharedLen, SliceMut, Stream};

/// The work of one launch. Like a closure, it goes to the device with all that it refers to.
pub(super) trait Job {
    /// Threads in a block.
    const THREADS: usize;
    /// The fewest blocks that must fit on a multiprocessor.
    const MIN_BLOCKS: usize;

    /// The bytes of shared memory that it takes.
    fn shared_bytes(_: Plan) -> usize {
        0
    }

    /// What each thread does. `words` are a board, or a sort's state.
    ///
    /// # Safety
    /// The grid, the plan and the words must be as the job's module makes them.
    unsafe fn run(&self, plan: Plan, words: &[Atomic<u64>], room: Room);
}

/// This is what the kernel gets.
impl<J: Job> Job for &J {
    const THREADS: usize = J::THREADS;
    const MIN_BLOCKS: usize = J::MIN_BLOCKS;

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, words: &[Atomic<u64>], room: Room) {
        // SAFETY: the caller's promise.
        unsafe { J::run(self, plan, words, room) }
    }
}

/// It is not `unsafe`, so that the compiler proves its barriers and lets it recover from a panic. Only
/// [`Queued::launch`] launches it.
#[kernel(block = J::THREADS, min_blocks = J::MIN_BLOCKS)]
fn par<J: Job + PassedAsClosure>(
    chain: J,
    plan: Plan,
    words: &[Atomic<u64>],
    shared: RawShared<u8>,
) {
    panics::recover();
    // SAFETY: the promise of that function's caller.
    unsafe { chain.run(plan, words, Room(shared.as_ptr().cast())) }
}

type Params<J> = WithClosures<(
    Closure<J>,
    Plain<Plan>,
    Plain<&'static [Atomic<u64>]>,
    Plain<RawShared<'static, u8>>,
)>;

/// A job with its kernel, and the stream that it is for.
pub(super) struct Queued<'a, J> {
    kernel: Kernel<Params<&'a J>, Safe>,
    job: &'a J,
    stream: &'a Stream,
}

impl<'a, J: Job> Queued<'a, J> {
    /// Finding the kernel also shows that the compiler has accepted all that the job holds.
    pub(super) fn new(device: &Device, stream: &'a Stream, job: &'a J) -> Result<Self> {
        let kernel = device.get(par::<&J>).map_err(|error| match error {
            Error::NotCompiled { notes, .. } => {
                Error::NotCompiled { name: "warpsmith::par".into(), notes }
            }
            error => error,
        });
        Ok(Self { kernel: kernel?, job, stream })
    }

    /// # Safety
    /// As for [`Job::run`].
    pub(super) unsafe fn launch(
        &self,
        blocks: usize,
        plan: Plan,
        words: SliceMut<'_, u64>,
    ) -> Result<()> {
        self.kernel.grid(blocks).stream(self.stream).launch(
            self.job,
            plan,
            words,
            SharedLen(J::shared_bytes(plan)),
        )
    }

    /// Queues the job as native code, if the device would have that. Returns whether it has.
    ///
    /// # Safety
    /// The job's sources must have `len` items.
    pub(super) unsafe fn try_on_cpu(&self, len: usize) -> Result<bool>
    where
        J: OnCpu,
    {
        #[cfg(feature = "emulator")]
        {
            // SAFETY: the native form gets a copy of the `&J`, and the caller answers for the length.
            let native = |job: *const u8, len| unsafe { job.cast::<&J>().read().run_on_cpu(len) };
            let native = crate::backend::emu_native::Native(native);
            // SAFETY: the kernel's closure is the job.
            unsafe { self.kernel.stream(self.stream).launch_native(native, &self.job, len) }
        }
        #[cfg(not(feature = "emulator"))]
        {
            _ = len;
            Ok(false)
        }
    }

    /// Queues the job either way. As a kernel it gets a board of `words`, with the tag in its plan.
    ///
    /// # Safety
    /// As for both.
    pub(super) unsafe fn run(
        &self,
        device: &Device,
        blocks: usize,
        plan: Plan,
        words: usize,
    ) -> Result<()>
    where
        J: OnCpu,
    {
        // SAFETY: the caller's promise.
        unsafe {
            if self.try_on_cpu(plan.len)? {
                return Ok(());
            }
            super::scratch::with_board(device, self.stream, words, |words, tag| {
                let mut plan = plan;
                plan.number = tag;
                self.launch(blocks, plan, words)
            })
        }
    }
}

/// Without the emulator, no job runs on the CPU.
#[cfg(not(feature = "emulator"))]
pub(super) trait OnCpu {}

#[cfg(not(feature = "emulator"))]
impl<J> OnCpu for J {}
