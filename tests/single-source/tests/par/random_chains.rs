//! Chains whose stages, data, lengths and alignments are drawn from a seed.
//!
//! A chain's type is fixed when it is compiled, so each stage here is a closure that does what its [`Step`] says.

use fastrand::Rng;
use warpsmith::par::{Chain, ParIter};
use warpsmith::prelude::*;

use crate::{long, on_each_path};

#[derive(Clone, Copy, Debug)]
enum Step {
    Keep,
    Add(u32),
    Times(u32),
    Rotate(u32),
    /// Drops a value unless its low bits are below a limit.
    Below(u8),
}

impl Step {
    fn random(rng: &mut Rng) -> Self {
        let limit = [0, 3, 128, 250][rng.usize(..4)];
        let steps = [
            Self::Keep,
            Self::Add(rng.u32(..)),
            Self::Times(rng.u32(..) | 1),
            Self::Rotate(rng.u32(..32)),
            Self::Below(limit),
        ];
        steps[rng.usize(..steps.len())]
    }

    fn apply(self, x: u32) -> Option<u32> {
        match self {
            Self::Keep => Some(x),
            Self::Add(y) => Some(x.wrapping_add(y)),
            Self::Times(y) => Some(x.wrapping_mul(y)),
            Self::Rotate(by) => Some(x.rotate_left(by)),
            Self::Below(limit) => ((x as u8) < limit).then_some(x),
        }
    }
}

struct Case<'a> {
    seed: u64,
    steps: [Step; 3],
    host: (&'a [u32], &'a [u8]),
    device: (Slice<'a, u32>, Slice<'a, u8>),
}

/// The same adaptors for `std`'s iterators and for ours.
macro_rules! indexed {
    ($case:expr, $side:ident, $iter:ident) => {{
        let step = $case.steps[0];
        let pairs = $case.$side.0.$iter().zip($case.$side.1.$iter().copied()).enumerate();
        pairs.map(move |(i, (&a, b))| step.apply(a ^ u32::from(b)).unwrap_or(i as u32))
    }};
}

macro_rules! filtered {
    ($case:expr, $side:ident, $iter:ident) => {{
        let [_, test, last] = $case.steps;
        indexed!($case, $side, $iter)
            .filter(move |&x| test.apply(x).is_some())
            .filter_map(move |x| last.apply(x))
    }};
}

fn each_case(test: impl Fn(&Case<'_>) -> warpsmith::Result<()>) {
    on_each_path(|device| {
        let lens = [0, 1, 33, 257, 9001, long(device), long(device) + 4096 - 1235];
        (0..10).try_for_each(|seed| {
            let mut rng = Rng::with_seed(seed);
            let len = lens
                .get(seed as usize)
                .copied()
                .unwrap_or_else(|| rng.usize(..long(device) * 3 / 2));
            // The two longest start aligned, so that they take the wide accesses.
            let [a, b] = [(); 2].map(|()| if matches!(seed, 5 | 6) { 0 } else { rng.usize(..5) });
            let words = Vec::from_iter((0..a + len).map(|_| rng.u32(..)));
            let bytes = Vec::from_iter((0..b + len).map(|_| rng.u8(..)));
            let buffers = (device.upload(&words)?, device.upload(&bytes)?);
            let steps = [(); 3].map(|()| Step::random(&mut rng));
            test(&Case {
                seed,
                steps,
                host: (&words[a..], &bytes[b..]),
                device: (buffers.0.slice(a..)?, buffers.1.slice(b..)?),
            })
        })
    });
}

/// Composes the maps `x -> a x + b`, in which order matters.
fn compose((a, b): (u32, u32), (c, d): (u32, u32)) -> (u32, u32) {
    (c.wrapping_mul(a), c.wrapping_mul(b).wrapping_add(d))
}

fn as_map(x: u32) -> (u32, u32) {
    (x | 1, x >> 3)
}

/// A function can take any chain.
fn total(items: ParIter<impl Chain<Item = u32>>) -> warpsmith::Result<u64> {
    items.map(u64::from).sum()
}

#[test]
fn collect_keeps_the_order() {
    each_case(|case| {
        let all: Vec<_> = indexed!(case, device, par_iter).collect()?;
        assert!(all.into_iter().eq(indexed!(case, host, iter)), "{}", case.seed);
        let kept: Buffer<_> = filtered!(case, device, par_iter).collect()?;
        assert!(kept.to_vec()?.into_iter().eq(filtered!(case, host, iter)), "{}", case.seed);
        Ok(())
    });
}

#[test]
fn reductions_agree() {
    each_case(|case| {
        let found = (
            total(filtered!(case, device, par_iter))?,
            filtered!(case, device, par_iter).map(as_map).reduce(|| (1, 0), compose)?,
            filtered!(case, device, par_iter).min_by_key(|x| x >> 28)?,
            indexed!(case, device, par_iter).position_first(|x| x % 4099 == 7)?,
        );
        let expected = (
            filtered!(case, host, iter).map(u64::from).sum(),
            filtered!(case, host, iter).map(as_map).fold((1, 0), compose),
            filtered!(case, host, iter).min_by_key(|x| x >> 28),
            indexed!(case, host, iter).position(|x| x % 4099 == 7),
        );
        assert_eq!(found, expected, "{}", case.seed);
        Ok(())
    });
}

#[test]
fn scans_agree() {
    each_case(|case| {
        let found =
            indexed!(case, device, par_iter).map(as_map).exclusive_scan(|| (1, 0), compose)?;
        let before = |total: &mut _, map| Some(std::mem::replace(total, compose(*total, map)));
        let expected = indexed!(case, host, iter).map(as_map).scan((1, 0), before);
        assert!(found.to_vec()?.into_iter().eq(expected), "{}", case.seed);
        Ok(())
    });
}

#[test]
fn runs_of_equal_keys_agree() {
    each_case(|case| {
        // Some seeds have runs of a few items, and others runs that cross tiles.
        let rarity = [2, 9000][case.seed as usize % 2];
        let keyed = move |x: u32| (x.is_multiple_of(rarity), as_map(x));
        let found = filtered!(case, device, par_iter).map(keyed).reduce_by_key(compose)?;
        let pairs = Vec::from_iter(filtered!(case, host, iter).map(keyed));
        let runs = pairs.chunk_by(|a, b| a.0 == b.0);
        let expected = runs.map(|run| (run[0].0, run.iter().map(|it| it.1).fold((1, 0), compose)));
        assert!(found.to_vec()?.into_iter().eq(expected), "{}", case.seed);
        Ok(())
    });
}
