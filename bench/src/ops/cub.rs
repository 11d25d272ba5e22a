//! CUB's algorithms, which the machine's own nvcc compiles into shared libraries.

use std::ffi::{c_int, c_void};
use std::{fs, ptr, thread};

use anyhow::{Context, Result, anyhow, ensure};
use libloading::Library;
use warpsmith::{Buffer, Pod};

use super::Arena;
use crate::twins::{nvcc, output};

type Run = unsafe extern "C" fn(
    *mut u8,
    &mut usize,
    *const c_void,
    *mut c_void,
    c_int,
    *mut c_void,
) -> c_int;

pub(super) struct Cub {
    /// With its version.
    pub(super) name: String,
    run: Run,
}

impl Cub {
    /// Compiles several at once.
    pub(super) fn compile_all<const N: usize>(algorithms: [&'static str; N]) -> [Result<Self>; N] {
        let jobs = algorithms.map(|name| thread::spawn(|| Self::compile(name)));
        jobs.map(|job| job.join().map_err(|_| anyhow!("a thread panicked"))?)
    }

    /// `algorithm` is one of the macros of `peers/cub.cu`. The library lasts as long as the process.
    fn compile(algorithm: &str) -> Result<Self> {
        let dir = tempfile::tempdir().context("cannot make a folder for nvcc")?;
        let [source, library] = ["cub.cu", "cub.so"].map(|name| dir.path().join(name));
        fs::write(&source, include_str!("../../peers/cub.cu"))
            .context("cannot write CUB's source")?;
        let flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-D", algorithm];
        output(nvcc().args(flags).arg(source).arg("-o").arg(&library))?;
        // SAFETY: the library is that source, whose functions have these signatures.
        unsafe {
            let library = Box::leak(Box::new(Library::new(&library)?));
            let version = library.get::<unsafe extern "C" fn() -> c_int>("version")?();
            let library_name = if algorithm.starts_with("THRUST") { "Thrust" } else { "CUB" };
            let name = format!("{library_name} {}.{}", version / 100_000, version / 100 % 1000);
            Ok(Self { name, run: *library.get("run")? })
        }
    }

    /// Allocates the scratch memory, and returns what queues one run.
    ///
    /// # Safety
    /// The buffers must have the types that the algorithm takes, and `to` room for its result.
    pub(super) unsafe fn bind<'a, T: Pod, U: Pod>(
        &'a self,
        arena: &'a Arena,
        from: &'a Buffer<T>,
        to: &'a mut Buffer<U>,
    ) -> Result<impl FnMut() -> Result<()>> {
        let (len, mut bytes) = (from.len().try_into()?, 0);
        let mut run = move |scratch: Option<&mut Buffer<u8>>| {
            let status = arena.stream().lend(|loan| {
                let scratch = scratch.map_or(Ok(ptr::null_mut()), |scratch| loan.write(scratch))?;
                let (from, to) = (loan.read(from)?.cast(), loan.write(&mut *to)?.cast());
                // SAFETY: the caller's promise, and the scratch memory is none or has `bytes`.
                Ok(unsafe { (self.run)(scratch, &mut bytes, from, to, len, loan.stream()) })
            })?;
            ensure!(status == 0, "CUB failed with error {status}");
            Ok(bytes)
        };
        let mut scratch = arena.device.zeros(run(None)?.max(1))?;
        Ok(move || run(Some(&mut scratch)).map(drop))
    }
}
