//! The `f32` matrix product.
//!
//! A block makes one tile of the product. It walks along `k` in slabs of `DEPTH`, and multiplies
//! one slab from shared memory while the next comes from global memory through registers. A warp's
//! lanes form 4 rows of 8, and each lane accumulates `QM × QN` sub-tiles of 4 × 4.

use core::array::from_fn;

use warpsmith_device::{Float, Pod, Shared, block, kernel, thread, unroll};

use super::quad::{Quad, rows_are_aligned};

/// `a` is `m × k`, `b` is `k × n` and `c` is `m × n`.
#[derive(Clone, Copy, Debug, Pod)]
#[repr(C)]
pub struct Shape {
    /// `m`, `k` and `n`.
    pub extents: [usize; 3],
    /// The distance between the rows of `a`, `b` and `c`.
    pub strides: [usize; 3],
}

/// A block of `WM × WN` warps.
#[derive(Debug)]
pub struct Tiling<
    const WM: usize,
    const WN: usize,
    const QM: usize,
    const QN: usize,
    const DEPTH: usize,
>;

/// The tiling for products that fill the device.
pub type Large = Tiling<4, 1, 2, 4, 8>;
/// The tiling for smaller products.
pub type Small = Tiling<2, 2, 2, 1, 16>;

macro_rules! kernels {
    ($($name:ident: $tiling:ty, $blocks:literal;)*) => {$(
        /// Sets `c` to `a b`.
        ///
        /// # Safety
        /// The matrices must have this shape, the grid a block for each tile, and `slabs` the
        /// tiling's length.
        #[kernel(block = <$tiling>::THREADS, min_blocks = $blocks)]
        pub unsafe fn $name(shape: Shape, a: *const f32, b: *const f32, c: *mut f32, mut slabs: Shared<[Quad]>) {
            // SAFETY: the caller's promise.
            unsafe { <$tiling>::run(shape, a, b, c, slabs.raw().cast()) }
        }
    )*};
}
kernels! {
    matmul_large: Large, 2;
    matmul_small: Small, 4;
}

/// The quads of each factor that a thread carries from global to shared memory.
struct Staged {
    a: [[f32; 4]; MOST_STAGED],
    b: [[f32; 4]; MOST_STAGED],
}
const MOST_STAGED: usize = 4;

/// A thread's part of one column of `a` and one row of `b`.
struct Fragments<const QM: usize, const QN: usize>([Quad; QM], [Quad; QN]);

type Accumulators<const QM: usize, const QN: usize> = [[[[f32; 4]; QN]; 4]; QM];

