//! Without this, `alloc` would have no allocator, and the `libm` crate's functions, which were
//! written for CPUs, could not be swapped for the device crate's.

use warpsmith_abi::symbol;

use crate::llvm::{Module, Value};
use crate::rustc;

/// rustc leaves these undefined until it links a program, unless that has a `#[global_allocator]`. A
/// kernel crate's is for the GPU, and that of a host's own crate is not.
pub(crate) fn allocator(module: &Module, is_host: bool) {
    for function in module.functions().into_iter().filter(|it| is_host || it.is_declaration()) {
        if let Some(name) = rustc::library::allocator_role(function)
            && let Some(ours) = support(module, function, &format!("{}{name}", symbol!(allocator)))
        {
            function.replace_uses(ours);
        }
    }
}

pub(crate) fn libm(module: &Module) {
    for function in module.functions() {
        if let Some(ours) = libm_name(function)
            .and_then(|name| support(module, function, &format!("{}{name}", symbol!(libm))))
        {
            function.replace_uses(ours);
        }
    }
}

/// Each public function of the `libm` crate is `libm::math::<file>::<name>`.
pub(crate) fn libm_name(function: Value) -> Option<String> {
    let path = rustc::path_with(function, "libm")?;
    let ["libm", "math", _, name] = path.split("::").collect::<Vec<_>>()[..] else { return None };
    Some(name.to_owned())
}

/// The support function `name`, if it has the type of `function`.
pub(crate) fn support(module: &Module, function: Value, name: &str) -> Option<Value> {
    module.function(name).filter(|ours| ours.content_type() == function.content_type())
}
