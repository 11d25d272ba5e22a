//! Grey-scale morphology with clamped borders.

use warpsmith_device::*;

/// The brightest pixel within `radius` of each pixel.
#[kernel]
pub fn dilate(radius: i32, image: Matrix<u8>, out: DisjointView<u8, 2>) {
    let [rows, columns] = image.shape().map(|extent| extent as i32);
    for ([y, x], out) in out {
        let mut brightest = 0;
        for dy in -radius..=radius {
            let row = (y as i32 + dy).clamp(0, rows - 1);
            for dx in -radius..=radius {
                if dx * dx + dy * dy <= radius * radius {
                    let column = (x as i32 + dx).clamp(0, columns - 1);
                    brightest = image[[row as usize, column as usize]].max(brightest);
                }
            }
        }
        *out = brightest;
    }
}
