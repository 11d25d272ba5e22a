//! Tracks whether the program still has a handle to a stream. The stream's [`Queue`] can outlive
//! that, since resources and events refer to it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Queue;

/// The program's hold on a stream. While there is one, a borrowed stream's handle is valid.
pub(crate) struct Hold(pub Arc<Queue>);

impl Hold {
    pub(crate) fn new(queue: Arc<Queue>) -> Self {
        queue.holds.fetch_add(1, Relaxed);
        Self(queue)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // Another thread may be using a borrowed handle under the lock.
        let _lock = self.0.is_borrowed().then(|| self.0.context.lock());
        self.0.holds.fetch_sub(1, Relaxed);
    }
}

impl Queue {
    /// Whether the program has no hold on the stream.
    pub(super) fn is_dropped(&self) -> bool {
        self.holds.load(Relaxed) == 0
    }
}
