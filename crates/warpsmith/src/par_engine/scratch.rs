//! The memory that chains on one stream use again and again.

use parking_lot::Mutex;

use crate::{Buffer, Device, Pinned, Result, SliceMut, Stream};

#[derive(Default)]
pub(crate) struct Scratch {
    /// With the last tag that a launch has had.
    board: Mutex<Option<(Buffer<u64>, u32)>>,
    /// Where a kernel writes a value that the host waits for.
    pub(super) result: Mutex<Option<Buffer<u8, Pinned>>>,
}

/// Calls `launch` with at least so many `words`, and with a tag that is greater than the upper half of each.
pub(super) fn with_board(
    device: &Device,
    stream: &Stream,
    words: usize,
    launch: impl FnOnce(SliceMut<'_, u64>, u32) -> Result<()>,
) -> Result<()> {
    // A graph has the same tag in every replay, so it clears a board of its own.
    let Some(scratch) = device.running(stream)?.and(stream.scratch()) else {
        return launch(device.zeros_on(stream, words)?.as_slice_mut(), 1);
    };
    let mut kept = scratch.board.lock();
    let (board, tag) = match &mut *kept {
        Some(found) if found.0.len() >= words && found.1 < u32::MAX => found,
        kept => {
            kept.insert((device.without_caches().zeros_on(stream, words.next_power_of_two())?, 0))
        }
    };
    *tag += 1;
    launch(board.slice_mut(..words)?, *tag)
}
