//! What a kernel can say about its own panics.

use crate::sys;

/// Keeps the device usable after a panic in this kernel, though its threads wait for each other. Call it
/// once, anywhere in the kernel.
///
/// The thread that panics exits. Each other thread exits when it would next have waited for that one: at
/// a barrier, at a warp operation, or in a loop that reads an atomic. Each of those places then costs a
/// few more instructions, unless the compiler finds that nothing in the kernel can panic.
///
/// It has no effect in a kernel that is `unsafe`, or has assembly, asynchronous copies, or a barrier of the
/// cluster or the grid.
#[inline(always)]
pub fn recover() {
    sys::recover();
}

/// Names the element that this thread works on from now on. If the thread panics, the host's error has that
/// index. Until then it costs no instruction.
#[inline(always)]
pub fn set_element(index: Option<usize>) {
    sys::set_element(index.map_or(0, |index| index.wrapping_add(1)));
}
