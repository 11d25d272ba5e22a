//! Happens-before between the operations of streams, and the host.
//!
//! A [`Frontier`] is a vector clock, with an entry for each [`Timeline`]. Two rules keep it short
//! in a program that makes streams without end. A new stream continues the timeline of a destroyed
//! one if it comes after all of that. And a timeline is left out once no later work can race with it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

/// A sequence of operations, each ordered after the one before and numbered by a rising ticket.
#[derive(Debug, Default)]
struct Timeline {
    id: u64,
    issued: AtomicU64,
    /// The last ticket that the host has waited for.
    settled: AtomicU64,
    /// Whether its stream has been destroyed, so that another may continue it.
    vacant: AtomicBool,
    /// Each [`Issued`] holds a clone of this, which counts them.
    remembered: Arc<()>,
}

/// A stream's use of a timeline, from its first operation until it is destroyed.
#[derive(Debug)]
pub(crate) struct Issuer {
    stream: u64,
    timeline: OnceLock<Arc<Timeline>>,
}

impl Issuer {
    /// `stream` is the stream's number on its device, from 1.
    pub(crate) fn new(stream: u64) -> Self {
        Self { stream, timeline: OnceLock::new() }
    }

    /// Gives the next operation its ticket, and adds that to the stream's `frontier`.
    pub(crate) fn next(&self, frontier: &mut Frontier) -> Issued {
        static IDS: AtomicU64 = AtomicU64::new(0);
        let new = || Arc::new(Timeline { id: IDS.fetch_add(1, SeqCst), ..Timeline::default() });
        let timeline = self.timeline.get_or_init(|| frontier.take_vacant().unwrap_or_else(new));
        let _remembered = timeline.remembered.clone();
        let count = timeline.issued.fetch_add(1, SeqCst) + 1;
        let ticket = Ticket { timeline: timeline.clone(), count };
        frontier.insert(&ticket);
        Issued { ticket, stream: self.stream, _remembered }
    }
}

impl Drop for Issuer {
    fn drop(&mut self) {
        if let Some(timeline) = self.timeline.get() {
            timeline.vacant.store(true, SeqCst);
        }
    }
}

/// An operation that is running, or whose accesses are remembered.
#[derive(Clone, Debug)]
pub(crate) struct Issued {
    pub(crate) ticket: Ticket,
    /// The number of its stream.
    pub(crate) stream: u64,
    _remembered: Arc<()>,
}

/// An operation's place on its timeline.
#[derive(Clone, Debug)]
pub(crate) struct Ticket {
    timeline: Arc<Timeline>,
    count: u64,
}

impl Ticket {
    /// Whether the host has waited for it, so that it is before all later work.
    pub(crate) fn is_settled(&self) -> bool {
        self.count <= self.timeline.settled.load(SeqCst)
    }

    /// Whether later work could race with this operation, or an earlier one of its timeline.
    fn matters(&self) -> bool {
        !self.is_settled() && Arc::strong_count(&self.timeline.remembered) > 1
    }
}

/// A point in the order of work, given as the latest operation of each timeline that comes before
/// it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frontier {
    by_timeline: BTreeMap<u64, Ticket>,
    /// How many tickets were left after the last sweep for those that no longer matter.
    kept: usize,
}

impl Frontier {
    pub(crate) fn insert(&mut self, ticket: &Ticket) {
        // Sweeping only once the map has doubled keeps the average cost of a call constant.
        if self.by_timeline.len() > 2 * self.kept + 8 {
            self.by_timeline.retain(|_, known| known.matters());
            self.kept = self.by_timeline.len();
        }
        let known = self.by_timeline.entry(ticket.timeline.id).or_insert_with(|| ticket.clone());
        known.count = known.count.max(ticket.count);
    }

    pub(crate) fn join(&mut self, other: &Self) {
        other.by_timeline.values().filter(|it| it.matters()).for_each(|it| self.insert(it));
    }

    /// Whether the operation is before this point.
    pub(crate) fn follows(&self, ticket: &Ticket) -> bool {
        let known = self.by_timeline.get(&ticket.timeline.id);
        ticket.is_settled() || known.is_some_and(|known| known.count >= ticket.count)
    }

    /// Whether no later work can race with what is before this point.
    pub(crate) fn is_settled(&self) -> bool {
        !self.by_timeline.values().rev().any(Ticket::matters)
    }

    /// Notes that the host has waited for this point.
    pub(crate) fn settle(&self) {
        for ticket in self.by_timeline.values() {
            ticket.timeline.settled.fetch_max(ticket.count, SeqCst);
        }
    }

    /// Takes over a destroyed stream's timeline, all of which is before this point.
    fn take_vacant(&self) -> Option<Arc<Timeline>> {
        let taken = self.by_timeline.values().find(|Ticket { timeline, count }| {
            // Nothing is issued on a timeline while it is taken here, so its count holds still.
            let was_vacant = timeline.vacant.swap(false, SeqCst);
            let is_before = timeline.issued.load(SeqCst) == *count;
            if was_vacant && !is_before {
                timeline.vacant.store(true, SeqCst);
            }
            was_vacant && is_before
        });
        taken.map(|ticket| ticket.timeline.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_destroyed_streams_is_one_timeline() {
        let mut frontier = Frontier::default();
        let all: Vec<_> = (0..1000).map(|n| Issuer::new(n).next(&mut frontier)).collect();
        assert_eq!(frontier.by_timeline.len(), 1);
        assert!(all.iter().all(|issued| frontier.follows(&issued.ticket)));
    }

    #[test]
    fn a_stream_does_not_continue_work_that_it_has_not_waited_for() {
        let (mut first, issuer) = (Frontier::default(), Issuer::new(1));
        let _waited_for = issuer.next(&mut first);
        let mut second = first.clone();
        let missed = issuer.next(&mut first);
        drop(issuer);
        let later = Issuer::new(2).next(&mut second);
        assert!(!second.follows(&missed.ticket) && !first.follows(&later.ticket));
    }

    #[test]
    fn forgotten_operations_leave_a_frontier() {
        let mut all = Frontier::default();
        for stream in 0..1000 {
            let mut own = Frontier::default();
            let _running = Issuer::new(stream).next(&mut own);
            all.join(&own);
        }
        assert!(all.by_timeline.len() < 20);
    }
}
