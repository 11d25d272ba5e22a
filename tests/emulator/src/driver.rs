//! Runs forms through the driver API, on a GPU or on the emulator.

use crate::form::{self, Case, Form};
use anyhow::{Context, Result, ensure};
use cudarc::driver::result::{self, module};
use cudarc::driver::sys::*;
use std::ffi::{CString, c_void};
use std::ptr;

const THREADS: usize = 256;
/// Enough for the recursion of kernels compiled with `-G`.
const STACK_BYTES: usize = 4096;

/// A context, which is current on the thread that made it.
pub struct Driver {
    context: CUcontext,
    /// The device and the driver's CUDA version.
    pub description: String,
}

/// The buffer lasts as long as the context, unless it is freed.
pub(crate) fn upload<T: Copy>(values: &[T]) -> Result<u64> {
    // SAFETY: the new buffer has the size of `values`.
    unsafe {
        let address = result::malloc_sync(size_of_val(values))?;
        result::memcpy_htod_sync(address, values)?;
        Ok(address)
    }
}

impl Driver {
    /// NVIDIA's driver, and never the emulator.
    pub fn gpu() -> Result<Self> {
        Self::open(false)
    }

    /// `warpsmith-libcuda`, which cargo has built beside this program.
    pub fn emulator() -> Result<Self> {
        let program = std::env::current_exe()?;
        let paths = ["libcuda.so", "deps/libcuda.so"].map(|name| program.with_file_name(name));
        let path = paths.iter().rfind(|path| path.exists()).context("libcuda.so is not built")?;
        // SAFETY: it has no initialisers. `cudarc` then finds it by its soname.
        std::mem::forget(unsafe { libloading::Library::new(path) }?);
        Self::open(true)
    }

    fn open(emulated: bool) -> Result<Self> {
        // SAFETY: the driver's initialisers are safe to run.
        ensure!(unsafe { is_culib_present() }, "there is no CUDA driver");
        result::init()?;
        let name = result::device::get_name(0)?;
        ensure!(
            name.contains("emulator") == emulated,
            "the device is `{name}`: check LD_LIBRARY_PATH"
        );
        let (mut context, mut version) = (ptr::null_mut(), 0);
        // SAFETY: the pointers are to locals.
        unsafe {
            cuDriverGetVersion(&mut version).result()?;
            cuCtxCreate_v2(&mut context, 0, 0).result()?;
            cuCtxSetLimit(CUlimit::CU_LIMIT_STACK_SIZE, STACK_BYTES).result()?;
        }
        Ok(Self {
            context,
            description: format!("{name}, CUDA {}.{}", version / 1000, version % 1000 / 10),
        })
    }

    /// The PTX of one of the [`batches`](crate::batches).
    pub fn ptx(batch: &[Form]) -> String {
        form::module(batch).0
    }

    /// The packed results of each form in one of the [`batches`](crate::batches).
    pub fn run(&self, batch: &[Form]) -> Result<Vec<Vec<u8>>> {
        let (ptx, names) = form::module(batch);
        let cases: Vec<_> = batch.iter().map(Form::cases).collect();
        let mut all: Vec<Case> = cases.concat();
        let (bytes, image) = (size_of_val(&all[..]), CString::new(ptx)?);
        // SAFETY: every kernel takes these parameters, or the first two, and keeps to its cases.
        unsafe {
            let loaded = module::load_data(image.as_ptr().cast())?;
            let (input, output, mut offset) = (upload(&all)?, result::malloc_sync(bytes)?, 0);
            result::memset_d8_sync(output, 0, bytes)?;
            for ((form, name), cases) in batch.iter().zip(names).zip(&cases) {
                let texture = form.texture.map_or(Ok(0), |texture| texture.create())?;
                let values = [input + offset, output + offset, texture];
                let mut params = values.each_ref().map(|value| ptr::from_ref(value) as *mut c_void);
                let kernel = module::get_function(loaded, CString::new(name)?)?;
                let (grid, block) =
                    (((cases.len() / THREADS) as u32, 1, 1), (THREADS as u32, 1, 1));
                result::launch_kernel(kernel, grid, block, 0, ptr::null_mut(), &mut params)?;
                offset += size_of_val(&cases[..]) as u64;
            }
            result::memcpy_dtoh_sync(&mut all, output)?;
            result::free_sync(input).and(result::free_sync(output)).and(module::unload(loaded))?;
        }
        let mut rest = &all[..];
        let pack = |(form, cases): (&Form, &std::sync::Arc<[Case]>)| {
            form.pack(rest.split_off(..cases.len()).unwrap_or_default())
        };
        Ok(batch.iter().zip(&cases).map(pack).collect())
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: `open` made it.
        unsafe { cuCtxDestroy_v2(self.context) };
    }
}
