//! Which of the compiler's passes to leave out, to see what each one prevents.

use std::env;

/// Holds the names, with commas between them.
pub(crate) const VARIABLE: &str = "WARPSMITH_DISABLE_PASSES";

/// The passes in `names`, or else in [`VARIABLE`]. The compiler refuses a name that it does not know.
pub(crate) fn passes(names: Option<&str>) -> Vec<String> {
    let variable = env::var_os(VARIABLE).unwrap_or_default();
    let names = names.map_or(variable.to_string_lossy(), Into::into);
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}
