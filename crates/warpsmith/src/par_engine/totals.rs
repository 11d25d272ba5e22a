//! Keeps a kernel small where the values that it combines are large.

use warpsmith_algorithms::Monoid;

/// The largest value whose operator is copied to each place that needs it.
const SMALL: usize = 64;

/// A monoid whose operator stays a call if its values are not [`SMALL`]. A kernel would have dozens of copies, and
/// take minutes to build.
pub(super) struct Compact<'m, M>(&'m M);

impl<'m, M: Monoid> Compact<'m, M> {
    #[inline(always)]
    pub(super) fn new(monoid: &'m M) -> Self {
        const {
            assert!(
                size_of::<M::Value>() <= 512,
                "the total of a reduction or a scan has at most 512 bytes; to fill a table, use `for_each` with a buffer's `capture_atomics()`"
            );
        }
        Self(monoid)
    }

    #[inline(never)]
    fn combine_apart(&self, earlier: M::Value, later: M::Value) -> M::Value {
        self.0.combine(earlier, later)
    }
}

impl<M: Monoid> Monoid for Compact<'_, M> {
    type Value = M::Value;
    const COMMUTATIVE: bool = M::COMMUTATIVE;

    #[inline(always)]
    fn identity(&self) -> M::Value {
        self.0.identity()
    }

    #[inline(always)]
    fn combine(&self, earlier: M::Value, later: M::Value) -> M::Value {
        if const { size_of::<M::Value>() <= SMALL } {
            self.0.combine(earlier, later)
        } else {
            self.combine_apart(earlier, later)
        }
    }
}
