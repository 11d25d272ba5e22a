//! `host trace`: enums in buffers, and a struct of parameters.

use std::path::PathBuf;

use anyhow::Result;
use gpu_kernels::tracer::{Camera, Material, Scene, SceneArgs, Shape, Vector, trace};
use image::ColorType;

use crate::array::{collect, indices_to_check};
use crate::gpu::Gpu;
use crate::options::within;
use crate::picture::{Picture, Target, pixel_count};
use crate::report::{say, verdict};

/// The most paths that the CPU's check follows.
const CPU_BUDGET: usize = 1 << 24;

const MATERIALS: [Material; 6] = [
    Material::Matte(Vector(0.8, 0.8, 0.8), Some(Vector(0.2, 0.3, 0.2))),
    Material::Matte(Vector(0.8, 0.2, 0.1), None),
    Material::Glass { refractive_index: 1.5 },
    Material::Metal { colour: Vector(0.9, 0.7, 0.3), roughness: 0.15 },
    Material::Metal { colour: Vector(0.8, 0.85, 0.9), roughness: 0.0 },
    Material::Lamp(Vector(9.0, 8.0, 7.0)),
];

const OBJECTS: [(Shape, u8); 6] = [
    (Shape::Ground(0.0), 0),
    (Shape::Sphere { centre: Vector(-2.1, 1.0, -0.5), radius: 1.0 }, 1),
    (Shape::Sphere { centre: Vector(0.0, 1.0, 0.5), radius: 1.0 }, 2),
    (Shape::Sphere { centre: Vector(2.1, 1.0, -0.5), radius: 1.0 }, 3),
    (
        Shape::Disc {
            centre: Vector(-1.0, 2.2, -4.0),
            normal: Vector(0.28, 0.0, 0.96),
            radius: 2.0,
        },
        4,
    ),
    (Shape::Disc { centre: Vector(0.0, 7.0, 1.0), normal: Vector(0.0, -1.0, 0.0), radius: 2.0 }, 5),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where the picture goes: a .png, .jpg or .jpeg file.
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// In pixels, up to 65535 [default: 640 with a file, else 64].
    #[arg(long, value_name = "N", value_parser = within(1..=65_535_u32))]
    width: Option<u32>,
    /// In pixels, up to 65535 [default: three quarters of the width].
    #[arg(long, value_name = "N", value_parser = within(1..=65_535_u32))]
    height: Option<u32>,
    /// The paths for each pixel, up to a million [default: 32 with a file, else 4].
    #[arg(long, value_name = "N", value_parser = within(1..=1_000_000_u32))]
    samples: Option<u32>,
    /// Light the scene with its lamp alone.
    #[arg(long)]
    night: bool,
}

pub(crate) fn run(gpu: &Gpu, args: Args) -> Result<()> {
    let target = args.output.map(Target::new).transpose()?;
    let (width, samples) = if target.is_some() { (640, 32) } else { (64, 4) };
    let (width, samples) = (args.width.unwrap_or(width), args.samples.unwrap_or(samples));
    let height = args.height.unwrap_or((3 * width).div_ceil(4));
    let (len, step) = (pixel_count(width, height)?, 1.0 / width as f32);
    let corner = Vector(-0.5, 0.5 * step * height as f32 - 0.05, -1.0);
    let camera = Camera { origin: Vector(0.0, 1.8, 7.5), corner, step };
    let sky = (!args.night).then_some(Vector(0.2, 0.35, 0.7));

    let device = &gpu.device;
    let (objects, materials) = (device.upload(&OBJECTS)?, device.upload(&MATERIALS)?);
    let scene = SceneArgs { objects: &objects, materials: &materials, camera, sky };
    let shape @ [_, columns] = [height as usize, width as usize];
    let (kernel, mut picture) = (gpu.kernels()?.get(trace)?, device.uninit(len)?);
    kernel.compile()?;
    let launch = kernel.cover((width, height));
    let time = gpu.time(|| launch.launch(scene, samples, picture.view_mut(shape)?))?;
    let picture = picture.to_vec()?;
    say!("Traced {samples} paths for each of {width} x {height} pixels in {time:.2?}")?;

    let scene = Scene { objects: &OBJECTS, materials: &MATERIALS, camera, sky };
    let fault = indices_to_check(len, CPU_BUDGET / samples as usize).find_map(|i| {
        let expected = scene.colour([i / columns, i % columns], samples);
        (picture[i] != expected).then(|| format!("pixel {i} is {:?}, not {expected:?}", picture[i]))
    });
    verdict("trace", fault)?;

    let Some(target) = target else { return Ok(()) };
    // A square root is close to the curve of sRGB, and the cast clips what is too bright.
    let encode = |light: f32| (light.sqrt() * 65535.0) as u16;
    let pixel = |Vector(red, green, blue)| [encode(red), encode(green), encode(blue), u16::MAX];
    target.write(&Picture::new(
        width,
        height,
        collect(len, |i| pixel(picture[i]))?,
        ColorType::Rgb8,
    ))
}
