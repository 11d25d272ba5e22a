//! A path tracer. Its shapes and materials are enums, and its scene is one parameter.

mod material;
mod random;
mod shape;
mod vector;

use warpsmith_device::{DeviceCopy, DisjointView, KernelParam, kernel};

pub use self::material::Material;
use self::random::Random;
pub use self::shape::Shape;
pub use self::vector::Vector;

/// The most surfaces that a ray meets.
const BOUNCES: u32 = 12;

/// Where the picture is seen from. It looks along `-z`.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Camera {
    /// Its place.
    pub origin: Vector,
    /// The direction of the picture's top left corner.
    pub corner: Vector,
    /// How much the direction changes from one pixel to the next.
    pub step: f32,
}

/// All that there is to see. The host passes a [`SceneArgs`].
#[derive(Clone, Copy, Debug, KernelParam)]
pub struct Scene<'a> {
    /// Each shape, with the index of its material.
    pub objects: &'a [(Shape, u8)],
    /// The materials.
    pub materials: &'a [Material],
    /// The camera.
    pub camera: Camera,
    /// The colour overhead, unless it is night.
    pub sky: Option<Vector>,
}

/// A line from a point. Its direction has the length 1.
#[derive(Clone, Copy)]
struct Ray {
    origin: Vector,
    direction: Vector,
}

impl Ray {
    fn at(self, distance: f32) -> Vector {
        self.origin + self.direction * distance
    }
}

impl Scene<'_> {
    /// The mean light of some random paths through a pixel.
    ///
    /// This is an ordinary function, so the host can call it too, and gets the same bits.
    pub fn colour(&self, [row, column]: [usize; 2], samples: u32) -> Vector {
        let Camera { origin, corner, step } = self.camera;
        let (mut random, mut sum) = (Random::new((row << 32 | column) as u64), Vector::ZERO);
        for _ in 0..samples {
            let (right, down) = (column as f32 + random.fraction(), row as f32 + random.fraction());
            let direction = (corner + Vector(right, -down, 0.0) * step).unit();
            sum = sum + self.light(Ray { origin, direction }, &mut random);
        }
        sum * (1.0 / samples as f32)
    }

    /// The light that comes back along one path.
    fn light(&self, mut ray: Ray, random: &mut Random) -> Vector {
        let mut tint = Vector::ONE;
        for _ in 0..BOUNCES {
            let hits = self
                .objects
                .iter()
                .filter_map(|&(shape, material)| Some((shape.hit(ray)?, material)));
            let Some(((distance, normal), material)) =
                hits.reduce(|a, b| if b.0.0 < a.0.0 { b } else { a })
            else {
                let height = 0.5 + 0.5 * ray.direction.1;
                return self.sky.map_or(Vector::ZERO, |sky| {
                    tint * (sky * height + Vector::ONE * (1.0 - height))
                });
            };
            ray.origin = ray.at(distance);
            let (colour, next) = self.materials[usize::from(material)].scatter(ray, normal, random);
            tint = tint * colour;
            let Some(next) = next else { return tint };
            ray.direction = next.unit();
        }
        Vector::ZERO
    }
}

/// Finds the colour of every pixel.
#[kernel]
pub fn trace(scene: Scene, samples: u32, picture: DisjointView<Vector, 2>) {
    for (pixel, colour) in picture {
        *colour = scene.colour(pixel, samples);
    }
}
