#![no_std]
#![forbid(unsafe_code)]
use warpsmith_device::*;

#[kernel]
pub fn claimed_twice(out: Disjoint<u32>) {
    for _ in out {}
    for _ in out {} //~ use of moved value
}

#[kernel]
pub fn iterated_twice_at_once(mut out: Disjoint<u32>) {
    let _ = out.iter_mut().zip(out.iter_mut()); //~ more than once at a time
}

#[kernel]
pub fn written_input(values: &[u32]) {
    values[0] = 1; //~ behind a `&` reference
}

#[kernel]
pub fn read_kept_across_barrier(mut tile: Shared<[u32; 32]>, out: Slot<u32>) {
    let first = &tile.read()[0];
    tile.write().set(1); //~ more than once at a time
    out.set(*first);
}

#[kernel]
pub fn write_kept_across_barrier(mut tile: Shared<[u32; 32]>) {
    let mine = tile.write();
    tile.read(); //~ more than once at a time
    mine.set(1);
}

#[kernel]
pub fn cells_kept_into_a_read(mut tile: Shared<[u32; 32]>) {
    let cells = tile.cells();
    let values = tile.read(); //~ more than once at a time
    cells[0].set(values[1]);
}

#[kernel]
pub fn array_obtained_twice(tile: Shared<[u32; 32]>) {
    let _first = tile;
    let _second = tile; //~ use of moved value
}

#[kernel]
pub fn written_in_a_read(mut tile: Shared<[u32; 32]>) {
    tile.read()[0] = 1; //~ cannot assign
}

fn keep(_: &'static [u32]) {}

#[kernel]
pub fn escaping_parameter(values: &[u32]) {
    keep(values); //~ escapes
}

type Forever = Disjoint<'static, u32>;
#[kernel] //~ dropped while borrowed
pub fn static_view(out: Forever) {}

#[kernel]
pub fn static_by_bound<'a: 'static>(values: &'a [u32]) {} //~ dropped while borrowed

#[kernel]
pub fn raw_write(out: *mut u32) {
    *out = 1; //~ requires unsafe
}

#[constant]
pub static LIMIT: u32 = 1;
#[kernel]
pub fn written_constant() {
    *LIMIT = 2; //~ cannot assign
}

#[derive(KernelParam)]
pub struct Members<'a> { values: &'a [u32] }
type KeptMembers = Members<'static>;
#[kernel] //~ dropped while borrowed
pub fn static_members(members: KeptMembers) {}

#[derive(KernelParam)] //~ must outlive `'static`
pub struct StaticMember { out: Forever }

#[kernel]
pub fn initialised_twice(tile: UninitShared<[bool; 4]>) {
    let _first = tile.init(|_| true);
    tile.init(|_| false); //~ use of moved value
}

#[kernel]
pub fn planes_twice_at_once(mut out: DisjointPlanes<u32, 2>) {
    let _ = out.iter_mut().zip(out.iter_mut()); //~ more than once at a time
}
