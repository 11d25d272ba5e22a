//! Which types have no pointers, and how each is laid out.
//!
//! One trait cannot be implemented both for every `Pod` type and for tuples, since bytemuck might make a
//! tuple `Pod` one day. So the traits here have a parameter `How`, which keeps their impls apart and which
//! rustc infers. For that to work, no type may have two ways: `[f32; 3]` is only [`AsPod`], and
//! `[bool; 3]` only [`ByParts`].

use core::cmp::Ordering;
use core::marker::PhantomData;
use core::mem::{MaybeUninit, offset_of};

use bytemuck::{Pod, PodInOption};

use super::element::{Deep, Depth, Generic, Opaque, Shallow};
use super::{Content, Element, Field, Kind};

/// The `How` of a `Pod` type.
pub enum AsPod {}
/// The `How` of `bool` and `char`.
pub enum AsScalar {}
/// The `How` of `NonZero`, of which an `Option` is `Pod`.
pub enum AsNonZero {}
/// The `How` of a [`Value`] that derives both `DeviceCopy` and bytemuck's `NoUninit`.
pub enum AsNoUninit {}
/// The `How` of any other type.
pub struct ByParts<How>(PhantomData<How>);

/// A type that is passed as its bytes, and is not a reference or a view. This looks no deeper than it must
/// to tell, so it holds of `(T, u32)` for a type parameter `T`.
pub trait Value<How>: Copy + 'static {
    /// The kind of a parameter of this type.
    const KIND: Kind = Kind::Value;
}

/// A [`Value`] that has parts. A type that is `Pod` or `NoUninit` as well says so, which hides this impl
/// wherever those traits give the type another way.
///
/// # Safety
/// The type must not be a kernel parameter in any other way.
pub unsafe trait Compound<How, const IS_POD: bool = false, const IS_NO_UNINIT: bool = false>:
    Copy + 'static
{
}

/// A type without pointers. The `Pod` types in it are described to the depth `D`.
///
/// # Safety
/// The description must be true.
pub unsafe trait Layout<How, D>: Copy + 'static {
    /// The description.
    const ELEMENT: Element;
    /// Some value, which is the same in every build.
    const SAMPLE: Self;
}

/// The [`Layout`] of a [`Compound`].
///
/// # Safety
/// As for that.
pub unsafe trait Composite<How, D, const IS_POD: bool = false>: Sized {
    /// The description.
    const ELEMENT: Element;
    /// Some value.
    const SAMPLE: Self;
}

/// What `derive(DeviceCopy)` asks of a field. It has the public trait's name, since errors show it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to the GPU",
    label = "a field of a `DeviceCopy` type must be `DeviceCopy` too",
    note = "if this is a type of your own, give it `#[derive(Clone, Copy, DeviceCopy)]`",
    note = "a reference or a pointer means nothing on the other side: store an index, or make a struct of slices with `#[derive(KernelParam)]`"
)]
pub trait DeviceCopy<How> {
    /// [`Layout::SAMPLE`].
    const SAMPLE: Self;
}

#[diagnostic::do_not_recommend]
impl<T: Layout<How, Opaque>, How> DeviceCopy<How> for T {
    const SAMPLE: Self = T::SAMPLE;
}

/// A [`Layout`]; or, at the depth `Generic`, any type that may turn out to have one.
pub trait Described<How, D> {
    /// The description.
    const ELEMENT: Element;
}

impl<T: Copy + 'static> Described<(), Generic> for T {
    const ELEMENT: Element = Element::of::<T>();
}

macro_rules! described {
    ($($depth:ty),*) => {$(
        impl<T: Layout<How, $depth>, How> Described<How, $depth> for T {
            const ELEMENT: Element = T::ELEMENT;
        }
    )*};
}
described!(Deep, Shallow, Opaque);

/// A value that has `byte` in every place.
///
/// # Safety
/// That must be a valid `T`.
const unsafe fn filled<T>(byte: u8) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the caller's promise.
    unsafe {
        value.as_mut_ptr().write_bytes(byte, 1);
        value.assume_init()
    }
}

impl<T: Pod> Value<AsPod> for T {}

