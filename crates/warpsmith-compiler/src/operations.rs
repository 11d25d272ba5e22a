//! Finds the row of the table of GPU operations that an instruction stands for.
//!
//! Once the `operations` pass has run, an operation is one of three things: a call of its intrinsic, a
//! call of assembly that carries the operation's name as an attribute, or a call of its
//! [`function_name`], which a later pass will remove.

use std::collections::HashMap;
use std::sync::LazyLock;

use warpsmith_abi::operations::{Lowering, Op, Position, Uniformity};

use crate::llvm::{Intrinsic, Module, Type, Value};

/// The attribute that names the operation of a call of assembly.
pub(crate) const NAME: &str = "warpsmith.operation";
/// The attribute that holds the text of such a call with its `<space>` still open, if it has one.
pub(crate) const TEXT_FOR_SPACE: &str = "warpsmith.text";
/// What stands for the address space in that text.
pub(crate) const SPACE: &str = "<space>";

/// The operation whose marker has this name.
pub(crate) fn by_name(name: &str) -> Option<Op> {
    static BY_NAME: LazyLock<HashMap<&str, Op>> =
        LazyLock::new(|| Op::ALL.iter().map(|&op| (op.row().name, op)).collect());
    BY_NAME.get(name).copied()
}

/// The name of the function that the IR calls for an operation that is not assembly.
pub(crate) fn function_name(op: Op) -> String {
    match op.row().lowering {
        Lowering::Intrinsic(name) => name.to_owned(),
        _ => format!("warpsmith.{}", op.row().name),
    }
}

/// The operation that `instruction` runs. It is `None` for the user's own assembly.
pub(crate) fn of(instruction: Value) -> Option<Op> {
    static BY_FUNCTION: LazyLock<HashMap<String, Op>> =
        LazyLock::new(|| Op::ALL.iter().map(|&op| (function_name(op), op)).collect());
    let called = instruction.called()?;
    match called.is_function() {
        true if called.is_declaration() => BY_FUNCTION.get(&called.name()).copied(),
        true => None,
        false => by_name(&instruction.call_option(NAME)?),
    }
}

pub(crate) fn is(instruction: Value, op: Op) -> bool {
    of(instruction) == Some(op)
}

/// Whether `instruction` calls one of the GPU's intrinsics that the table lacks.
pub(crate) fn is_unknown(instruction: Value) -> bool {
    instruction.calls(Intrinsic::Target) && of(instruction).is_none()
}

/// What `instruction` reads of the thread's position, if it does.
pub(crate) fn position(instruction: Value) -> Option<Position> {
    match of(instruction)?.row().uniformity {
        Uniformity::Locates(position) => Some(position),
        _ => None,
    }
}

/// The operation that reads a `position`.
pub(crate) fn reading(position: Position) -> Op {
    let reads = |op: &Op| op.row().uniformity == Uniformity::Locates(position);
    Op::ALL.iter().copied().find(reads).expect("the table has a row for each position")
}

/// For operations that are not assembly.
impl Module {
    /// The function that is called for `op`, if the module has it.
    pub(crate) fn function_for(&self, op: Op) -> Option<Value> {
        self.function(&function_name(op))
    }

    pub(crate) fn calls_of(&self, op: Op) -> Vec<Value> {
        self.calls(&function_name(op))
    }

    /// The function to call for `op`, which is declared if the module lacks it.
    pub(crate) fn declare_for(&self, op: Op, signature: Type) -> Value {
        self.declare(&function_name(op), signature)
    }
}
