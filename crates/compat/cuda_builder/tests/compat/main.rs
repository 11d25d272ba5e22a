//! `cuda_builder` and `cuda_std` together. Kernels run on the device that `WARPSMITH_DEVICE` names.

mod host;
mod kernels;
mod options;

use std::fs;
use std::sync::LazyLock;

use cuda_builder::CudaBuilder;
use warpsmith::{Device, Module, Pod, RawArg};

fn builder() -> CudaBuilder {
    CudaBuilder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels"))
}

fn ptx(builder: CudaBuilder) -> String {
    let dir = tempfile::tempdir().unwrap();
    fs::read_to_string(builder.copy_to(dir.path().join("out.ptx")).build().unwrap()).unwrap()
}

static USUAL: LazyLock<String> = LazyLock::new(|| ptx(builder()));

struct Gpu(Module);

impl Gpu {
    fn new(ptx: &str) -> Self {
        // SAFETY: the builder wrote it.
        Self(unsafe { Device::auto().unwrap().load_ptx(ptx) }.unwrap())
    }

    fn upload<T: Pod>(&self, values: &[T]) -> warpsmith::Buffer<T> {
        self.0.device().upload(values).unwrap()
    }

    /// Runs one block, with a buffer of `len` zeros as its last argument, and returns that.
    fn run<T: Pod>(&self, name: &str, threads: u32, args: Vec<RawArg>, len: usize) -> Vec<T> {
        let mut out = self.0.device().zeros(len).unwrap();
        let args: Vec<_> = args.into_iter().chain([RawArg::output(&mut out)]).collect();
        // SAFETY: each test passes what its kernel takes.
        unsafe { self.0.get_raw(name).unwrap().grid(1).block(threads).launch(&args, 0) }.unwrap();
        drop(args);
        out.to_vec().unwrap()
    }
}
