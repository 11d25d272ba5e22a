//! The CUDA C side: embedded sources, compiled by the machine's own nvcc.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use warpsmith::{Device, DeviceKind, Error, Kernel, Module, Raw, Unsafe};

pub(crate) const FLAGS: [&str; 3] = ["-O3", "-arch=native", "-cubin"];
pub(crate) const PTX_FLAGS: [&str; 2] = ["-O3", "-ptx"];

/// A file in `bench/twins`, or all the twins of a half of the corpus.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    pub(crate) file: &'static str,
    pub(crate) text: &'static str,
}

pub(crate) type Twin = Kernel<Raw, Unsafe>;

pub(crate) struct Twins {
    /// nvcc's version.
    pub(crate) compiler: String,
    modules: Vec<Module>,
}

impl Twins {
    pub(crate) fn compile(device: &Device, sources: impl Iterator<Item = Source>) -> Result<Self> {
        let version = output(nvcc().arg("--version"))?;
        let version = version.split_whitespace().find_map(|word| word.strip_prefix('V'));
        let compiler = format!("nvcc {}", version.context("nvcc does not give its version")?);

        let dir = tempfile::tempdir().context("cannot make a folder for nvcc")?;
        let sources: BTreeSet<_> = sources.collect();
        let modules = thread::scope(|scope| {
            let dir = dir.path();
            let start = |source| scope.spawn(move || load(device, source, dir));
            let jobs: Vec<_> = sources.into_iter().map(start).collect();
            let ends = jobs.into_iter().map(|job| job.join());
            ends.map(|end| end.map_err(|_| anyhow!("a thread panicked"))?).collect::<Result<_>>()
        })?;
        Ok(Self { compiler, modules })
    }

    /// Twins that are already loaded, from an nvcc of unknown version.
    pub(crate) fn of(module: Module) -> Self {
        Self { compiler: "nvcc".into(), modules: vec![module] }
    }

    pub(crate) fn get(&self, symbol: &str) -> Result<Twin> {
        let mut lookups = self.modules.iter().map(|module| module.get_raw(symbol));
        let found = lookups.find(|lookup| !matches!(lookup, Err(Error::NotFound { .. })));
        Ok(found.with_context(|| format!("no twin is named `{symbol}`"))??)
    }
}

/// Compiles `source` in `dir`, and returns the file that nvcc wrote.
pub(crate) fn build(source: Source, flags: &[&str], dir: &Path) -> Result<PathBuf> {
    let input = dir.join(source.file);
    let built = input.with_extension("out");
    fs::write(&input, source.text).with_context(|| format!("cannot write {}", input.display()))?;
    output(nvcc().args(flags).arg(&input).arg("-o").arg(&built))?;
    Ok(built)
}

fn load(device: &Device, source: Source, dir: &Path) -> Result<Module> {
    if device.info().kind != DeviceKind::Cuda {
        let ptx = fs::read_to_string(build(source, &PTX_FLAGS, dir)?)?;
        // SAFETY: nvcc has just written it.
        return Ok(unsafe { device.load_ptx(&ptx) }?);
    }
    let cubin = build(source, &FLAGS, dir)?;
    let image = fs::read(&cubin).with_context(|| format!("cannot read {}", cubin.display()))?;
    // SAFETY: nvcc has just written the whole image.
    Ok(unsafe { device.load_cubin(&image) }?)
}

pub(crate) fn nvcc() -> Command {
    Command::new(env::var_os("NVCC").unwrap_or("nvcc".into()))
}

pub(crate) fn output(nvcc: &mut Command) -> Result<String> {
    let output =
        nvcc.output().context("cannot run nvcc; put it on the PATH, or name it in NVCC")?;
    ensure!(output.status.success(), "nvcc failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
