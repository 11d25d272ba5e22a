//! Speckle-reducing anisotropic diffusion.

use warpsmith_device::*;

/// The diffusion coefficient of each pixel, for speckle of variance `q0`.
#[kernel(fma)]
pub fn srad(q0: f32, image: &[f32], out: DisjointView<f32, 2>) {
    let [rows, columns] = out.shape();
    for ([y, x], out) in out {
        let at = |y: usize, x: usize| image[y * columns + x];
        let here = at(y, x);
        let slopes = [
            at(y.max(1) - 1, x),
            at((y + 1).min(rows - 1), x),
            at(y, x.max(1) - 1),
            at(y, (x + 1).min(columns - 1)),
        ]
        .map(|other| other - here);
        let gradient = slopes.iter().map(|d| d * d).sum::<f32>() / (here * here);
        let laplacian = slopes.iter().sum::<f32>() / here;
        let scale = 1.0 + 0.25 * laplacian;
        let q = (0.5 * gradient - 0.0625 * laplacian * laplacian) / (scale * scale);
        *out = (1.0 / (1.0 + (q - q0) / (q0 * (1.0 + q0)))).clamp(0.0, 1.0);
    }
}
