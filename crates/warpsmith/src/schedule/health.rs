//! Panics that kernels have recorded, and the streams that have yet to hear of them.

use std::io::Write;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::usage::Usage;
use super::{Access, Context, Queue, Resource, Span};
use crate::module::PanicRecord;
use crate::{Error, Panic, Result};

/// A loaded module whose kernels can panic.
pub(crate) struct Watch {
    record: PanicRecord,
    /// The module's uses, which tell whose launches a panic may have come from.
    usage: Arc<Mutex<Usage<Queue>>>,
}

impl Watch {
    /// The part of a module that every launch reads and nothing writes, so that no later use hides
    /// a launch.
    pub(crate) const CODE: Span = Span { range: 0..1, access: Access::Read };

    /// Watches `record` until `module` is dropped.
    pub(crate) fn start(module: &Resource, record: PanicRecord) {
        module.context.lock().watches.push(Self { record, usage: module.usage.clone() });
    }

    /// The streams that launched from the module and have not learnt the outcome.
    fn launchers(&self) -> impl Iterator<Item = Arc<Queue>> + use<> {
        let launches = self.usage.lock().blockers(&Span { access: Access::Write, ..Self::CODE });
        launches.into_iter().map(|(queue, _)| queue)
    }
}

struct Report {
    panic: Arc<Panic>,
    /// Streams that have not returned it yet.
    waiting: Vec<Weak<Queue>>,
    returned: bool,
}

impl Report {
    fn concerns(&self, queue: &Queue) -> bool {
        self.waiting.iter().any(|waiting| std::ptr::eq(waiting.as_ptr(), queue))
    }

    fn is_due(&self) -> bool {
        !self.returned || self.waiting.iter().any(|queue| queue.strong_count() > 0)
    }
}

#[derive(Default)]
pub(crate) struct Health {
    watches: Vec<Watch>,
    reports: Vec<Report>,
}

impl Health {
    /// Turns filled records into reports, and makes their modules ready to record again.
    pub(super) fn collect(&mut self, context: &Context) -> Result<()> {
        context.check_alive()?;
        if !self.watches.iter().any(|watch| watch.record.is_filled()) {
            return Ok(());
        }
        // The failing kernel may still be running, and may be about to trap.
        context.backend.synchronize().map_err(|error| context.explain(self, error))?;
        for index in 0..self.watches.len() {
            let watch = &mut self.watches[index];
            let Some(panic) = watch.record.read(false) else { continue };
            // SAFETY: the device is idle, and the lock keeps it so.
            let cleared = unsafe { context.service(&watch.record.reset()) };
            let waiting = watch.launchers().map(|queue| Arc::downgrade(&queue)).collect();
            watch.usage.lock().clear();
            self.reports.push(Report { panic, waiting, returned: false });
            cleared.map_err(|error| context.explain(self, error))?;
        }
        Ok(())
    }

    /// The panic that a fault came with, if any.
    pub(super) fn fatal_panic(&self) -> Option<Arc<Panic>> {
        self.watches.iter().find_map(|watch| watch.record.read(true))
    }

    /// Puts the oldest panic due to `queue` in `found`. One call returns one panic, so if `found`
    /// holds another, this one stays for the next call.
    pub(super) fn report_to(&mut self, queue: &Queue, found: &mut Option<Arc<Panic>>) {
        let wanted = |report: &&mut Report| {
            report.concerns(queue) && found.as_ref().is_none_or(|p| Arc::ptr_eq(p, &report.panic))
        };
        if let Some(report) = self.reports.iter_mut().find(wanted) {
            report.waiting.retain(|waiting| !std::ptr::eq(waiting.as_ptr(), queue));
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

    /// From `ticket` on, `heir` consumes what `source` made, so it must hear of the same panics.
    pub(super) fn inherit(&mut self, heir: &Arc<Queue>, ticket: u64, source: &Arc<Queue>) {
        for watch in &self.watches {
            if watch.launchers().any(|queue| Arc::ptr_eq(&queue, source)) {
                watch.usage.lock().record(heir, ticket, &Watch::CODE);
            }
        }
        for report in &mut self.reports {
            if report.concerns(source) && !report.concerns(heir) {
                report.waiting.push(Arc::downgrade(heir));
            }
        }
    }

    /// Stops watching an idle module, keeping any panic that it holds.
    pub(super) fn retire(&mut self, module: &Resource) -> Option<PanicRecord> {
        if let Err(Error::Panic(panic)) = self.collect(&module.context) {
            self.reports.push(Report { panic, waiting: Vec::new(), returned: false });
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
