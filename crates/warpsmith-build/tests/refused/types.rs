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
pub fn invalid_bits(values: Disjoint<bool>) {} //~ a kernel cannot take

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
pub fn shuffled_view(out: Disjoint<u32>) { warp::shuffle(out, 0); } //~ Pod

#[kernel]
pub fn broadcast_element(out: Disjoint<u32>) {
    for (_, element) in out { block::broadcast(element); } //~ Pod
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
pub fn calls_kernel(out: Disjoint<u32>) { sent_view(out); } //~ mismatched types

#[global]
pub static PLAIN: u32 = 0; //~ Mutable

struct Outer { max_threads: u32 }
const fn __warpsmith_info() -> Outer { Outer { max_threads: 1 } }
#[kernel(max_threads = 1024)] //~ mismatched types
pub fn other_type_inside(out: Disjoint<[u8; __warpsmith_info().max_threads as usize]>) {}
