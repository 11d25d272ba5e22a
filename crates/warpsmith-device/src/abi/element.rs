//! Describes a type field by field, so that the runtime can tell whether the host's build of it
//! and the GPU's are the same.
//!
//! `Pod` is bytemuck's trait, so it cannot carry a description, and many types that are `Pod` have
//! none. Our derive implements [`Fields`] beside it. Stable Rust can ask whether a type implements
//! a trait only where the type is concrete, so the macros ask there, through a [`Probe`].

use core::marker::{PhantomData, PhantomPinned};
use core::mem::ManuallyDrop;
use core::num::Wrapping;
use core::ops::Deref;

use super::{Element, Field, Param};
use crate::tensor::Tile;

/// Describes `T` as deeply as a probe found possible. The function is never called: it lets a
/// constant use the type of `Probe::deepest`, which is all that matters of its result.
pub const fn probed<T, D: Depth<T>>(_: fn() -> Probe<T, D>) -> Element {
    D::ELEMENT
}

/// A type whose fields are known. Those whose types depend on a type parameter cannot be probed,
/// so they are described to the depth `D`.
pub trait Fields<D> {
    /// What goes in [`Element::fields`].
    const FIELDS: &'static [Field] = &[];
}

/// A depth to which `T` can be described.
pub trait Depth<T> {
    /// The description.
    const ELEMENT: Element;
}

/// Describes the fields of a type and those of its type arguments, as for `Pair<Body>`.
pub enum Deep {}
/// Describes only a type's own fields, as for `Pair<glam::Vec3>`.
pub enum Shallow {}
/// Describes no fields, as for `glam::Vec3`.
pub enum Opaque {}

impl<T: Fields<Deep>> Depth<T> for Deep {
    const ELEMENT: Element = Element { fields: T::FIELDS, ..Element::of::<T>() };
}

impl<T: Fields<Opaque>> Depth<T> for Shallow {
    const ELEMENT: Element = Element { fields: T::FIELDS, ..Element::of::<T>() };
}

impl<T> Depth<T> for Opaque {
    const ELEMENT: Element = Element::of::<T>();
}

/// Finds the greatest depth to which `T` can be described. Where [`deepest`](Self::deepest) does
/// not exist for one depth, method lookup goes on through `Deref` to the next.
pub struct Probe<T, D>(PhantomData<fn(T, D)>);

/// Starts a probe of `T`.
pub fn probe<T>() -> Probe<T, Deep> {
    Probe(PhantomData)
}

/// Starts a probe of the type of a parameter's value or elements.
pub fn probe_param<'k, P: Param<'k, How>, How>(_: PhantomData<P>) -> Probe<P::Element, Deep> {
    probe()
}

impl<T, D: Depth<T>> Probe<T, D> {
    /// Ends the probe at this depth.
    pub fn deepest(&self) -> Self {
        Self(PhantomData)
    }
}

impl<T> Deref for Probe<T, Deep> {
    type Target = Probe<T, Shallow>;

    fn deref(&self) -> &Self::Target {
        &Probe(PhantomData)
    }
}

impl<T> Deref for Probe<T, Shallow> {
    type Target = Probe<T, Opaque>;

    fn deref(&self) -> &Self::Target {
        &Probe(PhantomData)
    }
}

/// Implements [`Fields`] for types that their names describe in full.
macro_rules! without_fields {
    ($($type:ty),*) => {$(impl<D> Fields<D> for $type {})*};
}
without_fields!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
without_fields!(f32, f64, half::f16, half::bf16, (), PhantomPinned);
impl<D, T: ?Sized> Fields<D> for PhantomData<T> {}

/// Implements [`Fields`] for types that hold only `T`s, and whose names say how many.
macro_rules! with_the_fields_of_t {
    ($([$($constant:ident),*] $type:ty),*) => {$(
        impl<D, T: Fields<D>, $(const $constant: usize),*> Fields<D> for $type {
            const FIELDS: &'static [Field] = T::FIELDS;
        }
    )*};
}
with_the_fields_of_t!([N] [T; N], [R, C] Tile<T, R, C>, [] Wrapping<T>, [] ManuallyDrop<T>);
