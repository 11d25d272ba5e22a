//! Inlines a copy of the module into its kernels and puts their variables in registers, without
//! reshaping control flow: threading one branch through another would make a barrier seem to
//! depend on both.

use std::collections::{HashMap, HashSet};

use warpsmith_abi::operations::Op;

use super::calls::{CallGraph, size_with_callees};
use super::floats::is_arithmetic;
use super::pointers::{is_only_read, only_reads};
use super::{effects, fields};
use crate::Error;
use crate::llvm::{Builder, Module, Place, Value};
use crate::rustc::library::makes_plain_argument;

const TO_REGISTERS: &str =
    "lower-expect,sroa,early-cse,instsimplify,sroa,early-cse,instsimplify,sccp,dce";
/// The most instructions that a function may grow to and still be looked into, unless it must be.
const LARGEST: usize = 4000;
/// The most instructions that a kernel may grow to and be flattened whole at the first attempt.
pub(super) const LARGE_KERNEL: usize = 40_000;
/// The most instructions that a kernel may grow to and be flattened whole at all. That many take
/// about a minute and several gigabytes.
pub(super) const LARGEST_KERNEL: usize = 4_000_000;
/// How many times a call through a pointer may turn out to be direct, and be inlined in turn.
const ROUNDS: usize = 4;

/// How the name starts of each function that returns its first operand, unknown to LLVM.
const OPAQUE: &str = "opaque.";

/// Whether `value` is a call that hides an operand of float arithmetic from LLVM.
pub(super) fn is_opaque(value: Value) -> bool {
    value.callee().is_some_and(|callee| callee.name().starts_with(OPAQUE))
}

/// Leads from the float arithmetic in the flattened copy back to the module's own.
pub(super) struct Originals(Vec<Value>);

impl Originals {
    /// The instruction of which `operation` is a copy. Its operands' wrappers carry the index.
    pub(super) fn of(&self, operation: Value) -> Option<Value> {
        let wrapper = operation.operands().into_iter().find(|&it| is_opaque(it))?;
        self.0.get(wrapper.operand(1).as_int()? as usize).copied()
    }
}

/// What becomes of a large function that has several calls, if it interacts with other threads or is
/// `#[inline(always)]`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// It is inlined like any other.
    Whole,
    /// It stays a function. If it interacts, it is one of the kernel's [segments](super::segments).
    InSegments,
}

/// Flattens `copy`, whose functions are still those of `module`.
pub(super) fn run(copy: &Module, module: &Module, extent: Extent) -> Result<Originals, Error> {
    let originals = hide_floats(copy, module);
    // What holds for every launch holds for those of a fitted entry too.
    for question in copy.calls_of(Op::KnownAtMost) {
        question.replace(question.ty().zero());
    }
    drop_messages(copy);
    let mut left_out = HashSet::new();
    for _ in 0..ROUNDS {
        if !choose_functions(copy, extent, &mut left_out) {
            break;
        }
        copy.run(&format!("always-inline,function({TO_REGISTERS}),globaldce"))?;
    }
    if extent == Extent::InSegments {
        mark_read_only_params(copy);
    }
    Ok(originals)
}

/// Puts the [fields] beside an indexed array in registers too, in one function of a flattened `copy`. One of
/// them may be what bounds the index into another array.
pub(super) fn separate_fields(copy: &Module, function: Value) -> Result<(), Error> {
    for _ in 0..ROUNDS {
        if !fields::split(copy.context, function) {
            break;
        }
        copy.run_on(Some(function), TO_REGISTERS)?;
    }
    Ok(())
}

/// Formatting a variable takes its address, which would hide its value from the analyses.
fn drop_messages(module: &Module) {
    let interacting =
        CallGraph::new(module).reaching(|instruction| effects::of(instruction).is_some());
    for function in module.definitions() {
        if function.has_attribute(Place::Function, "noreturn") && !interacting.contains(&function) {
            function.call_sites().into_iter().for_each(Value::erase);
        } else if makes_plain_argument(function) {
            for call in function.call_sites() {
                for (index, argument) in call.arguments().into_iter().enumerate() {
                    if only_reads(call, argument) {
                        call.set_operand(index, argument.ty().undefined());
                    }
                }
            }
        }
    }
}

/// LLVM would work out float arithmetic on constants, and drop the branches that the results rule
/// out. But the GPU may fuse or approximate it, and makes other NaNs.
fn hide_floats(copy: &Module, module: &Module) -> Originals {
    let (mut originals, number) = (Vec::new(), copy.context.int(64));
    for function in copy.definitions() {
        let twins = module.function(&function.name()).into_iter().flat_map(Value::instructions);
        let pairs = function.instructions().into_iter().zip(twins);
        for (operation, original) in pairs.filter(|&(operation, _)| is_arithmetic(operation)) {
            let builder = Builder::before(copy.context, operation);
            for (index, operand) in operation.operands().into_iter().enumerate() {
                let ty = operand.ty();
                if !ty.is_pointer() && ty.int_bits().is_none() {
                    let opaque =
                        copy.declare(&format!("{OPAQUE}{ty:?}"), ty.function(&[ty, number]));
                    let arguments = [operand, number.constant(originals.len() as u64)];
                    operation.set_operand(index, builder.call(opaque, &arguments));
                }
            }
            originals.push(original);
        }
    }
    Originals(originals)
}

/// The size that each kernel and each function that is to be inlined would grow to.
pub(super) fn sizes(module: &Module, extent: Extent) -> HashMap<Value, usize> {
    let graph = CallGraph::new(module);
    let recursive = graph.recursive();
    let interacting = graph.reaching(|instruction| effects::of(instruction).is_some());
    let mut sizes = HashMap::new();
    for function in graph.bottom_up() {
        let size = size_with_callees(function, &sizes);
        let is_wanted = interacting.contains(&function) || function.is_forced_inline();
        let has_room = extent == Extent::Whole || function.call_sites().len() <= 1;
        if function.is_kernel()
            || (!recursive.contains(&function) && (size <= LARGEST || (is_wanted && has_room)))
        {
            sizes.insert(function, size);
        }
    }
    sizes
}

/// Marks the functions to inline. Returns whether any of them is called.
///
/// `left_out` has the names of those that are to stay segments. One may have shrunk by the next round, but
/// by then inlining has multiplied its calls.
fn choose_functions(module: &Module, extent: Extent, left_out: &mut HashSet<String>) -> bool {
    let mut sizes = sizes(module, extent);
    sizes.retain(|function, _| !left_out.contains(&function.name()));
    for function in module.definitions().into_iter().filter(|function| !function.is_kernel()) {
        if sizes.contains_key(&function) {
            function.force_inline();
        } else {
            function.stop_forcing_inline();
            left_out.extend((extent == Extent::InSegments).then(|| function.name()));
        }
    }
    sizes.keys().any(|function| !function.call_sites().is_empty())
}

/// Marks each pointer that a function only reads through, as it does with a `&mut Shared`. The
/// analyses then know that a call leaves what it points to as it was.
fn mark_read_only_params(module: &Module) {
    for function in CallGraph::new(module).bottom_up().into_iter().filter(|it| !it.is_kernel()) {
        for (index, param) in function.params().into_iter().enumerate() {
            if param.ty().is_pointer() && is_only_read(param) {
                for holder in function.call_sites().into_iter().chain([function]) {
                    holder.remove_attribute(Place::Param(index), "writable");
                    holder.add_attribute(Place::Param(index), "readonly");
                }
            }
        }
    }
}
