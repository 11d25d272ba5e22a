//! The switches with which those who work on the compiler see what its passes do.

use std::path::PathBuf;
use std::{env, fs};

/// Names a folder, to which the module is written as it goes through the passes.
const DUMP_FOLDER: &str = "WARPSMITH_DUMP_IR";

/// Names the passes after which to write it, with commas between them. The default is all.
pub(crate) const DUMP_AFTER: &str = "WARPSMITH_DUMP_AFTER";

pub(crate) fn is_dumping() -> bool {
    env::var_os(DUMP_FOLDER).is_some()
}

/// The passes that [`DUMP_AFTER`] names.
pub(crate) fn dumped_passes() -> Vec<String> {
    let names = env::var(DUMP_AFTER).unwrap_or_default();
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}

/// Writes the `text` to a `file` of the dump folder, if it is wanted after this `pass`.
pub(crate) fn dump(pass: &str, file: impl FnOnce() -> String, text: impl FnOnce() -> String) {
    let Some(folder) = env::var_os(DUMP_FOLDER).map(PathBuf::from) else { return };
    let chosen = dumped_passes();
    if chosen.is_empty() || chosen.iter().any(|name| name == pass) {
        let path = folder.join(file());
        if let Err(error) = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, text())) {
            eprintln!("warning: cannot write {}: {error}", path.display());
        }
    }
}
