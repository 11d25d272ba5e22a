//! Accurate math functions, division and square roots.

use core::f32::consts::FRAC_1_SQRT_2;

use warpsmith_device::{Disjoint, Float, kernel};

fn normal_cdf(x: f32) -> f32 {
    0.5 + 0.5 * Float::erf(x * FRAC_1_SQRT_2)
}

/// The prices of European call options.
#[kernel(fma)]
pub fn black_scholes(
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    rate: f32,
    volatility: f32,
    calls: Disjoint<f32>,
) {
    for (i, call) in calls {
        let (spot, strike, years) = (spots[i], strikes[i], years[i]);
        let deviation = volatility * Float::sqrt(years);
        let drift = (rate + 0.5 * volatility * volatility) * years;
        let d = (Float::ln(spot / strike) + drift) / deviation;
        let discounted = strike * Float::exp(-rate * years);
        *call = spot * normal_cdf(d) - discounted * normal_cdf(d - deviation);
    }
}
