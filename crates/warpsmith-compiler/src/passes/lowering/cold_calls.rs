//! Without this, the device crate's long and rarely used functions, such as its float formatters, would be
//! copied into each caller. They cannot be `#[inline(never)]`, since a host's own crate gets the code of
//! inline functions alone. So they are `#[cold]`.

use crate::llvm::{Module, Place};

pub(crate) fn run(module: &Module) {
    for function in module.definitions() {
        if function.has_attribute(Place::Function, "cold")
            && !function.has_attribute(Place::Function, "noreturn")
            && function.demangled().trim_start_matches('<').starts_with("warpsmith_device::")
        {
            function.remove_attribute(Place::Function, "inlinehint");
            function.add_attribute(Place::Function, "noinline");
        }
    }
}
