#![no_std]
use warpsmith_device::*;

#[derive(Clone, Copy, Pod)] //~ `Padded` has padding
#[repr(C)]
pub struct Padded(u8, u32);

#[kernel(block = 1025)] //~ from 1 to 1024
pub fn too_wide() {}

#[kernel(block = (64, 32))] //~ at most 1024 threads
pub fn too_many() {}
