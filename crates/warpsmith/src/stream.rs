//! Ordered queues of work.

use std::fmt;
use std::sync::Arc;

use crate::backend::Command;
use crate::graph::Recorder;
use crate::par_engine::Scratch;
use crate::schedule::{Context, Hold, Queue, Use};
use crate::{Error, Event, Result};

/// A queue of launches and copies that run in order. Clones are handles to the same stream.
///
/// Work on different streams may overlap. Where two operations touch the same memory and one of
/// them writes, the runtime makes the later one wait.
#[derive(Clone)]
#[doc(alias = "cudaStream_t")]
pub struct Stream(Target);

#[derive(Clone)]
enum Target {
    /// Clones share the hold, whose drop tells the runtime that the stream gets no more work.
    Live(Arc<Queue>, #[allow(dead_code, reason = "held for its drop")] Arc<Hold>, Arc<Scratch>),
    Capture(Arc<Recorder>),
}

impl Stream {
    pub(crate) fn live(hold: Hold) -> Self {
        Self(Target::Live(hold.0.clone(), Arc::new(hold), Arc::default()))
    }

    /// What parallel iterators keep from one use of the stream to the next. A capture has nothing.
    pub(crate) fn scratch(&self) -> Option<&Scratch> {
        match &self.0 {
            Target::Live(_, _, scratch) => Some(scratch),
            Target::Capture(_) => None,
        }
    }

    /// A handle for the buffers of that scratch memory, which would otherwise keep themselves.
    pub(crate) fn without_scratch(&self) -> Self {
        let mut stream = self.clone();
        if let Target::Live(_, _, scratch) = &mut stream.0 {
            *scratch = Arc::default();
        }
        stream
    }

    pub(crate) fn capturing(recorder: Arc<Recorder>) -> Self {
        Self(Target::Capture(recorder))
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        match &self.0 {
            Target::Live(queue, ..) => &queue.context,
            Target::Capture(recorder) => &recorder.context,
        }
    }

    /// The queue, for a call that a graph cannot hold.
    pub(crate) fn queue(&self, reason: &'static str) -> Result<&Arc<Queue>> {
        match &self.0 {
            Target::Live(queue, ..) => Ok(queue),
            Target::Capture(_) => Err(Error::Capture { reason }),
        }
    }

    /// Queues the `commands` as one operation.
    ///
    /// # Safety
    /// The `commands` touch only what `uses` names, the caller has borrows that match `uses`, and a
    /// launch's parameters are the ones its function expects.
    #[inline]
    pub(crate) unsafe fn submit(&self, uses: &[Use<'_>], commands: &[Command<'_>]) -> Result<()> {
        match &self.0 {
            Target::Live(q, ..) => {
                // SAFETY: `run` keeps what `uses` names alive and free of races.
                q.run(uses, true, |backend| unsafe {
                    commands.iter().try_for_each(|command| backend.submit(q.handle, command))
                })
            }
            Target::Capture(recorder) => recorder.push(uses, commands),
        }
    }

    /// Whether work goes into a graph, which any thread may then replay at any time.
    #[doc(hidden)]
    pub fn is_capturing(&self) -> bool {
        matches!(self.0, Target::Capture(_))
    }

    /// The stream's [priority](crate::Device::new_stream_with_priority), after the device has limited it.
    #[doc(alias = "cudaStreamGetPriority")]
    pub fn priority(&self) -> Result<u32> {
        let queue = self.queue("a graph has no priority")?;
        queue.context.call(|backend| backend.stream_priority(queue.handle))
    }

    /// Waits for the work given so far, and returns a panic or fault in it.
    #[doc(alias = "cudaStreamSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        self.queue("a graph cannot wait for its own stream")?.synchronize()
    }

    /// Makes an event that completes when the work given so far has.
    #[doc(alias = "cudaEventRecord")]
    pub fn record(&self) -> Result<Event> {
        Event::record(self.queue("a graph cannot record an event")?)
    }

    /// Makes later work wait for `event`. For an event of another device, the caller waits instead.
    #[doc(alias = "cudaStreamWaitEvent")]
    pub fn wait(&self, event: &Event) -> Result<()> {
        event.block(self.queue("a graph cannot wait for an event")?)
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("device", &self.context().info.selector())
            .field("capturing", &self.is_capturing())
            .finish()
    }
}
