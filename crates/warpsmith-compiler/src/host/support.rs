//! Links the support functions that a module needs. All of them would take longer to go through than the
//! kernels of most programs do.

use std::collections::HashSet;

use warpsmith_abi::symbol;

use crate::llvm::{Context, Linkage, Module};
use crate::rustc::path_with;
use crate::{Error, link};

pub(super) struct Support {
    bitcode: Vec<u8>,
    names: HashSet<String>,
    /// The bitcode as a module, until that is first linked.
    unread: Option<Module>,
}

impl Support {
    pub(super) fn new(context: Context, bitcode: Vec<u8>) -> Result<Self, Error> {
        let library = open(context, &bitcode)?;
        let names = library.definitions().into_iter().map(|it| it.name());
        let names = names.filter(|name| name.starts_with(symbol!(allocator))).collect();
        Ok(Self { bitcode, names, unread: Some(library) })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Defines the functions that have these `names`, whether or not anything in `module` uses them yet.
    pub(super) fn link(&mut self, module: &Module, names: &[String]) -> Result<(), Error> {
        let library = self.unread.take().map_or_else(|| open(module.context, &self.bitcode), Ok)?;
        let functions = names.iter().filter_map(|name| library.function(name));
        functions.for_each(|function| function.set_linkage(Linkage::External));
        module.link(library)
    }
}

fn open(context: Context, bitcode: &[u8]) -> Result<Module, Error> {
    let library = link::on_demand(context, bitcode)?;
    // These are private to `alloc`, so the support crate cannot give them names.
    for function in library.definitions() {
        let path = path_with(function, "grow_one").unwrap_or_default();
        let bytes = path.strip_prefix("<alloc::raw_vec::RawVec<support::Element<");
        if let Some(bytes) = bytes.and_then(|it| it.strip_suffix(">>>::grow_one")) {
            function.set_name(&format!("{}{bytes}", symbol!(grow_one)));
            function.set_linkage(Linkage::LinkOnceOdr);
        }
    }
    Ok(library)
}
