//! Deciding whether a launch may use its kernel's fitted entry.

use parking_lot::Mutex;
use warpsmith_manifest::{Fitted, Step};

use super::shape::Shape;
use crate::backend::{Function, Part};

pub(crate) struct FittedEntry {
    pub function: Function,
    spec: Fitted,
    /// The guard's result for the last launch. A kernel is mostly launched again with the same
    /// sizes, and evaluating the guard each time would add a third to the runtime's cost for a
    /// launch.
    last: Mutex<Verdict>,
}

struct Verdict {
    shape: Option<Shape>,
    /// The index and bytes of each parameter that the guard reads.
    params: Vec<(usize, Vec<u8>)>,
    admits: bool,
}

impl FittedEntry {
    pub(crate) fn new(function: Function, spec: Fitted) -> Self {
        let read = |step: &Step| match *step {
            Step::Param(index) | Step::Size(index) | Step::Field { param: index, .. } => {
                Some((index, Vec::new()))
            }
            _ => None,
        };
        let params = spec.guard.iter().filter_map(read).collect();
        Self { function, spec, last: Mutex::new(Verdict { shape: None, params, admits: false }) }
    }

    #[inline]
    pub(super) fn admits(&self, shape: &Shape, parts: &[Part<'_>]) -> bool {
        let param = |index: usize| parts.get(index).map(Part::bytes);
        let mut last = self.last.lock();
        if last.shape != Some(*shape) || last.params.iter().any(|(at, old)| param(*at) != Some(old))
        {
            last.shape = Some(*shape);
            last.params
                .iter_mut()
                .for_each(|(at, old)| param(*at).unwrap_or_default().clone_into(old));
            last.admits = shape.threads_per_block() <= self.function.max_threads
                && self.spec.evaluate(shape.grid, shape.block, param).len()
                    == self.spec.guard.len();
        }
        last.admits
    }
}
