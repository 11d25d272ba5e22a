//! The Rust types that an expression in `lanes!` can take and give.

use crate::registers::{Mask, Registers, RowIndex, has, lanes_where, per_lane};

/// A Rust type as which a register's lanes can be read.
pub(crate) trait Input {
    type Lanes<'a>: Copy;
    fn load<'a>(registers: &'a Registers, slot: RowIndex) -> Self::Lanes<'a>;
    fn lane(lanes: Self::Lanes<'_>, lane: usize) -> Self;
}

/// A Rust type as which a register's lanes can be written.
pub(crate) trait Output: Sized {
    type Lanes;
    fn compute(f: impl Fn(usize) -> Self) -> Results<Self>;
    fn store(registers: &mut Registers, slot: RowIndex, mask: Mask, lanes: Self::Lanes);
}

/// Every lane's result, which has yet to be stored.
pub(crate) struct Results<T: Output>(T::Lanes);

impl<T: Output> Results<T> {
    #[inline(always)]
    pub(crate) fn store(self, registers: &mut Registers, slot: RowIndex, mask: Mask) {
        T::store(registers, slot, mask, self.0);
    }
}

macro_rules! lane_types {
    ($stored:ty, $get:ident, $set:ident: $($ty:ty, $from:expr, $into:expr;)*) => {$(
        impl Input for $ty {
            type Lanes<'a> = &'a [$stored; 32];

            #[inline(always)]
            fn load<'a>(registers: &'a Registers, slot: RowIndex) -> Self::Lanes<'a> {
                registers.$get(slot)
            }

            #[inline(always)]
            fn lane(lanes: Self::Lanes<'_>, lane: usize) -> Self {
                $from(lanes[lane])
            }
        }

        impl Output for $ty {
            type Lanes = [$stored; 32];

            #[inline(always)]
            fn compute(f: impl Fn(usize) -> Self) -> Results<Self> {
                Results(per_lane(#[inline(always)] |lane| $into(f(lane))))
            }

            #[inline(always)]
            fn store(registers: &mut Registers, slot: RowIndex, mask: Mask, lanes: Self::Lanes) {
                registers.$set(slot, mask, lanes);
            }
        }
    )*};
}

lane_types! { u32, narrow, set_narrow:
    u16, |bits| bits as u16, u32::from;
    i16, |bits| bits as i16, |value| value as u32;
    u32, u32::from, u32::from;
    i32, u32::cast_signed, i32::cast_unsigned;
    f32, f32::from_bits, f32::to_bits;
}

lane_types! { u64, wide, set_wide:
    u64, u64::from, u64::from;
    i64, u64::cast_signed, i64::cast_unsigned;
    f64, f64::from_bits, f64::to_bits;
}

impl Input for bool {
    type Lanes<'a> = Mask;

    #[inline(always)]
    fn load(registers: &Registers, slot: RowIndex) -> Mask {
        registers.pred(slot)
    }

    #[inline(always)]
    fn lane(lanes: Mask, lane: usize) -> bool {
        has(lanes, lane)
    }
}

impl Output for bool {
    type Lanes = Mask;

    #[inline(always)]
    fn compute(f: impl Fn(usize) -> bool) -> Results<Self> {
        Results(lanes_where(f))
    }

    #[inline(always)]
    fn store(registers: &mut Registers, slot: RowIndex, mask: Mask, lanes: Mask) {
        registers.set_pred(slot, mask, lanes);
    }
}

/// A 32-bit input from a constant slot. All its lanes are the same, so only the first is read.
pub(crate) struct Constant(pub(crate) u32);

impl Input for Constant {
    type Lanes<'a> = u32;

    #[inline(always)]
    fn load(registers: &Registers, slot: RowIndex) -> u32 {
        registers.narrow(slot)[0]
    }

    #[inline(always)]
    fn lane(value: u32, _: usize) -> Self {
        Self(value)
    }
}
