//! The decimal digits of a float, by long division of big integers (Dragon4).
//!
//! `core` gets the same digits from two algorithms, each in two versions. That is faster, but the
//! driver takes many seconds to compile it. This is one loop that cannot panic.

/// The limbs of the largest number in the division, which is below 2^(1076 + 64).
const LIMBS: usize = 36;
/// No `f64` has more significant digits.
const MOST_DIGITS: usize = 767;

/// A positive float, `mantissa * 2^exponent`. Every number from `mantissa - 1` to
/// `mantissa + above` times that power rounds to it, but perhaps for those two ends.
pub(super) struct Binary {
    pub mantissa: u64,
    pub exponent: i32,
    pub above: u64,
    pub has_ends: bool,
}

/// Where the digits end.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// As soon as they tell the float from its neighbours.
    Shortest,
    /// After this many significant digits.
    Significant(usize),
    /// At the digit that counts this power of ten, which is not positive.
    Place(i32),
}

/// A decimal number. It is zero if it has no digits, and otherwise its first digit is not 0.
pub(super) struct Decimal {
    digits: [u8; MOST_DIGITS],
    len: usize,
    /// The power of ten that the last digit counts.
    pub last_place: i32,
}

impl Decimal {
    #[inline]
    pub(super) const fn zero() -> Self {
        Self { digits: [0; MOST_DIGITS], len: 0, last_place: 0 }
    }

    /// The power of ten that the first digit counts, or 0 for zero.
    #[inline]
    pub(super) fn first_place(&self) -> i32 {
        if self.len == 0 { 0 } else { self.last_place + self.len as i32 - 1 }
    }

    /// The digit that counts 10^`place`.
    #[inline]
    pub(super) fn digit(&self, place: i32) -> u8 {
        // Above the first digit, the index wraps to a huge one.
        let index = (self.first_place() - place) as usize;
        self.digits.get(index).copied().filter(|_| index < self.len).unwrap_or(0)
    }

    /// Turns zero into the nearest decimal to `value` that ends at `stop`. A tie goes up for
    /// [`Stop::Shortest`] and otherwise to an even digit, as in `core`.
    #[cold]
    #[inline]
    pub(super) fn fill(&mut self, value: &Binary, stop: Stop) {
        // With log10(2) as a fraction of 2^32, this is the place of the first digit, or one above.
        let bits = (64 - (value.mantissa + value.above - 1).leading_zeros()) as i32;
        let mut place = ((i64::from(bits + value.exponent) * 1_292_913_986) >> 32) as i32;
        if let Stop::Place(last) = stop {
            place = place.max(last);
        }
        // What is left of the value is `rest / unit * 10^place`. The digits may fall short of it by
        // `below`, or exceed it by `above`, in the same units.
        let slack = u64::from(matches!(stop, Stop::Shortest));
        let limbs = (value.exponent.unsigned_abs() as usize + 64) / 32 + 1;
        let new = |number| Big::new(number, limbs);
        let (mut rest, mut unit) = (new(value.mantissa), new(1));
        let (mut below, mut above) = (new(slack), new(slack * value.above));
        unit.scale(-value.exponent, place);
        let mut powers = (value.exponent, -place);
        let strictness = i32::from(slack == 1 && !value.has_ends);
        let rounds_up = loop {
            rest.scale(powers.0, powers.1);
            below.scale(powers.0, powers.1);
            above.scale(powers.0, powers.1);
            let mut digit = 0;
            while rest.compare(&rest, 0, &unit) >= 0 {
                rest.subtract(&unit);
                digit += 1;
            }
            if self.len > 0 || digit > 0 {
                self.push(digit);
            }
            let may_round_down = below.compare(&below, 0, &rest) >= strictness;
            let may_round_up = rest.compare(&above, 1, &unit) >= strictness;
            let is_last = match stop {
                Stop::Shortest => false,
                Stop::Significant(count) => self.len == count,
                Stop::Place(last) => place == last,
            };
            if may_round_down != may_round_up {
                break may_round_up;
            }
            if may_round_down || is_last {
                let tie_stays = slack == 0 && digit % 2 == 0;
                break rest.compare(&rest, 1, &unit) >= i32::from(tie_stays);
            }
            (place, powers) = (place - 1, (0, 1));
        };
        self.last_place = place;
        if rounds_up {
            self.increment();
        }
    }

    #[inline]
    fn push(&mut self, digit: u8) {
        if let Some(slot) = self.digits.get_mut(self.len) {
            (*slot, self.len) = (digit, self.len + 1);
        }
    }

    /// Adds 1 to the last digit. Nines that become zeros are dropped.
    #[inline]
    fn increment(&mut self) {
        while self.digit(self.last_place) == 9 {
            (self.len, self.last_place) = (self.len - 1, self.last_place + 1);
        }
        let digit = self.digit(self.last_place);
        self.len = self.len.saturating_sub(1);
        self.push(digit + 1);
    }
}

/// An integer whose lowest limb is first. All those of one division use the same number of limbs.
struct Big {
    limbs: [u32; LIMBS],
    used: usize,
}

impl Big {
    #[inline]
    fn new(number: u64, used: usize) -> Self {
        let mut limbs = [0; LIMBS];
        (limbs[0], limbs[1]) = (number as u32, (number >> 32) as u32);
        Self { limbs, used }
    }

    /// Multiplies by 2^`twos` and 10^`tens`. A negative count is taken for 0.
    #[cold]
    #[inline]
    fn scale(&mut self, mut twos: i32, mut tens: i32) {
        while twos > 0 || tens > 0 {
            let factor = if tens > 0 { 10 } else { 1 } << twos.clamp(0, 28);
            let mut carry = 0_u64;
            for index in 0..self.used.min(LIMBS) {
                carry += u64::from(self.limbs[index]) * factor;
                (self.limbs[index], carry) = (carry as u32, carry >> 32);
            }
            (twos, tens) = (twos - 28, tens - 1);
        }
    }

    /// Subtracts a number that is no larger.
    #[cold]
    #[inline]
    fn subtract(&mut self, other: &Self) {
        let mut carry = 0_i64;
        for index in 0..self.used.min(LIMBS) {
            carry += i64::from(self.limbs[index]) - i64::from(other.limbs[index]);
            (self.limbs[index], carry) = (carry as u32, carry >> 32);
        }
    }

    /// The sign of `self + addend * times - other`, where `times` is 0 or 1.
    #[cold]
    #[inline]
    fn compare(&self, addend: &Self, times: u32, other: &Self) -> i32 {
        let (mut carry, mut set_bits) = (0_i64, 0);
        for index in 0..self.used.min(LIMBS) {
            carry += i64::from(self.limbs[index]) + i64::from(addend.limbs[index] * times);
            carry -= i64::from(other.limbs[index]);
            (set_bits, carry) = (set_bits | carry as u32, carry >> 32);
        }
        if carry == 0 { i32::from(set_bits != 0) } else { carry as i32 }
    }
}
