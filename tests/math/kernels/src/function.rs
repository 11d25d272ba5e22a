use warpsmith_device::Float;

macro_rules! functions {
    ([$x:ident, $y:ident, $z:ident] $($name:ident = $method:ident($($arg:expr),*) $(.$part:tt)?;)*) => {
        /// A method of `Float`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(missing_docs, reason = "named after the methods")]
        pub enum Function {
            $($name,)*
        }

        impl Function {
            /// Each is at the index `function as usize`.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The method's name.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => concat!(stringify!($method) $(, ".", stringify!($part))?),)*
                }
            }

            /// Whether the method takes nothing but `self`.
            pub fn is_unary(self) -> bool {
                match self {
                    $(Self::$name => stringify!($($arg)*).is_empty(),)*
                }
            }

            /// Calls the method with as many of the arguments as it takes.
            #[inline(always)]
            pub fn apply<T: Float + Into<f64>>(self, [$x, $y, $z]: [T; 3]) -> T {
                match self {
                    $(Self::$name => Float::$method($x $(, $arg)*) $(.$part)?,)*
                }
            }
        }
    };
}

functions! {
    [x, y, z]
    Floor = floor();
    Ceil = ceil();
    Round = round();
    RoundTiesEven = round_ties_even();
    Trunc = trunc();
    Fract = fract();
    MulAdd = mul_add(y, z);
    DivEuclid = div_euclid(y);
    RemEuclid = rem_euclid(y);
    Powi = powi(y.into() as i32);
    Sqrt = sqrt();
    Rsqrt = rsqrt();
    Cbrt = cbrt();
    Hypot = hypot(y);
    Powf = powf(y);
    Exp = exp();
    Exp2 = exp2();
    ExpM1 = exp_m1();
    Ln = ln();
    Ln1p = ln_1p();
    Log = log(y);
    Log2 = log2();
    Log10 = log10();
    Sin = sin();
    Cos = cos();
    PairedSin = sin_cos().0;
    PairedCos = sin_cos().1;
    Tan = tan();
    Asin = asin();
    Acos = acos();
    Atan = atan();
    Atan2 = atan2(y);
    Sinh = sinh();
    Cosh = cosh();
    Tanh = tanh();
    Asinh = asinh();
    Acosh = acosh();
    Atanh = atanh();
    Erf = erf();
    Erfc = erfc();
}
