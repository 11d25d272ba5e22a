//! The threads that emulated kernels run on.
//!
//! A launch holds its device's lock. On rayon's global pool it would wait for threads that run the
//! program's own tasks, which may be waiting for that lock.

use std::sync::Arc;
use std::{panic, process, thread};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// The threads that run PTX.
pub(super) static KERNELS: Pool = Pool::new("warpsmith-emu", || {});

/// Threads that start when they are first needed.
pub(super) struct Pool {
    name: &'static str,
    /// What each thread does first.
    start: fn(),
    /// With the process that they belong to. A forked child has none of its parent's, so it gets its own.
    threads: Mutex<Option<(u32, &'static ThreadPool)>>,
}

impl Pool {
    pub(super) const fn new(name: &'static str, start: fn()) -> Self {
        Self { name, start, threads: Mutex::new(None) }
    }

    fn threads(&self) -> Result<&'static ThreadPool> {
        let (process, mut known) = (process::id(), self.threads.lock());
        if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
            return Ok(pool);
        }
        let Self { name, start, .. } = *self;
        let builder = ThreadPoolBuilder::new().thread_name(move |index| format!("{name}-{index}"));
        let pool = builder.start_handler(move |_| start()).build();
        let pool = pool.map_err(|cause| Error::Emulator { cause: Arc::new(cause) })?;
        Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
    }

    /// Runs `work` on the pool, and waits for it.
    pub(super) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let pool = self.threads()?;
        if rayon::current_thread_index().is_none() {
            return Ok(pool.install(work));
        }
        // A worker of another pool would run that pool's tasks while it waited, still under the lock.
        thread::scope(|scope| {
            let waiter = thread::Builder::new().spawn_scoped(scope, || pool.install(work));
            let waiter = waiter.map_err(|cause| Error::Emulator { cause: Arc::new(cause) })?;
            Ok(waiter.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        })
    }
}
