//! The order of the steps: link the crates, compile each kernel on its own, and join the results.

mod cache;
mod ir;
mod join;
mod split;
mod targets;
mod unit;

use std::collections::HashSet;

use warpsmith_manifest::Static;

use self::split::Source;
use self::unit::{Compiled, Unit};
use crate::diagnostic::{Diagnostic, Failure, Result, check};
use crate::exports::{self, Kernel};
use crate::llvm::{Context, Module};
use crate::parallel::in_parallel;
use crate::{Job, link, passes};

const DUMP: &str = "WARPSMITH_DUMP_IR";

pub(crate) fn run(job: &Job) -> Result<String> {
    let Linked { module, kernels, statics, formatters } = link(job)?;
    let mut errors = Vec::new();
    let targets::Groups { base, later } = targets::group(&module, &kernels, job.arch, &mut errors);
    let text = module.to_text();
    let source = Source::new(&text);
    let mut compile_for = |arch, kernels: &[&Kernel], statics: &[Static]| {
        let job = Job { arch, ..job.clone() };
        compile(&job, &source, &formatters, kernels, statics, &mut errors)
    };
    let units = compile_for(job.arch, &base, &statics)?;
    let later = later.iter().map(|(arch, kernels)| Ok((*arch, compile_for(*arch, kernels, &[])?)));
    let later = later.collect::<Result<Vec<_>>>()?;
    check(errors)?;
    if job.llvm_ir {
        ir::run(&units, job.arch, &later)
    } else if job.report {
        let all = units.into_iter().chain(later.into_iter().flat_map(|(_, units)| units));
        Ok(all.map(|unit| unit.text).collect())
    } else {
        Ok(join::run(&units, job.arch, statics, &later))
    }
}

/// The units of one module. Mistakes in the kernels go to `errors`.
fn compile(
    job: &Job,
    source: &Source<'_>,
    formatters: &HashSet<String>,
    kernels: &[&Kernel],
    statics: &[Static],
    errors: &mut Vec<Diagnostic>,
) -> Result<Vec<Compiled>> {
    // Any kernel of a debug build may call the formatters, and IR is wanted as one module.
    let may_split = !job.debug && !job.llvm_ir;
    let alone = in_parallel(kernels, |&kernel| {
        // Most kernels name formatters only in panics, which need no more than the name.
        let slice = may_split.then(|| source.slice([kernel.manifest.symbol.as_str()], formatters));
        let Some(slice) = slice.filter(|slice| !slice.has_state) else { return Ok(None) };
        let name = Some(kernel.manifest.symbol.as_str());
        cache::compile(job, Unit { name, text: slice.text, kernels: vec![kernel], statics: &[] })
    });

    let (mut units, mut rest) = (Vec::new(), Vec::new());
    let mut keep = |outcome: Result<Option<Compiled>>| {
        match outcome {
            Ok(compiled) => units.extend(compiled),
            Err(Failure::Source(diagnostics)) => errors.extend(diagnostics),
            Err(other) => return Err(other),
        }
        Ok(())
    };
    for (&kernel, outcome) in kernels.iter().zip(alone) {
        rest.extend(matches!(outcome, Ok(None)).then_some(kernel));
        keep(outcome)?;
    }
    if !rest.is_empty() || !statics.is_empty() {
        let text = source.slice(exported(job, rest.iter().copied(), statics), &HashSet::new()).text;
        keep(cache::compile(job, Unit { name: None, text, kernels: rest, statics }))?;
    }
    Ok(units)
}

struct Linked {
    /// The entries of all kernels, and all that they reach.
    module: Module,
    kernels: Vec<Kernel>,
    statics: Vec<Static>,
    /// The sysroot's.
    formatters: HashSet<String>,
}

fn link(job: &Job) -> Result<Linked> {
    let context = Context::new(job.arch)?;
    let module = link::crates(context, &job.crates)?;
    let (mut kernels, mut statics) = (exports::kernels(&module)?, exports::statics(&module)?);
    if kernels.is_empty() {
        return Err(Diagnostic::new(
            "this crate has no kernels",
            "mark a function with `#[warpsmith_device::kernel]`",
        )
        .into());
    }
    let device_folder = passes::sources::device_folder(&module)?;
    link::forget_used(&module);
    passes::symbols::assign(&module, &mut kernels, &mut statics)?;
    passes::rust_cuda::prepare(&module, &mut kernels, job.floats)?;
    let statics = passes::statics::place(&module, statics);
    let kernels = passes::entries::build(&module, kernels)?;

    passes::halves::run(&module)?;
    passes::tensor::run(&module)?;
    let mut sysroot = link::Sysroot::open(context, &job.sysroot_crates)?;
    sysroot.supply(&module)?;
    passes::redirect::allocator(&module);
    if job.replace_libm {
        passes::redirect::libm(&module);
    }
    passes::libcalls::run(&module);
    sysroot.supply(&module)?;
    passes::internalize::run(&module, &exported(job, &kernels, &statics).collect())?;
    passes::sources::rename(&module, &device_folder);
    let mut formatters = sysroot.formatters();
    // A panic's message is made from the bodies of these.
    formatters.retain(|name| {
        !module.function(name).is_some_and(|it| passes::panics::writes_one_string(&module, it))
    });
    Ok(Linked { module, kernels, statics, formatters })
}

fn exported<'a>(
    job: &Job,
    kernels: impl IntoIterator<Item = &'a Kernel>,
    statics: &'a [Static],
) -> impl Iterator<Item = &'a str> {
    let kernels = kernels.into_iter().map(|kernel| kernel.manifest.symbol.as_str());
    let formatters = passes::panics::FORMATTERS.into_iter().filter(|_| job.debug);
    kernels.chain(statics.iter().map(|item| item.symbol.as_str())).chain(formatters)
}

/// Writes the module to the folder in `WARPSMITH_DUMP_IR`, for those who work on the compiler.
pub(crate) fn dump(module: &Module, stage: &str) {
    let Some(folder) = std::env::var_os(DUMP) else { return };
    if let Some(kernel) = module.definitions().into_iter().find(|function| function.is_kernel()) {
        let path = std::path::Path::new(&folder).join(format!("{}.{stage}.ll", kernel.name()));
        if let Err(error) = std::fs::write(&path, module.to_text()) {
            eprintln!("warning: cannot write {}: {error}", path.display());
        }
    }
}
