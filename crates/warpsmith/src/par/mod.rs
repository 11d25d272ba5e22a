//! rayon's parallel iterators and sorts, on buffers.
//!
//! ```no_run
//! use warpsmith::prelude::*;
//!
//! warpsmith::compile_kernels!();
//!
//! fn main() -> warpsmith::Result<()> {
//!     let device = Device::auto()?;
//!     let (speed, mass) = (device.upload(&[1.0_f32, 2.0])?, device.upload(&[4.0_f32, 0.5])?);
//!     let energy: f32 = speed.par_iter().zip(&mass).map(|(v, m)| 0.5 * m * v * v).sum()?;
//!     assert_eq!(energy, 3.0);
//!     Ok(())
//! }
//! ```
//!
//! A [`ParIter`] starts at [`Buffer::par_iter`](crate::Buffer::par_iter) and the methods beside it, or at
//! [`Device::par_range`](crate::Device::par_range). The call that ends it runs the whole chain as one kernel,
//! which `compile_kernels!` has compiled. Its closures may capture what a kernel's may.
//!
//! Each end waits for its result. Its form that ends in `_on` only queues the work on a stream, which may be
//! a graph's, and leaves the result in a buffer.
//!
//! On the emulator with no checks, a chain runs as native code on rayon.
#![forbid(unsafe_code)]

mod adaptors;
mod chain;
mod collect;
mod folds;
mod reductions;
mod sort;
mod sources;

#[doc(inline)]
pub use warpsmith_algorithms::RadixKey;

pub use self::chain::{Chain, Detach, Indexed};
pub use self::collect::FromParIter;
pub use self::sources::IntoParIter;
use crate::Result;
pub use crate::par_engine::Integer;
use crate::par_engine::{Input, Source};

/// A parallel iterator, whose items and adaptors are those of the [`Chain`] `C`.
///
/// A function that takes any with items of type `f32` has a parameter `ParIter<impl Chain<Item = f32>>`.
#[must_use = "nothing runs until the chain is ended, as by `for_each` or `sum`"]
#[doc(alias = "ParallelIterator")]
pub struct ParIter<'a, C: Chain> {
    /// A mistake, such as lengths that disagree, waits here for the call that ends the chain.
    input: Result<Input<'a, C::Source>>,
    chain: C,
}

/// What the first closure of a chain gets.
type First<C> = <<C as Chain>::Source as Source>::Item;

impl<'a, C: Chain> ParIter<'a, C> {
    /// The input, and a function that gives what the chain makes of an index and its item, if anything.
    #[expect(clippy::type_complexity, reason = "a closure has no name")]
    fn split(self) -> Result<(Input<'a, C::Source>, impl Fn(usize, First<C>) -> Option<C::Item>)> {
        let Self { input, chain } = self;
        Ok((input?, move |index, item| chain.apply(index, item)))
    }
}

impl<C: Chain> std::fmt::Debug for ParIter<'_, C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ParIter")
            .field("len", &self.input.as_ref().map(Input::len))
            .finish_non_exhaustive()
    }
}
