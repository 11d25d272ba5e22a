//! Without this, the compiler would have to know the device crate by its folder's name. In a copy
//! under another name, `fast_math` would reach into the math library, and errors would point at the
//! library's lines.
//!
//! One of the crate's functions shows where its source is. The line tables then give every file of
//! it under one fixed folder, which also keeps the place of a registry out of the PTX.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::llvm::Module;

/// What the device crate's `src` folder is called in line tables.
const DEVICE: &str = "/warpsmith-device/src";

/// A function that the device crate always defines, in a file directly under `src`.
const LANDMARK: &str = "__warpsmith_alloc";

/// The device crate's real `src` folder.
pub(crate) fn device_folder(module: &Module) -> Result<PathBuf, Error> {
    let place = module.function(LANDMARK).and_then(|function| function.locations().pop());
    place.and_then(|place| Some(place.file.parent()?.to_owned())).ok_or(Error::Mismatch)
}

pub(crate) fn rename(module: &Module, device_folder: &Path) {
    let code = module.definitions().into_iter().chain(module.instructions());
    let files: HashSet<_> = code.flat_map(|place| place.source_files()).collect();
    for file in files {
        if let Ok(inside) = file.path().strip_prefix(device_folder) {
            module.context.rename(file, &Path::new(DEVICE).join(inside));
        }
    }
}

/// Whether a source file belongs to `core` or the device crate.
pub(crate) fn is_library(file: &Path) -> bool {
    file.starts_with("/rustc") || file.starts_with(DEVICE)
}

pub(super) fn is_math_library(file: &Path) -> bool {
    file.strip_prefix(DEVICE).is_ok_and(|inside| inside.starts_with("math"))
}
