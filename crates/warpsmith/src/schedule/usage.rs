//! Which streams may still be using which bytes of one resource.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

/// Past this many entries, those of one stream and access merge. That can add a needless wait, but
/// keeps a launch's cost bounded when a program walks a buffer in small parts.
const MAX_ENTRIES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A range of a resource, and what is done to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub range: Range<usize>,
    pub access: Access,
}

impl Span {
    #[inline]
    fn conflicts(&self, other: &Self) -> bool {
        (self.access == Access::Write || other.access == Access::Write)
            && self.range.start.max(other.range.start) < self.range.end.min(other.range.end)
    }

    /// Whether everything that conflicts with `other` also conflicts with `self`.
    #[inline]
    fn covers(&self, other: &Self) -> bool {
        (self.access == Access::Write || other.access == Access::Read)
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }
}

/// A stream, whose operations have rising ticket numbers.
pub(crate) trait Timeline {
    /// The last ticket that is *settled*: the host has waited for it, and any panic has been
    /// returned.
    fn settled(&self) -> u64;
}

struct Entry<S> {
    stream: Arc<S>,
    ticket: u64,
    span: Span,
}

impl<S: Timeline> Entry<S> {
    #[inline]
    fn in_flight(&self) -> bool {
        self.ticket > self.stream.settled()
    }
}

/// The streams that an access must wait for, each with the ticket that must complete.
pub(crate) type Blockers<S> = SmallVec<[(Arc<S>, u64); 2]>;

pub(crate) struct Usage<S> {
    entries: Vec<Entry<S>>,
    /// What the host is reading or writing now.
    leases: Vec<Span>,
}

impl<S> Default for Usage<S> {
    fn default() -> Self {
        Self { entries: Vec::new(), leases: Vec::new() }
    }
}

impl<S: Timeline> Usage<S> {
    /// The work in flight that must end before `span` is accessed.
    pub(crate) fn blockers(&self, span: &Span) -> Blockers<S> {
        let entries = self.entries.iter().filter(|e| e.span.conflicts(span) && e.in_flight());
        let mut blockers: Blockers<S> = entries.map(|e| (e.stream.clone(), e.ticket)).collect();
        blockers.sort_unstable_by_key(|(stream, ticket)| (Arc::as_ptr(stream), Reverse(*ticket)));
        blockers.dedup_by_key(|(stream, _)| Arc::as_ptr(stream));
        blockers
    }

    /// Whether `stream` is one of the blockers of `span`.
    pub(crate) fn is_blocker(&self, stream: &Arc<S>, span: &Span) -> bool {
        self.entries
            .iter()
            .any(|e| Arc::ptr_eq(&e.stream, stream) && e.span.conflicts(span) && e.in_flight())
    }

    /// Whether `span` has a blocker other than `stream`.
    #[inline]
    pub(crate) fn blocks(&self, stream: &Arc<S>, span: &Span) -> bool {
        self.entries
            .iter()
            .any(|e| !Arc::ptr_eq(&e.stream, stream) && e.span.conflicts(span) && e.in_flight())
    }

    /// Notes a use by `stream`, which must already be ordered after the blockers of `span`.
    /// Returns whether that took a new entry.
    #[inline]
    pub(crate) fn record(&mut self, stream: &Arc<S>, ticket: u64, span: &Span) -> bool {
        let is_new = !self.renew(stream, ticket, span);
        if is_new {
            self.insert(stream, ticket, span);
        }
        is_new
    }

    /// Gives `ticket` to the entry that `stream` has for exactly `span`, if it has one.
    #[inline]
    fn renew(&mut self, stream: &Arc<S>, ticket: u64, span: &Span) -> bool {
        let same = |e: &&mut Entry<S>| Arc::ptr_eq(&e.stream, stream) && e.span == *span;
        self.entries.iter_mut().find(same).map(|entry| entry.ticket = ticket).is_some()
    }

    fn insert(&mut self, stream: &Arc<S>, ticket: u64, span: &Span) {
        // Waiting for this use implies waiting for those that it is ordered after.
        self.entries.retain(|e| {
            let earlier = Arc::ptr_eq(&e.stream, stream) || span.conflicts(&e.span);
            e.in_flight() && !(earlier && span.covers(&e.span))
        });
        self.push(stream, ticket, span.clone());
    }

    fn push(&mut self, stream: &Arc<S>, ticket: u64, mut span: Span) {
        if self.entries.len() >= MAX_ENTRIES {
            self.entries.retain(|e| {
                let merge = Arc::ptr_eq(&e.stream, stream) && e.span.access == span.access;
                if merge {
                    span.range.start = span.range.start.min(e.span.range.start);
                    span.range.end = span.range.end.max(e.span.range.end);
                }
                !merge
            });
        }
        self.entries.push(Entry { stream: stream.clone(), ticket, span });
    }

