//! Gathers the crates' bitcode into one module.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;

use crate::llvm::{Context, Linkage, Module};
use crate::{Error, rustc};

/// Links all of the user's crates, each once, so that no static is duplicated.
pub(crate) fn crates(context: Context, rlibs: &[PathBuf]) -> Result<Module, Error> {
    let module = context.parse("")?;
    for rlib in rlibs {
        for bitcode in objects(rlib)? {
            module.link(context.read_lazily(&bitcode)?)?;
        }
    }
    Ok(module)
}

/// `core` and the crates beside it, from which only what is reached gets read.
pub(crate) struct Sysroot {
    objects: Vec<Vec<u8>>,
    /// The object that defines each symbol.
    index: HashMap<String, usize>,
    /// Each object's module, until it is first linked.
    loaded: Vec<Option<Module>>,
}

impl Sysroot {
    pub(crate) fn open(context: Context, rlibs: &[PathBuf]) -> Result<Self, Error> {
        let objects =
            rlibs.iter().map(|rlib| objects(rlib)).collect::<Result<Vec<_>, _>>()?.concat();
        let (mut index, mut loaded) = (HashMap::new(), Vec::new());
        for (number, bitcode) in objects.iter().enumerate() {
            let module = on_demand(context, bitcode)?;
            let exported = module
                .symbols()
                .into_iter()
                .filter(|symbol| !symbol.is_declaration() && !symbol.is_local());
            index.extend(exported.map(|symbol| (symbol.name(), number)));
            loaded.push(Some(module));
        }
        Ok(Self { objects, index, loaded })
    }

    /// The symbols of the `Display` and `Debug` implementations in `core` and `alloc`, and their kin.
    pub(crate) fn formatters(&self) -> HashSet<String> {
        self.index
            .keys()
            .filter(|name| rustc::library::is_formatter_symbol(name))
            .cloned()
            .collect()
    }

    /// Defines all that `module` declares and the sysroot has.
    pub(crate) fn supply(&mut self, module: &Module) -> Result<(), Error> {
        loop {
            let missing = module.symbols().into_iter().filter(|symbol| symbol.is_declaration());
            let Some(&number) = missing.filter_map(|symbol| self.index.get(&symbol.name())).min()
            else {
                return Ok(());
            };
            module.link(match self.loaded[number].take() {
                Some(library) => library,
                None => on_demand(module.context, &self.objects[number])?,
            })?;
        }
    }
}

/// A module whose definitions are linked only if they are referred to.
pub(crate) fn on_demand(context: Context, bitcode: &[u8]) -> Result<Module, Error> {
    let module = context.read_lazily(bitcode)?;
    forget_used(&module);
    for symbol in module.symbols().into_iter().chain(module.aliases()) {
        if !symbol.is_declaration() && !symbol.is_local() {
            symbol.set_linkage(Linkage::LinkOnceOdr);
        }
    }
    Ok(module)
}

/// Drops the lists that keep `#[used]` statics alive.
pub(crate) fn forget_used(module: &Module) {
    for list in
        ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| module.variable(name))
    {
        list.erase();
    }
}

/// The objects of an rlib, which are bitcode on this target.
fn objects(rlib: &Path) -> Result<Vec<Vec<u8>>, Error> {
    let read = || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let (bytes, mut objects) = (std::fs::read(rlib)?, Vec::new());
        for member in ArchiveFile::parse(&*bytes)?.members() {
            let data = member?.data(&*bytes)?;
            if rustc::is_bitcode(data) {
                objects.push(data.to_vec());
            }
        }
        Ok(objects)
    };
    read().map_err(|source| Error::Input { path: rlib.to_owned(), source })
}
