//! The same source on the emulator's buffers, and on rayon's vectors.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use warpsmith::{Buffer, Device, Result};

use crate::{fraction, random};

/// What each side works on.
pub struct Data<Floats, Words> {
    x: Floats,
    y: Floats,
    keys: Words,
}

/// Ours, on a device.
pub type Ours = Data<Buffer<f32>, Buffer<u32>>;
/// rayon's.
pub type Theirs = Data<Vec<f32>, Vec<u32>>;

/// Makes both, with equal values.
pub fn data(device: &Device, len: usize) -> Result<(Ours, Theirs)> {
    let [x, y] = [0, len].map(|first| Vec::from_iter((first..first + len).map(fraction)));
    let keys = Vec::from_iter((0..len).map(random));
    Ok((
        Data { x: device.upload(&x)?, y: device.upload(&y)?, keys: device.upload(&keys)? },
        Data { x, y, keys },
    ))
}

/// How long a run took, and a number that stands for its result.
pub type Outcome = (Duration, f64);

/// One chain on both sides.
pub struct Row {
    /// What it does.
    pub name: &'static str,
    /// Runs it on the device.
    pub ours: fn(&mut Ours) -> Result<Outcome>,
    /// Runs it on rayon.
    pub theirs: fn(&mut Theirs) -> Outcome,
}

/// A sum that depends on the order of the `values`.
fn digest<T: Into<f64>>(values: Vec<T>) -> f64 {
    values
        .into_iter()
        .zip((1..=97).cycle())
        .map(|(value, weight)| value.into() * f64::from(weight))
        .sum()
}

/// Each row has a chain, and then what makes a number of its result. Ours only adds the `?`.
macro_rules! rows {
    ($($name:literal: |$data:ident| $chain:expr => |$result:pat_param| $(digest of $array:expr)? $(, $number:expr)?;)*) => {
        /// The rows.
        pub static ROWS: &[Row] = &[$(Row {
            name: $name,
            ours: |$data| {
                type Array<T> = Buffer<T>;
                let (start, _): (_, Option<Array<u8>>) = (Instant::now(), None);
                let $result = $chain?;
                Ok((start.elapsed(), $(digest($array.to_vec()?))? $($number)?))
            },
            theirs: |$data| {
                type Array<T> = Vec<T>;
                let (start, _): (_, Option<Array<u8>>) = (Instant::now(), None);
                #[allow(clippy::let_unit_value)]
                let $result = $chain;
                (start.elapsed(), $(digest($array.to_vec()))? $($number)?)
            },
        }),*];
    };
}
rows! {
    "Map and zip, in place": |it| it.y.par_iter_mut().zip(&it.x).for_each(|(y, x)| *y = 0.5 * *y + x) => |()| digest of it.y;
    "Map and zip, then collect": |it| it.x.par_iter().zip(&it.y).map(|(x, y)| 2.0 * x + y).collect::<Array<_>>() => |out| digest of out;
    "Map, then sum of floats": |it| it.x.par_iter().map(|&x| f64::from(x * x)).sum::<f64>() => |total|, total;
    "Map, then reduce of integers": |it| it.keys.par_iter().map(|x| x >> 3).reduce(|| 0, u32::wrapping_add) => |total|, total.into();
    "A slow closure": |it| it.x.par_iter().map(|&x| f64::from(x.sin() * x.exp())).sum::<f64>() => |total|, total;
    "Filter, then count": |it| it.keys.par_iter().filter(|&x| x % 3 == 0).count() => |count|, count as f64;
    "Filter that keeps half": |it| it.x.par_iter().copied().filter(|&x| x < 0.5).collect::<Array<_>>() => |out| digest of out;
    "Sums of chunks": |it| it.x.par_chunks(100).map(|chunk| chunk.iter().sum::<f32>()).collect::<Array<_>>() => |out| digest of out;
    "Greatest": |it| it.keys.par_iter().copied().max() => |found|, found.map_or(0.0, f64::from);
    "Index of the least key": |it| it.keys.par_iter().enumerate().min_by_key(|it| it.1 ^ 77) => |found|, found.map_or(0, |it| it.0) as f64;
    "A search that finds nothing": |it| it.x.par_iter().position_first(|&x| x > 1.0) => |found|, found.map_or(-1.0, |it| it as f64);
    "Sort of keys": |it| it.keys.par_sort() => |()| digest of it.keys;
    "Sort by a key": |it| it.keys.par_sort_by_key(|x| x.rotate_left(9)) => |()| digest of it.keys;
    "Sort by a comparison": |it| it.keys.par_sort_by(|a, b| b.cmp(a)) => |()| digest of it.keys;
}
