//! `launch`, for each number of parameters.

use warpsmith_device::abi::{Safe, Unsafe};

use super::{Arg, Binder, Launch};
use crate::Result;

macro_rules! launches {
    ([$($done:tt)*]) => {
        launches!(@ $($done)*);
    };
    ([$($done:tt)*] $arg:ident $param:ident $($rest:tt)*) => {
        launches!(@ $($done)*);
        launches!([$($done)* $arg $param] $($rest)*);
    };
    (@ $($arg:ident $param:ident)*) => {
        #[allow(clippy::too_many_arguments)]
        impl<$($param),*> Launch<'_, ($($param,)*), Safe> {
            /// Checks the launch and queues it.
            pub fn launch(&self, $($arg: impl Arg<$param>),*) -> Result<()> {
                submit!(self $($arg)*)
            }
        }

        #[allow(clippy::too_many_arguments)]
        impl<$($param),*> Launch<'_, ($($param,)*), Unsafe> {
            /// Checks the launch and queues it.
            ///
            /// # Safety
            /// The kernel's own contract must hold for this shape and these arguments, and at
            /// every replay if the launch is captured. It may write only what is passed by `&mut`.
            pub unsafe fn launch(&self, $($arg: impl Arg<$param>),*) -> Result<()> {
                submit!(self $($arg)*)
            }
        }
    };
}

macro_rules! submit {
    ($launch:ident $($arg:ident)*) => {{
        let mut binder = Binder::new($launch.kernel);
        $(
            $arg.bind(&mut binder)?;
            binder.argument += 1;
        )*
        // SAFETY: `Module::get` matched the parameters' types with the manifest, and `Arg` gives
        // each type its parts. The compiler answers for a safe kernel, and the caller for another.
        unsafe { binder.submit(&$launch.request, $launch.stream) }
    }};
}

launches!([]
    a A b B c C d D e E f F g G h H i I j J k K l L m M n N o O p P q Q r R s S t T u U v V w W x X
);
