//! Random numbers that depend only on a seed, and so on no launch's shape.

use super::Vector;

/// The SplitMix64 generator.
pub(super) struct Random(u64);

impl Random {
    /// Neighbouring seeds give unrelated sequences.
    pub(super) fn new(seed: u64) -> Self {
        Self(Self(seed).bits())
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ bits >> 31
    }

    /// A number from 0 up to 1.
    pub(super) fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Any direction, each as likely as the others.
    pub(super) fn direction(&mut self) -> Vector {
        loop {
            let point =
                Vector(self.fraction(), self.fraction(), self.fraction()) * 2.0 - Vector::ONE;
            if (1e-4..=1.0).contains(&point.dot(point)) {
                return point.unit();
            }
        }
    }
}
