//! The contract between the macros, the compiler and the runtime. Not for users, and not stable.
//!
//! The compiler reads the `repr(C)` types here out of the bitcode, by offset.

mod element;
pub mod foreign;
mod param;

use core::marker::PhantomData;

pub use self::element::{Depth, Element, Field, Fields, probe, probe_param};
pub(crate) use self::param::param;
pub use self::param::{Args, Param, Part, StaticShared, claim, claim_shared, kind};
pub use crate::print::print;

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ParamInfo {
    /// Its name in the source.
    pub name: &'static str,
    /// One of [`kind`].
    pub kind: &'static str,
    /// What it is made from.
    pub parts: &'static [Part],
    /// The number of dimensions of a view or texture; otherwise 0.
    pub rank: usize,
    /// The type of the value, or of one element.
    pub element: Element,
}

impl ParamInfo {
    /// Describes a parameter that the host passes. Its element has no fields, since `P` may be
    /// generic here; `#[kernel]` adds them for each instance.
    pub const fn of<'k, P: Param<'k, How>, How>(name: &'static str) -> Self {
        let element = Element::of::<P::Element>();
        Self { name, kind: P::KIND, parts: P::PARTS, rank: P::RANK, element }
    }

    /// Describes a shared array of fixed size.
    pub const fn of_shared<'k, P: StaticShared<'k>>(name: &'static str) -> Self {
        let element = Element::of::<P::Array>();
        Self { name, kind: kind::STATIC_SHARED, parts: P::PARTS, rank: 0, element }
    }
}

/// One kernel, or one instance of a generic kernel.
#[derive(Debug)]
#[repr(C)]
pub struct KernelInfo {
    /// The manifest's `path`.
    pub path: &'static str,
    /// All parameters. The host passes, and the manifest lists, those whose kind is not
    /// [`kind::STATIC_SHARED`].
    pub params: &'static [ParamInfo],
    /// The declared block shape, or zeros.
    pub block: [u32; 3],
    /// The most threads in a block, or 0.
    pub max_threads: u32,
    /// The fewest blocks that must fit on one multiprocessor, or 0.
    pub min_blocks: u32,
    /// 0 for Rust's float rules, 1 for `fma`, 2 for `fast_math`.
    pub floats: u32,
    /// 1 for an `unsafe fn`.
    pub is_unsafe: u32,
    /// The least stack that a thread needs, in bytes, or 0.
    pub stack: u32,
    /// The architecture that it needs, or nothing.
    pub arch: &'static str,
    /// The declared cluster shape, or zeros.
    pub cluster: [u32; 3],
}

/// What the compiler looks for, in the section `.warpsmith.kernel`.
#[repr(C)]
pub struct KernelExport {
    /// The description.
    pub info: &'static KernelInfo,
    /// Runs the kernel on an array with one pointer for each [`Part`].
    pub entry: unsafe extern "C" fn(*const *mut u8),
}

/// What the compiler looks for, in the section `.warpsmith.static`.
#[repr(C)]
pub struct StaticExport {
    /// The static.
    pub address: *const (),
    /// The manifest's `path`.
    pub path: &'static str,
    /// 1 for constant memory.
    pub constant: usize,
    /// The type that the host reads and writes.
    pub element: Element,
}

// SAFETY: only the compiler follows the pointer.
unsafe impl Sync for StaticExport {}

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
    // Invariant, so that no coercion changes what the host is asked for.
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
pub fn unroll(_count: usize) {
    #[cfg(target_arch = "nvptx64")]
    {
        unsafe extern "C" {
            safe fn __warpsmith_unroll(count: usize);
        }
        __warpsmith_unroll(_count);
    }
}
