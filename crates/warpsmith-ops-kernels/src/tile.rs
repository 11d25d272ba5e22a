//! How reduce and scan load and store a [span](warpsmith_algorithms). A warp's access is contiguous, and up to
//! 16 bytes a lane.

use core::array::from_fn;

use warpsmith_algorithms::LANES;
use warpsmith_device::{Cell, Pod, unroll, warp};

use crate::Operator;

/// The elements of a chunk.
pub const fn chunk<T>() -> usize {
    match size_of::<T>() {
        1 | 2 | 4 => 4,
        8 => 2,
        _ => 1,
    }
}

/// The chunks that a thread can hold in about this many registers.
pub const fn rows<T>(registers: usize) -> usize {
    registers.div_ceil(chunk::<T>() * size_of::<T>().div_ceil(4))
}

#[derive(Clone, Copy, Pod)]
#[repr(C, align(16))]
struct Wide([u32; 4]);

/// Where this lane's chunk of `row` starts in its span.
#[inline(always)]
fn place<const N: usize>(row: usize) -> usize {
    (row * LANES + warp::lane() as usize) * N
}

/// Whether `elements` start with a whole span, whose chunks can each move in one instruction.
#[inline(always)]
fn is_wide<T, const N: usize, const V: usize>(elements: &[T]) -> bool {
    size_of::<[T; N]>() == size_of::<Wide>()
        && elements.as_ptr().cast::<Wide>().is_aligned()
        && elements.len() >= LANES * N * V
}

/// This lane's chunks of a `span` of `values`, with the identity past their end.
#[inline(always)]
pub(crate) fn load<O: Operator, const N: usize, const V: usize>(
    values: &[O::Value],
    span: usize,
) -> [[O::Value; N]; V] {
    let values = values.get(span * LANES * N * V..).unwrap_or_default();
    if is_wide::<_, N, V>(values) {
        // SAFETY: the chunk is inside the slice, aligned, and of the same size. Any bytes are a value.
        return from_fn(|row| unsafe {
            core::mem::transmute_copy(&values.as_ptr().add(place::<N>(row)).cast::<Wide>().read())
        });
    }
    let own = values.get(place::<N>(0)..).unwrap_or_default();
    let own = &own[..own.len().min(V * LANES * N)];
    from_fn(|row| from_fn(|i| own.get(row * LANES * N + i).copied().unwrap_or(O::IDENTITY)))
}

/// Writes this lane's chunks of a `span` of `cells`, as far as they go.
#[inline(always)]
pub(crate) fn store<T: Pod, const N: usize, const V: usize>(
    cells: &[Cell<T>],
    span: usize,
    chunks: [[T; N]; V],
) {
    let cells = cells.get(span * LANES * N * V..).unwrap_or_default();
    #[cfg(target_arch = "nvptx64")]
    if is_wide::<_, N, V>(cells) {
        unroll!(for row in 0..V {
            // SAFETY: the chunk is inside the slice, aligned, and of the same size. As in
            // `Cell::set`, the store is assembly, so a race would only give a wrong value.
            unsafe {
                let [x, y, z, w]: [u32; 4] = core::mem::transmute_copy(&chunks[row]);
                warpsmith_device::asm!(
                    "st.v4.u32 [{}], {{{}, {}, {}, {}}};",
                    in(reg64) cells.as_ptr().add(place::<N>(row)),
                    in(reg32) x, in(reg32) y, in(reg32) z, in(reg32) w,
                );
            }
        });
        return;
    }
    let own = cells.get(place::<N>(0)..).unwrap_or_default();
    unroll!(for i in 0..V * N {
        if let Some(cell) = own.get(i / N * LANES * N + i % N) {
            cell.set(chunks[i / N][i % N]);
        }
    });
}