impl<const WM: usize, const WN: usize, const QM: usize, const QN: usize, const DEPTH: usize>
    Tiling<WM, WN, QM, QN, DEPTH>
{
    const THREADS: usize = WM * WN * 32;
    /// A tile's rows.
    pub const ROWS: usize = WM * QM * 16;
    /// A tile's columns.
    pub const COLUMNS: usize = WN * QN * 32;
    /// The quads of shared memory, for two slabs.
    pub const SHARED: usize = 2 * Self::SLAB / 4;

    /// A slab holds `a` transposed, then `b`. The padding keeps the transposing stores free of
    /// bank conflicts.
    const A_PITCH: usize = Self::ROWS + 4;
    const B_START: usize = DEPTH * Self::A_PITCH;
    const SLAB: usize = Self::B_START + DEPTH * Self::COLUMNS;
    const A_QUADS: usize = Self::ROWS * DEPTH / 4 / Self::THREADS;
    const B_QUADS: usize = Self::COLUMNS * DEPTH / 4 / Self::THREADS;

    /// The row and depth at which this thread's `i`th quad of `a` starts.
    #[inline(always)]
    fn a_place(i: usize) -> (usize, usize) {
        let (rank, across) = (thread::rank() as usize, DEPTH / 8);
        (rank / 2 + i / across * (Self::THREADS / 2), rank % 2 * 4 + i % across * 8)
    }

    /// The depth and column at which this thread's `i`th quad of `b` starts.
    #[inline(always)]
    fn b_place(i: usize) -> (usize, usize) {
        let (rank, across) = (thread::rank() as usize, Self::COLUMNS / 4);
        (rank / across + i * (Self::THREADS / across), rank % across * 4)
    }

    /// Where in the tile this thread's first sub-tile is. Neighbouring lanes share a row or a
    /// column, which halves the cost of reading shared memory.
    #[inline(always)]
    fn corner() -> (usize, usize) {
        let (warp, lane) = (thread::rank() as usize / 32, thread::rank() as usize % 32);
        (
            warp / WN * QM * 16 + (lane / 16 * 2 + lane % 2) * 4,
            warp % WN * QN * 32 + lane / 2 % 8 * 4,
        )
    }

    /// # Safety
    /// As for the kernels.
    #[inline(always)]
    unsafe fn run(shape: Shape, a: *const f32, b: *const f32, c: *mut f32, slabs: *mut f32) {
        let Shape { extents: [m, _, n], strides: [a_stride, b_stride, c_stride] } = shape;
        let across = (n.div_ceil(Self::COLUMNS) as u32).max(1);
        let top = (block::index().x / across) as usize * Self::ROWS;
        let left = (block::index().x % across) as usize * Self::COLUMNS;
        let wide = rows_are_aligned(a, a_stride) && rows_are_aligned(b, b_stride) && n % 4 == 0;
        // SAFETY: the tile starts inside the product, and `wide` is as `accumulate` needs.
        let accumulators = unsafe {
            if wide {
                Self::accumulate::<true>(shape, [top, left], a, b, slabs)
            } else {
                Self::accumulate::<false>(shape, [top, left], a, b, slabs)
            }
        };

        let (top, left) = (top + Self::corner().0, left + Self::corner().1);
        let wide = rows_are_aligned(c, c_stride) && n % 4 == 0;
        unroll!(for i in 0..QM * 4 {
            let row = top + i / 4 * 16 + i % 4;
            unroll!(for j in 0..QN {
                let (column, quad) = (left + j * 32, accumulators[i / 4][i % 4][j]);
                if row < m && column < n {
                    // SAFETY: only elements of `c` are written, and each by one thread.
                    unsafe {
                        let to = c.add(row * c_stride + column);
                        if wide {
                            to.cast::<Quad>().write(Quad(quad));
                        } else {
                            // These stores are volatile. Otherwise LLVM merges them with the wide
                            // store above, and splits that.
                            (0..4)
                                .filter(|e| column + e < n)
                                .for_each(|e| to.add(e).write_volatile(quad[e]));
                        }
                    }
                }
            });
        });
    }

    /// # Safety
    /// As for the kernels. With `WIDE`, the factors' rows must be aligned and `n` a multiple of 4.
    #[inline(always)]
    unsafe fn accumulate<const WIDE: bool>(
        Shape { extents: [m, k, n], strides: [a_stride, b_stride, _] }: Shape,
        [top, left]: [usize; 2],
        a: *const f32,
        b: *const f32,
        slabs: *mut f32,
    ) -> Accumulators<QM, QN> {
        // Past the product's edge a thread reads some row or column that exists. Those accumulators
        // are never stored.
        let mut a: [_; MOST_STAGED] = from_fn(|i| {
            let row = (top + Self::a_place(i).0).min(m - 1);
            a.wrapping_add(row * a_stride + Self::a_place(0).1)
        });
        let column = Some(left + Self::b_place(0).1).filter(|&column| column < n).unwrap_or(0);
        let columns = (n - column).min(4) as u32;
        let mut b = b.wrapping_add(Self::b_place(0).0 * b_stride + column);
        let a_at =
            |a: &[*const f32], i: usize| a[i - i % (DEPTH / 8)].wrapping_add(i % (DEPTH / 8) * 8);
        let b_at = |b: *const f32, i: usize| {
            b.wrapping_add(i * (Self::THREADS * 4 / Self::COLUMNS) * b_stride)
        };
        let some = |from: *const f32, count: u32| {
            // SAFETY: each call below counts only elements that are inside the factor.
            from_fn(|e| if (e as u32) < count { unsafe { from.add(e).read() } } else { 0.0 })
        };
        let all = |from: *const f32, count| {
            // SAFETY: with `WIDE`, a quad of a whole slab is inside the factor, and aligned.
            if WIDE { unsafe { from.cast::<Quad>().read().0 } } else { some(from, count) }
        };

        // The last slab may be partial, so it goes first, and the loop has no test for `k`.
        let mut slabs_left = k.saturating_sub(1) / DEPTH;
        let last = slabs_left * DEPTH;
        let depth = (k - last) as u32;
        let mut staged = Staged { a: [[0.0; 4]; MOST_STAGED], b: [[0.0; 4]; MOST_STAGED] };
        unroll!(for i in 0..Self::A_QUADS {
            let count = depth.saturating_sub(Self::a_place(i).1 as u32);
            staged.a[i] = some(a_at(&a, i).wrapping_add(last), count);
        });
        unroll!(for i in 0..Self::B_QUADS {
            let count = if (Self::b_place(i).0 as u32) < depth { columns } else { 0 };
            staged.b[i] = some(b_at(b, i).wrapping_add(last * b_stride), count);
        });

        let mut accumulators = [[[[0.0; 4]; QN]; 4]; QM];
        let mut slab = 0_u32;
        // SAFETY: a barrier separates the writes of each slab from the reads before and after them.
        unsafe {
            Self::share(&staged, slabs);
            block::sync();
            let mut next = Self::fragments(slabs, 0);
            loop {
                if slabs_left > 0 {
                    unroll!(for i in 0..Self::A_QUADS {
                        staged.a[i] = all(a_at(&a, i), 4);
                    });
                    unroll!(for i in 0..Self::B_QUADS {
                        staged.b[i] = all(b_at(b, i), columns);
                    });
                }
                (a, b) = (a.map(|a| a.wrapping_add(DEPTH)), b.wrapping_add(DEPTH * b_stride));
                unroll!(for step in 1..DEPTH + 1 {
                    if step == DEPTH {
                        slab ^= (Self::SLAB * 4) as u32;
                        Self::share(&staged, slabs.byte_add(slab as usize));
                        block::sync();
                    }
                    let now = next;
                    next = Self::fragments(slabs.byte_add(slab as usize), step % DEPTH);
                    Self::multiply(&now, &mut accumulators);
                });
                if slabs_left == 0 {
                    return accumulators;
                }
                slabs_left -= 1;
            }
        }
    }

    /// # Safety
    /// No thread may be reading the slab.
    #[inline(always)]
    unsafe fn share(staged: &Staged, slab: *mut f32) {
        // SAFETY: the places are inside the slab, and each is one thread's.
        unsafe {
            unroll!(for i in 0..Self::A_QUADS * 4 {
                let (row, depth) = Self::a_place(i / 4);
                slab.add((depth + i % 4) * Self::A_PITCH + row).write(staged.a[i / 4][i % 4]);
            });
            unroll!(for i in 0..Self::B_QUADS {
                let (depth, column) = Self::b_place(i);
                slab.add(Self::B_START + depth * Self::COLUMNS + column)
                    .cast::<Quad>()
                    .write(Quad(staged.b[i]));
            });
        }
    }

    /// # Safety
    /// No thread may be writing the slab, and `depth` must be below `DEPTH`.
    #[inline(always)]
    unsafe fn fragments(slab: *const f32, depth: usize) -> Fragments<QM, QN> {
        let (row, column) = Self::corner();
        // SAFETY: the quads are inside the slab, and aligned.
        let quad = |at: usize| unsafe { slab.add(at).cast::<Quad>().read() };
        Fragments(
            from_fn(|i| quad(depth * Self::A_PITCH + row + i * 16)),
            from_fn(|j| quad(Self::B_START + depth * Self::COLUMNS + column + j * 32)),
        )
    }

    #[inline(always)]
    fn multiply(Fragments(a, b): &Fragments<QM, QN>, accumulators: &mut Accumulators<QM, QN>) {
        unroll!(for i in 0..QM * 4 {
            unroll!(for j in 0..QN * 4 {
                // The columns are visited in serpentine order, so that each step reuses one operand
                // of the step before.
                let j = if i % 2 == 0 { j } else { QN * 4 - 1 - j };
                let sum = &mut accumulators[i / 4][i % 4][j / 4][j % 4];
                *sum = Float::mul_add(a[i / 4].0[i % 4], b[j / 4].0[j % 4], *sum);
            });
        });
    }
}
