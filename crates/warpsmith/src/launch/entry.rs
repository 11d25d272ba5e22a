//! One PTX entry of a kernel, which is compiled when it is first needed.

use std::sync::OnceLock;

use crate::backend::Function;
use crate::module::Prepared;
use crate::{Error, Result};

pub(crate) struct LazyEntry {
    pub symbol: String,
    compiled: OnceLock<Entry>,
}

/// An entry that is ready to launch.
pub(crate) struct Entry {
    pub function: Function,
    /// The shared memory that a launch may add to the entry's own.
    pub max_dynamic_shared: u32,
}

impl LazyEntry {
    pub(crate) fn new(symbol: &str) -> Self {
        Self { symbol: symbol.to_owned(), compiled: OnceLock::new() }
    }

    /// The entry, which is one of `kernel`'s. The first call compiles it.
    #[inline]
    pub(crate) fn get(&self, kernel: &Prepared) -> Result<&Entry> {
        self.compiled.get().map_or_else(|| self.compile(kernel), Ok)
    }

    #[cold]
    fn compile(&self, kernel: &Prepared) -> Result<&Entry> {
        let (context, symbol) = (kernel.device.context(), &self.symbol);
        let part = kernel.parts.holder(symbol)?;
        let Some(function) = context.call(|backend| backend.function(part, symbol))? else {
            let symbols = kernel.parts.manifest.kernels.iter().map(|kernel| kernel.symbol.clone());
            let available = symbols.filter(|other| other != symbol).collect();
            return Err(Error::NotFound { kind: "entry", name: symbol.clone(), available });
        };
        let max_dynamic_shared =
            context.info.max_shared_memory_per_block.saturating_sub(function.static_shared_bytes);
        if kernel.has_dynamic_shared {
            // This is only a permission: the driver still sizes the memory for each launch.
            context.call(|backend| backend.allow_shared(function.handle, max_dynamic_shared))?;
        }
        Ok(self.compiled.get_or_init(|| Entry { function, max_dynamic_shared }))
    }
}

impl Entry {
    /// Whether its registers and its own shared memory leave room for such a block.
    #[inline]
    pub(super) fn holds(&self, threads: u32, shared_bytes: usize) -> bool {
        threads <= self.function.max_threads && shared_bytes <= self.max_dynamic_shared as usize
    }
}
