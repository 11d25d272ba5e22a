use test_kernels::tensor::clusters::{addresses, neighbours, share_tile};
use warpsmith::{Result, SharedLen};

use super::{assert_refused, open};

#[test]
fn a_block_reads_its_neighbours_shared_memory() -> Result<()> {
    let (device, kernels) = open()?;
    let (kernel, mut out) = (kernels.get(neighbours)?, device.zeros(8)?);
    // This rounds up to a grid of 4×2.
    kernel.cover((3, 1)).launch(&mut out)?;
    let expected = [(0, 1), (1, 4), (0, 3), (1, 6), (2, 5), (3, 0), (2, 7), (3, 2)];
    assert_eq!(out.to_vec()?, expected.map(|(rank, next)| [rank, 4, next]));
    assert_refused(kernel.grid((4, 3)).launch(&mut out), "do not divide 3 blocks along y");
    Ok(())
}

#[test]
fn each_block_of_a_cluster_has_its_shared_memory_16_mb_after_the_last() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(8)?;
    kernels.get(addresses)?.grid(8).launch(&mut out)?;
    let out = out.to_vec()?;
    assert_eq!(out, [0, 1, 2, 3, 0, 1, 2, 3].map(|rank| out[0] + (rank << 24)));
    Ok(())
}

#[test]
fn one_load_fills_a_cluster_even_in_a_graph() -> Result<()> {
    let (device, kernels) = open()?;
    let values: Vec<u32> = (1..=64).collect();
    let (from, mut list) = (device.upload(&values)?, device.zeros(128)?);
    let (kernel, stream) = (kernels.get(share_tile)?, device.default_stream());
    let graph = device.capture(|stream| {
        // SAFETY: there is one landing.
        unsafe { kernel.grid(4).stream(stream).launch(from.view([8, 8])?, &mut list, SharedLen(1)) }
    })?;
    stream.replay(&graph)?;
    assert_eq!(
        list.to_vec()?,
        [&values[..32], &values[..32], &values[32..], &values[32..]].concat()
    );
    Ok(())
}
