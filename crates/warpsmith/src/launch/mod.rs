//! Kernels, and the shape and arguments of a launch.

mod arg;
mod arity;
mod binder;
mod choice;
mod closure;
mod dim;
pub mod dynamic;
mod entry;
mod explain;
mod guard_text;
mod kernel;
mod members;
#[cfg(feature = "emulator")]
mod native;
mod output;
mod raw;
mod shape;
mod tensor;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub use arg::{Arg, SharedLen};
pub(crate) use binder::MAX_PARTS;
use binder::{Binder, Pointer};
pub(crate) use choice::Guarded;
pub use dim::Extents;
pub(crate) use entry::LazyEntry;
pub use explain::EntryTaken;
pub(crate) use explain::report_only_entry;
pub use kernel::Kernel;
pub use raw::{Raw, RawArg};
pub(crate) use shape::BlockRules;
use shape::{Request, Size};

use crate::Stream;
use crate::module::Prepared;

/// A kernel with the shape and stream of a launch. `launch` takes one [`Arg`] for each of the
/// kernel's parameters, and can be called any number of times.
///
/// It returns as soon as the work is queued. A panic or fault comes back from a later call that
/// waits for the stream.
#[must_use = "nothing runs until `launch` is called"]
pub struct Launch<'k, P, S> {
    kernel: &'k Arc<Prepared>,
    stream: &'k Stream,
    request: Request,
    signature: PhantomData<Signature<P, S>>,
}

/// Invariant, so that no coercion changes what a launch accepts.
type Signature<P, S> = fn(P, S) -> (P, S);

impl<'k, P, S> Launch<'k, P, S> {
    /// Uses enough blocks to give at least this many threads along each axis, x first: for a
    /// matrix, `(columns, rows)`. An extent of 0 launches nothing.
    pub fn cover(self, threads: impl Extents) -> Self {
        self.size(true, threads)
    }

    /// Uses this many blocks along each axis. An extent of 0 launches nothing.
    #[doc(alias = "gridDim")]
    pub fn grid(self, blocks: impl Extents) -> Self {
        self.size(false, blocks)
    }

    fn size(mut self, in_threads: bool, extents: impl Extents) -> Self {
        let (dimensions, extents) = extents.extents();
        self.request.size = Some(Size { in_threads, dimensions, extents });
        self
    }

    /// Uses this many threads along each axis of a block.
    ///
    /// The default is the block that the kernel declares. Otherwise it is 256, 16×16 or 8×8×4, by
    /// the number of extents given to `cover` or `grid`, and halved until the kernel allows it.
    #[doc(alias = "blockDim")]
    pub fn block(mut self, threads: impl Extents) -> Self {
        self.request.block = Some(threads.extents().1);
        self
    }

    /// Uses this stream, and not the device's default one.
    pub fn stream(self, stream: &'k Stream) -> Self {
        Self { stream, ..self }
    }
}

impl<P, S> Clone for Launch<'_, P, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, S> Copy for Launch<'_, P, S> {}

impl<P, S> fmt::Debug for Launch<'_, P, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &self.kernel.spec.path)
            .field("stream", self.stream)
            .field("shape", &self.request)
            .finish()
    }
}
