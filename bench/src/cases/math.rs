//! Kernels that call the math library.

use std::f64::consts::SQRT_2;

use anyhow::Result;
use warpsmith::{Buffer, RawArg as Arg};

use super::{count, int, uniform};
use crate::check::Value;
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;

// The C library's, since `std` has none that is stable.
unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
}

pub(super) fn black_scholes(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, rate, volatility) = (rig.size(1 << 26, 1003), 0.02_f32, 0.3_f32);
    let host =
        [uniform(n, [5.0, 30.0], 1), uniform(n, [1.0, 100.0], 2), uniform(n, [0.25, 10.0], 3)];
    let [spots, strikes, years] = host.each_ref().map(|values| rig.device.upload(values));
    let (spots, strikes, years) = (spots?, strikes?, years?);
    let kernel = rig.kernels.load()?.get(bench_kernels::black_scholes::black_scholes)?;
    Contest {
        size: format!("{} options", count(n)),
        work: Work::Bytes(16 * n),
        len: n,
        start: Start::Poison,
        expected: &|i| {
            let [spot, strike, years] = host.each_ref().map(|values| f64::from(values[i]));
            let (rate, deviation) = (f64::from(rate), f64::from(volatility) * years.sqrt());
            let d = ((spot / strike).ln() + rate * years) / deviation + deviation / 2.0;
            let cdf = |x| (1.0 + erf(x / SQRT_2)) / 2.0;
            spot * cdf(d) - strike * (-rate * years).exp() * cdf(d - deviation)
        },
        tolerance: 5e-5,
        registers: kernel.usual_registers(),
        rust: &|calls| {
            kernel.cover(n).block(256).launch(&spots, &strikes, &years, rate, volatility, calls)
        },
        symbol: "black_scholes",
        twin: &|twin, calls| {
            let (len, calls) = (int(n), Arg::output::<f32>(calls));
            let [spots, strikes, years] = [&spots, &strikes, &years].map(Arg::input);
            let [rate, volatility] = [&rate, &volatility].map(Arg::value);
            let args = [spots, strikes, years, rate, volatility, calls, Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and each buffer has `n` elements.
            unsafe { twin.cover(n).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn math_loop_f32(rig: &Rig) -> Result<Option<Outcome>> {
    let kernel = rig.math.load()?.get(math_kernels::math_loop::<f32>)?;
    math_loop::<f32>(rig, "math_loop_f32", 1e-5, kernel.usual_registers(), |input, steps, out| {
        kernel.cover(input.len()).block(256).launch(input, steps, out)
    })
}

pub(super) fn math_loop_f64(rig: &Rig) -> Result<Option<Outcome>> {
    let kernel = rig.math.load()?.get(math_kernels::math_loop::<f64>)?;
    math_loop::<f64>(rig, "math_loop_f64", 1e-13, kernel.usual_registers(), |input, steps, out| {
        kernel.cover(input.len()).block(256).launch(input, steps, out)
    })
}

fn math_loop<T: Value + From<f32>>(
    rig: &Rig,
    symbol: &str,
    tolerance: f64,
    registers: Option<u32>,
    rust: impl Fn(&Buffer<T>, u32, &mut Buffer<T>) -> warpsmith::Result<()>,
) -> Result<Option<Outcome>> {
    let (n, steps) = rig.size((1 << 22, 100_u32), (300, 3));
    let host: Vec<_> = uniform(n, [0.0, 10.0], 1).into_iter().map(T::from).collect();
    let input = rig.device.upload(&host)?;
    let step = |x: f64, _| x.sin() + (-x).exp() + (x + 2.0).ln();
    Contest {
        size: format!("{}, {steps} steps", count(n)),
        work: Work::Unknown,
        len: n,
        start: Start::Poison,
        expected: &|i| (0..steps).fold(host[i].into(), step),
        tolerance,
        registers,
        rust: &|out| rust(&input, steps, out),
        symbol,
        twin: &|twin, out| {
            let len = int(n);
            let args = [Arg::input(&input), Arg::value(&steps), Arg::output(out), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and each buffer has `n` elements.
            unsafe { twin.cover(n).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}
