//! Keeps the number of streams that a resource remembers bounded.
//!
//! A resource keeps each stream that has used it until the host has waited for that stream. So a
//! program that launches on a new stream each time, and never waits, would pile them all up in its
//! module and its inputs. When a resource has too many, one more stream, the successor, is made to
//! wait for the oldest on the device, and their uses become its uses. The host waits for nothing.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::health::Health;
use super::{Queue, Resource};
use crate::Result;

/// The most dropped streams whose uses one resource tracks separately.
pub(super) const MAX_DROPPED: usize = 32;
/// When a resource has more uses than this, streams that the program still holds go to the
/// successor too. A GPU runs fewer streams than this at once, so the added waits cost little
/// overlap.
const MAX_USES: usize = 256;
/// How many streams go to the successor at a time.
const BATCH: usize = 16;

impl Queue {
    /// Hands the oldest uses of `resource` by this device's other streams to the successor, if
    /// there are too many. The caller has the locks of this device and of the resource's owner.
    #[cold]
    pub(super) fn thin_out(&self, health: &mut Health, resource: &Resource) -> Result<()> {
        let (known, usage) = (health.successor.upgrade(), resource.usage.lock());
        let is_crowded = usage.len() > MAX_USES;
        let can_go = |queue: &Arc<Self>| {
            // The owner of a stream that is borrowed now may be capturing it.
            (queue.is_dropped() || (is_crowded && !queue.is_borrowed()))
                && Arc::ptr_eq(&queue.context, &self.context)
                && !std::ptr::eq(&**queue, self)
                && known.as_ref().is_none_or(|successor| !Arc::ptr_eq(successor, queue))
        };
        let mut oldest = usage.oldest_streams(MAX_DROPPED + 1, can_go);
        drop(usage);
        if oldest.len() <= MAX_DROPPED {
            return Ok(());
        }
        oldest.truncate(BATCH);
        let successor = match known {
            Some(successor) => successor,
            None => Self::register(&self.context, self.context.backend.create_stream(0)?, None),
        };
        health.successor = Arc::downgrade(&successor);
        let ticket = successor.next_ticket(health);
        for queue in &oldest {
            let last = queue.submitted.load(Relaxed);
            successor.follow(health, queue, last, None)?;
            // The program, a buffer or an event may still refer to this stream, so it must still
            // report its panics.
            health.inherit(queue, last, queue);
        }
        resource.usage.lock().hand_over(&oldest, &successor, ticket);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_DROPPED, MAX_USES};
    use crate::schedule::Access;
    use crate::{Device, Result};

    const ROUNDS: usize = 20 * MAX_DROPPED;

    #[track_caller]
    fn assert_few_streams_live(device: &Device) {
        let live = device.context().queues.all().len();
        assert!(live <= MAX_DROPPED + 4, "{live} streams are alive");
    }

    #[test]
    fn dropped_readers_and_writers_of_a_buffer_do_not_pile_up() -> Result<()> {
        let device = Device::auto()?;
        let (from, mut to) = (device.upload(&[7_u32])?, device.zeros(ROUNDS)?);
        for part in to.chunks_mut(1)? {
            let stream = device.new_stream()?;
            stream.copy(&from, part)?;
            device.default_stream().wait(&stream.record()?)?;
        }
        assert_few_streams_live(&device);
        assert_eq!(to.to_vec()?, [7; ROUNDS]);
        Ok(())
    }

    #[test]
    fn a_buffer_remembers_a_bounded_number_of_live_streams() -> Result<()> {
        let device = Device::auto()?;
        let (mut from, mut to) = (device.upload(&[7_u32])?, device.zeros(ROUNDS)?);
        let streams: Vec<_> = (0..ROUNDS).map(|_| device.new_stream()).collect::<Result<_>>()?;
        for (stream, part) in streams.iter().zip(to.chunks_mut(1)?) {
            stream.copy(&from, part)?;
        }
        let uses = from.as_slice().region.used(Access::Read).resource.usage.lock().len();
        assert!(uses <= MAX_USES, "{uses}");
        // This must come after every reader, also those that the buffer has forgotten.
        streams[0].zero(&mut from)?;
        assert_eq!(to.to_vec()?, [7; ROUNDS]);
        Ok(())
    }

    #[test]
    fn dropped_graphs_on_dropped_streams_do_not_pile_up() -> Result<()> {
        let device = Device::auto()?;
        let (from, mut to) = (device.upload(&[7_u32])?, device.zeros(1)?);
        for _ in 0..ROUNDS {
            device.new_stream()?.replay(&device.capture(|stream| stream.copy(&from, &mut to))?)?;
        }
        assert_few_streams_live(&device);
        assert_eq!(to.to_vec()?, [7]);
        Ok(())
    }
}
