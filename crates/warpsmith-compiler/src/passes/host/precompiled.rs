//! Without this, a barrier could be miscompiled. A dependency's function that is neither generic nor inline
//! has been optimised for the CPU, where nothing forbids copying a call into both arms of a branch, or
//! moving a write across it. Such a function may use only operations that involve no other thread.
//!
//! That holds in every profile, so that a program which builds for debugging builds for release too.

use warpsmith_abi::operations::{Op, Reach, Role};
use warpsmith_abi::symbol;

use crate::diagnostic::Diagnostic;
use crate::host::PRECOMPILED;
use crate::llvm::{Module, Value};
use crate::passes::lowering::operations::of_marker;

pub(crate) fn check(module: &Module) -> Vec<Diagnostic> {
    let is_precompiled = |call: &Value| call.function().has_option(PRECOMPILED);
    let mut errors = Vec::new();
    for marker in module.functions() {
        let mut calls = marker.call_sites().into_iter().filter(is_precompiled).peekable();
        let refused = match calls.peek().and_then(|_| of_marker(marker)) {
            Some(op) => calls.find(|&call| !is_allowed(op, call)),
            None => calls.next().filter(|_| marker.demangled() == symbol!(assembly_marker)),
        };
        errors.extend(refused.map(refuse));
    }
    errors
}

/// The optimiser may also have merged two calls whose constant operands differ.
fn is_allowed(op: Op, call: Value) -> bool {
    let (params, arguments) = (op.row().params, call.arguments());
    let is_intact = |(&(_, role), argument): (&(&str, Role), &Value)| {
        !matches!(role, Role::Immediate | Role::Choice(_)) || argument.as_int().is_some()
    };
    op.row().reach == Reach::Alone
        && !matches!(op, Op::ActiveMask | Op::Scratch)
        && params.len() == arguments.len()
        && params.iter().zip(&arguments).all(is_intact)
}

/// Names the outermost precompiled function on the way to `call`, which is one that the user has written.
fn refuse(mut call: Value) -> Diagnostic {
    let mut seen = vec![call.function()];
    while call.function().has_option(PRECOMPILED)
        && let Some(outer) =
            call.function().call_sites().into_iter().find(|it| !seen.contains(&it.function()))
    {
        call = outer;
        seen.push(call.function());
    }
    let name = seen.iter().rev().find(|it| it.has_option(PRECOMPILED)).map(|it| it.demangled());
    let name = name.unwrap_or_default();
    let message = format!(
        "`{name}` was compiled for the host, and has a barrier, a warp operation or assembly"
    );
    let help = "mark it `#[inline]`, and each function of its crate on the way to that operation";
    Diagnostic::new(message, help).at(call, "called here")
}
