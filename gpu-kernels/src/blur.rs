use core::array;

use warpsmith_device::{DisjointView, Matrix, Texture, constant, kernel};

/// The furthest that a blur can reach, in pixels.
pub const BLUR_MAX_RADIUS: usize = 96;

/// The weight of a pixel at each distance. A warp's lanes all read the same one at the same time,
/// which is what constant memory is fast at.
#[constant]
pub static BLUR_WEIGHTS: [f32; BLUR_MAX_RADIUS + 1] = [0.0; BLUR_MAX_RADIUS + 1];

/// The first pass of a separable blur, along the rows of an RGBA image.
///
/// The texture turns integers into floats, and its address mode supplies what lies past the edge.
/// Colours come out multiplied by alpha, so that a transparent pixel tints none of its neighbours.
#[kernel(fma)]
pub fn blur_rows(image: Texture<[f32; 4], 2>, radius: u8, out: DisjointView<[f32; 4], 2>) {
    for ([y, x], out) in out {
        *out = weighted_sum(radius, |offset| {
            let [r, g, b, alpha] = image.sample(x as f32 + offset as f32 + 0.5, y as f32 + 0.5);
            [r * alpha, g * alpha, b * alpha, alpha]
        });
    }
}

/// The second pass, down the columns of what [`blur_rows`] made. It gives 16-bit RGBA.
#[kernel(fma)]
pub fn blur_columns(rows: Matrix<[f32; 4]>, radius: u8, out: DisjointView<[u16; 4], 2>) {
    let bottom = rows.shape()[0].saturating_sub(1);
    for ([y, x], out) in out {
        let pixel = |offset| rows[[y.saturating_add_signed(offset as isize).min(bottom), x]];
        let [r, g, b, alpha] = weighted_sum(radius, pixel);
        let colour = |sum| if alpha > 0.0 { sum / alpha } else { 0.0 };
        *out = [colour(r), colour(g), colour(b), alpha].map(|value| (value * 65535.0 + 0.5) as u16);
    }
}

fn weighted_sum(radius: u8, pixel_at: impl Fn(i32) -> [f32; 4]) -> [f32; 4] {
    let radius = i32::from(radius);
    (-radius..radius + 1).fold([0.0; 4], |sum, offset| {
        let (weight, pixel) = (BLUR_WEIGHTS[offset.unsigned_abs() as usize], pixel_at(offset));
        array::from_fn(|channel| sum[channel] + weight * pixel[channel])
    })
}
