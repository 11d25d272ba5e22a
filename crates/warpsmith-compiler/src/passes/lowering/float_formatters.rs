//! Without this, formatting one float would bring in 20,000 lines of PTX from `core`, which the
//! driver takes ten seconds or more to compile, again for each kernel that calls through a pointer.
//!
//! The device crate has small formatters that write the same text. Each takes the name of the one
//! that it replaces, since the lowering of panics tells an operand's type from that name.

use warpsmith_abi::symbol;

use crate::llvm::Module;
use crate::rustc::{formatter, path_with};

pub(crate) fn run(module: &Module) {
    for function in module.functions() {
        let path = path_with(function, "fmt").unwrap_or_default();
        let Some((float, style)) = formatter::of_float(&path) else { continue };
        let ours = module.function(&format!("{}_{float}_{style}", symbol!(format_float)));
        if let Some(ours) = ours.filter(|ours| ours.content_type() == function.content_type()) {
            let name = function.name();
            function.replace(ours);
            ours.set_name(&name);
        }
    }
}
