//! Points, directions and colours.

use core::ops::{Add, Mul, Sub};

use warpsmith_device::{Float, Pod};

/// A point or a direction; or the red, green and blue of a colour.
#[derive(Clone, Copy, Debug, PartialEq, Pod)]
#[repr(C)]
pub struct Vector(pub f32, pub f32, pub f32);

impl Vector {
    pub(super) const ZERO: Self = Self(0.0, 0.0, 0.0);
    pub(super) const ONE: Self = Self(1.0, 1.0, 1.0);

    pub(super) fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    pub(super) fn unit(self) -> Self {
        self * (1.0 / Float::sqrt(self.dot(self)))
    }

    /// This direction after it has bounced off a surface.
    pub(super) fn reflected(self, normal: Self) -> Self {
        self - normal * (2.0 * self.dot(normal))
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl Mul for Vector {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1, self.2 * other.2)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self * Self(factor, factor, factor)
    }
}
