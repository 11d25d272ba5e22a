//! A kernel's further entries, which are faster but right only for some launches, and the test for those.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What a fitted entry's symbol ends in.
pub const FITTED_SUFFIX: &str = "$fitted";

/// What a cautious entry's symbol ends in.
pub const CAUTIOUS_SUFFIX: &str = "$cautious";

/// What a wide entry's symbol ends in.
pub const WIDE_SUFFIX: &str = "$wide";

/// An entry with the same results as its kernel's, for launches that pass a guard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// The name of the PTX entry.
    pub symbol: String,
    /// A launch passes if every step has a value.
    pub guard: Vec<Step>,
    /// The steps whose values the entry takes after the kernel's own parameters, each as a `u64`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<usize>,
    /// How its grid differs from the kernel's, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merges: Option<Merges>,
}

/// Says that each block of an entry does the work of several.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merges {
    /// The axis along which they are neighbours.
    pub axis: usize,
    /// How many they are. The grid's extent on that axis is divided by this, and rounded up.
    pub blocks: u32,
}

/// One step of a guard. Its value is an integer, whose magnitude fits a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// This number.
    Number(u64),
    /// The PTX parameter at this index, as an unsigned integer.
    Param(usize),
    /// The same, but with no value above [`Fitted::LARGEST_SIZE`].
    Size(usize),
    /// An integer within a PTX parameter, such as a field of a struct.
    Field {
        /// The index of the parameter.
        param: usize,
        /// Where the integer starts in it, in bytes.
        offset: usize,
        /// The integer's size, from 1 to 8.
        bytes: u8,
        /// Whether it has a sign.
        signed: bool,
    },
    /// The number of blocks along this axis.
    Grid(usize),
    /// The number of a block's threads along this axis.
    Block(usize),
    /// An operation on the values of two earlier steps, by index.
    Op(Op, usize, usize),
}

/// Arithmetic that has no value where it would overflow, or divide by less than 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// The sum.
    Add,
    /// The difference, which has no value below 0. This is how a guard compares two numbers.
    Sub,
    /// The difference, or 0 if that is less.
    SaturatingSub,
    /// The difference, whatever its sign.
    Difference,
    /// The product.
    Mul,
    /// The quotient, rounded down.
    Div,
    /// What that leaves, which is at least 0.
    Rem,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// The left operand times 2 to the power of the right.
    Shl,
    /// How many binary digits the left operand has, or 0 if it is less than 1.
    Bits,
    /// The multiplier that divides numbers of `right` bits by `left`. With `l` as the bits of `left - 1`,
    /// it is `2^right * (2^l - left) / left + 1`.
    Reciprocal,
}

impl Op {
    /// The result, if there is one.
    #[inline]
    pub fn apply(self, left: i128, right: i128) -> Option<i128> {
        let bits = |number: i128| 128 - number.max(0).leading_zeros();
        let result = match self {
            Self::Add => left.checked_add(right)?,
            Self::Sub => left.checked_sub(right).filter(|&it| it >= 0)?,
            Self::SaturatingSub => left.checked_sub(right)?.max(0),
            Self::Difference => left.checked_sub(right)?,
            Self::Mul => left.checked_mul(right)?,
            Self::Div => (right > 0).then(|| left.div_euclid(right))?,
            Self::Rem => (right > 0).then(|| left.rem_euclid(right))?,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Shl => left.checked_mul((0..=64).contains(&right).then(|| 1 << right)?)?,
            Self::Bits => bits(left).into(),
            Self::Reciprocal => {
                let divisor = u128::from(u64::try_from(left).ok().filter(|&it| it > 0)?);
                let excess = (1 << bits(left - 1)) - divisor;
                ((0..=64).contains(&right).then(|| excess << right)? / divisor + 1)
                    .try_into()
                    .ok()?
            }
        };
        (result.unsigned_abs() <= u64::MAX.into()).then_some(result)
    }
}

/// The value of each step of a guard, up to the first that has none.
pub type Values = SmallVec<[i128; 128]>;

impl Fitted {
    /// The most that 32 bits hold, with or without a sign.
    pub const LARGEST_SIZE: u64 = i32::MAX as u64;

    /// Evaluates the guard for a launch. `param` gives the bytes of a PTX parameter.
    pub fn evaluate<'a>(
        &self,
        grid: [u32; 3],
        block: [u32; 3],
        param: impl Fn(usize) -> Option<&'a [u8]>,
    ) -> Values {
        let whole = |index| integer(param(index)?, false);
        let value = |step: &Step, values: &Values| match *step {
            Step::Number(number) => Some(number.into()),
            Step::Param(index) => whole(index),
            Step::Size(index) => whole(index).filter(|&size| size <= Self::LARGEST_SIZE.into()),
            Step::Field { param: index, offset, bytes, signed } => {
                integer(param(index)?.get(offset..)?.get(..bytes.into())?, signed)
            }
            Step::Grid(axis) => Some((*grid.get(axis)?).into()),
            Step::Block(axis) => Some((*block.get(axis)?).into()),
            Step::Op(op, left, right) => op.apply(*values.get(left)?, *values.get(right)?),
        };
        let mut values = Values::new();
        self.guard.iter().try_for_each(|step| value(step, &values).map(|it| values.push(it)));
        values
    }

    /// Whether a launch passes, if each of its PTX parameters is an integer.
    pub fn admits(&self, grid: [u32; 3], block: [u32; 3], params: &[u64]) -> bool {
        let bytes: Vec<_> = params.iter().map(|param| param.to_le_bytes()).collect();
        self.evaluate(grid, block, |index| Some(&bytes.get(index)?[..])).len() == self.guard.len()
    }
}

/// The number in 1 to 8 bytes, of which the first is the lowest.
fn integer(bytes: &[u8], signed: bool) -> Option<i128> {
    let is_negative = *bytes.last()? >= 0x80 && signed;
    let number =
        || bytes.iter().rev().fold(-i128::from(is_negative), |all, &it| all << 8 | i128::from(it));
    (bytes.len() <= 8).then(number)
}

#[test]
fn a_launch_passes_only_if_every_step_has_a_value() {
    let passes = |guard: &[Step], len| {
        let fitted = Fitted { guard: guard.to_vec(), ..Fitted::default() };
        fitted.admits([4, 1, 1], [32, 1, 1], &[0, len])
    };
    let threads = [Step::Grid(0), Step::Block(0), Step::Op(Op::Mul, 0, 1)];
    let covers = [&threads[..], &[Step::Param(1), Step::Op(Op::Sub, 2, 3)]].concat();
    assert_eq!([passes(&covers, 128), passes(&covers, 129)], [true, false]);
    assert!(!passes(&[Step::Param(1), Step::Op(Op::Mul, 0, 0)], 1 << 32));
    assert_eq!([(1 << 31) - 1, 1 << 31].map(|len| passes(&[Step::Size(1)], len)), [true, false]);
    for damaged in [Step::Param(2), Step::Grid(3), Step::Op(Op::Add, 0, 0)] {
        assert!(!passes(&[damaged], 0), "{damaged:?}");
    }
}
