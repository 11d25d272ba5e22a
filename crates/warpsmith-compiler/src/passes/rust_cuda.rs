//! Without this, a kernel written for `cuda_std` would have its `#[address_space(shared)]` statics
//! in global memory, could lose the name that its host looks for, and would ignore `CudaBuilder`'s
//! float options.

use serde::{Deserialize, Serialize};

use super::shared;
use crate::diagnostic::{Diagnostic, Result, check};
use crate::exports::{Floats, Kernel};
use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};

/// `CudaBuilder`'s departures from its default arithmetic.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub struct FloatOptions {
    /// `a * b + c` rounds twice.
    pub no_contraction: bool,
    /// `f32` arithmetic takes and gives zero in place of a subnormal.
    pub flush_subnormals: bool,
    /// `f32` division is approximate.
    pub fast_division: bool,
    /// The `f32` square root is approximate.
    pub fast_root: bool,
}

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
        module.definitions().into_iter().for_each(Value::flush_subnormals);
    }
    let single = module.context.f32();
    let approximate = |old: Value, intrinsic: &str, operands: Vec<Value>| {
        let function = module.declare(intrinsic, single.function(&vec![single; operands.len()]));
        old.replace(Builder::before(module.context, old).call(function, &operands));
    };
    let flush = if options.flush_subnormals { ".ftz" } else { "" };
    if options.fast_division {
        let all = module.instructions().into_iter();
        for division in all.filter(|old| old.is(Opcode::FDiv) && old.ty() == single) {
            approximate(division, &format!("llvm.nvvm.div.full{flush}"), division.operands());
        }
    }
    if options.fast_root {
        let all = module.instructions().into_iter();
        for root in all.filter(|old| old.calls(Intrinsic::Sqrt) && old.ty() == single) {
            approximate(root, &format!("llvm.nvvm.sqrt.approx{flush}.f"), root.arguments());
        }
    }
}
