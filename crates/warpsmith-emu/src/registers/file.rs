//! Reads and writes the registers of a frame.

use super::{ALL, Class, Mask, Row, RowIndex, Slot, has, lanes_where, per_lane, vectorized};
use std::marker::PhantomData;

/// The rows that a frame's slots name. It is a `&mut [Row]` and a `&[Row]`, taken apart so that a slot picks
/// between them with no test. Finding its operands is a large part of an operation's work.
pub(crate) struct Registers<'a> {
    /// Both arrays describe the frame's rows first, and then the constants.
    starts: [*mut Row; 2],
    lens: [usize; 2],
    borrows: PhantomData<&'a mut [Row]>,
}

impl<'a> Registers<'a> {
    #[inline(always)]
    pub(crate) fn new(frame: &'a mut [Row], constants: &'a [Row]) -> Self {
        let lens = [frame.len(), constants.len()];
        Self {
            starts: [frame.as_mut_ptr(), constants.as_ptr().cast_mut()],
            lens,
            borrows: PhantomData,
        }
    }

    /// A pointer to `N` rows that `new` borrowed.
    #[inline(always)]
    fn find<const N: usize>(&self, at: RowIndex) -> *mut [Row; N] {
        let (row, file) = (at.row as usize, usize::from(at.constant));
        if row + N > self.lens[file] {
            no_such_row();
        }
        self.starts[file].wrapping_add(row).cast()
    }

    #[inline(always)]
    fn rows<const N: usize>(&self, at: RowIndex) -> &[Row; N] {
        // SAFETY: `find` checked the bounds. The rows are borrowed for `'a`, and a write takes `&mut self`.
        unsafe { &*self.find(at) }
    }

    #[inline(always)]
    fn rows_mut<const N: usize>(&mut self, at: RowIndex) -> &mut [Row; N] {
        // SAFETY: `find` checked the bounds. Clearing `constant` keeps it to the frame's rows, which are
        // borrowed mutably for `'a`.
        unsafe { &mut *self.find(RowIndex { constant: false, ..at }) }
    }

    #[inline(always)]
    pub(crate) fn pred(&self, at: impl Into<RowIndex>) -> Mask {
        self.narrow(at)[0]
    }

    #[inline(always)]
    pub(crate) fn narrow(&self, at: impl Into<RowIndex>) -> &[u32; 32] {
        &self.rows::<1>(at.into())[0].0
    }

    #[inline(always)]
    pub(crate) fn wide(&self, at: impl Into<RowIndex>) -> &[u64; 32] {
        bytemuck::cast_ref(self.rows::<2>(at.into()))
    }

    #[inline(always)]
    pub(crate) fn set_pred(&mut self, at: impl Into<RowIndex>, mask: Mask, value: Mask) {
        let stored = &mut self.rows_mut::<1>(at.into())[0].0[0];
        *stored = *stored & !mask | value & mask;
    }

    #[inline(always)]
    pub(crate) fn set_narrow(&mut self, at: impl Into<RowIndex>, mask: Mask, values: [u32; 32]) {
        blend(&mut self.rows_mut::<1>(at.into())[0].0, mask, values);
    }

    #[inline(always)]
    pub(crate) fn set_wide(&mut self, at: impl Into<RowIndex>, mask: Mask, values: [u64; 32]) {
        blend(bytemuck::cast_mut(self.rows_mut::<2>(at.into())), mask, values);
    }

    /// Reads a register of any class, extended with zeros.
    pub(crate) fn get(&self, slot: Slot) -> [u64; 32] {
        vectorized(
            #[inline(always)]
            || match slot.class {
                Class::Pred => {
                    let mask = self.pred(slot);
                    per_lane(|lane| has(mask, lane).into())
                }
                Class::Narrow => {
                    let row = self.narrow(slot);
                    per_lane(|lane| row[lane].into())
                }
                Class::Wide => *self.wide(slot),
            },
        )
    }

    /// Writes a register of any class, dropping the bits that it cannot hold.
    pub(crate) fn set(&mut self, slot: Slot, mask: Mask, values: &[u64; 32]) {
        vectorized(
            #[inline(always)]
            || match slot.class {
                Class::Pred => self.set_pred(slot, mask, lanes_where(|lane| values[lane] & 1 != 0)),
                Class::Narrow => self.set_narrow(slot, mask, per_lane(|lane| values[lane] as u32)),
                Class::Wide => self.set_wide(slot, mask, *values),
            },
        )
    }

    /// Writes one value to the lanes of `mask`.
    pub(crate) fn splat(&mut self, slot: Slot, mask: Mask, value: u64) {
        vectorized(
            #[inline(always)]
            || match slot.class {
                Class::Pred => self.set_pred(slot, mask, (value as u32 & 1).wrapping_neg()),
                Class::Narrow => self.set_narrow(slot, mask, [value as u32; 32]),
                Class::Wide => self.set_wide(slot, mask, [value; 32]),
            },
        )
    }
}

/// This takes no arguments, so that its callers keep nothing for it.
#[cold]
#[inline(never)]
fn no_such_row() -> ! {
    unreachable!("the decoder gives each slot its rows")
}

#[inline(always)]
fn blend<T: Copy>(stored: &mut [T; 32], mask: Mask, values: [T; 32]) {
    #[inline(never)]
    fn partial<T: Copy>(stored: &mut [T; 32], mask: Mask, values: &[T; 32]) {
        vectorized(
            #[inline(always)]
            || {
                for lane in 0..32 {
                    stored[lane] = if has(mask, lane) { values[lane] } else { stored[lane] };
                }
            },
        )
    }
    if mask == ALL {
        *stored = values;
    } else {
        // Passing a copy keeps `values` in the host's registers on the other path.
        partial(stored, mask, &std::hint::black_box(values));
    }
}
