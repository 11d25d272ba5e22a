//! Without this, `for body in bodies` loads each record one field at a time, even from a buffer or a shared
//! array that is aligned to 16 bytes: LLVM loses track of a pointer's alignment once a loop moves it.

use std::collections::HashMap;

use crate::analysis::pointers::address;
use crate::llvm::{Module, Opcode, Value};

/// The widest access has 2 to this power of bytes.
const WIDEST: u32 = 4;
/// How often to go over a function. Each round must lower some value, and few need more than three.
const ROUNDS: usize = 16;

/// For each integer and pointer, how many of its low bits are 0, up to [`WIDEST`].
struct Zeros<'a> {
    module: &'a Module,
    known: HashMap<Value, u32>,
}

pub(crate) fn run(module: &Module) {
    for function in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let code: Vec<_> =
            function.blocks_in_order().into_iter().flat_map(|it| it.instructions()).collect();
        let params = function.params().into_iter().enumerate();
        let params = params.filter(|it| !function.has_param_attribute(it.1, "byval"));
        let promised =
            |(index, param)| (param, function.param_alignment(index).ilog2().min(WIDEST));
        // A loop's variables start with the most, and lose what a trip does not keep.
        let known = code.iter().map(|&it| (it, WIDEST)).chain(params.map(promised)).collect();
        let mut zeros = Zeros { module, known };
        if !(0..ROUNDS).any(|_| zeros.is_settled(&code)) {
            continue;
        }
        for access in code {
            if let Some(address) = address(access) {
                access.set_alignment(access.alignment().max(1 << zeros.of(address)));
            }
        }
    }
}

impl Zeros<'_> {
    /// Goes over the `code` once, and says whether nothing changed.
    fn is_settled(&mut self, code: &[Value]) -> bool {
        let mut is_settled = true;
        for &instruction in code {
            let zeros = self.compute(instruction).min(WIDEST);
            is_settled &= self.known.insert(instruction, zeros) == Some(zeros);
        }
        is_settled
    }

    fn of(&self, value: Value) -> u32 {
        let zeros = match (self.known.get(&value), value.as_int()) {
            (Some(&known), _) => known,
            (_, Some(number)) => number.trailing_zeros(),
            _ if value.is_variable() => value.alignment().max(1).ilog2(),
            _ if value.is_constant() => self.compute(value),
            _ => 0,
        };
        zeros.min(WIDEST)
    }

    fn compute(&self, value: Value) -> u32 {
        use Opcode::{
            Add, And, GetElementPtr, Mul, Or, Phi, SExt, Select, Shl, Sub, Trunc, Xor, ZExt,
        };
        let operand = |index| self.of(value.operand(index));
        match value.opcode() {
            Some(Add | Sub | Or | Xor) => operand(0).min(operand(1)),
            Some(And) => operand(0).max(operand(1)),
            Some(Mul) => operand(0) + operand(1),
            Some(Shl) => {
                operand(0) + value.operand(1).as_int().unwrap_or(0).min(WIDEST.into()) as u32
            }
            Some(ZExt | SExt | Trunc) => operand(0),
            Some(Select) => operand(1).min(operand(2)),
            Some(Phi) => value.operands().into_iter().map(|it| self.of(it)).min().unwrap_or(0),
            Some(GetElementPtr) => {
                self.module.context.single_index(value).map_or(0, |(index, size)| {
                    operand(0).min(self.of(index) + size.trailing_zeros())
                })
            }
            _ => 0,
        }
    }
}
