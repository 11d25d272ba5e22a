//! Values of type `u32` and conditions, each as uniform as is asked for, or in a careless kernel not.

use super::{Generator, Level};

// In a template, `$` is a value of the same level, `V` one that varies from thread to thread, `?` a
// condition that does, `#` a small number, and `@` a shared array.
const GRID: &[&str] = &["c.p", "c.p", "c.q", "c.q", "block::size()", "grid::shape().x", "#_u32"];
const BLOCK: &[&str] = &["c.u", "c.u", "block::index().x", "(block::rank() as u32)"];
#[rustfmt::skip]
const WARP: &[&str] = &[
    "warp::index()", "(thread::rank() / 32)", "(thread::rank() >> 6)", "((thread::rank() < 32) as u32)",
    "((thread::rank() > 63) as u32)", "((thread::rank() + 32) & !31)", "((thread::global_rank() / 32) as u32)",
];
const THREAD: &[&str] = &["c.h", "c.h", "thread::rank()", "warp::lane()", "thread::index().x"];
/// These look as if a warp agreed on them, and in most blocks it does not.
#[rustfmt::skip]
const NEARLY_WARP: &[&str] = &[
    "(thread::rank() / 16)", "(thread::rank() / 48)", "((thread::rank() <= 32) as u32)", "((thread::rank() > 32) as u32)",
    "((thread::rank() + 16) / 32)", "((thread::rank() + c.q) / 32)", "(thread::rank() & !15)", "thread::index().y",
    "(thread::index().x / 32)", "((thread::rank() < c.q * 16) as u32)", "((thread::rank() * 3) >> 5)",
    "(64_u32.wrapping_sub(thread::rank()) >> 5)", "((thread::rank() as u8 as i8 >= 31) as u32)",
];
#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "$.wrapping_add($)", "($ ^ $)", "$.wrapping_mul(#)", "($ >> 1)", "$.min($)", "c.data[$ as usize % 256]",
    "[$, $, #][$ as usize % 3]", "(($ as u8 as f32 * 0.5 + $ as u8 as f32) as u32)",
];
/// Devices may disagree on these, and so may threads if the compiler copies the operation.
#[rustfmt::skip]
const FLOAT_BITS: &[&str] = &[
    "((f32::from_bits(c.p) / f32::from_bits(c.p)).to_bits() >> 31)", "(($ as f32 / c.p as f32).to_bits() >> 31)",
    "(((c.p as f32 * f32::INFINITY).to_bits() == 0x7fc0_0000) as u32)", "((c.p as f32).max(-($ as f32)).to_bits() >> 31)",
    "(1_f32.copysign($ as f32 % c.p as f32) as u32)", "((c.p as f64 / c.p as f64).is_sign_negative() as u32)",
    "($ as f32 * 0.7 + $ as f32 / 3.0).to_bits()",
];
#[rustfmt::skip]
const ADDRESSES: &[&str] = &[
    "((c.data.as_ptr() as usize >> 8) as u32)", "((&raw const c.p as usize >> 12) as u32)",
    "((@.shared.read().as_ptr() as usize >> 24) as u32)", "((@.shared.raw() as usize >> 24) as u32)",
];
#[rustfmt::skip]
const BLOCK_RESULTS: &[&str] = &[
    "block::reduce(V, u32::wrapping_add)", "block::reduce(V, |a, b| a.max(b))", "block::broadcast(V)",
    "(block::sync_any(?) as u32)", "(block::sync_all(?) as u32)", "block::sync_count(?)",
];
#[rustfmt::skip]
const WARP_RESULTS: &[&str] = &[
    "warp::reduce(V, |a, b| a ^ b)", "warp::shuffle(V, $)", "warp::ballot(?)", "(warp::any(?) as u32)",
    "(warp::all(?) as u32)", "(warp::match_all(V & 64) as u32)", "warp::shuffle_xor($, #)",
];
#[rustfmt::skip]
const LANE_RESULTS: &[&str] = &[
    "warp::shuffle(V, V)", "warp::shuffle_xor(V, #)", "warp::shuffle_down(V, #)", "warp::shuffle_up(V, #)",
    "warp::match_any(V & 3)", "warp::inclusive_scan(c.q, u32::wrapping_add)",
];
const BLOCK_SCAN: &str = "block::inclusive_scan(c.q, u32::wrapping_add)";
#[rustfmt::skip]
const CONDITIONS: &[&str] = &["($ & 1 == 0)", "($ & 1 == 1)", "($ % 3 != 0)", "($ < #)", "($ != $)", "($ == 0)"];

