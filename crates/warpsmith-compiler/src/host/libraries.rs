//! Finds the precompiled functions that a kernel reaches, in the rlibs of the host's dependencies.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use warpsmith_abi::{DRIVER_FUNCTIONS, symbol};

use super::rlib::Rlib;
use crate::llvm::{Linkage, Module, Value};
use crate::passes::lowering::redirect;
use crate::rustc::host::{detects_features, is_feature_cache, is_print};
use crate::{Error, Job, link, rustc};

/// The attribute of each function that comes from an rlib.
pub(crate) const PRECOMPILED: &str = "warpsmith.precompiled";

pub(crate) struct Libraries {
    /// The standard library's come first. Each is opened when it is first searched.
    rlibs: Vec<(PathBuf, Option<Rlib>)>,
    /// How many are the standard library's.
    standard: usize,
}

impl Libraries {
    pub(crate) fn new(job: &Job) -> Self {
        let paths = job.sysroot_crates.iter().chain(&job.crates);
        Self {
            rlibs: paths.map(|path| (path.clone(), None)).collect(),
            standard: job.sysroot_crates.len(),
        }
    }

    /// Defines all that `module` declares and some rlib has bitcode for. Returns whether there was any.
    pub(crate) fn supply(&mut self, module: &Module) -> Result<bool, Error> {
        let own: HashSet<_> = module.definitions().into_iter().collect();
        // Each symbol that has been looked for, with the index of the first rlib that may define it.
        let (mut sought, mut objects, mut has_linked) = (HashMap::new(), BTreeSet::new(), false);
        loop {
            for symbol in module.symbols().into_iter().filter(|it| it.is_declaration()) {
                // Linking its object settles the matter, unless that has only machine code.
                if let Entry::Vacant(entry) = sought.entry(symbol.name()) {
                    let first = self.first_for(module, symbol);
                    objects.extend(self.find(entry.key(), first)?);
                    entry.insert(first);
                }
            }
            // `core` comes last, so that it is read once for all that the others need of it.
            let Some((index, member)) = objects.pop_last() else { break };
            if let Some(bitcode) = self.open(index)?.bitcode(member)? {
                let library = link::on_demand(module.context, &bitcode)?;
                // For one small function, `std` would otherwise bring in its whole machinery for panics.
                sought.iter().filter(|it| *it.1 > index).for_each(|it| hide(&library, it.0));
                module.link(library)?;
                has_linked = true;
            }
        }
        let new = module.definitions().into_iter().filter(|function| !own.contains(function));
        new.for_each(|function| function.set_option(PRECOMPILED, ""));
        Ok(has_linked)
    }

    /// The index of the first rlib that may define `symbol`, which is past the last if a pass replaces it.
    fn first_for(&self, module: &Module, symbol: Value) -> usize {
        match rustc::host::is_in_std(&symbol.name()) {
            _ if is_replaced(module, symbol) => self.rlibs.len(),
            // A dependency has its own copies of `std`'s inline functions.
            true => self.standard,
            false => 0,
        }
    }

    /// The index of the rlib that defines `symbol`, and its member. A crate that the symbol names is
    /// searched first, so that a large program's other rlibs need not be opened.
    fn find(&mut self, symbol: &str, first: usize) -> Result<Option<(usize, u64)>, Error> {
        let mut order = Vec::from_iter(first..self.rlibs.len());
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

/// Keeps the `library` from defining a symbol for its user.
fn hide(library: &Module, name: &str) {
    let symbol = library.function(name).or_else(|| library.variable(name));
    symbol.filter(|it| !it.is_declaration()).inspect(|it| it.set_linkage(Linkage::Internal));
}

/// Whether LLVM, the driver or one of the passes supplies `symbol`.
fn is_replaced(module: &Module, symbol: Value) -> bool {
    if !symbol.is_function() {
        return is_feature_cache(symbol);
    }
    let (name, path) = (symbol.name(), symbol.demangled());
    let starts = [symbol!(marker_module), symbol!(assembly_marker), "__rustc::", "rust_eh_"];
    symbol.is_intrinsic()
        || redirect::math_function(module, symbol).is_some()
        || is_print(symbol)
        || detects_features(symbol)
        || DRIVER_FUNCTIONS.iter().chain(&["memcmp", "bcmp", "strlen"]).any(|it| *it == name)
        || starts.iter().any(|start| path.starts_with(start))
}
