//! Borrowing from, and lending to, a library that calls the driver itself.
//!
//! A capture forbids most calls to every thread, so the ignored tests need `--test-threads 1`.

use std::ptr::{self, null_mut};

use libloading::Library;
use warpsmith::{Device, Error, Module, Result, Selector};

use crate::other_library::{self as other, DRIVER, Raw, call};
use crate::{assert_fails, fixture, in_child, numbers};

const LEN: usize = 1 << 15;

/// Opens the first GPU, and makes its context current for the other library.
fn open() -> Result<(Device, Module)> {
    let device = Device::open(Selector::Cuda(0))?;
    call!(DRIVER, cuCtxSetCurrent(device.default_stream().lend(|loan| Ok(loan.context()))?));
    let module = fixture::load_edited(&device, |_| {})?;
    Ok((device, module))
}

/// `to = from + 1`, with everything borrowed for the one launch, as an operator of a framework has.
fn add(module: &Module, stream: Raw, from: *mut u32, to: *mut u32) -> Result<()> {
    let device = module.device();
    // SAFETY: the tests keep the stream and `LEN` words at each pointer alive, and use them in order.
    let (stream, from, mut to) = unsafe {
        let stream = device.borrow_stream(stream)?;
        (stream, device.borrow_buffer(from, LEN)?, device.borrow_buffer(to, LEN)?)
    };
    module.get(fixture::add)?.cover(LEN).stream(&stream).launch(&from, &mut to)
}

