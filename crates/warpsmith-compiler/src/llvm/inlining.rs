//! `#[inline(always)]`, which rustc puts on a function and on each call of it.

use super::{Place, Value};

const FORCED: &str = "alwaysinline";

/// For functions.
impl Value {
    pub(crate) fn is_forced_inline(self) -> bool {
        self.has_attribute(Place::Function, FORCED)
    }

    /// Leaves it to LLVM's estimate of the cost whether each call is inlined.
    pub(crate) fn stop_forcing_inline(self) {
        for holder in self.call_sites().into_iter().chain([self]) {
            holder.remove_attribute(Place::Function, FORCED);
        }
    }
}
