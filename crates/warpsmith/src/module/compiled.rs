//! Kernels and statics that `compile_kernels!` has compiled, which a device finds with no module.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use warpsmith_device::abi::{self, Entry, KernelInfo, Query, Symbol};

use super::tables::{self, TABLES};
use super::{Module, Prepared};
use crate::{Device, Error, Kernel, Result};

/// What one device has loaded.
#[derive(Default)]
pub(crate) struct Compiled {
    /// By the index of their table.
    modules: Mutex<HashMap<usize, Module>>,
    kernels: Mutex<HashMap<TypeId, Arc<Prepared>>>,
}

impl Device {
    /// Finds a kernel by its name, as in `get(saxpy)` or `get(sum::<f32>)`. rustc can also infer a generic
    /// kernel's arguments from those of its launch.
    ///
    /// The calling crate must have `compile_kernels!()`, which compiles the kernel whatever crate defines it.
    /// Otherwise this is as [`Module::get`].
    pub fn get<P, S>(
        &self,
        kernel: impl FnOnce(Query<'static, abi::Compiled>) -> Entry<P, S>,
    ) -> Result<Kernel<P, S>> {
        let name = std::any::type_name_of_val(&kernel);
        let (info, &id) = kernel(Query::default()).compiled().ok_or_else(|| not_compiled(name))?;
        self.prepared(name, info, id).map(Kernel::new)
    }

    fn prepared(&self, name: &str, info: &KernelInfo, id: TypeId) -> Result<Arc<Prepared>> {
        if let Some(prepared) = self.compiled.kernels.lock().get(&id) {
            return Ok(prepared.clone());
        }
        // SAFETY: a `TypeId` is two words with no padding, and the compiler reads the same bytes.
        let text = format!("{:032x}", unsafe { std::mem::transmute::<TypeId, u128>(id) });
        let candidates = (0..TABLES.len()).filter(|&index| TABLES[index].has_kernel(&text));
        // A table whose `#[global]`s are all its own sorts first.
        let index = match candidates.map(|it| (tables::foreign_global(it, &text), it)).min() {
            Some((None, index)) => index,
            Some((Some(global), _)) => return Err(two_copies(name, global)),
            None => return Err(not_compiled(name)),
        };
        // Compiling takes long, and other threads may look up their kernels meanwhile.
        let prepared = self.module(index)?.prepare_instance(info, &text)?;
        let prepared = Arc::new(prepared.ok_or_else(|| not_compiled(name))?);
        Ok(self.compiled.kernels.lock().entry(id).or_insert(prepared).clone())
    }

    /// As [`Module::set`], for the kernels that [`get`](Self::get) finds.
    pub fn set<S: Symbol>(&self, symbol: &S, value: &S::Value) -> Result<()> {
        self.holders(symbol)?.iter().try_for_each(|module| module.set(symbol, value))
    }

    /// As [`Module::read`], for the kernels that [`get`](Self::get) finds.
    pub fn read<S: Symbol>(&self, symbol: &S) -> Result<S::Value> {
        self.holders(symbol)?[0].read(symbol)
    }

    /// The modules that have a static, of which there is at least one.
    fn holders(&self, symbol: &impl Symbol) -> Result<Vec<Module>> {
        match tables::holders(symbol.info()) {
            indices if indices.is_empty() => Err(not_compiled(symbol.info().path)),
            indices => indices.into_iter().map(|index| self.module(index)).collect(),
        }
    }

    fn module(&self, index: usize) -> Result<Module> {
        let mut modules = self.compiled.modules.lock();
        if let Some(module) = modules.get(&index) {
            return Ok(module.clone());
        }
        let table = TABLES[index].table;
        let ptx = table.ptx.map_err(|_| not_compiled(table.owner))?;
        // SAFETY: whoever made the table has vouched for it.
        let module = unsafe { self.without_caches().load_ptx(ptx) }?;
        Ok(modules.entry(index).or_insert(module).clone())
    }
}

fn not_compiled(name: &str) -> Error {
    let failures = TABLES.iter().filter_map(|it| Some((it.table.owner, it.table.ptx.err()??)));
    let notes =
        failures.map(|(owner, why)| format!("\nnote: `{owner}` has no kernels, since {why}"));
    Error::NotCompiled { name: name.to_owned(), notes: notes.collect() }
}

fn two_copies(kernel: &str, global: &str) -> Error {
    let reason = format!(
        "it uses `{global}`, as do kernels that another crate's `compile_kernels!` has compiled, and each \
         would see a copy of its own; launch all of them from one crate, or pass a buffer"
    );
    Error::InvalidLaunch { kernel: kernel.to_owned(), reason }
}