#[test]
fn the_built_in_emulator_shares_nothing() -> Result<()> {
    let device = Device::open(Selector::Emu(0))?;
    // SAFETY: nothing is borrowed.
    unsafe {
        assert_fails(device.borrow_stream(null_mut()), "built-in emulator");
        assert_fails(device.borrow_buffer(ptr::dangling_mut::<u8>(), 1), "built-in emulator");
        assert_fails(Device::borrow_context(null_mut()), "null context");
    }
    assert_fails(device.default_stream().lend(|_| Ok(())), "built-in emulator");
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_memory_and_streams_are_used_in_place_and_left_alive() -> Result<()> {
    let (_, module) = open()?;
    for stream in [other::new_stream(), null_mut(), ptr::without_provenance_mut(1)] {
        let (a, b) = (other::filled(LEN + 1, 5, stream), other::filled(LEN, 0, stream));
        for _ in 0..10 {
            add(&module, stream, a.wrapping_add(1), b)?;
            add(&module, stream, b, a.wrapping_add(1))?;
        }
        assert_eq!(other::read(a, LEN + 1, stream), [[5].as_slice(), &[25; LEN]].concat());
    }
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_work_of_others_ends_before_a_device_that_borrows_no_stream_is_idle() -> Result<()> {
    let (device, _) = open()?;
    let stream = other::new_stream();
    let words = other::filled(1 << 26, 1, stream);
    for value in 2..10_u32 {
        call!(DRIVER, cuMemsetD32Async(words, value, 1_usize << 26, stream));
    }
    device.synchronize()?;
    // This fails while the stream has work left.
    call!(DRIVER, cuStreamQuery(stream));
    call!(DRIVER, cuMemFree_v2(words));
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_contexts_are_left_as_they_were_found() -> Result<()> {
    let context = other::new_context();
    let stream = other::new_stream();
    let (a, b) = (other::filled(LEN, 1, stream), other::filled(LEN, 0, stream));
    call!(DRIVER, cuCtxSetCurrent(null_mut::<()>()));
    for current in [null_mut(), other::new_context(), context] {
        call!(DRIVER, cuCtxSetCurrent(current));
        // SAFETY: the context is destroyed after the loop.
        let device = unsafe { Device::borrow_context(context) }?;
        add(&fixture::load_edited(&device, |_| {})?, stream, a, b)?;
        assert_eq!(device.default_stream().lend(|_| Ok(other::current_context()))?, context);

        let mut elsewhere = Device::open(Selector::Emu(0))?.zeros(3)?;
        elsewhere.copy_from(&device.upload(&[1, 2, 3])?)?;
        assert_eq!(elsewhere.to_vec()?, [1, 2, 3]);
        drop(device);
        assert_eq!(other::current_context(), current);
    }
    assert_eq!(other::read(b, LEN, stream), [2; LEN]);
    call!(DRIVER, cuCtxDestroy_v2(context));
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_contexts_of_one_gpu_copy_to_each_other() -> Result<()> {
    // SAFETY: the context is never destroyed.
    let borrowed = unsafe { Device::borrow_context(other::new_context()) }?;
    let mut copy = Device::open(Selector::Cuda(0))?.zeros(100)?;
    copy.copy_from(&borrowed.upload(&numbers(100))?)?;
    assert_eq!(copy.to_vec()?, numbers(100));
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_handles_that_are_not_the_devices_are_refused() -> Result<()> {
    other::new_context();
    let (foreign_stream, foreign) = (other::new_stream(), other::filled(1, 0, null_mut()));
    let (device, _) = open()?;
    let (mut pinned, mut managed) = (device.pinned::<u32>(1)?, device.managed::<u32>(4)?);
    let (words, mut host) = (other::filled(LEN, 0, null_mut()), [0_u32]);
    // SAFETY: the handles are live, and what is borrowed is not used.
    unsafe {
        assert_fails(device.borrow_stream(foreign_stream), "another context");
        assert_fails(device.borrow_stream(ptr::without_provenance_mut(2)), "per-thread");
        for (pointer, len, why) in [
            (null_mut(), 1, "null"),
            (words.wrapping_byte_add(2), 1, "aligned to 4"),
            (words, usize::MAX, "overflows"),
            (words.wrapping_add(1), LEN, "ends after 131068"),
            (host.as_mut_ptr(), 1, "no memory there"),
            (pinned.host_mut()?.as_mut_ptr(), 1, "pinned host memory"),
            (foreign, 1, "another context"),
        ] {
            assert_fails(device.borrow_buffer(pointer, len), why);
        }
        assert!(device.borrow_buffer(null_mut::<u32>(), 0)?.is_empty());
        assert_eq!(device.borrow_buffer(managed.host_mut()?.as_mut_ptr(), 4)?.len(), 4);
    }
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_streams_are_ordered_against_ours_even_once_destroyed() -> Result<()> {
    let (device, module) = open()?;
    let add = module.get(fixture::add)?;
    let (mut a, mut b) = (device.zeros::<u32>(LEN)?, device.zeros(LEN)?);
    for round in 1..=10 {
        let raw = other::new_stream();
        // SAFETY: it is destroyed once it has been dropped and is idle.
        let stream = unsafe { device.borrow_stream(raw) }?;
        add.cover(LEN).stream(&stream).launch(&a, &mut b)?;
        add.cover(LEN).launch(&b, &mut a)?;
        add.cover(LEN).stream(&stream).launch(&a, &mut b)?;
        if round % 2 == 0 {
            assert_eq!(b.to_vec()?, [4 * round - 1; LEN]);
        }
        drop(stream);
        call!(DRIVER, cuStreamSynchronize(raw));
        call!(DRIVER, cuStreamDestroy_v2(raw));
        add.cover(LEN).launch(&b, &mut a)?;
    }
    assert_eq!(a.to_vec()?, [40; LEN]);
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_streams_report_panics() -> Result<()> {
    let (device, module) = open()?;
    // SAFETY: the legacy stream is never destroyed.
    let borrow = || unsafe { device.borrow_stream(null_mut()) };
    let mut out = device.zeros(1)?;
    module.get(fixture::fail)?.cover(1).stream(&borrow()?).launch(&mut out, 7, 0)?;
    assert_fails(borrow()?.synchronize(), "it broke");
    borrow()?.synchronize()
}

#[test]
#[ignore = "needs a driver"]
fn driver_work_on_a_loan_is_ordered_like_a_launch() -> Result<()> {
    let (device, module) = open()?;
    let (add, stream) = (module.get(fixture::add)?, device.new_stream()?);
    let (mut a, mut b) = (device.zeros::<u32>(LEN)?, device.zeros(LEN)?);
    let graph = device.capture(|stream| stream.zero(&mut a))?;
    for _ in 0..20 {
        add.cover(LEN).launch(&a, &mut b)?;
        stream.lend(|loan| {
            let (from, to) = (loan.read(&b)?, loan.write(&mut a)?);
            assert!(matches!(device.default_stream().replay(&graph), Err(Error::InUse)));
            stream.synchronize()?;
            call!(DRIVER, cuMemcpyDtoDAsync_v2(to, from, LEN * size_of::<u32>(), loan.stream()));
            Ok(())
        })?;
    }
    assert_eq!(a.to_vec()?, [20; LEN]);

    let elsewhere = Device::open(Selector::Cuda(0))?.zeros::<u8>(1)?;
    assert_fails(stream.lend(|loan| loan.read(&elsewhere)), "the lent buffer belongs");
    assert_fails(device.capture(|stream| stream.lend(|_| Ok(()))), "another library's work");
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_captures_hold_launches_and_survive_refusals() -> Result<()> {
    let (device, module) = open()?;
    let stream = other::new_stream();
    let (a, b) = (other::filled(LEN, 0, stream), other::filled(LEN, 0, stream));
    let mut busy = device.zeros::<u32>(LEN)?;
    add(&module, stream, a, b)?;
    device.default_stream().zero(&mut busy)?;

    let graph = other::capture(stream, || {
        add(&module, stream, a, b).unwrap();
        // SAFETY: the stream is never destroyed, and the module outlives the replays.
        let borrowed = unsafe { device.borrow_stream(stream) }.unwrap();
        assert_fails(borrowed.synchronize(), "while its owner captures it");
        assert_fails(borrowed.zero(&mut busy), "conflicts with work outside it");
        let unknown = ptr::without_provenance_mut::<u8>(4096);
        // SAFETY: it stands for memory that the graph allocates, and is not used.
        assert!(unsafe { device.borrow_buffer(unknown, 1) }.is_ok());
        add(&module, stream, b, a).unwrap();
    });
    for _ in 0..3 {
        call!(DRIVER, cuGraphLaunch(graph, stream));
    }
    assert_eq!(other::read(a, LEN, stream), [6; LEN]);
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_captures_hold_a_launch_that_compiles_its_entry() -> Result<()> {
    let (device, _) = open()?;
    let (module, stream) = (crate::loading::with_copies(&device)?, other::new_stream());
    let (a, b) = (other::filled(LEN, 4, stream), other::filled(LEN, 0, stream));
    let graph = other::capture(stream, || add(&module, stream, a, b).unwrap());
    assert_eq!(other::read(b, LEN, stream), [0; LEN]);
    call!(DRIVER, cuGraphLaunch(graph, stream));
    assert_eq!(other::read(b, LEN, stream), [5; LEN]);
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_captures_survive_every_wait_of_ours() -> Result<()> {
    let (device, module) = open()?;
    let (add, fail) = (module.get(fixture::add)?, module.get(fixture::fail)?);
    let (stream, input) = (other::new_stream(), device.upload(&[1; LEN])?);
    let mut buffers = Vec::new();
    for _ in 0..4 {
        let mut out = device.zeros(LEN)?;
        // SAFETY: the stream is never destroyed.
        let borrowed = unsafe { device.borrow_stream(stream) }?;
        add.cover(LEN).stream(&borrowed).launch(&input, &mut out)?;
        buffers.push(out);
    }
    let before = device.default_stream().record()?;
    other::capture(stream, || {
        let mut waits = || {
            drop(buffers.pop());
            let [first, second, third] = &mut buffers[..] else { unreachable!() };
            add.cover(LEN).launch(&*first, &mut *second)?;
            assert_eq!((third.to_vec()?, second.to_vec()?), (vec![2; LEN], vec![3; LEN]));
            fail.cover(1).launch(first, 7, 0)?;
            assert_fails(device.synchronize(), "it broke");

            // SAFETY: the stream is never destroyed.
            let borrowed = unsafe { device.borrow_stream(stream) }?;
            assert_fails(device.synchronize(), "while its owner captures it");
            assert_fails(borrowed.record()?.synchronize(), "while its owner captures it");
            assert_fails(borrowed.wait(&before), "conflicts with work outside it");
            before.synchronize()
        };
        waits().unwrap();
    });
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_streams_are_waited_for_when_nothing_else_remembers_them() -> Result<()> {
    let (device, _) = open()?;
    let (stream, reader) = (other::new_stream(), other::new_stream());
    let words = other::filled(LEN, 5, stream);
    // SAFETY: neither is ever freed, and the memory is used in the stream's order.
    unsafe { device.borrow_stream(stream)?.zero(&mut device.borrow_buffer(words, LEN)?) }?;
    device.synchronize()?;
    assert_eq!(other::read(words, LEN, reader), [0; LEN]);
    Ok(())
}

#[test]
#[ignore = "needs a driver"]
fn driver_streams_that_are_borrowed_once_do_not_pile_up() {
    in_child(&[], || {
        let (device, module) = open()?;
        let (count, mut rounds) = (module.get(fixture::count)?, 0);
        crate::footprint::assert_steady(|| {
            rounds += 1;
            // SAFETY: the stream is never destroyed.
            let stream = unsafe { device.borrow_stream(other::new_stream()) }?;
            count.grid(1).block(1).stream(&stream).launch()
        })?;
        assert_eq!(module.read(&fixture::THREADS)?, rounds);
        Ok(())
    });
}

/// A call that waited would return the fault of the launch before it.
#[test]
#[ignore = "needs a driver"]
fn driver_copies_between_pinned_buffers_do_not_wait() {
    in_child(&[], || {
        let (device, module) = open()?;
        let (from, mut to) = (device.pinned::<u32>(LEN)?, device.pinned(LEN)?);
        let (store, stream) = (module.get_raw("store")?, device.default_stream());
        // On a GPU this holds the stream back, so that the fault cannot arrive early by itself.
        extern "C" fn pause(_: Raw) {
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        stream.lend(|loan| {
            call!(
                DRIVER,
                cuLaunchHostFunc(loan.stream(), pause as extern "C" fn(_), null_mut::<()>())
            );
            Ok(())
        })?;
        let args = [warpsmith::RawArg::value(&8u64), warpsmith::RawArg::value(&1u32)];
        // SAFETY: nothing is mapped at this address, so the store only faults.
        unsafe { store.grid(1).block(1).launch(&args, 0) }?;
        stream.copy(&from, &mut to)?;
        assert!(matches!(stream.synchronize(), Err(Error::Fault { .. })));
        Ok(())
    });
}

#[test]
#[ignore = "needs a GPU and cuBLAS"]
fn cublas_multiplies_our_buffers_between_our_copies() -> Result<()> {
    const N: usize = 512;
    let device = Device::open(Selector::Cuda(0))?;
    // SAFETY: cuBLAS's initialisers are safe to run at any time.
    let cublas = unsafe { Library::new("libcublas.so") }.unwrap();
    let values: Vec<_> = (0..N * N).map(|i| (i % 7) as f32).collect();
    let (source, mut a) = (device.upload(&values)?, device.zeros(N * N)?);
    let (mut product, mut handle) = (device.zeros::<f32>(N * N)?, null_mut::<()>());
    let stream = device.new_stream()?;

    a.copy_from(&source)?;
    stream.lend(|loan| {
        let (a, c, n, plain) = (loan.read(&a)?, loan.write(&mut product)?, N as i32, 0_i32);
        let (one, zero) = (&1_f32, &0_f32);
        call!(cublas, cublasCreate_v2(&raw mut handle));
        call!(cublas, cublasSetStream_v2(handle, loan.stream()));
        call!(cublas, cublasSgemm_v2(handle, plain, plain, n, n, n, one, a, n, a, n, zero, c, n));
        Ok(())
    })?;
    device.default_stream().zero(&mut a)?;

    // Small integers make every sum exact, and a square is the same in either order of storage.
    let element =
        |i: usize| (0..N).map(|k| values[i / N * N + k] * values[k * N + i % N]).sum::<f32>();
    let product = product.to_vec()?;
    assert!((0..N * N).step_by(97).all(|i| product[i] == element(i)));
    stream.lend(|_| {
        call!(cublas, cublasDestroy_v2(handle));
        Ok(())
    })
}
