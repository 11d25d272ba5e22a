//! Sets host memory to zeros, without making the host supply pages that nothing has touched.

/// # Safety
/// `start` is valid for reads and writes of `len` bytes. If `is_private`, the bytes come from the
/// system's allocator, and so are neither shared with another process nor backed by a file.
pub(crate) unsafe fn clear(start: *mut u8, len: usize, is_private: bool) {
    // SAFETY: the caller's promise; the three parts lie within the range.
    unsafe {
        let whole = if is_private { discard_pages(start, len) } else { None };
        let (before, after) = whole.unwrap_or((len, len));
        overwrite(start, before);
        overwrite(start.add(after), len - after);
    }
}

/// Gives the range's whole pages back to Linux, which supplies zeros when they are next touched.
/// Returns the offsets at which they start and end.
///
/// # Safety
/// As for [`clear`], and the bytes are private.
#[cfg(target_os = "linux")]
unsafe fn discard_pages(start: *mut u8, len: usize) -> Option<(usize, usize)> {
    /// Shorter ranges are not worth a system call.
    const LEAST_DISCARDED: usize = 64 << 10;

    if len < LEAST_DISCARDED {
        return None;
    }
    // SAFETY: the call only reads a setting.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let before = start.addr().next_multiple_of(page) - start.addr();
    let bytes = len.checked_sub(before)? / page * page;
    // SAFETY: the pages lie within the range, which is to become zeros.
    let status = unsafe { libc::madvise(start.add(before).cast(), bytes, libc::MADV_DONTNEED) };
    (status == 0).then_some((before, before + bytes))
}

/// Other systems do not promise zeros for pages that are given back, so this discards none.
#[cfg(not(target_os = "linux"))]
unsafe fn discard_pages(_start: *mut u8, _len: usize) -> Option<(usize, usize)> {
    None
}

/// Writes only the parts that are not zero yet. Reading an untouched page takes no memory.
///
/// # Safety
/// `start` is valid for reads and writes of `len` bytes.
unsafe fn overwrite(start: *mut u8, len: usize) {
    static ZEROS: [u8; 4096] = [0; _];
    for offset in (0..len).step_by(ZEROS.len()) {
        let bytes = ZEROS.len().min(len - offset);
        // SAFETY: the part lies within the range, and is no longer than `ZEROS`.
        unsafe {
            let part = start.add(offset);
            if libc::memcmp(part.cast(), ZEROS.as_ptr().cast(), bytes) != 0 {
                part.write_bytes(0, bytes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Config, Device};

    #[test]
    fn exactly_the_range_becomes_zeros() {
        const LEN: usize = 300_000;
        let device = Device::new(Config::default());
        let address = device.alloc(LEN).unwrap();
        for range in [0..LEN, 1..LEN - 1, 4097..70_001, 5..9000, 7..7] {
            let (mut expected, mut found) = (vec![9; LEN], vec![1; LEN]);
            device.write(address, &expected).unwrap();
            device.fill(address + range.start as u64, 0, range.len()).unwrap();
            device.read(address, &mut found).unwrap();
            expected[range.clone()].fill(0);
            assert!(found == expected, "{range:?}");
        }
    }
}
