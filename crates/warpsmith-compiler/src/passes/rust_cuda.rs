//! Without this, a kernel written for `cuda_std` would have its `#[address_space(shared)]` statics
//! in global memory, could lose the name that its host looks for, and would ignore `CudaBuilder`'s
//! float options.

use super::shared;
use crate::FloatOptions;
use crate::diagnostic::{Diagnostic, Result, check};
use crate::exports::{Floats, Kernel};
use crate::llvm::{Builder, Module, Opcode, Value};

/// Runs once the kernels have their symbols.
pub(crate) fn prepare(
    module: &Module,
    kernels: &mut [(Kernel, Value)],
    options: FloatOptions,
) -> Result {
    for old in module.variables().into_iter().filter(|old| old.is_in_section(c".warpsmith.shared"))
    {
        let size = module.context.size_of(old.content_type());
        old.replace(shared::add_static(
            module,
            old.demangled().rsplit("::").next().unwrap_or_default(),
            size,
            old.alignment(),
        ));
    }
    let mut errors = Vec::new();
    // Only `cuda_std` gives a kernel a path with no crate in it.
    for (kernel, entry) in kernels.iter_mut().filter(|(k, _)| !k.manifest.path.contains("::")) {
        if options.no_contraction {
            kernel.floats = Floats::Exact;
        }
        let name = &kernel.manifest.path;
        if kernel.manifest.symbol != *name {
            let help =
                "PTX reserves it, it is not ASCII, or another item has it; rename the kernel";
            let error = Diagnostic::new(format!("no kernel can be called `{name}` here"), help);
            errors.push(error.at(*entry, "this kernel"));
        }
    }
    check(errors)
}

/// Runs on the optimised module.
pub(crate) fn relax_floats(module: &Module, options: FloatOptions) {
    if options.flush_subnormals {
        for function in module.definitions() {
            function.set_option("denormal-fp-math-f32", "preserve-sign,preserve-sign");
        }
    }
    let single = module.context.f32();
    let approximate = |old: Value, intrinsic: &str, operands: Vec<Value>| {
        let function = module.declare(intrinsic, single.function(&vec![single; operands.len()]));
        old.replace(Builder::before(module.context, old).call(function, &operands));
    };
    let flush = if options.flush_subnormals { ".ftz" } else { "" };
    if options.fast_division {
        let all = module.instructions().into_iter();
        for division in all.filter(|old| old.is(Opcode::LLVMFDiv) && old.ty() == single) {
            approximate(division, &format!("llvm.nvvm.div.full{flush}"), division.operands());
        }
    }
    if options.fast_root {
        for root in module.calls("llvm.sqrt.f32") {
            approximate(root, &format!("llvm.nvvm.sqrt.approx{flush}.f"), root.arguments());
        }
    }
}
