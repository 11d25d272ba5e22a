//! Builds each Rust parameter from its *parts*: the PTX parameters that stand for it, such as a
//! slice's pointer and length.

use core::cell::Cell;
use core::marker::PhantomData;

use bytemuck::Pod;

use super::element::{Generic, Opaque};
use super::{Described, Element, Kind, ParamInfo, Part, Value};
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

/// A type that a kernel can take, with its elements described to the depth `D`. `How` is inferred, and
/// only keeps the impls apart.
///
/// # Safety
/// `from_args` must take exactly the parts in `INFO`, and the result must not outlive `'k`.
pub unsafe trait Param<'k, How, D>: Sized {
    /// The description, without a name.
    const INFO: ParamInfo;

    /// # Safety
    /// The next parts must meet the contract of its kind, and each thread may take them only once.
    unsafe fn from_args(args: &'k Args) -> Self;
}

/// A type that a kernel can take: data, a slice, a view, or a struct of these that
/// [derives](macro@crate::KernelParam) this trait.
///
/// rustc infers `How`. `IS_GENERIC` is for a type with type parameters, whose instances are checked later.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel parameter",
    note = "give a struct or enum of data `#[derive(Clone, Copy, DeviceCopy)]`, and a struct of slices and views `#[derive(KernelParam)]`",
    note = "pass data by value, read a buffer as `&[T]`, and write one as `Disjoint<T>`, `&[Atomic<T>]` or `&[Cell<T>]`; an `Option` may hold data, a slice, a `View`, a `Disjoint` or a `DisjointView`",
    note = "the elements of a `Vec` are in the host's memory, so upload them to a buffer",
    note = "write the bound `DeviceCopy` or `Pod` on each type parameter; it must be `Pod` if a struct of parameters holds a value of that type",
    note = "the elements of `Cell`, `Chunks` and `Shared` must be `Pod`, since a race or zeros could make any other value invalid; in shared memory, `UninitShared` takes the rest"
)]
pub trait KernelParam<How, const IS_GENERIC: bool = false> {
    #[doc(hidden)]
    const CHECKED: () = ();
}

#[diagnostic::do_not_recommend]
impl<'k, P: Param<'k, How, Opaque>, How> KernelParam<How> for P {}

#[diagnostic::do_not_recommend]
impl<'k, P: Param<'k, How, Generic>, How> KernelParam<How, true> for P {}

/// Checks the type that a generic parameter has in one instance.
pub fn instance_takes<P: KernelParam<How>, How>(_: PhantomData<P>) {}

/// A shared array of fixed size, which the host does not pass.
///
/// # Safety
/// As for [`Param`].
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a shared array",
    note = "write `Shared<[T; N]>` for a fixed size, or `Shared<[T]>` for a size given at launch",
    note = "`Shared` starts as zeros, so its elements must be `Pod`; `UninitShared` takes any `DeviceCopy` type, and starts with the values that you give it"
)]
pub unsafe trait StaticShared<'k> {
    /// The array.
    type Array;
    /// The description, without a name.
    const INFO: ParamInfo = ParamInfo::new(
        "",
        Kind::StaticShared,
        &[Part::static_shared::<Self::Array>()],
        0,
        Element::of::<Self::Array>(),
    );

    /// # Safety
    /// As for [`Param::from_args`].
    unsafe fn from_args(args: &'k Args) -> Self;
}

/// Describes a closure. The compiler checks what it captures, and adds parts for that.
pub const fn describe_closure<F>() -> ParamInfo {
    ParamInfo::new("", Kind::Closure, &const { [Part::value::<F>()] }, 0, Element::of::<F>())
}

/// Describes a value whose type is a type parameter. Each instance is checked on its own.
pub const fn describe_value<T: crate::DeviceCopy>() -> ParamInfo {
    ParamInfo::new("", Kind::Value, &const { [Part::value::<T>()] }, 0, Element::of::<T>())
}

/// # Safety
/// The next part must be a `T` of which each thread may have a copy.
#[inline(always)]
pub unsafe fn claim_value<T>(args: &Args) -> T {
    // SAFETY: the caller's promise.
    unsafe { args.value() }
}

