//! Expressions of type `usize`. Most grow with their operands, so that ordinary launches stay in bounds.

use super::{Generator, PLANE};

// In a template, `$` is an index, `U` a value that all threads share, `C` a small constant, `B` a
// large one, `M` a mask, `S` a number of bits, `?` a condition, `F` a float, and `L` the length of an input.
#[rustfmt::skip]
const USUAL: &[&str] = &[
    "($ + $)", "($ + $)", "($ + C)", "($ + U)", "($ * C)", "($ * U)", "($ * U + $)", "($ * C + $)", "($ / C)",
    "($ / U)", "($ % C)", "($ % U)", "($ << S)", "($ >> S)", "($ & M)", "$.min(U)", "$.max(U)", "$.min($)",
    "($ + U - C)", "($ + C - 1)", "(L - 1 - $)", "$.min(L - 1)", "$.saturating_sub(C)",
];
#[rustfmt::skip]
const RARE: &[&str] = &[
    "($ - C)", "($ - $)", "(U - $)", "(U * C - 1 - $)", "($ * $)", "($ / ($ + 1))", "(U / ($ + 1))", "(U % ($ + 1))",
    "($ | C)", "($ ^ C)", "($ | $)", "($ ^ $)", "($ & $)", "($ & !M)", "($ & (U - 1))", "(($ << S) | ($ & M))",
    "$.max($)", "$.abs_diff($)", "$.div_ceil(U)", "$.div_ceil(C)", "$.next_multiple_of(C)", "$.midpoint($)",
    "$.saturating_sub($)", "$.saturating_add(U)", "$.saturating_mul(U)", "$.checked_sub(U).unwrap_or(C)",
    "(if ? { $ } else { $ })", "($ + (? as usize))", "($ % L)", "($ << (w & 3))", "($ >> (w & 63))",
    "(($ + B) % U)", "(($ * B) >> 16)", "(($ * U) >> 31)", "($ * U / U)", "($ * U % C)", "(($ + B).min(U))",
    "(($ << 16) / B)", "$.wrapping_add_signed(s as isize)",
];
/// These pass through a narrower or a signed type.
#[rustfmt::skip]
const CASTS: &[&str] = &[
    "($ as u32 as usize)", "($ as u8 as usize)", "($ as u16 as usize)", "($ as i32 as usize)", "($ as i8 as usize)",
    "(($ as u32 * w + $ as u32) as usize)", "(($ as u32 + w) as usize)", "(($ as u32 - C as u32) as usize)",
    "(($ as u32 + B as u32 + w) as u16 as usize)", "(($ as u32 / w) as usize)", "(($ as u32 % w) as usize)",
    "(($ as i32 + s) as usize)", "(($ as i32 * s + C as i32) as usize)", "(($ as i32 - s).max(0) as usize)",
    "(($ as i32 + s).min(U as i32 - 1) as usize)", "(($ as i32 - s).unsigned_abs() as usize)",
    "(($ as i32 + s).rem_euclid(C as i32) as usize)", "((($ as i32 + s) >> S) as usize)",
    "(($ as i32 / s) as usize)", "(($ as u8 + 250) as usize)", "(($ as u32 & 0xffff_fff8) as usize)",
    "(($ as isize + s as isize) as usize)", "((($ as u32) << 28 >> 26) as usize)",
];
/// Clamps, casts from floats that may be NaN or huge, and divisions by what the host knows.
#[rustfmt::skip]
const LIMITED: &[&str] = &[
    "$.clamp(C, U + C)", "$.clamp(k, n)", "(($ as i32 - s).clamp(0, L as i32 - 1) as usize)",
    "(($ as i32 - C as i32).clamp(s, w as i32) as usize)", "(($ as u32).clamp(w, U as u32) as usize)",
    "(F as usize).min(L - 1)", "(F.min((L - 1) as f32) as usize)", "(F.max(0.0).min(U as f32 - 1.0) as usize)",
    "(F.clamp(0.0, U as f32).ceil() as usize)", "(F.min(U as f32).floor() as u32 as usize)", "(F as u8 as usize)",
    "({ let f = F; if f < U as f32 { f as usize } else { 0 } })", "((F as i32).clamp(0, U as i32) as usize)",
    "({ let f = F; if f >= L as f32 { 0 } else { f.round() as usize } })", "((F as f64 * 0.5) as i16 as u8 as usize)",
    "((($ as i32 - C as i32) % s + s) as usize)", "((($ as i32 - 9) / s + 9) as usize)", "(($ as i32 - 9).rem_euclid(s) as usize)",
    "((($ as i64 - 9) / n as i64 + 9) as usize)", "((($ as i64 - 9) % k as i64).unsigned_abs() as usize)",
    "((a[$] % w) as usize)", "((a[$] / w % 64) as usize)", "(a[$] as usize % L)", "((a[$] as usize * B) % U)",
    "((a[$] as usize * B) / U % 64)", "((a[$] as i32 % s).unsigned_abs() as usize)",
];
#[rustfmt::skip]
const FLOATS: &[&str] = &[
    "f32::from_bits(a[$])", "($ as f32 * 0.75)", "($ as f32 / s as f32)", "(($ as f32 - 3.0) / (k - 1) as f32)",
    "($ as f32 * n as f32 - 2.5)",
];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "($ < U)", "($ < U)", "($ < L)", "($ < $)", "($ <= U)", "($ >= C)", "($ > $)", "($ >= U)", "($ != 0)",
    "($ == 0)", "($ != U)", "($ == U)", "(? && ?)", "(? || ?)", "(($ as i32) < s)", "(($ as u32) < w)",
    "($ as i32 - s >= 0)", "($ - C < U)", "(b[$] > 100)", "(a[$] & 1 == 0)",
];
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "(thread::index().x as usize)", "(thread::index().y as usize)", "(thread::rank() as usize)",
    "(block::index().x as usize)", "(block::index().y as usize)", "block::rank()", "thread::global_rank()",
    "thread::global_index().x", "thread::global_index().y", "thread::global_index().z",
    "((block::index().x * block::shape().x + thread::index().x) as usize)", "(b[x] as usize)", "p[x]",
];
#[rustfmt::skip]
const SIZES: &[&str] = &[
    "n", "n", "n", "n", "k", "k", "k", "(w as usize)", "(w as usize)", "(s as usize)", "(s as u32 as usize)",
    "(block::shape().x as usize)", "(grid::shape().x as usize)", "grid::threads()", "out.len()",
];
const LARGE: &[usize] =
    &[255, 65_535, 65_536, 65_537, (1 << 31) - 1, 1 << 31, (1 << 32) - 3, !0 - 2];

