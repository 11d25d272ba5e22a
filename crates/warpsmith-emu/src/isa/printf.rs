//! `vprintf`. As with the driver, the host's C library formats the numbers.

use crate::FaultKind;
use crate::exec::{Fallible, Step, fault};
use std::ffi::{CString, c_int, c_longlong};
use std::sync::atomic::Ordering::Relaxed;

/// The most that one call prints: the size of the driver's default buffer.
const MAX_BYTES: usize = 1 << 20;

/// The most output that waits for a block to end.
const MAX_PENDING_BYTES: usize = 256 << 20;

fn too_long<T>(lane: usize) -> Fallible<T> {
    fault(lane, FaultKind::Illegal(format!("one `printf` may print at most {MAX_BYTES} bytes")))
}

/// The bytes at `address` before a NUL, and no more than `limit` of them.
pub(super) fn string(
    step: &mut Step,
    lane: usize,
    address: u64,
    limit: usize,
) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < limit {
        match step.read(lane, address.wrapping_add(bytes.len() as u64), 1)? {
            0 => break,
            _ if bytes.len() == MAX_BYTES => return too_long(lane),
            byte => bytes.push(byte as u8),
        }
    }
    Ok(bytes)
}

/// One thread's call.
struct Printer<'s, 'a> {
    step: &'s mut Step<'a>,
    lane: usize,
    /// What is left of the format, and the address of the next argument.
    format: &'s [u8],
    arguments: u64,
    arguments_used: u64,
    text: Vec<u8>,
}

/// Prints in one piece, and returns the number of arguments used, or -1 for a null format.
pub(super) fn print(step: &mut Step, lane: usize, format: u64, arguments: u64) -> Fallible<u64> {
    if format == 0 {
        return Ok(!0);
    }
    let format = &string(step, lane, format, usize::MAX)?[..];
    let mut printer =
        Printer { step, lane, format, arguments, arguments_used: 0, text: Vec::new() };
    while !printer.format.is_empty() {
        let literal = printer.take_while(|byte| byte != b'%');
        printer.text.extend(literal);
        if printer.eat(b'%') {
            printer.conversion()?;
        }
        if printer.text.len() > MAX_BYTES {
            return too_long(lane);
        }
    }
    let mut output = printer.step.grid.output.lock();
    if output.len() > MAX_PENDING_BYTES {
        let problem = format!("running blocks may print at most {MAX_PENDING_BYTES} bytes");
        return fault(lane, FaultKind::Illegal(problem));
    }
    output.append(&mut printer.text);
    printer.step.grid.has_printed.store(true, Relaxed);
    Ok(printer.arguments_used)
}

impl<'s> Printer<'s, '_> {
    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'s [u8] {
        let count = self.format.iter().take_while(|&&byte| keep(byte)).count();
        self.format.split_off(..count).unwrap_or_default()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.format.strip_prefix(&[byte]).map(|rest| self.format = rest).is_some()
    }

    fn argument(&mut self, size: usize) -> Fallible<u64> {
        let address = self.arguments.wrapping_add(self.arguments.wrapping_neg() % size as u64);
        self.arguments = address.wrapping_add(size as u64);
        self.arguments_used += 1;
        self.step.read(self.lane, address, size)
    }

    /// A width or precision: digits, or `*` for an argument.
    fn count(&mut self) -> Fallible<c_int> {
        if self.eat(b'*') {
            return Ok(self.argument(4)? as c_int);
        }
        let digits = self.take_while(|byte| byte.is_ascii_digit()).iter();
        Ok(digits
            .fold(0, |n: c_int, digit| n.saturating_mul(10).saturating_add((digit - b'0').into())))
    }

    /// Handles what follows a `%`.
    fn conversion(&mut self) -> Fallible {
        let whole = self.format;
        let flags = String::from_utf8_lossy(self.take_while(|byte| b"#0- +".contains(&byte)));
        let width = self.count()?;
        let precision = if self.eat(b'.') { self.count()? } else { -1 };
        let length = self.take_while(|byte| b"hlzjt".contains(&byte));
        let letter = self.format.split_off_first().map_or('\0', |&byte| char::from(byte));
        if width.unsigned_abs() as usize > MAX_BYTES
            || letter != 's' && precision > MAX_BYTES as c_int
        {
            return too_long(self.lane);
        }
        let mut text = match letter {
            '%' => b"%".to_vec(),
            'c' => vec![self.argument(4)? as u8],
            's' => match self.argument(8)? {
                0 => b"(null)".to_vec(),
                address => string(
                    self.step,
                    self.lane,
                    address,
                    precision.try_into().unwrap_or(usize::MAX),
                )?,
            },
            'p' => match self.argument(8)? {
                0 => b"(nil)".to_vec(),
                address => format!("{address:#x}").into_bytes(),
            },
            'd' | 'i' | 'u' | 'o' | 'x' | 'X' => {
                let (size, unused) = match length {
                    b"" => (4, 32),
                    b"h" => (4, 48),
                    b"hh" => (4, 56),
                    _ => (8, 0),
                };
                let top = self.argument(size)? << unused;
                let signed = matches!(letter, 'd' | 'i');
                let value = if signed { top as i64 >> unused } else { (top >> unused) as i64 };
                number(&flags, width, precision, letter, Number::Integer(value))
            }
            'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'a' | 'A' => {
                let value = f64::from_bits(self.argument(8)?);
                number(&flags, width, precision, letter, Number::Float(value))
            }
            // Not a conversion, so it stays text.
            _ => {
                self.text.extend([b"%", &whole[..whole.len() - self.format.len()]].concat());
                return Ok(());
            }
        };
        let mut padding = vec![b' '; (width.unsigned_abs() as usize).saturating_sub(text.len())];
        if width >= 0 && !flags.contains('-') {
            self.text.append(&mut padding);
        }
        self.text.append(&mut text);
        self.text.append(&mut padding);
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Number {
    Integer(c_longlong),
    Float(f64),
}

/// `flags` holds only C's flag characters, and `letter` is a conversion for this kind of number.
fn number(flags: &str, width: c_int, precision: c_int, letter: char, value: Number) -> Vec<u8> {
    let length = if let Number::Integer(_) = value { "ll" } else { "" };
    let format = CString::new(format!("%{flags}*.*{length}{letter}")).unwrap_or_default();
    // The largest `f64` has 309 digits before the point.
    let mut text = vec![0u8; width.unsigned_abs() as usize + precision.max(0) as usize + 512];
    let (buffer, size, format) = (text.as_mut_ptr().cast(), text.len(), format.as_ptr());
    // SAFETY: the buffer has `size` bytes, and the format takes two `int`s and then this value.
    let written = unsafe {
        match value {
            Number::Integer(value) => libc::snprintf(buffer, size, format, width, precision, value),
            Number::Float(value) => libc::snprintf(buffer, size, format, width, precision, value),
        }
    };
    text.truncate(written.max(0) as usize);
    text
}
