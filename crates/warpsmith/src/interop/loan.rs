//! Our streams and buffers, as raw handles for another library.

use std::cell::RefCell;
use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use crate::memory::Region;
use crate::schedule::{Access, Lease, Queue, Use};
use crate::{Result, Slice, SliceMut, Stream};

/// The raw handles that [`Stream::lend`] gives to another library, such as cuBLAS.
///
/// A pointer may be used only by work that is given to [`stream`](Self::stream) before `lend`
/// returns.
pub struct Loan<'a> {
    queue: Arc<Queue>,
    context: *mut c_void,
    /// The buffers that have been lent. The device's lock is not held while the library runs, so
    /// that the closure may call the runtime. Meanwhile the Rust borrows prevent conflicting
    /// launches and copies, and the leases prevent conflicting graph replays.
    lent: RefCell<Vec<(Use<'a>, Lease<'a>)>>,
}

impl Stream {
    /// Lets another library queue work on this stream, with the device's context current.
    ///
    /// The runtime treats that work as a launch that reads and writes what `work` asks the [`Loan`]
    /// for: it comes after conflicting work on other streams, and later launches, copies and drops
    /// wait for it. The built-in emulator, and the stream of a [`Device::capture`], are errors.
    ///
    /// ```no_run
    /// # use std::ffi::c_void;
    /// # unsafe fn negate(_: *const f32, _: *mut f32, _: usize, _: *mut c_void) {}
    /// let device = warpsmith::Device::open("cuda".parse()?)?;
    /// let (x, mut y) = (device.upload(&[1.0, 2.0])?, device.zeros(2)?);
    /// device.default_stream().lend(|loan| {
    ///     // SAFETY: each pointer is to two values, and the library works in the loan's stream.
    ///     unsafe { negate(loan.read(&x)?, loan.write(&mut y)?, 2, loan.stream()) };
    ///     Ok(())
    /// })?;
    /// assert_eq!(y.to_vec()?, [-1.0, -2.0]);
    /// # Ok::<(), warpsmith::Error>(())
    /// ```
    ///
    /// [`Device::capture`]: crate::Device::capture
    #[doc(alias = "cublasSetStream", alias = "as_raw", alias = "as_ptr")]
    pub fn lend<'a, R>(&self, work: impl FnOnce(&Loan<'a>) -> Result<R>) -> Result<R> {
        let queue = self.queue("a graph cannot hold another library's work")?;
        let cuda = queue.context.backend.cuda()?;
        queue.context.check_alive()?;
        let loan = Loan { queue: queue.clone(), context: cuda.raw_context(), lent: <_>::default() };
        cuda.with_context(|| work(&loan))
    }
}

impl<'a> Loan<'a> {
    /// The `CUstream`, which is also a `cudaStream_t`. It is valid for as long as the [`Stream`].
    pub fn stream(&self) -> *mut c_void {
        self.queue.handle.raw()
    }

    /// The `CUcontext`. It is valid for as long as the device is open.
    pub fn context(&self) -> *mut c_void {
        self.context
    }

    /// The device address of a buffer or slice that the library will read.
    pub fn read<T: Pod>(&self, from: impl Into<Slice<'a, T>>) -> Result<*const T> {
        self.add(from.into().region, Access::Read).map(|address| address as *const T)
    }

    /// The device address of a buffer or slice that the library will write, and may read.
    pub fn write<T: Pod>(&self, to: impl Into<SliceMut<'a, T>>) -> Result<*mut T> {
        self.add(to.into().region, Access::Write).map(|address| address as *mut T)
    }

    fn add(&self, region: Region<'a>, access: Access) -> Result<u64> {
        self.queue.context.check_owns(region.context(), "the lent buffer")?;
        let used = region.used(access);
        let lease = used.resource.reserve(used.span.clone());
        self.note(std::slice::from_ref(&used))?;
        self.lent.borrow_mut().push((used, lease));
        Ok(region.address())
    }

    fn note(&self, uses: &[Use<'_>]) -> Result<()> {
        self.queue.run(uses, true, |_| Ok(()))
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // Record the uses again. A wait for the stream may have marked the first record as finished
        // before the library submitted its work.
        let uses: Vec<_> = self.lent.borrow().iter().map(|(used, _)| used.clone()).collect();
        // Nothing can have come to conflict with them, so this fails only on a dead device.
        let _ = self.note(&uses);
    }
}

impl fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loan").field("stream", &self.stream()).finish_non_exhaustive()
    }
}
