//! A gather of structs through neighbour lists.

use warpsmith_device::*;

/// A particle.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Atom {
    /// Where it is.
    pub position: [f32; 3],
    /// The depth of its potential well.
    pub depth: f32,
}

/// The potential energy of each atom, from those of its `count` neighbours within the cutoff.
#[kernel(fma)]
pub fn lennard_jones(
    count: usize,
    cutoff: f32,
    atoms: &[Atom],
    neighbours: &[u32],
    energies: Disjoint<f32>,
) {
    for (i, energy) in energies {
        let own = atoms[i];
        let mut total = 0.0;
        for k in 0..count {
            let other = atoms[neighbours[k * atoms.len() + i] as usize];
            let [dx, dy, dz]: [f32; 3] =
                core::array::from_fn(|a| own.position[a] - other.position[a]);
            let r2 = dx * dx + dy * dy + dz * dz;
            if r2 > 0.0 && r2 < cutoff * cutoff {
                let r6 = (1.0 / r2).powi(3);
                total += 2.0 * (own.depth + other.depth) * r6 * (r6 - 1.0);
            }
        }
        *energy = total;
    }
}
