//! What the host can do with buffers, streams and events.

use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use conformance::{assert_refused, open};
use test_kernels::atomics::sleep;
use test_kernels::data::Shape;
use test_kernels::gpu_kernels::copy;
use warpsmith::{DeviceCopy, Result};

fn check_fill<T: DeviceCopy + PartialEq + std::fmt::Debug>(old: T, new: T) -> Result<()> {
    let (device, _) = open()?;
    for (len, range) in [(0, 0..0), (1, 0..1), (9, 1..8), (70_001, 3..70_000)] {
        let (mut buffer, mut expected) = (device.filled(old, len)?, vec![old; len]);
        let graph = device.capture(|stream| stream.fill(&mut buffer, new))?;
        buffer.slice_mut(range.clone())?.fill(new)?;
        expected[range].fill(new);
        assert!(buffer.to_vec()? == expected, "{new:?} in {len}");
        device.default_stream().replay(&graph)?;
        assert!(buffer.to_vec()? == vec![new; len], "{new:?} in {len}, by a graph");
    }
    Ok(())
}

#[test]
fn fill_writes_a_value_of_any_size_and_nothing_beside_it() -> Result<()> {
    check_fill(1_u8, 2)?;
    check_fill([1_u8, 2], [3, 4])?;
    check_fill(0x0102_u16, 0x0304)?;
    check_fill([1_u8, 2, 3], [4, 4, 5])?;
    check_fill(1.5_f32, -0.0)?;
    check_fill(1.5_f64, f64::from_bits(0x0000_0007_0000_0007))?;
    check_fill(Shape::numbered(2), Shape::numbered(5))
}

#[test]
fn fill_reaches_pinned_and_managed_memory() -> Result<()> {
    let (device, _) = open()?;
    let (mut pinned, mut managed) = (device.pinned(100)?, device.managed(100)?);
    pinned.fill([1, 2, 3])?;
    managed.fill([4_u32, 5, 6])?;
    assert_eq!(
        (&*pinned.host()?, &*managed.host()?),
        (&[[1_u32, 2, 3]; 100][..], &[[4, 5, 6]; 100][..])
    );
    Ok(())
}

#[test]
fn a_cast_keeps_the_bytes_and_a_refused_one_the_buffer() -> Result<()> {
    let (device, _) = open()?;
    let mut bytes = device.upload(&[1_u8, 0, 2, 0, 3, 0])?;
    assert_refused(bytes.slice(1..5)?.cast::<u16>(), "not aligned to 2");
    assert_refused(bytes.as_slice().cast::<()>(), "size is zero");
    bytes.slice_mut(2..4)?.cast_mut::<u16>()?.fill(0x0504)?;
    let refused = bytes.cast::<u32>().unwrap_err();
    assert!(refused.to_string().contains("cannot cast 6 bytes to `u32`"), "{refused}");
    assert_eq!(refused.value.cast::<u16>()?.to_vec()?, [1, 0x0504, 3]);
    Ok(())
}

#[test]
fn buffers_from_the_pool_are_ordered_against_every_stream() -> Result<()> {
    let (device, kernels) = open()?;
    let (streams, copy, sleep) =
        ([device.new_stream()?, device.new_stream()?], kernels.get(copy)?, kernels.get(sleep)?);
    let (mut out, mut second) = (device.zeros::<u32>(40 * 1000)?, device.zeros::<u32>(1000)?);
    let mut clock = device.zeros(1)?;
    for (round, part) in (0..).zip(out.chunks_mut(1000)?) {
        let [own, other] = [0, 1].map(|k| &streams[(round as usize + k) % 2]);
        let (first, mut next) =
            (device.filled_on(own, round, 1000)?, device.uninit_on(other, 1000)?);
        // The buffers are dropped, and their memory asked for again, before these have run.
        sleep.cover(1).stream(other).launch(2, &mut clock)?;
        copy.cover(1000).stream(other).launch(&first, &mut next)?;
        copy.cover(1000).stream(device.default_stream()).launch(&first, &mut second)?;
        own.copy(&next, part)?;
    }
    assert_eq!(out.to_vec()?, Vec::from_iter((0..40).flat_map(|round| [round; 1000])));
    assert_eq!(device.zeros_on::<u32>(&streams[0], 1000)?.to_vec()?, [0; 1000]);
    assert!(device.zeros_on::<u32>(&streams[0], 0)?.is_empty());
    assert_refused(device.uninit_on::<u8>(&streams[0], 1 << 50), "memory");
    assert_refused(device.zeros_on::<u8>(open()?.0.default_stream(), 1), "the stream");
    device.trim_pool()
}

