//! Without this, arithmetic on `f128` makes LLVM abort. A GPU has no instructions for it, and Rust
//! builds none of its software routines for this target.

use crate::diagnostic::Diagnostic;
use crate::llvm::{Module, Opcode, Value};

pub(crate) fn check(module: &Module) -> Vec<Diagnostic> {
    let quad = module.context.f128();
    let has_quad = |it: Value| it.ty() == quad || it.operands().iter().any(|it| it.ty() == quad);
    let first_in = |function: Value| {
        function.instructions().into_iter().find(|&it| has_quad(it) && !only_moves(it))
    };
    let error = |place| {
        Diagnostic::new("the GPU has no `f128` arithmetic", "use `f64`, or a pair of them")
            .at(place, "this computes with an `f128`")
    };
    module.definitions().into_iter().filter_map(first_in).map(error).collect()
}

fn only_moves(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Some(Call) => !instruction.callee().is_some_and(Value::is_intrinsic),
        Some(Load | Store | BitCast | Phi | Select | Freeze | Ret | InsertValue | ExtractValue) => {
            true
        }
        _ => false,
    }
}
