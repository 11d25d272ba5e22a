//! Chooses a kernel's launches: ordinary ones, and from each some that are at an edge.

use std::prelude::rust_2024::*;

use fastrand::Rng;

use super::threads::{passes, run};
use super::{Expected, Launch, Layout, Program};

/// Lengths that leave room for most indices, and fit in the large table.
const ROOMY: [usize; 4] = [(1 << 18) - 4, 1 << 20, 500, 512];
/// Enough threads for the emulator to take an entry that merges four blocks.
const MANY_THREADS: usize = 100_000;
#[rustfmt::skip]
const BLOCKS: &[[u32; 3]] = &[[32, 1, 1], [16, 1, 1], [7, 1, 1], [64, 1, 1], [1, 1, 1], [4, 4, 1], [8, 2, 1], [3, 2, 2]];
/// Numbers near which a size, or a product of sizes, stops fitting in some width.
const LIMITS: &[usize] =
    &[0, 0, 1 << 8, 1 << 16, 1 << 26, 1 << 30, 1 << 31, 1 << 31, 1 << 32, 1 << 32, 1 << 63];

pub(super) fn choose(program: &Program) -> Vec<Expected> {
    let (mut rng, mut launches) = (Rng::with_seed(program.seed), Vec::new());
    for _ in 0..5 {
        let mut draws = std::iter::repeat_with(|| ordinary(program, &mut rng)).take(6);
        let passing = draws.find(|&launch| passes(program, launch));
        let roomy = passing.unwrap_or_else(|| ordinary(program, &mut rng));
        launches.push(roomy);
        if passing.is_some() {
            launches.extend(just_fitting(program, roomy, &mut rng));
        }
        launches.extend((0..4).map(|_| at_an_edge(program, roomy, &mut rng)));
    }
    if program.is_short {
        let mut draws = std::iter::repeat_with(|| large(program, &mut rng)).take(3);
        launches.extend(draws.find(|&launch| passes(program, launch)));
    }
    launches.into_iter().filter_map(|launch| run(program, launch)).collect()
}

/// Small arguments, and mostly a grid that covers the output.
fn ordinary(program: &Program, rng: &mut Rng) -> Launch {
    let shapes = if program.layout == Layout::Plane || rng.u8(..5) == 0 { BLOCKS.len() } else { 5 };
    let block = program.block.unwrap_or(BLOCKS[rng.usize(..shapes)]);
    let cover = |len: usize, threads: u32| (len as u32).div_ceil(threads);
    let (len, [height, width]) = (rng.usize(1..=48), [rng.usize(1..=6), rng.usize(1..=12)]);
    let line = [cover(len, block.iter().product()), 1, 1];
    let (mut output, mut grid) = match program.layout {
        Layout::Line | Layout::Threads => ([1, len], line),
        Layout::Rows => ([len, width], line),
        Layout::Plane => ([height, width], [cover(width, block[0]), cover(height, block[1]), 1]),
    };
    match rng.u8(..10) {
        0 => grid = [1; 3],
        1 => grid[0] += 1,
        2 => grid[rng.usize(1..3)] += 1,
        _ => {}
    }
    if program.layout == Layout::Threads {
        output[1] = grid.iter().chain(&block).product::<u32>() as usize;
    }
    let most = if rng.bool() { 12 } else { 50 };
    let signed = rng.isize(-2..8) as usize;
    let numbers = [rng.usize(1..=most), rng.usize(1..=8), rng.usize(1..=12), signed];
    let skipped = if rng.u8(..4) == 0 { rng.usize(1..4) } else { 0 };
    Launch { grid, block, lengths: ROOMY, skipped, numbers, output }
}

/// A grid of any number of blocks, so that the last merged one is mostly ragged. It covers the output.
fn large(program: &Program, rng: &mut Rng) -> Launch {
    let is_plane = program.layout == Layout::Plane;
    let block = program.block.unwrap_or(if is_plane { [16, 4, 1] } else { [64, 1, 1] });
    let (len, [height, width]) =
        (MANY_THREADS + rng.usize(..500), [rng.usize(330..350), rng.usize(310..330)]);
    let cover = |len: usize, axis: usize| (len as u32).div_ceil(block[axis]);
    let (output, grid) = match program.layout {
        Layout::Line => ([1, len], [cover(len, 0), 1, 1]),
        Layout::Threads => ([1, (cover(len, 0) * block[0]) as usize], [cover(len, 0), 1, 1]),
        Layout::Rows => ([len, 1], [cover(len, 0), 1, 1]),
        Layout::Plane => ([height, width], [cover(width, 0), cover(height, 1), 1]),
    };
    Launch { grid, block, output, ..ordinary(program, rng) }
}

/// The launch with two inputs as short as they can be, and then with either of them one shorter.
fn just_fitting(program: &Program, mut launch: Launch, rng: &mut Rng) -> Vec<Launch> {
    let mut launches = Vec::new();
    for input in [0, rng.usize(1..4)] {
        let with = |len| {
            let mut changed = launch;
            changed.lengths[input] = len;
            changed
        };
        // Doubling comes first, since most kernels need little room.
        let powers = (0..=20).map(|power| (1_usize << power) - 1);
        let mut shorter = powers.take_while(|&len| len < launch.lengths[input]);
        let passing = shorter.find(|&len| passes(program, with(len)));
        let mut enough = passing.unwrap_or(launch.lengths[input]);
        let mut short = enough / 2;
        while short + 1 < enough {
            let middle = short.midpoint(enough);
            *(if passes(program, with(middle)) { &mut enough } else { &mut short }) = middle;
        }
        launches.extend((enough > 0).then(|| with(short)));
        launch = with(enough);
    }
    launches.push(launch);
    launches
}

/// The launch with an empty or short buffer, or with numbers that are zero, huge or negative.
fn at_an_edge(program: &Program, mut launch: Launch, rng: &mut Rng) -> Launch {
    for _ in 0..rng.u8(1..=2) {
        match rng.u8(..12) {
            0 if program.layout != Layout::Threads => launch.output[1] = 0,
            1 => launch.lengths[rng.usize(..4)] = 0,
            2 => launch.lengths[rng.usize(..4)] = rng.usize(1..40),
            _ => {
                let offset = if rng.bool() { rng.isize(-1..=1) } else { rng.isize(-40..40) };
                let limit = LIMITS[rng.usize(..LIMITS.len())];
                launch.numbers[rng.usize(..4)] = limit.wrapping_add_signed(offset);
            }
        }
    }
    launch
}
