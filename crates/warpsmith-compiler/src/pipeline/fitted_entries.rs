//! Compiles the entries of a kernel that are right only for some launches.

use warpsmith_manifest::{FITTED_SUFFIX, MERGED_SUFFIX};

use crate::diagnostic::Result;
use crate::kernel;
use crate::llvm::Module;
use crate::passes::{Inputs, Results, table};

/// Adds those of the one kernel in `inputs` to the `whole` module. The `source` is not yet optimised.
pub(super) fn add(
    whole: &Module,
    source: &Module,
    inputs: Inputs<'_>,
    results: &mut Results,
) -> Result {
    let (kernel, copy) = (inputs.kernels[0], kernel::extract(source, inputs.kernels)?);
    let title = &format!("{}.fitted", kernel.symbol);
    for stage in [table::SPECIALISE, table::COVER, table::LOOPS, table::FIT] {
        stage.run(title, &copy, inputs, results)?;
    }
    let Some(fitted) = results.of(kernel).fitted.take_if(|it| !it.guard.is_empty()) else {
        results.of(kernel).fitted = None;
        return Ok(());
    };

    // Passes find the entry that they work on as the kernel's fitted one.
    let merged = copy.clone();
    results.of(kernel).fitted = Some(fitted.clone());
    table::MERGE.run(&format!("{}.merged", kernel.symbol), &merged, inputs, results)?;
    if results.of(kernel).fitted.as_ref().is_some_and(|it| it.merges.is_some()) {
        finish(whole, merged, MERGED_SUFFIX, inputs, results)?;
        results.of(kernel).merged = results.of(kernel).fitted.replace(fitted);
    }
    finish(whole, copy, FITTED_SUFFIX, inputs, results)
}

fn finish(
    whole: &Module,
    copy: Module,
    suffix: &str,
    inputs: Inputs<'_>,
    results: &mut Results,
) -> Result {
    let (kernel, symbol) = (inputs.kernels[0], format!("{}{suffix}", inputs.kernels[0].symbol));
    for stage in [table::OPTIMISE, table::REFIT, table::FINISH] {
        stage.run(&symbol.replace('$', "."), &copy, inputs, results)?;
    }
    kernel.function(&copy).set_name(&symbol);
    results.of(kernel).fitted.get_or_insert_default().symbol = symbol;
    Ok(whole.link(copy)?)
}
