//! The threads that emulated kernels run on.
//!
//! A launch holds its device's lock. On rayon's global pool it would wait for threads that run the
//! program's own tasks, which may be waiting for that lock.

use std::sync::{Arc, OnceLock};
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// Runs `work` on the emulators' pool, and waits for it.
pub(super) fn run<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    static POOL: OnceLock<Result<ThreadPool>> = OnceLock::new();
    let build = || {
        let builder =
            ThreadPoolBuilder::new().thread_name(|index| format!("warpsmith-emu-{index}"));
        builder.build().map_err(|cause| Error::Emulator { cause: Arc::new(cause) })
    };
    let pool = POOL.get_or_init(build).as_ref().map_err(Error::clone)?;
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
