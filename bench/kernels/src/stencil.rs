//! Checked indexing in two dimensions.

use warpsmith_device::{DisjointView, Matrix, kernel};

/// One step of the heat equation. `old` has a border of one element around what `new` covers.
#[kernel(block = (32, 8), fma)]
pub fn stencil(old: Matrix<f32>, rate: f32, new: DisjointView<f32, 2>) {
    for ([y, x], new) in new {
        let centre = old[[y + 1, x + 1]];
        let around = old[[y, x + 1]] + old[[y + 1, x]] + old[[y + 1, x + 2]] + old[[y + 2, x + 1]];
        *new = centre + rate * (around - 4.0 * centre);
    }
}
