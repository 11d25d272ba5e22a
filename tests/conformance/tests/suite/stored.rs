//! PTX that an earlier release stored still runs, with its fitted entry, carried modules and clusters.

use conformance::assert_refused;
use warpsmith::{Device, Module, Result};

use crate::random;

#[path = "../stored/manifest-1-features.rs"]
#[allow(unreachable_pub, reason = "the file is the source of a library")]
mod kernels;

/// Commit c58f9be compiled this from [`kernels`], as `docs/manifest.md` says. It must never be
/// regenerated.
const STORED: &str = include_str!("../stored/manifest-1-features.ptx");

/// Loads `ptx`, which is [`STORED`] or has one of its entries disabled.
fn open(ptx: &str) -> Result<(Device, Module)> {
    // `get` finds a kernel by its Rust path, and here the source is not in its original crate.
    let ptx = ptx.replace("\"stored_kernels::", concat!("\"", module_path!(), "::"));
    let device = Device::auto()?;
    // SAFETY: the PTX was compiled from `kernels`, and a disabled entry does nothing.
    let module = unsafe { device.load_ptx(&ptx) }?;
    Ok((device, module))
}

/// The stored PTX, in which the entry named `symbol` returns at once.
fn with_entry_disabled(symbol: &str) -> String {
    let entry = STORED.find(&format!(".entry {symbol}(")).expect("the entry is in the file");
    let first_load = entry + STORED[entry..].find("ld.param").expect("it loads its parameters");
    format!("{}ret; {}", &STORED[..first_load], &STORED[first_load..])
}

#[test]
fn a_launch_takes_the_stored_fitted_entry_only_if_it_passes_the_guard() -> Result<()> {
    const OFFSET: u32 = 0x9000_0000;
    let values = random(100);
    let sums: Vec<_> = values.iter().map(|value| value.wrapping_add(OFFSET)).collect();
    let untouched = vec![0; values.len()];
    // Four blocks have a thread for each element, as the guard requires. One block does not.
    let results_of_4_blocks_and_1 = |ptx: &str| -> Result<[Vec<u32>; 2]> {
        let (device, module) = open(ptx)?;
        let (kernel, input) = (module.get(kernels::add_offset)?, device.upload(&values)?);
        let run = |blocks: u32| {
            let mut out = device.zeros(values.len())?;
            kernel.grid(blocks).block(32).launch(&input, OFFSET, &mut out)?;
            out.to_vec()
        };
        Ok([run(4)?, run(1)?])
    };
    assert_eq!(results_of_4_blocks_and_1(STORED)?, [&sums[..], &sums]);
    let only_fitted = with_entry_disabled("add_offset");
    assert_eq!(results_of_4_blocks_and_1(&only_fitted)?, [&sums[..], &untouched]);
    let only_general = with_entry_disabled("add_offset$fitted");
    assert_eq!(results_of_4_blocks_and_1(&only_general)?, [&untouched[..], &sums]);
    Ok(())
}

#[test]
fn only_the_entry_that_a_launch_takes_is_compiled() -> Result<()> {
    for (broken, blocks_for_other, blocks_for_broken) in [("", 4, 1), ("$fitted", 1, 4)] {
        let ptx = with_entry_disabled(&format!("add_offset{broken}"));
        let (device, module) = open(&ptx.replacen("ret; ld.param", "nonsense; ld.param", 1))?;
        let (kernel, input) = (module.get(kernels::add_offset)?, device.upload(&[1; 100])?);
        let mut out = device.zeros(100)?;
        assert_refused(kernel.compile(), "rejected the PTX");
        kernel.grid(blocks_for_other).block(32).launch(&input, 2, &mut out)?;
        let refused = kernel.grid(blocks_for_broken).block(32).launch(&input, 5, &mut out);
        assert_refused(refused, "rejected the PTX");
        assert_eq!(out.to_vec()?, [3; 100]);
    }
    Ok(())
}

#[test]
fn the_stored_guard_leaves_an_index_out_of_bounds_to_the_general_entry() -> Result<()> {
    let (device, module) = open(STORED)?;
    let (input, mut out) = (device.upload(&[1, 2, 3])?, device.zeros(4)?);
    module.get(kernels::add_offset)?.cover(4).launch(&input, 0, &mut out)?;
    assert_refused(out.to_vec(), "the len is 3 but the index is 3");
    Ok(())
}

#[test]
fn a_stored_kernel_with_a_later_arch_runs_and_reports_panics() -> Result<()> {
    let (device, module) = open(STORED)?;
    if device.info().compute_capability < (8, 0) {
        assert_refused(module.get(kernels::look_up), "it needs sm_80 or later");
        return Ok(());
    }
    let (values, places) = (random(5), [4, 0, 2, 2, 1, 3]);
    let (table, mut indices) = (device.upload(&values)?, device.upload(&places)?);
    let kernel = module.get(kernels::look_up)?;
    kernel.cover(places.len()).launch(&table, &mut indices)?;
    assert_eq!(indices.to_vec()?, places.map(|place| values[place as usize]));

    let mut outside = device.upload(&[5])?;
    kernel.cover(1).launch(&table, &mut outside)?;
    assert_refused(outside.to_vec(), "the len is 5 but the index is 5");
    Ok(())
}

#[test]
fn a_stored_kernel_with_clusters_reads_the_shared_memory_of_other_blocks() -> Result<()> {
    let (device, module) = open(STORED)?;
    if device.info().compute_capability < (9, 0) {
        assert_refused(module.get(kernels::rotate), "it needs sm_90 or later");
        return Ok(());
    }
    let mut values = random(8);
    let (input, mut out) = (device.upload(&values)?, device.zeros(8)?);
    let kernel = module.get(kernels::rotate)?;
    // The manifest's cluster shape rounds this up to 8 blocks.
    kernel.cover(5).launch(&input, &mut out)?;
    values.chunks_mut(4).for_each(|cluster| cluster.rotate_left(1));
    assert_eq!(out.to_vec()?, values);
    assert_refused(kernel.grid(6).launch(&input, &mut out), "do not divide 6 blocks along x");
    Ok(())
}
