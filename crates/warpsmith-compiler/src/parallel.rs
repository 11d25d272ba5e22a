//! Spreads work over the cores that the rest of the build leaves free.
//!
//! Cargo limits a build's processes and threads with a jobserver, which is a pool of tokens. Each
//! process may run one thread, and needs a token for every other. Without it, a compiler in each of
//! N build scripts would start N threads, and `cargo build --jobs 1` would not be obeyed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;

use jobserver::Client;

/// The stack that a thread needs to compile. LLVM recurses as deep as the code it is given, and only
/// the pages that it touches cost memory.
pub(crate) const STACK_BYTES: usize = 256 << 20;

static JOBSERVER: OnceLock<Option<Client>> = OnceLock::new();

/// Connects to the jobserver that the environment names, if this process has inherited it.
pub(crate) fn join_jobserver() {
    // SAFETY: the environment names the jobserver by file descriptors, which nothing else here may
    // own. `serve` calls this before the process has opened any file.
    JOBSERVER.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok());
}

/// Maps `items` on as many threads as there are cores and tokens.
pub(crate) fn in_parallel<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> U + Sync,
) -> Vec<U> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // Outside cargo, a pool of our own has a token for every thread.
    let tokens = JOBSERVER.get().cloned().flatten().or_else(|| Client::new(cores).ok());
    map(items, work, cores, tokens)
}

fn map<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> U + Sync,
    cores: usize,
    tokens: Option<Client>,
) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let (grant, grants) = mpsc::channel();
    let grants = Mutex::new(grants);
    let take_turns_with_token = || {
        let _token = grants.lock().ok()?.recv().ok()?;
        Some(take_turns())
    };
    let mut results = thread::scope(|scope| {
        let pass_on = move |token: std::io::Result<_>| _ = token.map(|token| grant.send(token));
        let requests = tokens.and_then(|pool| pool.into_helper_thread(pass_on).ok());
        let start = |_| {
            requests.as_ref()?.request_token();
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, take_turns_with_token).ok()
        };
        // If a thread cannot start, or gets no token, the others do its share.
        let others: Vec<_> = (1..cores.min(items.len())).filter_map(start).collect();
        let mut results = take_turns();
        // This closes the channel, which ends the threads that are still waiting for a token.
        drop(requests);
        for other in others {
            let theirs = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            results.extend(theirs.unwrap_or_default());
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[test]
fn one_thread_works_for_each_token_and_one_more() {
    use std::collections::HashSet;
    use std::time::{Duration, Instant};

    for tokens in [0, 2] {
        let (pool, threads) = (Client::new(tokens).unwrap(), Mutex::new(HashSet::new()));
        let deadline = Instant::now() + Duration::from_secs(30);
        let work = |item: &usize| {
            threads.lock().unwrap().insert(thread::current().id());
            // Each item waits until all the threads that may work have started, and a little longer.
            while threads.lock().unwrap().len() <= tokens && Instant::now() < deadline {
                thread::yield_now();
            }
            thread::sleep(Duration::from_millis(5));
            *item
        };
        let items: Vec<_> = (0..20).collect();
        assert_eq!(map(&items, work, 8, Some(pool.clone())), items);
        assert_eq!(threads.into_inner().unwrap().len(), tokens + 1);
        assert_eq!(pool.available().unwrap(), tokens, "every token is given back");
    }
}
