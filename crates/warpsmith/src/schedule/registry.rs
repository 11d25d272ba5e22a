//! Every stream of one device, so that a wait can cover them and nothing else.
//!
//! The driver's own wait, `cuCtxSynchronize`, would be shorter. But other libraries share the
//! context, and that call invalidates a graph capture that any of them has begun.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Queue;
use crate::Result;
use crate::backend::{Backend, Handle};

/// A stream's handle, and whether it is borrowed: a program may borrow a stream that it lent.
type Key = (u64, bool);

#[derive(Default)]
pub(super) struct Registry {
    queues: Mutex<BTreeMap<Key, Weak<Queue>>>,
    /// The *tail*: a stream that waits for the unfinished work of every stream that has been freed.
    tail: Mutex<Option<Handle>>,
    has_borrowed: AtomicBool,
}

impl Registry {
    /// Whether a stream has ever been borrowed. Its owner may capture it at any time from then on.
    pub(super) fn has_borrowed(&self) -> bool {
        self.has_borrowed.load(Relaxed)
    }

    pub(super) fn add(&self, queue: &Arc<Queue>) {
        self.has_borrowed.fetch_or(queue.is_borrowed(), Relaxed);
        self.queues.lock().insert((queue.handle.0, queue.is_borrowed()), Arc::downgrade(queue));
    }

    pub(super) fn remove(&self, queue: &Queue) {
        self.queues.lock().remove(&(queue.handle.0, queue.is_borrowed()));
    }

    pub(super) fn all(&self) -> Vec<Arc<Queue>> {
        let keys: Vec<_> = self.queues.lock().keys().copied().collect();
        keys.into_iter().filter_map(|key| self.find(key)).collect()
    }

    pub(super) fn borrowed(&self, handle: Handle) -> Option<Arc<Queue>> {
        self.find((handle.0, true))
    }

    fn find(&self, key: Key) -> Option<Arc<Queue>> {
        loop {
            if let Some(queue) = self.queues.lock().get(&key)?.upgrade() {
                return Some(queue);
            }
            // Another thread is freeing the stream, and has yet to hand its work to the tail.
            std::thread::yield_now();
        }
    }

    /// The tail, which is made on first use.
    pub(super) fn tail(&self, backend: &dyn Backend) -> Result<Handle> {
        let mut tail = self.tail.lock();
        let handle = tail.map_or_else(|| backend.create_stream(0), Ok)?;
        Ok(*tail.insert(handle))
    }

    pub(super) fn existing_tail(&self) -> Option<Handle> {
        *self.tail.lock()
    }
}
