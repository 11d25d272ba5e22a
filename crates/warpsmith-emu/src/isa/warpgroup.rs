//! `wgmma` and `setmaxnreg`.
//!
//! Each warp computes its 16 rows of a product when it issues it. On a GPU no warp's product is
//! complete until all four have issued it, and kernels rely on that when one thread frees a tile.
//! So `wgmma.wait_group` is a barrier for the warpgroup.

use super::barrier::{Participants, implied_barrier};
use super::exchange::whole_warp;
use super::matrix::{DEPTH, Factor, factor, factor_type, multiply, widen};
use super::waits;
use crate::FaultKind;
use crate::check::{Flight, Queue};
use crate::decode::{Decoded, Decoder};
use crate::exec::{Fallible, Intent, Purpose, Semantics, Step, fault};
use crate::memory::{RANK_STRIDE, SHARED_STRIDE};
use crate::registers::{ALL, Slot, each, per_lane};
use crate::tensor::swizzled;
use warpsmith_ptx::Type::{self, *};
use warpsmith_ptx::{Literal, Operand, Space};

/// A matrix in shared memory, as a `wgmma` descriptor gives it. All distances are in bytes.
struct Tile {
    start: u64,
    leading: u64,
    stride: u64,
    /// The width of the swizzle; 16 if there is none.
    width: u64,
    /// Whether neighbours in memory differ in `m` or `n`, and not in `k`.
    transposed: bool,
}

impl Tile {
    fn new(step: &Step, (descriptor, transposed): (Slot, bool)) -> Fallible<Self> {
        let values = step.registers.wide(descriptor);
        let illegal = |lane, problem: &str| fault(lane, FaultKind::Illegal(problem.into()));
        if let Some(lane) = values.iter().position(|&value| value != values[0]) {
            return illegal(lane, "the lanes of a warp give `wgmma` different descriptors");
        }
        if values[0] >> 49 & 7 != 0 {
            return illegal(0, "the emulator does not support a descriptor's base offset");
        }
        let [start, leading, stride] = [0, 16, 32].map(|bit| (values[0] >> bit & 0x3FFF) << 4);
        // A descriptor has no room for the block's rank, nor for the bits that set the arrays apart
        // when bounds are checked.
        let array = step.grid.shared_spans.iter().position(|it| it.contains(&(start as usize)));
        let start = start + array.unwrap_or(0) as u64 * SHARED_STRIDE;
        let start = start + u64::from(step.block.rank) * RANK_STRIDE;
        let width = [16, 128, 64, 32][(values[0] >> 62) as usize];
        Ok(Self { start, leading, stride, width, transposed })
    }

    /// The address of an element, at row `mn` of `a` or column `mn` of `b`.
    fn address(&self, mn: u64, k: u64) -> u64 {
        let &Self { start, leading, stride, width, transposed } = self;
        let offset = match (transposed, width) {
            (false, 16) => mn / 8 * stride + mn % 8 * 16 + k / 8 * leading + k % 8 * 2,
            (false, _) => mn / 8 * stride + mn % 8 * width + k * 2,
            (true, 16) => mn / 8 * stride + mn % 8 * 2 + k / 8 * leading + k % 8 * 16,
            (true, _) => mn * 2 / width * leading + mn * 2 % width + k / 8 * stride + k % 8 * width,
        };
        swizzled(start + offset, width)
    }

    /// Reads the `N` rows or columns from `first`, in 16 bytes for each of `2 * N` lanes.
    fn read<const N: usize>(
        &self,
        step: &mut Step,
        (ty, first): (Type, usize),
        flight: &mut Flight,
    ) -> Fallible<Factor<N>> {
        let corner = |lane: usize| match self.transposed {
            false => (lane / 2, lane % 2 * 8),
            true => (lane / DEPTH * 8, lane % DEPTH),
        };
        let addresses = per_lane(|lane| {
            let (mn, k) = corner(lane);
            self.address((first + mn) as u64, k as u64)
        });
        let semantics = Semantics { bulk: true, ..Semantics::default() };
        let intent =
            Intent { space: Some(Space::Shared), size: 16, purpose: Purpose::Read, semantics };
        let (lanes, mut values) = (ALL >> (32 - 2 * N), [[0.0; N]; DEPTH]);
        let (pointers, _) = step.access(intent, &addresses, lanes)?;
        for lane in each(lanes) {
            let (mn, k) = corner(lane);
            let words = [0, 1, 2, 3].map(|at| widen(ty, pointers.lane(lane).load(4, at) as u32));
            for (at, &value) in words.as_flattened().iter().enumerate() {
                match self.transposed {
                    false => values[k + at][mn] = value,
                    true => values[k][mn + at] = value,
                }
            }
            flight.add(lane, addresses[lane]);
        }
        Ok(values)
    }
}

