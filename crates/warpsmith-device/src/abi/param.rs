//! Builds each Rust parameter from its *parts*: the PTX parameters that stand for it, such as a
//! slice's pointer and length.

use core::cell::Cell;

use bytemuck::Pod;

use super::{Element, Kind, ParamInfo, Part};
use crate::Mutable;

/// A cursor over the parts that have not been taken. Parameters borrow it, so that none outlives
/// the kernel.
pub struct Args(Cell<*const *mut u8>);

impl Args {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(parts: *const *mut u8) -> Self {
        Self(Cell::new(parts))
    }

    /// # Safety
    /// The next part must be a pointer.
    #[inline(always)]
    pub(crate) unsafe fn pointer<T>(&self) -> *mut T {
        // SAFETY: there is a next part.
        unsafe { self.0.replace(self.0.get().add(1)).read().cast() }
    }

    /// # Safety
    /// The next part must be a value of type `T`.
    #[inline(always)]
    pub(crate) unsafe fn value<T>(&self) -> T {
        // SAFETY: a value part is the address of the value.
        unsafe { self.pointer::<T>().read() }
    }
}

/// A type that a kernel can take. `How` is inferred, and only keeps the blanket impls apart.
///
/// # Safety
/// `from_args` must take exactly `PARTS`, and the result must not outlive `'k`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel parameter",
    note = "pass plain data (`Pod`) by value, read a buffer as `&[T]`, and write one as `Disjoint<T>`, `&[Atomic<T>]` or `&[Cell<T>]`"
)]
pub unsafe trait Param<'k, How>: Sized {
    /// The type of the value, or of one element, as the host sees it.
    type Element;
    /// Its kind.
    const KIND: Kind;
    /// The number of dimensions of a view or texture.
    const RANK: usize = 0;
    /// The parts that the parameter is built from.
    const PARTS: &'static [Part];

    /// # Safety
    /// The next parts must meet the contract of `KIND`, and each thread may take them only once.
    unsafe fn from_args(args: &'k Args) -> Self;
}

/// A shared array of fixed size, which the host does not pass.
///
/// # Safety
/// As for [`Param`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shared array of plain data",
    note = "write `Shared<[T; N]>` for a fixed size, or `Shared<[T]>` for a size given at launch"
)]
pub unsafe trait StaticShared<'k> {
    /// The array.
    type Array;
    /// The parts that the parameter is built from.
    const PARTS: &'static [Part] = &[Part::static_shared::<Self::Array>()];

    /// # Safety
    /// As for [`Param::from_args`].
    unsafe fn from_args(args: &'k Args) -> Self;
}

/// Describes a parameter that the host passes. Its element has no fields, since `P` may be generic
/// here; `#[kernel]` adds them for each instance.
pub const fn describe<'k, P: Param<'k, How>, How>(name: &'static str) -> ParamInfo {
    ParamInfo::new(name, P::KIND, P::PARTS, P::RANK, Element::of::<P::Element>())
}

/// Describes a shared array of fixed size.
pub const fn describe_shared<'k, P: StaticShared<'k>>(name: &'static str) -> ParamInfo {
    ParamInfo::new(name, Kind::StaticShared, P::PARTS, 0, Element::of::<P::Array>())
}

/// Describes a closure. The compiler checks what it captures, and adds parts for that.
pub const fn describe_closure<F>(name: &'static str) -> ParamInfo {
    ParamInfo::new(name, Kind::Closure, &const { [Part::value::<F>()] }, 0, Element::of::<F>())
}

/// # Safety
/// The next part must be an `F` of which each thread may have a copy.
#[inline(always)]
pub unsafe fn claim_closure<F>(args: &Args) -> F {
    // SAFETY: the caller's promise.
    unsafe { args.value() }
}

/// # Safety
/// As for [`Param::from_args`].
#[inline(always)]
pub unsafe fn claim<'k, P: Param<'k, How>, How>(args: &'k Args) -> P {
    // SAFETY: the caller's promise.
    unsafe { P::from_args(args) }
}

/// # Safety
/// As for [`Param::from_args`].
#[inline(always)]
pub unsafe fn claim_shared<'k, P: StaticShared<'k>>(args: &'k Args) -> P {
    // SAFETY: the caller's promise.
    unsafe { P::from_args(args) }
}

/// Implements [`Param`]. The body takes the listed parts in order, in an unsafe context.
macro_rules! param {
    (
        impl[$($generics:tt)*] $how:ty => $type:ty,
        $kind:ident $(($rank:expr))? of $element:ty,
        [$($part:expr),*],
        |$args:ident| $body:expr
    ) => {
        // SAFETY: the body takes the parts that are listed beside it, and borrows for `'k`.
        #[diagnostic::do_not_recommend]
        unsafe impl<'k, $($generics)*> $crate::abi::Param<'k, $how> for $type {
            type Element = $element;
            const KIND: $crate::abi::Kind = $crate::abi::Kind::$kind;
            $(const RANK: usize = $rank;)?
            const PARTS: &'static [$crate::abi::Part] = &[$($part),*];

            #[inline(always)]
            unsafe fn from_args($args: &'k $crate::abi::Args) -> Self {
                // SAFETY: the host has met the contract of this kind.
                unsafe { $body }
            }
        }
    };
}
pub(crate) use param;

/// A value of `How` that keeps the impls for plain data apart from those for references.
pub enum ByValue {}
/// A value of `How` that keeps the impls for atomics and cells apart from those for plain data.
pub enum Interior {}

param!(impl[T: Pod] ByValue => T, Value of T, [Part::value::<T>()], |args| args.value());
param!(impl[] () => bool, Bool of bool, [Part::value::<bool>()], |args| args.value());
param!(impl[] () => char, Char of char, [Part::value::<char>()], |args| args.value());
param!(impl[T: Pod] () => *const T, ConstPointer of T, [Part::POINTER], |args| args.pointer());
param!(impl[T: Pod] () => *mut T, MutPointer of T, [Part::POINTER], |args| args.pointer());
param!(impl[T: Pod] () => &'k T, Reference of T, [Part::read_only::<T>()], |args| &*args.pointer());
param!(
    impl[T: Pod] () => &'k [T],
    Slice of T,
    [Part::read_only::<T>(), Part::USIZE],
    |args| core::slice::from_raw_parts(args.pointer(), args.value())
);
param!(
    impl[A: Mutable] Interior => &'k A,
    MutableReference of A::Value,
    [Part::POINTER],
    |args| &*args.pointer()
);
param!(
    impl[A: Mutable] Interior => &'k [A],
    MutableSlice of A::Value,
    [Part::POINTER, Part::USIZE],
    |args| core::slice::from_raw_parts(args.pointer(), args.value())
);
