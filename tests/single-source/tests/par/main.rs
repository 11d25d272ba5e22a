//! Parallel iterators and sorts against `std`'s. With no GPU each test runs twice: as native code, and as PTX under
//! all the emulator's checks. The binary needs nothing beside it.
#![deny(unsafe_code)]

mod costs;
mod ends;
mod failures;
mod huge;
mod random_chains;
mod recovery;
mod sorts;

use warpsmith::{Checks, Device, DeviceKind, Result};

warpsmith::compile_kernels!();

/// Runs a test on the GPU, or else on both of the emulator's paths.
fn on_each_path(test: impl Fn(&Device) -> Result<()>) {
    let device = Device::auto().unwrap();
    let devices = match device.info().kind {
        DeviceKind::Emulator => {
            [Checks::NONE, Checks::ALL].map(|checks| Device::emulator(checks).unwrap()).to_vec()
        }
        _ => vec![device],
    };
    devices.iter().try_for_each(test).unwrap();
}

/// A length that fills the device, so that each thread takes several elements. It is odd.
fn long(device: &Device) -> usize {
    device.info().multiprocessors as usize * 4096 + 1235
}

fn random<T>(len: usize, draw: impl Fn(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}
