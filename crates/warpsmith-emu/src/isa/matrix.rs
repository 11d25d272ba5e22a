//! A warp's matrices: `mma.sync`, `ldmatrix` and `stmatrix`.
//!
//! One register of a warp holds a fragment of 8×8 16-bit floats: lane `l` has row `l / 4`, and the
//! two columns from `2 * (l % 4)`. Accumulators have the same layout, with a register for each of
//! the two columns.

use super::exchange::whole_warp;
use crate::decode::{Decoded, Decoder};
use crate::exec::{Address, Intent, Purpose, Semantics};
use crate::registers::{ALL, Registers, Slot, per_lane, vectorized};
use half::{bf16, f16};
use warpsmith_ptx::Type::{self, *};
use warpsmith_ptx::{Operand, Space};

/// The largest `k` of any matrix instruction.
pub(super) const DEPTH: usize = 16;

/// The operand `a` or `b` of a product, indexed by `k` and then by its row (for `a`) or column (for
/// `b`).
pub(super) type Factor<const N: usize> = [[f32; N]; DEPTH];

/// Converts the two 16-bit floats of type `ty` in a word to `f32`.
#[inline(always)]
pub(super) fn widen(ty: Type, word: u32) -> [f32; 2] {
    [word as u16, (word >> 16) as u16].map(|bits| match ty {
        F16 => f16::from_bits(bits).to_f32(),
        _ => bf16::from_bits(bits).to_f32(),
    })
}

/// Assembles an operand from the fragments in `slots`, whose rows run along `k`. The fragments are
/// ordered by the operand's rows or columns first, then by `k`.
pub(super) fn factor<const N: usize>(registers: &Registers, ty: Type, slots: &[Slot]) -> Factor<N> {
    let mut values = [[0.0; N]; DEPTH];
    for (fragment, &slot) in slots.iter().enumerate() {
        for (lane, &word) in registers.narrow(slot).iter().enumerate() {
            let (row, k) = (fragment * 8 % N + lane / 4, fragment * 8 / N * 8 + lane % 4 * 2);
            [values[k][row], values[k + 1][row]] = widen(ty, word);
        }
    }
    values
}

/// The four registers of the 16×8 product of `a` and `b`, added to the `accumulators` if there are
/// any.
pub(super) fn multiply(
    registers: &Registers,
    (a, b): (&Factor<16>, &Factor<8>),
    accumulators: Option<&[Slot]>,
) -> [[u32; 32]; 4] {
    vectorized(
        #[inline(always)]
        || {
            let mut product = [[0.0; 8]; 16];
            for (a, b) in a.iter().zip(b) {
                for (row, a) in product.iter_mut().zip(a) {
                    row.iter_mut().zip(b).for_each(|(sum, b)| *sum += a * b);
                }
            }
            std::array::from_fn(|index| {
                let old = accumulators
                    .map_or(&[0; 32], |accumulators| registers.narrow(accumulators[index]));
                per_lane(|lane| {
                    let new = product[index / 2 * 8 + lane / 4][lane % 4 * 2 + index % 2];
                    (new + f32::from_bits(old[lane])).to_bits()
                })
            })
        },
    )
}

/// Takes the types of `d`, `a` and `b`, and returns that of the factors.
pub(super) fn factor_type(d: &mut Decoder) -> Decoded<Type> {
    d.ty(&[F32])?;
    let ty = d.ty(&[F16, Bf16])?;
    d.ty(&[ty])
}

pub(super) fn product(d: &mut Decoder) -> Decoded {
    let fragments = if d.required(&["m16n8k8", "m16n8k16"])? == "m16n8k8" { 1 } else { 2 };
    if d.required(&["row", "col"])? != "row" || d.required(&["row", "col"])? != "col" {
        return Err("expected .row.col".into());
    }
    let ty = factor_type(d)?;
    d.ty(&[F32])?;
    let [to, a, b, c] = d.operands()?;
    let a = d.elements(a, (B32, 2 * fragments), Decoder::input)?;
    let b = d.elements(b, (B32, fragments), Decoder::input)?;
    let c = d.elements(c, (F32, 4), Decoder::input)?;
    let outputs = d.elements(to, (F32, 4), Decoder::output)?;
    whole_warp(d, move |step| {
        let registers = &mut step.registers;
        let factors = (&factor(registers, ty, &a), &factor(registers, ty, &b));
        for (&slot, accumulators) in outputs.iter().zip(multiply(registers, factors, Some(&c))) {
            registers.set_narrow(slot, ALL, accumulators);
        }
        Ok(())
    })
}

/// The operands of `ldmatrix` or `stmatrix`: 1, 2 or 4 fragments in registers. Eight lanes give the
/// addresses of each fragment's rows.
struct Fragments {
    intent: Intent,
    address: Address,
    slots: Vec<Slot>,
    transposed: bool,
}

impl Fragments {
    fn decode<'a>(
        d: &mut Decoder<'a, '_>,
        purpose: Purpose,
        [address, registers]: [&'a Operand<'a>; 2],
    ) -> Decoded<Self> {
        d.required(&["m8n8"])?;
        let shape = match d.required(&["x1", "x2", "x4"])? {
            "x1" => (B32, 1),
            "x2" => (B32, 2),
            _ => (B32, 4),
        };
        d.ty(&[B16])?;
        let space = d.one_of(&["shared", "shared::cta"]).map(|_| Space::Shared);
        let decode = if purpose == Purpose::Read { Decoder::output } else { Decoder::input };
        Ok(Self {
            intent: Intent { space, size: 16, purpose, semantics: Semantics::default() },
            address: d.address(address, space)?,
            slots: d.elements(registers, shape, decode)?,
            transposed: d.flag("trans"),
        })
    }

    /// The lanes that give addresses.
    fn rows(&self) -> u32 {
        ALL >> (32 - 8 * self.slots.len())
    }

    /// Converts one fragment from its layout in memory to its layout across lanes, or back.
    fn arrange(&self, words: [u32; 32]) -> [u32; 32] {
        if !self.transposed {
            return words;
        }
        let half = |row: usize, column: usize| words[row * 4 + column / 2] >> (column % 2 * 16);
        per_lane(|at| half(at % 4 * 2, at / 4) & 0xFFFF | half(at % 4 * 2 + 1, at / 4) << 16)
    }
}

pub(super) fn load(d: &mut Decoder) -> Decoded {
    let [to, from] = d.operands()?;
    let fragments = Fragments::decode(d, Purpose::Read, [from, to])?;
    whole_warp(d, move |step| {
        let addresses = step.addresses(fragments.address);
        let (pointers, registers) = step.access(fragments.intent, &addresses, fragments.rows())?;
        for (fragment, &slot) in fragments.slots.iter().enumerate() {
            let words = per_lane(|at| pointers.lane(fragment * 8 + at / 4).load(4, at % 4) as u32);
            registers.set_narrow(slot, ALL, fragments.arrange(words));
        }
        Ok(())
    })
}

pub(super) fn store(d: &mut Decoder) -> Decoded {
    let [to, from] = d.operands()?;
    let fragments = Fragments::decode(d, Purpose::Write, [to, from])?;
    whole_warp(d, move |step| {
        let addresses = step.addresses(fragments.address);
        let (pointers, registers) = step.access(fragments.intent, &addresses, fragments.rows())?;
        for (fragment, &slot) in fragments.slots.iter().enumerate() {
            for (at, word) in fragments.arrange(*registers.narrow(slot)).into_iter().enumerate() {
                pointers.lane(fragment * 8 + at / 4).store(4, at % 4, word.into());
            }
        }
        Ok(())
    })
}
