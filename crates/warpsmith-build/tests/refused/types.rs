#![no_std]
#![forbid(unsafe_code)]
use warpsmith_device::*;

type Hidden<'a> = &'a mut [f32];
#[kernel]
pub fn aliased_mut(values: Hidden) {} //~ a kernel cannot take

#[kernel]
pub fn interior_mutability(values: &[core::cell::Cell<u32>]) {} //~ a kernel cannot take

#[kernel]
pub fn nested_reference(values: &[&u32]) {} //~ a kernel cannot take

#[kernel]
pub fn invalid_bits(values: &[Cell<bool>]) {} //~ must be `Pod`

#[kernel]
pub fn shared_references(tile: Shared<[&u32; 4]>) {} //~ Pod

#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Pointer(*const u32); //~ Pod

#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Flag(bool); //~ Pod

#[kernel]
pub fn chosen_index(mut out: Disjoint<u32>) { out[0] = 1; } //~ cannot index

#[kernel]
pub fn cloned_view(out: Disjoint<u32>) { let _ = out.clone(); } //~ no method named `clone`

#[kernel]
pub fn shuffled_view(out: Disjoint<u32>) { warp::shuffle(out, 0); } //~ cannot be copied to another thread

#[kernel]
pub fn broadcast_element(out: Disjoint<u32>) {
    for (_, element) in out { block::broadcast(element); } //~ cannot be copied to another thread
}

fn send(_: impl Send) {}
#[kernel]
pub fn sent_view(out: Disjoint<u32>) { send(out); } //~ cannot be sent

#[kernel]
pub fn sent_array(tile: Shared<[u32; 4]>) { send(tile); } //~ cannot be sent

#[kernel]
pub fn cloned_array(tile: Shared<[u32; 4]>) { let _ = tile.clone(); } //~ no method named `clone`

#[kernel]
pub fn regrouped(out: Disjoint<u32, Block>) { let _: Disjoint<u32, Thread> = out; } //~ mismatched types

#[derive(Clone, Copy)]
pub struct Everyone;
#[kernel]
pub fn own_group(out: Disjoint<u32, Everyone>) {} //~ a kernel cannot take

#[kernel]
pub fn calls_kernel(out: Disjoint<u32>) { sent_view(out); } //~ a kernel cannot be called; move its body to a function

#[global]
pub static PLAIN: u32 = 0; //~ Mutable

struct Outer { max_threads: u32 }
const fn __warpsmith_info() -> Outer { Outer { max_threads: 1 } }
#[kernel(max_threads = 1024)] //~ mismatched types
pub fn other_type_inside(out: Disjoint<[u8; __warpsmith_info().max_threads as usize]>) {}

#[derive(Clone, Copy, DeviceCopy)]
pub enum Choice { Yes(u8), No }

#[derive(Clone, Copy, DeviceCopy)]
pub enum Pointing { Nowhere, At(*const u8) } //~ `*const u8` cannot be copied to the GPU

#[derive(Clone, Copy, DeviceCopy)]
pub struct Named(Option<&'static str>); //~ cannot be copied to the GPU

#[derive(Clone, Copy, DeviceCopy)]
pub union Overlaid { number: usize, function: fn() } //~ cannot be copied to the GPU

#[derive(Clone, Copy, DeviceCopy)]
pub struct Holder<T>(T);
#[kernel]
pub fn pointer_in_a_generic_type(values: &[Holder<*mut u8>]) {} //~ a kernel cannot take

#[kernel(instances(<(u8, fn())>))] //~ cannot be copied
pub fn pointer_in_an_instance<T: DeviceCopy>(value: T) {}

#[kernel(instances(<[fn(); 2]>))] //~ a kernel cannot take
pub fn pointer_under_a_weak_bound<T: Copy>(values: &[T]) {}

#[kernel]
pub fn shuffled_cell(leaked: u32) { let cell: Option<&'static core::cell::Cell<u32>> = None; warp::shuffle(cell, 0); } //~ cannot be copied to another thread

#[kernel]
pub fn references_in_shared_memory(tile: UninitShared<[fn(); 4]>) { tile.init(|_| || ()); } //~ DeviceCopy

#[kernel]
pub fn zeroed_enums(tile: Shared<[Choice; 4]>) {} //~ `Shared` starts as zeros, so its elements must be `Pod`

#[kernel]
pub fn zeroed_enums_sized_at_launch(tile: Shared<[Choice]>) {} //~ must be `Pod`

#[kernel]
pub fn padded_with_zeros(values: Chunks<Choice, 2>) {} //~ must be `Pod`

#[kernel]
pub fn loaded_with_zeros(values: Matrix<Choice>) { values.load::<2>([0, 0]); } //~ Pod

#[kernel]
pub fn torn_enums(tile: UninitShared<[Choice; 4]>) { tile.init(|_| Choice::No).cells(); } //~ must be `Pod` for this

#[kernel]
pub fn compared_padding() { warp::match_any((1_u8, 2_u32)); } //~ Pod

#[kernel]
pub fn read_before_init(mut tile: UninitShared<[Choice; 4]>) { tile.read(); } //~ no method named `read`

#[derive(KernelParam)]
pub struct HostData<'a> { values: Hidden<'a> } //~ a kernel cannot take

#[kernel]
pub fn optional_element(value: Option<Slot<u32>>) {} //~ a kernel cannot take

#[kernel]
pub fn other_layout(out: DisjointTiles<u32, 8, 8, Warp>) { for (_, mut tile) in out { tile.store([0, 0], [1, 2]); } } //~ no method named `store`

mod other {
    pub trait DeviceCopy: Copy {}
    impl<T: Copy> DeviceCopy for T {}
}

#[kernel(instances(<&'static [u32]>))]
pub fn trait_of_the_same_name<T: other::DeviceCopy>(value: T) {} //~ cannot be copied

#[derive(Clone, Copy, DeviceCopy, KernelParam)] //~ OneDeriveIsEnough
pub struct Both(u32);

extern crate alloc;

#[kernel]
pub fn vector(values: alloc::vec::Vec<f32>) {} //~ upload them to a buffer

#[derive(Clone, Copy, Pod)]
#[repr(transparent)]
pub struct Vec<T>([T; 3]);

#[kernel]
pub fn own_vector(value: Vec<f32>) {}
