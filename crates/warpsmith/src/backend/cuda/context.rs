//! A context on a GPU, and making it current on the calling thread.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use cudarc::driver::sys::{
    CUcontext, CUdevice, CUlimit, CUmemoryPool, CUresult, CUstreamCaptureMode,
};
use parking_lot::Mutex;

use super::driver::{Driver, unless};
use super::info::check_age;
use crate::error::invalid;
use crate::{Error, Result};

pub(crate) struct Cuda {
    pub(super) driver: &'static Driver,
    pub(super) device: CUdevice,
    pub(super) context: CUcontext,
    pub(super) prints: AtomicBool,
    /// Whether anything has been borrowed from another library. If so, every call restores the
    /// thread's current context.
    pub(super) has_borrowed: AtomicBool,
    pub(super) ordinal: usize,
    /// The compute capability, as `major * 10 + minor`.
    pub(super) sm: u32,
    pub(super) heap_panics: Arc<AtomicUsize>,
    /// The pool, once something has been allocated from it.
    pub(super) pool: Mutex<Option<CUmemoryPool>>,
    /// Whether this is the primary context, retained until `self` is dropped.
    retained: bool,
    /// GPUs to which peer access has been asked for.
    peers: Mutex<Vec<CUdevice>>,
}

// SAFETY: `context` and `pool` are opaque handles, and the driver API is thread-safe.
unsafe impl Send for Cuda {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cuda {}

impl Cuda {
    /// The number of GPUs, which is at least 1.
    pub(crate) fn count() -> Result<usize> {
        let mut count = 0;
        // SAFETY: the pointer is to a local.
        unsafe { Driver::get()?.cuDeviceGetCount(&mut count) }?;
        if count <= 0 {
            return Err(Error::NoGpu { reason: "the NVIDIA driver finds no GPU".into() });
        }
        Ok(count as usize)
    }

    /// `ordinal` is below [`count`](Self::count).
    pub(crate) fn open(ordinal: usize) -> Result<Self> {
        let driver = Driver::get()?;
        let (mut device, mut context) = (0, ptr::null_mut());
        // SAFETY: the pointer is to a local.
        unsafe { driver.cuDeviceGet(&mut device, ordinal as i32) }?;
        let sm = check_age(driver, device, ordinal)?;
        // SAFETY: the pointer is to a local.
        unsafe { driver.cuDevicePrimaryCtxRetain(&mut context, device) }?;
        let mut cuda = Self::in_context(driver, context);
        (cuda.device, cuda.ordinal, cuda.sm, cuda.retained) = (device, ordinal, sm, true);
        Ok(cuda)
    }

    /// Wraps `context`. The caller must then fill in which GPU it is on.
    fn in_context(driver: &'static Driver, context: CUcontext) -> Self {
        let (device, prints, has_borrowed, ordinal, sm, pool, retained, peers) = Default::default();
        let heap_panics = heap_panics_of(context);
        Self {
            driver,
            device,
            context,
            prints,
            has_borrowed,
            ordinal,
            sm,
            heap_panics,
            pool,
            retained,
            peers,
        }
    }

    /// # Safety
    /// `context` is null, or a context that outlives the result.
    pub(crate) unsafe fn borrow(context: CUcontext) -> Result<Self> {
        if context.is_null() {
            return Err(invalid!("cannot borrow a null context: its owner has not made one yet"));
        }
        let driver = Driver::get()?;
        let mut cuda = Self::in_context(driver, context);
        cuda.has_borrowed = AtomicBool::new(true);
        let mut device = 0;
        // SAFETY: the pointer is to a local.
        cuda.enter(|driver| unsafe { driver.cuCtxGetDevice(&mut device) })?;
        for ordinal in 0..Self::count()? {
            // SAFETY: the pointer is to a field of a local.
            unsafe { driver.cuDeviceGet(&mut cuda.device, ordinal as i32) }?;
            if cuda.device == device {
                (cuda.ordinal, cuda.sm) = (ordinal, check_age(driver, device, ordinal)?);
                return Ok(cuda);
            }
        }
        Err(invalid!("cannot borrow the context: the driver does not list its GPU"))
    }

    /// Runs `calls` with this context current, and with the thread's capture mode relaxed.
    ///
    /// While another library captures a graph, the driver by default refuses waits and allocations
    /// on any stream and thread, and invalidates the capture. The runtime's own calls are never
    /// meant to be in that graph, so relaxing the mode for them is right.
    pub(super) fn enter<T>(&self, calls: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        self.enter_strictly(|driver| {
            let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as u32;
            let mode = ptr::from_mut(&mut mode).cast();
            // SAFETY: the pointer is to a local of the enum's size, which holds a valid mode.
            let exchange = || unsafe { driver.cuThreadExchangeStreamCaptureMode(mode) }.is_ok();
            let relaxed = exchange();
            let result = calls(driver);
            if relaxed {
                exchange();
            }
            result
        })
    }

