//! Finds the precompiled functions that a kernel reaches, in the rlibs of the host's dependencies.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use warpsmith_abi::{DRIVER_FUNCTIONS, symbol};

use super::rlib::Rlib;
use crate::llvm::{Linkage, Module, Value};
use crate::passes::lowering::redirect;
use crate::{Error, Job, link, rustc};

/// The attribute of each function that comes from an rlib.
pub(crate) const PRECOMPILED: &str = "warpsmith.precompiled";

pub(crate) struct Libraries {
    /// The standard library's come first. Each is opened when it is first searched.
    rlibs: Vec<(PathBuf, Option<Rlib>)>,
}

impl Libraries {
    pub(crate) fn new(job: &Job) -> Self {
        let paths = job.sysroot_crates.iter().chain(&job.crates);
        Self { rlibs: paths.map(|path| (path.clone(), None)).collect() }
    }

    /// Defines all that `module` declares and some rlib has bitcode for. Returns whether there was any.
    pub(crate) fn supply(&mut self, module: &Module) -> Result<bool, Error> {
        let own: HashSet<_> = module.definitions().into_iter().collect();
        let (mut has_linked, mut sought, mut unwanted) = (false, HashSet::new(), Vec::new());
        let mut objects = BTreeSet::new();
        loop {
            for symbol in module.symbols().into_iter().filter(|it| it.is_declaration()) {
                // Linking its object settles the matter, unless that has only machine code.
                match sought.insert(symbol.name()) {
                    true if is_wanted(module, symbol) => objects.extend(self.find(&symbol.name())?),
                    true => unwanted.push(symbol.name()),
                    false => {}
                }
            }
            // `core` comes last, so that it is read once for all that the others need of it.
            let Some((index, member)) = objects.pop_last() else { break };
            if let Some(bitcode) = self.open(index)?.bitcode(member)? {
                let library = link::on_demand(module.context, &bitcode)?;
                hide(&library, &unwanted);
                module.link(library)?;
                has_linked = true;
            }
        }
        let new = module.definitions().into_iter().filter(|function| !own.contains(function));
        new.for_each(|function| function.set_option(PRECOMPILED, ""));
        Ok(has_linked)
    }

    /// The index of the rlib that defines `symbol`, and its member. A crate that the symbol names is
    /// searched first, so that a large program's other rlibs need not be opened.
    fn find(&mut self, symbol: &str) -> Result<Option<(usize, u64)>, Error> {
        let mut order = Vec::from_iter(0..self.rlibs.len());
        order.sort_by_cached_key(|&index| {
            let file = self.rlibs[index].0.file_stem().unwrap_or_default().to_string_lossy();
            let name = file.trim_start_matches("lib").split('-').next().unwrap_or_default();
            !symbol.contains(&format!("{}{name}", name.len()))
        });
        for index in order {
            if let Some(member) = self.open(index)?.member_with(symbol) {
                return Ok(Some((index, member)));
            }
        }
        Ok(None)
    }

    fn open(&mut self, index: usize) -> Result<&Rlib, Error> {
        let (path, rlib) = &mut self.rlibs[index];
        match rlib {
            Some(rlib) => Ok(rlib),
            None => Ok(rlib.insert(Rlib::open(path)?)),
        }
    }
}

/// Keeps the `library` from defining these symbols for its user. For one small function, `std` would
/// otherwise bring in its whole machinery for panics.
fn hide(library: &Module, names: &[String]) {
    let symbols =
        names.iter().filter_map(|name| library.function(name).or_else(|| library.variable(name)));
    symbols.filter(|it| !it.is_declaration()).for_each(|it| it.set_linkage(Linkage::Internal));
}

/// Whether to look for a definition. The passes replace or refuse the others.
fn is_wanted(module: &Module, symbol: Value) -> bool {
    let (name, path) = (symbol.name(), symbol.demangled());
    let is_replaced = symbol.is_function()
        && (symbol.is_intrinsic() || redirect::math_function(module, symbol).is_some());
    let others = [symbol!(marker_module), symbol!(assembly_marker), "__rustc::", "rust_eh_"];
    let is_replaced = is_replaced || ["memcmp", "bcmp", "strlen"].contains(&name.as_str());
    !is_replaced
        && !rustc::host::is_in_std(&name)
        && !DRIVER_FUNCTIONS.contains(&name.as_str())
        && !others.iter().any(|start| path.starts_with(start))
}
