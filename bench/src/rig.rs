//! The device, with both sides' kernels on it.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use warpsmith::{Device, Module, include_kernels};

use crate::timing::Side;
use crate::twins::Twins;

pub(crate) struct Rig {
    pub(crate) device: Device,
    /// The PTX of `gpu_kernels`.
    pub(crate) examples: Ptx,
    /// The PTX of `bench_kernels`.
    pub(crate) kernels: Ptx,
    /// The PTX of `math_kernels`.
    pub(crate) math: Ptx,
    /// The PTX of `corpus_tuned`.
    pub(crate) tuned: Ptx,
    /// The PTX of `corpus_held_out`.
    pub(crate) held_out: Ptx,
    /// Without them, kernels are only checked.
    pub(crate) twins: Option<Twins>,
    /// With none, kernels run at their small sizes and are not timed.
    pub(crate) rounds: usize,
    /// If set, a row of the corpus runs this side once, and checks nothing.
    pub(crate) only: Option<Side>,
}

/// A kernel crate's PTX. It is loaded when a row first needs it, since the driver takes seconds.
pub(crate) struct Ptx {
    device: Device,
    file: PathBuf,
    text: String,
    module: OnceCell<Module>,
}

impl Ptx {
    pub(crate) fn load(&self) -> Result<&Module> {
        if let Some(module) = self.module.get() {
            return Ok(module);
        }
        // SAFETY: this is the compiler's own output, as is what `--ptx` takes. Edits only take
        // entries out of use.
        let module = unsafe { self.device.load_ptx(&self.text) };
        let module = module.with_context(|| format!("cannot load {}", self.file.display()))?;
        Ok(self.module.get_or_init(|| module))
    }
}

impl Rig {
    /// Each of `files` takes the place of the embedded PTX of the crate that it is named after.
    /// All PTX goes through `edit`.
    pub(crate) fn new(
        device: Device,
        files: &[PathBuf],
        edit: fn(String) -> String,
        twins: Option<Twins>,
        rounds: usize,
    ) -> Result<Self> {
        let embedded = [
            ("gpu_kernels.ptx", include_kernels!(gpu_kernels)),
            ("bench_kernels.ptx", include_kernels!(bench_kernels)),
            ("math_kernels.ptx", include_kernels!(math_kernels)),
            ("corpus_tuned.ptx", include_kernels!(corpus_tuned)),
            ("corpus_held_out.ptx", include_kernels!(corpus_held_out)),
        ];
        let names = embedded.map(|(name, _)| name);
        for file in files {
            let known = names.iter().any(|name| file.ends_with(name));
            ensure!(known, "{} must be named one of {}", file.display(), names.join(", "));
        }
        let [examples, kernels, math, tuned, held_out] = embedded.map(|(name, ptx)| -> Result<_> {
            let given = files.iter().rfind(|file| file.ends_with(name));
            let file = given.cloned().unwrap_or(name.into());
            let text = given.map_or(Ok(ptx.as_str().into()), fs::read_to_string);
            let text = edit(text.with_context(|| format!("cannot load {}", file.display()))?);
            Ok(Ptx { device: device.clone(), file, text, module: OnceCell::new() })
        });
        Ok(Self {
            examples: examples?,
            kernels: kernels?,
            math: math?,
            tuned: tuned?,
            held_out: held_out?,
            device,
            twins,
            rounds,
            only: None,
        })
    }

    /// The size that fills a GPU when timing, and otherwise one that the emulator runs quickly.
    pub(crate) fn size<T>(&self, full: T, small: T) -> T {
        if self.rounds > 0 { full } else { small }
    }

    /// A grid of 256-thread blocks that just fills the device, for a grid-stride loop.
    pub(crate) fn full_grid(&self) -> u32 {
        self.size(self.device.info().multiprocessors * 8, 2)
    }
}
