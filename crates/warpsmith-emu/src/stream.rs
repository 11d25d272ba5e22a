//! Streams and events. Work runs as it is given; they only tell the race check what a GPU would
//! have been free to overlap.

use crate::check::{self, Frontier, Issuer, Turn};
use crate::{Device, Function, Launch, Result};
use parking_lot::Mutex;
use std::sync::Arc;

/// A sequence of launches and copies. Clones are handles to the same stream.
///
/// Two streams are ordered only through [`wait`](Self::wait), and by the host's waiting for one
/// before it gives work to the other. With [`Checks::races`](crate::Checks::races), an operation
/// that conflicts with an unordered one of another stream runs, and then returns an
/// [`Error::Fault`](crate::Error::Fault).
#[derive(Clone, Debug)]
pub struct Stream {
    device: Device,
    issuer: Arc<Issuer>,
    frontier: Arc<Mutex<Frontier>>,
}

/// A point in a [`Stream`]. The default is before all work.
#[derive(Clone, Debug, Default)]
pub struct Event(Frontier);

impl Event {
    /// Notes that the host has waited for the event, or has seen that it is complete.
    pub fn synchronize(&self) {
        self.0.settle();
    }
}

impl Stream {
    pub(crate) fn new(device: &Device, number: u64) -> Self {
        Self {
            device: device.clone(),
            issuer: Issuer::new(number).into(),
            frontier: Arc::default(),
        }
    }

    /// The point after the work given so far.
    pub fn record(&self) -> Event {
        Event(self.frontier.lock().clone())
    }

    /// Orders later work after `event`, which may be of another device.
    pub fn wait(&self, event: &Event) {
        self.frontier.lock().join(&event.0);
    }

    /// Notes that the host has waited for the stream, or has seen that it is idle.
    pub fn synchronize(&self) {
        self.frontier.lock().settle();
    }

    fn next_turn(&self) -> Turn<'_> {
        let issued = self.issuer.next(&mut self.frontier.lock());
        Turn { issued, frontier: &self.frontier }
    }

    /// As [`Device::launch`].
    pub fn launch(&self, function: &Function, launch: &Launch, params: &[&[u8]]) -> Result<()> {
        crate::launch::run(&self.device, function, launch, params, Some(&self.next_turn()))
    }

    /// As [`Device::read`].
    pub fn read(&self, address: u64, out: &mut [u8]) -> Result<()> {
        self.device.0.memory.read(address, out)?;
        self.transferred("a copy to the host", (None, Some(address)), out.len())
    }

    /// As [`Device::write`].
    pub fn write(&self, address: u64, data: &[u8]) -> Result<()> {
        self.device.0.memory.write(address, data)?;
        self.transferred("a copy from the host", (Some(address), None), data.len())
    }

    /// As [`Device::copy`].
    pub fn copy(&self, dst: u64, src: u64, len: usize) -> Result<()> {
        self.device.0.memory.copy(dst, src, len)?;
        self.transferred("a copy", (Some(dst), Some(src)), len)
    }

    /// As [`Device::fill`].
    pub fn fill(&self, address: u64, byte: u8, len: usize) -> Result<()> {
        self.device.0.memory.fill(address, byte, len)?;
        self.transferred("a memset", (Some(address), None), len)
    }

    /// Writes `count` copies of `element`, which must not be empty.
    pub fn repeat(&self, address: u64, element: &[u8], count: usize) -> Result<()> {
        /// How many are written at a time.
        const BATCH: usize = 16 << 10;
        if element.iter().all(|&byte| byte == element[0]) {
            return self.fill(address, element[0], count * element.len());
        }
        let batch = element.repeat(count.min(BATCH));
        for first in (0..count).step_by(BATCH) {
            let bytes = &batch[..BATCH.min(count - first) * element.len()];
            self.device.0.memory.write(address + (first * element.len()) as u64, bytes)?;
        }
        self.transferred("a memset", (Some(address), None), count * element.len())
    }

    fn transferred(
        &self,
        name: &'static str,
        ends: (Option<u64>, Option<u64>),
        len: usize,
    ) -> Result<()> {
        check::transfer(&self.device, (&self.next_turn(), name), ends, len)
    }
}
