//! Runs whole launches of a kernel natively, one thread after another, and records their results.
//!
//! The kernels all have the same parameters, and their threads do not interact. This module shares no
//! code with the device crate: it states again which thread has which index and owns which element.

pub mod device;
mod launches;
mod threads;

use std::collections::BTreeSet;
use std::io;
use std::prelude::rust_2024::*;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use self::device::Matrix;
use super::Panic;
use crate::tables::mix;

/// How a kernel's threads share its output, which is made of `u32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// A `Disjoint`.
    Line,
    /// A `DisjointView` in two dimensions.
    Plane,
    /// A `DisjointRows`, in which a thread owns a row.
    Rows,
    /// A slice of `Cell`s with one for each thread, in the order of their global ranks.
    Threads,
}

/// What a thread does for one part of the output. It takes the kernel's inputs, the part's `[y, x]`,
/// and the part.
pub type Body =
    fn(&[u32], &[u8], &[usize], &Matrix<'_, u32>, usize, usize, u32, i32, [usize; 2], &mut [u32]);

/// One kernel under test.
#[derive(Debug)]
pub struct Program {
    /// The number that names the kernel and decides its launches.
    pub seed: u64,
    /// The type of its output.
    pub layout: Layout,
    /// The block that it declares.
    pub block: Option<[u32; 3]>,
    /// Whether its code is short and has no loop, so that a large launch may take a wide entry.
    pub is_short: bool,
    /// Its code.
    pub body: Body,
}

/// The shape and arguments of a launch. The inputs are parts of the large table, and of the [`links`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Launch {
    /// The number of blocks along each axis.
    pub grid: [u32; 3],
    /// The number of threads along each axis of a block.
    pub block: [u32; 3],
    /// The lengths of the slices `a` and `b`, and the rows and columns of the matrix `m`.
    pub lengths: [usize; 4],
    /// How many words of the table come before `a`. Unless it is 0, `a` is not aligned to 16 bytes.
    pub skipped: usize,
    /// The arguments `n`, `k`, `w` and `s`. The last two are the low 32 bits.
    pub numbers: [usize; 4],
    /// The rows and columns of the output. There is one row unless the layout has more.
    pub output: [usize; 2],
}

impl Launch {
    /// The distance between the rows of the matrix.
    pub const STRIDE: usize = 515;

    /// The length of the slice of indices, `p`, which is that of `b` as far as the [`links`] go.
    pub fn links(&self) -> usize {
        self.lengths[1].min(links().len())
    }
}

/// Indices to gather through. They are small, but for one in 32 from the 24th on, which is near the top of
/// 32 or 64 bits.
pub fn links() -> &'static [usize] {
    static LINKS: LazyLock<Vec<usize>> = LazyLock::new(|| {
        let link = |index: usize| match (index % 64, crate::tables::word(index) as usize % 61) {
            (23, small) => u32::MAX as usize - small,
            (55, small) => usize::MAX - small,
            (_, small) => small,
        };
        (0..1 << 12).map(link).collect()
    });
    &LINKS
}

/// A launch, and what native Rust makes of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expected {
    /// The launch.
    pub launch: Launch,
    /// The output, which starts as zeros. A thread that panics keeps what it wrote before.
    pub output: Vec<u32>,
    /// The panic of the first thread that has one.
    pub first_panic: Option<Panic>,
    /// The [`fingerprint`] of every thread's panic, since a device may report any of them.
    pub panics: BTreeSet<u32>,
}

/// A kernel's launches, and their native results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The kernel's symbol.
    pub name: String,
    /// The type of its output.
    pub layout: Layout,
    /// Its launches.
    pub launches: Vec<Expected>,
}

/// A hash of a panic's place and message.
pub fn fingerprint(line: u32, column: u32, message: &str) -> u32 {
    let words = message.bytes().map(u32::from).chain([line, column, 0]);
    (words.fold(0, |hash, word| mix(hash, word.into())) >> 32) as u32
}

/// Prints the records of the `programs` as JSON, for a program that cannot link to them.
pub fn print_records(programs: &[Program]) -> io::Result<()> {
    let record = |program: &Program| Record {
        name: std::format!("seed_{}", program.seed),
        layout: program.layout,
        launches: launches::choose(program),
    };
    let records: Vec<_> = programs.iter().map(record).collect();
    io::Write::write_all(&mut io::stdout(), &serde_json::to_vec(&records)?)
}
