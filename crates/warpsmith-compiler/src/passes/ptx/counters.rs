//! Finds the registers of a function that go up or down by a constant.

use std::collections::HashMap;

use warpsmith_ptx::tree::{Kind, Tree};
use warpsmith_ptx::{Instruction, Literal, Operand};

/// How many copies and additions to look through.
const DEPTH: u32 = 8;

/// A register's value plus a constant, or only a constant.
#[derive(Clone, Copy)]
pub(super) struct Sum<'a> {
    pub(super) register: Option<&'a str>,
    pub(super) constant: i64,
}

impl Sum<'_> {
    pub(super) fn as_constant(self) -> Option<i64> {
        self.register.is_none().then_some(self.constant)
    }
}

/// A register that some statement sets to itself plus a constant.
pub(super) struct Counter {
    /// The index of that statement in the function's body.
    pub(super) statement: usize,
    pub(super) step: i64,
    pub(super) bits: u32,
    /// Each value that the register is given otherwise, if it is a constant.
    pub(super) starts: Vec<Option<i64>>,
}

pub(super) struct Sums<'a> {
    code: Vec<&'a Instruction<'a>>,
    /// The instructions that write each register, with the indices of their statements.
    writes: HashMap<&'a str, Vec<(usize, &'a Instruction<'a>)>>,
}

impl<'a> Sums<'a> {
    pub(super) fn new(body: &'a Tree<'a>) -> Self {
        let mut sums = Self { code: Vec::new(), writes: HashMap::new() };
        for (index, node) in body.nodes.iter().enumerate() {
            let inner = if let Kind::Block(block) = node.kind() { Some(block) } else { None };
            for node in inner.into_iter().flat_map(|block| block.statements()).chain([node]) {
                let Kind::Instruction(instruction) = node.kind() else { continue };
                sums.code.push(instruction);
                for register in super::flow::outputs(instruction) {
                    sums.writes.entry(register).or_default().push((index, instruction));
                }
            }
        }
        sums
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = &'a Instruction<'a>> {
        self.code.iter().copied()
    }

    /// What `operand` is, in terms of a register that is not itself a sum.
    pub(super) fn of(&self, operand: &Operand<'a>) -> Option<Sum<'a>> {
        self.operand(operand, DEPTH)
    }

    /// Each way in which `register` counts.
    pub(super) fn counters(&self, register: &str) -> Vec<Counter> {
        let (mut steps, mut starts) = (Vec::new(), Vec::new());
        for &(statement, write) in self.writes.get(register).into_iter().flatten() {
            match self.result(write, DEPTH).zip(bits(write)) {
                Some((sum, bits)) if sum.register == Some(register) => {
                    steps.push((statement, sum.constant, bits))
                }
                other => starts.push(other.and_then(|(sum, _)| sum.as_constant())),
            }
        }
        let counter =
            |(statement, step, bits)| Counter { statement, step, bits, starts: starts.clone() };
        steps.into_iter().map(counter).collect()
    }

    fn operand(&self, operand: &Operand<'a>, depth: u32) -> Option<Sum<'a>> {
        match *operand {
            Operand::Literal(Literal::Int(constant)) => Some(Sum { register: None, constant }),
            Operand::Name(name) => match self.writes.get(name).map(Vec::as_slice) {
                Some([(_, only)]) if depth > 0 => self.result(only, depth - 1),
                _ => None,
            }
            .or(Some(Sum { register: Some(name), constant: 0 })),
            _ => None,
        }
    }

    fn result(&self, instruction: &Instruction<'a>, depth: u32) -> Option<Sum<'a>> {
        let unused_bits = 64 - bits(instruction)?;
        let term = |index| self.operand(instruction.operands.get(index)?, depth);
        let (register, constant) = match instruction.opcode {
            "mov" => term(1).map(|it| (it.register, it.constant))?,
            "add" => match (term(1)?, term(2)?) {
                (Sum { register: Some(_), .. }, Sum { register: Some(_), .. }) => return None,
                (a, b) => (a.register.or(b.register), a.constant.wrapping_add(b.constant)),
            },
            "sub" => {
                let (amount, from) = (term(2)?.as_constant()?, term(1)?);
                (from.register, from.constant.wrapping_sub(amount))
            }
            _ => return None,
        };
        // The same constant may be written with or without a sign.
        Some(Sum { register, constant: constant << unused_bits >> unused_bits })
    }
}

/// The width of an integer instruction, if it is one in which `ptxas` counts a loop's trips.
fn bits(instruction: &Instruction<'_>) -> Option<u32> {
    match instruction.modifiers[..] {
        ["b32" | "u32" | "s32"] => Some(32),
        ["b64" | "u64" | "s64"] => Some(64),
        _ => None,
    }
}
