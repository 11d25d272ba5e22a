//! Races between streams: what the operations that the host has not waited for did to each page.

use super::footprint::Footprint;
use super::page::PAGE_BYTES;
use super::page_map::PageMap;
use super::report::{Finding, Findings, Launched, Party};
use super::stamp::Mark;
use super::timeline::{Frontier, Issued};
use super::visit::Kind;
use crate::FaultKind;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::Arc;

/// How many unordered accesses to the same bytes are remembered. Without a limit, each of many
/// streams that read one buffer would be compared with all those before it.
const MAX_UNORDERED: usize = 256;

/// An operation's place on its stream.
pub(crate) struct Turn<'a> {
    pub(crate) issued: Issued,
    /// The operations that the stream is ordered after.
    pub(crate) frontier: &'a Mutex<Frontier>,
}

pub(super) enum Work {
    /// A kernel launch, with whether it released to other blocks and whether it acquired from them.
    Launch { launched: Arc<Launched>, releases: bool, acquires: bool },
    /// A copy or fill, with the name that reports give it.
    Transfer(&'static str),
}

struct Operation {
    issued: Issued,
    work: Work,
}

/// An operation's access to one page.
type Record = (Arc<Operation>, Footprint);

#[derive(Default)]
pub(crate) struct History {
    pages: PageMap<SmallVec<[Record; 1]>>,
    /// The point that comes after all work so far.
    end: Frontier,
    /// How many records have been added since settled ones were last dropped, and how many were
    /// kept then.
    added: usize,
    kept: usize,
}

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("History").finish_non_exhaustive()
    }
}

impl History {
    /// Notes that the host has waited for all work.
    pub(crate) fn synchronize(&mut self) {
        std::mem::take(self).end.settle();
    }

    /// Adds an operation, and reports its races. `describe` says what lies at an address.
    pub(super) fn add(
        &mut self,
        (turn, work): (&Turn, Work),
        mut footprints: impl Iterator<Item = (u64, Footprint)>,
        describe: impl Fn(u64) -> String,
        findings: &mut Findings,
    ) {
        self.forget_settled();
        let operation = Arc::new(Operation { issued: turn.issued.clone(), work });
        let mut frontier = turn.frontier.lock();
        // All of a launch's handovers must be known before any of its pages is compared.
        let acquires = matches!(operation.work, Work::Launch { acquires: true, .. });
        let acquiring: Vec<_> = if acquires { footprints.by_ref().collect() } else { Vec::new() };
        self.follow_handovers(&acquiring, &mut frontier);
        self.end.join(&frontier);
        for (number, footprint) in acquiring.into_iter().chain(footprints) {
            self.added += 1;
            let (records, new) = (self.pages.entry(number), (operation.clone(), footprint));
            let mut newer = records.len();
            records.retain_mut(|old| {
                let is_ordered = frontier.follows(&old.0.issued.ticket);
                if !is_ordered {
                    let describe = |offset| describe(number * PAGE_BYTES as u64 + offset as u64);
                    report_races(old, &new, describe, findings);
                }
                // A release is kept, since it may be all that orders some later launch.
                let releases = matches!(old.0.work, Work::Launch { releases: true, .. });
                if is_ordered || (newer >= MAX_UNORDERED && !releases) {
                    old.1.subtract(&new.1);
                }
                newer -= 1;
                !old.0.issued.ticket.is_settled() && !old.1.is_empty()
            });
            records.push(new);
        }
    }

    /// Kernels on two streams can order their accesses through atomics. One that acquires where
    /// another has released is taken to come wholly after it.
    fn follow_handovers(&self, new: &[(u64, Footprint)], frontier: &mut Frontier) {
        for (number, new) in new {
            for (operation, old) in self.pages.get(*number).into_iter().flatten() {
                let mut strong = [Kind::StrongRead, Kind::StrongWrite].into_iter();
                if matches!(operation.work, Work::Launch { releases: true, .. })
                    && strong.any(|kind| old.overlap(Kind::StrongWrite, new, kind).is_some())
                {
                    frontier.insert(&operation.issued.ticket);
                }
            }
        }
    }

    /// Drops the records that the host has waited for. The time that this takes is in proportion to
    /// the records added.
    fn forget_settled(&mut self) {
        if self.end.is_settled() {
            *self = Self::default();
        } else if self.added > self.kept {
            (self.added, self.kept) = (0, 0);
            self.pages.retain(|records| {
                records.retain(|(operation, _)| !operation.issued.ticket.is_settled());
                self.kept += records.len();
                !records.is_empty()
            });
        }
    }
}

fn report_races(old: &Record, new: &Record, describe: impl Fn(usize) -> String, to: &mut Findings) {
    for (kind, old_kind) in Kind::ALL.into_iter().flat_map(|a| Kind::ALL.map(|b| (a, b))) {
        let Some(offset) = new.1.overlap(kind, &old.1, old_kind) else { continue };
        let (ours, theirs) = (Witness::new(new, kind, offset), Witness::new(old, old_kind, offset));
        let atomic = kind.is_strong() && old_kind.is_strong() && !ours.narrow && !theirs.narrow;
        if !kind.conflicts(old_kind) || atomic {
            continue;
        }
        to.add(FaultKind::Race, [ours.site, theirs.site], || Finding {
            title: "data race between streams".into(),
            parties: vec![ours.party(""), theirs.party("unordered ")],
            notes: vec![format!("both accesses are at {}", describe(offset))],
            help: "make one stream wait for an event of the other, or wait for the first on the host",
        });
    }
}

/// One access of an operation to a byte.
struct Witness<'a> {
    operation: &'a Operation,
    kind: Kind,
    stamp: u64,
    site: u32,
    narrow: bool,
}

impl<'a> Witness<'a> {
    fn new((operation, footprint): &'a Record, kind: Kind, offset: usize) -> Self {
        let stamp = footprint.stamp_at(kind, offset);
        let (site, narrow) = match &operation.work {
            Work::Launch { launched, .. } => {
                let is_narrow = [Mark::BLOCK, Mark::CLUSTER].contains(&launched.layout.mark(stamp));
                (launched.layout.site(stamp), is_narrow)
            }
            Work::Transfer(_) => (u32::MAX, false),
        };
        Self { operation, kind, stamp, site, narrow }
    }

    fn party(&self, adjective: &str) -> Party {
        let (what, stream) = (self.kind.name(), self.operation.issued.stream);
        match &self.operation.work {
            Work::Launch { launched, .. } => {
                let kernel = launched.name();
                launched.party_of(
                    self.stamp,
                    &format!("{adjective}{what} in `{kernel}` on stream {stream}"),
                )
            }
            Work::Transfer(name) => {
                Party::of_host(format!("{adjective}{what} by {name} on stream {stream}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_UNORDERED, PAGE_BYTES};
    use crate::{Checks, Config, Device};

    #[test]
    fn endless_readers_are_bounded_and_still_race_with_a_writer() {
        let checks = Checks { races: true, ..Checks::NONE };
        let device = Device::new(Config { checks, ..Config::default() });
        let address = device.alloc(4).unwrap();
        for _ in 0..4 * MAX_UNORDERED {
            device.new_stream().read(address, &mut [0; 4]).unwrap();
        }
        let records = device.0.history.lock().pages.entry(address / PAGE_BYTES as u64).len();
        assert!((1..=MAX_UNORDERED).contains(&records), "{records}");
        assert!(device.new_stream().fill(address, 0, 4).is_err());
    }
}
