//! Without this, a static that holds a function's address with an offset, as a tagged pointer does,
//! builds, and then the driver rejects the whole module.

use super::undefined::first_use;
use crate::diagnostic::Diagnostic;
use crate::llvm::{Module, Opcode, Value};

pub(crate) fn check(module: &Module) -> Vec<Diagnostic> {
    let refuse = |variable: Value| {
        let function = function_with_offset(variable.initializer()?)?.demangled();
        let error = Diagnostic::new(
            format!("a static or constant holds the address of `{function}` with an offset"),
            "PTX has no way to write that; store the function itself, and add the offset in the kernel",
        );
        Some(first_use(variable).into_iter().fold(error, |error, at| error.at(at, "used here")))
    };
    module.variables().into_iter().filter_map(refuse).collect()
}

fn function_with_offset(constant: Value) -> Option<Value> {
    if constant.is(Opcode::GetElementPtr) && constant.operand(0).is_function() {
        return Some(constant.operand(0));
    }
    let mut parts = constant.operands().into_iter().filter(|part| !part.is_variable());
    parts.find_map(function_with_offset)
}
