//! Traits that exist to ask about bytemuck's, or to give a better error than rustc's own.

use core::marker::PhantomData;

/// [`bytemuck::Pod`], for a call that a `DeviceCopy` type is not enough for. It has that trait's name, since
/// errors and signatures show it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must be `Pod` for this",
    label = "this could make a value that is not valid for the type",
    note = "zeros, unwritten memory, casts, cells and statics need a type that is valid with any bytes: numbers, or a `#[repr(C)]` struct of them with `#[derive(Pod)]`",
    note = "for any other `DeviceCopy` type, make a buffer with `filled` or `upload`, and write it through a `Disjoint` view"
)]
pub trait Pod: bytemuck::Pod {}

#[diagnostic::do_not_recommend]
impl<T: bytemuck::Pod> Pod for T {}

/// Derives that do not go together each implement this, so that the first error is at the type.
pub trait OneDeriveIsEnough {}

/// With [`IsNot`] in scope, `Is::<T>::POD` says whether a concrete type is `Pod`.
pub struct Is<T>(PhantomData<T>);

impl<T: bytemuck::Pod> Is<T> {
    /// It is.
    pub const POD: bool = true;
}

impl<T: bytemuck::NoUninit> Is<T> {
    /// It is.
    pub const NO_UNINIT: bool = true;
}

/// Has the answers that rustc finds if [`Is`] has none of its own.
pub trait IsNot {
    /// It is not.
    const POD: bool = false;
    /// It is not.
    const NO_UNINIT: bool = false;
}

impl<T> IsNot for Is<T> {}
