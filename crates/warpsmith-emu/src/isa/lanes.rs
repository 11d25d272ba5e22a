//! The two ways to write an instruction that maps registers to a register.
//!
//! `lanes!` compiles an expression to vector code, and suits the common forms. For the rest,
//! [`Decoder::scalar`] calls a closure once per lane: slower to run, but far less code.

use crate::chain::LaneFn;
use crate::decode::{Decoded, Decoder};
use crate::program::Action;
use crate::registers::{RowIndex, Slot, each, per_lane};
use warpsmith_ptx::Type;

/// Makes a [`LaneFn`] from an expression over one lane. Inactive lanes compute it too, on
/// whatever they hold, so it must not panic.
macro_rules! lanes {
    (|$($input:ident: $ty:ty),*| $body:expr) => {{
        use $crate::isa::lane_types::{Input, Output};
        lane_fn!(|registers, &[output, $($input,)* ..], mask| {
            $(let $input = <$ty>::load(registers, $input);)*
            let results = Output::compute(#[inline(always)] |lane| {
                $(let $input = <$ty>::lane($input, lane);)*
                $body
            });
            results.store(registers, output, mask);
        })
    }};
}

/// Extends the low bits of `value` as `ty` says: by its sign if signed, else with zeros.
#[inline(always)]
pub(crate) fn extend(value: u64, ty: Type) -> u64 {
    let unused = 64u32.saturating_sub(ty.bits());
    if ty.is_signed() {
        ((value << unused) as i64 >> unused) as u64
    } else {
        value << unused >> unused
    }
}

/// The number that an extended integer stands for.
pub(crate) fn integer(value: u64, ty: Type) -> i128 {
    if ty.is_signed() { (value as i64).into() } else { value.into() }
}

/// The value of `ty` nearest to `value`.
pub(crate) fn saturate(value: i128, ty: Type) -> u64 {
    let count = 1i128 << ty.bits();
    let min = if ty.is_signed() { -count / 2 } else { 0 };
    value.clamp(min, min + count - 1) as u64
}

/// One lane's result, from up to four inputs that are each extended as their type says.
pub(crate) trait Scalar: Fn([u64; 4]) -> u64 + Send + Sync + 'static {}
impl<F: Fn([u64; 4]) -> u64 + Send + Sync + 'static> Scalar for F {}

impl Decoder<'_, '_> {
    /// Decodes `d, a, b…` with these types, and computes `d` with `f`.
    pub(crate) fn lanes(&mut self, output: Type, inputs: &[Type], f: LaneFn) -> Decoded {
        let (output, inputs) = self.signature(output, inputs)?;
        self.emit_lanes(output, &inputs.iter().map(|input| input.0).collect::<Vec<_>>(), f);
        Ok(())
    }

    pub(crate) fn emit_lanes(&mut self, output: Slot, inputs: &[Slot], f: LaneFn) {
        let mut slots = [output; 4];
        slots[1..=inputs.len()].copy_from_slice(inputs);
        self.emit(Action::Lanes(f, slots.map(RowIndex::from)));
    }

    /// As [`lanes`](Self::lanes), one lane at a time.
    pub(crate) fn scalar(&mut self, output: Type, inputs: &[Type], f: impl Scalar) -> Decoded {
        let (output, inputs) = self.signature(output, inputs)?;
        self.emit_scalar(output, inputs, Box::new(f));
        Ok(())
    }

    pub(crate) fn emit_scalar(
        &mut self,
        output: Slot,
        inputs: Vec<(Slot, Type)>,
        f: Box<dyn Scalar>,
    ) {
        self.emit_step(move |step, mask| {
            let mut values = [[0; 32]; 4];
            for (values, &(slot, ty)) in values.iter_mut().zip(&inputs) {
                let raw = step.registers.get(slot);
                *values = per_lane(|lane| extend(raw[lane], ty));
            }
            let [a, b, c, d] = &mut values;
            for lane in each(mask) {
                a[lane] = f([a[lane], b[lane], c[lane], d[lane]]);
            }
            step.registers.set(output, mask, a);
            Ok(())
        });
    }
}
