//! Where a ray meets a surface.

use warpsmith_device::{DeviceCopy, Float};

use super::{Ray, Vector};

/// A ray ignores what is nearer than this, so that it does not hit the surface that it has just left.
const NEAREST: f32 = 1e-3;

/// A surface.
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[allow(missing_docs, reason = "the fields' names say what they are")]
pub enum Shape {
    Sphere {
        centre: Vector,
        radius: f32,
    },
    /// A flat circle, which faces along a `normal` of length 1.
    Disc {
        centre: Vector,
        normal: Vector,
        radius: f32,
    },
    /// A level plane at this height.
    Ground(f32),
}

impl Shape {
    /// How far along the `ray` it first meets this shape, and the outward normal there.
    pub(super) fn hit(self, ray: Ray) -> Option<(f32, Vector)> {
        let plane = |point: Vector, normal: Vector| {
            let distance = (point - ray.origin).dot(normal) / ray.direction.dot(normal);
            (NEAREST..f32::MAX).contains(&distance).then_some((distance, normal))
        };
        match self {
            Self::Ground(height) => plane(Vector(0.0, height, 0.0), Vector(0.0, 1.0, 0.0)),
            Self::Disc { centre, normal, radius } => {
                plane(centre, normal).filter(|&(distance, _)| {
                    let offset = ray.at(distance) - centre;
                    offset.dot(offset) <= radius * radius
                })
            }
            Self::Sphere { centre, radius } => {
                let to_centre = centre - ray.origin;
                let middle = to_centre.dot(ray.direction);
                // This is NaN if the ray misses, and then neither end passes the test.
                let half =
                    Float::sqrt(middle * middle - to_centre.dot(to_centre) + radius * radius);
                let distance =
                    [middle - half, middle + half].into_iter().find(|&it| it > NEAREST)?;
                Some((distance, (ray.at(distance) - centre).unit()))
            }
        }
    }
}
