//! One thread that wakes the tasks whose events have completed. It runs only while some task waits.
//!
//! It asks the driver again and again. A function that the driver calls back would need a stream of its
//! own, and never runs after a fault.

use std::fmt;
use std::sync::{Arc, Weak};
use std::task::Waker;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, Result};

/// The pause between two rounds is this fraction of the newest task's wait, within the limits.
const PATIENCE: u32 = 16;
const PAUSES: [Duration; 2] = [Duration::from_micros(10), Duration::from_millis(1)];

struct Task {
    is_over: Box<dyn Fn() -> bool + Send + Sync>,
    waker: Waker,
}

struct Arrivals {
    tasks: Vec<Weak<Task>>,
    is_running: bool,
}

static ARRIVALS: Mutex<Arrivals> = Mutex::new(Arrivals { tasks: Vec::new(), is_running: false });
static ARRIVED: Condvar = Condvar::new();

/// A task's place with the watcher, until it is dropped.
pub(super) struct Watch(#[expect(dead_code, reason = "held for its drop")] Arc<Task>);

impl Watch {
    /// Has `waker` woken once `is_over` says so.
    pub(super) fn start(
        is_over: impl Fn() -> bool + Send + Sync + 'static,
        waker: Waker,
    ) -> Result<Self> {
        let task = Arc::new(Task { is_over: Box::new(is_over), waker });
        let mut arrivals = ARRIVALS.lock();
        if !arrivals.is_running {
            let started = thread::Builder::new().name("warpsmith-events".into()).spawn(watch);
            started
                .map_err(|_| Error::Unsupported { what: "with no room for a thread, `.await`" })?;
            arrivals.is_running = true;
        }
        arrivals.tasks.push(Arc::downgrade(&task));
        ARRIVED.notify_one();
        Ok(Self(task))
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watch")
    }
}

fn watch() {
    let (mut tasks, mut newest, mut arrivals) = (Vec::new(), Instant::now(), ARRIVALS.lock());
    loop {
        if !arrivals.tasks.is_empty() {
            tasks.append(&mut arrivals.tasks);
            newest = Instant::now();
        } else if tasks.is_empty() {
            arrivals.is_running = false;
            return;
        } else {
            let pause = (newest.elapsed() / PATIENCE).clamp(PAUSES[0], PAUSES[1]);
            ARRIVED.wait_for(&mut arrivals, pause);
        }
        // A waker may poll its task at once, which then starts another watch.
        MutexGuard::unlocked(&mut arrivals, || {
            tasks.retain(|task| task.upgrade().is_some_and(|it| waits(&it)))
        });
    }
}

/// Whether `task` must wait on. If not, this wakes it.
fn waits(task: &Task) -> bool {
    let is_over = (task.is_over)();
    if is_over {
        // One executor's panic must not leave the tasks of all others asleep.
        let waker = &task.waker;
        _ = std::panic::catch_unwind(|| waker.wake_by_ref());
    }
    !is_over
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::sync::mpsc::{Sender, channel};
    use std::task::Wake;

    use super::*;

    struct Reports(Sender<usize>, usize);

    impl Wake for Reports {
        fn wake(self: Arc<Self>) {
            self.0.send(self.1).unwrap();
        }
    }

    #[test]
    fn each_task_that_still_waits_is_woken_once_when_its_wait_is_over() -> Result<()> {
        let ((sender, woken), flags) = (channel(), Arc::new([const { AtomicBool::new(false) }; 3]));
        let start = |index: usize| {
            let flags = flags.clone();
            Watch::start(
                move || flags[index].load(SeqCst),
                Arc::new(Reports(sender.clone(), index)).into(),
            )
        };
        let watches = [start(0)?, start(1)?];
        drop(start(2)?);
        for index in [1, 0] {
            flags[index].store(true, SeqCst);
            assert_eq!(woken.recv(), Ok(index));
        }
        flags[2].store(true, SeqCst);
        drop((watches, sender));
        assert!(woken.recv().is_err());
        Ok(())
    }
}
