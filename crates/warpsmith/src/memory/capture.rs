//! Handles through which a closure takes a buffer to the GPU.

use warpsmith_device::abi::Pod;
use warpsmith_device::atomic::AtomicValue;
use warpsmith_device::{Atomic, Captured, CapturedMut, Cell, DeviceCopy, Mutable};

use super::{Buffer, Memory, Slice, SliceMut};

impl<'a, T: DeviceCopy> Slice<'a, T> {
    /// A handle that a closure can capture, and read as a `&[T]`. A launch with that closure is ordered
    /// like one that takes the slice.
    pub fn capture(self) -> Captured<'a, T> {
        // SAFETY: the handle keeps the slice's borrow.
        unsafe { Captured::__new(self.region.capture::<T>()) }
    }
}

impl<'a, T: DeviceCopy> SliceMut<'a, T> {
    /// As [`Slice::capture`], for a closure that updates the elements as `&[Atomic<T>]`.
    pub fn capture_atomics(self) -> CapturedMut<'a, Atomic<T>>
    where
        T: AtomicValue,
    {
        self.capture_as()
    }

    /// As [`Slice::capture`], for a closure that reads and writes the elements as `&[Cell<T>]`.
    pub fn capture_cells(self) -> CapturedMut<'a, Cell<T>>
    where
        T: Pod,
    {
        self.capture_as()
    }

    fn capture_as<A: Mutable<Value = T>>(self) -> CapturedMut<'a, A> {
        // SAFETY: the handle keeps the slice's exclusive borrow, and `A` is laid out as `T`.
        unsafe { CapturedMut::__new(self.region.capture::<T>()) }
    }
}

impl<T: DeviceCopy, M: Memory> Buffer<T, M> {
    /// See [`Slice::capture`].
    pub fn capture(&self) -> Captured<'_, T> {
        self.as_slice().capture()
    }

    /// See [`SliceMut::capture_atomics`].
    pub fn capture_atomics(&mut self) -> CapturedMut<'_, Atomic<T>>
    where
        T: AtomicValue,
    {
        self.as_slice_mut().capture_atomics()
    }

    /// See [`SliceMut::capture_cells`].
    pub fn capture_cells(&mut self) -> CapturedMut<'_, Cell<T>>
    where
        T: Pod,
    {
        self.as_slice_mut().capture_cells()
    }
}