impl Generator {
    pub(super) fn index(&mut self, depth: u8) -> String {
        if depth == 0 || self.dice.one_in(5) {
            return self.leaf();
        }
        let templates = self.dice.pick(&[USUAL, USUAL, USUAL, USUAL, RARE, CASTS, LIMITED]);
        let template = self.dice.pick(templates);
        self.fill(template, depth - 1)
    }

    fn leaf(&mut self) -> String {
        match self.dice.rng.u8(..10) {
            // The variable that was made last is the likeliest, such as the innermost counter.
            0..4 if !self.indices.is_empty() => self.indices[self.indices.len() - 1].clone(),
            4 | 5 if !self.indices.is_empty() => self.dice.pick(&self.indices),
            0 | 6 => self.dice.pick(PLACES).to_owned(),
            1 | 2 | 7 if self.layout == PLANE => "y".to_owned(),
            3 => self.dice.pick(SIZES).to_owned(),
            _ => "x".to_owned(),
        }
    }

    /// Replaces the marks of a template with operands that are at most `depth` deep.
    pub(super) fn fill(&mut self, template: &str, depth: u8) -> String {
        let piece = |mark| match mark {
            '$' => self.index(depth),
            'U' => self.dice.pick(SIZES).to_owned(),
            'C' => format!("{}_usize", self.dice.pick(&[1, 1, 2, 2, 3, 4, 5, 8, 16])),
            'B' => format!("{}_usize", self.dice.pick(LARGE)),
            'M' => self.dice.pick(&[1, 3, 7, 31, 255, 6, 0xffff]).to_string(),
            'S' => self.dice.rng.u8(1..=4).to_string(),
            'L' => self.dice.pick(&["a.len()", "a.len()", "a.len()", "m.shape()[1]"]).to_owned(),
            'F' => {
                let template = self.dice.pick(FLOATS);
                self.fill(template, depth.min(1))
            }
            '?' => {
                let template = self.dice.pick(CONDITIONS);
                self.fill(template, depth.min(1))
            }
            _ => mark.to_string(),
        };
        template.chars().map(piece).collect()
    }
}
