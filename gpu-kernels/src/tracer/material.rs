//! What a surface does to light.

use warpsmith_device::{DeviceCopy, Float};

use super::random::Random;
use super::{Ray, Vector};

/// A kind of surface.
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[allow(missing_docs, reason = "the fields' names say what they are")]
pub enum Material {
    /// It scatters light in every direction. With a second colour, it has squares of both.
    Matte(Vector, Option<Vector>),
    Metal {
        colour: Vector,
        roughness: f32,
    },
    Glass {
        refractive_index: f32,
    },
    /// It shines with this colour.
    Lamp(Vector),
}

impl Material {
    /// The colour of the surface where a ray has `arrived`, and the direction in which the ray goes on, if it does.
    pub(super) fn scatter(
        self,
        arrived: Ray,
        outward: Vector,
        random: &mut Random,
    ) -> (Vector, Option<Vector>) {
        let Ray { origin: point, direction } = arrived;
        let is_outside = direction.dot(outward) < 0.0;
        let normal = if is_outside { outward } else { outward * -1.0 };
        match self {
            Self::Lamp(colour) => (colour, None),
            Self::Matte(first, second) => {
                let is_odd = (Float::floor(point.0) as i32 ^ Float::floor(point.2) as i32) & 1 == 1;
                (
                    second.filter(|_| is_odd).unwrap_or(first),
                    Some(normal + random.direction() * 0.999),
                )
            }
            Self::Metal { colour, roughness } => {
                (colour, Some(direction.reflected(normal) + random.direction() * roughness))
            }
            Self::Glass { refractive_index } => {
                let ratio = if is_outside { 1.0 / refractive_index } else { refractive_index };
                let cosine = -direction.dot(normal);
                let along = (direction + normal * cosine) * ratio;
                // Schlick's approximation gives the share of the light that is reflected.
                let (root, slant) = ((1.0 - ratio) / (1.0 + ratio), 1.0 - cosine);
                let share =
                    root * root + (1.0 - root * root) * (slant * slant) * (slant * slant) * slant;
                let next = match 1.0 - along.dot(along) {
                    depth if depth < 0.0 || random.fraction() < share => {
                        direction.reflected(normal)
                    }
                    depth => along - normal * Float::sqrt(depth),
                };
                (Vector::ONE, Some(next))
            }
        }
    }
}
