//! Handles: numbers that are never reused, so that a stale or wrong one is an error, not a crash.

use crate::status::{Code, Status};
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What C sees as a pointer to an opaque type. 0 is null.
pub(crate) type Handle = usize;

pub(crate) fn fresh() -> Handle {
    // The next handle. It starts above the small numbers that name the default streams.
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(16, Relaxed)
}

/// The live objects of one kind, each with the handle of what owns it.
pub(crate) struct Table<T>(RwLock<BTreeMap<Handle, (Handle, Arc<T>)>>);

impl<T> Table<T> {
    pub(crate) const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub(crate) fn add(&self, owner: Handle, object: impl Into<Arc<T>>) -> Handle {
        self.insert(fresh(), owner, object)
    }

    pub(crate) fn insert(&self, key: Handle, owner: Handle, object: impl Into<Arc<T>>) -> Handle {
        self.0.write().insert(key, (owner, object.into()));
        key
    }

    pub(crate) fn get(&self, handle: Handle) -> Status<Arc<T>> {
        self.0.read().get(&handle).map(|entry| entry.1.clone()).ok_or(Code::INVALID_HANDLE)
    }

    /// The object with the greatest key up to `key`.
    pub(crate) fn at_or_before(&self, key: Handle) -> Option<Arc<T>> {
        self.0.read().range(..=key).next_back().map(|(_, entry)| entry.1.clone())
    }

    pub(crate) fn remove(&self, handle: Handle) -> Status<Arc<T>> {
        self.0.write().remove(&handle).map(|entry| entry.1).ok_or(Code::INVALID_HANDLE)
    }

    pub(crate) fn owned_by(&self, owner: Handle) -> Vec<Arc<T>> {
        let objects = self.0.read();
        objects.values().filter(|entry| entry.0 == owner).map(|entry| entry.1.clone()).collect()
    }

    pub(crate) fn remove_owned_by(&self, owner: Handle) {
        // The objects are dropped after the lock is released, since dropping one may use this
        // table.
        let removed: Vec<_> = self.0.write().extract_if(.., |_, entry| entry.0 == owner).collect();
        drop(removed);
    }
}
