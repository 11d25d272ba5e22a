use core::array;

use warpsmith_device::{DisjointTiles, Float, Pod, Shared, kernel, thread};

/// The length that [`nbody`] adds to every distance, in quadrature. It keeps close passes finite,
/// and makes a body's pull on itself zero.
pub const NBODY_SOFTENING: f32 = 0.1;

const TILE: usize = 128;

/// A point mass, in units that make the gravitational constant 1.
#[derive(Clone, Copy, Debug, Default, Pod)]
#[repr(C)]
pub struct Body {
    /// Where it is.
    pub position: [f32; 3],
    /// Its mass.
    pub mass: f32,
    /// How it moves.
    pub velocity: [f32; 3],
}

/// Moves the bodies on by `dt` under their own gravity. `next` is a matrix of one row.
///
/// A thread follows one body. All the others pass through shared memory a tile at a time, so that
/// a block reads each of them once rather than once for every thread.
#[kernel(block = TILE, fast_math)]
pub fn nbody(
    bodies: &[Body],
    dt: f32,
    next: DisjointTiles<Body, 1, TILE>,
    mut others: Shared<[Body; TILE]>,
) {
    // Threads past the end must still reach the barriers, so they get bodies with no mass.
    let rank = thread::rank() as usize;
    let load = |first: usize| bodies.get(first + rank).copied().unwrap_or_default();

    for ([_, first], next) in next {
        let body = load(first);
        let mut acceleration = [0.0; 3];
        for tile in 0..bodies.len().div_ceil(TILE) {
            others.write().set(load(tile * TILE));
            for other in others.read() {
                acceleration = add_scaled(acceleration, pull(&body, other), other.mass);
            }
        }
        let velocity = add_scaled(body.velocity, acceleration, dt);
        for (_, next) in next {
            *next = Body { position: add_scaled(body.position, velocity, dt), velocity, ..body };
        }
    }
}

/// The acceleration of `body` for each unit of `other`'s mass.
fn pull(body: &Body, other: &Body) -> [f32; 3] {
    let [x, y, z] = array::from_fn(|axis| other.position[axis] - body.position[axis]);
    let inverse = (x * x + y * y + z * z + NBODY_SOFTENING * NBODY_SOFTENING).rsqrt();
    [x, y, z].map(|offset| offset * (inverse * inverse * inverse))
}

fn add_scaled(a: [f32; 3], b: [f32; 3], scale: f32) -> [f32; 3] {
    array::from_fn(|axis| a[axis] + b[axis] * scale)
}
