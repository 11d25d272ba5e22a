//! `launch`, for each number of parameters.

use std::mem::MaybeUninit;

use warpsmith_device::abi::{Safe, Unsafe, WithClosures};

use super::closure::{Room, Takes};
use super::{Arg, Binder, Launch};
use crate::Result;

macro_rules! launches {
    ([$($done:tt)*]) => {
        launches!(@ $($done)*);
    };
    ([$($done:tt)*] $arg:ident $param:ident $given:ident $($rest:tt)*) => {
        launches!(@ $($done)*);
        launches!([$($done)* $arg $param $given] $($rest)*);
    };
    (@ $($arg:ident $param:ident $given:ident)*) => {
        launch! {
            [$($param),*] ($($param,)*), [] ($($arg: impl Arg<$param>),*) [],
            |binder| { $($arg.bind(&mut binder)?; binder.argument += 1;)* }
        }
        launch! {
            #[doc(hidden)]
            [$($param),*] WithClosures<($($param,)*)>, [$($given),*] ($($arg: $given),*) [$($param: Takes<$given>),*],
            let mut room: Room = [MaybeUninit::uninit(); _];
            |binder| {
                let _room = &mut &mut room[..];
                $($param::bind(&$arg, &mut binder, _room)?; binder.argument += 1;)*
            }
        }
    };
}

/// Writes `launch` for the safe and the unsafe kernels that have these parameters.
macro_rules! launch {
    (
        $(#[$meta:meta])*
        [$($generics:tt)*] $params:ty, [$($own:tt)*] ($($arguments:tt)*) [$($bounds:tt)*],
        $(let mut $local:ident: $type:ty = $value:expr;)?
        |$binder:ident| $bind:block
    ) => {
        $(#[$meta])*
        #[allow(clippy::too_many_arguments)]
        impl<$($generics)*> Launch<'_, $params, Safe> {
            /// Checks the launch and queues it.
            pub fn launch<$($own)*>(&self, $($arguments)*) -> Result<()> where $($bounds)* {
                $(let mut $local: $type = $value;)?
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
                $(let mut $local: $type = $value;)?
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
    a A A1 b B B1 c C C1 d D D1 e E E1 f F F1 g G G1 h H H1 i I I1 j J J1 k K K1 l L L1
    m M M1 n N N1 o O O1 p P P1 q Q Q1 r R R1 s S S1 t T T1 u U U1 v V V1 w W W1 x X X1
);
