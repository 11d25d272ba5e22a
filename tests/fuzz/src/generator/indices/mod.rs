//! Writes small kernels whose indices come from the thread's place, arguments and loop counters.
//!
//! The compiler removes the checks of such indices, and does their arithmetic in 32 bits: for a whole
//! launch in a fitted entry, and for a whole loop in a version of it. The kernels' arithmetic may wrap,
//! so the native side must be built without overflow checks, as a kernel is.

mod expressions;
mod gathers;
mod loops;
mod statements;

use std::fmt::Write;

use super::dice::Dice;

const INPUTS: &str =
    "a: &[u32], b: &[u8], p: &[usize], m: Matrix<u32>, n: usize, k: usize, w: u32, s: i32";

/// A variant of `differential_case::native::grid::Layout`, the type of the kernel's output, and the
/// kernel's code, in which `@` stands for the start of a call of the body.
type Layout = (&'static str, &'static str, &'static str);

const LINE: Layout = ("Line", "Disjoint<u32>", "for (x, out) in out { @[0, x], from_mut(out)); }");
const PLANE: Layout =
    ("Plane", "DisjointView<u32, 2>", "for (at, out) in out { @at, from_mut(out)); }");
const ROWS: Layout = ("Rows", "DisjointRows<u32>", "for (x, row) in out { @[0, x], row); }");
const THREADS: Layout = (
    "Threads",
    "&[Cell<u32>]",
    "let (x, mut one) = (thread::global_rank(), [0]); @[0, x], &mut one); out[x].set(one[0]);",
);

/// The source of a crate with a kernel `seed_N` for each seed, and natively a list of `PROGRAMS`.
pub(crate) fn index_programs(seeds: impl IntoIterator<Item = u64>) -> String {
    let (mut modules, mut list) = (String::new(), String::new());
    for seed in seeds {
        let mut generator = Generator::new(seed);
        let (layout, output, code) = generator.layout;
        let block = generator.declared_block();
        let options = block.map_or(String::new(), |[x, y, _]| format!("(block = ({x}, {y}))"));
        let code = code.replace('@', "body(a, b, p, &m, n, k, w, s, ");
        let count = generator.dice.rng.u8(1..=3);
        let is_short = generator.dice.one_in(5);
        let statements = if is_short {
            generator.statements(count / 2, 0)
        } else {
            generator.statements(count, 2)
        };
        let _ = writeln!(
            modules,
            r#"pub mod p{seed} {{
use super::*;
#[inline(always)]
pub fn body({}, [y, x]: [usize; 2], out: &mut [u32]) {{
let mut h = 1_u32;
{statements}if let [first, ..] = out {{ *first ^= h; }}
}}
#[cfg(target_arch = "nvptx64")]
#[kernel{options}]
pub fn seed_{seed}({INPUTS}, out: {output}) {{ {code} }}
}}"#,
            INPUTS.replace("Matrix", "&Matrix")
        );
        let _ = writeln!(
            list,
            "Program {{ seed: {seed}, layout: Layout::{layout}, block: {block:?}, is_short: {is_short}, body: p{seed}::body }},"
        );
    }
    format!(
        r#"#![allow(warnings, unconditional_panic, arithmetic_overflow)]
#[cfg(target_arch = "nvptx64")]
use {{core::slice::from_mut, warpsmith_device::*}};
#[cfg(not(target_arch = "nvptx64"))]
use differential_case::native::grid::{{Layout, Program, device::*}};
#[cfg(target_arch = "nvptx64")]
fn trip() {{}}
{modules}#[cfg(not(target_arch = "nvptx64"))]
pub static PROGRAMS: &[Program] = &[
{list}];
"#
    )
}

/// The state of one kernel.
struct Generator {
    dice: Dice,
    layout: Layout,
    /// The variables and loop counters in scope, each as a `usize`.
    indices: Vec<String>,
    /// The slices in scope.
    slices: Vec<String>,
    in_loop: bool,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let layout = dice.pick(&[LINE, LINE, LINE, PLANE, PLANE, ROWS, THREADS]);
        let slices = ["a", "a", "a", "b"].map(String::from).into();
        Self { dice, layout, indices: Vec::new(), slices, in_loop: false }
    }

    fn declared_block(&mut self) -> Option<[u32; 3]> {
        let blocks =
            if self.layout == PLANE { [[8, 4, 1], [4, 2, 1]] } else { [[32, 1, 1], [12, 1, 1]] };
        self.dice.one_in(3).then(|| self.dice.pick(&blocks))
    }
}
