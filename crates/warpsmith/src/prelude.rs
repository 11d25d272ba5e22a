//! What kernels and their hosts commonly use, for `use warpsmith::prelude::*;`.

pub use crate::gpu::atomic::Ordering;
pub use crate::gpu::{
    Atomic, Block, Captured, CapturedMut, Cell, Chunks, DeviceCopy, Dim3, Disjoint, DisjointChunks,
    DisjointPlanes, DisjointRows, DisjointSegments, DisjointStrided, DisjointTiles, DisjointView,
    Float, Grid, Group, KernelParam, Lanes, Matrix, Pod, Segments, Shared, Slot, Texture, Thread,
    UninitShared, View, Warp, Zeroable, asm, atomic, bf16, bf16x2, block, constant, f16, f16x2,
    global, grid, kernel, thread, unroll, warp,
};
pub use crate::{Buffer, Device, Event, Graph, SharedLen, Slice, SliceMut, Stream};
