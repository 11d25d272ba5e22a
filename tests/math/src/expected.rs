//! What each function should give, and how closely.

use math_kernels::Function::{self, *};

use crate::Real;

/// The most floats that a result may be from the correctly rounded one.
#[derive(Clone, Copy, Debug)]
pub struct Bound(pub u32);

impl Bound {
    /// Whether an error is small enough. The correctly rounded result itself is up to 0.5 off.
    pub fn allows(self, error: f64) -> bool {
        error <= f64::from(self.0) + 0.5
    }
}

/// The bound in CUDA's programming guide. CUDA has no `log` with a base, so that bound is ours.
pub fn bound<T: Real>(function: Function) -> Bound {
    let (single, double) = match function {
        Floor | Ceil | Round | RoundTiesEven | Trunc | Fract => (0, 0),
        MulAdd | DivEuclid | RemEuclid | Powi | Sqrt => (0, 0),
        Cbrt | ExpM1 | Ln | Ln1p | Log2 => (1, 1),
        Rsqrt | Exp | Exp2 | Log10 | Cosh | Tanh => (2, 1),
        Sin | Cos | PairedSin | PairedCos | Asin | Acos | Atan | Erf => (2, 2),
        Hypot | Atan2 | Sinh | Atanh => (3, 2),
        Asinh => (3, 3),
        Tan | Powf => (4, 2),
        Acosh => (4, 3),
        Log => (4, 4),
        Erfc => (4, 5),
    };
    Bound(if size_of::<T>() == 4 { single } else { double })
}

/// `std`'s result. The `libm` crate stands in where `std` has no method, or only a naive formula.
pub fn native(function: Function, row: [f64; 3]) -> f64 {
    let [x, y, _] = row;
    match function {
        Rsqrt => x.sqrt().recip(),
        Cbrt => x.cbrt(),
        Hypot => x.hypot(y),
        Powf => x.powf(y),
        Exp => x.exp(),
        Exp2 => x.exp2(),
        ExpM1 => x.exp_m1(),
        Ln => x.ln(),
        Ln1p => x.ln_1p(),
        Log => x.log(y),
        Log2 => x.log2(),
        Log10 => x.log10(),
        Sin | PairedSin => x.sin(),
        Cos | PairedCos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Atan2 => x.atan2(y),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Asinh => libm::asinh(x),
        Acosh if x < 1.0 => f64::NAN,
        Acosh => libm::acosh(x),
        Atanh => libm::atanh(x),
        Erf => libm::erf(x),
        Erfc => libm::erfc(x),
        _ => f64::exact(function, row).expect("the rest are exact"),
    }
}
