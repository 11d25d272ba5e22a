//! Kernels that can be written at any size, to show how a build's cost grows with its input.

/// One way in which a kernel can grow.
pub(super) struct Axis {
    pub(super) name: &'static str,
    /// The smaller of the two sizes that are measured.
    pub(super) size: usize,
    /// Writes the items of a crate of this size.
    items: fn(usize) -> String,
}

impl Axis {
    /// The whole of `lib.rs`.
    pub(super) fn source(&self, size: usize) -> String {
        format!("#![no_std]\n#![allow(warnings)]\nuse warpsmith_device::*;\n{}", (self.items)(size))
    }
}

const AFFINE: &str = "sum = sum.rotate_left(3) ^ xs[i + k + STEP];";
const LOADED: &str = "sum = sum.wrapping_add(xs[sum as usize ^ k ^ STEP]);";

const PLAIN: &str = "x ^ x.wrapping_mul(77) >> 3";
const ATOMIC: &str = "x ^ count.fetch_add(1, core::sync::atomic::Ordering::Relaxed)";
const BARRIER: &str = "block::sync(); x ^ x.wrapping_mul(77) >> 3";

pub(super) const AXES: [Axis; 13] = [
    axis("Checks in a row", 300, |size| summing(&repeated(AFFINE, size))),
    axis("Checks in a row, of loaded indices", 300, |size| summing(&repeated(LOADED, size))),
    axis("Checks in one loop", 300, |size| summing(&looped(&repeated(AFFINE, size)))),
    axis("Loops with a check each", 30, |size| summing(&repeated(&looped(AFFINE), size))),
    axis("Trips of an `unroll!`", 300, |size| unrolled(&format!("for k in 0..{size}"), AFFINE)),
    axis("The same, with loaded indices", 300, |size| {
        unrolled(&format!("for k in 0..{size}"), LOADED)
    }),
    axis("The count of an `unroll!`", 100, |size| {
        unrolled(&format!("{size}, for k in 0..n"), AFFINE)
    }),
    axis("Depth of a call tree", 20, |size| calls(size, 2, "", PLAIN)),
    axis("The same, `#[inline(always)]`", 20, |size| calls(size, 2, "#[inline(always)]", PLAIN)),
    axis("The same, with an atomic", 20, |size| calls(size, 2, "", ATOMIC)),
    axis("The same, with an atomic and `#[inline(never)]`", 20, |size| {
        calls(size, 2, "#[inline(never)]", ATOMIC)
    }),
    axis("The same, with a barrier", 20, |size| calls(size, 2, "", BARRIER)),
    axis("Length of a chain of calls", 100, |size| calls(size, 1, "", ATOMIC)),
];

const fn axis(name: &'static str, size: usize, items: fn(usize) -> String) -> Axis {
    Axis { name, size, items }
}

/// A kernel that runs `body` for each element.
fn summing(body: &str) -> String {
    format!(
        "#[kernel] pub fn grown(xs: &[u32], n: usize, out: Disjoint<u32>) {{
             for (i, out) in out {{ let (mut sum, k) = (0u32, 0); {body} *out = sum }}
         }}"
    )
}

fn repeated(statement: &str, times: usize) -> String {
    (0..times).map(|step| statement.replace("STEP", &step.to_string()) + "\n").collect()
}

fn looped(body: &str) -> String {
    format!("for k in 0..n {{ {body} }}")
}

fn unrolled(head: &str, statement: &str) -> String {
    summing(&format!("unroll!({head} {{ {} }});", repeated(statement, 1)))
}

/// A kernel above `depth` functions, each of which calls the one below it as many `times`.
fn calls(depth: usize, times: usize, attribute: &str, leaf: &str) -> String {
    const SIGNATURE: &str = "(mut x: u32, count: &core::sync::atomic::AtomicU32) -> u32";
    let level = |level: usize| {
        let calls = format!("x = f{}(x, count) + {level};", level - 1).repeat(times);
        format!("{attribute} fn f{level}{SIGNATURE} {{ {calls} f0(x, count) }}\n")
    };
    let levels: String = (1..=depth).map(level).collect();
    format!(
        "fn f0{SIGNATURE} {{ {leaf} }}\n{levels}
         #[kernel] pub fn grown(count: &core::sync::atomic::AtomicU32, out: Disjoint<u32>) {{
             let x = f{depth}(thread::rank(), count);
             for (_, out) in out {{ *out = x }}
         }}"
    )
}
