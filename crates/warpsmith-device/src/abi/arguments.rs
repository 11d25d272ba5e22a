//! Lets the runtime pass the fields of a struct that `derive(KernelParam)` has written. A kernel crate does
//! not depend on the runtime, so that struct's impl can name it only as a type parameter.

/// The runtime.
pub trait Host {
    /// Collects the arguments of a launch, which it borrows for `'a`.
    type Binder<'a>;
    /// Why it refuses one.
    type Error;
}

/// A host that takes an `A` for a parameter of type `P`.
pub trait Passes<P, A, How>: Host {
    /// Adds an argument to the launch.
    fn bind<'a>(argument: &'a A, binder: &mut Self::Binder<'a>) -> Result<(), Self::Error>;
}

/// The arguments for the struct of parameters `P`.
///
/// # Safety
/// `bind` must pass one argument for each field of `P`, in order.
pub unsafe trait Arguments<P, How, H: Host> {
    /// Adds each of them to the launch.
    fn bind<'a>(&'a self, binder: &mut H::Binder<'a>) -> Result<(), H::Error>;
}