    /// Runs `calls` with this context current, then restores the thread's previous context. Until
    /// something is borrowed, a thread that had no context keeps this one, which saves two driver
    /// calls each time.
    #[inline]
    pub(super) fn enter_strictly<T>(&self, calls: impl FnOnce(&Driver) -> Result<T>) -> Result<T> {
        let mut previous = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { self.driver.cuCtxGetCurrent(&mut previous) }?;
        if previous == self.context {
            return calls(self.driver);
        }
        // SAFETY: the context outlives `self`.
        unsafe { self.driver.cuCtxSetCurrent(self.context) }?;
        let restores = !previous.is_null() || self.has_borrowed.load(Ordering::Relaxed);
        let _restore = restores.then(|| Restore(self.driver, previous));
        calls(self.driver)
    }

    /// Runs a call that waits. The driver then hands kernels' output to C's `stdout`, which holds
    /// it back when it is a pipe or a file.
    pub(super) fn wait(&self, call: impl FnOnce(&Driver) -> Result<()>) -> Result<()> {
        let result = self.enter(call);
        if self.prints.load(Ordering::Relaxed) {
            // SAFETY: null asks for every output stream.
            unsafe { libc::fflush(ptr::null_mut()) };
        }
        result
    }

    pub(super) fn raise_limit(&self, limit: CUlimit, least: usize) -> Result<()> {
        // Every `Device` on a GPU shares its context, and one must not lower another's limit.
        static LIMITS: Mutex<()> = Mutex::new(());
        let _exclusive = LIMITS.lock();
        let mut current = 0;
        // SAFETY: the pointer is to a local.
        self.enter(|driver| unsafe {
            driver.cuCtxGetLimit(&mut current, limit)?;
            if current < least { driver.cuCtxSetLimit(limit, least) } else { Ok(()) }
        })
    }

    /// Lets copies go straight to and from `peer` where the hardware allows. Elsewhere the driver
    /// stages them through the host.
    pub(super) fn enable_peer(&self, peer: &Self) -> Result<()> {
        let mut peers = self.peers.lock();
        if peer.device == self.device || peers.contains(&peer.device) {
            return Ok(());
        }
        let mut can = 0;
        // SAFETY: the pointer is to a local.
        unsafe { self.driver.cuDeviceCanAccessPeer(&mut can, self.device, peer.device) }?;
        if can != 0 {
            // SAFETY: `peer` has a live context, and the flags must be 0.
            let result = self.enter(|d| unsafe { d.cuCtxEnablePeerAccess(peer.context, 0) });
            let result = unless(CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, result);
            unless(CUresult::CUDA_ERROR_TOO_MANY_PEERS, result)?;
        }
        peers.push(peer.device);
        Ok(())
    }
}

/// The count of panics that may have leaked heap memory. All open devices in `context` share it, as
/// they share the heap.
fn heap_panics_of(context: CUcontext) -> Arc<AtomicUsize> {
    static COUNTS: Mutex<Vec<(usize, Weak<AtomicUsize>)>> = Mutex::new(Vec::new());
    let mut counts = COUNTS.lock();
    counts.retain(|(_, count)| count.strong_count() > 0);
    let mut same = counts.iter().filter(|(owner, _)| *owner == context.addr());
    same.find_map(|(_, count)| count.upgrade()).unwrap_or_else(|| {
        let count = Arc::default();
        counts.push((context.addr(), Arc::downgrade(&count)));
        count
    })
}

impl Drop for Cuda {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.get_mut().take() {
            // SAFETY: all of its memory has been freed. The driver waits for frees that are still queued.
            let _ = self.enter(|driver| unsafe { driver.cuMemPoolDestroy(pool) });
        }
        if self.retained {
            // SAFETY: this undoes the retain in `open`, and all that was made here held `self`.
            let _ = unsafe { self.driver.cuDevicePrimaryCtxRelease_v2(self.device) };
        }
    }
}

/// Makes a context, or none, current again when dropped.
struct Restore(&'static Driver, CUcontext);

impl Drop for Restore {
    fn drop(&mut self) {
        // SAFETY: the driver gave this handle. The call fails only if its owner destroyed it, and
        // then there is nothing to go back to.
        let _ = unsafe { self.0.cuCtxSetCurrent(self.1) };
    }
}
