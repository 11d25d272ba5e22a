//! What a panic runs on the GPU, beyond what the compiler writes.

use core::fmt::{self, Formatter, FormattingOptions, Write};
use core::mem::MaybeUninit;
use core::panic::PanicInfo;

use crate::abi::symbol;

// The compiler replaces the functions that would call this, and refuses a kernel that still does.
#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    loop {}
}

/// A buffer for one formatted operand. It is as large as a slot of the panic record, which holds
/// less text than that, so the host can tell when text was cut short.
type Buffer = [MaybeUninit<u8>; 1024];

struct Text<'a>(&'a mut Buffer, usize);

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            self.0.get_mut(self.1).ok_or(fmt::Error)?.write(byte);
            self.1 += 1;
        }
        Ok(())
    }
}

/// In a debug build, formats an operand whose type the host does not know. Returns the length.
#[unsafe(export_name = symbol!(format_operand))]
fn format_operand(
    buffer: &mut Buffer,
    value: *const (),
    format: fn(*const (), &mut Formatter<'_>) -> fmt::Result,
    options: u64,
) -> usize {
    // SAFETY: the compiler packs the flags, width and precision of a placeholder as `core` does.
    let options = unsafe { core::mem::transmute::<u64, FormattingOptions>(options) };
    let mut text = Text(buffer, 0);
    _ = format(value, &mut Formatter::new(&mut text, options));
    text.1
}

/// As [`format_operand`], for a message that the compiler could not take apart.
#[unsafe(export_name = symbol!(format_message))]
fn format_message(buffer: &mut Buffer, message: fmt::Arguments<'_>) -> usize {
    let mut text = Text(buffer, 0);
    _ = text.write_fmt(message);
    text.1
}
