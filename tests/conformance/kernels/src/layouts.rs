//! Types that differ between the host's build and the GPU's, and some that only seem to.
#![allow(unused_variables, reason = "most of these kernels are never launched")]
#![deny(deprecated)]

use core::num::Wrapping;

use warpsmith_device::tensor::TensorMap;
use warpsmith_device::*;

/// Defines the first items for the host, and the second for the GPU.
macro_rules! host_or_gpu {
    ({ $($host:item)* } { $($gpu:item)* }) => {
        $(#[cfg(not(target_arch = "nvptx64"))] $host)*
        $(#[cfg(target_arch = "nvptx64")] $gpu)*
    };
}

/// Derives `Pod` for `repr(C)` structs.
macro_rules! plain {
    ($($item:item)*) => {$(#[derive(Clone, Copy, Pod)] #[repr(C)] $item)*};
}

/// A type with no description, as those of other libraries are.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Foreign(pub u32);

#[allow(unsafe_code)]
mod by_hand {
    // SAFETY: it is a `u32`.
    unsafe impl warpsmith_device::Zeroable for super::Foreign {}
    // SAFETY: it is a `u32`.
    unsafe impl warpsmith_device::Pod for super::Foreign {}
}

host_or_gpu!({
    pub type Real = u32;
    plain! {
        pub struct Longer { pub a: u32, pub extra: u32 }
        pub struct Moved { pub a: u32, pub marker: core::marker::PhantomData<u8> }
    }
    pub type Described = Foreign;

    #[kernel]
    pub fn reordered(a: u32, b: u32) {}

    #[kernel]
    pub fn renamed(_a: u32, other: u32, _: Slot<u32>) {}
} {
    pub type Real = f32;
    plain! { pub struct Longer { pub a: u32 } }
    pub use gpu::{Foreign as Described, Moved};
    mod gpu {
        use warpsmith_device::Pod;
        plain! {
            pub struct Moved { pub a: u32 }
            pub struct Foreign(pub u32);
        }
    }

    #[kernel]
    pub fn reordered(b: u32, a: u32) {}

    #[kernel]
    pub fn renamed(a: u32, b: u32, out: Slot<u32>) {
        out.set(a - b);
    }
});

plain! {
    pub struct Swapped {
        #[cfg(feature = "host-only")]
        pub b: u32,
        pub a: u32,
        #[cfg(not(feature = "host-only"))]
        pub b: u32,
    }
    pub struct Nested { pub foreign: Foreign, pub items: [[Wrapping<Swapped>; 2]; 3] }
    pub struct Tuple(#[deprecated] pub u32, pub Real);
    pub struct Pair<T> { pub first: T, pub second: T }
    pub struct Row<const N: usize> { pub values: [Real; N] }
    pub struct Same { pub moved: Moved, pub r#type: Pair<Described>, pub by_hand: Described }
}

#[derive(Clone, Copy, Pod)]
#[repr(C, packed)]
pub struct Packed<T, U = u8> {
    pub tag: U,
    pub own: Real,
    pub value: T,
}

#[derive(Clone, Copy, Pod)]
#[repr(transparent)]
pub struct Transparent(pub Swapped);

pub trait Format: 'static {
    type Value: Pod;
}

impl Format for bool {
    type Value = Pair<Pair<Swapped>>;
}

#[kernel(instances(
    <Swapped>, <Nested>, <Tuple>, <Longer>, <Real>, <Transparent>, <[Swapped; 2]>, <Row<3>>,
    <Pair<[Swapped; 2]>>, <Packed<u16>>, <Packed<Foreign>>, <Pair<Foreign>>, <Foreign>
))]
pub fn by_value<T: Pod>(p: T) {}

#[kernel(instances(<bool>))]
pub fn associated<F: Format>(tile: Shared<[u32; 4]>, n: u32, p: &[F::Value]) {}

macro_rules! kernels {
    ($($name:ident: $type:ty;)*) => {$(#[kernel] pub fn $name(p: $type) {})*};
}
kernels! {
    reference: &Swapped;
    slice: &[Swapped];
    pointer: *mut Swapped;
    cells: &[Cell<Swapped>];
    slot: Slot<Swapped>;
    disjoint: Disjoint<Swapped>;
    strided: DisjointStrided<Swapped>;
    chunks: Chunks<Swapped, 2>;
    disjoint_chunks: DisjointChunks<Swapped, 2>;
    view: View<Swapped, 3>;
    disjoint_view: DisjointView<Swapped, 2>;
    rows: DisjointRows<Swapped>;
    tiles: DisjointTiles<Swapped, 4, 4>;
    segments: Segments<Swapped>;
    disjoint_segments: DisjointSegments<Swapped>;
    shared: Shared<[Swapped]>;
    raw_shared: RawShared<Swapped>;
    tensor_map: TensorMap<Swapped, 8, 8>;
}

#[kernel(arch = "sm_80")]
pub fn carried(p: Swapped) {}

#[constant]
pub static CONSTANT: Swapped = Swapped { a: 1, b: 2 };

#[global]
pub static GLOBAL: [Cell<Swapped>; 2] = [Swapped { a: 1, b: 2 }; 2];

#[kernel]
pub fn same(p: Same, out: Slot<u32>) {
    out.set(p.moved.a + p.r#type.second.0 + p.by_hand.0);
}

/// Derives `DeviceCopy`.
macro_rules! data {
    ($($item:item)*) => {$(#[derive(Clone, Copy, DeviceCopy)] $item)*};
}

host_or_gpu!({
    data! {
        pub enum Order { Second, First }
        #[repr(u8)] pub enum Numbers { Low = 1, High = 7 }
        #[repr(u32)] pub enum Tags { Empty, Full(u32) }
        pub enum Payload { Empty, Full(u32), Other(u32) }
        pub struct Flag(pub bool);
        pub enum Disguised { Only(u8), Nothing }
    }
} {
    data! {
        pub enum Order { First, Second }
        #[repr(u8)] pub enum Numbers { Low = 2, High = 7 }
        #[repr(u32)] pub enum Tags { Empty = 1, Full(u32) = 0 }
        pub enum Payload { Empty, Full, Other(u32) }
        pub struct Flag(pub u8);
    }
    plain! { pub struct Disguised(pub [u8; 2]); }
});

#[kernel(instances(
    <Order>, <Numbers>, <Tags>, <Payload>, <Flag>, <Disguised>, <(Foreign, [Option<Numbers>; 2])>, <Option<Swapped>>
))]
pub fn restricted<T: DeviceCopy>(p: &[T]) {}

#[derive(KernelParam)]
pub struct Members<'a> {
    pub foreign: &'a [Foreign],
    pub swapped: Option<&'a [Swapped]>,
}

#[kernel]
pub fn members(p: Members) {}
