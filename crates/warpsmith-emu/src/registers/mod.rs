//! A warp's registers, stored lane-major so that one operation is a loop over 32 lanes.

mod file;
mod host;
mod masks;

pub(crate) use file::Registers;
pub(crate) use host::{has_avx2, vectorized};
pub(crate) use masks::{ALL, Mask, each, first, has, lanes_where, per_lane, repeats};

use bytemuck::{Pod, Zeroable};

/// 32 lanes of 32 bits: the unit of the register file.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Row(pub(crate) [u32; 32]);

impl Row {
    /// Each row of a register whose lanes all hold `bits`.
    pub(crate) fn splat(class: Class, bits: u64) -> Self {
        Self(match class {
            Class::Pred => [if bits == 0 { 0 } else { !0 }; 32],
            Class::Narrow => [bits as u32; 32],
            Class::Wide => bytemuck::cast([bits; 16]),
        })
    }
}

// SAFETY: 128 bytes of integers, with no padding.
unsafe impl Zeroable for Row {}
// SAFETY: as for `Zeroable`.
unsafe impl Pod for Row {}

/// How a register is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// A mask, in the first word of a row.
    Pred,
    /// One row. Above a value of 8 or 16 bits the contents are unspecified.
    Narrow,
    /// Two rows, holding 32 lanes of 64 bits.
    Wide,
}

impl Class {
    pub(crate) fn of(ty: warpsmith_ptx::Type) -> Self {
        match ty.bits() {
            1 => Self::Pred,
            2..=32 => Self::Narrow,
            _ => Self::Wide,
        }
    }

    pub(crate) fn rows(self) -> u32 {
        if self == Self::Wide { 2 } else { 1 }
    }
}

/// A register of the current frame, or an immediate spread over a row of the module's constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) row: u32,
    pub(crate) class: Class,
    pub(crate) constant: bool,
}

/// Where a [`Slot`] lies, for code that knows its class. As a pair, it is read in two loads and needs no unpacking.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowIndex {
    row: u32,
    constant: bool,
}

impl From<Slot> for RowIndex {
    #[inline(always)]
    fn from(Slot { row, constant, .. }: Slot) -> Self {
        Self { row, constant }
    }
}
