//! Without this, the compiler would have to know the device crate by its folder's name. In a copy
//! under another name, `fast_math` would reach into the math library, and errors would point at the
//! library's lines.
//!
//! One of the crate's functions shows where its source is. The line tables then give every file of
//! it under one fixed folder, which also keeps the place of a registry out of the PTX.

use std::collections::HashSet;
use std::path::Path;

use warpsmith_abi::symbol;

use crate::Error;
use crate::llvm::{Linkage, Module};
use crate::sources::DEVICE;

/// A function that the device crate always defines, in a file directly under `src`.
pub(crate) const LANDMARK: &str = symbol!(allocator alloc);

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let landmark = module.function(LANDMARK).ok_or(Error::Mismatch)?;
    let place = landmark.locations().pop().ok_or(Error::Mismatch)?;
    let device_folder = place.file.parent().ok_or(Error::Mismatch)?;
    // It was kept public only for this pass to find.
    landmark.set_linkage(Linkage::Internal);
    let code = module.definitions().into_iter().chain(module.instructions());
    let files: HashSet<_> = code.flat_map(|place| place.source_files()).collect();
    for file in files {
        if let Ok(inside) = file.path().strip_prefix(device_folder) {
            module.context.rename(file, &Path::new(DEVICE).join(inside));
        }
    }
    Ok(())
}
