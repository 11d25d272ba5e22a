//! Points in a stream, for waiting and timing.

mod completion;
mod watcher;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use self::completion::Completion;
use crate::Result;
use crate::backend::Handle;
use crate::schedule::{Queue, WAITS_FOR_CAPTURE};

/// A point in a stream, made by [`Stream::record`](crate::Stream::record).
///
/// An async function can `.await` it, or a reference to it, under any executor. That gives what
/// [`synchronize`](Self::synchronize) does.
#[doc(alias = "cudaEvent_t")]
pub struct Event {
    point: Arc<Point>,
    /// The event completes after this operation of its stream.
    ticket: u64,
    /// Whether the event was recorded while the owner of a borrowed stream was capturing it. Such
    /// an event is part of that graph, and never completes.
    captured: bool,
}

/// The back end's event, which a task that awaits it shares with the [`watcher`].
struct Point {
    queue: Arc<Queue>,
    handle: Handle,
}

impl Point {
    fn is_passed(&self) -> Result<bool> {
        self.queue.context.call(|backend| backend.event_done(self.handle))
    }
}

impl Event {
    pub(crate) fn record(queue: &Arc<Queue>) -> Result<Self> {
        let ticket = queue.last_ticket();
        let captured = queue.context.call(|_| queue.is_capturing())?;
        let handle = queue.context.call(|backend| backend.record_event(queue.handle, true))?;
        Ok(Self { point: Arc::new(Point { queue: queue.clone(), handle }), ticket, captured })
    }

    /// Refuses a captured event, since querying one would make the driver invalidate the capture.
    fn check_not_captured(&self) -> Result<()> {
        if self.captured { Err(WAITS_FOR_CAPTURE) } else { Ok(()) }
    }

    pub(crate) fn block(&self, waiter: &Arc<Queue>) -> Result<()> {
        if Arc::ptr_eq(&waiter.context, &self.point.queue.context) {
            waiter.wait(&self.point.queue, self.ticket, self.point.handle, self.captured)
        } else {
            self.synchronize()
        }
    }

    /// Waits for the work before the event, and returns a panic or fault of its stream.
    #[doc(alias = "cudaEventSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        self.check_not_captured()?;
        self.point.queue.context.call(|backend| backend.synchronize_event(self.point.handle))?;
        self.point.queue.outcome(self.ticket)
    }

    /// Whether the work before the event has ended. If it has, its panic or fault is returned.
    #[doc(alias = "cudaEventQuery")]
    pub fn is_done(&self) -> Result<bool> {
        self.check_not_captured()?;
        if !self.point.is_passed()? {
            return Ok(false);
        }
        self.point.queue.outcome(self.ticket).map(|()| true)
    }

    /// Waits for both events, and gives the device's time from `start` to this one: zero if this
    /// one came first.
    #[doc(alias = "cudaEventElapsedTime")]
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        let context = &self.point.queue.context;
        context.check_owns(&start.point.queue.context, "the start event")?;
        // The later event goes first, so that a panic between the two settles all of that work.
        self.synchronize()?;
        start.synchronize()?;
        context.call(|backend| backend.elapsed(start.point.handle, self.point.handle))
    }
}

impl Drop for Point {
    fn drop(&mut self) {
        self.queue.context.backend.destroy_event(self.handle);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.point.queue.context.info.selector();
        f.debug_struct("Event").field("device", &device).finish_non_exhaustive()
    }
}
