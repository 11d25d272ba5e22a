//! Indices of 8, 16 or 32 bits whose arithmetic wraps.
//!
//! The generator follows the values that an index can take. So it can often keep an index within its
//! table with no mask or check, which would hide the arithmetic from the passes that study addresses.

use super::Generator;
use super::types::Type;

/// An expression of a narrow integer type.
#[derive(Clone)]
pub(crate) struct Narrow {
    pub(crate) text: String,
    pub(crate) signed: bool,
    pub(crate) bits: u32,
    /// Every value that it may have, unless there are too many.
    values: Option<Vec<i64>>,
}

impl Narrow {
    /// An expression that may have any value.
    pub(crate) fn new(text: String, signed: bool, bits: u32) -> Self {
        let unknown = Self { text, signed, bits, values: None };
        let values = (bits == 8).then(|| (0..256).map(|value| unknown.wrap(value)).collect());
        Self { values, ..unknown }
    }

    pub(crate) fn ty(&self) -> Type {
        Type::Integer { signed: self.signed, bits: self.bits }
    }

    fn wrap(&self, value: i64) -> i64 {
        let spare = 64 - self.bits;
        if self.signed { value << spare >> spare } else { value & ((1 << self.bits) - 1) }
    }

    /// The low bits of `value`, as a literal of this type.
    pub(crate) fn literal(&self, value: i64) -> String {
        format!("({}_{})", self.wrap(value), self.ty())
    }

    /// Applies `template`, in which `$` is this expression and `#` is `constant`.
    fn map(&self, template: &str, constant: i64, operation: impl Fn(i64, i64) -> i64) -> Self {
        let text = template.replace('#', &self.literal(constant)).replace('$', &self.text);
        let apply = |&value| self.wrap(operation(value, self.wrap(constant)));
        let values = self.values.as_ref().map(|values| values.iter().map(apply).collect());
        Self { text, values, ..*self }
    }

    fn masked(&self, mask: i64) -> Self {
        let mut values = vec![0];
        for bit in (0..self.bits).map(|bit| 1 << bit).filter(|bit| mask & bit != 0) {
            values.extend(values.clone().into_iter().map(|value| self.wrap(value | bit)));
        }
        Self { values: Some(values), ..self.map("($ & #)", mask, |a, b| a & b) }
    }

    fn cast(&self, signed: bool, bits: u32) -> Self {
        let cast = Self { signed, bits, ..self.clone() };
        cast.map(&format!("($ as {})", cast.ty()), 0, |value, _| value)
    }

    /// Its least and greatest value.
    pub(crate) fn limits(&self) -> [i64; 2] {
        let least = if self.signed { -1 << (self.bits - 1) } else { 0 };
        let all = [least, least + (1 << self.bits) - 1];
        let values = self.values.as_deref().unwrap_or(&all).iter().copied();
        values.fold([i64::MAX, i64::MIN], |[low, high], value| [low.min(value), high.max(value)])
    }
}

impl Generator {
    /// A value of the program's, as a narrow integer.
    pub(crate) fn narrow_value(&mut self) -> Narrow {
        let (signed, bits) = (self.one_in(3), self.pick(&[8, 8, 8, 16, 16, 32]));
        Narrow::new(self.expression(&Type::Integer { signed, bits }, 0), signed, bits)
    }

    /// A constant that is small, round, or near the place where `bits` bits wrap.
    pub(crate) fn narrow_constant(&mut self, bits: u32) -> i64 {
        let (small, round) = (self.rng.i64(-4..=4), self.rng.i64(-3..=3) << self.rng.u32(..bits));
        let high = self.rng.i64(-4..4) << (bits - 3);
        self.pick(&[small, round, high, high, high + small])
    }

    /// An index made from `source` by a mask of a few bits, and a few operations.
    pub(crate) fn narrow_base(&mut self, source: &Narrow) -> Narrow {
        let low = (1 << self.pick(&[0, 1, 1, 2, 2, 3, 6])) - 1;
        let (top, any) = (1 << (source.bits - 1), 1 << self.rng.u32(..source.bits));
        let mut base = match self.pick(&[0, any, top, top, top, top | any]) {
            _ if self.one_in(4) => source.clone(),
            high => source.masked((low | high).max(1)),
        };
        for _ in 0..self.pick(&[0, 0, 0, 1, 2]) {
            base = self.narrow_step(&base);
        }
        base
    }

    fn narrow_step(&mut self, index: &Narrow) -> Narrow {
        let (constant, by) = (self.narrow_constant(index.bits), self.rng.u32(1..index.bits));
        match self.rng.u8(..11) {
            0 => index.map("$.wrapping_add(#)", constant, |a, b| a + b),
            1 => index.map("#.wrapping_sub($)", constant, |a, b| b - a),
            2 => index.map("$.wrapping_mul(#)", constant | 1, i64::wrapping_mul),
            3 => index.map(&format!("($ << {by})"), 0, |a, _| a << by),
            4 => index.map(&format!("($ >> {by})"), 0, |a, _| a >> by),
            5 => index.map("$.wrapping_neg()", 0, |a, _| -a),
            6 => index.map("($ ^ #)", constant, |a, b| a ^ b),
            7 => index.map("($ | #)", constant, |a, b| a | b),
            _ => index.cast(self.rng.bool(), 8 << self.rng.u8(..3)),
        }
    }

    /// Indices that differ from `base` by constants, which lie at even distances from each other.
    /// The table's elements have `size` bytes.
    pub(crate) fn neighbours(&mut self, base: &Narrow, count: i64, size: i64) -> Vec<Narrow> {
        let round = 1 << (base.bits.min(16) - self.rng.u32(1..=5));
        // So many elements apart, the distance in bytes wraps in the index's own width.
        let lap = (1 << base.bits.min(16)) / size.max(2);
        let distance = self.pick(&[1, 1, -1, 2, round, -round, lap, lap, lap, lap + 1]);
        // As when a window of the table starts at a round place, a little below the base.
        let window = -self.rng.i64(1..=2) * 2 * distance.abs();
        let first = if self.rng.bool() { window } else { self.narrow_constant(base.bits) };
        let cast = self.one_in(6).then(|| (self.rng.bool(), 8 << self.rng.u8(..3)));
        let neighbour = |number| {
            let constant = first + number * distance;
            let index = match self.rng.u8(..12) {
                0 => base.map("($ ^ #)", constant, |a, b| a ^ b),
                1 => base.map("($ | #)", constant, |a, b| a | b),
                2..6 => base.map("$.wrapping_sub(#)", -constant, |a, b| a - b),
                _ => base.map("$.wrapping_add(#)", constant, |a, b| a + b),
            };
            cast.map_or(index.clone(), |(signed, bits)| index.cast(signed, bits))
        };
        (0..count).map(neighbour).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Narrow;

    #[test]
    fn limits_follow_the_wrapping_of_native_integers() {
        let base = Narrow::new("x".into(), false, 16).masked(0x8003);
        let index = base.map("$.wrapping_sub(#)", 2, |a, b| a - b).cast(true, 8);
        let native = (0..=u16::MAX).map(|x| i64::from((x & 0x8003).wrapping_sub(2) as i8));
        assert_eq!(index.limits(), [native.clone().min().unwrap(), native.max().unwrap()]);
    }
}
