//! Without this, a loop that streams from memory has two or three loads in flight where CUDA C has
//! sixteen: `ptxas` aims for 32 registers, and 64-bit indices have taken most of them.
//!
//! Asking for only half a multiprocessor's threads lets it use 64. Other kernels lose by that, so it
//! is done for those with a loop whose bounds checks were moved, unless they say what they want.

use super::bounds;
use crate::kernel::Kernel;
use crate::llvm::Module;

const THREADS: u32 = 1024;
/// The most blocks that a multiprocessor of any target holds.
const BLOCKS: u32 = 16;

pub(crate) fn run(module: &Module, kernels: &[&Kernel]) {
    for kernel in kernels.iter().filter(|kernel| kernel.min_blocks.is_none()) {
        let function = kernel.function(module);
        let threads = kernel.block.map(|block| block.iter().product()).or(kernel.max_threads);
        if let Some(threads) =
            threads.filter(|_| function.blocks().into_iter().any(bounds::is_fallback))
        {
            function.set_option("nvvm.minctasm", &(THREADS / threads).min(BLOCKS).to_string());
        }
    }
}
