//! What a panic runs on the GPU, beyond what the compiler writes.

use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::panic::{Location, PanicInfo};

use crate::sys;

// The compiler replaces the functions that would call this.
#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    sys::trap()
}

unsafe extern "C" {
    /// The compiler defines this. It records a message that is already text.
    fn __warpsmith_panic_text(text: *const u8, len: usize, location: *const ()) -> !;
}

/// Takes the place of `core::panicking::panic_fmt` in a debug build.
#[unsafe(no_mangle)]
fn __warpsmith_panic_formatted(message: fmt::Arguments<'_>, location: &Location<'_>) -> ! {
    /// More than the record holds, so that the host sees when a message was cut short.
    struct Text([MaybeUninit<u8>; 1024], usize);

    impl Write for Text {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                self.0.get_mut(self.1).ok_or(fmt::Error)?.write(byte);
                self.1 += 1;
            }
            Ok(())
        }
    }

    let mut text = Text([MaybeUninit::uninit(); _], 0);
    _ = text.write_fmt(message);
    // SAFETY: that many bytes are written.
    unsafe {
        __warpsmith_panic_text(text.0.as_ptr().cast(), text.1, core::ptr::from_ref(location).cast())
    }
}
