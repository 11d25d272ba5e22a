//! Raw access to the GPU: LLVM intrinsics, the compiler's markers, and inline PTX.

#[cfg(not(target_arch = "nvptx64"))]
pub(crate) fn gpu_only() -> ! {
    panic!("this function needs a GPU thread, but the host called it; call it from a #[kernel]")
}

/// Declares functions that exist only on the GPU, and gives the host ones that panic.
macro_rules! gpu_functions {
    ($abi:literal $($(#[$doc:meta])* $safety:ident fn $name:ident($($arg:ident: $type:ty),*) $(-> $out:ty)? = $symbol:literal;)*) => {
        #[cfg(target_arch = "nvptx64")]
        unsafe extern $abi {
            $($(#[$doc])* #[link_name = $symbol] pub(crate) $safety fn $name($($arg: $type),*) $(-> $out)?;)*
        }
        $(gpu_functions!(@host $safety $name($($type),*) $($out)?);)*
    };
    (@host safe $name:ident($($type:ty),*) $($out:ty)?) => {
        #[cfg(not(target_arch = "nvptx64"))]
        pub(crate) fn $name($(_: $type),*) $(-> $out)? { gpu_only() }
    };
    (@host unsafe $name:ident($($type:ty),*) $($out:ty)?) => {
        #[cfg(not(target_arch = "nvptx64"))]
        pub(crate) unsafe fn $name($(_: $type),*) $(-> $out)? { gpu_only() }
    };
}

// Barriers and warp operations are safe because the compiler checks who reaches them.
gpu_functions! { "unadjusted"
    safe fn thread_x() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.x";
    safe fn thread_y() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.y";
    safe fn thread_z() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.z";
    safe fn threads_x() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.x";
    safe fn threads_y() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.y";
    safe fn threads_z() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.z";
    safe fn block_x() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.x";
    safe fn block_y() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.y";
    safe fn block_z() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.z";
    safe fn blocks_x() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.x";
    safe fn blocks_y() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.y";
    safe fn blocks_z() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.z";
    safe fn lane() -> u32 = "llvm.nvvm.read.ptx.sreg.laneid";
    safe fn clock() -> u64 = "llvm.nvvm.read.ptx.sreg.clock64";
    safe fn is_shared(pointer: *const u8) -> bool = "llvm.nvvm.isspacep.shared";

    safe fn barrier(id: u32) = "llvm.nvvm.barrier.cta.sync.aligned.all";
    safe fn barrier_all(id: u32, vote: bool) -> bool = "llvm.nvvm.barrier.cta.red.and.aligned.all";
    safe fn barrier_any(id: u32, vote: bool) -> bool = "llvm.nvvm.barrier.cta.red.or.aligned.all";
    safe fn barrier_count(id: u32, vote: bool) -> u32 = "llvm.nvvm.barrier.cta.red.popc.aligned.all";

    safe fn active_mask() -> u32 = "llvm.nvvm.activemask";
    safe fn warp_barrier(mask: u32) = "llvm.nvvm.bar.warp.sync";
    safe fn vote_all(mask: u32, vote: bool) -> bool = "llvm.nvvm.vote.all.sync";
    safe fn vote_any(mask: u32, vote: bool) -> bool = "llvm.nvvm.vote.any.sync";
    safe fn ballot(mask: u32, vote: bool) -> u32 = "llvm.nvvm.vote.ballot.sync";
    safe fn match_any(mask: u32, value: u32) -> u32 = "llvm.nvvm.match.any.sync.i32";
    safe fn shuffle(mask: u32, value: u32, lane: u32, limit: u32) -> u32 = "llvm.nvvm.shfl.sync.idx.i32";
    safe fn shuffle_up(mask: u32, value: u32, by: u32, limit: u32) -> u32 = "llvm.nvvm.shfl.sync.up.i32";
    safe fn shuffle_down(mask: u32, value: u32, by: u32, limit: u32) -> u32 = "llvm.nvvm.shfl.sync.down.i32";
    safe fn shuffle_xor(mask: u32, value: u32, bits: u32, limit: u32) -> u32 = "llvm.nvvm.shfl.sync.bfly.i32";
}

// The compiler defines these, once its analyses have seen them.
gpu_functions! { "C"
    /// Returns `rank`, which is the lane plus a multiple of 32 that is the same across the warp.
    safe fn ranked_32(rank: u32) -> u32 = "__warpsmith_ranked_32";
    /// As `ranked_32`.
    safe fn ranked_64(rank: usize) -> usize = "__warpsmith_ranked_64";
    /// True only in an entry whose launches all have `small <= large`. Asking makes that a condition
    /// of the kernel's fitted entry, so ask only what ordinary launches meet.
    safe fn known_at_most(small: usize, large: usize) -> bool = "__warpsmith_known_at_most";
    /// Makes the runtime refuse blocks whose last warp is partial.
    safe fn require_whole_warps() = "__warpsmith_whole_warps";
    /// A block barrier to which every thread must bring the same shared array. Returns the array.
    safe fn write_phase(array: *mut u8) -> *mut u8 = "__warpsmith_write_phase";
    /// As `write_phase`; nothing may write the array while the result is in use.
    unsafe fn read_phase(array: *mut u8) -> *mut u8 = "__warpsmith_read_phase";
    /// Shared memory that belongs to this call site. The operands must be constants.
    safe fn scratch(size: usize, align: usize) -> *mut u8 = "__warpsmith_scratch";
    /// Returns `value`, which the compiler takes to be the same in every thread of the grid. If it
    /// is not, it must make no difference to any value that is otherwise uniform.
    unsafe fn grid_agrees(value: bool) -> bool = "__warpsmith_grid_agrees";
    /// Two counters for the grid barrier. Every thread of the grid must ask for them.
    safe fn grid_counter() -> *mut u32 = "__warpsmith_grid_counter";
    /// The 32-bit address that instructions take for a pointer, which must be into shared memory.
    unsafe fn shared_address(pointer: *const u8) -> u32 = "__warpsmith_shared_address";
    /// One `wgmma.mma_async`. `form` must be a constant, whose bits `passes/tensor.rs` sets out.
    unsafe fn wgmma(form: u32, sums: *mut f32, a: *const u8, b: u64, add: u32) = "__warpsmith_wgmma";
}

// The driver defines these.
#[cfg(target_arch = "nvptx64")]
unsafe extern "C" {
    pub(crate) fn vprintf(format: *const u8, arguments: *const u8) -> i32;
    pub(crate) fn malloc(size: usize) -> *mut u8;
    pub(crate) fn free(memory: *mut u8);
}

#[cfg(target_arch = "nvptx64")]
unsafe extern "unadjusted" {
    #[link_name = "llvm.trap"]
    pub(crate) safe fn trap() -> !;
}

/// Runs inline PTX and returns its outputs; panics on the host.
macro_rules! ptx {
    ($text:expr, [$($out:ident: $out_class:tt),*], [$($in:expr => $in_class:tt),*] $(, $option:ident)*) => {{
        #[cfg(target_arch = "nvptx64")]
        #[allow(clippy::unused_unit, reason = "there may be no outputs")]
        {
            let ($($out,)*);
            core::arch::asm!($text, $(out($out_class) $out,)* $(in($in_class) $in,)* options(nostack $(, $option)*));
            ($($out),*)
        }
        #[cfg(not(target_arch = "nvptx64"))]
        {
            $(let _ = $in;)*
            $crate::sys::no_ptx()
        }
    }};
}
pub(crate) use ptx;

/// Runs inline PTX whose one operand is a constant; panics on the host.
macro_rules! ptx_with {
    ($text:literal, $constant:expr) => {{
        #[cfg(target_arch = "nvptx64")]
        core::arch::asm!($text, const $constant, options(nostack));
        #[cfg(not(target_arch = "nvptx64"))]
        $crate::sys::no_ptx::<()>();
    }};
}
pub(crate) use ptx_with;

/// # Safety
/// Always safe; unsafe so that `ptx!` needs the same block on both targets.
#[cfg(not(target_arch = "nvptx64"))]
pub(crate) unsafe fn no_ptx<T>() -> T {
    gpu_only()
}
