//! Single instructions of the GPU, under names that are the same for both widths.

pub(super) use crate::sys::{
    cos, ex2, ex2_subnormal, is_fast_math, lg2, rcp, rcp_double, root, rsqrt, rsqrt_double,
    rsqrt_subnormal, sin,
};

pub(super) mod single {
    pub(in crate::math) use crate::sys::{
        ceil_f32 as ceil, floor_f32 as floor, mul_add_f32 as mul_add,
        round_ties_even_f32 as round_ties_even, sqrt_f32 as sqrt, trunc_f32 as trunc,
    };
}

pub(super) mod double {
    pub(in crate::math) use crate::sys::{
        ceil_f64 as ceil, floor_f64 as floor, mul_add_f64 as mul_add,
        round_ties_even_f64 as round_ties_even, sqrt_f64 as sqrt, trunc_f64 as trunc,
    };
}
