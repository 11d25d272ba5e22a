//! What the function that stands for a kernel takes and returns.

use core::any::TypeId;
use core::marker::PhantomData;

use super::{INSTANCE_TAG, Identity, InstanceExport, KernelInfo};

/// The argument of the function that stands for a kernel. Its lifetime gives the elided lifetimes
/// of the kernel's parameters a meaning in the return type.
pub type Query<'a, R = Loaded> = AKernelCannotBeCalled<'a, R>;

/// A [`Query`]. rustc shows this name to whoever calls a kernel as a function.
#[derive(Debug)]
pub struct AKernelCannotBeCalled<'a, R>(PhantomData<(&'a (), R)>);

impl<R> Default for Query<'_, R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// Where the host looks for a kernel. rustc generates a kernel's code for the host only if it is asked
/// for by the route [`Compiled`], so a kernel crate costs its host nothing.
pub trait Route {
    /// The description and id of `K`, if this route needs them.
    fn find<K: Instance>() -> Option<(&'static KernelInfo, &'static TypeId)>;
}

/// In a module that the host has loaded.
#[derive(Debug)]
pub enum Loaded {}

impl Route for Loaded {
    #[inline]
    fn find<K: Instance>() -> Option<(&'static KernelInfo, &'static TypeId)> {
        None
    }
}

/// Among the kernels that `compile_kernels!` has compiled.
#[derive(Debug)]
pub enum Compiled {}

impl Route for Compiled {
    /// Naming the export is what puts it in the caller's bitcode, where the compiler finds it.
    #[inline]
    fn find<K: Instance>() -> Option<(&'static KernelInfo, &'static TypeId)> {
        let export = K::EXPORT;
        Some((export.info, export.identity.id()))
    }
}

/// A type that stands for a kernel with its generic arguments.
///
/// # Safety
/// The export must come from [`export`], for this type.
pub unsafe trait Instance {
    /// What the compiler reads.
    const EXPORT: &'static InstanceExport;
}

/// Describes the instance `K`, whose entry takes the parts that `info` lists.
pub const fn export<K>(
    info: &'static KernelInfo,
    entry: unsafe extern "C" fn(*const *mut u8),
) -> InstanceExport {
    let identity: &dyn Identity = &Key::<K>(PhantomData);
    // SAFETY: a key holds nothing that could dangle. Its id ignores lifetimes, as the code for a
    // kernel does, and is used for no cast.
    let identity =
        unsafe { core::mem::transmute::<&dyn Identity, &'static dyn Identity>(identity) };
    InstanceExport { tag: INSTANCE_TAG, info, entry, identity }
}

struct Key<K>(PhantomData<fn() -> K>);

impl<K> Identity for Key<K> {
    fn id(&self) -> &'static TypeId
    where
        Self: 'static,
    {
        const { &TypeId::of::<Self>() }
    }
}

/// Marks a kernel that is safe to launch.
#[derive(Debug)]
pub enum Safe {}

/// Marks a kernel that is an `unsafe fn`.
#[derive(Debug)]
pub enum Unsafe {}

/// The parameters of a kernel that takes a closure: a tuple, each of whose types is [`Closure`] or
/// [`Plain`]. They have a `launch` of their own, from which rustc can infer the closure's signature.
#[derive(Debug)]
pub struct WithClosures<Params>(PhantomData<Params>);

/// A parameter that is the closure `F`, or a value of a type parameter `F` that need not be `Pod`.
#[derive(Debug)]
pub struct Closure<F>(PhantomData<F>);

/// Any other parameter of a kernel that takes a closure.
#[derive(Debug)]
pub struct Plain<P>(PhantomData<P>);

/// A kernel whose host-passed parameters have the types in the tuple `Params`.
pub struct Entry<Params, Safety> {
    instances: &'static [&'static KernelInfo],
    chosen: Option<usize>,
    compiled: Option<(&'static KernelInfo, &'static TypeId)>,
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
        Self { instances, chosen, compiled: None, signature: PhantomData }
    }

    /// Adds what the query's route needs to find the kernel.
    ///
    /// # Safety
    /// `K` must be a kernel with this signature.
    pub unsafe fn by_route<K: Instance, R: Route>(self, _: Query<'_, R>) -> Self {
        Self { compiled: R::find::<K>(), ..self }
    }

    /// The kernel; or, when the generic arguments match no listed instance, all that are listed.
    pub fn info(&self) -> Result<&'static KernelInfo, &'static [&'static KernelInfo]> {
        self.chosen.map(|index| self.instances[index]).ok_or(self.instances)
    }

    /// The kernel and its id, if it was asked for by the route [`Compiled`].
    pub fn compiled(&self) -> Option<(&'static KernelInfo, &'static TypeId)> {
        self.compiled
    }
}
