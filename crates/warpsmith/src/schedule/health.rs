//! Panics that kernels have recorded, and the streams to which they are still to be reported.

use std::io::Write;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::tickets::Tickets;
use super::usage::{Timeline, Usage};
use super::{Access, Context, Queue, Resource, Span};
use crate::module::PanicRecord;
use crate::{Error, Panic, Result};

/// A loaded module whose kernels can panic.
pub(crate) struct Watch {
    record: PanicRecord,
    /// The module's uses, which tell whose launches a panic may have come from.
    usage: Arc<Mutex<Usage<Queue>>>,
    /// The other streams that must report a panic of this module, each from its ticket on. They are
    /// those that were made to wait for a launch, and those whose uses went to the
    /// [successor](super::successor).
    others: Tickets,
}

impl Watch {
    /// The part of a module that every launch reads and nothing writes, so that no later use hides
    /// a launch.
    pub(crate) const CODE: Span = Span { range: 0..1, access: Access::Read };
    /// A span that conflicts with every launch from the module.
    const ALL_CODE: Span = Span { access: Access::Write, ..Self::CODE };

    /// Watches `record` until `module` is dropped.
    pub(crate) fn start(module: &Resource, record: PanicRecord) {
        let (usage, others) = (module.usage.clone(), Tickets::default());
        module.context.lock().watches.push(Self { record, usage, others });
    }

    /// Whether `queue` depends on a launch from the module, and has not learnt the outcome.
    fn concerns(&self, queue: &Arc<Queue>) -> bool {
        self.others.get(queue).is_some_and(|ticket| ticket > queue.settled())
            || self.usage.lock().is_blocker(queue, &Self::ALL_CODE)
    }

    /// Takes every stream that the module [`concerns`](Self::concerns). The device must be idle,
    /// since this forgets the module's uses.
    fn take_concerned(&mut self) -> Tickets {
        let (mut usage, others) = (self.usage.lock(), std::mem::take(&mut self.others));
        let unsettled = others.iter().filter(|(queue, ticket)| *ticket > queue.settled());
        let mut concerned = Tickets::default();
        for (queue, ticket) in unsettled.chain(usage.blockers(&Self::ALL_CODE)) {
            concerned.set(&queue, ticket);
        }
        usage.clear();
        concerned
    }
}

struct Report {
    panic: Arc<Panic>,
    /// The streams that have not yet returned the panic.
    waiting: Tickets,
    returned: bool,
}

impl Report {
    fn concerns(&self, queue: &Queue) -> bool {
        self.waiting.get(queue).is_some()
    }

    fn is_due(&self) -> bool {
        !self.returned || self.waiting.iter().next().is_some()
    }
}

#[derive(Default)]
pub(crate) struct Health {
    watches: Vec<Watch>,
    reports: Vec<Report>,
    /// The [successor](super::successor) stream. It lives while any resource has a use by it.
    pub(super) successor: Weak<Queue>,
}

impl Health {
    /// Turns filled records into reports, and makes their modules ready to record again.
    pub(super) fn collect(&mut self, context: &Context) -> Result<()> {
        context.check_alive()?;
        if !self.watches.iter().any(|watch| watch.record.is_filled()) {
            return Ok(());
        }
        // The failing kernel may still be running, and may be about to trap.
        let idle = context.wait_for(&context.queues.all(), Queue::drain_own_work);
        idle.map_err(|error| context.explain(self, error))?;
        for index in 0..self.watches.len() {
            let watch = &mut self.watches[index];
            let Some(panic) = watch.record.read(context, false) else { continue };
            // SAFETY: the device is idle, and the lock keeps it so.
            let cleared = unsafe { context.service(&[watch.record.reset()]) };
            let waiting = watch.take_concerned();
            self.add(panic, waiting);
            cleared.map_err(|error| context.explain(self, error))?;
        }
        Ok(())
    }

    /// Keeps a `panic` for the streams that are `waiting` to return it.
    pub(super) fn add(&mut self, panic: Arc<Panic>, waiting: Tickets) {
        waiting.iter().for_each(|(queue, _)| *queue.latest_panic.lock() = Some(panic.clone()));
        self.reports.push(Report { panic, waiting, returned: false });
    }

    /// The panic that a fault came with, if any.
    pub(super) fn fatal_panic(&self, context: &Context) -> Option<Arc<Panic>> {
        self.watches.iter().find_map(|watch| watch.record.read(context, true))
    }

    /// Puts the oldest panic due to `queue` in `found`. One call returns one panic, so if `found`
    /// holds another, this one stays for the next call.
    pub(super) fn report_to(&mut self, queue: &Queue, found: &mut Option<Arc<Panic>>) {
        let wanted = |report: &&mut Report| {
            report.concerns(queue) && found.as_ref().is_none_or(|p| Arc::ptr_eq(p, &report.panic))
        };
        if let Some(report) = self.reports.iter_mut().find(wanted) {
            report.waiting.remove(queue);
            report.returned = true;
            *found = Some(report.panic.clone());
            self.reports.retain(Report::is_due);
        }
    }

    pub(super) fn report_to_all(&mut self) -> Option<Arc<Panic>> {
        self.reports.retain(Report::is_due);
        (!self.reports.is_empty()).then(|| self.reports.remove(0).panic)
    }

    pub(super) fn has_report_for(&self, queue: &Queue) -> bool {
        self.reports.iter().any(|report| report.concerns(queue))
    }

    /// Records that from `ticket` on, `consumer` is ordered after `source`. It may read what
    /// `source` wrote, so it must report the same panics.
    pub(super) fn inherit(&mut self, consumer: &Arc<Queue>, ticket: u64, source: &Arc<Queue>) {
        for watch in self.watches.iter_mut().filter(|watch| watch.concerns(source)) {
            watch.others.set(consumer, ticket);
        }
        for report in self.reports.iter_mut().filter(|report| report.concerns(source)) {
            report.waiting.set(consumer, ticket);
        }
    }

    /// Stops watching an idle module, keeping any panic that it holds.
    pub(super) fn retire(&mut self, module: &Resource) -> Option<PanicRecord> {
        if let Err(Error::Panic(panic)) = self.collect(&module.context) {
            self.add(panic, Tickets::default());
        }
        let index = self.watches.iter().position(|w| Arc::ptr_eq(&w.usage, &module.usage))?;
        Some(self.watches.swap_remove(index).record)
    }
}

impl Drop for Health {
    fn drop(&mut self) {
        for Report { panic, .. } in self.reports.iter().filter(|report| !report.returned) {
            // `eprintln!` would panic if stderr is closed.
            let _ = writeln!(std::io::stderr(), "warpsmith: no call returned this error: {panic}");
        }
    }
}
