//! Deciding which of its kernel's entries a launch takes.

use parking_lot::Mutex;
use smallvec::SmallVec;
use warpsmith_manifest::{self as manifest, Fitted, Step};

use super::MAX_PARTS;
use super::entry::{Entry, LazyEntry};
use super::explain::{self, Reason};
use super::shape::Shape;
use crate::backend::Part;
use crate::module::Prepared;
use crate::{EntryTaken, Result};

/// How many threads a merged launch must still have for each multiprocessor: three times the most that
/// one holds. With fewer, the last blocks would leave much of the GPU idle.
const MERGED_THREADS: u128 = 3 * 2048;
/// How many merged blocks a grid must have along their axis, unless the last of them is full.
const MERGED_EXTENT: u32 = 8;

/// The entries of a kernel that are right only for launches that pass their guards.
pub(crate) struct Guarded {
    /// The fastest comes first.
    pub entries: Vec<(LazyEntry, Fitted)>,
    /// A kernel is mostly launched again with the same sizes, and evaluating a guard each time would
    /// add a third to the runtime's cost for a launch. Its lock is also held while a launch compiles an entry.
    last: Mutex<Verdict>,
}

/// The choice for one launch, with all that it depends on.
struct Verdict {
    launch: Option<(Shape, usize)>,
    /// Each number that a guard reads, with its bytes.
    params: Vec<(Read, SmallVec<[u8; 8]>)>,
    /// The index of a guarded entry, or `None` for the general one.
    entry: Option<usize>,
    /// Why the launch does not take the entry before that.
    reason: Option<Reason>,
    /// The values of the guard that has failed, up to the step that has none. The memory is reused.
    failed: Vec<i128>,
    /// What the entry takes after the kernel's own parameters.
    arguments: Vec<u64>,
}

/// A parameter that a guard reads. Of a struct it reads one field, and a change to the others does not matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Read {
    param: usize,
    /// Its offset and size.
    field: Option<(usize, usize)>,
}

