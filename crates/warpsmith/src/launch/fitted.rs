//! Deciding which of its kernel's entries a launch takes.

use parking_lot::Mutex;
use warpsmith_manifest::{Fitted, Step};

use super::entry::{Entry, LazyEntry};
use super::shape::Shape;
use crate::Result;
use crate::backend::Part;
use crate::module::Prepared;

impl Prepared {
    /// The entry for a launch, which is compiled if no launch has taken it before. It is an error
    /// if the block is too large for the general entry, and no other can be used.
    #[inline]
    pub(super) fn choose_entry(
        &self,
        shape: &Shape,
        shared_bytes: usize,
        parts: &[Part<'_>],
    ) -> Result<&Entry> {
        if let Some(fitted) = self.fitted.as_ref().filter(|fitted| fitted.admits(shape, parts)) {
            let entry = fitted.entry.get(self)?;
            if entry.holds(shape.threads_per_block(), shared_bytes) {
                return Ok(entry);
            }
        }
        let entry = self.general.get(self)?;
        if !entry.holds(shape.threads_per_block(), shared_bytes) {
            self.check_block(shape.block.map(i128::from))?;
            self.check_shared(shared_bytes)?;
        }
        Ok(entry)
    }
}

pub(crate) struct FittedEntry {
    pub entry: LazyEntry,
    spec: Fitted,
    /// The guard's result for the last launch. A kernel is mostly launched again with the same
    /// sizes, and evaluating the guard each time would add a third to the runtime's cost for a
    /// launch.
    last: Mutex<Verdict>,
}

struct Verdict {
    shape: Option<Shape>,
    /// The index and value of each parameter that the guard reads.
    params: Vec<(usize, Option<u64>)>,
    admits: bool,
}

impl FittedEntry {
    pub(crate) fn new(spec: Fitted) -> Self {
        let read = |step: &Step| match *step {
            Step::Param(index) | Step::Size(index) => Some((index, None)),
            _ => None,
        };
        let params = spec.guard.iter().filter_map(read).collect();
        let entry = LazyEntry::new(&spec.symbol);
        Self { entry, spec, last: Mutex::new(Verdict { shape: None, params, admits: false }) }
    }

    #[inline]
    fn admits(&self, shape: &Shape, parts: &[Part<'_>]) -> bool {
        let param = |index| match parts.get(index).map(Part::bytes)? {
            &[a, b, c, d] => Some(u32::from_ne_bytes([a, b, c, d]).into()),
            bytes => bytes.try_into().ok().map(u64::from_ne_bytes),
        };
        let mut last = self.last.lock();
        if last.shape != Some(*shape) || last.params.iter().any(|&(at, old)| param(at) != old) {
            last.shape = Some(*shape);
            last.params.iter_mut().for_each(|(at, old)| *old = param(*at));
            last.admits = self.spec.admits(shape.grid, shape.block, param);
        }
        last.admits
    }
}
