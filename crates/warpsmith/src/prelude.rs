//! What kernels and their hosts commonly use, for `use warpsmith::prelude::*;`.

pub use crate::gpu::atomic::Ordering;
pub use crate::gpu::{
    Atomic, Block, Captured, CapturedMut, Cell, Chunks, Dim3, Disjoint, DisjointChunks,
    DisjointRows, DisjointSegments, DisjointStrided, DisjointTiles, DisjointView, Float, Grid,
    Group, Matrix, Pod, Segments, Shared, Slot, Texture, Thread, View, Warp, Zeroable, asm, atomic,
    bf16, block, constant, f16, global, grid, kernel, thread, unroll, warp,
};
pub use crate::{Buffer, Device, Event, Graph, SharedLen, Slice, SliceMut, Stream};
