//! Kernels whose fitted, cautious and wide entries rest on what the host knows of a launch.

use warpsmith_device::*;

macro_rules! divisions {
    ($($name:ident: $ty:ty),*) => {$(
        #[kernel]
        pub fn $name(dividends: &[$ty], divisor: $ty, out: Disjoint<[$ty; 2]>) {
            for (i, out) in out {
                *out = [dividends[i] / divisor, dividends[i] % divisor];
            }
        }
    )*};
}

divisions!(divide_u32: u32, divide_i32: i32, divide_u64: u64, divide_i64: i64);

/// The compiler can tell that these dividends are small, and divides them in fewer steps.
#[kernel]
pub fn divide_small(dividends: &[u32], divisor: u32, out: Disjoint<[u32; 2]>) {
    for (i, out) in out {
        let small = dividends[i] >> 1;
        *out = [small / divisor, small % divisor];
    }
}

/// What a thread sees of its block's index and the grid's extent on one axis.
pub fn seen(index: u32, extent: u32) -> u32 {
    index.wrapping_mul(0x9E37_79B9) ^ extent
}

#[kernel(block = 64)]
pub fn wide_line(input: &[u32], out: Disjoint<u32>) {
    for (i, out) in out {
        *out = out.wrapping_add(input[i] ^ seen(block::index().x, grid::shape().x));
    }
}

#[kernel(block = (32, 2))]
pub fn wide_plane(out: DisjointView<u32, 2>) {
    for ([_, x], out) in out {
        let value = x as u32 ^ seen(block::index().y, grid::shape().y) ^ grid::shape().x << 16;
        *out = out.wrapping_add(value);
    }
}

#[kernel]
pub fn misaligned_records(input: &[[u32; 4]], out: Disjoint<[u32; 4]>) {
    for (i, out) in out {
        let [a, b, c, d] = input[i];
        *out = [d, a ^ b, b, c];
    }
}

#[derive(Clone, Copy, Debug, Pod)]
#[repr(C)]
pub struct Sizes {
    pub count: u32,
    pub shift: i32,
    pub stride: u32,
}

impl Sizes {
    /// The `k`th index of row `i`.
    pub fn index(self, i: usize, k: u32) -> usize {
        (i * self.stride as usize + k as usize).wrapping_add_signed(self.shift as isize)
    }
}

#[kernel]
pub fn sized_by_fields(input: &[u32], sizes: Sizes, out: Disjoint<u32>) {
    for (i, out) in out {
        *out = (0..sizes.count).fold(0, |all, k| all ^ input[sizes.index(i, k)]);
    }
}

/// The host's copy of the offsets is not the one that the index comes from.
#[kernel]
pub fn changed_field(input: &[u32], mut offsets: [u32; 16], which: u32, out: Disjoint<u32>) {
    offsets[which as usize % 16] += 8;
    for (i, out) in out {
        *out = input[i + offsets[3] as usize];
    }
}

/// Whether an index is in bounds depends on a flag, which the host cannot see.
#[kernel]
pub fn flagged(flags: &[u32], input: &[u32], out: Disjoint<u32>) {
    for (i, out) in out {
        if flags[i] != 0 {
            *out = input[i + 100];
        }
    }
}

macro_rules! partly_written {
    (|$rank:ident, $n:ident| $($name:ident: $is_written:expr;)*) => {
        $(
            /// Shows what the array holds after some threads have written, then dirties it for the next block.
            #[kernel(block = 64)]
            pub fn $name($n: u32, out: Disjoint<u32>, mut tile: Shared<[u32; 64]>) {
                let ($rank, tile, _) = (thread::rank(), tile.cells(), $n);
                if $is_written {
                    tile[$rank as usize].set($rank + 1);
                }
                block::sync();
                out.into_iter().for_each(|(_, out)| *out = tile[63 - $rank as usize].get());
                block::sync();
                tile[$rank as usize].set(u32::MAX);
            }
        )*
    };
}

partly_written! { |rank, n|
    all_written: true;
    all_but_last_written: rank < 63;
    even_written: rank.is_multiple_of(2);
    first_written: rank < n;
}
