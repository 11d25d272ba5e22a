//! Panics, faults, and whatever else needs a process of its own.

use warpsmith::{Device, Error, Panic, RawArg, Result, Selector};

use crate::fixture::{self, open};
use crate::{assert_fails, in_child};

#[track_caller]
fn panic_of<T>(result: Result<T>) -> Panic {
    match result.err() {
        Some(Error::Panic(panic)) => Panic::clone(&panic),
        other => panic!("expected a kernel's panic, got {other:?}"),
    }
}

#[test]
fn a_panic_that_exits_leaves_the_device_usable() -> Result<()> {
    let (device, module) = open()?;
    let (fail, mut out) = (module.get(fixture::fail)?, device.upload(&[7])?);
    for line in [11, 12] {
        fail.cover(1000).launch(&mut out, line, 0)?;
        let panic = panic_of(out.to_vec());
        assert_eq!((panic.line, panic.device_lost), (line, false));
        assert!(panic.to_string().contains(&format!("k.rs:{line}:5")));
        assert_eq!(panic.message, "it broke");
        assert_eq!(out.to_vec()?, [7]);
    }
    Ok(())
}

#[test]
fn every_wait_reports_a_panic() -> Result<()> {
    let (device, module) = open()?;
    let (fail, stream) = (module.get(fixture::fail)?, device.new_stream()?);
    let mut out = device.managed(1)?;
    let graph = device.capture(|s| fail.cover(1).stream(s).launch(&mut out, 1, 0))?;
    let waits: [&dyn Fn() -> Result<()>; 5] = [
        &|| stream.synchronize(),
        &|| device.synchronize(),
        &|| stream.record()?.synchronize(),
        &|| out.to_vec().map(drop),
        &|| out.host().map(drop),
    ];
    for wait in waits {
        stream.replay(&graph)?;
        panic_of(wait());
        device.synchronize()?;
    }
    Ok(())
}

#[test]
fn each_stream_involved_hears_of_a_panic_once() -> Result<()> {
    let (device, module) = open()?;
    let [failing, bystander, consumer, unrelated] = [(); 4].map(|()| device.new_stream().unwrap());
    let (mut out, mut copy) = (device.zeros(1)?, device.zeros(1)?);
    module.get(fixture::count)?.cover(1).stream(&bystander).launch()?;
    module.get(fixture::fail)?.cover(1).stream(&failing).launch(&mut out, 1, 0)?;
    consumer.copy(&out, &mut copy)?;
    drop(module);

    unrelated.synchronize()?;
    panic_of(copy.to_vec());
    panic_of(out.to_vec());
    panic_of(bystander.synchronize());
    [failing, bystander, consumer].iter().try_for_each(|stream| stream.synchronize())?;
    device.synchronize()
}

#[test]
fn each_of_many_dropped_streams_hears_of_its_panic_once() -> Result<()> {
    let (device, module) = open()?;
    let (fail, elsewhere) = (module.get(fixture::fail)?, device.upload(&[1])?);
    let (mut outputs, mut unrelated) = (Vec::new(), device.zeros(1)?);
    for _ in 0..100 {
        let mut out = device.zeros(1)?;
        fail.cover(1).stream(&device.new_stream()?).launch(&mut out, 1, 0)?;
        outputs.push(out);
    }
    device.new_stream()?.copy(&elsewhere, &mut unrelated)?;
    assert_eq!(unrelated.to_vec()?, [1]);
    for out in &outputs {
        panic_of(out.to_vec());
        out.to_vec()?;
    }
    device.synchronize()
}

#[test]
fn a_forked_child_can_open_an_emulator() {
    in_child(&[("WARPSMITH_DEVICE", "emu")], || {
        let count = || {
            let (_device, module) = open()?;
            module.get(fixture::count)?.grid(4).block(32).launch()?;
            module.read(&fixture::THREADS)
        };
        assert_eq!(count()?, 128);
        // SAFETY: the other threads are idle, and the child never returns to the test harness.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                // The alarm ends a child that hangs.
                libc::alarm(60);
                libc::_exit((count().ok() != Some(128)).into());
            }
            let mut status = -1;
            assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
        }
        Ok(())
    });
}

