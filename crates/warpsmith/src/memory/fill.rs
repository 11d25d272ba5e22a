//! Setting every element to one value.

use smallvec::SmallVec;
use warpsmith_device::DeviceCopy;
use warpsmith_device::abi::Pod;

use super::SliceMut;
use crate::backend::{Command, Place};
use crate::schedule::Access;
use crate::{Result, Stream, frozen};

impl<T: DeviceCopy> SliceMut<'_, T> {
    /// [`Stream::fill`] on the default stream.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.region.device().default_stream().fill(self, value)
    }
}

impl Stream {
    /// Sets each element of a buffer or slice of this stream's device to `value`, asynchronously.
    #[doc(alias = "cudaMemsetAsync")]
    pub fn fill<'a, T: DeviceCopy>(
        &self,
        target: impl Into<SliceMut<'a, T>>,
        value: T,
    ) -> Result<()> {
        let region = target.into().region;
        self.context().check_owns(region.context(), "the buffer")?;
        if region.bytes == 0 {
            return self.context().check_alive();
        }
        let commands = commands(region.address(), region.bytes, frozen::bytes_of(&value));
        // SAFETY: the commands touch only the region, which the caller has borrowed for writing.
        unsafe { self.submit(&[region.used(Access::Write)], &commands) }
    }

    /// [`fill`](Self::fill) with zeros.
    pub fn zero<'a, T: Pod>(&self, target: impl Into<SliceMut<'a, T>>) -> Result<()> {
        self.fill(target, T::zeroed())
    }
}

/// Commands that fill `bytes` at `address` with copies of an `element`, whose size divides them.
///
/// The driver can repeat a word of up to 4 bytes. Any other element is written once, word by word, and
/// then what has been written is copied behind itself until it is long enough.
pub(super) fn commands(
    address: u64,
    bytes: usize,
    element: &[u8],
) -> SmallVec<[Command<'static>; 1]> {
    let width = 1 << (address as usize | element.len() | 4).trailing_zeros();
    let set = |offset: usize, count| {
        let mut word = [0; 4];
        word[..width].copy_from_slice(&element[offset..][..width]);
        Command::Set { address: address + offset as u64, word, width, count }
    };
    let (mut commands, mut done) = (SmallVec::new(), 0);
    while done < element.len() {
        let first = &element[done..][..width];
        let run = element[done..].chunks(width).take_while(|&word| word == first).count();
        let count = if run * width == element.len() { bytes / width } else { run };
        commands.push(set(done, count));
        done += count * width;
    }
    while done < bytes {
        let (to, bytes) = (Place::Device(address + done as u64), done.min(bytes - done));
        commands.push(Command::Copy { from: Place::Device(address), to, bytes });
        done += bytes;
    }
    commands
}
