//! Loaded PTX.

mod carried;
mod compiled;
mod lookup;
mod panic_record;
mod parts;
mod signature;
mod statics;
mod tables;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

pub(crate) use compiled::Compiled;
pub(crate) use lookup::Prepared;
pub(crate) use panic_record::PanicRecord;
use parking_lot::Mutex;
pub(crate) use parts::Parts;
pub use tables::Table;
use warpsmith_manifest::{Carried, Manifest};

use crate::error::invalid;
use crate::schedule::{Access, Span, Watch};
use crate::{Device, Error, Result};

/// PTX that Warpsmith compiled for this program, from [`include_kernels!`](crate::include_kernels).
#[derive(Clone, Copy)]
pub struct Ptx(&'static str);

impl Ptx {
    /// # Safety
    /// As for [`Device::load_ptx`].
    #[doc(hidden)]
    pub const unsafe fn __new(text: &'static str) -> Self {
        Self(text)
    }

    /// The text.
    pub fn as_str(&self) -> &'static str {
        self.0
    }
}

impl fmt::Debug for Ptx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ptx").field("bytes", &self.0.len()).finish()
    }
}

/// Embeds the [`Ptx`] that this package's `build.rs` compiled from the named kernel crate.
#[macro_export]
macro_rules! include_kernels {
    ($name:ident) => {{
        let text = ::core::include_str!(::core::concat!(
            ::core::env!("OUT_DIR"),
            "/warpsmith/",
            ::core::stringify!($name),
            ".ptx"
        ));
        // SAFETY: the builder wrote this file, with the manifest that describes it.
        unsafe { $crate::Ptx::__new(text) }
    }};
}

/// The kernels and statics of some PTX, loaded on one device. Clones are handles to the same ones.
#[derive(Clone)]
#[doc(alias = "CUmodule")]
pub struct Module(Arc<Loaded>);

struct Loaded {
    device: Device,
    parts: Arc<Parts>,
    /// The manifest, which is empty for PTX from another compiler.
    manifest: Arc<Manifest>,
    /// The carried modules, in the order in which the manifest lists them.
    carried: Vec<carried::Lazy>,
    prepared: Mutex<HashMap<lookup::Key, Arc<Prepared>>>,
}

// A module is tracked like a buffer whose bytes are its code, its grid barrier, and each static.
const BARRIER: Span = Span { range: 1..2, access: Access::Write };

fn static_span(index: usize, access: Access) -> Span {
    Span { range: 2 + index..3 + index, access }
}

impl Device {
    /// Loads embedded PTX on this device. The driver compiles each kernel when it is first used,
    /// unless the environment has `CUDA_MODULE_LOADING=EAGER`.
    #[doc(alias = "cuModuleLoadData")]
    pub fn load(&self, ptx: Ptx) -> Result<Module> {
        // SAFETY: a `Ptx` is the compiler's own output.
        unsafe { self.load_ptx(ptx.0) }
    }

    /// Loads PTX from anywhere on this device. Without a manifest, it is compiled at once, and its
    /// kernels are reached through [`Module::get_raw`].
    ///
    /// # Safety
    /// If the text has a Warpsmith manifest, the manifest must be true of it, as it is in the
    /// compiler's unedited output: kernels that it calls safe are launched from safe code.
    pub unsafe fn load_ptx(&self, ptx: &str) -> Result<Module> {
        if ptx == warpsmith_manifest::PLACEHOLDER {
            return Err(invalid!(
                "the kernels were not compiled, because DOCS_RS was set; build again without it"
            ));
        }
        let ptx = warpsmith_ptx::plain_text(ptx).map_err(|cause| invalid!("{}", cause.message))?;
        let manifest = Manifest::from_ptx(ptx).map_err(Error::manifest)?;
        let prints = match &manifest {
            Some(manifest) => manifest.kernels.iter().any(|kernel| kernel.prints),
            None => ptx.contains("vprintf"),
        };
        let manifest = Arc::new(manifest.unwrap_or_default());
        let ((major, minor), sm) = (self.info().compute_capability, manifest.sm);
        if sm > major * 10 + minor {
            return Err(invalid!(
                "the PTX is for sm_{sm}, but {self} is sm_{major}{minor}; build it for that architecture"
            ));
        }
        let own = Carried::strip(&manifest.carried, ptx);
        let parts = Parts::load(self.context(), &own, manifest.clone(), prints)?;
        let carried =
            manifest.carried.iter().map(|it| carried::Lazy::new(it.unpack(ptx))).collect();
        let module = Module::new(self, parts, carried);
        if !module.0.manifest.messages.is_empty() {
            let uses_heap =
                own.lines().any(|it| it.starts_with(".extern") && it.contains("malloc"));
            Watch::start(&module.0.parts.resource, PanicRecord::attach(&module, uses_heap)?);
        }
        Ok(module)
    }

    /// Loads machine code for this GPU, as `nvcc -cubin` writes it. Its kernels are reached through
    /// [`Module::get_raw`]. The emulator refuses it.
    ///
    /// # Safety
    /// `cubin` must be a whole, well-formed image: the driver trusts the sizes in its headers.
    pub unsafe fn load_cubin(&self, cubin: &[u8]) -> Result<Module> {
        if !cubin.starts_with(b"\x7fELF") {
            return Err(invalid!(
                "this is not a cubin, which is an ELF file; PTX goes to `load_ptx`"
            ));
        }
        // SAFETY: the caller's promise.
        let handle = self.context().call(|backend| unsafe { backend.load_cubin(cubin) })?;
        Ok(Module::new(self, Parts::whole(self.context(), handle, Arc::default()), Vec::new()))
    }
}

impl Module {
    fn new(device: &Device, parts: Parts, carried: Vec<carried::Lazy>) -> Self {
        let (device, manifest, parts) = (device.clone(), parts.manifest.clone(), Arc::new(parts));
        Self(Arc::new(Loaded { device, parts, manifest, carried, prepared: Mutex::default() }))
    }

    /// The device that loaded the module.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The address of a variable that the manifest promises.
    fn variable(&self, symbol: &str, bytes: usize) -> Result<u64> {
        let parts = &self.0.parts;
        match parts.variable(parts.holder(symbol)?, symbol)? {
            Some((address, size)) if size >= bytes => Ok(address),
            _ => Err(Error::manifest(format!("there is no variable `{symbol}` of {bytes} bytes"))),
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.paths().collect();
        f.debug_struct("Module").field("device", self.device()).field("kernels", &kernels).finish()
    }
}
