//! Transposition through a tile in shared memory, with a kernel for each size of element.

use warpsmith_device::{Pod, Shared, block, kernel, thread, unroll};

use super::quad::rows_are_aligned;

/// The rows and columns of a block's tile.
pub const SIDE: usize = 64;
const THREADS: usize = 256;

/// The input is `rows × columns`.
#[derive(Clone, Copy, Debug, Pod)]
#[repr(C)]
pub struct Shape {
    /// The input's rows and columns.
    pub extents: [usize; 2],
    /// The distance between the rows of the input, and of the output.
    pub strides: [usize; 2],
}

macro_rules! kernels {
    ($($name:ident: $word:ty),*) => {$(
        /// Sets `to` to the transpose of `from`.
        ///
        /// # Safety
        /// The matrices must have this shape, and the grid a block for each tile.
        #[kernel(block = THREADS)]
        pub unsafe fn $name(
            shape: Shape,
            from: *const $word,
            to: *mut $word,
            tile: Shared<[[$word; PITCH]; SIDE]>,
        ) {
            // SAFETY: the caller's promise.
            unsafe { run::<$word, { 16 / size_of::<$word>() }>(shape, from, to, tile) }
        }
    )*};
}
kernels!(transpose_8: u8, transpose_16: u16, transpose_32: u32, transpose_64: u64);

/// The distance between a tile's rows. The extra element spreads each column over the banks of
/// shared memory.
const PITCH: usize = SIDE + 1;
type Tile<'a, T> = Shared<'a, [[T; PITCH]; SIDE]>;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Wide<T, const N: usize>([T; N]);

/// # Safety
/// As for the kernels. `N` elements must be 16 bytes.
#[inline(always)]
unsafe fn run<T: Pod, const N: usize>(shape: Shape, from: *const T, to: *mut T, tile: Tile<T>) {
    let Shape { extents: [rows, columns], strides: strides @ [from_stride, to_stride] } = shape;
    // Neighbouring blocks write the same rows of the output. That is faster than having them read
    // the same rows of the input.
    let down = (rows.div_ceil(SIDE) as u32).max(1);
    let [top, left] = [block::index().x % down, block::index().x / down].map(|i| i as usize * SIDE);
    let extents = [rows - top, columns - left].map(|left| left.min(SIDE) as u32);
    let aligned = rows_are_aligned(from, from_stride) && rows_are_aligned(to, to_stride);
    // SAFETY: the tile is inside both matrices as far as `extents` say, and is this block's.
    unsafe {
        let (from, to) = (from.add(top * from_stride + left), to.add(left * to_stride + top));
        if aligned && extents[0] == SIDE as u32 && extents[1] == SIDE as u32 {
            carry::<T, N>([SIDE as u32; 2], strides, from, to, tile);
        } else {
            carry::<T, 1>(extents, strides, from, to, tile);
        }
    }
}

/// Moves one tile, `N` elements at a time.
///
/// # Safety
/// The tile must have these extents. Unless `N` is 1, it must be whole and its rows aligned.
#[inline(always)]
unsafe fn carry<T: Pod, const N: usize>(
    [rows, columns]: [u32; 2],
    [from_stride, to_stride]: [usize; 2],
    from: *const T,
    to: *mut T,
    mut tile: Tile<T>,
) {
    const EACH: usize = SIDE * SIDE / THREADS;
    let (rank, across) = (thread::rank() as usize, SIDE / N);
    let (first, step, x) = (rank / across, THREADS / across, rank % across * N);
    let inside = |y: usize, height, width| N > 1 || ((y as u32) < height && (x as u32) < width);

    let mut held = [[T::zeroed(); N]; EACH];
    // SAFETY: only places inside the tile are accessed, each by one thread on each side of the barrier.
    unsafe {
        let mut from = from.wrapping_add(first * from_stride + x);
        unroll!(for i in 0..EACH / N {
            if inside(first + i * step, rows, columns) {
                held[i] = if N > 1 { from.cast::<Wide<T, N>>().read().0 } else { [from.read(); N] };
            }
            from = from.wrapping_add(step * from_stride);
        });
        let tile = tile.raw().cast::<T>();
        unroll!(for i in 0..EACH {
            tile.add((first + i / N * step) * PITCH + x + i % N).write(held[i / N][i % N]);
        });
        block::sync();
        let mut to = to.wrapping_add(first * to_stride + x);
        unroll!(for i in 0..EACH / N {
            let y = first + i * step;
            let run: [T; N] = core::array::from_fn(|e| tile.add((x + e) * PITCH + y).read());
            if N > 1 {
                to.cast::<Wide<T, N>>().write(Wide(run));
            } else if inside(y, columns, rows) {
                to.write(run[0]);
            }
            to = to.wrapping_add(step * to_stride);
        });
    }
}
