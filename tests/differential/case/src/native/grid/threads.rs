//! Runs each thread of a launch on the parts of the output that it owns.

use std::cell::Cell;
use std::prelude::rust_2024::*;
use std::{thread_local, vec};

use super::device::Matrix;
use super::{Expected, Launch, Layout, Program, fingerprint, links};
use crate::native::{catch, table};

/// The most trips round loops that all the threads of a launch may make.
const TRIPS: u32 = 20_000;

/// Where a thread is in its launch.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) thread: [u32; 3],
    pub(super) block: [u32; 3],
    pub(super) block_shape: [u32; 3],
    pub(super) grid_shape: [u32; 3],
    pub(super) thread_rank: usize,
    pub(super) global_rank: usize,
}

impl Place {
    fn new(launch: &Launch, global_rank: usize) -> Self {
        let (block_shape, grid_shape) = (launch.block, launch.grid);
        let split = |rank: u32, [x, y, _]: [u32; 3]| [rank % x, rank / x % y, rank / x / y];
        let (rank, size) = (global_rank as u32, block_shape.iter().product::<u32>());
        let (thread, block) = (split(rank % size, block_shape), split(rank / size, grid_shape));
        let thread_rank = (rank % size) as usize;
        Self { thread, block, block_shape, grid_shape, thread_rank, global_rank }
    }

    pub(super) fn global_index(&self) -> [usize; 3] {
        [0, 1, 2].map(|at| (self.block[at] * self.block_shape[at] + self.thread[at]) as usize)
    }
}

thread_local! {
    static PLACE: Cell<Place> = Cell::default();
    static TRIPS_LEFT: Cell<u32> = const { Cell::new(0) };
}

pub(super) fn place() -> Place {
    PLACE.get()
}

/// Counts a trip round a loop. A launch that makes too many is given up, so no device gets it.
pub fn trip() {
    TRIPS_LEFT.set(TRIPS_LEFT.get().checked_sub(1).expect("the launch runs too long"));
}

/// Whether a launch ends in good time, and no thread panics.
pub(super) fn passes(program: &Program, launch: Launch) -> bool {
    run_until(program, launch, true).is_some_and(|expected| expected.panics.is_empty())
}

/// The results of a launch, unless it runs too long.
pub(super) fn run(program: &Program, launch: Launch) -> Option<Expected> {
    run_until(program, launch, false)
}

fn run_until(program: &Program, launch: Launch, first_panic_ends: bool) -> Option<Expected> {
    let ([a, b, rows, columns], [n, k, w, s]) = (launch.lengths, launch.numbers);
    let words = table().view::<u32, { 1 << 18 }>();
    let (a, b) = (&words[launch.skipped..][..a], &table().view::<u8, { 1 << 20 }>()[..b]);
    let p = &links()[..launch.links()];
    let matrix = Matrix { elements: words, shape: [rows, columns] };
    let extent = [0, 1, 2].map(|axis| (launch.grid[axis] * launch.block[axis]) as usize);
    let (threads, [height, width]) = (extent.iter().product(), launch.output);
    let output = vec![0; height * width];
    let mut expected = Expected { launch, output, first_panic: None, panics: Default::default() };

    TRIPS_LEFT.set(TRIPS);
    // The last threads tend to have the greatest indices, so a panic is found soonest there.
    for rank in (0..threads).rev() {
        PLACE.set(Place::new(&launch, rank));
        let mut visit = |y: usize, x: usize, start: usize, len: usize| {
            let part = &mut expected.output[start..][..len];
            (program.body)(a, b, p, &matrix, n, k, w as u32, s as i32, [y, x], part);
        };
        let panic = catch(|| match program.layout {
            Layout::Line | Layout::Threads => {
                (rank..width).step_by(threads).for_each(|x| visit(0, x, x, 1));
            }
            Layout::Rows => {
                (rank..height).step_by(threads).for_each(|x| visit(0, x, x * width, width));
            }
            Layout::Plane => {
                let [column, row, layer] = place().global_index();
                for y in (layer * extent[1] + row..height).step_by(extent[2] * extent[1]) {
                    (column..width).step_by(extent[0]).for_each(|x| visit(y, x, y * width + x, 1));
                }
            }
        });
        if TRIPS_LEFT.get() == 0 {
            return None;
        }
        if let Some(panic) = panic {
            expected.panics.insert(fingerprint(panic.line, panic.column, &panic.message));
            expected.first_panic = Some(panic);
            if first_panic_ends {
                break;
            }
        }
    }
    Some(expected)
}