impl Generator {
    pub(super) fn value(&mut self, level: Level, depth: u8) -> String {
        let by_block = depth > 0 && self.control <= Level::Block;
        let by_warp = depth > 0 && self.control <= Level::Warp;
        let has_array = by_block && !self.free.is_empty();
        let mut variables = self.variables.clone();
        variables.retain(|variable| variable.1 <= level);
        let templates = match (self.dice.rng.u8(..10), level) {
            (0 | 1, _) if depth > 0 => OPERATIONS,
            (2, _) if depth > 0 && !self.program.is_portable => FLOAT_BITS,
            (3, _) if !self.program.is_portable && has_array => ADDRESSES,
            (4, _) if !variables.is_empty() => return self.dice.pick(&variables).0,
            (5, Level::Block) if has_array => &["@.shared.read()[$ as usize % 96]"],
            (5, Level::Thread) if by_block => &[BLOCK_SCAN],
            (6 | 7, Level::Block) if by_block => BLOCK_RESULTS,
            (6 | 7, Level::Warp) if by_warp => WARP_RESULTS,
            (6 | 7, Level::Thread) if by_warp => LANE_RESULTS,
            (_, Level::Grid) | (8, Level::Block) => GRID,
            (_, Level::Block) => BLOCK,
            (_, Level::Warp) => WARP,
            (0..3, Level::Thread) => NEARLY_WARP,
            (_, Level::Thread) => THREAD,
        };
        let template = self.dice.pick(templates);
        self.fill(template, level, depth.saturating_sub(1))
    }

    pub(super) fn float_bits(&mut self, level: Level) -> String {
        let template = self.dice.pick(FLOAT_BITS);
        self.fill(template, level, 0)
    }

    /// A value on which control or a uniform variable depends. This is where a kernel is careless.
    pub(super) fn claimed(&mut self, level: Level) -> String {
        match level {
            _ if self.is_careful || !self.dice.one_in(2) => self.value(level, 2),
            Level::Grid => self.value(Level::Block, 1),
            Level::Block if self.dice.rng.bool() => self.value(Level::Warp, 1),
            Level::Warp if self.dice.rng.bool() => self.dice.pick(NEARLY_WARP).to_owned(),
            _ => self.value(Level::Thread, 1),
        }
    }

    pub(super) fn condition(&mut self, level: Level) -> String {
        let (template, value) = (self.dice.pick(CONDITIONS), self.claimed(level));
        self.fill(&template.replacen('$', "~", 1), level, 0).replace('~', &value)
    }

    pub(super) fn fill(&mut self, template: &str, level: Level, depth: u8) -> String {
        // An array that the template borrows is not free for its operands.
        let outer = self.free.clone();
        let array = if template.contains('@') { self.borrow_array() } else { "" };
        let piece = |mark| match mark {
            '$' => self.value(level, depth),
            'V' => self.value(Level::Thread, 0),
            '?' => format!("({} % 5 == 0)", self.value(Level::Thread, 0)),
            '#' => self.dice.rng.u8(1..6).to_string(),
            '@' => array.to_owned(),
            _ => mark.to_string(),
        };
        let text = template.chars().map(piece).collect();
        self.free = outer;
        text
    }
}