impl Read {
    #[inline]
    fn bytes<'a>(self, parts: &'a [Part<'_>]) -> &'a [u8] {
        let whole = parts.get(self.param).map_or(&[][..], Part::bytes);
        self.field
            .map_or(Some(whole), |(offset, size)| whole.get(offset..)?.get(..size))
            .unwrap_or_default()
    }
}

impl Guarded {
    pub(crate) fn new(kernel: &manifest::Kernel) -> Option<Self> {
        let specs = kernel.fitted.as_ref().map(|_| kernel.guarded_entries())?;
        let entries: Vec<_> = specs.map(|it| (LazyEntry::new(&it.symbol), it.clone())).collect();
        let read = |step: &Step| match *step {
            Step::Param(param) | Step::Size(param) => Some(Read { param, field: None }),
            Step::Field { param, offset, bytes, .. } => {
                Some(Read { param, field: Some((offset, bytes.into())) })
            }
            _ => None,
        };
        let mut params: Vec<_> = entries
            .iter()
            .flat_map(|it| &it.1.guard)
            .filter_map(read)
            .map(|it| (it, SmallVec::new()))
            .collect();
        params.sort_unstable();
        params.dedup();
        let last = Verdict {
            launch: None,
            params,
            entry: None,
            reason: None,
            failed: Vec::new(),
            arguments: Vec::new(),
        };
        Some(Self { entries, last: Mutex::new(last) })
    }
}

impl Prepared {
    /// The entry for a launch, which is compiled if no launch has taken it before, and the grid to
    /// launch it with. This adds the entry's own parameters to the `parts`.
    ///
    /// It is an error if the block is too large for the general entry, and no other can be used.
    #[inline]
    pub(super) fn choose_entry(
        &self,
        shape: &Shape,
        shared_bytes: usize,
        parts: &mut SmallVec<[Part<'_>; MAX_PARTS]>,
    ) -> Result<(&Entry, [u32; 3])> {
        if let Some(guarded) = &self.guarded {
            let mut last = guarded.last.lock();
            let has_changed =
                |(read, old): &(Read, SmallVec<[u8; 8]>)| read.bytes(parts) != old.as_slice();
            if last.launch != Some((*shape, shared_bytes)) || last.params.iter().any(has_changed) {
                self.judge(guarded, &mut last, shape, shared_bytes, parts)?;
            }
            if let Some(index) = last.entry {
                let ((entry, spec), mut grid) = (&guarded.entries[index], shape.grid);
                last.arguments.iter().for_each(|&argument| parts.push(Part::U64(argument)));
                if let Some(merges) = spec.merges {
                    grid[merges.axis] = grid[merges.axis].div_ceil(merges.blocks);
                }
                return Ok((entry.get(self)?, grid));
            }
        }
        let entry = self.general.get(self)?;
        if !entry.holds(shape.threads_per_block(), shared_bytes) {
            self.check_block(shape.block.map(i128::from))?;
            self.check_shared(shared_bytes)?;
        }
        Ok((entry, shape.grid))
    }

    fn judge(
        &self,
        guarded: &Guarded,
        verdict: &mut Verdict,
        shape: &Shape,
        shared_bytes: usize,
        parts: &[Part<'_>],
    ) -> Result<()> {
        let param = |index: usize| parts.get(index).map(Part::bytes);
        // If an entry does not compile, the next launch must try again.
        (verdict.launch, verdict.entry) = (None, None);
        for (index, (entry, spec)) in guarded.entries.iter().enumerate() {
            if !self.is_large_enough(spec, shape) {
                continue;
            }
            let values = spec.evaluate(shape.grid, shape.block, param);
            // A damaged manifest may name a step that its guard lacks.
            let is_whole = spec.arguments.iter().all(|&step| step < values.len());
            verdict.reason = if values.len() < spec.guard.len() || !is_whole {
                values[..].clone_into(&mut verdict.failed);
                Some(Reason::Guard(index))
            } else if !entry.get(self)?.holds(shape.threads_per_block(), shared_bytes) {
                Some(Reason::Resources)
            } else {
                verdict.arguments.clear();
                verdict.arguments.extend(spec.arguments.iter().map(|&step| values[step] as u64));
                verdict.entry = Some(index);
                break;
            };
        }
        for (read, old) in &mut verdict.params {
            *old = SmallVec::from_slice(read.bytes(parts));
        }
        verdict.launch = Some((*shape, shared_bytes));
        explain::report(self, || self.taken(guarded, verdict));
        Ok(())
    }

    fn is_large_enough(&self, entry: &Fitted, shape: &Shape) -> bool {
        entry.merges.is_none_or(|merges| {
            let extent = shape.grid.get(merges.axis).copied().filter(|_| merges.blocks > 0);
            let least = MERGED_THREADS * u128::from(self.device.info().multiprocessors);
            extent.is_some_and(|it| it % merges.blocks == 0 || it / merges.blocks >= MERGED_EXTENT)
                && (shape.blocks() / u128::from(merges.blocks))
                    * u128::from(shape.threads_per_block())
                    >= least
        })
    }

    fn taken(&self, guarded: &Guarded, verdict: &Verdict) -> EntryTaken {
        let reason = || {
            verdict
                .reason
                .as_ref()
                .map(|it| it.describe(self, guarded, &verdict.failed))
                .unwrap_or_default()
        };
        match verdict.entry.map(|index| Some(&guarded.entries[index].1)) {
            Some(entry) if entry == self.spec.wide.as_ref() => EntryTaken::Wide,
            Some(entry) if entry == self.spec.fitted.as_ref() => EntryTaken::Fitted,
            Some(_) => EntryTaken::Cautious { reason: reason() },
            None => EntryTaken::General { reason: reason() },
        }
    }

    /// Compiles every entry that a launch could take.
    pub(super) fn compile(&self) -> Result<()> {
        let guarded = self.guarded.iter().flat_map(|it| &it.entries).map(|it| &it.0);
        guarded.chain([&self.general]).try_for_each(|entry| entry.get(self).map(drop))
    }

    /// The entry that the latest launch took, or that every launch takes.
    pub(super) fn last_entry(&self) -> Option<(&LazyEntry, EntryTaken)> {
        let Some(guarded) = &self.guarded else {
            return Some((&self.general, explain::only_entry(&self.spec)));
        };
        let last = guarded.last.lock();
        let entry = last.entry.map_or(&self.general, |index| &guarded.entries[index].0);
        last.launch.map(|_| (entry, self.taken(guarded, &last)))
    }
}
