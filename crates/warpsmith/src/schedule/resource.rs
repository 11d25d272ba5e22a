//! Something on a device that must outlive the work that uses it.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use parking_lot::Mutex;

use super::usage::{Blockers, Usage};
use super::{Access, Context, Queue, Span};
use crate::Result;
use crate::backend::{Allocation, Handle, TextureHandles};

/// What a [`Resource`] releases.
pub(crate) enum Owned {
    /// An empty buffer.
    Nothing,
    /// Another library's memory.
    Borrowed,
    Memory(Allocation),
    /// Memory that goes back to the pool in the order of a stream.
    Pooled(Allocation),
    /// Registered memory, and the vector that owns it. That is leaked if the device may still use it.
    Registered(Allocation, ManuallyDrop<Option<Box<dyn Any + Send + Sync>>>),
    Texture(TextureHandles),
    /// The parts of a module that have been loaded.
    Module(Arc<Mutex<Vec<Handle>>>),
}

pub(crate) struct Resource {
    pub context: Arc<Context>,
    pub(super) usage: Arc<Mutex<Usage<Queue>>>,
    owned: Owned,
}

/// One thing that an operation reads or writes.
#[derive(Clone)]
pub(crate) struct Use<'a> {
    pub resource: &'a Arc<Resource>,
    pub span: Span,
}

impl Resource {
    pub(crate) fn new(context: &Arc<Context>, owned: Owned) -> Arc<Self> {
        Arc::new(Self { context: context.clone(), usage: Arc::default(), owned })
    }

    /// Gives the host access to `span`, after waiting for conflicting work and for the stream
    /// `also`. Until the lease is dropped, a graph replay that conflicts with it fails. Rust's
    /// borrows prevent all other conflicting work.
    pub(crate) fn lease(&self, span: Span, also: Option<&Queue>) -> Result<Lease<'_>> {
        self.context.check_alive()?;
        let lease = self.reserve(span);
        self.wait(&lease.span, also).map(|()| lease)
    }

    /// Takes a [`lease`](Self::lease) without waiting for anything.
    pub(crate) fn reserve(&self, span: Span) -> Lease<'_> {
        let _lock = self.context.lock();
        self.usage.lock().lease(span.clone());
        Lease { resource: self, span }
    }

    /// Waits as [`lease`](Self::lease) does, but takes no lease.
    pub(crate) fn wait(&self, span: &Span, also: Option<&Queue>) -> Result<()> {
        let blockers = self.usage.lock().blockers(span);
        wait_for(&blockers, also)
    }

    /// Takes the vector out of a registered resource, if it is a `V`. The caller must keep it until the
    /// resource has been dropped, and must have waited for all uses.
    pub(crate) fn take_owner<V: Any>(&mut self) -> Option<V> {
        let Owned::Registered(_, owner) = &mut self.owned else { return None };
        owner.take_if(|owner| owner.is::<V>())?.downcast().ok().map(|owner| *owner)
    }

    /// A stream that is ordered after all the `blockers`, if the host need not wait to have one.
    fn stream_after(&self, blockers: &Blockers<Queue>) -> Option<Handle> {
        let is_own =
            |queue: &Queue| Arc::ptr_eq(&queue.context, &self.context) && !queue.is_borrowed();
        match &blockers[..] {
            _ if !blockers.iter().all(|(queue, _)| is_own(queue)) => None,
            [] => None,
            [(only, _)] => Some(only.handle),
            several => {
                let tail = self.context.queues.tail(&*self.context.backend).ok()?;
                several.iter().try_for_each(|(queue, _)| queue.precede(tail)).ok().map(|()| tail)
            }
        }
    }
}

fn wait_for(blockers: &Blockers<Queue>, also: Option<&Queue>) -> Result<()> {
    let blockers = blockers.iter().map(|(queue, _)| &**queue);
    let also = also.filter(|&also| !blockers.clone().any(|queue| std::ptr::eq(queue, also)));
    Queue::synchronize_all(blockers.chain(also))
}

impl Drop for Resource {
    fn drop(&mut self) {
        let everything = Span { range: 0..usize::MAX, access: Access::Write };
        let blockers = self.usage.lock().blockers(&everything);
        if let Owned::Pooled(allocation) = self.owned
            && let Some(stream) = self.stream_after(&blockers)
        {
            // SAFETY: the stream is ordered after every use, and no handle to the resource is left.
            return unsafe { self.context.backend.free_pooled(stream, allocation) };
        }
        for (queue, _) in blockers {
            // The owner orders the reuse of its memory against its own streams.
            if queue.is_borrowed() && matches!(self.owned, Owned::Borrowed) {
                continue;
            }
            // A wait for our own stream fails only on a dead device, where nothing runs, and the
            // next call says so. A borrowed one may be in a capture, whose graph needs the resource.
            if queue.drain().is_err() && queue.is_borrowed() {
                return;
            }
        }
        let backend = &self.context.backend;
        // SAFETY: all work that used the resource has ended, and no handle to it is left.
        unsafe {
            match self.owned {
                Owned::Nothing | Owned::Borrowed => {}
                Owned::Memory(allocation) => backend.free(allocation),
                Owned::Pooled(allocation) => backend.free_pooled(self.context.service, allocation),
                Owned::Registered(allocation, ref mut owner) => {
                    backend.unregister(allocation);
                    drop(owner.take());
                }
                Owned::Texture(texture) => backend.destroy_texture(texture),
                Owned::Module(ref parts) => {
                    let record = self.context.lock().retire(self);
                    parts.lock().iter().for_each(|&part| backend.unload_module(part));
                    drop(record);
                }
            }
        }
    }
}

/// The host's access to part of a resource. Forgetting it only makes replays fail.
pub(crate) struct Lease<'a> {
    resource: &'a Resource,
    span: Span,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.resource.usage.lock().release(&self.span);
    }
}
