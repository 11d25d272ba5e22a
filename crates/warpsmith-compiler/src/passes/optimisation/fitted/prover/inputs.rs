//! The numbers that a kernel starts from: its parameters, and the thread's place in the launch.

use warpsmith_abi::operations::Position;
use warpsmith_manifest::Step;

use super::values::looks_signed;
use super::{Key, Number, Prover, Source};
use crate::kernel::Input;
use crate::llvm::{Opcode, Value};

impl Prover<'_> {
    /// Each parameter of the entry, with its index and what it is a part of.
    pub(in super::super) fn params(&self) -> Vec<(usize, Value, Input)> {
        let inputs = self.kernel.inputs.iter().filter(|input| input.part.is_passed()).cloned();
        let params = self.function.params().into_iter().zip(inputs).enumerate();
        params.map(|(index, (param, input))| (index, param, input)).collect()
    }

    /// Proofs take the range of a size for granted, even where their need does not name it.
    pub(super) fn require_small_sizes(&mut self) {
        for (_, param, input) in self.params() {
            if is_size(param, &input) && !param.users().is_empty() {
                let size = self.number(param);
                self.guard.value(&size.is);
            }
        }
    }

    pub(super) fn param(&mut self, param: Value) -> Option<Number> {
        let (index, _, input) = self.params().into_iter().find(|it| it.1 == param)?;
        match param.ty().int_bits() {
            _ if is_size(param, &input) => {
                Some(self.guard.atoms.input(Step::Size(index), 64).into())
            }
            Some(_) => self.field(index, 0, param),
            None if self.function.has_param_attribute(param, "byval") => None,
            None => Some(self.guard.atoms.input(Step::Param(index), 64).into()),
        }
    }

    /// A `load` from a struct or an array that is passed by value, which no kernel writes to.
    pub(super) fn loaded_param(&mut self, load: Value) -> Option<Number> {
        let (mut address, mut offset) = (load.operand(0), 0_u64);
        while address.is(Opcode::GetElementPtr) || address.is(Opcode::AddrSpaceCast) {
            if address.is(Opcode::GetElementPtr) {
                let (index, size) = self.context.single_index(address)?;
                offset = offset.checked_add(index.as_int()?.checked_mul(size)?)?;
            }
            address = address.operand(0);
        }
        if !address.is_param() || !self.function.has_param_attribute(address, "byval") {
            return None;
        }
        let (index, ..) = self.params().into_iter().find(|it| it.1 == address)?;
        self.field(index, offset.try_into().ok()?, load)
    }

    fn field(&mut self, param: usize, offset: usize, value: Value) -> Option<Number> {
        let bits = value.ty().int_bits().filter(|bits| bits.is_multiple_of(8))?;
        let step =
            Step::Field { param, offset, bytes: bits as u8 / 8, signed: looks_signed(value) };
        Some(self.guard.atoms.input(step, bits).into())
    }

    pub(super) fn position(&mut self, position: Position) -> Number {
        let (count, rank) = match position {
            Position::BlockIndex(axis) | Position::GridShape(axis) => (Step::Grid(axis), 1),
            Position::ThreadIndex(axis) | Position::BlockShape(axis) => (Step::Block(axis), 2),
            Position::Lane => (Step::Number(32), 2),
        };
        let count = match (count, self.kernel.block) {
            (Step::Number(count), _) => i128::from(count).into(),
            (Step::Block(axis), Some(block)) => i128::from(block[axis]).into(),
            (step, _) => self.guard.atoms.input(step, 32),
        };
        if matches!(position, Position::GridShape(_) | Position::BlockShape(_)) {
            return count.into();
        }
        if !self.known.atoms.contains_key(&Key::Position(position)) {
            let range = [0, self.guard.atoms.range(&count)[1] - 1];
            let facts = |index: &_| vec![(&(&count - index) + -1).into()];
            let atom = self.add_variable(rank, range, Source::Position, facts);
            self.known.atoms.insert(Key::Position(position), atom);
        }
        self.known.atoms[&Key::Position(position)].into()
    }
}

fn is_size(param: Value, input: &Input) -> bool {
    input.is_size && param.ty().int_bits() == Some(64)
}
