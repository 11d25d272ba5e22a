//! Launches whose arguments are typed at run time, for hosts that do not have the kernels' Rust types.
//!
//! The manifest in the PTX describes each kernel. A launch checks its [`Value`]s against that for all that
//! rustc checks in a typed launch: kinds, element types and layouts, shapes, alignment, and that nothing
//! written overlaps another argument. So a safe kernel stays safe.
//!
//! ```no_run
//! use warpsmith::dynamic::{Array, Signature, Type, Value};
//!
//! # fn run(kernels: &warpsmith::Module, ptx: &str) -> warpsmith::Result<()> {
//! for signature in Signature::list(ptx)? {
//!     println!("{signature}");
//! }
//! let (device, float) = (kernels.device(), Type::scalar("f32").unwrap());
//! let (x, mut y) = (device.upload(&[1.0f32, 2.0])?, device.zeros::<f32>(2)?);
//! kernels.get_dynamic("saxpy")?.cover(2).launch(&[
//!     Value::Float(2.0),
//!     Value::Array(Array::new(&x, float.clone(), &[2], None)?),
//!     Value::Array(Array::new_mut(&mut y, float, &[2], None)?),
//! ])
//! # }
//! ```
//!
//! The manifest does not say which fields are private. So a value is valid for its type's layout, but need not be one that
//! the type's constructors would make. A kernel whose `unsafe` code relies on that must itself be `unsafe`.
//!
//! The manual's page on Python says which arrays suit which parameter.

mod array;
mod check;
mod choose;
mod decode;
mod encode;
mod items;
mod overlap;
mod placement;
mod repeat;
mod signature;
mod staging;
mod submit;
mod type_names;
mod types;
mod value;

pub use array::{Array, Place};
#[doc(hidden)]
pub use repeat::{Movable, Repeatable};
pub(crate) use signature::path_ends_with;
pub use signature::{Parameter, Signature};
pub use types::Type;
pub use value::{Texture, Value};

use super::{Kernel, Launch};
use crate::{Error, Module, Result, Safe, Unsafe};

/// Stands for the parameters of a kernel from [`Module::get_dynamic`].
#[derive(Debug)]
pub enum Dynamic {}

impl Module {
    /// Finds a safe kernel by its [symbol](Signature::symbol), for launches that are checked at run time.
    pub fn get_dynamic(&self, symbol: &str) -> Result<Kernel<Dynamic, Safe>> {
        let kernel = self.prepare_dynamic(symbol)?;
        if kernel.spec.is_unsafe {
            return Err(kernel.refuse("it is an `unsafe fn`; use `get_dynamic_unsafe`".into()));
        }
        Ok(Kernel::new(kernel))
    }

    /// As [`get_dynamic`](Self::get_dynamic), for a kernel that may be an `unsafe fn`.
    pub fn get_dynamic_unsafe(&self, symbol: &str) -> Result<Kernel<Dynamic, Unsafe>> {
        self.prepare_dynamic(symbol).map(Kernel::new)
    }
}

impl Launch<'_, Dynamic, Safe> {
    /// Checks the launch and queues it. There is one argument for each of the kernel's
    /// [parameters](Signature::parameters).
    ///
    /// If an array is in the [host's memory](Place::Host), the call waits for the kernel.
    pub fn launch(&self, arguments: &[Value<'_>]) -> Result<()> {
        // SAFETY: the kernel is safe.
        unsafe { submit::launch(self, arguments) }
    }
}

impl Launch<'_, Dynamic, Unsafe> {
    /// Checks the launch and queues it, as for a safe kernel.
    ///
    /// # Safety
    /// The kernel's own contract must hold for this shape and these arguments, and at every replay if the launch
    /// is captured. It may write only through the parameters that [are written](Parameter::is_written).
    pub unsafe fn launch(&self, arguments: &[Value<'_>]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { submit::launch(self, arguments) }
    }
}

/// Why a value is refused. The text names the parameter.
enum Wrong {
    /// The kind or the type is wrong, so another instance of a generic kernel may take the value.
    Type(String),
    /// The type is right, but not the shape, the place or the magnitude.
    Value(String),
}

impl Wrong {
    /// The error of a launch of this `kernel`.
    #[cold]
    fn in_launch(self, kernel: &str) -> Error {
        match self {
            Self::Type(reason) => {
                Error::WrongType { reason: format!("cannot launch `{kernel}`: {reason}") }
            }
            Self::Value(reason) => Error::InvalidLaunch { kernel: kernel.into(), reason },
        }
    }
}

impl From<Wrong> for Error {
    fn from(wrong: Wrong) -> Self {
        match wrong {
            Wrong::Type(reason) => Self::WrongType { reason },
            Wrong::Value(reason) => Self::InvalidInput { reason },
        }
    }
}
