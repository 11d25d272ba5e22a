use conformance::open;
use test_kernels::halves::*;
use warpsmith::Result;
use warpsmith::gpu::mma::Pair;
use warpsmith::gpu::{bf16, bf16x2, f16, f16x2};

/// The number nearest to `exact + tiny`, by a search of the neighbours of `guess`. A sum of a product and a
/// third number may not fit an `f64`, so `tiny` has what is left over.
fn nearest(guess: u16, value: impl Fn(u16) -> f64, exact: f64, tiny: f64) -> f64 {
    let candidates = [guess.wrapping_sub(1), guess, guess.wrapping_add(1)].into_iter();
    let distance = |bits: u16| {
        let gap = exact - value(bits);
        (gap.abs(), if gap == 0.0 { 0.0 } else { tiny * gap.signum() }, bits & 1)
    };
    let finite = candidates.filter(|&bits| value(bits).is_finite());
    finite.min_by(|&a, &b| distance(a).partial_cmp(&distance(b)).unwrap()).map_or(exact, &value)
}

macro_rules! tests {
    ($($name:ident: $type:ident, $atomics:ident: $pair:ident;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            let (device, kernels) = open()?;
            let pair = |a: f32, b: f32| Pair::<$type>::round([a, b]);
            let mut operands = crate::random_values::<[Pair<$type>; 3]>(4000);
            // The product is halfway between two numbers, and only the tiny addend decides.
            let (odd, tiny) = (1.0 + $type::EPSILON.to_f32(), $type::MIN_POSITIVE_SUBNORMAL.to_f32());
            operands.push([pair(odd, odd), pair(1.5, 1.5), pair(tiny, -tiny)]);
            operands.push([pair(0.0, -0.0), pair(-1.0, f32::INFINITY), pair(-0.0, 1.0)]);
            let (input, count) = (device.upload(&operands)?, operands.len());
            let (mut old, mut new) = (device.uninit(count)?, device.uninit(count)?);
            kernels.get(old::arithmetic::<$type>)?.cover(count).launch(&input, &mut old)?;
            kernels.get(new::arithmetic::<$type>)?.cover(count).launch(&input, &mut new)?;

            let expected = |[a, b, c]: [$type; 3]| {
                let (product, addend) = (a.to_f64() * b.to_f64(), c.to_f64());
                let (sum, larger) = (product + addend, product.abs() >= addend.abs());
                let lost = if larger { addend - (sum - product) } else { product - (sum - addend) };
                let fused = match $type::from_f64(sum) {
                    guess if guess.is_finite() && sum != 0.0 => {
                        let value = |bits| $type::from_bits(bits).to_f64();
                        $type::from_f64(nearest(guess.to_bits(), value, sum, lost))
                    }
                    guess => guess,
                };
                let extreme = |pick: fn(f32, f32) -> f32| $type::from_f32(pick(a.into(), b.into()));
                let negative = $type::from_bits(a.to_bits() | 0x8000);
                [a + b, a - b, a * b, fused, negative, extreme(f32::min), extreme(f32::max), $type::from_f32(c.to_f32() / 3.0)]
            };
            let on_host = Vec::from_iter(operands.iter().copied().map(operations));
            for results in [old.to_vec()?, new.to_vec()?, on_host] {
                for ((operands, results), side) in operands.iter().zip(results).flat_map(|it| [(it, 0), (it, 1)]) {
                    let operands = operands.map(|pair| pair.get()[side]);
                    for (index, (got, wanted)) in results.iter().zip(expected(operands)).enumerate() {
                        // The least of two zeros may be either, and so may the least of a signalling NaN.
                        let (got, is_extreme) = (got.get()[side], matches!(index, 5 | 6));
                        let is_same = got.to_bits() == wanted.to_bits() || (got.is_nan() && wanted.is_nan());
                        assert!(is_same || (is_extreme && got == wanted), "{index} of {operands:?}: {got} for {wanted}");
                    }
                }
            }
            Ok(())
        }

        #[test]
        fn $atomics() -> Result<()> {
            let (device, kernels) = open()?;
            // Every partial sum is exact, so the order does not matter.
            let numbers = Vec::from_iter((0..70).map(|i| (i % 5 - 1) as f32));
            let totals = [70.0, -70.0, -1.0, 3.0];
            macro_rules! check {
                ($element:ty, $module:ident, $make:expr) => {
                    let values = Vec::from_iter(numbers.iter().copied().map($make));
                    let (mut sums, mut olds) = (device.zeros::<$element>(5)?, device.zeros(70)?);
                    let kernel = kernels.get($module::atomics::<$element>)?;
                    kernel.cover(70).block(32).launch(&device.upload(&values)?, &mut sums, &mut olds)?;
                    let sums = sums.to_vec()?;
                    assert_eq!(sums[..4], totals.map($make));
                    let swapped = olds.to_vec()?.into_iter().fold(sums[4], |sum, old| sum + old);
                    assert_eq!(swapped, $make(70.0));
                };
            }
            check!($type, old, $type::from_f32);
            check!($type, new, $type::from_f32);
            check!($pair, old, |x: f32| Pair::round([x, 2.0 * x]));
            check!($pair, new, |x: f32| Pair::round([x, 2.0 * x]));
            Ok(())
        }
    )*};
}
tests! {
    pairs_of_f16_round_once: f16, atomics_of_f16_lose_no_update: f16x2;
    pairs_of_bf16_round_once: bf16, atomics_of_bf16_lose_no_update: bf16x2;
}
