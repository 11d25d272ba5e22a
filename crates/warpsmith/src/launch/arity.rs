//! `launch`, for each number of parameters.

use warpsmith_device::abi::{Safe, Unsafe, WithClosures};

use super::closure::Takes;
use super::{Arg, Binder, Launch};
use crate::Result;

macro_rules! launches {
    ([$($done:tt)*]) => {
        launches!(@ $($done)*);
    };
    ([$($done:tt)*] $arg:ident $param:ident $given:ident $how:ident $($rest:tt)*) => {
        launches!(@ $($done)*);
        launches!([$($done)* $arg $param $given $how] $($rest)*);
    };
    (@ $($arg:ident $param:ident $given:ident $how:ident)*) => {
        launch! {
            [$($param),*] ($($param,)*), [$($how),*] ($($arg: impl Arg<$param, $how>),*) [],
            |binder| { $($arg.bind(&mut binder)?;)* }
        }
        launch! {
            #[doc(hidden)]
            [$($param),*] WithClosures<($($param,)*)>, [$($given, $how),*] ($($arg: $given),*) [$($param: Takes<$given, $how>),*],
            |binder| { $($param::bind(&$arg, &mut binder)?;)* }
        }
    };
}

/// Writes `launch` for the safe and the unsafe kernels that have these parameters.
macro_rules! launch {
    (
        $(#[$meta:meta])*
        [$($generics:tt)*] $params:ty, [$($own:tt)*] ($($arguments:tt)*) [$($bounds:tt)*],
        |$binder:ident| $bind:block
    ) => {
        $(#[$meta])*
        #[allow(clippy::too_many_arguments)]
        impl<$($generics)*> Launch<'_, $params, Safe> {
            /// Checks the launch and queues it.
            pub fn launch<$($own)*>(&self, $($arguments)*) -> Result<()> where $($bounds)* {
                submit!(self, $binder, $bind)
            }
        }

        $(#[$meta])*
        #[allow(clippy::too_many_arguments)]
        impl<$($generics)*> Launch<'_, $params, Unsafe> {
            /// Checks the launch and queues it.
            ///
            /// # Safety
            /// The kernel's own contract must hold for this shape and these arguments, and at
            /// every replay if the launch is captured. It may write only what is passed by `&mut`.
            pub unsafe fn launch<$($own)*>(&self, $($arguments)*) -> Result<()> where $($bounds)* {
                submit!(self, $binder, $bind)
            }
        }
    };
}

macro_rules! submit {
    ($launch:ident, $binder:ident, $bind:block) => {{
        let mut $binder = Binder::new($launch.kernel);
        $bind
        // SAFETY: `get` matched the parameters' types with the manifest, and `Arg` gives each type
        // its parts. The compiler answers for a safe kernel, and the caller for another.
        unsafe { $binder.submit(&$launch.request, $launch.stream) }
    }};
}

launches!([]
    a A A1 A2 b B B1 B2 c C C1 C2 d D D1 D2 e E E1 E2 f F F1 F2 g G G1 G2 h H H1 H2
    i I I1 I2 j J J1 J2 k K K1 K2 l L L1 L2 m M M1 M2 n N N1 N2 o O O1 O2 p P P1 P2
    q Q Q1 Q2 r R R1 R2 s S S1 S2 t T T1 T2 u U U1 U2 v V V1 V2 w W W1 W2 x X X1 X2
);
