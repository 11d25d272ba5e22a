//! A dependency of the programs beside it.

#[inline(never)]
pub fn not_inline(x: u32) -> u32 {
    x / 3
}

#[inline(never)]
pub fn waits() {
    warpsmith::gpu::block::sync();
}

#[inline]
pub fn asks_the_time() -> u64 {
    std::time::Instant::now().elapsed().as_secs()
}

pub static TABLE: [u32; 3] = [1, 2, 3];
