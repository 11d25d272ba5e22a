//! `mov`, and the instructions that compute and classify addresses.

use super::{Special, logic};
use crate::decode::{Decoded, Decoder};
use crate::exec::{Address, Base};
use crate::memory::*;
use crate::registers::{Class, Slot, per_lane};
use warpsmith_ptx::Type::*;
use warpsmith_ptx::{Operand, Space};

impl Decoder<'_, '_> {
    pub(crate) fn emit_move(&mut self, output: Slot, input: Slot) {
        let f = match output.class {
            Class::Pred => logic::copy_predicate(),
            Class::Narrow => lanes!(|a: u32| a),
            Class::Wide => lanes!(|a: u64| a),
        };
        self.emit_lanes(output, &[input], f);
    }

    pub(crate) fn emit_address(&mut self, output: Slot, address: Address) {
        self.emit_step(move |step, mask| {
            let addresses = step.addresses(address);
            step.registers.set(output, mask, &addresses);
            Ok(())
        });
    }

    /// Takes a state space; `None` means generic addressing.
    pub(super) fn space(&mut self) -> Option<Space> {
        self.modifier(|word| match word {
            // An address says which block it is in.
            "shared::cta" | "shared::cluster" => Some(Space::Shared),
            "param::entry" | "param::func" => Some(Space::Param),
            _ => Space::from_name(word).filter(|&space| space != Space::Reg),
        })
    }
}

pub(super) fn mov(d: &mut Decoder) -> Decoded {
    let length = d.vector_length();
    let ty = d.ty(&[super::SCALARS, &[Pred, B128]].concat())?;
    let [to, from] = d.operands()?;
    match (to, from) {
        (Operand::Vector(parts), _) | (_, Operand::Vector(parts)) if length == 1 => {
            let part = match (ty, parts.len()) {
                (B16 | B32 | B64 | B128, 1) => ty,
                (B16, 2) | (B32, 4) => B8,
                (B32, 2) | (B64, 4) => B16,
                (B64, 2) | (B128, 4) => B32,
                (B128, 2) => B64,
                _ => return Err("the vector does not divide this type".into()),
            };
            let (whole, parts) = ((ty, 1), (part, parts.len()));
            let unpack = matches!(to, Operand::Vector(_));
            let inputs = d.elements(from, if unpack { whole } else { parts }, Decoder::input)?;
            let outputs = d.elements(to, if unpack { parts } else { whole }, Decoder::output)?;
            regroup(d, outputs, inputs, ty.bits());
        }
        (_, &Operand::Name(name)) if ty != B128 && name != "WARP_SZ" && !d.is_register(name) => {
            let output = d.output(to, ty)?;
            d.compute(output, from)?;
        }
        (_, &Operand::Component(name, axis))
            if ty != B128 && Special::named(name, Some(axis)).is_some() =>
        {
            let output = d.output(to, ty)?;
            d.compute(output, from)?;
        }
        _ => {
            let inputs = d.elements(from, (ty, length), Decoder::input)?;
            let outputs = d.elements(to, (ty, length), Decoder::output)?;
            match (&outputs[..], &inputs[..]) {
                (&[output], &[input]) => d.emit_move(output, input),
                _ if ty.bits() * length as u32 > 128 || ty == Pred => {
                    return Err("this vector is not supported".into());
                }
                _ => regroup(d, outputs, inputs, ty.bits() * length as u32),
            }
        }
    }
    Ok(())
}

/// Joins `inputs` into a value of `bits` bits, lowest first, and divides it among `outputs`.
fn regroup(d: &mut Decoder, outputs: Vec<Slot>, inputs: Vec<Slot>, bits: u32) {
    let (input_bits, output_bits) = (bits as usize / inputs.len(), bits as usize / outputs.len());
    d.emit_step(move |step, mask| {
        let mut words = [[0u64; 32]; 2];
        for (index, &input) in inputs.iter().enumerate() {
            let (values, start) = (step.registers.get(input), index * input_bits);
            for (word, value) in words[start / 64].iter_mut().zip(values) {
                *word |= (value & u64::MAX >> (64 - input_bits)) << (start % 64);
            }
        }
        for (index, &output) in outputs.iter().enumerate() {
            let start = index * output_bits;
            let values = per_lane(|lane| words[start / 64][lane] >> (start % 64));
            step.registers.set(output, mask, &values);
        }
        Ok(())
    });
}

/// Where a space appears among generic addresses. The others need no translation.
fn window(space: Space) -> u64 {
    match space {
        Space::Shared => SHARED_WINDOW,
        Space::Local => LOCAL_WINDOW,
        _ => 0,
    }
}

pub(super) fn convert_address(d: &mut Decoder) -> Decoded {
    let (from_generic, space) = (d.flag("to"), d.space().ok_or("expected a state space")?);
    let (ty, shift) = (d.ty(&[U64])?, window(space));
    let (output, inputs) = d.signature(ty, &[ty])?;
    if shift == 0 {
        d.emit_move(output, inputs[0].0);
    } else {
        let offset = if from_generic { shift.wrapping_neg() } else { shift };
        d.emit_address(output, Address { base: Base::Register(inputs[0].0), offset });
    }
    Ok(())
}

pub(super) fn is_space(d: &mut Decoder) -> Decoded {
    let any_block = d.has("shared::cluster");
    let space = d.space().ok_or("expected a state space")?;
    let (output, inputs) = d.signature(Pred, &[U64])?;
    let input = inputs[0].0;
    d.emit_step(move |step, mask| {
        let holds = |address: u64| {
            let within = |window| address.wrapping_sub(window) < WINDOW_BYTES;
            let constant = || {
                let found = step.grid.device.0.memory.find(address, 0);
                found.is_some_and(|found| found.origin == Origin::Const)
            };
            match space {
                Space::Shared if !any_block => {
                    within(SHARED_WINDOW) && step.grid.cluster.split(address).0 == step.block.rank
                }
                Space::Shared | Space::Local => within(window(space)),
                Space::Param => within(PARAM_WINDOW),
                Space::Const => constant(),
                _ => !within(SHARED_WINDOW) && !within(LOCAL_WINDOW) && !constant(),
            }
        };
        let results = step.registers.get(input).map(|address| holds(address).into());
        step.registers.set(output, mask, &results);
        Ok(())
    });
    Ok(())
}
