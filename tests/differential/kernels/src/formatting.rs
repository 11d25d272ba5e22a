//! Differential cases for `core::fmt`.
//!
//! They have PTX of their own because `ptxas` compiles every function whose address is taken
//! again for each kernel that calls through a pointer, and formatting takes many addresses.

use core::fmt::{self, Write};

use differential_case::{Observe, Output};

/// Every group of this module.
#[cfg(not(target_arch = "nvptx64"))]
pub const GROUPS: &[&differential_case::Group] = &[&GROUP];

/// Holds as many whole pieces as fit.
struct Buffer {
    bytes: [u8; 200],
    len: usize,
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.bytes.get_mut(self.len..self.len + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

impl Observe for Buffer {
    fn observe(&self, output: &mut Output<'_>) {
        self.bytes[..self.len].observe(output);
    }
}

macro_rules! text {
    ($($format:tt)*) => {{
        let mut buffer = Buffer { bytes: [0; _], len: 0 };
        (write!(buffer, $($format)*).is_ok(), buffer)
    }};
}

#[derive(Debug)]
#[expect(dead_code, reason = "only `Debug` reads the fields")]
enum Tree<'a> {
    Leaf,
    Value(i8, Option<char>),
    Fork { left: &'a Tree<'a>, right: &'a Tree<'a> },
}

struct Celsius(i32);

impl fmt::Display for Celsius {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        f.write_str(if f.alternate() { " degrees" } else { "°C" })
    }
}

differential_case::cases! {
    fn f32_to_three_places(a: f32) { text!("{a:.3}") }
    fn f32_shortest(a: f32) { text!("{a} {a:?} {a:e}") }
    fn f64_shortest(a: f64) { text!("{a:?} {a:E}") }
    fn f64_exact(a: f64, digits: [u8; 1]) { text!("{a:+.*e}", usize::from(digits[0] % 30)) }
    fn decimal(a: i64) { text!("{a} {} {} {:+}", a as u8, a as i16, a as u32) }
    fn decimal_128_bits(a: i128) { text!("{a} {} {a:e}", a as u128) }
    fn radixes(a: i32) { text!("{a:#x} {a:X} {a:#o} {a:#034b} {:x}", i128::from(a)) }
    fn padding(a: i32, width: [u8; 1]) { text!("{a:w$}|{a:<w$}|{a:é^w$}|{a:0w$}", w = usize::from(width[0] % 20)) }
    fn strings(text: &str) { text!("{text:>12}|{text:.3}|{text:?}") }
    fn characters(c: char, b: bool) { text!("{c} {c:?} {} {b:6}|", c.escape_unicode()) }
    fn derived_debug(a: i32, c: char) {
        let value = Tree::Value(a as i8, (a > 0).then_some(c));
        let tree = Tree::Fork { left: &Tree::Leaf, right: &value };
        text!("{tree:?} {tree:#?}")
    }
    fn lists(values: &[u16]) { text!("{values:02x?}") }
    fn into_strings(a: i64) {
        let owned = alloc::format!("{a:>25}|") + &alloc::string::ToString::to_string(&a);
        text!("{owned}")
    }
    fn custom_display(a: i32) {
        let shown: &dyn fmt::Display = if a < 0 { &Celsius(a) } else { &"warm" };
        text!("{shown:5} {shown:#} {}", format_args!("({a})"))
    }
}
