//! Ordering between streams, events and graphs. On a GPU, a missing wait shows as a wrong sum.

use std::{mem, thread};

use warpsmith::{Device, Error, Result};

use crate::fixture::{self, open};
use crate::{assert_fails, numbers};

const LEN: usize = 1 << 15;

#[test]
fn conflicting_work_on_different_streams_keeps_its_order() -> Result<()> {
    let (device, module) = open()?;
    let add = module.get(fixture::add)?;
    let (mut a, mut b) = (device.zeros::<u32>(LEN)?, device.zeros(LEN)?);
    let streams = [device.new_stream()?, device.new_stream()?, device.new_stream()?];
    for stream in streams.iter().cycle().take(20) {
        add.cover(LEN).stream(stream).launch(&a, &mut b)?;
        mem::swap(&mut a, &mut b);
    }
    drop((b, add, module, streams));
    assert_eq!(a.to_vec()?, [20; LEN]);
    Ok(())
}

#[test]
fn threads_share_a_pinned_buffer_across_devices() -> Result<()> {
    let data = numbers(LEN as u32 + 1);
    let owner = Device::auto()?;
    let (mut input, mut output) = (owner.pinned(LEN)?, owner.pinned(LEN)?);
    input.host_mut()?.copy_from_slice(&data[..LEN]);
    let parts = input.chunks(LEN / 3)?.zip(output.chunks_mut(LEN / 3)?);
    thread::scope(|scope| {
        let workers = parts.map(|(from, to)| {
            scope.spawn(move || {
                let (device, module) = open()?;
                let (mut a, mut b) = (device.zeros(from.len())?, device.zeros(from.len())?);
                let stream = device.new_stream()?;
                stream.copy(from, &mut a)?;
                module.get(fixture::add)?.cover(a.len()).launch(&a, &mut b)?;
                stream.copy(&b, to)
            })
        });
        workers.collect::<Vec<_>>().into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;
    assert_eq!(*output.host()?, data[1..]);
    Ok(())
}

#[test]
fn events_order_and_time_work() -> Result<()> {
    let ((device, module), other) = (open()?, Device::auto()?);
    let (a, mut b) = (device.zeros::<u32>(LEN)?, device.zeros(LEN)?);
    let stream = device.new_stream()?;
    let start = stream.record()?;
    module.get(fixture::add)?.cover(LEN).stream(&stream).launch(&a, &mut b)?;
    let end = stream.record()?;
    device.default_stream().wait(&end)?;
    device.default_stream().synchronize()?;
    assert!(end.is_done()?);
    assert!(!end.elapsed_since(&start)?.is_zero());
    assert!(start.elapsed_since(&end)?.is_zero());
    other.default_stream().wait(&end)?;
    assert_fails(other.default_stream().record()?.elapsed_since(&start), "the start event");
    Ok(())
}

#[test]
fn a_graph_replays_and_outlives_its_handles() -> Result<()> {
    let (device, module) = open()?;
    let add = module.get(fixture::add)?;
    let (mut a, mut b) = (device.zeros::<u32>(LEN)?, device.zeros(LEN)?);
    let (mut sums, mut cleared) = (device.pinned(LEN)?, device.upload(&[1u8; 3])?);
    let graph = device.capture(|stream| {
        add.cover(LEN).stream(stream).launch(&a, &mut b)?;
        stream.copy(&b, &mut a)?;
        stream.zero(cleared.slice_mut(1..)?)?;
        stream.copy(&a, &mut sums)
    })?;
    assert_eq!(a.to_vec()?, [0; LEN]);

    let stream = device.new_stream()?;
    stream.replay(&graph)?;
    add.cover(LEN).launch(&b, &mut a)?;
    drop((a, b, add, module));
    stream.replay(&graph)?;
    device.default_stream().replay(&graph)?;
    drop(graph);
    assert_eq!(*sums.host()?, [4; LEN]);
    assert_eq!(cleared.to_vec()?, [1, 0, 0]);
    Ok(())
}

#[test]
fn a_replay_keeps_off_memory_that_the_host_holds() -> Result<()> {
    let device = Device::auto()?;
    let (mut from, mut to) = (device.pinned::<u32>(4)?, device.managed(4)?);
    let graph = device.capture(|stream| stream.copy(&from, &mut to))?;
    let replay = || device.default_stream().replay(&graph);

    let mut writing = from.host_mut()?;
    assert!(matches!(replay(), Err(Error::InUse)));
    writing.fill(3);
    drop(writing);
    let reading = from.host()?;
    replay()?;
    let result = to.host()?;
    assert_eq!(*result, *reading);
    assert!(matches!(replay(), Err(Error::InUse)));
    mem::forget(result);
    assert!(matches!(replay(), Err(Error::InUse)));
    Ok(())
}

#[test]
fn capture_refuses_what_a_graph_cannot_hold() -> Result<()> {
    let (device, other) = (Device::auto()?, Device::auto()?);
    let (mut here, there) = (device.zeros::<u8>(1)?, other.zeros(1)?);
    assert_fails(device.capture(|stream| stream.synchronize()), "cannot wait");
    assert_fails(device.capture(|stream| stream.record().map(drop)), "cannot record");
    assert_fails(device.capture(|stream| stream.copy(&there, &mut here)), "between devices");
    let mut escaped = None;
    let empty = device.capture(|stream| {
        escaped = Some(stream.clone());
        Ok(())
    })?;
    assert_fails(escaped.unwrap().zero(&mut here), "after its capture ended");
    assert_fails(other.default_stream().replay(&empty), "the graph belongs");
    device.default_stream().replay(&empty)
}

/// It hangs if a launch needs rayon's threads while they wait for the device.
#[test]
fn rayon_tasks_share_a_device() -> Result<()> {
    let (_, module) = open()?;
    let count = module.get(fixture::count)?;
    let launch = count.grid(8).block(32);
    rayon::in_place_scope(|scope| {
        for _ in 0..50 {
            (0..4).for_each(|_| scope.spawn(|_| launch.launch().unwrap()));
            launch.launch().unwrap();
        }
    });
    assert_eq!(module.read(&fixture::THREADS)?, 50 * 5 * 8 * 32);
    Ok(())
}