// SAFETY: any bytes are a valid `T`.
unsafe impl<T: Pod, D: Depth<T>> Layout<AsPod, D> for T {
    const ELEMENT: Element = Element { content: Content::Plain, ..D::ELEMENT };
    // SAFETY: as above.
    const SAMPLE: Self = unsafe { filled(0) };
}

impl<T: PodInOption> Value<AsNonZero> for T {}

// SAFETY: any bytes are a valid `Option<T>`, and only zeros are `None`.
unsafe impl<T: PodInOption, D> Layout<AsNonZero, D> for T {
    const ELEMENT: Element = Element::restricted::<T>(&[]);
    // SAFETY: as above.
    const SAMPLE: Self = unsafe { filled(1) };
}

macro_rules! scalars {
    ($($type:ty: $kind:ident = $sample:expr),*) => {$(
        impl Value<AsScalar> for $type {
            const KIND: Kind = Kind::$kind;
        }

        // SAFETY: the type's name says all about it.
        unsafe impl<D> Layout<AsScalar, D> for $type {
            const ELEMENT: Element = Element { content: Content::Plain, ..Element::of::<Self>() };
            const SAMPLE: Self = $sample;
        }
    )*};
}
scalars!(bool: Bool = false, char: Char = '\0');

impl<T: Compound<How>, How> Value<ByParts<How>> for T {}
impl<T: Compound<(), false, true>> Value<AsNoUninit> for T {}

// SAFETY: `Composite` makes the same promise.
unsafe impl<T: Composite<How, D> + Copy + 'static, How, D> Layout<ByParts<How>, D> for T {
    const ELEMENT: Element = T::ELEMENT;
    const SAMPLE: Self = T::SAMPLE;
}

/// How far into `whole` its `field` starts.
pub const fn offset<T, F>(whole: &T, field: &F) -> usize {
    let (whole, field) = (core::ptr::from_ref(whole), core::ptr::from_ref(field));
    // SAFETY: a constant does not compile unless the two are in one object.
    unsafe { field.byte_offset_from_unsigned(whole) }
}

/// The sizes that the sample of an enum can have. It takes the first that is enough.
pub const SAMPLE_BYTES: [usize; 4] = [64, 512, 4096, 1 << 16];

/// The first `N` bytes of `value`. A generic constant may not refer to a `T`, which could hold a cell, nor
/// have an array of its size.
pub const fn bytes_of<T: Copy, const N: usize>(value: T) -> [MaybeUninit<u8>; N] {
    assert!(size_of::<T>() <= SAMPLE_BYTES[3], "an enum of over 64 KB cannot be copied to the GPU");
    let mut bytes = [MaybeUninit::uninit(); N];
    let count = if size_of::<T>() < N { size_of::<T>() } else { N };
    // SAFETY: both have this many bytes.
    unsafe { bytes.as_mut_ptr().copy_from_nonoverlapping((&raw const value).cast(), count) };
    bytes
}

/// The [`Field`] for a variant of `Self`. Each of its fields comes with a name for a variable, a sample and
/// a description.
#[doc(hidden)]
#[macro_export]
macro_rules! __variant {
    ($name:expr, $variant:ident { $($text:literal $member:tt $local:ident: $sample:expr, $element:expr;)* }) => {
        $crate::abi::Field {
            name: $name,
            offset: 0,
            element: $crate::abi::Element {
                sample: $crate::__variant!(@sample [0 1 2] 3, Self::$variant { $($member: $sample),* }),
                ..$crate::abi::Element::restricted::<Self>(&const {
                    let __warpsmith_whole = &Self::$variant { $($member: $sample),* };
                    match __warpsmith_whole {
                        Self::$variant { $($member: $local),* } => [$($crate::abi::Field {
                            name: $text,
                            offset: $crate::abi::offset(__warpsmith_whole, $local),
                            element: $element,
                        }),*],
                        _ => ::core::unreachable!(),
                    }
                })
            },
        }
    };
    (@sample [$($size:literal)*] $last:literal, $value:expr) => {
        $(if ::core::mem::size_of::<Self>() <= $crate::abi::SAMPLE_BYTES[$size] {
            $crate::__variant!(@bytes $size, $value)
        } else)* {
            $crate::__variant!(@bytes $last, $value)
        }
    };
    (@bytes $size:literal, $value:expr) => {
        &const { $crate::abi::bytes_of::<Self, { $crate::abi::SAMPLE_BYTES[$size] }>($value) }
    };
}

