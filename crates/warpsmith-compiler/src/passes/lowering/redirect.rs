//! Without this, `alloc` would have no allocator, and the `libm` crate's functions, which were
//! written for CPUs, could not be swapped for the device crate's.

use warpsmith_abi::symbol;

use crate::llvm::{Module, Value};
use crate::rustc;

/// rustc leaves these undefined until it links a program.
pub(crate) fn allocator(module: &Module) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        if let Some(name) = rustc::library::allocator_role(function) {
            redirect(module, function, &format!("{}{name}", symbol!(allocator)));
        }
    }
}

pub(crate) fn libm(module: &Module) {
    for function in module.functions() {
        let path = rustc::path_with(function, "libm").unwrap_or_default();
        // Each public function is `libm::math::<file>::<name>`.
        if let ["libm", "math", _, name] = path.split("::").collect::<Vec<_>>()[..] {
            redirect(module, function, &format!("{}{name}", symbol!(libm)));
        }
    }
}

fn redirect(module: &Module, function: Value, to: &str) {
    if let Some(ours) =
        module.function(to).filter(|ours| ours.content_type() == function.content_type())
    {
        function.replace_uses(ours);
    }
}
