//! Compiles a module in parts, each when it is first needed.
//!
//! The driver compiles every entry in the PTX that it is given, and a program launches few of them.
//! So it is first given only the *base*: the header, the `#[constant]`s and the panic record's
//! variables. Each other part is one entry, or a [group](groups) of them, with all that it reaches.

mod groups;
mod lock;
mod source;

use std::sync::Arc;
use std::{env, ptr};

use parking_lot::{Mutex, MutexGuard};
use warpsmith_manifest::{Manifest, record};

use self::groups::Groups;
use self::source::Source;
use crate::backend::{Command, Handle, Place};
use crate::schedule::{Context, Owned, Resource};
use crate::{Error, Result};

pub(crate) struct Parts {
    /// What streams track for the whole module. It unloads every part.
    pub resource: Arc<Resource>,
    /// The manifest, which is empty for PTX from another compiler.
    pub manifest: Arc<Manifest>,
    base: Handle,
    /// The base, and each part that is ready to run. The lock is held while a `#[constant]` is set,
    /// and while a new part copies the constants, so that no part misses a value.
    loaded: Arc<Mutex<Vec<Handle>>>,
    /// `None` if the base is the whole module.
    rest: Option<Rest>,
}

struct Rest {
    source: Source,
    groups: Groups,
    /// Each part, at the index of the first member of its group. A thread holds the lock while it
    /// compiles the part, so that only threads that need the same one wait for it.
    parts: Vec<Mutex<Option<Handle>>>,
}

impl Parts {
    /// A module that the back end already has whole.
    pub(super) fn whole(context: &Arc<Context>, base: Handle, manifest: Arc<Manifest>) -> Self {
        let loaded = Arc::new(Mutex::new(vec![base]));
        let resource = Resource::new(context, Owned::Module(loaded.clone()));
        Self { resource, manifest, base, loaded, rest: None }
    }

    /// Loads the base of `ptx`. That is all of it if it has no manifest, if it cannot be cut, or if
    /// the user has turned off lazy loading with CUDA's variable.
    pub(super) fn load(
        context: &Arc<Context>,
        ptx: &str,
        manifest: Arc<Manifest>,
        prints: bool,
    ) -> Result<Self> {
        let is_eager = env::var_os("CUDA_MODULE_LOADING").is_some_and(|mode| mode == "EAGER");
        let may_cut = !is_eager && !manifest.kernels.is_empty() && lock::can_redirect(ptx);
        let rest = may_cut.then(|| Source::new(ptx)).flatten().map(|source| Rest {
            groups: Groups::new(&source, &manifest),
            parts: source.symbols.iter().map(|_| Mutex::default()).collect(),
            source,
        });
        let base = rest.as_ref().map(|Rest { source, groups, .. }| {
            source.cut(&source.reach(&groups.replicated), |_, text, base| base.push_str(text))
        });
        let base = base.as_deref().unwrap_or(ptx);
        let base = context.call(|backend| backend.load_module(base, &manifest, prints))?;
        Ok(Self { rest, ..Self::whole(context, base, manifest) })
    }

    /// The rest of the module and the index of `symbol` there, unless the base answers for it.
    fn outside_base(&self, symbol: &str) -> Option<(&Rest, usize)> {
        let rest = self.rest.as_ref()?;
        let index = rest.source.find(symbol)?;
        rest.groups.has_one_part(&rest.source, index).then_some((rest, index))
    }

    /// Whether `symbol` exists, and is in a part that is compiled only when it is asked for.
    pub(crate) fn is_lazy(&self, symbol: &str) -> bool {
        self.outside_base(symbol).is_some()
    }

    /// The part to ask for an entry or a variable, which is compiled now if need be.
    pub(crate) fn holder(&self, symbol: &str) -> Result<Handle> {
        let Some((rest, index)) = self.outside_base(symbol) else { return Ok(self.base) };
        let members = rest.groups.members(&rest.source, index);
        let mut part = rest.parts[members[0]].lock();
        match *part {
            Some(handle) => Ok(handle),
            None => Ok(*part.insert(self.compile(rest, &members)?)),
        }
    }

    fn compile(&self, Rest { source, groups, .. }: &Rest, members: &[usize]) -> Result<Handle> {
        let (context, reached) = (&self.resource.context, source.reach(members));
        let name = |symbol: usize| source.symbols[symbol].name.as_str();
        let mut outcomes = Vec::new();
        let ptx = source.cut(&reached, |symbol, text, part| {
            outcomes.push(lock::redirect(name(symbol), text, part))
        });
        outcomes.into_iter().collect::<Result<()>>()?;
        let part = context.call(|backend| backend.load_module(&ptx, &self.manifest, false))?;

        let mut loaded = self.loaded.lock();
        let mut replicas = groups.replicated.iter().filter(|it| reached.contains(it));
        replicas.try_for_each(|&symbol| self.fill(part, name(symbol))).inspect_err(|_| {
            // SAFETY: nothing else knows of the part.
            unsafe { context.backend.unload_module(part) }
        })?;
        loaded.push(part);
        Ok(part)
    }

    /// Gives a variable in a new part the value that it has in the base. The lock's variable gets
    /// the [address of the base's](lock).
    fn fill(&self, part: Handle, symbol: &str) -> Result<()> {
        let missing = || Error::manifest(format!("there is no variable `{symbol}`"));
        let (original, _) = self.variable(self.base, symbol)?.ok_or_else(missing)?;
        let (replica, bytes) = self.variable(part, symbol)?.ok_or_else(missing)?;
        let from = match symbol {
            record::LOCK_SYMBOL => Place::Host(ptr::from_ref(&original).expose_provenance()),
            _ => Place::Device(original),
        };
        let copy = Command::Copy { from, to: Place::Device(replica), bytes };
        // SAFETY: the two variables have one declaration, but for the lock's, which is a `u64` as
        // `original` is. No kernel of the part has run, and kernels do not write the original.
        unsafe { self.resource.context.run_now(&[copy]) }
    }

    /// The address and size of a variable in one part.
    pub(super) fn variable(&self, part: Handle, symbol: &str) -> Result<Option<(u64, usize)>> {
        self.resource.context.call(|backend| backend.global(part, symbol))
    }

    /// The parts that are loaded, the base first. None is added while the result lives.
    pub(super) fn loaded(&self) -> MutexGuard<'_, Vec<Handle>> {
        self.loaded.lock()
    }
}

#[cfg(test)]
mod tests;