/// Implements the traits for an `Option` of each listed way.
macro_rules! options {
    ($([$($inner:ident)?] $how:ty),*) => {$(
        // SAFETY: only an `Option` of a slice or a view is a parameter in another way.
        unsafe impl<T: Value<$how>, $($inner)?> Compound<$how> for Option<T> {}

        // SAFETY: rustc lays out the samples.
        unsafe impl<T: Layout<$how, D>, D, $($inner)?> Composite<$how, D> for Option<T> {
            const ELEMENT: Element = Element::restricted::<Self>(&const { [
                __variant!("None", None {}),
                __variant!("Some", Some { "0" 0 value: T::SAMPLE, T::ELEMENT; }),
            ] });
            const SAMPLE: Self = None;
        }
    )*};
}
options!([] AsPod, [] AsScalar, [] AsNoUninit, [How] ByParts<How>);

/// Implements the traits for an array of each listed way.
macro_rules! arrays {
    ($([$($inner:ident)?] $how:ty),*) => {$(
        // SAFETY: an array is a parameter in no other way.
        unsafe impl<T: Value<$how>, const N: usize, $($inner)?> Compound<$how> for [T; N] {}

        // SAFETY: an array holds only its elements, and its name says how many.
        unsafe impl<T: Layout<$how, D>, const N: usize, D, $($inner)?> Composite<$how, D> for [T; N] {
            const ELEMENT: Element = Element::restricted::<Self>(T::ELEMENT.fields);
            const SAMPLE: Self = [T::SAMPLE; N];
        }
    )*};
}
arrays!([] AsScalar, [] AsNoUninit, [] AsNonZero, [How] ByParts<How>);

// SAFETY: a `Result` is a parameter in no other way.
unsafe impl<T: Copy + 'static, E: Copy + 'static> Compound<()> for Result<T, E> {}

// SAFETY: rustc lays out the samples.
unsafe impl<T: Layout<A, D>, E: Layout<B, D>, A, B, D> Composite<(A, B), D> for Result<T, E> {
    const ELEMENT: Element = Element::restricted::<Self>(
        &const {
            [
                __variant!("Ok", Ok { "0" 0 value: T::SAMPLE, T::ELEMENT; }),
                __variant!("Err", Err { "0" 0 value: E::SAMPLE, E::ELEMENT; }),
            ]
        },
    );
    const SAMPLE: Self = Ok(T::SAMPLE);
}

// SAFETY: an `Ordering` is a parameter in no other way.
unsafe impl Compound<()> for Ordering {}

// SAFETY: `core` fixes its three values.
unsafe impl<D> Composite<(), D> for Ordering {
    const ELEMENT: Element = Element::restricted::<Self>(&[]);
    const SAMPLE: Self = Self::Equal;
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $index:tt $type:ident $how:ident $($rest:tt)*) => {
        tuples!(@ $($done)* $index $type $how);
        tuples!([$($done)* $index $type $how] $($rest)*);
    };
    (@ $($index:tt $type:ident $how:ident)*) => {
        // SAFETY: a tuple is a parameter in no other way.
        unsafe impl<$($type: Copy + 'static),*> Compound<()> for ($($type,)*) {}

        // SAFETY: rustc gives the offsets.
        unsafe impl<$($type: Layout<$how, D>, $how,)* D> Composite<($($how,)*), D> for ($($type,)*) {
            const ELEMENT: Element = Element::restricted::<Self>(&[$(Field {
                name: stringify!($index),
                offset: offset_of!(Self, $index),
                element: $type::ELEMENT,
            }),*]);
            const SAMPLE: Self = ($($type::SAMPLE,)*);
        }

        // SAFETY: no field has a pointer.
        #[cfg(target_arch = "nvptx64")]
        unsafe impl<$($type: crate::DeviceCopy),*> crate::DeviceCopy for ($($type,)*) {}
    };
}
tuples!([] 0 T0 H0 1 T1 H1 2 T2 H2 3 T3 H3 4 T4 H4 5 T5 H5 6 T6 H6 7 T7 H7 8 T8 H8 9 T9 H9 10 T10 H10 11 T11 H11);
