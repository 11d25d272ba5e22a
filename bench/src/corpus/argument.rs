//! How one value on the host becomes an argument of both a kernel and its twin.

use bytemuck::Pod;
use warpsmith::{Buffer, BufferView, Device, RawArg, Result};

use crate::cases::int;

pub(super) trait Argument {
    /// What must live while the kernels run, such as a buffer.
    type Held;
    /// What the Rust kernel's launch takes.
    type Rust<'a>
    where
        Self::Held: 'a;

    fn hold(&self, device: &Device) -> Result<Self::Held>;
    fn rust<'a>(&self, held: &'a Self::Held) -> Result<Self::Rust<'a>>;
    fn twin<'a>(&self, held: &'a Self::Held) -> RawArg<'a>;
    /// The value, if it is a size that the table should show.
    fn size(&self) -> Option<usize> {
        None
    }
}

/// A struct that both sides take by value.
pub(super) struct Plain<T>(pub(super) T);

/// An array that the Rust kernel takes as a view of this shape, and the twin as a pointer.
pub(super) struct Shaped<'a, T, const D: usize>(pub(super) &'a [T], pub(super) [usize; D]);

/// The twin takes a size as an `int`.
impl Argument for usize {
    type Held = i32;
    type Rust<'a> = usize;

    fn hold(&self, _: &Device) -> Result<i32> {
        Ok(int(*self))
    }
    fn rust(&self, _: &i32) -> Result<usize> {
        Ok(*self)
    }
    fn twin<'a>(&self, held: &'a i32) -> RawArg<'a> {
        RawArg::value(held)
    }
    fn size(&self) -> Option<usize> {
        Some(*self)
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Argument for $number {
            type Held = Self;
            type Rust<'a> = Self;

            fn hold(&self, _: &Device) -> Result<Self> {
                Ok(*self)
            }
            fn rust(&self, _: &Self) -> Result<Self> {
                Ok(*self)
            }
            fn twin<'a>(&self, held: &'a Self) -> RawArg<'a> {
                RawArg::value(held)
            }
        }
    )*};
}

numbers!(i32, u32, f32, f64);

impl<T: Pod> Argument for Plain<T> {
    type Held = T;
    type Rust<'a> = T;

    fn hold(&self, _: &Device) -> Result<T> {
        Ok(self.0)
    }
    fn rust(&self, _: &T) -> Result<T> {
        Ok(self.0)
    }
    fn twin<'a>(&self, held: &'a T) -> RawArg<'a> {
        RawArg::value(held)
    }
}

impl<T: Pod> Argument for Vec<T> {
    type Held = Buffer<T>;
    type Rust<'a> = &'a Buffer<T>;

    fn hold(&self, device: &Device) -> Result<Buffer<T>> {
        device.upload(self)
    }
    fn rust<'a>(&self, held: &'a Buffer<T>) -> Result<&'a Buffer<T>> {
        Ok(held)
    }
    fn twin<'a>(&self, held: &'a Buffer<T>) -> RawArg<'a> {
        RawArg::input(held)
    }
}

impl<T: Pod, const D: usize> Argument for Shaped<'_, T, D> {
    type Held = Buffer<T>;
    type Rust<'a> = BufferView<'a, T, D>;

    fn hold(&self, device: &Device) -> Result<Buffer<T>> {
        device.upload(self.0)
    }
    fn rust<'a>(&self, held: &'a Buffer<T>) -> Result<BufferView<'a, T, D>> {
        held.view(self.1)
    }
    fn twin<'a>(&self, held: &'a Buffer<T>) -> RawArg<'a> {
        RawArg::input(held)
    }
}