#[test]
fn a_trap_loses_the_device_and_names_the_panic() {
    in_child(&[], || {
        let (device, module) = open()?;
        let (fail, mut out) = (module.get(fixture::fail)?, device.zeros(1)?);
        fail.cover(1).launch(&mut out, 21, 1)?;
        assert!(panic_of(device.synchronize()).device_lost);
        assert!(matches!(device.zeros::<u8>(1), Err(Error::DeviceLost { .. })));
        assert_fails(out.to_vec(), "k.rs:21:5");
        assert_fails(fail.cover(1).launch(&mut out, 22, 0), "k.rs:21:5");
        Ok(())
    });
}

#[test]
fn a_fault_surfaces_at_the_next_wait() {
    in_child(&[], || {
        let (device, module) = open()?;
        let args = [RawArg::value(&8u64), RawArg::value(&1u32)];
        // SAFETY: nothing is mapped at this address, so the store only faults.
        unsafe { module.get_raw("store")?.grid(1).block(1).launch(&args, 0) }?;
        assert!(matches!(device.synchronize(), Err(Error::Fault { .. })));
        assert_fails(device.new_stream(), "lost to an earlier failure: a kernel failed");
        Ok(())
    });
}

#[test]
fn a_panic_that_nobody_collects_is_printed() {
    let output = in_child(&[], || {
        let (device, module) = open()?;
        module.get(fixture::fail)?.cover(1).launch(&mut device.zeros(1)?, 31, 0)
    });
    assert!(output.is_none_or(|(_, stderr)| stderr.matches("k.rs:31:5").count() == 1));
}

#[test]
fn an_emulators_fault_that_nobody_collects_is_printed() {
    let output = in_child(&[("WARPSMITH_DEVICE", "emu")], || {
        let (_device, module) = open()?;
        let args = [RawArg::value(&8u64), RawArg::value(&1u32)];
        // SAFETY: nothing is mapped at this address, so the store only faults.
        unsafe { module.get_raw("store")?.grid(1).block(1).launch(&args, 0) }
    });
    assert!(output.is_none_or(|(_, stderr)| stderr.matches("no call returned").count() == 1));
}

#[test]
fn kernel_output_is_flushed_by_a_wait() {
    let output = in_child(&[], || {
        let (device, module) = open()?;
        module.get(fixture::greet)?.grid(1).block(2).launch()?;
        device.synchronize()?;
        println!("waited");
        Ok(())
    });
    assert!(output.is_none_or(|(stdout, _)| stdout.contains("hello\nhello\nwaited\n")));
}

#[test]
fn the_environment_selects_and_counts_devices() {
    in_child(&[("WARPSMITH_DEVICE", "emu:2"), ("WARPSMITH_EMU_DEVICES", "3")], || {
        assert_eq!(Device::auto()?.info().selector(), Selector::Emu(2));
        assert_eq!(Device::all(Selector::Emu(0))?.len(), 3);
        Ok(())
    });
}

#[test]
fn bad_variables_and_an_absent_gpu_are_errors() {
    let vars =
        [("WARPSMITH_DEVICE", "gpu"), ("WARPSMITH_EMU_DEVICES", "0"), ("CUDA_VISIBLE_DEVICES", "")];
    in_child(&vars, || {
        assert_fails(Device::auto(), "WARPSMITH_DEVICE is `gpu`");
        assert_fails(Device::open(Selector::Emu(0)), "WARPSMITH_EMU_DEVICES is `0`");
        assert!(matches!(Device::open(Selector::Cuda(0)), Err(Error::NoGpu { .. })));
        Ok(())
    });
}

#[test]
fn kernels_from_a_documentation_build_are_refused_with_the_cause() -> Result<()> {
    // SAFETY: the text has no manifest.
    assert_fails(unsafe { Device::auto()?.load_ptx(warpsmith_manifest::PLACEHOLDER) }, "DOCS_RS");
    Ok(())
}

#[test]
fn a_cubin_is_refused_if_it_is_text_or_the_device_an_emulator() -> Result<()> {
    let emulator = Device::open(Selector::Emu(0))?;
    // SAFETY: neither reaches a driver.
    let [text, elf] =
        [fixture::PTX.as_bytes(), b"\x7fELF"].map(|b| unsafe { emulator.load_cubin(b) });
    assert!(text.unwrap_err().to_string().contains("`load_ptx`"));
    assert!(matches!(elf, Err(Error::Unsupported { .. })));
    Ok(())
}
