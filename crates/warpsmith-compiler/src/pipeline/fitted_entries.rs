//! Compiles the entries of a kernel that are right only for some launches.

use warpsmith_manifest::{CAUTIOUS_SUFFIX, FITTED_SUFFIX, Fitted, WIDE_SUFFIX};

use crate::diagnostic::Result;
use crate::kernel;
use crate::llvm::Module;
use crate::passes::optimisation::fitted::Entry;
use crate::passes::{Inputs, Results, Stage, table};

/// A copy of one kernel on its way to being an entry.
#[derive(Clone)]
struct Draft<'a> {
    inputs: Inputs<'a>,
    suffix: &'static str,
    module: Module,
    entry: Entry,
}

/// Adds the fitted, cautious and wide entries of the one kernel in `inputs` to the `whole` module. The
/// `source` is not yet optimised.
pub(super) fn add(
    whole: &Module,
    source: &Module,
    inputs: Inputs<'_>,
    results: &mut Results,
) -> Result {
    let module = kernel::extract(source, inputs.kernels)?;
    let mut fitted = Draft { inputs, suffix: FITTED_SUFFIX, module, entry: Entry::default() };
    fitted.run(&[table::SPECIALISE, table::COVER, table::LOOPS], results)?;
    let mut cautious = Draft { suffix: CAUTIOUS_SUFFIX, ..fitted.clone() };
    fitted.run(&[table::FIT], results)?;
    if fitted.entry.steps() == 0 {
        return Ok(());
    }
    if fitted.entry.may_ask_too_much {
        cautious.entry.is_cautious = true;
        cautious.run(&[table::FIT, table::OPTIMISE], results)?;
        results.of(inputs.kernels[0]).cautious = Some(cautious.finish(whole, results)?);
    }
    let mut wide = Draft { suffix: WIDE_SUFFIX, ..fitted.clone() };
    wide.run(&[table::MERGE], results)?;
    fitted.run(&[table::OPTIMISE], results)?;
    match wide.entry.is_merged() {
        true => wide.run(&[table::OPTIMISE], results)?,
        false => wide = Draft { suffix: WIDE_SUFFIX, ..fitted.clone() },
    }
    wide.run(&[table::WIDEN], results)?;
    if wide.entry.is_merged() || wide.entry.steps() > fitted.entry.steps() {
        results.of(inputs.kernels[0]).wide = Some(wide.finish(whole, results)?);
    }
    results.of(inputs.kernels[0]).fitted = Some(fitted.finish(whole, results)?);
    Ok(())
}

impl Draft<'_> {
    fn symbol(&self) -> String {
        format!("{}{}", self.inputs.kernels[0].symbol, self.suffix)
    }

    fn run(&mut self, stages: &[Stage], results: &mut Results) -> Result {
        results.entry = std::mem::take(&mut self.entry);
        for stage in stages {
            stage.run(&self.symbol().replace('$', "."), &self.module, self.inputs, results)?;
        }
        self.entry = std::mem::take(&mut results.entry);
        Ok(())
    }

    fn finish(mut self, whole: &Module, results: &mut Results) -> Result<Fitted> {
        self.run(&[table::REFIT, table::FINISH], results)?;
        let manifest = self.entry.to_manifest(self.symbol());
        self.inputs.kernels[0].function(&self.module).set_name(&manifest.symbol);
        whole.link(self.module)?;
        Ok(manifest)
    }
}