enum Left {
    Registers(Vec<Slot>),
    Shared((Slot, bool)),
}

/// Whether an immediate operand is the second of its two possible values.
fn is_second(operand: &Operand, values: [i64; 2]) -> Decoded<bool> {
    match operand {
        Operand::Literal(Literal::Int(value)) if values.contains(value) => Ok(*value == values[1]),
        _ => Err(format!("expected {} or {}", values[0], values[1])),
    }
}

fn product(d: &mut Decoder) -> Decoded {
    let columns = d.modifier(|word| word.strip_prefix("m64n")?.strip_suffix("k16")?.parse().ok());
    let columns: usize = (columns.filter(|n| (8..=256).contains(n) && n % 8 == 0))
        .ok_or("expected a shape from .m64n8k16 to .m64n256k16")?;
    let ty = factor_type(d)?;
    let [accumulators, a, b, adds, scale_a, scale_b, transposes @ .., transpose_b] = d.operands
    else {
        return Err("expected 7 or 8 operands".into());
    };
    let a = match (a, transposes) {
        (Operand::Vector(_), []) => Left::Registers(d.elements(a, (B32, 4), Decoder::input)?),
        (_, [transpose]) => Left::Shared((d.input(a, B64)?, is_second(transpose, [0, 1])?)),
        _ => return Err("`a` has a transpose operand if and only if it is a descriptor".into()),
    };
    let (b, adds) = ((d.input(b, B64)?, is_second(transpose_b, [0, 1])?), d.input(adds, Pred)?);
    let negated = is_second(scale_a, [1, -1])? != is_second(scale_b, [1, -1])?;
    let accumulators = d.elements(accumulators, (F32, columns / 2), Decoder::output)?;
    whole_warp(d, move |step| {
        let mut flight = step.flight(Purpose::Read, 16);
        let mut a = match &a {
            Left::Registers(slots) => factor(&step.registers, ty, slots),
            &Left::Shared(a) => {
                let top = step.warp % 4 * 16;
                Tile::new(step, a)?.read(step, (ty, top), &mut flight)?
            }
        };
        if negated {
            a.as_flattened_mut().iter_mut().for_each(|value| *value = -*value);
        }
        let (b, adds) = (Tile::new(step, b)?, step.registers.pred(adds) != 0);
        for (index, accumulators) in accumulators.chunks(4).enumerate() {
            let b = b.read(step, (ty, index * 8), &mut flight)?;
            let new = multiply(&step.registers, (&a, &b), adds.then_some(accumulators));
            accumulators
                .iter()
                .zip(new)
                .for_each(|(&slot, new)| step.registers.set_narrow(slot, ALL, new));
        }
        step.follow(|watch, here| watch.enqueue(here, Queue::Products, flight));
        Ok(())
    })
}

pub(super) fn wgmma(d: &mut Decoder) -> Decoded {
    let kind = d.required(&["mma_async", "fence", "commit_group", "wait_group"])?;
    if kind == "mma_async" {
        return product(d);
    }
    d.required(&["sync"])?;
    d.required(&["aligned"])?;
    match kind {
        "fence" => d.operands::<0>().map(drop),
        "commit_group" => waits::commit(d, Queue::Products),
        _ => {
            waits::wait(d, Queue::Products)?;
            implied_barrier(d, Participants::Warpgroup, true)
        }
    }
}

/// Decodes `setmaxnreg`, which does nothing, since the emulator does not limit registers.
pub(super) fn set_registers(d: &mut Decoder) -> Decoded {
    d.required(&["inc", "dec"])?;
    d.required(&["sync"])?;
    d.required(&["aligned"])?;
    d.ty(&[U32])?;
    match d.operands()? {
        [Operand::Literal(Literal::Int(count @ 24..=256))] if count % 8 == 0 => Ok(()),
        _ => Err("expected a multiple of 8 from 24 to 256".into()),
    }
}
