//! The distance to a scene of shapes, with an enum and `match`.

use warpsmith_device::*;

/// A shape as the host stores it.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Record {
    /// 0 for a disc, 1 for a rectangle, and otherwise a ring.
    pub kind: u32,
    /// The centre.
    pub centre: [f32; 2],
    /// Two lengths, whose meaning depends on the kind.
    pub size: [f32; 2],
}

enum Shape {
    Disc { radius: f32 },
    Rectangle { half_width: f32, half_height: f32 },
    Ring { radius: f32, thickness: f32 },
}

impl Shape {
    fn of(record: &Record) -> Self {
        let [a, b] = record.size;
        match record.kind {
            0 => Self::Disc { radius: a },
            1 => Self::Rectangle { half_width: a, half_height: b },
            _ => Self::Ring { radius: a, thickness: b },
        }
    }

    fn distance(&self, x: f32, y: f32) -> f32 {
        match *self {
            Self::Disc { radius } => (x * x + y * y).sqrt() - radius,
            Self::Rectangle { half_width, half_height } => {
                (x.abs() - half_width).max(y.abs() - half_height)
            }
            Self::Ring { radius, thickness } => ((x * x + y * y).sqrt() - radius).abs() - thickness,
        }
    }
}

/// The signed distance from each pixel to the nearest shape.
#[kernel(fma)]
pub fn distance_field(scene: &[Record], field: DisjointView<f32, 2>) {
    for ([y, x], out) in field {
        let distance = |record: &Record| {
            Shape::of(record).distance(x as f32 - record.centre[0], y as f32 - record.centre[1])
        };
        *out = scene.iter().map(distance).fold(f32::INFINITY, f32::min);
    }
}
