use std::cell::Cell;
use std::sync::Arc;

use conformance::{assert_refused, in_child_process, open};
use test_kernels::panics::{self, EXACT, fail};
use warpsmith::{Error, Panic, Result};

#[track_caller]
fn panic_of<T>(result: Result<T>) -> Arc<Panic> {
    match result {
        Err(Error::Panic(panic)) => panic,
        Err(other) => panic!("not a panic: {other}"),
        Ok(_) => panic!("no panic"),
    }
}

thread_local! {
    static NATIVE: Cell<(String, u32, u32)> = Cell::default();
}

#[test]
fn messages_and_places_are_those_of_native_rust() -> Result<()> {
    // The hook belongs to the whole process.
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let (data, mut out) = (device.upload(&[1, 2, 3])?, device.zeros(1)?);
    let mut run = |case| {
        kernels.get(panics::failing)?.grid(1).block(1).launch(case, 7, &data, &mut out)?;
        device.synchronize()
    };
    for case in 0..EXACT {
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(|info| {
            let place = info.location().unwrap();
            NATIVE.set((info.payload_as_str().unwrap().to_owned(), place.line(), place.column()));
        }));
        assert!(std::panic::catch_unwind(|| fail(case, 7, &[1, 2, 3])).is_err());
        std::panic::set_hook(hook);

        let panic = panic_of(run(case));
        assert_eq!((panic.message.clone(), panic.line, panic.column), NATIVE.take(), "case {case}");
    }
    assert_eq!(panic_of(run(EXACT)).message, "7 then {..}");
    assert_eq!(panic_of(run(EXACT + 1)).message, "lost: {..}");
    run(99)
}

#[test]
fn it_names_the_thread_and_leaves_the_device_usable() -> Result<()> {
    let (device, kernels) = open()?;
    let (gather, data, mut out) =
        (kernels.get(panics::gather)?, device.upload(&[5, 6])?, device.zeros(720)?);
    let mut places = vec![1; 720];
    // Block (1, 2, 0) is the sixth of 60 threads each, and thread (3, 1, 2) is its 49th.
    places[5 * 60 + 48] = 9;
    gather.grid((2, 3, 2)).block((5, 4, 3)).launch(&device.upload(&places)?, &data, &mut out)?;
    let panic = panic_of(out.to_vec());
    assert_eq!(panic.message, "index out of bounds: the len is 2 but the index is 9");
    assert!(panic.file.ends_with("conformance/kernels/src/panics.rs"), "{}", panic.file);
    assert_eq!((panic.block, panic.thread, panic.device_lost), ([1, 2, 0], [3, 1, 2], false));
    assert_eq!(out.to_vec()?.iter().filter(|&&value| value == 6).count(), 719);

    // When every thread fails, the record is still one thread's.
    gather.cover(720).launch(&device.upload(&(2..722).collect::<Vec<_>>())?, &data, &mut out)?;
    let panic = panic_of(out.to_vec());
    assert!(panic.message.ends_with(&format!(" {}", 2 + panic.block[0] * 256 + panic.thread[0])));
    gather.cover(720).launch(&device.zeros(720)?, &data, &mut out)?;
    assert_eq!(out.to_vec()?, [5; 720]);
    Ok(())
}

#[test]
fn atomics_that_never_wait_leave_the_device_usable() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut owners, mut claimed) = (device.zeros(4)?, device.zeros(1)?);
    kernels.get(panics::claim)?.cover(5).launch(
        &device.upload(&[0, 3, 4, 3, 1])?,
        &mut owners,
        &mut claimed,
    )?;
    assert!(!panic_of(device.synchronize()).device_lost);
    assert_eq!(claimed.to_vec()?, [3]);
    Ok(())
}

#[test]
fn a_panic_before_a_barrier_ends_the_device() -> Result<()> {
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let (data, mut out) = (device.zeros(70)?, device.zeros(1)?);
    kernels.get(panics::before_barrier)?.grid(4).block(96).launch(&data, &mut out)?;
    let panic = panic_of(out.to_vec());
    assert!(
        panic.device_lost
            && panic
                .message
                .ends_with(&format!("the len is 70 but the index is {}", panic.thread[0]))
    );
    assert_refused(device.zeros::<u8>(1), "the len is 70");
    Ok(())
}

#[test]
fn a_panic_that_others_wait_for_does_not_hang() -> Result<()> {
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let (data, mut ready) = (device.zeros(2)?, device.zeros(1)?);
    kernels.get(panics::before_signal)?.grid(1).block(64).launch(&data, &mut ready)?;
    assert!(panic_of(device.synchronize()).device_lost);
    Ok(())
}
