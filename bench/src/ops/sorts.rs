//! Sorts against CUB. Ours work in place, so each run starts with a copy of the input, which is not timed.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use bench_chains::{gpu, random};
use warpsmith::{Buffer, DeviceCopy};

use super::collective::{LEN, row};
use super::cub::Cub;
use super::{Arena, Row, Work};
use crate::timing::{Pair, Side};

pub(super) fn rows(arena: &Arena) -> Result<Vec<Row>> {
    let [of_keys, of_pairs, merge] = Cub::compile_all(["SORT_KEYS", "SORT_PAIRS", "MERGE_SORT"]);
    let (of_keys, of_pairs, merge, stream) = (of_keys?, of_pairs?, merge?, arena.stream());
    let (keys, both) =
        (gpu::random_words(&arena.device, LEN)?, gpu::random_words(&arena.device, 2 * LEN)?);
    let pairs = gpu::pairs(both.slice(..LEN)?, both.slice(LEN..)?)?;
    let apart = |pairs: Vec<(u32, u32)>| {
        pairs.iter().map(|it| it.0).chain(pairs.iter().map(|it| it.1)).collect()
    };
    let race = |name, cub, input| Race { arena, name, cub, input };
    Ok(vec![
        race("`par_sort` of `u32`", &of_keys, &keys).run(
            &keys,
            |it| Ok(gpu::sort_keys(stream, it)?),
            |it| it,
        )?,
        race("`par_sort_by_key` of `(u32, u32)`", &of_pairs, &both).run(
            &pairs,
            |it| Ok(gpu::sort_pairs(stream, it)?),
            apart,
        )?,
        race("`par_sort_by` of `u32`", &merge, &keys).run(
            &keys,
            |it| Ok(gpu::sort_by_comparison(stream, it)?),
            |it| it,
        )?,
        race("Sort, u32", &of_keys, &keys).run(
            &keys,
            |it| Ok(arena.ops.sort(stream, it)?),
            |it| it,
        )?,
        race("Sort, u32 with u32", &of_pairs, &both).run(
            &both,
            |it| {
                let (keys, values) = it.split_at_mut(LEN)?;
                Ok(arena.ops.sort_pairs(stream, keys, values)?)
            },
            |it| it,
        )?,
    ])
}

struct Race<'a> {
    arena: &'a Arena,
    name: &'static str,
    cub: &'a Cub,
    /// CUB's.
    input: &'a Buffer<u32>,
}

impl Race<'_> {
    /// `as_cubs` lays out our result as CUB does its own.
    fn run<T: DeviceCopy>(
        self,
        input: &Buffer<T>,
        mut sort: impl FnMut(&mut Buffer<T>) -> Result<()>,
        as_cubs: impl Fn(Vec<T>) -> Vec<u32>,
    ) -> Result<Row> {
        let Self { arena, name, cub, .. } = self;
        let ours = RefCell::new(arena.device.filled(input.slice(..1)?.to_vec()?[0], input.len())?);
        let mut theirs = arena.filled(self.input.len(), 0_u32)?;
        // SAFETY: it sorts `u32`s into as many.
        let mut peer = unsafe { cub.bind(arena, self.input, &mut theirs) }?;
        let prepare = || Ok(ours.borrow_mut().copy_from(input)?);
        let runs = arena.runs_after(prepare, |side| {
            if side == Side::Rust { sort(&mut ours.borrow_mut()) } else { peer() }
        })?;
        drop(peer);
        prepare()?;
        sort(&mut ours.borrow_mut())?;

        let ours = as_cubs(ours.borrow().to_vec()?);
        ensure!(ours == theirs.to_vec()?, "{name}: CUB differs from Rust");
        let (keys, sum) = (&ours[..LEN], (0..LEN).map(|at| u64::from(random(at))).sum::<u64>());
        let is_sorted = keys.is_sorted() || keys.iter().rev().is_sorted();
        ensure!(
            is_sorted && keys.iter().copied().map(u64::from).sum::<u64>() == sum,
            "{name}: these are not the sorted keys"
        );
        Ok(Row { work: Work::Keys(LEN), ..row(name, cub, 0, Pair::of(&runs)) })
    }
}
