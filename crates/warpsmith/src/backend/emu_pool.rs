//! The threads that emulated kernels run on.
//!
//! A launch holds its device's lock. On rayon's global pool it would wait for threads that run the
//! program's own tasks, which may be waiting for that lock.

use std::sync::Arc;
use std::{panic, process, thread};

use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// The pool of this process. A forked child has none of its parent's threads, so it gets its own.
fn pool() -> Result<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (process, mut known) = (process::id(), POOL.lock());
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("warpsmith-emu-{index}"));
    let pool = builder.build().map_err(|cause| Error::Emulator { cause: Arc::new(cause) })?;
    Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
}

/// Runs `work` on the emulators' pool, and waits for it.
pub(super) fn run<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = pool()?;
    if rayon_core::current_thread_index().is_none() {
        return Ok(pool.install(work));
    }
    // A worker of another pool would run that pool's tasks while it waited, still under the lock.
    thread::scope(|scope| {
        let waiter = thread::Builder::new().spawn_scoped(scope, || pool.install(work));
        let waiter = waiter.map_err(|cause| Error::Emulator { cause: Arc::new(cause) })?;
        Ok(waiter.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
