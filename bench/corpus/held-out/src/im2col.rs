//! The unfolding of an image's patches, by division of the index.

use warpsmith_device::*;

/// Turns `[channel, y, x]` into `[channel, dy, dx, y, x]`, with zeros beyond the borders.
#[kernel]
pub fn im2col(height: usize, width: usize, side: usize, image: &[f32], out: Disjoint<f32>) {
    let pad = (side / 2) as isize;
    for (i, out) in out {
        let (x, rest) = (i % width, i / width);
        let (y, rest) = (rest % height, rest / height);
        let (dx, rest) = (rest % side, rest / side);
        let (dy, channel) = (rest % side, rest / side);
        let (y, x) = ((y + dy) as isize - pad, (x + dx) as isize - pad);
        let inside = y >= 0 && y < height as isize && x >= 0 && x < width as isize;
        *out =
            if inside { image[(channel * height + y as usize) * width + x as usize] } else { 0.0 };
    }
}
