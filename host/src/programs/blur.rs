//! `host blur`: a Gaussian blur, through a texture and constant memory.

use std::iter::zip;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gpu_kernels::{BLUR_MAX_RADIUS, BLUR_WEIGHTS};
use image::ColorType;
use warpsmith::{AddressMode, Sampler};

use crate::array::indices_to_check;
use crate::gpu::Gpu;
use crate::options::within;
use crate::picture::{Picture, Target};
use crate::report::{say, verdict};

/// The Gaussian is cut off this many standard deviations out.
const REACH: f64 = 3.0;

/// The most pixels that the CPU's check reads.
const CPU_BUDGET: usize = 1 << 23;

/// Allows for rounding both a colour and its alpha to 16 bits.
const TOLERANCE: f64 = 2.0 / 65535.0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A PNG or JPEG image. Without one, a made-up image is blurred.
    #[arg(value_name = "IN", requires = "output")]
    input: Option<PathBuf>,
    /// Where the result goes: a .png, .jpg or .jpeg file.
    #[arg(short, long, value_name = "OUT", requires = "input")]
    output: Option<PathBuf>,
    /// The Gaussian's standard deviation in pixels, from 0.1 to 32.
    #[arg(long, default_value_t = 2.0, value_parser = within(0.1..=BLUR_MAX_RADIUS as f64 / REACH))]
    sigma: f64,
}

pub(crate) fn run(gpu: &Gpu, Args { input, output, sigma }: Args) -> Result<()> {
    let target = output.map(Target::new).transpose()?;
    let picture = input.map_or_else(|| Ok(noise()), |path| Picture::read(&path))?;
    if let Some(target) = &target {
        target.color_for(&picture)?;
    }
    let weights = gaussian(sigma);
    let pixels = blur(gpu, &picture, &weights)?;
    verdict("blur", fault(&picture, &weights, &pixels))?;
    target.map_or(Ok(()), |target| target.write(&Picture { pixels, ..picture }))
}

fn blur(gpu: &Gpu, picture: &Picture, weights: &[f64]) -> Result<Vec<[u16; 4]>> {
    let kernels = gpu.kernels()?;
    let radius = u8::try_from(weights.len() - 1)?;
    let table = std::array::from_fn(|distance| weights.get(distance).map_or(0.0, |&w| w as f32));
    kernels.set(&BLUR_WEIGHTS, &table)?;

    let shape @ [height, width] = picture.shape();
    let sampler = Sampler::default().address(AddressMode::Clamp);
    let image = gpu.device.texture(&picture.pixels, [width, height], sampler);
    let image = image.context("the image does not fit the device")?;
    let (mut rows, mut out) =
        (gpu.device.zeros(width * height)?, gpu.device.zeros(width * height)?);
    let along = kernels.get(gpu_kernels::blur_rows)?;
    let down = kernels.get(gpu_kernels::blur_columns)?;
    let time = gpu.time(|| {
        along.cover((width, height)).launch(&image, radius, rows.view_mut(shape)?)?;
        down.cover((width, height)).launch(rows.view(shape)?, radius, out.view_mut(shape)?)
    })?;

    say!("Blurred {width} x {height} pixels to a radius of {radius} in {time:.2?}")?;
    Ok(out.to_vec()?)
}

/// The weight at each distance. Those of both sides add up to 1.
fn gaussian(sigma: f64) -> Vec<f64> {
    let radius = (REACH * sigma).ceil() as i32;
    let height = |distance: i32| (-0.5 * (f64::from(distance) / sigma).powi(2)).exp();
    let total: f64 = (-radius..=radius).map(height).sum();
    (0..=radius).map(|distance| height(distance) / total).collect()
}

/// Random colours and alphas, with no side a whole number of blocks.
fn noise() -> Picture {
    let (width, height) = (45, 35);
    let mut random = fastrand::Rng::with_seed(1);
    let pixels = (0..width * height).map(|_| [(); 4].map(|()| random.u16(..))).collect();
    Picture::new(width, height, pixels, ColorType::Rgba16)
}

/// Compares `blurred` with a convolution done in one pass.
fn fault(picture: &Picture, weights: &[f64], blurred: &[[u16; 4]]) -> Option<String> {
    let [height, width] = picture.shape();
    let radius = weights.len() as isize - 1;
    let taps = |centre: usize, len: usize| {
        (-radius..=radius).map(move |offset| {
            (centre.saturating_add_signed(offset).min(len - 1), weights[offset.unsigned_abs()])
        })
    };
    indices_to_check(blurred.len(), CPU_BUDGET / (2 * weights.len()).pow(2)).find_map(|i| {
        let mut expected = [0.0; 4];
        for (y, row_weight) in taps(i / width, height) {
            for (x, weight) in taps(i % width, width) {
                let pixel = premultiplied(picture.pixels[y * width + x]);
                zip(&mut expected, pixel).for_each(|(sum, v)| *sum += row_weight * weight * v);
            }
        }
        let found = premultiplied(blurred[i]);
        let is_close = zip(found, expected).all(|(a, b)| (a - b).abs() <= TOLERANCE);
        (!is_close).then(|| format!("pixel {i} is {found:?}, not {expected:?}"))
    })
}

fn premultiplied(pixel: [u16; 4]) -> [f64; 4] {
    let [r, g, b, alpha] = pixel.map(|value| f64::from(value) / 65535.0);
    [r * alpha, g * alpha, b * alpha, alpha]
}
