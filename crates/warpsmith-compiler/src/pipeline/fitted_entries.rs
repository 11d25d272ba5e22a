//! Compiles the entries of a kernel that are right only for some launches.

use warpsmith_manifest::{FITTED_SUFFIX, Fitted, MERGED_SUFFIX};

use crate::diagnostic::Result;
use crate::kernel;
use crate::llvm::Module;
use crate::passes::optimisation::fitted::merge;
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
    let merges = merge::choose(&copy, kernel, results.of(kernel));
    let Some(entry) = results.of(kernel).fitted.take().filter(|it| !it.guard.is_empty()) else {
        return Ok(());
    };
    let mut finish = |copy: Module, suffix: &str, entry: Fitted| -> Result<_> {
        let (symbol, title) =
            (format!("{}{suffix}", kernel.symbol), format!("{}.{}", kernel.symbol, &suffix[1..]));
        // The passes find the entry that they work on here.
        results.of(kernel).fitted = Some(Fitted { symbol: symbol.clone(), ..entry });
        for stage in [table::MERGE, table::OPTIMISE, table::REFIT, table::FINISH] {
            stage.run(&title, &copy, inputs, results)?;
        }
        kernel.function(&copy).set_name(&symbol);
        whole.link(copy)?;
        Ok(results.of(kernel).fitted.take())
    };
    let merged = match merges {
        Some(_) => finish(copy.clone(), MERGED_SUFFIX, Fitted { merges, ..entry.clone() })?,
        None => None,
    };
    let fitted = finish(copy, FITTED_SUFFIX, entry)?;
    (results.of(kernel).fitted, results.of(kernel).merged) = (fitted, merged);
    Ok(())
}
