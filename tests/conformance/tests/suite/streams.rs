//! Compiled kernels under the runtime's ordering. The buffers are large enough that, on a GPU, work
//! is still running when the next call is made.

use conformance::{assert_refused, open};
use test_kernels::gpu_kernels::copy;
use test_kernels::views;
use warpsmith::{Device, Result};

use crate::random;

const LEN: usize = 1 << 18;

#[test]
fn a_buffer_dropped_or_forgotten_in_flight_is_still_read() -> Result<()> {
    let (device, kernels) = open()?;
    let (copy, streams) = (kernels.get(copy)?, [device.new_stream()?, device.new_stream()?]);
    let (input, mut middle, mut out) =
        (device.upload(&random(LEN))?, device.zeros(LEN)?, device.zeros(LEN)?);
    // One warp, so that it takes a while.
    copy.grid(1).block(32).stream(&streams[0]).launch(&input, &mut middle)?;
    copy.cover(LEN).stream(&streams[1]).launch(&middle, &mut out)?;
    drop(input);
    std::mem::forget((middle, streams));
    let _reuses_the_memory = device.zeros::<u32>(LEN)?;
    assert!(out.to_vec()? == random(LEN));
    Ok(())
}

#[test]
fn parts_of_pinned_and_managed_buffers_go_to_threads_with_streams() -> Result<()> {
    let (device, kernels) = open()?;
    let (copy, mut input, mut out) =
        (kernels.get(copy)?, device.pinned(LEN)?, device.managed(LEN)?);
    input.host_mut()?.copy_from_slice(&random(LEN));
    std::thread::scope(|scope| {
        let parts = input.chunks(LEN / 3)?.zip(out.chunks_mut(LEN / 3)?);
        let workers = parts.map(|(from, to)| {
            let (device, copy) = (&device, &copy);
            scope.spawn(move || {
                let (stream, mut staged) = (device.new_stream()?, device.zeros(from.len())?);
                stream.copy(from, &mut staged)?;
                copy.cover(staged.len()).stream(&stream).launch(&staged, to)
            })
        });
        workers.collect::<Vec<_>>().into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;
    assert!(*out.host()? == *random(LEN));
    Ok(())
}

#[test]
fn a_graph_replays_kernels_and_copies() -> Result<()> {
    let (device, kernels) = open()?;
    let (linear, mut sums, mut out) =
        (kernels.get(views::linear)?, device.zeros(100)?, device.zeros(100)?);
    let graph = device.capture(|stream| {
        linear.cover(100).stream(stream).launch(&mut sums)?;
        stream.copy(&sums, &mut out)
    })?;
    assert_eq!(out.to_vec()?, [0; 100]);
    drop((sums, linear, kernels));
    (0..3).try_for_each(|_| device.default_stream().replay(&graph))?;
    assert!(out.to_vec()?.into_iter().eq((0..100).map(|i| 3 * views::mark(&[i]))));
    Ok(())
}

#[test]
fn another_devices_buffer_must_be_copied_first() -> Result<()> {
    let (device, kernels) = open()?;
    let elsewhere = Device::open("emu".parse()?)?.upload(&[4, 5])?;
    let (mut here, mut out) = (device.zeros(2)?, device.zeros(2)?);
    assert_refused(kernels.get(copy)?.cover(2).launch(&elsewhere, &mut out), "belongs to");
    here.copy_from(&elsewhere)?;
    kernels.get(copy)?.cover(2).launch(&here, &mut out)?;
    assert_eq!(out.to_vec()?, [4, 5]);
    Ok(())
}
