//! A D2Q9 lattice Boltzmann step on a torus.

use warpsmith_device::*;

/// The direction `(dx, dy)` and the weight of each population.
pub const DIRECTIONS: [(i32, i32, f32); 9] = [
    (0, 0, 4.0 / 9.0),
    (1, 0, 1.0 / 9.0),
    (0, 1, 1.0 / 9.0),
    (-1, 0, 1.0 / 9.0),
    (0, -1, 1.0 / 9.0),
    (1, 1, 1.0 / 36.0),
    (-1, 1, 1.0 / 36.0),
    (-1, -1, 1.0 / 36.0),
    (1, -1, 1.0 / 36.0),
];

/// Streams and collides. Both lattices are `[direction, y, x]`.
#[kernel(fma)]
pub fn lattice_boltzmann(
    rows: usize,
    columns: usize,
    omega: f32,
    lattice: &[f32],
    next: &[Cell<f32>],
) {
    let Dim3 { x, y, .. } = thread::global_index();
    if x >= columns || y >= rows {
        return;
    }
    let mut f = [0.0; 9];
    let (mut density, mut ux, mut uy) = (0.0, 0.0, 0.0);
    for (q, &(dx, dy, _)) in DIRECTIONS.iter().enumerate() {
        let from_x = (x as i32 - dx).rem_euclid(columns as i32) as usize;
        let from_y = (y as i32 - dy).rem_euclid(rows as i32) as usize;
        f[q] = lattice[(q * rows + from_y) * columns + from_x];
        density += f[q];
        ux += dx as f32 * f[q];
        uy += dy as f32 * f[q];
    }
    let (ux, uy) = (ux / density, uy / density);
    for (q, &(dx, dy, weight)) in DIRECTIONS.iter().enumerate() {
        let along = dx as f32 * ux + dy as f32 * uy;
        let balance = weight
            * density
            * (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
        next[(q * rows + y) * columns + x].set(f[q] + omega * (balance - f[q]));
    }
}
