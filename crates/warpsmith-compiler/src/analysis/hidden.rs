//! Refuses what the analyses cannot check: barriers and warp operations behind calls that cannot be
//! inlined, and intrinsics that the table of operations lacks.

use std::collections::HashSet;

use warpsmith_abi::operations::Position;

use super::calls::{code, reachable};
use super::effects::is_collective;
use super::segments::Segments;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Module, Value};
use crate::operations;
use crate::rustc;

const HELP: &str = "the compiler must see which threads reach it; call it directly, through generics, or from a loop";

fn refuse(path: &str, how: &str, inside: Value, call: Value) -> Diagnostic {
    Diagnostic::new(
        format!("kernel `{path}` may reach a barrier or warp operation through {how}"),
        HELP,
    )
    .at(inside, "this waits for other threads")
    .at(call, "this may reach it")
}

/// An intrinsic that the table of operations lacks might be a barrier of any kind.
pub(super) fn in_unknown_intrinsics(path: &str, kernel: Value) -> Option<Diagnostic> {
    let call = code(kernel).find(|&call| operations::is_unknown(call))?;
    let name = call.callee()?.name();
    let error = Diagnostic::new(
        format!("kernel `{path}` is safe, but uses `{name}`, of which the compiler knows nothing"),
        "use a function of `warpsmith_device`, or write the instruction with its `asm!`, or make the kernel an `unsafe fn`",
    );
    Some(error.at(call, "this may wait for other threads"))
}

/// Checks the calls that are left in a flattened kernel.
pub(super) fn in_calls(path: &str, segments: &Segments) -> Option<Diagnostic> {
    let (kernel, mut seen) = (segments.kernel(), HashSet::new());
    let inside = code(kernel)
        .find(|&instruction| instruction.function() != kernel && is_collective(instruction))?;
    segments.all.iter().flat_map(|segment| segment.instructions()).find_map(|call| {
        let is_hidden = |callee: &Value| !callee.is_declaration() && !segments.has(*callee);
        let callee = call.callee().filter(|callee| is_hidden(callee) && seen.insert(*callee));
        if let Some(inside) =
            callee.and_then(|callee| code(callee).find(|&instruction| is_collective(instruction)))
        {
            return Some(refuse(path, "recursion", inside, call));
        }
        let goes_through_pointer = call.is_indirect_call()
            || callee.is_some_and(|callee| code(callee).any(Value::is_indirect_call));
        goes_through_pointer
            .then(|| refuse(path, "a function pointer or trait object", inside, call))
    })
}

/// The functions whose address is taken, among those that can run an instruction that passes `test`.
fn behind_pointers(functions: Vec<Value>, test: impl Fn(Value) -> bool) -> Option<Value> {
    let taken = functions
        .into_iter()
        .filter(|function| function.is_function() && function.is_address_taken());
    taken.flat_map(code).find(|&instruction| test(instruction))
}

/// A debug build runs the formatters of a panic's operands, in the thread that panics.
pub(super) fn in_formatters(path: &str, kernel: Value) -> Option<Diagnostic> {
    let is_users = |function: Value| {
        !function.locations().iter().any(|place| rustc::is_sysroot_file(&place.file))
    };
    let is_formatter = |function: &Value| {
        function.is_function()
            && is_users(*function)
            && rustc::library::implements_formatting(*function)
    };
    reachable(kernel).into_iter().filter(is_formatter).find_map(|formatter| {
        let calls_back =
            || code(formatter).any(|call| call.is_indirect_call() && is_users(call.function()));
        let inside = code(formatter).find(|&instruction| is_collective(instruction));
        let inside = inside.or_else(|| {
            calls_back().then(|| behind_pointers(reachable(kernel), is_collective))?
        })?;
        Some(refuse(path, "a formatter", inside, formatter))
    })
}

/// What must not be called by a pointer that one kernel has left in a static for another. Each
/// kernel has its own copy of such a function, made for its own block shape.
pub(super) fn unfit_to_share(module: &Module) -> Option<Value> {
    let reads_shape = |call: Value| {
        matches!(
            operations::position(call),
            Some(Position::ThreadIndex(_) | Position::BlockShape(_))
        )
    };
    behind_pointers(module.definitions(), |instruction| {
        is_collective(instruction) || reads_shape(instruction)
    })
}

/// Checks a flattened kernel, given what [`unfit_to_share`] found.
pub(super) fn in_statics(path: &str, kernel: Value, unfit: Value) -> Option<Diagnostic> {
    let is_users_static =
        |symbol: &Value| symbol.is_variable() && symbol.is_local() && !symbol.is_read_only();
    reachable(kernel).iter().find(|symbol| is_users_static(symbol))?;
    let call = code(kernel).find(|call| call.is_indirect_call())?;
    let message = format!(
        "kernel `{path}` uses a static, so it may call a function pointer that another kernel left there"
    );
    let help = "keep thread indices and barriers out of functions that are used by pointer, or declare the static `#[global]`";
    Some(
        Diagnostic::new(message, help)
            .at(call, "this calls through a pointer")
            .at(unfit, "this depends on the kernel that it is in"),
    )
}
