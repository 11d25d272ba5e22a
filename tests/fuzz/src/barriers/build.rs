//! Compiles barrier programs, and leaves out those that the compiler refuses.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::generator::{BARRIER_PRELUDE, BarrierProgram, barrier_program};
use anyhow::Result;
use warpsmith_build::Error;

use super::Record;
use crate::build::Workshop;

/// The PTX of the accepted programs, which is empty if there are none, and a record of every program.
pub(crate) fn build(workshop: &Workshop, seeds: Range<u64>) -> Result<(String, Vec<Record>)> {
    let programs: Vec<_> = seeds.map(|seed| (seed, barrier_program(seed))).collect();
    let mut refused = BTreeSet::new();
    let ptx = loop {
        if refused.len() == programs.len() {
            break String::new();
        }
        // Every line stays where it was, so the other kernels come from the compiler's cache.
        let module = |(seed, program): &(u64, BarrierProgram)| {
            format!("#[cfg({})] {}", !refused.contains(seed), program.source)
        };
        let modules: String = programs.iter().map(module).collect();
        workshop.write(&format!("#![no_std]\n{BARRIER_PRELUDE}{modules}"))?;
        match workshop.compile() {
            Ok(ptx) => break ptx,
            Err(error) => match named_seeds(&error) {
                Some(named) if !named.is_subset(&refused) => refused.extend(named),
                _ => return Err(error.into()),
            },
        }
    };
    let record = |(seed, program): (u64, BarrierProgram)| {
        let BarrierProgram { block, is_portable, has_exits, may_hang, .. } = program;
        let is_refused = refused.contains(&seed);
        Record { seed, block, is_refused, is_portable, has_exits, may_hang }
    };
    Ok((ptx, programs.into_iter().map(record).collect()))
}

/// The seeds of the kernels that the compiler refuses. `None` if any of its errors names no kernel.
fn named_seeds(error: &Error) -> Option<BTreeSet<u64>> {
    let Error::Kernel(text) = error else { return None };
    let seed = |line: &str| line.split_once("::seed_")?.1.split_once('`')?.0.parse().ok();
    text.lines().filter(|line| line.starts_with("error: ")).map(seed).collect()
}
