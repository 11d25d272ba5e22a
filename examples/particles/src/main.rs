//! Soft balls fall and pile up in a box. There is no kernel here: only parallel iterators, and a sort.
//!
//! A ball touches only balls in the nine cells of a grid around it. So each step sorts the balls by their cells,
//! and finds where each cell's balls start.
//!
//! `cargo run --release -p particles -- [BALLS] [STEPS]`
#![forbid(unsafe_code)]

use std::error::Error;
use std::time::Instant;

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

/// A ball's diameter is 1, and so is a cell's side.
#[derive(Clone, Copy, DeviceCopy)]
struct Ball {
    position: [f32; 2],
    velocity: [f32; 2],
}

const STEP: f32 = 0.02;
const GRAVITY: f32 = 0.05;
const STIFFNESS: f32 = 200.0;
const DAMPING: f32 = 2.0;

/// The box has this many cells along each side.
#[derive(Clone, Copy)]
struct Cells(u32);

impl Cells {
    fn place(self, ball: &Ball) -> [u32; 2] {
        ball.position.map(|x| (x as u32).min(self.0 - 1))
    }

    fn index(self, [column, row]: [u32; 2]) -> u32 {
        row * self.0 + column
    }
}

/// The force on `ball` from `other`.
fn push(ball: &Ball, other: &Ball) -> [f32; 2] {
    let away = [0, 1].map(|axis| ball.position[axis] - other.position[axis]);
    let distance = (away[0] * away[0] + away[1] * away[1]).sqrt();
    if distance == 0.0 || distance >= 1.0 {
        return [0.0; 2];
    }
    let spring = STIFFNESS * (1.0 - distance) / distance;
    [0, 1].map(|axis| spring * away[axis] + DAMPING * (other.velocity[axis] - ball.velocity[axis]))
}

fn add(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

struct World {
    cells: Cells,
    balls: Buffer<Ball>,
    forces: Buffer<[f32; 2]>,
    /// For each cell, and for one more, the index of the first ball that is not in an earlier cell.
    starts: Buffer<u32>,
}

impl World {
    /// The balls start in loose rows, with velocities that look random.
    fn new(device: &Device, count: u32) -> warpsmith::Result<Self> {
        let across = count.isqrt() + 1;
        let cells = Cells(across * 5 / 4 + 1);
        let ball = |i: u32| Ball {
            position: [i % across, i / across].map(|n| n as f32 * 1.2 + 0.6),
            velocity: [0x9e37_79b9, 0x85eb_ca6b]
                .map(|odd| (i.wrapping_mul(odd) >> 24) as f32 / 128.0 - 1.0),
        };
        let balls = device.par_range(0..count).map(ball).collect()?;
        let (forces, starts) =
            (device.zeros(count as usize)?, device.zeros((cells.0 as usize).pow(2) + 1)?);
        Ok(Self { cells, balls, forces, starts })
    }

    fn find_forces(&mut self, stream: &Stream) -> warpsmith::Result<()> {
        let cells = self.cells;
        let cell_of = move |ball: &Ball| cells.index(cells.place(ball));
        self.balls.par_sort_by_key_on(stream, cell_of)?;

        let balls = self.balls.capture();
        self.starts.par_iter_mut().enumerate().for_each_on(stream, |(cell, start)| {
            *start = balls.partition_point(|ball| (cell_of(ball) as usize) < cell) as u32;
        })?;

        let starts = self.starts.capture();
        let force = |ball: &Ball| {
            let [columns, rows] =
                cells.place(ball).map(|n| n.saturating_sub(1)..(n + 2).min(cells.0));
            // The balls of three cells in a row lie together.
            let start = |column, row| starts[cells.index([column, row]) as usize] as usize;
            let near =
                rows.flat_map(|row| &balls[start(columns.start, row)..start(columns.end, row)]);
            near.map(|other| push(ball, other)).fold([0.0; 2], add)
        };
        self.balls.par_iter().map(force).collect_on(stream, &mut self.forces)
    }

    fn advance(&mut self, stream: &Stream) -> warpsmith::Result<()> {
        let side = self.cells.0 as f32;
        self.balls.par_iter_mut().zip(&self.forces).for_each_on(stream, |(ball, &force)| {
            let force = add(force, [0.0, -GRAVITY]);
            for (axis, force) in force.into_iter().enumerate() {
                // The walls are springs too.
                let depth = ball.position[axis].clamp(0.5, side - 0.5) - ball.position[axis];
                ball.velocity[axis] += (force + STIFFNESS * depth) * STEP;
                ball.position[axis] += ball.velocity[axis] * STEP;
            }
        })
    }

    fn report(&self, step: u32) -> warpsmith::Result<()> {
        let speed_squared =
            |ball: &Ball| f64::from(ball.velocity[0].powi(2) + ball.velocity[1].powi(2));
        let energy: f64 = self.balls.par_iter().map(|ball| 0.5 * speed_squared(ball)).sum()?;
        let touching = self.forces.par_iter().filter(|&&force| force != [0.0; 2]).count()?;
        println!("step {step}: kinetic energy {energy:.1}, and {touching} balls touch another");
        Ok(())
    }

    /// Compares some balls' forces with those from every other ball, on the CPU.
    fn forces_are_right(&self) -> warpsmith::Result<bool> {
        let (balls, forces) = (self.balls.to_vec()?, self.forces.to_vec()?);
        Ok(balls.iter().zip(forces).step_by(balls.len() / 500 + 1).all(|(ball, force)| {
            force == balls.iter().map(|other| push(ball, other)).fold([0.0; 2], add)
        }))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let number = |index, usual: u32| match std::env::args().nth(index) {
        Some(text) => text
            .parse()
            .map_err(|_| format!("`{text}` is not a count; the arguments are [BALLS] [STEPS]")),
        None => Ok(usual),
    };
    let (count, steps) = (number(1, 20_000)?, number(2, 500)?);
    if count > 1 << 30 {
        return Err("there can be at most 2^30 balls".into());
    }
    let device = Device::auto()?;
    let (mut world, stream) = (World::new(&device, count)?, device.default_stream());

    let start = Instant::now();
    for step in 0..steps {
        world.find_forces(stream)?;
        if step % 100 == 0 {
            world.report(step)?;
        }
        world.advance(stream)?;
    }
    world.find_forces(stream)?;
    world.report(steps)?;
    println!("{steps} steps of {count} balls took {:.2?} on {device}", start.elapsed());
    if !world.forces_are_right()? {
        return Err("the grid's forces differ from those of all pairs".into());
    }
    println!("PASSED");
    Ok(())
}
