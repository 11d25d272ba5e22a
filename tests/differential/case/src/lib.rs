//! Declares functions that run both natively and in a kernel, so that their results can be compared.
//!
//! ```
//! differential_case::cases! {
//!     fn negation(a: i16) {
//!         (a.saturating_neg(), a.checked_neg())
//!     }
//! }
//! # fn main() { assert_eq!(GROUP.cases[0].name, "negation"); }
//! ```
#![no_std]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

#[cfg(feature = "device")]
pub mod device;
mod input;
#[cfg(not(target_arch = "nvptx64"))]
pub mod native;
mod output;
pub mod tables;

pub use input::{Argument, CAPACITY, Input, Kind};
pub use output::{Observe, Observed, Outcome, Output};

/// One function under test.
#[derive(Debug)]
pub struct Case {
    /// The function's name.
    pub name: &'static str,
    /// What its arguments are.
    pub arguments: &'static [Kind],
    /// Calls it on one row of input.
    pub run: fn(&[u64], &tables::Large, &mut Outcome),
}

/// The cases of one module, which share a kernel.
#[derive(Debug)]
pub struct Group {
    /// The module's path. Its kernel is `run`, which takes an index into `cases`.
    pub module: &'static str,
    /// The cases, in the order of the source.
    pub cases: &'static [Case],
}

/// Turns functions into the module's `GROUP` of cases and its kernel.
///
/// Each argument is an [`Argument`]. The return type is left out, and is anything that implements
/// [`Observe`]. A case may panic, and must then do so on both sides.
#[macro_export]
macro_rules! cases {
    ($($(#[$attribute:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {
        $(
            $(#[$attribute])*
            #[inline(never)]
            fn $name(row: &[u64], table: &$crate::tables::Large, outcome: &mut $crate::Outcome) {
                let mut input = $crate::Input::new(row, table);
                $(let $argument: $type = $crate::Argument::take(&mut input);)*
                #[allow(clippy::redundant_closure_call, reason = "the body may `return`")]
                $crate::Output::write(outcome, &(move || $body)());
            }
        )*

        /// The cases of this module.
        #[cfg(not(target_arch = "nvptx64"))]
        pub static GROUP: $crate::Group = $crate::Group {
            module: module_path!(),
            cases: &[$($crate::Case {
                name: stringify!($name),
                arguments: &[$(<$type as $crate::Argument>::KIND),*],
                run: $name,
            }),*],
        };

        /// Runs one case on each row of `width` words.
        #[cfg(target_arch = "nvptx64")]
        #[::warpsmith_device::kernel]
        pub fn run(
            case: u32,
            width: usize,
            rows: &[u64],
            table: &$crate::tables::Large,
            outcomes: ::warpsmith_device::Disjoint<$crate::Outcome>,
        ) {
            #[allow(non_camel_case_types)]
            enum Index {
                $($name),*
            }
            for (i, outcome) in outcomes {
                let row = &rows[i * width..][..width];
                // Direct calls, so that only the cases about function pointers depend on them.
                $(if case == Index::$name as u32 {
                    self::$name(row, table, outcome);
                })*
            }
        }
    };
}
