//! `host nbody`: gravity between all pairs, through tiles of shared memory.

use std::iter::zip;
use std::mem;

use anyhow::Result;
use gpu_kernels::{Body, NBODY_SOFTENING};

use crate::array::{collect, indices_to_check};
use crate::gpu::Gpu;
use crate::options::within;
use crate::report::{say, verdict};

const DT: f32 = 0.01;

/// The most pairs that the CPU's check takes.
const CPU_BUDGET: usize = 1 << 24;

/// Allows for single precision and approximate square roots.
const TOLERANCE: f64 = 1e-5;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of bodies, up to a million.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = within(1..=1_000_000_usize))]
    bodies: usize,
    /// The number of time steps, up to a million.
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = within(1..=1_000_000_u32))]
    steps: u32,
}

pub(crate) fn run(gpu: &Gpu, Args { bodies: len, steps }: Args) -> Result<()> {
    let (mut now, mut before) = (gpu.device.upload(&cloud(len)?)?, gpu.device.zeros(len)?);
    let kernel = gpu.kernels()?.get(gpu_kernels::nbody)?;
    let time = gpu.time(|| {
        (0..steps).try_for_each(|_| {
            mem::swap(&mut now, &mut before);
            kernel.cover(len).launch(&before, DT, now.view_mut([1, len])?)
        })
    })?;
    say!("Moved {len} bodies through {steps} steps in {time:.2?}")?;

    // Orbits are chaotic, so rounding would part two whole runs. The CPU repeats the last step.
    let (before, now) = (before.to_vec()?, now.to_vec()?);
    let fault = indices_to_check(len, CPU_BUDGET / len).find_map(|i| {
        let (found, expected) = ([now[i].position, now[i].velocity], step(&before[i], &before));
        let is_close = zip(found.as_flattened(), expected.as_flattened())
            .all(|(&a, b)| (f64::from(a) - b).abs() <= TOLERANCE * b.abs().max(1.0));
        let is_right = is_close && now[i].mass == before[i].mass;
        (!is_right).then(|| format!("body {i} is {:?}, not at {expected:?}", now[i]))
    });
    verdict("nbody", fault)
}

/// A spinning cube of bodies, whose masses add up to about 1.
fn cloud(len: usize) -> Result<Vec<Body>> {
    let mut random = fastrand::Rng::with_seed(1);
    collect(len, |_| {
        let position @ [x, y, _] = [(); 3].map(|()| random.f32() * 2.0 - 1.0);
        let mass = (0.5 + random.f32()) / len as f32;
        Body { position, mass, velocity: [-0.5 * y, 0.5 * x, 0.0] }
    })
}

/// The next position and velocity of `body`, in double precision.
fn step(body: &Body, bodies: &[Body]) -> [[f64; 3]; 2] {
    let (position, dt) = (body.position.map(f64::from), f64::from(DT));
    let mut velocity = body.velocity.map(f64::from);
    for other in bodies {
        let offset = [0, 1, 2].map(|axis| f64::from(other.position[axis]) - position[axis]);
        let squared =
            offset.iter().map(|x| x * x).sum::<f64>() + f64::from(NBODY_SOFTENING).powi(2);
        let scale = dt * f64::from(other.mass) / (squared * squared.sqrt());
        zip(&mut velocity, offset).for_each(|(velocity, offset)| *velocity += scale * offset);
    }
    [[0, 1, 2].map(|axis| position[axis] + dt * velocity[axis]), velocity]
}
