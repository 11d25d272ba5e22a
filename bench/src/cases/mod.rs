//! The rows of the table. Each case makes its inputs, and says how to launch and check both sides.

mod arithmetic;
mod collective;
mod image;
mod math;
mod matmul;
mod streaming;

use anyhow::Result;

use crate::contest::Outcome;
use crate::rig::Rig;
use crate::twins::Source;

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) twin: Source,
    pub(crate) run: fn(&Rig) -> Result<Option<Outcome>>,
}

macro_rules! cases {
    ($($module:ident::$name:ident, $file:literal;)*) => {
        &[$(Case {
            name: stringify!($name),
            twin: Source { file: $file, text: include_str!(concat!("../../twins/", $file)) },
            run: $module::$name,
        }),*]
    };
}

pub(crate) const CASES: &[Case] = cases! {
    streaming::vec_add, "vec_add.cu";
    streaming::saxpy, "saxpy.cu";
    image::transpose, "transpose.cu";
    collective::reduce, "reduce.cu";
    collective::scan, "scan.cu";
    collective::histogram, "histogram.cu";
    image::stencil, "stencil.cu";
    image::blur, "blur.cu";
    matmul::matmul_naive, "matmul_naive.cu";
    matmul::matmul_tiled, "matmul.cu";
    matmul::matmul_registers, "matmul_registers.cu";
    arithmetic::nbody, "nbody.cu";
    math::black_scholes, "black_scholes.cu";
    arithmetic::mandelbrot, "mandelbrot.cu";
    streaming::spmv, "spmv.cu";
    arithmetic::sha256, "sha256.cu";
    math::math_loop_f32, "math_loop.cu";
    math::math_loop_f64, "math_loop.cu";
};

/// Seeded values from `low` up to `high`.
pub(crate) fn uniform(len: usize, [low, high]: [f32; 2], seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| low + (high - low) * random.f32()).collect()
}

/// Seeded random bits.
pub(crate) fn words(len: usize, seed: u64) -> Vec<u32> {
    let mut words = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut words));
    words
}

/// A size as a twin takes it.
pub(crate) fn int(size: usize) -> i32 {
    size.try_into().expect("the cases' sizes fit in an int")
}

/// A length for the table: `2^27` or `1003`.
fn count(len: usize) -> String {
    if len.is_power_of_two() { format!("2^{}", len.ilog2()) } else { len.to_string() }
}

#[test]
fn every_rust_kernel_agrees_with_the_cpu_through_its_fitted_entry() -> Result<()> {
    use anyhow::Context;

    let trap_in_general_entries = |ptx: String| {
        let edit =
            |entry: &str| match entry.lines().next().is_some_and(|name| name.contains("fitted")) {
                true => entry.to_owned(),
                false => entry.replacen("$L__func_begin", "trap;\n$L__func_begin", 1),
            };
        ptx.split(".entry ").map(edit).collect::<Vec<_>>().join(".entry ")
    };
    let rig = Rig::new(warpsmith::Device::auto()?, &[], trap_in_general_entries, None, 0)?;
    CASES.iter().try_for_each(|case| (case.run)(&rig).map(drop).context(case.name))
}
