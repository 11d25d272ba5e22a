//! Finds the greatest depth to which a type can be described.
//!
//! Stable Rust can ask whether a type implements a trait only in method lookup, and only where the type is
//! written out. So the macros write `probe::<T>().element()` or `probe::<P>().param()`. Where the method
//! does not exist for one depth, lookup goes on through `Deref` to the next.
//!
//! The last depth, [`Refused`], takes every type. The macros check each type once more, in one place, so
//! that a mistake gets one error and not one for each probe.

use core::marker::PhantomData;
use core::ops::Deref;

use super::element::{Deep, Generic, Opaque, Shallow};
use super::{Args, Described, Element, Param, ParamInfo};

/// A question about `T`, at the depth `D`.
pub struct Probe<T, D>(PhantomData<fn(T, D)>);

/// The answer: `T` is described at the depth `D`, by the impl that `How` picks.
pub struct Found<T, How, D>(PhantomData<fn(T, How, D)>);

/// The depth of a type that cannot cross.
pub enum Refused {}

/// Any depth but `Refused`.
pub trait Accepted {}

/// Starts a probe of `T`.
pub fn probe<T>() -> Probe<T, Deep> {
    Probe(PhantomData)
}

/// Starts a probe of a type that cannot be written out.
pub fn probe_of<T>(_: PhantomData<T>) -> Probe<T, Deep> {
    probe()
}

/// Starts a probe that needs no fields, and so spares rustc the depths that have them.
pub fn probe_briefly<T>() -> Probe<T, Generic> {
    Probe(PhantomData)
}

macro_rules! depths {
    ($($deeper:ident => $next:ident),*) => {$(
        impl Accepted for $deeper {}

        impl<T> Deref for Probe<T, $deeper> {
            type Target = Probe<T, $next>;

            fn deref(&self) -> &Self::Target {
                &Probe(PhantomData)
            }
        }
    )*};
}
depths!(Deep => Shallow, Shallow => Opaque, Opaque => Generic, Generic => Refused);

/// Ends a probe of a value's type.
pub trait ProbeElement<T, How, D> {
    /// Gives the answer.
    fn element(&self) -> Found<T, How, D> {
        Found(PhantomData)
    }
}

impl<T: Described<How, D>, How, D> ProbeElement<T, How, D> for Probe<T, D> {}

/// Ends a probe of a parameter's type.
pub trait ProbeParam<P, How, D> {
    /// Gives the answer.
    fn param(&self) -> Found<P, How, D> {
        Found(PhantomData)
    }
}

impl<'k, P: Param<'k, How, D>, How, D> ProbeParam<P, How, D> for Probe<P, D> {}

/// Describes a type as deeply as a probe found possible. The function is never called: it lets a
/// constant use the type of the answer, which is all that matters of it.
pub const fn probed_element<T: Described<How, D>, How, D>(_: fn() -> Found<T, How, D>) -> Element {
    T::ELEMENT
}

/// As [`probed_element`], for a parameter.
pub const fn probed_param<'k, P: Param<'k, How, D>, How, D>(
    _: fn() -> Found<P, How, D>,
) -> ParamInfo {
    P::INFO
}

/// Builds a parameter. Its parts are the same at every depth but `Refused`.
///
/// # Safety
/// As for [`Param::from_args`].
#[inline(always)]
pub unsafe fn claim<'k, P: Param<'k, How, D>, How, D>(
    args: &'k Args,
    _: impl FnOnce() -> Found<P, How, D> + Copy,
) -> P {
    // SAFETY: the caller's promise.
    unsafe { P::from_args(args) }
}

impl<T> Described<Refused, Refused> for T {
    const ELEMENT: Element = Element::of::<T>();
}

// SAFETY: it makes no value.
#[diagnostic::do_not_recommend]
unsafe impl<'k, P> Param<'k, Refused, Refused> for P {
    const INFO: ParamInfo = ParamInfo::of_members(&[]);

    unsafe fn from_args(_: &'k Args) -> Self {
        unreachable!("rustc has refused this parameter")
    }
}
