//! Gathers the kernels of a host's own crate, and all that they reach, out of bitcode for the CPU.
//!
//! The crate's bitcode is unoptimised, and has a copy of each generic or inline function that it uses.
//! Any other function of a dependency is *precompiled*: its bitcode is in that crate's rlib, if anywhere,
//! and has been through the host's optimiser. The passes in `passes/host` then make all this look like a
//! kernel crate.

mod libraries;
mod rlib;

use std::fs;
use std::path::Path;

use warpsmith_job::Host;

pub(crate) use self::libraries::{Libraries, PRECOMPILED};
use crate::exports::hosted::is_export;
use crate::llvm::{Context, Linkage, Module};
use crate::{Error, link};

/// Links the crate's kernels and statics, and the support functions. Nothing else of the crate is read.
pub(crate) fn link(context: Context, host: &Host) -> Result<Module, Error> {
    let read = |path: &Path| {
        fs::read(path).map_err(|cause| Error::Input { path: path.to_owned(), source: cause.into() })
    };
    let own = link::on_demand(context, &read(&host.bitcode)?)?;
    for export in own.variables().into_iter().filter(|&it| is_export(context, it)) {
        if export.name().is_empty() {
            export.set_name("export");
        }
        export.set_linkage(Linkage::External);
    }
    let module = context.parse("")?;
    module.link(own)?;
    module.link(context.read_lazily(&read(&host.support)?)?)?;
    Ok(module)
}
