//! What the code that the macros write refers to, and what the runtime reads of it. It is not for
//! users, and not stable.

mod element;
pub mod foreign;
mod param;

use core::marker::PhantomData;

pub use warpsmith_abi::description::*;
pub use warpsmith_abi::{Kind, Part, symbol};

pub use self::element::{Depth, Fields, probe, probe_param, probed};
pub(crate) use self::param::param;
pub use self::param::{Args, Param, StaticShared, claim, claim_shared, describe, describe_shared};
pub use crate::print::print;

/// What the host must know to find a static in a manifest, and to check it.
#[derive(Debug)]
pub struct StaticInfo {
    /// The manifest's `path`.
    pub path: &'static str,
    /// The type that the host reads and writes.
    pub element: Element,
}

/// A `#[constant]` or `#[global]` static, as the host sees it.
#[cfg(not(target_arch = "nvptx64"))]
pub trait Symbol: crate::statics::Sealed {
    /// What the host reads and writes.
    type Value: bytemuck::Pod;
    /// Whether it is in constant memory.
    const CONSTANT: bool;
    /// Its path and type.
    fn info(&self) -> &'static StaticInfo;
}

/// The argument of the function that stands for a kernel. Its lifetime gives the elided lifetimes
/// of the kernel's parameters a meaning in the return type.
#[derive(Debug, Default)]
pub struct Query<'a>(PhantomData<&'a ()>);

/// Marks a kernel that is safe to launch.
#[derive(Debug)]
pub enum Safe {}

/// Marks a kernel that is an `unsafe fn`.
#[derive(Debug)]
pub enum Unsafe {}

/// A kernel whose host-passed parameters have the types in the tuple `Params`.
pub struct Entry<Params, Safety> {
    instances: &'static [&'static KernelInfo],
    chosen: Option<usize>,
    // The type is invariant, so that no coercion changes the arguments that the host must pass.
    signature: PhantomData<fn(Params, Safety) -> Params>,
}

impl<Params, Safety> Entry<Params, Safety> {
    /// # Safety
    /// `instances[chosen]` must describe a kernel with this signature.
    pub const unsafe fn new(
        instances: &'static [&'static KernelInfo],
        chosen: Option<usize>,
    ) -> Self {
        Self { instances, chosen, signature: PhantomData }
    }

    /// The kernel; or, when the generic arguments match no listed instance, all that are listed.
    pub fn info(&self) -> Result<&'static KernelInfo, &'static [&'static KernelInfo]> {
        self.chosen.map(|index| self.instances[index]).ok_or(self.instances)
    }
}

/// Asks for the innermost loop around this call to be unrolled `count` times, or fully for 0.
#[inline(always)]
pub fn unroll(count: usize) {
    crate::sys::unroll(count);
}
