//! A handle to one kernel, and what fits on the device.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::shape::{BlockRules, Request};
use super::{EntryTaken, Extents, Launch, Signature};
use crate::module::Prepared;
use crate::{Result, Stream};

/// A kernel from [`Module::get`](crate::Module::get). It keeps its module loaded.
///
/// `P` is the tuple of its parameters' types, and `S` is [`Safe`](crate::Safe) or
/// [`Unsafe`](crate::Unsafe).
#[doc(alias = "CUfunction")]
pub struct Kernel<P, S> {
    prepared: Arc<Prepared>,
    signature: PhantomData<Signature<P, S>>,
}

impl<P, S> Kernel<P, S> {
    pub(crate) fn new(prepared: Arc<Prepared>) -> Self {
        Self { prepared, signature: PhantomData }
    }

    /// Starts a launch with [`Launch::cover`].
    pub fn cover(&self, threads: impl Extents) -> Launch<'_, P, S> {
        self.start().cover(threads)
    }

    /// Starts a launch with [`Launch::grid`].
    pub fn grid(&self, blocks: impl Extents) -> Launch<'_, P, S> {
        self.start().grid(blocks)
    }

    /// Starts a launch with [`Launch::block`].
    pub fn block(&self, threads: impl Extents) -> Launch<'_, P, S> {
        self.start().block(threads)
    }

    /// Starts a launch with [`Launch::stream`].
    pub fn stream<'k>(&'k self, stream: &'k Stream) -> Launch<'k, P, S> {
        self.start().stream(stream)
    }

    fn start(&self) -> Launch<'_, P, S> {
        let (kernel, stream) = (&self.prepared, self.prepared.device.default_stream());
        Launch { kernel, stream, request: Request::default(), signature: PhantomData }
    }

    /// The number of 32-bit registers that each thread takes; `None` on the emulator, or if the
    /// driver cannot compile the kernel.
    #[doc(alias = "cudaFuncGetAttributes")]
    pub fn registers(&self) -> Option<u32> {
        self.prepared.general.get(&self.prepared).ok()?.function.registers
    }

    /// As [`Self::registers`], for the entry that the latest launch took.
    #[doc(hidden)]
    pub fn usual_registers(&self) -> Option<u32> {
        let kernel = &*self.prepared;
        let first = || kernel.guarded.as_ref().and_then(|it| it.entries.first()).map(|it| &it.0);
        kernel.last_entry().map(|it| it.0).or_else(first)?.get(kernel).ok()?.function.registers
    }

    /// Compiles all of the kernel's entries now, so that no launch has to.
    ///
    /// Otherwise each is compiled by the first launch that takes it, which may wait for the kernels that
    /// are running.
    pub fn compile(&self) -> Result<()> {
        self.prepared.compile()
    }

    /// Which entry the latest launch of this kernel took, and why if it was a slower one. It is `None`
    /// if that depends on the launch, and there has been none.
    ///
    /// With `WARPSMITH_EXPLAIN=1` in the environment, the runtime prints the same the first time that a
    /// kernel takes each of its entries.
    pub fn last_entry(&self) -> Option<EntryTaken> {
        self.prepared.last_entry().map(|(_, taken)| taken)
    }

    /// How many such blocks the whole device holds at once, each with `shared_bytes` of shared
    /// memory sized at launch. A kernel with a grid barrier can have no more.
    #[doc(alias = "cudaOccupancyMaxActiveBlocksPerMultiprocessor")]
    pub fn resident_blocks(&self, block: impl Extents, shared_bytes: usize) -> Result<u32> {
        let kernel = &*self.prepared;
        let threads = kernel.check_block(block.extents().1)?.iter().product();
        kernel.resident_blocks(threads, kernel.check_shared(kernel.with_rings(shared_bytes))?)
    }

    /// The number of threads in a block that keeps the most threads resident, with `shared_bytes`
    /// of shared memory sized at launch. Of equals it takes the largest, as CUDA does. For a kernel
    /// that declares its block, it is that block's size.
    #[doc(alias = "cudaOccupancyMaxPotentialBlockSize")]
    pub fn best_block_size(&self, shared_bytes: usize) -> Result<u32> {
        let kernel = &*self.prepared;
        let shared_bytes = kernel.check_shared(kernel.with_rings(shared_bytes))?;
        if let Some(declared) = kernel.rules.declared {
            return Ok(declared.iter().product());
        }
        let (warp, most) = (kernel.device.info().warp_size, kernel.general_rules()?.max_threads);
        let mut best = (0, most);
        for threads in (1..=most / warp).map(|warps| warps * warp) {
            best = best.max((kernel.resident_blocks(threads, shared_bytes)? * threads, threads));
        }
        Ok(best.1)
    }
}

// These limits are those of the general entry, which serves any launch. Asking for one compiles it.
impl Prepared {
    /// The kernel's rules, with no more threads than its registers allow.
    pub(crate) fn general_rules(&self) -> Result<BlockRules> {
        let max_threads = self.rules.max_threads.min(self.general.get(self)?.function.max_threads);
        Ok(BlockRules { max_threads, ..self.rules })
    }

    pub(super) fn check_block(&self, block: [i128; 3]) -> Result<[u32; 3]> {
        let block = self.general_rules()?.check(self.device.info(), block);
        block.map_err(|reason| self.refuse(reason))
    }

    /// The dynamic shared memory of a launch that asks for so many `bytes`, after that of the kernel's rings.
    fn with_rings(&self, bytes: usize) -> usize {
        bytes.saturating_add(self.spec.shared_bytes as usize)
    }

    pub(super) fn check_shared(&self, bytes: usize) -> Result<u32> {
        let most = self.general.get(self)?.max_dynamic_shared;
        if bytes > most as usize {
            let what =
                if self.spec.shared_bytes == 0 { "sized at launch" } else { "with its rings" };
            return Err(self.refuse(format!(
                "{bytes} bytes of shared memory {what} exceed the {most} that a block has left"
            )));
        }
        Ok(bytes as u32)
    }

    pub(super) fn resident_blocks(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        let (context, function) = (self.device.context(), self.general.get(self)?.function.handle);
        let each = context.call(|backend| backend.occupancy(function, threads, shared_bytes))?;
        Ok(each * context.info.multiprocessors)
    }
}

impl<P, S> Clone for Kernel<P, S> {
    fn clone(&self) -> Self {
        Self::new(self.prepared.clone())
    }
}

impl<P, S> fmt::Debug for Kernel<P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.prepared.spec.path).finish()
    }
}