    /// The number of entries, which is at least that of the streams.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Up to `count` different streams that `wanted` accepts, in the order of their first use.
    pub(crate) fn oldest_streams(
        &self,
        count: usize,
        wanted: impl Fn(&Arc<S>) -> bool,
    ) -> Vec<Arc<S>> {
        let mut found = Vec::new();
        for stream in self.entries.iter().map(|e| &e.stream).filter(|stream| wanted(stream)) {
            if found.len() < count && !found.iter().any(|known| Arc::ptr_eq(known, stream)) {
                found.push(stream.clone());
            }
        }
        found
    }

    /// Makes the uses by `streams` those of `successor`, whose `ticket` is ordered after them all.
    pub(crate) fn hand_over(&mut self, streams: &[Arc<S>], successor: &Arc<S>, ticket: u64) {
        let is_theirs = |e: &mut Entry<S>| streams.iter().any(|it| Arc::ptr_eq(it, &e.stream));
        let spans: Vec<_> = self.entries.extract_if(.., is_theirs).map(|e| e.span).collect();
        for span in spans {
            if !self.renew(successor, ticket, &span) {
                self.push(successor, ticket, span);
            }
        }
    }

    /// Forgets every use, once the device is idle.
    pub(crate) fn clear(&mut self) {
        self.entries.clear();
    }

    pub(crate) fn lease(&mut self, span: Span) {
        self.leases.push(span);
    }

    pub(crate) fn release(&mut self, span: &Span) {
        if let Some(index) = self.leases.iter().position(|lease| lease == span) {
            self.leases.swap_remove(index);
        }
    }

    pub(crate) fn is_leased(&self, span: &Span) -> bool {
        self.leases.iter().any(|lease| lease.conflicts(span))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::Access::{Read, Write};
    use super::*;

    impl Timeline for AtomicU64 {
        fn settled(&self) -> u64 {
            self.load(Ordering::Relaxed)
        }
    }

    fn span(range: Range<usize>, access: Access) -> Span {
        Span { range, access }
    }

    fn streams<const N: usize>() -> [Arc<AtomicU64>; N] {
        std::array::from_fn(|_| Arc::default())
    }

    #[test]
    fn only_overlapping_uses_with_a_write_block() {
        let ([a, b], mut usage) = (streams(), Usage::default());
        usage.record(&a, 1, &span(0..8, Read));
        usage.record(&a, 2, &span(8..16, Write));
        assert!(!usage.blocks(&b, &span(0..8, Read)));
        assert!(!usage.blocks(&b, &span(16..24, Write)));
        assert!(!usage.blocks(&b, &span(12..12, Write)));
        assert!(!usage.blocks(&a, &span(0..16, Write)));
        assert!(usage.blocks(&b, &span(7..8, Write)));
        assert!(usage.blocks(&b, &span(15..20, Read)));
        a.store(2, Ordering::Relaxed);
        assert!(!usage.blocks(&b, &span(0..16, Write)));
    }

    #[test]
    fn small_parts_do_not_pile_up() {
        let ([a], mut usage) = (streams(), Usage::default());
        for i in 0..1000 {
            usage.record(&a, i as u64 + 1, &span(i..i + 1, Write));
        }
        assert!(usage.entries.len() <= MAX_ENTRIES + 1);
        assert_eq!(usage.blockers(&span(3..4, Read)).len(), 1);
    }

    #[test]
    fn leases_are_counted() {
        let mut usage = Usage::<AtomicU64>::default();
        usage.lease(span(0..8, Read));
        usage.lease(span(0..8, Read));
        assert!(!usage.is_leased(&span(0..8, Read)));
        usage.release(&span(0..8, Read));
        assert!(usage.is_leased(&span(4..5, Write)));
        usage.release(&span(0..8, Read));
        assert!(!usage.is_leased(&span(4..5, Write)));
    }

    /// Vector clocks over the full history show that dropping and merging entries loses no order.
    #[test]
    fn every_conflicting_pair_is_ordered() {
        const STREAMS: usize = 3;
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (streams, mut usage) = (streams::<STREAMS>(), Usage::default());
            // For each stream, the clock of each of its tickets.
            let mut clocks: [Vec<[u64; STREAMS]>; STREAMS] = std::array::from_fn(|_| vec![[0; _]]);
            let mut history: Vec<(usize, u64, Span)> = Vec::new();
            for _ in 0..400 {
                let (s, start) = (rng.usize(..STREAMS), rng.usize(..200));
                let new = span(start..start + rng.usize(..8), [Read, Write][rng.usize(..2)]);
                let mut clock = *clocks[s].last().unwrap();
                clock[s] += 1;
                for (stream, ticket) in usage.blockers(&new) {
                    let other = streams.iter().position(|o| Arc::ptr_eq(o, &stream)).unwrap();
                    let waited = clocks[other][ticket as usize];
                    clock = std::array::from_fn(|i| clock[i].max(waited[i]));
                }
                for (other, ticket, old) in &history {
                    assert!(!old.conflicts(&new) || clock[*other] >= *ticket, "seed {seed}");
                }
                usage.record(&streams[s], clock[s], &new);
                history.push((s, clock[s], new));
                clocks[s].push(clock);
            }
        }
    }
}
