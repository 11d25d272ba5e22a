//! Links the crates into one module, and runs the passes that need all of it.

use std::collections::HashSet;

use warpsmith_manifest::Static;

use crate::diagnostic::Result;
use crate::exports::{self, Exports};
use crate::kernel::Kernel;
use crate::llvm::{Context, Module};
use crate::passes::lowering::panics;
use crate::passes::{Inputs, Results, Stage, table};
use crate::{Job, link};

pub(super) struct Program {
    /// The entries of all kernels, and all that they reach.
    pub(super) module: Module,
    pub(super) kernels: Vec<Kernel>,
    pub(super) statics: Vec<Static>,
    /// Symbols of the `Display` and `Debug` implementations in `core` and `alloc`. A panic needs only
    /// the name of one, so a unit can leave its body out.
    pub(super) formatters: HashSet<String>,
}

pub(super) fn link(job: &Job) -> Result<Program> {
    let context = Context::new(job.arch)?;
    let module = link::crates(context, &job.crates)?;
    link::forget_used(&module);
    let Exports { kernels, statics } = exports::collect(&module, job.floats)?;

    let all: Vec<_> = kernels.iter().collect();
    let inputs = Inputs { job, kernels: &all, statics: &statics, unit: None };
    let run = |stage: Stage| stage.run("crate", &module, inputs, &mut Results::default());
    run(table::ENTRIES)?;
    let mut sysroot = link::Sysroot::open(context, &job.sysroot_crates)?;
    sysroot.supply(&module)?;
    run(table::LIBRARIES)?;
    sysroot.supply(&module)?;
    run(table::PRUNE)?;

    let mut formatters = sysroot.formatters();
    // A panic's message is made from the bodies of these.
    formatters.retain(|name| {
        !module.function(name).is_some_and(|it| panics::writes_one_string(&module, it))
    });
    Ok(Program { module, kernels, statics, formatters })
}
