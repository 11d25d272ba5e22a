//! `core`'s iterator adaptors, by their symbols and their source files.

use std::path::Path;

use super::is_sysroot_file;
use crate::llvm::Value;

/// The adaptors that keep a count, or a second iterator, beside the first.
pub(crate) const COUNTING: [&str; 2] = ["zip", "enumerate"];
/// The methods that pick elements by their position.
const PICKING: [&str; 4] = ["skip", "take", "step_by", "nth"];

/// The name of such an adaptor, if `function` is an instance of it for an iterator of the device crate that
/// has one thread's elements, or for another adaptor over one.
pub(crate) fn on_dealt_elements(function: Value) -> Option<&'static str> {
    let symbol = function.name();
    let mut names =
        COUNTING.into_iter().chain(PICKING).filter(|name| symbol.contains(name)).peekable();
    let path = names
        .peek()
        .filter(|_| symbol.contains("warpsmith_device"))
        .map(|_| function.demangled())?;
    let method = path.rsplit_once(" as core::iter::traits::iterator::Iterator>::").map(|it| it.1);
    let method = method.or(path.strip_prefix("core::iter::adapters::zip::"))?;
    let name = names.find(|&name| method.split("::<").next() == Some(name))?;
    let is_dealt = |rest: &str| {
        let own = rest.split('<').next().unwrap_or(rest);
        // `zip` also takes a view that is not an iterator yet.
        (own.starts_with("view::") && (own.ends_with("Iter") || name == "zip"))
            || own.starts_with("group::stride")
    };
    let has_dealt =
        path.split("warpsmith_device::").skip(1).any(is_dealt) || path.contains(">::write_2d::");
    has_dealt.then_some(name)
}

/// The one of [`COUNTING`] whose code an `instruction` has been inlined into.
pub(crate) fn counting_around(instruction: Value) -> Option<&'static str> {
    instruction.locations().iter().find_map(|it| adaptor_in(&it.file))
}

/// Whether one of [`COUNTING`] runs an `instruction` by way of `core` alone, as it does to advance a counter.
pub(crate) fn is_adaptors_own(instruction: Value) -> bool {
    let mut files = instruction.locations().into_iter().map(|it| it.file);
    files
        .find(|file| !is_sysroot_file(file) || adaptor_in(file).is_some())
        .is_some_and(|file| is_sysroot_file(&file))
}

fn adaptor_in(file: &Path) -> Option<&'static str> {
    let is_source = |name: &&str| file.ends_with(format!("iter/adapters/{name}.rs"));
    COUNTING.into_iter().find(is_source).filter(|_| is_sysroot_file(file))
}

/// Whether a `step` advances the index that `zip` keeps for two slices.
pub(crate) fn is_index_of_zip(step: Value) -> bool {
    step.locations().first().is_some_and(|it| adaptor_in(&it.file) == Some("zip"))
}
