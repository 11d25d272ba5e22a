//! The forms in which a grid, a block or a problem's size can be written.

mod sealed {
    /// An integer that converts to `i128` without loss, so that a bad extent is reported as it was
    /// written.
    pub trait Integer: Copy {
        fn widen(self) -> i128;
    }

    pub trait Extents {
        /// The number of extents given, and all three extents, with 1 for those not given.
        fn extents(self) -> (usize, [i128; 3]);
    }
}
use sealed::Integer;

/// One to three extents, x first: an integer, or a tuple or array of integers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a size in one to three dimensions",
    note = "write an integer, or a tuple or array of up to three integers with x first"
)]
#[doc(alias = "dim3")]
pub trait Extents: sealed::Extents {}

#[diagnostic::do_not_recommend]
impl<T: sealed::Extents> Extents for T {}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }
        }

        impl sealed::Extents for $type {
            #[inline]
            fn extents(self) -> (usize, [i128; 3]) {
                (1, [self.widen(), 1, 1])
            }
        }
    )*};
}
integers!(i32, u32, i64, u64, usize);

impl<X: Integer, Y: Integer> sealed::Extents for (X, Y) {
    fn extents(self) -> (usize, [i128; 3]) {
        (2, [self.0.widen(), self.1.widen(), 1])
    }
}

impl<X: Integer, Y: Integer, Z: Integer> sealed::Extents for (X, Y, Z) {
    fn extents(self) -> (usize, [i128; 3]) {
        (3, [self.0.widen(), self.1.widen(), self.2.widen()])
    }
}

impl<I: Integer, const D: usize> sealed::Extents for [I; D] {
    fn extents(self) -> (usize, [i128; 3]) {
        const { assert!(D >= 1 && D <= 3, "a launch has 1 to 3 dimensions") };
        (D, [0, 1, 2].map(|axis| self.get(axis).map_or(1, |extent| extent.widen())))
    }
}
