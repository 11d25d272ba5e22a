//! One suite for the emulator and the GPU. The binary needs nothing beside it, so it can be copied
//! to a machine that has a GPU and no Rust.

mod agreement;
mod atomics;
mod collectives;
mod debug;
mod early_loads;
mod entries;
mod fitted;
mod floats;
mod heap;
mod large;
mod layouts;
mod locals;
mod loops;
mod naming;
mod operands;
mod panics;
mod params;
mod printing;
mod raw;
mod shared;
mod small_atomics;
mod statics;
mod stored;
mod streams;
mod tensor;
mod textures;
mod uniform;
mod views;

/// The same words on every run.
fn random(count: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(7);
    (0..count).map(|_| rng.u32(..)).collect()
}

/// Values of any type, with random bytes.
fn random_values<T: bytemuck::Pod>(count: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); count];
    fastrand::Rng::with_seed(7).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

fn bytes<T: bytemuck::Pod>(values: &[T]) -> &[u8] {
    bytemuck::cast_slice(values)
}
