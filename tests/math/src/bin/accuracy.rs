//! Measures the worst error of each float method on a device, and prints a table.

use anyhow::{Result, ensure};
use clap::Parser;
use math_kernels::{Worst, sweep};
use math_tests::{Function, Gpu, Real, bound, edges, samples, worst};

/// Measures the worst error of each float method, on the device that WARPSMITH_DEVICE names.
#[derive(Parser)]
struct Args {
    /// The methods to measure; all by default.
    methods: Vec<String>,
    /// Try every Nth f32 on the one-argument methods.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    stride: u32,
    /// Samples for each f64 method. An f32 method of several arguments gets 50 times as many.
    #[arg(long, value_name = "N", default_value_t = 50_000)]
    samples: u32,
}

/// An error in ulps, and the arguments that gave it.
type Finding = (f64, String);

fn sampled<T: Real>(gpu: &Gpu, function: Function, count: usize) -> Result<Finding> {
    let rows = [edges::<T>(function), samples(function, count)].concat();
    let results = gpu.run(function, false, &rows)?;
    let (error, [x, y, _]) = worst(function, &rows, &results).expect("there are edges");
    Ok((error, if function.is_unary() { format!("{x:e}") } else { format!("{x:e}, {y:e}") }))
}

fn swept(gpu: &Gpu, function: Function, stride: u32) -> Result<Finding> {
    let threads = ((1 << 20) / stride as usize).max(256);
    let mut out = gpu.device.zeros::<Worst>(threads)?;
    let kernel = gpu.module.get(sweep)?;
    kernel.cover(threads).launch(function as usize, u64::from(stride), threads as u64, &mut out)?;
    let found = out.to_vec()?.into_iter().max_by(|a, b| a.error.total_cmp(&b.error));
    let Worst { error, x } = found.expect("there are threads");
    Ok((error.into(), format!("{x:e}")))
}

fn main() -> Result<()> {
    let Args { methods, stride, samples } = Args::parse();
    let names: Vec<_> = Function::ALL.iter().map(|function| function.name()).collect();
    for method in &methods {
        ensure!(names.contains(&method.as_str()), "no method `{method}`; use {}", names.join(", "));
    }
    let gpu = Gpu::open()?;
    println!("{}\n", gpu.device.info().name);
    println!("| Method | `f32` | Bound | At | `f64` | Bound | At |\n|---|---|---|---|---|---|---|");
    let mut failed = Vec::new();
    for &function in Function::ALL {
        let name = function.name();
        if !methods.is_empty() && !methods.iter().any(|method| method == name) {
            continue;
        }
        let single = if function.is_unary() {
            swept(&gpu, function, stride)?
        } else {
            sampled::<f32>(&gpu, function, 50 * samples as usize)?
        };
        let double = sampled::<f64>(&gpu, function, samples as usize)?;
        print!("| `{name}` |");
        for (ty, (error, at), bound) in
            [("f32", single, bound::<f32>(function)), ("f64", double, bound::<f64>(function))]
        {
            print!(" {error:.2} | {} | {at} |", bound.0);
            if !bound.allows(error) {
                failed.push(format!("{ty}::{name}"));
            }
        }
        println!();
    }
    ensure!(failed.is_empty(), "beyond their bounds: {}", failed.join(", "));
    Ok(())
}
