//! Writes safe kernels with barriers, warp operations and phases of shared memory, under conditions.
//!
//! Most kernels keep the rules of uniformity. The others break them here and there, often by little.
//! The compiler may refuse any kernel, but in one that it accepts no barrier may diverge and no access
//! may race.
//!
//! A kernel also checks itself. The top byte of each shared element is the number of the phase that
//! wrote it, and each thread knows the number that it should find.

mod control;
mod phases;
mod values;

use std::fmt::Write;

use super::dice::Dice;

/// The items that every kernel uses. A crate's source is this, and then its programs.
pub(crate) const BARRIER_PRELUDE: &str = "#![allow(warnings)]
use core::sync::atomic::Ordering::Relaxed;
use warpsmith_device::*;

/// The arguments, and what a thread keeps: `u` is meant to be the same across a block, and `h` is not.
struct State<'k> { p: u32, q: u32, exit: u32, data: &'k [u32; 256], out: &'k mut [u32; 4], u: u32, h: u32, clock: u32, stale: u32 }

/// A shared array, and the number of the phase that last wrote it.
struct Array<'k> { shared: Shared<'k, [u32; 96]>, phase: u32 }

impl State<'_> {
    fn mix(&mut self, value: u32) { self.h = self.h.wrapping_mul(31) ^ value; }
    fn see(&mut self, element: u32, phase: u32) { self.stale |= element >> 24 ^ phase; self.mix(element); }
    fn next_phase(&mut self) -> u32 { self.clock = self.clock % 255 + 1; self.clock }
}
";

const PARAMETERS: &str = "<'k>(c: &mut State, s: &mut Array<'k>, t: &mut Array<'k>)";

/// A kernel `seed_N(p: u32, q: u32, exit: u32, data: &[u32; 256], out: Disjoint<[u32; 4]>)`.
///
/// It needs an element of `out` for each thread. A thread leaves a hash in the first word of its own,
/// and in the second a zero, unless it read shared memory of the wrong phase. It panics only with
/// the message "saw phase A in phase B", in which the two numbers must be equal.
pub(crate) struct BarrierProgram {
    /// Its module.
    pub(crate) source: String,
    /// The block to launch it with.
    pub(crate) block: [u32; 2],
    /// Its results do not depend on an address or on the bits of a NaN.
    pub(crate) is_portable: bool,
    /// Some threads panic or loop for ever if `exit` is small.
    pub(crate) has_exits: bool,
    /// Some of those exits are endless loops.
    pub(crate) may_hang: bool,
}

/// The widest set of threads in which a value may differ, or that a condition may split.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// The same in the whole grid.
    Grid,
    /// The same in a block.
    Block,
    /// The same in a warp.
    Warp,
    Thread,
}

/// The state of one kernel.
struct Generator {
    dice: Dice,
    program: BarrierProgram,
    /// The kernel keeps the rules of uniformity, as far as the generator knows them.
    is_careful: bool,
    /// The level of the conditions around the statement that is being written.
    control: Level,
    /// The most that the condition of a `return`, `break` or `continue` may vary.
    jumps: Level,
    /// The arrays that no phase has borrowed.
    free: Vec<&'static str>,
    variables: Vec<(String, Level)>,
    helpers: Vec<String>,
    in_loop: bool,
    /// The barrier for more than a block, if the kernel has one.
    wide_barrier: Option<&'static str>,
}

/// The barrier program of a seed.
pub(crate) fn barrier_program(seed: u64) -> BarrierProgram {
    let mut dice = Dice::new(seed);
    let block = dice.pick(&[[64, 1], [64, 1], [64, 1], [96, 1], [32, 2], [16, 4], [48, 2]]);
    let mut options = Vec::from_iter(
        (!dice.one_in(4)).then(|| format!("block = {:?}", <(u32, u32)>::from(block))),
    );
    options.extend(dice.one_in(6).then(|| dice.pick(&["fma", "fast_math"]).to_owned()));
    let wide_barrier = dice.one_in(5).then(|| dice.pick(&["grid::sync()", "cluster::sync()"]));
    if wide_barrier == Some("cluster::sync()") {
        options.push("arch = \"sm_90\", cluster = 2".to_owned());
    }
    let (is_careful, is_portable) = (dice.rng.u8(..5) < 3, !dice.one_in(3));
    // A panic costs a process its GPU, so it must be known beforehand which launches have one.
    let has_exits = is_portable && !dice.one_in(3);
    let program =
        BarrierProgram { source: String::new(), block, is_portable, has_exits, may_hang: false };
    let mut generator = Generator {
        dice,
        program,
        is_careful,
        control: Level::Grid,
        // Helpers come first, and have no wide barrier.
        jumps: Level::Block,
        free: vec!["s", "t"],
        variables: Vec::new(),
        helpers: Vec::new(),
        in_loop: false,
        wide_barrier: None,
    };
    let mut items = generator.helpers();
    generator.wide_barrier = wide_barrier;
    generator.jumps = if wide_barrier.is_some() { Level::Grid } else { Level::Block };
    let count = generator.dice.rng.u8(3..=6);
    let _ = writeln!(items, "fn run{PARAMETERS} {{\n{}}}", generator.statements(count, 2));
    let source = format!(
        "pub mod p{seed} {{
use super::*;
{items}#[kernel({})]
pub fn seed_{seed}(p: u32, q: u32, exit: u32, data: &[u32; 256], s: Shared<[u32; 96]>, t: Shared<[u32; 96]>, out: Disjoint<[u32; 4]>) {{
let out = out.into_iter().next().unwrap().1;
let mut c = State {{ p, q, exit, data, out, u: q, h: thread::rank(), clock: 0, stale: 0 }};
run(&mut c, &mut Array {{ shared: s, phase: 0 }}, &mut Array {{ shared: t, phase: 0 }});
(c.out[0], c.out[1]) = (c.h ^ c.u, c.stale);
}}
}}
",
        options.join(", ")
    );
    BarrierProgram { source, ..generator.program }
}

impl Generator {
    /// Writes functions that a whole block may call.
    fn helpers(&mut self) -> String {
        let mut items = String::new();
        for _ in 0..self.dice.pick(&[0, 0, 1, 2]) {
            let (name, inline) = (self.dice.name("f"), self.dice.pick(&["", "#[inline(never)] "]));
            let _ =
                writeln!(items, "{inline}fn {name}{PARAMETERS} {{\n{}}}", self.statements(2, 1));
            self.helpers.push(name);
        }
        items
    }
}