/// Implements [`Param`]. The body takes the parts in order, in an unsafe context.
///
/// An element that follows `of any` need not be data, since nothing crosses in it.
macro_rules! param {
    (
        impl[$($generics:tt)*] $how:ty => $type:ty,
        $kind:ident $(($rank:expr))? of any $element:ty,
        $($rest:tt)*
    ) => {
        $crate::abi::param!(
            @[$($generics)*, Depth: $crate::abi::Depth<$element>] [] $how => $type,
            $crate::abi::Kind::$kind, [$($rank,)? 0][0], Depth::ELEMENT, $($rest)*
        );
    };
    (
        impl[$($generics:tt)*] $how:ty => $type:ty,
        $kind:ident $(($rank:expr))? of $element:ty,
        $($rest:tt)*
    ) => {
        $crate::abi::param!(
            @[$($generics)*, Inner, Depth] [$element: $crate::abi::Described<Inner, Depth>]
            ($how, Inner) => $type,
            $crate::abi::Kind::$kind, [$($rank,)? 0][0],
            <$element as $crate::abi::Described<Inner, Depth>>::ELEMENT, $($rest)*
        );
    };
    (
        @[$($generics:tt)*] [$($bounds:tt)*] $how:ty => $type:ty,
        $kind:expr, $rank:expr, $element:expr, $parts:expr,
        |$args:ident| $body:expr
    ) => {
        // SAFETY: the body takes the parts that are listed beside it, and borrows for `'k`.
        #[diagnostic::do_not_recommend]
        unsafe impl<'k, $($generics)*> $crate::abi::Param<'k, $how, Depth> for $type where $($bounds)* {
            const INFO: $crate::abi::ParamInfo =
                $crate::abi::ParamInfo::new("", $kind, const { $parts }, $rank, $element);

            #[inline(always)]
            unsafe fn from_args($args: &'k $crate::abi::Args) -> Self {
                // SAFETY: the host has met the contract of this kind.
                unsafe { $body }
            }
        }
    };
}
pub(crate) use param;

/// A value of `How` that keeps the impl for data apart from those for references.
pub struct ByValue<How>(PhantomData<How>);
/// A value of `How` that keeps the impls for atomics and cells apart from those for data.
pub enum Interior {}
/// A value of `How` that keeps the impls for structs of parameters apart from all others.
pub struct Members<How>(PhantomData<How>);

param!(
    @[T: Value<How> + Described<Inner, Depth>, How, Inner, Depth] [] ByValue<(How, Inner)> => T,
    T::KIND, 0, T::ELEMENT, &[Part::value::<T>()],
    |args| args.value()
);

/// Nothing implements this. It gives every type a second impl to fail, since rustc would otherwise settle on
/// the `How` of the one above, and print it in the error.
pub trait Decoy {}

param!(impl[T: Decoy] &'static dyn Decoy => T, Value of T, &[], |args| args.value());
param!(impl[T: Pod] () => *const T, ConstPointer of T, &[Part::POINTER], |args| args.pointer());
param!(impl[T: Pod] () => *mut T, MutPointer of T, &[Part::POINTER], |args| args.pointer());
param!(impl[T: Copy] () => &'k T, Reference of T, &[Part::read_only::<T>()], |args| &*args.pointer());
param!(
    impl[T: Copy] () => &'k [T],
    Slice of T,
    &[Part::read_only::<T>(), Part::USIZE],
    |args| core::slice::from_raw_parts(args.pointer(), args.value())
);
param!(
    impl[A: Mutable] Interior => &'k A,
    MutableReference of A::Value,
    &[Part::POINTER],
    |args| &*args.pointer()
);
param!(
    impl[A: Mutable] Interior => &'k [A],
    MutableSlice of A::Value,
    &[Part::POINTER, Part::USIZE],
    |args| core::slice::from_raw_parts(args.pointer(), args.value())
);

/// A parameter that may be in an `Option`. For `None`, the host passes an empty one.
///
/// # Safety
/// Its parts must be a pointer and then counts, and it must be valid when they are all 0.
pub unsafe trait Optional {}

// SAFETY: its count is its length.
unsafe impl<T> Optional for &[T] {}

// SAFETY: it takes the flag, and then the parts of `P`.
#[diagnostic::do_not_recommend]
unsafe impl<'k, P: Optional + Param<'k, How, D>, How, D> Param<'k, Members<How>, D> for Option<P> {
    const INFO: ParamInfo =
        ParamInfo::of_members(&[<bool as Param<'k, _, Opaque>>::INFO.named("is_some"), P::INFO]);

    #[inline(always)]
    unsafe fn from_args(args: &'k Args) -> Self {
        // SAFETY: the caller's promise.
        unsafe { args.value::<bool>().then_some(P::from_args(args)) }
    }
}
