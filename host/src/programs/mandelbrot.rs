//! `host mandelbrot`: a 2-D launch, with a struct as a parameter.

use std::path::PathBuf;

use anyhow::Result;
use gpu_kernels::Viewport;
use image::ColorType;

use crate::array::{collect, indices_to_check};
use crate::gpu::Gpu;
use crate::options::within;
use crate::picture::{Picture, Target, pixel_count};
use crate::report::{say, verdict};

/// The most iterations that the CPU's check runs.
const CPU_BUDGET: usize = 1 << 26;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// Where the picture goes: a .png, .jpg or .jpeg file.
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// In pixels, up to 65535 [default: 1200 with a file, else 120].
    #[arg(long, value_name = "N", value_parser = within(1..=65_535_u32))]
    width: Option<u32>,
    /// In pixels, up to 65535 [default: three quarters of the width].
    #[arg(long, value_name = "N", value_parser = within(1..=65_535_u32))]
    height: Option<u32>,
    /// A point that lasts this long counts as inside the set. Up to a million.
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = within(1..=1_000_000_u32))]
    iterations: u32,
    /// The real part of the picture's centre.
    #[arg(long, value_name = "X", default_value_t = -0.7, value_parser = within(-4.0..=4.0_f64))]
    re: f64,
    /// The imaginary part of the picture's centre.
    #[arg(long, value_name = "Y", default_value_t = 0.0, value_parser = within(-4.0..=4.0_f64))]
    im: f64,
    /// The picture's width in the complex plane.
    #[arg(long, value_name = "W", default_value_t = 3.2, value_parser = within(1e-13..=100.0_f64))]
    span: f64,
}

pub(crate) fn run(gpu: &Gpu, args: Args) -> Result<()> {
    let target = args.output.map(Target::new).transpose()?;
    let width = args.width.unwrap_or(if target.is_some() { 1200 } else { 120 });
    let height = args.height.unwrap_or((3 * width).div_ceil(4));
    let (len, limit) = (pixel_count(width, height)?, args.iterations);
    let step = args.span / f64::from(width);
    let half = |pixels: u32| f64::from(pixels - 1) / 2.0 * step;
    let viewport = Viewport { left: args.re - half(width), top: args.im + half(height), step };

    let shape @ [_, columns] = [height as usize, width as usize];
    let mut times = gpu.device.zeros(len)?;
    let kernel = gpu.kernels()?.get(gpu_kernels::mandelbrot)?;
    let launch = kernel.cover((width, height));
    let time = gpu.time(|| launch.launch(viewport, limit, times.view_mut(shape)?))?;
    let times = times.to_vec()?;

    let inside = times.iter().filter(|&&time| time == limit).count();
    say!("Drew {width} x {height} pixels in {time:.2?}; {inside} are in the set")?;
    let fault = indices_to_check(len, CPU_BUDGET / limit as usize).find_map(|i| {
        let expected = viewport.escape_time([i / columns, i % columns], limit);
        (times[i] != expected).then(|| format!("pixel {i} is {}, not {expected}", times[i]))
    });
    verdict("mandelbrot", fault)?;

    let Some(target) = target else { return Ok(()) };
    let palette = collect(limit as usize + 1, |time| colour(time as u32, limit))?;
    let pixels = collect(len, |i| palette[times[i].min(limit) as usize])?;
    target.write(&Picture::new(width, height, pixels, ColorType::Rgb8))
}

/// Black inside the set. Outside it, the channels are waves that are out of step.
fn colour(time: u32, limit: u32) -> [u16; 4] {
    if time == limit {
        return [0, 0, 0, u16::MAX];
    }
    let wave = |phase: f64| (32767.5 * (1.0 - (0.6 * f64::from(time).sqrt() + phase).cos())) as u16;
    [wave(-0.6), wave(-0.2), wave(0.5), u16::MAX]
}
