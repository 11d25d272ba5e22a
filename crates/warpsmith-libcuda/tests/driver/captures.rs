//! The calls that a stream capture forbids.

use crate::harness::*;
use cudarc::driver::sys::CUstreamCaptureMode::*;
use cudarc::driver::sys::*;
use std::ptr::null_mut;

/// Makes `call` during the capture of a new stream with these flags. Gives its result, and whether
/// the capture survived.
fn during_capture(
    (flags, mode): (u32, CUstreamCaptureMode),
    call: impl FnOnce(CUstream) -> CUresult,
) -> (CUresult, bool) {
    unsafe {
        let stream = get!(cuStreamCreate(flags));
        ok!(cuStreamBeginCapture_v2(stream, mode));
        let (result, end) = (call(stream), cuStreamEndCapture(stream, &mut null_mut()));
        assert!(matches!(end, CUDA_SUCCESS | CUDA_ERROR_STREAM_CAPTURE_INVALIDATED), "{end:?}");
        (result, end == CUDA_SUCCESS)
    }
}

const BLOCKING: (u32, CUstreamCaptureMode) = (0, CU_STREAM_CAPTURE_MODE_RELAXED);
const RELAXED: (u32, CUstreamCaptureMode) = (1, CU_STREAM_CAPTURE_MODE_RELAXED);
const STRICT: (u32, CUstreamCaptureMode) = (1, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);

const ALLOWED: (CUresult, bool) = (CUDA_SUCCESS, true);
const UNSUPPORTED: (CUresult, bool) = (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, false);

#[test]
fn a_wait_for_the_context_spoils_a_capture_in_any_mode() {
    let _session = Session::new();
    for kind in [BLOCKING, RELAXED, STRICT] {
        assert_eq!(during_capture(kind, |_| unsafe { cuCtxSynchronize() }), UNSUPPORTED);
        unsafe { ok!(cuCtxSynchronize()) };
    }
}

#[test]
fn a_wait_for_a_captured_event_spoils_the_capture() {
    let _session = Session::new();
    let event = unsafe { get!(cuEventCreate(0)) };
    let result = during_capture(RELAXED, |stream| unsafe {
        ok!(cuEventRecord(event, stream));
        cuEventSynchronize(event)
    });
    assert_eq!(result, (CUDA_ERROR_CAPTURED_EVENT, false));
}

#[test]
fn the_legacy_stream_is_unusable_while_a_blocking_one_is_captured() {
    let _session = Session::new();
    let words = upload(&[0]);
    let fill = |_| unsafe { cuMemsetD32Async(words, 1, 1, null_mut()) };
    let ask = |_| unsafe { cuStreamIsCapturing(null_mut(), &mut std::mem::zeroed()) };
    assert_eq!(during_capture(BLOCKING, fill), (CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, false));
    assert_eq!(during_capture(BLOCKING, ask), (CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, true));
    assert_eq!(during_capture(RELAXED, fill), ALLOWED);
}

#[test]
fn allocations_and_waits_need_a_relaxed_capture_or_thread() {
    let _session = Session::new();
    let (other, event) = unsafe { (get!(cuStreamCreate(1)), get!(cuEventCreate(0))) };
    unsafe { ok!(cuEventRecord(event, other)) };
    let words = std::cell::RefCell::new([(); 9].map(|()| upload(&[0])).to_vec());
    let calls: [(&str, &dyn Fn() -> CUresult); 4] = [
        ("allocate", &|| unsafe { cuMemAlloc_v2(&mut 0, 4) }),
        ("free", &|| unsafe { cuMemFree_v2(words.borrow_mut().pop().unwrap()) }),
        ("wait for a stream", &|| unsafe { cuStreamSynchronize(other) }),
        ("wait for an event", &|| unsafe { cuEventSynchronize(event) }),
    ];
    for (name, call) in calls {
        let on_relaxed_thread = |_| unsafe {
            let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
            ok!(cuThreadExchangeStreamCaptureMode(&mut mode));
            let result = call();
            ok!(cuThreadExchangeStreamCaptureMode(&mut mode));
            result
        };
        assert_eq!(during_capture(RELAXED, |_| call()), ALLOWED, "{name}");
        assert_eq!(during_capture(STRICT, on_relaxed_thread), ALLOWED, "{name}");
        assert_eq!(during_capture(STRICT, |_| call()), UNSUPPORTED, "{name}");
    }
}
