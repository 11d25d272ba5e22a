//! Which of the compiler's workarounds to leave out, to see what each one prevents.

use std::env;

use warpsmith_compiler::Workaround;

use crate::Error;

/// Holds the names, with commas between them.
pub(crate) const VARIABLE: &str = "WARPSMITH_DISABLE_PASSES";

/// The workarounds in `names`, or else in [`VARIABLE`].
pub(crate) fn passes(names: Option<&str>) -> Result<Vec<Workaround>, Error> {
    let variable = env::var_os(VARIABLE).unwrap_or_default();
    let names = names.map_or(variable.to_string_lossy(), Into::into);
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    let refuse = |why| Error::Environment(format!("{VARIABLE} is wrong: {why}"));
    names.map(|name| name.parse().map_err(refuse)).collect()
}
