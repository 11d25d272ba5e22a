//! Without this there are no PTX entries: `#[kernel]` only writes a function that takes an array
//! of pointers. Making the signature here, not with rustc's kernel ABI, lets a parameter's type
//! decide what it becomes, and tells LLVM what the host has checked.

use warpsmith_abi::{Class, Part};

use crate::exports::original_name;
use crate::kernel::{Input, Kernel};
use crate::llvm::{Builder, Context, Linkage, Module, Place, Type, Value};
use crate::shared_arrays;

/// The most that the driver aligns a parameter to.
const PARAM_ALIGN: u64 = 16;

pub(crate) fn run(module: &Module, kernels: &[&Kernel]) {
    for kernel in kernels {
        let shim = module.function(&original_name(&kernel.symbol)).expect("it was exported");
        let params: Vec<Type> = kernel
            .inputs
            .iter()
            .filter_map(|input| param_type(module.context, &input.part))
            .collect();
        let entry = module.add_function(&kernel.symbol, module.context.void().function(&params));
        entry.make_kernel();
        entry.add_attribute(Place::Function, "nounwind");
        set_launch_bounds(entry, kernel);
        entry.take_body(shim);
        shim.params()[0].replace_uses(gather_parts(module, entry, &kernel.inputs));
        shim.set_linkage(Linkage::External);
    }
}

/// The PTX parameter that carries a part, if one does.
fn param_type(context: Context, part: &Part) -> Option<Type> {
    match part.class {
        _ if !part.is_passed() => None,
        Class::Value if is_scalar(part) => Some(context.int(8 * part.size as u32)),
        _ => Some(context.pointer()),
    }
}

fn is_scalar(part: &Part) -> bool {
    part.size == part.align && part.size <= 8
}

fn set_launch_bounds(entry: Value, kernel: &Kernel) {
    if let Some([x, y, z]) = kernel.block {
        entry.set_option("nvvm.reqntid", &format!("{x},{y},{z}"));
    }
    if let Some([x, y, z]) = kernel.cluster {
        entry.set_option("nvvm.cluster_dim", &format!("{x},{y},{z}"));
    }
    for (key, limit) in [("nvvm.maxntid", kernel.max_threads), ("nvvm.minctasm", kernel.min_blocks)]
    {
        if let Some(limit) = limit {
            entry.set_option(key, &limit.to_string());
        }
    }
}

/// Builds, at the start of `entry`, the array that holds a pointer for each part.
fn gather_parts(module: &Module, entry: Value, inputs: &[Input]) -> Value {
    let context = module.context;
    let builder = Builder::before(context, entry.instructions()[0]);
    let array = builder.alloca(context.bytes(8 * inputs.len() as u64), 8);
    let mut params = entry.params().into_iter().enumerate();
    let (mut pointers, mut slot) = (Vec::new(), 0);
    for (index, Input { name, part, held, .. }) in inputs.iter().enumerate() {
        let (size, align) = (part.size as u64, part.align as u64);
        let param = param_type(context, part).and_then(|_| params.next());
        let mut pointer = match (part.class, param) {
            (Class::StaticShared, _) => shared_arrays::add_static(module, name, size, align),
            (Class::DynamicShared, _) => shared_arrays::dynamic(module, align),
            (_, None) => builder.alloca(context.bytes(0), align),
            (Class::Value | Class::InPlace, Some((index, param))) => {
                value_address(context, &builder, part, entry, index, param)
            }
            (class, Some((index, param))) => {
                if class != Class::Pointer {
                    entry.add_attribute(Place::Param(index), "noalias");
                    entry.add_attribute(Place::Param(index), "nonnull");
                    entry.add_attribute(Place::Param(index), "noundef");
                    entry.add_int_attribute(Place::Param(index), "align", align);
                }
                if class == Class::ReadOnly {
                    entry.add_attribute(Place::Param(index), "readonly");
                }
                param
            }
        };
        // A parameter cannot be written, so one that must hold another is copied.
        if inputs.iter().any(|other| other.held.is_some_and(|(holder, _)| holder == index)) {
            let copy = builder.alloca(context.bytes(size), align);
            builder.copy(copy, pointer, size, align);
            pointer = copy;
        }
        pointers.push(pointer);
        match *held {
            // This takes the place of the pointer into the host's memory.
            Some((holder, offset)) => {
                let is_size = inputs[index].is_size;
                let word = if is_size { builder.load(context.int(64), pointer) } else { pointer };
                let store = builder.store(word, builder.offset(pointers[holder], offset));
                let holder_align = inputs[holder].part.align as u64;
                store.set_alignment(1 << (offset | holder_align | 8).trailing_zeros());
            }
            None => {
                builder.store(pointer, builder.offset(array, 8 * slot));
                slot += 1;
            }
        }
    }
    array
}

fn value_address(
    context: Context,
    builder: &Builder,
    part: &Part,
    entry: Value,
    index: usize,
    param: Value,
) -> Value {
    let (size, wanted) = (part.size as u64, part.align as u64);
    if is_scalar(part) {
        let copy = builder.alloca(param.ty(), wanted);
        builder.store(param, copy);
        return copy;
    }
    let align = if part.class == Class::InPlace { wanted } else { wanted.min(PARAM_ALIGN) };
    entry.add_type_attribute(Place::Param(index), "byval", context.bytes(size));
    entry.add_int_attribute(Place::Param(index), "align", align);
    // With these, LLVM reads the parameter in place rather than copy it to the stack.
    entry.add_attribute(Place::Param(index), "readonly");
    entry.add_attribute(Place::Param(index), "noalias");
    if part.class == Class::InPlace {
        // Even where assembly takes its address.
        entry.set_option_of(Place::Param(index), "nvvm.grid_constant", "");
    }
    if wanted == align {
        return param;
    }
    let copy = builder.alloca(context.bytes(size), wanted);
    builder.copy(copy, param, size, PARAM_ALIGN);
    copy
}
