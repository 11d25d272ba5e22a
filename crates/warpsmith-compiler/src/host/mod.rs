//! Gathers the kernels of a host's own crate, and all that they reach, out of bitcode for the CPU.
//!
//! The crate's bitcode is unoptimised, and has a copy of each generic or inline function that it uses.
//! Any other function of a dependency is *precompiled*: its bitcode is in that crate's rlib, if anywhere,
//! and has been through the host's optimiser. The passes in `passes/host` then make all this look like a
//! kernel crate.

mod libraries;
mod rlib;
pub(crate) mod stand_ins;
mod support;

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::Path;

use warpsmith_job::Host;

pub(crate) use self::libraries::{Libraries, PRECOMPILED};
use crate::exports::hosted::is_export;
use crate::llvm::{Context, Linkage, Location, Module, Value};
use crate::rustc;
use crate::{Error, link};

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|cause| Error::Input { path: path.to_owned(), source: cause.into() })
}

/// Links the crate's kernels and statics. Nothing else of the crate is read.
pub(crate) fn link(context: Context, host: &Host) -> Result<Module, Error> {
    let own = link::on_demand(context, &read(&host.bitcode)?)?;
    for export in own.variables().into_iter().filter(|&it| is_export(context, it)) {
        if export.name().is_empty() {
            export.set_name("export");
        }
        export.set_linkage(Linkage::External);
    }
    let module = context.parse("")?;
    module.link(own)?;
    Ok(module)
}

/// Where the crate asks the runtime for the kernel that has this `entry`, as by `Device::get` or at the end of
/// a parallel iterator. This reads all of its bitcode, so it is only for errors.
pub(crate) fn request(context: Context, host: &Host, entry: &str) -> Option<Location> {
    let module = context.read(&read(&host.bitcode).ok()?).ok()?;
    let (mut queue, mut seen) = (VecDeque::from([module.function(entry)?]), HashSet::new());
    while let Some(value) = queue.pop_front() {
        let is_in_runtime =
            |function: Value| function.is_function() && rustc::crate_of(function) == "warpsmith";
        let is_users = |function| {
            !is_in_runtime(function)
                && !matches!(&*rustc::crate_of(function), "core" | "std" | "warpsmith_device")
        };
        for user in value.users() {
            match user.is_instruction() {
                true if is_in_runtime(value) && is_users(user.function()) => {
                    return user.locations().pop();
                }
                true => queue.extend(Some(user.function()).filter(|&it| seen.insert(it))),
                false => queue.extend(Some(user).filter(|&it| seen.insert(it))),
            }
        }
    }
    None
}
