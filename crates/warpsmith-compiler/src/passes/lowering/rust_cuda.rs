//! Without these, a kernel written for `cuda_std` would have its `#[address_space(shared)]` statics
//! in global memory, and would ignore `CudaBuilder`'s float options.

use warpsmith_abi::symbol;

use crate::FloatOptions;
use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};
use crate::shared_arrays;

pub(crate) fn place_shared(module: &Module) {
    for old in
        module.variables().into_iter().filter(|old| old.is_in_section(symbol!(shared_section)))
    {
        let size = module.context.size_of(old.content_type());
        old.replace(shared_arrays::add_static(
            module,
            old.demangled().rsplit("::").next().unwrap_or_default(),
            size,
            old.alignment(),
        ));
    }
}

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
