//! Arithmetic on operands that shared memory broadcasts.

use warpsmith_device::{Chunks, DisjointChunks, Float, Shared, kernel, thread, unroll};

/// The number of threads in a block, and of bodies in its tile.
pub const BLOCK: usize = 256;
/// Added to each squared distance, so that no force is infinite.
pub const SOFTENING: f32 = 0.01;

/// The acceleration `[x, y, z, 0]` of each body `[x, y, z, mass]`. It needs a thread for each.
#[kernel(block = BLOCK, fma)]
pub fn nbody(
    bodies: Chunks<f32, 4>,
    accelerations: DisjointChunks<f32, 4>,
    mut tile: Shared<[[f32; 4]; BLOCK]>,
) {
    let body = |i| if i < bodies.count() { bodies.load(i) } else { [0.0; 4] };
    let [x, y, z, _] = body(thread::global_rank());
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for step in 0..bodies.count().div_ceil(BLOCK) {
        tile.write().set(body(step * BLOCK + thread::rank() as usize));
        unroll!(
            32,
            for &[other_x, other_y, other_z, mass] in tile.read() {
                let (dx, dy, dz) = (other_x - x, other_y - y, other_z - z);
                let inverse = Float::rsqrt(SOFTENING + dx * dx + dy * dy + dz * dz);
                let pull = mass * inverse * inverse * inverse;
                ax += dx * pull;
                ay += dy * pull;
                az += dz * pull;
            }
        );
    }
    for (_, mut acceleration) in accelerations {
        acceleration.store([ax, ay, az, 0.0]);
    }
}
