//! What `asm!` becomes on the host, whose rustc cannot assemble PTX: a call that the compiler replaces.

use super::Assembly;

/// Runs `assembly`, which reads and writes the low bits of one element of `registers` for each operand.
///
/// # Safety
/// As for the assembly itself.
#[inline(never)]
pub unsafe fn run(assembly: &'static Assembly, registers: *mut u64) {
    crate::sys::gpu_only((assembly, registers))
}

/// A type that can be put in a register of this many bits.
#[diagnostic::on_unimplemented(message = "`{Self}` does not fit in a `reg{BITS}`")]
pub trait Input<const BITS: u32> {
    /// Its bits.
    fn into_register(self) -> u64;
}

/// A type that can be taken from a register of this many bits.
#[diagnostic::on_unimplemented(message = "a `reg{BITS}` cannot be written to a `{Self}`")]
pub trait Output<const BITS: u32> {
    /// The value in the low bits.
    fn from_register(bits: u64) -> Self;
}

macro_rules! registers {
    ($($generics:tt $type:ty, [$($bits:literal)*], $into:expr, $from:expr;)*) => {
        $($(registers!(@one $generics $type, $bits, $into, $from);)*)*
    };
    (@one [$($generics:tt)*] $type:ty, $bits:literal, $into:expr, $from:expr) => {
        impl<$($generics)*> Input<$bits> for $type {
            #[inline(always)]
            fn into_register(self) -> u64 {
                $into(self) as u64
            }
        }

        impl<$($generics)*> Output<$bits> for $type {
            #[inline(always)]
            fn from_register(bits: u64) -> Self {
                $from(bits as _)
            }
        }
    };
}

macro_rules! integers {
    ($($type:ty: $widths:tt),*) => {
        registers!($([] $type, $widths, core::convert::identity, core::convert::identity::<$type>;)*);
    };
}

integers!(u8: [16 32 64], i8: [16 32 64], u16: [16 32 64], i16: [16 32 64]);
integers!(u32: [32 64], i32: [32 64], u64: [64], i64: [64], usize: [64], isize: [64]);
registers! {
    [] f32, [32 64], f32::to_bits, f32::from_bits;
    [] f64, [64], f64::to_bits, f64::from_bits;
    [T] *const T, [64], <*const T>::expose_provenance, core::ptr::with_exposed_provenance;
    [T] *mut T, [64], <*mut T>::expose_provenance, core::ptr::with_exposed_provenance_mut;
}

impl<T> Input<64> for &T {
    #[inline(always)]
    fn into_register(self) -> u64 {
        core::ptr::from_ref(self).into_register()
    }
}

impl<T> Input<64> for &mut T {
    #[inline(always)]
    fn into_register(self) -> u64 {
        core::ptr::from_mut(self).into_register()
    }
}
