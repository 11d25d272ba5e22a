//! Without this, a shuffle in the host's own crate could hand another thread a reference to a leaked
//! `core::cell::Cell`, and two threads could race on that. In a kernel crate, rustc refuses such a type.

use warpsmith_abi::operations::Op;

use crate::diagnostic::Diagnostic;
use crate::exports::plain;
use crate::llvm::{Module, Value};
use crate::passes::lowering::operations::of_marker;

pub(crate) fn check(module: &Module) -> Vec<Diagnostic> {
    let markers =
        module.functions().into_iter().filter(|&it| of_marker(it) == Some(Op::NoPointers));
    let check = |call: Value| {
        let ty = call.source_function().and_then(|function| function.type_argument());
        let error = plain::check(ty, "threads cannot share").map(|it| it.at(call, "here"));
        call.erase();
        error
    };
    markers.flat_map(|marker| marker.call_sites()).filter_map(check).collect()
}
