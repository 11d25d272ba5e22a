//! Launches `vec_add` from the PTX file with the real `cust`, and nothing of Warpsmith's.
//!
//! ```sh
//! cargo xtask build
//! cargo run --manifest-path examples/cust-launch/Cargo.toml -- target/ptx/gpu_kernels.ptx
//! ```
//!
//! `cust` builds only with a CUDA toolkit, or with `CUDA_LIBRARY_PATH` naming a folder that has
//! `lib64/libcuda.so`.

use std::error::Error;

use cust::prelude::*;

const LEN: usize = 1_000_003;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: cust-launch FILE.ptx")?;
    let _context = cust::quick_init()?;
    let module = Module::from_ptx(std::fs::read_to_string(path)?, &[])?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;

    let left: Vec<f32> = (0..LEN).map(|i| i as f32 / 7.0).collect();
    let right: Vec<f32> = (0..LEN).map(|i| (i as f32).sqrt()).collect();
    let (a, b) = (DeviceBuffer::from_slice(&left)?, DeviceBuffer::from_slice(&right)?);
    let c = DeviceBuffer::from_slice(&vec![f32::NAN; LEN])?;
    // SAFETY: each of the kernel's three slices is a pointer and a length, and `c` is not an input.
    unsafe {
        launch!(module.vec_add<<<LEN.div_ceil(256) as u32, 256, 0, stream>>>(
            a.as_device_ptr(), a.len(), b.as_device_ptr(), b.len(), c.as_device_ptr(), c.len()
        ))?;
    }
    stream.synchronize()?;

    if !c.as_host_vec()?.into_iter().eq(left.iter().zip(&right).map(|(a, b)| a + b)) {
        return Err("the GPU's sums differ from the CPU's".into());
    }
    println!("cust added {LEN} elements: PASSED");
    Ok(())
}