#[test]
fn a_temporary_buffer_of_a_graph_is_filled_at_each_replay() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    let graph = device.capture(|stream| {
        let mut count = device.filled_on(stream, 5, 1)?;
        kernels.get(sleep)?.grid(1).block(3).stream(stream).launch(0, &mut count)?;
        stream.copy(&count, &mut out)
    })?;
    for _ in 0..2 {
        device.default_stream().replay(&graph)?;
        assert_eq!(out.to_vec()?, [8]);
    }
    Ok(())
}

#[test]
fn a_registered_vector_is_used_in_place_and_comes_back() -> Result<()> {
    let (device, kernels) = open()?;
    // Small vectors share their pages.
    let (from, to) = (vec![1_u32, 2, 3], vec![0_u32; 3]);
    let place = to.as_ptr();
    let (from, mut to) = (device.register(from)?, device.register(to)?);
    kernels.get(copy)?.cover(3).launch(&from, &mut to)?;
    let to = to.into_vec()?;
    assert_eq!((to.as_ptr(), &to[..]), (place, &[1, 2, 3][..]));

    // A graph keeps the memory, so the host gets a copy.
    let mut to = device.register(to)?;
    let graph = device.capture(|stream| stream.fill(&mut to, 9))?;
    let to = to.into_vec()?;
    device.default_stream().replay(&graph)?;
    device.synchronize()?;
    assert_eq!(to, [1, 2, 3]);
    assert!(device.register(Vec::<u8>::new())?.into_vec()?.is_empty());
    assert_eq!(device.register(vec![(); 2]).unwrap_err().value.len(), 2);
    Ok(())
}

#[test]
fn prefetching_keeps_the_values_and_needs_managed_memory() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, stream) = (crate::random(5000), device.new_stream()?);
    let (mut from, mut to) = (device.managed(5000)?, device.managed(5000)?);
    from.host_mut()?.copy_from_slice(&values);
    stream.prefetch(&from)?;
    stream.prefetch(to.slice(7..7)?)?;
    kernels.get(copy)?.cover(5000).launch(&from, &mut to)?;
    stream.prefetch_to_host(to.slice(100..)?)?;
    assert_eq!(*to.host()?, values);
    assert_refused(stream.prefetch(&device.zeros::<u8>(1)?), "only managed memory");
    Ok(())
}

#[test]
fn a_stream_has_the_priority_that_the_device_allows() -> Result<()> {
    let (device, _) = open()?;
    let priority = |asked| device.new_stream_with_priority(asked)?.priority();
    assert_eq!([device.new_stream()?.priority()?, priority(1)?], [0, 1]);
    assert!((1..100).contains(&priority(u32::MAX)?));
    Ok(())
}

/// The least executor: it polls only when it has been woken.
fn block_on<T>(future: impl Future<Output = T> + Send) -> T {
    struct Signal(std::sync::mpsc::Sender<()>);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            _ = self.0.send(());
        }
    }
    let (sender, woken) = std::sync::mpsc::channel();
    let (waker, mut future) = (Waker::from(Arc::new(Signal(sender))), std::pin::pin!(future));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => woken.recv().unwrap(),
        }
    }
}

#[test]
fn awaiting_an_event_waits_for_the_work_and_returns_its_panic() -> Result<()> {
    let (device, kernels) = open()?;
    let (stream, mut count) = (device.new_stream()?, device.zeros(1)?);
    let (sleep, copy) = (kernels.get(sleep)?, kernels.get(copy)?);
    block_on(async {
        for _ in 0..3 {
            sleep.grid(1).block(1).stream(&stream).launch(100, &mut count)?;
            let event = stream.record()?;
            (&event).await?;
            assert!(event.is_done()?);
        }
        let (short, mut long) = (device.zeros::<u32>(1)?, device.zeros(2)?);
        sleep.grid(1).block(1).stream(&stream).launch(100, &mut count)?;
        copy.cover(2).stream(&stream).launch(&short, &mut long)?;
        assert_refused(stream.record()?.await, "index out of bounds");
        assert_eq!(count.to_vec()?, [4]);
        Ok(())
    })
}
