#![no_std]
use warpsmith_device::*;

#[kernel]
pub fn returns() -> u32 { 1 } //~ cannot return a value

#[kernel]
pub fn mutable_slice(values: &mut [f32]) {} //~ use `Disjoint<T>`

#[kernel]
pub fn mutable_value(value: &mut f32) {} //~ cannot take `&mut`

#[kernel]
pub async fn later() {} //~ cannot be `async`

#[kernel(instances(<fn()>))] //~ cannot list instances
pub fn closure<F: Fn()>(f: F) {}

#[kernel(instances(<f32, 4>))] //~ takes 1 generic arguments
pub fn miscounted<T: Pod>(values: &[T]) {}

#[kernel(blocks = 4)] //~ unknown option
pub fn misspelt() {}

#[kernel]
pub fn one_sided(#[cfg(unix)] value: u32) {} //~ same parameters on the host and the GPU

#[derive(Clone, Copy, Pod)]
pub struct Reordered(u32, u32); //~ add `#[repr(C)]`

#[derive(Clone, Copy, Pod)]
#[repr(u8)]
pub enum Invalid { A, B } //~ invalid bit patterns or padding; derive `DeviceCopy`

#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct MaybePadded<T>(u8, T); //~ could have padding

static KEPT: core::sync::atomic::AtomicPtr<u32> = core::sync::atomic::AtomicPtr::new(core::ptr::null_mut());
#[kernel]
pub fn kept_in_a_static(value: &'static u32) { //~ only as long as the launch
    KEPT.store(core::ptr::from_ref(value).cast_mut(), core::sync::atomic::Ordering::Relaxed);
}

#[kernel]
pub fn static_array(tile: Shared<'static, [u32; 4]>) {} //~ only as long as the launch

#[derive(Clone, Copy, DeviceCopy)]
pub struct Borrowing<'a>(&'a u32); //~ derive `KernelParam`

#[derive(KernelParam)]
pub enum Either<'a> { Slice(&'a [u32]) } //~ only a struct can hold parameters

#[derive(KernelParam)]
pub struct Exclusive<'a> { values: &'a mut [u32] } //~ cannot take `&mut`

#[derive(KernelParam)]
pub struct Kept { values: &'static [u32] } //~ only as long as the launch

#[derive(KernelParam)]
pub struct Scratch<'a> { tile: Shared<'a, [u32; 4]> } //~ make it a parameter of the kernel
