//! How much code a function will have once its loops are unrolled.

use std::collections::HashMap;

use warpsmith_abi::operations::Op;

use super::counters::{self, Counter};
use super::loops::{Loop, Loops};
use crate::llvm::{Block, Value};
use crate::operations;

/// The most instructions that a loop may grow to if the user has not asked for it to be unrolled.
/// `ptxas` needs about a second for so many, and minutes for ten times as many.
const BUDGET: usize = 10_000;
/// The trips that a loop is taken to have if LLVM may yet be able to count them.
const UNKNOWN_TRIPS: usize = 16;

/// Those of the `wanted` loops that can be unrolled fully within the budget. An inner loop has the
/// first claim. `wanted` has each loop before those inside it.
pub(crate) fn affordable<'a>(
    loops: &Loops,
    wanted: impl DoubleEndedIterator<Item = &'a Loop>,
) -> Vec<&'a Loop> {
    let mut copies = Copies::default();
    let fits = |each: &&Loop| {
        let weight = |&block: &Block| block.instructions().len().saturating_mul(copies.of(block));
        let (size, trips) = (each.blocks.iter().map(weight), trips(loops, each));
        let size = size.fold(0, usize::saturating_add);
        let fits = size.saturating_mul(trips.unwrap_or(UNKNOWN_TRIPS)) <= BUDGET;
        copies.multiply(each, trips.filter(|_| fits).unwrap_or(1));
        fits
    };
    wanted.rev().filter(fits).collect()
}

/// How many copies of each block unrolling makes.
#[derive(Default)]
pub(crate) struct Copies(HashMap<Block, usize>);

impl Copies {
    /// The copies that the `unroll!`s in a function ask for, as far as they can be counted.
    pub(crate) fn asked_for(function: Value, loops: &Loops) -> Self {
        let mut copies = Self::default();
        for marker in
            function.instructions().into_iter().filter(|&it| operations::is(it, Op::Unroll))
        {
            let Some(each) = loops.innermost(marker.block()) else { continue };
            let count = marker.operand(0).as_int().filter(|&count| count != 0);
            let count = count.map(|count| count as usize).or_else(|| trips(loops, each));
            copies.multiply(each, count.unwrap_or(1));
        }
        copies
    }

    pub(crate) fn of(&self, block: Block) -> usize {
        self.0.get(&block).copied().unwrap_or(1)
    }

    fn multiply(&mut self, each: &Loop, factor: usize) {
        for &block in &each.blocks {
            self.0.insert(block, self.of(block).saturating_mul(factor));
        }
    }
}

/// About how many times a loop goes round, if a counter goes from one constant to another, or along an
/// array.
pub(crate) fn trips(loops: &Loops, each: &Loop) -> Option<usize> {
    // A counter's own limit may be that of a bounds check. The loop's test is in its header, or else last.
    let ends = [each.header].into_iter().chain(each.latches.iter().copied());
    let tests = ends.filter_map(|block| counters::comparison(block, true));
    let steps = |Counter { phi, start, step, .. }| {
        let is_counter = |it: Value| it == phi || phi.operands().contains(&it) && it != start;
        let (_, _, end) = tests.clone().find(|&(_, tested, _)| is_counter(tested))?;
        let distance = match end.is_byte_offset() && end.operand(0) == start {
            true => end.operand(1).as_signed()?.unsigned_abs(),
            false => end.as_signed()?.abs_diff(start.as_signed()?),
        };
        distance.checked_div(step.as_signed()?.unsigned_abs())
    };
    counters::all(loops, each).filter_map(steps).min().map(|trips| trips.max(1) as usize)
}
