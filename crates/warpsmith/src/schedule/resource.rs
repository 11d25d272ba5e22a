//! Something on a device that must outlive the work that uses it.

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
    Memory(Allocation),
    Texture(TextureHandles),
    Module(Handle),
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

    /// Waits for the work that conflicts with `span`, and for `also`. Until the lease is dropped,
    /// graphs keep away; borrows keep away everything else.
    pub(crate) fn lease(&self, span: Span, also: Option<&Queue>) -> Result<Lease<'_>> {
        self.context.check_alive()?;
        let blockers = {
            let _lock = self.context.lock();
            let mut usage = self.usage.lock();
            usage.lease(span.clone());
            usage.blockers(&span)
        };
        let lease = Lease { resource: self, span };
        wait_for(&blockers, also).map(|()| lease)
    }

    /// Waits as [`lease`](Self::lease) does, but keeps nothing away afterwards.
    pub(crate) fn wait(&self, span: &Span, also: Option<&Queue>) -> Result<()> {
        let blockers = self.usage.lock().blockers(span);
        wait_for(&blockers, also)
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
        for (queue, _) in blockers {
            // A wait fails only on a dead device, where nothing runs, and the next call says so.
            let _ = queue.context.backend.synchronize_stream(queue.handle);
        }
        let backend = &self.context.backend;
        // SAFETY: all work that used the resource has ended, and no handle to it is left.
        unsafe {
            match self.owned {
                Owned::Nothing => {}
                Owned::Memory(allocation) => backend.free(allocation),
                Owned::Texture(texture) => backend.destroy_texture(texture),
                Owned::Module(module) => {
                    let record = self.context.lock().retire(self);
                    backend.unload_module(module);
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
