//! The order of the passes that turn some kernels into PTX.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpsmith_manifest::{self as manifest, Message, Static};

use super::dump;
use crate::diagnostic::{Diagnostic, Failure, Result, check};
use crate::exports::Kernel;
use crate::llvm::{Context, Module, Value, explain_aborts};
use crate::{Error, Job, Workaround, analysis, passes, report};

/// One kernel; or all those that share state or call through pointers, with the statics.
pub(super) struct Unit<'a> {
    /// The symbol of a kernel that is on its own.
    pub(super) name: Option<&'a str>,
    /// LLVM's text for all that the kernels reach.
    pub(super) text: String,
    pub(super) kernels: Vec<&'a Kernel>,
    pub(super) statics: &'a [Static],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Compiled {
    pub(super) kernels: Vec<manifest::Kernel>,
    pub(super) messages: Vec<Message>,
    /// PTX, or what the job asks for in its place.
    #[serde(skip)]
    pub(super) text: String,
}

/// `None` for a kernel on its own that must join the others.
pub(super) fn compile(job: &Job, unit: &Unit<'_>) -> Result<Option<Compiled>> {
    Context::scope(job.arch, |context| {
        let module = context.parse(&unit.text)?;
        let (refusal, root) = (llvm_refusal(unit, &module), job.source_root.clone());
        let last_words = refusal.clone();
        explain_aborts(move |reason| last_words.because(reason).render(&root));
        compile_module(job, unit, module).map_err(|failure| match failure {
            Failure::Other(Error::Llvm(reason)) => refusal.because(&reason).into(),
            other => other,
        })
    })?
}

/// The error for something that no check here has caught and LLVM cannot do. LLVM's own reason
/// is added when it is known.
fn llvm_refusal(unit: &Unit<'_>, module: &Module) -> Diagnostic {
    let help = "look for an unstable feature, an intrinsic or assembly that the GPU may lack";
    let error = Diagnostic::new("LLVM cannot compile this for the GPU", help);
    let label = if unit.kernels.len() == 1 { "in this kernel" } else { "perhaps in this kernel" };
    unit.kernels.iter().fold(error, |error, kernel| error.at(kernel.function(module), label))
}

fn compile_module(job: &Job, unit: &Unit<'_>, module: Module) -> Result<Option<Compiled>> {
    let mut kernels: Vec<_> = unit.kernels.iter().copied().cloned().collect();
    passes::convergence::run(&module);
    dump(&module, "linked");
    passes::pins::run(&module, &analysis::run(&module, &mut kernels)?);
    let messages = passes::panics::run(&module)?;
    if unit.name.is_some() && !stands_alone(&module) {
        return Ok(None);
    }
    passes::needs::before_lowering(&module, &mut kernels);
    passes::markers::lower(&module)?;
    let module = optimise(job, module, &mut kernels)?;
    passes::rust_cuda::relax_floats(&module, job.floats);
    dump(&module, "optimised");

    let impossible = [
        passes::undefined::check(&module),
        passes::target::check(&module, job.arch),
        passes::initialisers::check(&module),
        passes::quads::check(&module),
        passes::limits::check(&module, &kernels),
    ];
    check(impossible.into_iter().flatten().collect())?;
    passes::needs::after_optimising(&module, &mut kernels, unit.statics);
    module.verify()?;
    let text = if job.llvm_ir {
        module.to_text()
    } else if job.report {
        report::write(&module, &kernels, &messages, &job.source_root)
    } else {
        passes::lines::run(&module);
        passes::symbols::qualify(&module, unit.name);
        let ptx = passes::order::run(&passes::ptxas::run(&module.emit_ptx()?, &job.disabled));
        passes::text::run(&passes::version::run(&ptx, job.arch), &job.source_root)
    };
    let kernels = kernels.into_iter().map(|kernel| kernel.manifest).collect();
    Ok(Some(Compiled { kernels, messages, text }))
}

/// Whether this kernel can be compiled apart from the others. It cannot if it needs a formatter that
/// was left out, or calls through a pointer: for each such kernel the driver compiles every function
/// whose address is taken, so there must be few copies of those.
fn stands_alone(module: &Module) -> bool {
    let is_left_out =
        |function: Value| function.is_declaration() && function.name().starts_with("_R");
    !module.functions().into_iter().any(is_left_out)
        && !module.instructions().into_iter().any(Value::is_indirect_call)
}

/// Optimises each group of kernels that have the same settings in a copy of the module, so that no
/// setting leaks into another kernel through a helper that they share.
fn optimise(job: &Job, module: Module, kernels: &mut [Kernel]) -> Result<Module> {
    if kernels.is_empty() {
        return Ok(module);
    }
    let mut groups = BTreeMap::<_, Vec<&Kernel>>::new();
    for kernel in &*kernels {
        let settings = (kernel.floats, kernel.manifest.block, kernel.survives_panics);
        groups.entry(settings).or_default().push(kernel);
    }
    passes::statics::share(&module);
    let (whole, mut fitted) = (module.context.parse("")?, BTreeMap::new());
    module.move_assembly_to(&whole);
    for members in groups.into_values() {
        let general = specialise(&module, &members)?;
        passes::fitted::assume_nothing(&general);
        passes::iterators::run(&general)?;
        let mut suited = members.clone();
        suited.retain(|kernel| !job.debug && passes::fitted::suits(&general, kernel));
        finish(job, &general, &members)?;
        whole.link(general)?;
        for kernel in suited {
            let copy = specialise(&module, &[kernel])?;
            let Some(entry) = passes::fitted::run(&copy, kernel)? else { continue };
            finish(job, &copy, &[kernel])?;
            kernel.function(&copy).set_name(&entry.symbol);
            whole.link(copy)?;
            fitted.insert(kernel.manifest.symbol.clone(), entry);
        }
    }
    for kernel in kernels {
        kernel.manifest.fitted = fitted.remove(&kernel.manifest.symbol);
    }
    passes::statics::unshare(&whole);
    Ok(whole)
}

/// A copy of the module for `members`, with the settings that they all have.
fn specialise(module: &Module, members: &[&Kernel]) -> Result<Module> {
    let group = passes::internalize::extract(module, members)?;
    passes::floats::run(&group, members[0].floats);
    passes::block_shape::run(&group, members[0].manifest.block);
    passes::panics::choose_ending(&group, members[0].survives_panics);
    passes::unroll::prepare(&group);
    Ok(group)
}

fn finish(job: &Job, group: &Module, members: &[&Kernel]) -> Result {
    passes::bounds::run(group)?;
    passes::unroll::run(group);
    passes::masks::run(group);
    group.run("default<O3>")?;
    passes::fitted::finish(group);
    passes::widths::run(group);
    passes::shared::place(group);
    passes::spaces::run(group);
    passes::barriers::merge(group, members);
    passes::atomics::run(group)?;
    passes::grid_stride::run(group);
    passes::overlap::run(group);
    passes::nulls::run(group);
    passes::signs::run(group);
    if !Workaround::NarrowIndices.is_in(&job.disabled) {
        passes::extensions::run(group)?;
    }
    passes::registers::run(group, members);
    Ok(())
}
