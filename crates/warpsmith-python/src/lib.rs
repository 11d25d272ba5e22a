//! The native half of the Python package `warpsmith`. The other half, and the type stubs, are in `python/`.
//!
//! It turns Python's objects into the values of [`warpsmith::dynamic`], which does all the checking, and chooses the
//! device and the stream. What is particular to one framework is in Python, in `_arguments.py`, but for the
//! paths that must be fast: `exchange` and `replay`.

mod arguments;
mod call;
mod devices;
mod error;
mod exchange;
mod kernel;
mod library;
mod memory;
mod parameter;
mod replay;
mod resources;
mod streams;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::path::PathBuf;

    use pyo3::prelude::*;
    use warpsmith_build::Builder;

    #[pymodule_export]
    use crate::devices::{poll, synchronize};
    use crate::error::BuildError;
    #[pymodule_export]
    use crate::{
        kernel::Kernel,
        library::Library,
        memory::Memory,
        parameter::{ItemType, Packed, Parameter},
        replay::{Replayer, is_watching},
        resources::{Offsets, Texture},
    };

    /// Builds the kernel crate in `folder`, writes its PTX to any `output`, and returns the PTX and the warnings.
    #[pyfunction]
    fn build(
        py: Python<'_>,
        folder: PathBuf,
        output: Option<PathBuf>,
        features: Vec<String>,
        arch: Option<&str>,
        debug: bool,
    ) -> PyResult<(String, String)> {
        let mut builder = Builder::new(folder).features(features);
        if let Some(arch) = arch {
            builder = builder.arch(arch);
        }
        // Otherwise `WARPSMITH_DEBUG` decides.
        if debug {
            builder = builder.debug(true);
        }
        let built = py.detach(|| {
            let ptx = builder.compile()?;
            output.map_or(Ok(()), |output| ptx.write(output)).map(|()| ptx)
        });
        let ptx = built.map_err(|error| BuildError::new_err(error.to_string()))?;
        Ok((ptx.as_str().to_owned(), ptx.warnings().to_owned()))
    }
}
