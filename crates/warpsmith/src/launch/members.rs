//! Arguments that stand for several of the manifest's parameters: structs of parameters, and `Option`s.

use warpsmith_device::abi::{Arguments, Host, Members, Optional, Passes};
use warpsmith_device::{DeviceCopy, Disjoint, DisjointView, Mutable, View};

use super::Binder;
use super::arg::Bind;
use crate::{Buffer, BufferView, BufferViewMut, Error, Result};

/// Stands for this crate in the code that `derive(KernelParam)` writes.
pub enum Runtime {}

impl Host for Runtime {
    type Binder<'a> = Binder<'a>;
    type Error = Error;
}

impl<P, A: Bind<P, How>, How> Passes<P, A, How> for Runtime {
    #[inline]
    fn bind<'a>(argument: &'a A, binder: &mut Binder<'a>) -> Result<()> {
        argument.bind(binder)
    }
}

/// Implements [`Bind`] for a struct of arguments, and for the references through which it can be used again.
/// One that writes is not `Copy`, so it cannot be shared.
macro_rules! structs {
    ($($host:ty, $way:ty $(, $bound:ident)?;)*) => {$(
        impl<P, S: Arguments<P, How, Runtime> $(+ $bound)?, How> Bind<P, Members<($way, How)>> for $host {
            #[inline]
            fn bind<'a>(&'a self, binder: &mut Binder<'a>) -> Result<()> {
                <S as Arguments<P, How, Runtime>>::bind(self, binder)
            }
        }
    )*};
}
structs! {
    S, [(); 0];
    &S, [(); 1], Copy;
    &mut S, [(); 2];
}

/// Implements [`Bind`] for an `Option`. Each parameter has just one that is passed by value, so that
/// rustc can infer the type of a bare `None`.
macro_rules! options {
    ($([$($generics:tt)*] $param:ty: $host:ty;)*) => {$(
        impl<$($generics)*> Bind<Option<$param>> for $host {
            #[inline]
            fn bind<'a>(&'a self, binder: &mut Binder<'a>) -> Result<()> {
                Bind::<bool>::bind(if self.is_some() { &true } else { &false }, binder)?;
                match self {
                    Some(argument) => Bind::<$param>::bind(argument, binder),
                    None => binder.empty(),
                }
            }
        }
    )*};
}
options! {
    [T: DeviceCopy] &[T]: Option<&Buffer<T>>;
    [A: Mutable] &[A]: Option<&mut Buffer<A::Value>>;
    [T: DeviceCopy, G] Disjoint<'_, T, G>: Option<&mut Buffer<T>>;
    [T: DeviceCopy, const D: usize] View<'_, T, D>: Option<BufferView<'_, T, D>>;
    [T: DeviceCopy, const D: usize] DisjointView<'_, T, D>: Option<BufferViewMut<'_, T, D>>;
    [P: Optional, A: Bind<P> + Copy] P: &Option<A>;
    [P: Optional, A: Bind<P>] P: &mut Option<A>;
}
