//! The calls that make a chain longer.

use super::chain::{Chain, Copied, Enumerate, Filter, FilterMap, Indexed, Map, Zip};
use super::{IntoParIter, ParIter};
use crate::error::invalid;

impl<'a, C: Chain> ParIter<'a, C> {
    /// Applies `f` to each item.
    #[doc(alias = "transform")]
    pub fn map<R, F: Fn(C::Item) -> R>(self, f: F) -> ParIter<'a, Map<C, F>> {
        ParIter { input: self.input, chain: Map(self.chain, f) }
    }

    /// Copies what each item refers to.
    pub fn copied<'t, T: Copy + 't>(self) -> ParIter<'a, Copied<C>>
    where
        C: Chain<Item = &'t T>,
    {
        ParIter { input: self.input, chain: Copied(self.chain) }
    }

    /// The same as [`copied`](Self::copied).
    pub fn cloned<'t, T: Copy + 't>(self) -> ParIter<'a, Copied<C>>
    where
        C: Chain<Item = &'t T>,
    {
        self.copied()
    }

    /// Keeps the items that pass the `test`.
    #[doc(alias("copy_if", "select"))]
    pub fn filter<F: Fn(&C::Item) -> bool>(self, test: F) -> ParIter<'a, Filter<C, F>> {
        ParIter { input: self.input, chain: Filter(self.chain, test) }
    }

    /// Applies `f` to each item, and keeps the results that are `Some`.
    pub fn filter_map<R, F: Fn(C::Item) -> Option<R>>(self, f: F) -> ParIter<'a, FilterMap<C, F>> {
        ParIter { input: self.input, chain: FilterMap(self.chain, f) }
    }

    /// Pairs each item with its index, which comes first.
    pub fn enumerate(self) -> ParIter<'a, Enumerate<C>>
    where
        C: Indexed,
    {
        ParIter { input: self.input, chain: Enumerate(self.chain) }
    }

    /// Pairs each item with the `other`'s at the same index.
    ///
    /// Unlike rayon's, it does not stop at the shorter one: if the lengths differ, the chain's end returns an error.
    pub fn zip<'b: 'a, Z>(self, other: Z) -> ParIter<'a, Zip<C, Z::Chain>>
    where
        C: Indexed,
        Z: IntoParIter<'b, Chain: Indexed>,
    {
        let other = other.into_par_iter();
        let input = self.input.and_then(|first| match other.input? {
            second if second.len() == first.len() => Ok(first.zip(second)),
            second => Err(invalid!(
                "cannot zip {} items with {}: slice one side to fit",
                first.len(),
                second.len()
            )),
        });
        ParIter { input, chain: Zip(self.chain, other.chain) }
    }
}
