//! What a crate offers its host: kernels, and statics that the host can set.

mod captures;
pub(crate) mod hosted;
pub(crate) mod plain;
mod read;
pub(crate) mod symbols;

use std::collections::HashSet;

use warpsmith_abi::description::Floats;
use warpsmith_manifest::Static;

use crate::diagnostic::{Diagnostic, Result, check};
use crate::kernel::Kernel;
use crate::llvm::{Module, Value};
use crate::{FloatOptions, Job};

/// Both lists are sorted by path.
pub(crate) struct Exports {
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) statics: Vec<Static>,
}

/// The name of the function or variable that rustc made for the export that is to be called `symbol`.
pub(crate) fn original_name(symbol: &str) -> String {
    format!("{symbol}.original")
}

/// Reads the exports, chooses their symbols, and gives each its [`original_name`].
pub(crate) fn collect(module: &Module, job: &Job) -> Result<Exports> {
    let (mut kernels, mut statics) = match &job.host {
        Some(host) => (hosted::kernels(module, host)?, hosted::statics(module)?),
        None => (read::kernels(module)?, read::statics(module)?),
    };
    // A host's crate may launch none, or only in some of its configurations.
    if kernels.is_empty() && job.host.is_none() {
        let help = "mark a function with `#[warpsmith_device::kernel]`";
        return Err(Diagnostic::new("this crate has no kernels", help).into());
    }
    symbols::assign(module, &mut kernels, &mut statics)?;
    let (mut errors, mut seen) = (Vec::new(), HashSet::new());
    for (kernel, function) in &mut kernels {
        if !seen.insert(*function) {
            let message = format!("`{}` is the same instance as another", kernel.path);
            errors.push(Diagnostic::new(message, "list each instance once"));
        }
        if kernel.is_rust_cuda {
            errors.extend(adapt_to_rust_cuda(kernel, *function, job.floats));
        }
    }
    check(errors)?;
    kernels.iter().for_each(|(kernel, it)| it.set_name(&original_name(&kernel.symbol)));
    statics.iter().for_each(|(item, it)| it.set_name(&original_name(&item.symbol)));
    Ok(Exports {
        kernels: kernels.into_iter().map(|(kernel, _)| kernel).collect(),
        statics: statics.into_iter().map(|(item, _)| item).collect(),
    })
}

/// A Rust CUDA kernel takes its arithmetic from the builder, and its host looks for its exact name.
fn adapt_to_rust_cuda(
    kernel: &mut Kernel,
    function: Value,
    options: FloatOptions,
) -> Option<Diagnostic> {
    if options.no_contraction {
        kernel.floats = Floats::Exact;
    }
    let help = "PTX reserves it, it is not ASCII, or another item has it; rename the kernel";
    let error = Diagnostic::new(format!("no kernel can be called `{}` here", kernel.path), help);
    (kernel.symbol != kernel.path).then(|| error.at(function, "this kernel"))
}
