//! Printing from kernels, through the driver's `printf` buffer.

mod digits;
pub mod float;
#[cfg(test)]
mod tests;

use core::fmt;

/// Prints as `std`'s `print!` does. The text of one call is never split by another thread's.
///
/// It appears on standard output when the host next synchronises. A NUL character, which the
/// driver cannot carry, is printed as `␀`.
#[macro_export]
#[doc(alias = "printf")]
macro_rules! print {
    ($($tokens:tt)+) => {
        $crate::abi::print(::core::format_args!($($tokens)+), false)
    };
}

/// As [`print!`], and ends the line.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($tokens:tt)+) => {
        $crate::abi::print(::core::format_args!($($tokens)+), true)
    };
}

/// Prints `text` in one piece.
#[inline(always)]
#[track_caller]
pub fn print(text: fmt::Arguments<'_>, end_line: bool) {
    #[cfg(target_arch = "nvptx64")]
    print_on_gpu(text, end_line);
    #[cfg(not(target_arch = "nvptx64"))]
    std::print!("{text}{}", if end_line { "\n" } else { "" });
}

/// As [`print`], through the driver.
#[cold]
#[inline]
#[track_caller]
pub fn print_on_gpu(text: fmt::Arguments<'_>, end_line: bool) {
    use crate::sys;

    /// Text that starts on the stack and moves to the device heap when it outgrows it.
    struct Line {
        start: *mut u8,
        len: usize,
        capacity: usize,
    }
    const ON_STACK: usize = 256;

    impl Line {
        #[inline]
        fn push(&mut self, byte: u8) -> fmt::Result {
            // SAFETY: `start` has room for `capacity` bytes, of which `len` are written.
            unsafe {
                if self.len == self.capacity {
                    let larger = sys::malloc(2 * self.capacity);
                    if larger.is_null() {
                        return Err(fmt::Error);
                    }
                    larger.copy_from_nonoverlapping(self.start, self.len);
                    self.release();
                    (self.start, self.capacity) = (larger, 2 * self.capacity);
                }
                self.start.add(self.len).write(byte);
            }
            self.len += 1;
            Ok(())
        }

        /// # Safety
        /// `start` must not be used again.
        #[inline]
        unsafe fn release(&mut self) {
            if self.capacity > ON_STACK {
                // SAFETY: text that outgrew the stack came from `malloc`.
                unsafe { sys::free(self.start) };
            }
        }
    }

    impl fmt::Write for Line {
        #[cold]
        #[inline]
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.bytes().try_for_each(|byte| match byte {
                0 => "␀".bytes().try_for_each(|byte| self.push(byte)),
                _ => self.push(byte),
            })
        }
    }

    let mut stack = core::mem::MaybeUninit::<[u8; ON_STACK]>::uninit();
    let mut line = Line { start: stack.as_mut_ptr().cast(), len: 0, capacity: ON_STACK };
    let written = fmt::write(&mut line, text)
        .and_then(|()| if end_line { line.push(b'\n') } else { Ok(()) })
        .and_then(|()| line.push(0));
    assert!(
        written.is_ok(),
        "failed printing: a formatter failed, or a long line found the device heap full"
    );
    // SAFETY: the format takes one pointer to text that ends in NUL, which the driver copies.
    unsafe {
        sys::vprintf(c"%s".as_ptr().cast(), (&raw const line.start).cast());
        line.release();
    }
}
