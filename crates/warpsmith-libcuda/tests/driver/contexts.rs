//! Initialisation, contexts, and errors that last.

use crate::harness::*;
use cudarc::driver::sys::*;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

#[test]
fn calls_need_initialisation_and_a_context() {
    let None = in_child(&[]) else { return };
    unsafe {
        assert_eq!(cuDeviceGetCount(&mut 0), CUDA_ERROR_NOT_INITIALIZED);
        assert_eq!(cuInit(1), CUDA_ERROR_INVALID_VALUE);
        ok!(cuInit(0));
        assert_eq!(cuDeviceGet(&mut 0, 99), CUDA_ERROR_INVALID_DEVICE);
        assert_eq!(cuDeviceGetCount(null_mut()), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_INVALID_CONTEXT);
        assert_eq!(cuCtxPopCurrent_v2(&mut null_mut()), CUDA_ERROR_INVALID_CONTEXT);
    }
}

#[test]
fn the_device_can_be_hidden() {
    let None = in_child(&[("CUDA_VISIBLE_DEVICES", "")]) else { return };
    assert_eq!(unsafe { cuInit(0) }, CUDA_ERROR_NO_DEVICE);
}

#[test]
fn each_thread_has_a_stack_of_contexts() {
    let (outer, inner) = (Session::new(), Session::new());
    let current = || unsafe { get!(cuCtxGetCurrent()) };
    assert_eq!(current(), inner.context);
    assert!(std::thread::spawn(move || current().is_null()).join().unwrap());
    unsafe {
        assert_eq!(get!(cuCtxPopCurrent_v2()), inner.context);
        assert_eq!(current(), outer.context);
        ok!(cuCtxPushCurrent_v2(inner.context));
    }
    drop(inner);
    assert_eq!(current(), outer.context);
    unsafe { ok!(cuCtxSetCurrent(null_mut())) };
    assert!(current().is_null());
}

#[test]
fn the_primary_context_lasts_until_its_last_release() {
    let None = in_child(&[]) else { return };
    let active = || unsafe {
        let mut active = 0;
        ok!(cuDevicePrimaryCtxGetState(0, &mut 0, &mut active));
        active != 0
    };
    unsafe {
        ok!(cuInit(0));
        let context = get!(cuDevicePrimaryCtxRetain(0));
        assert_eq!(get!(cuDevicePrimaryCtxRetain(0)), context);
        ok!(cuCtxSetCurrent(context));
        let words = upload(&[7]);
        ok!(cuDevicePrimaryCtxRelease_v2(0));
        assert!(active() && download(words) == [7]);
        ok!(cuDevicePrimaryCtxRelease_v2(0));
        assert!(!active());
        assert_eq!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    }
}

#[test]
fn a_fault_is_reported_by_the_next_wait_and_ever_after() {
    let None = in_child(&[]) else { return };
    let session = Session::new();
    ok!(session.advance(16, 1, null_mut()));
    unsafe {
        assert_eq!(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
        assert_eq!(cuMemAlloc_v2(&mut 0, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
        assert_eq!(cuStreamSynchronize(null_mut()), CUDA_ERROR_ILLEGAL_ADDRESS);
    }
}

#[test]
fn codes_have_their_names() {
    library();
    for code in [CUDA_SUCCESS, CUDA_ERROR_NOT_READY, CUDA_ERROR_INVALID_PTX, CUDA_ERROR_UNKNOWN] {
        let (mut name, mut meaning) = (std::ptr::null(), std::ptr::null());
        unsafe {
            ok!(cuGetErrorName(code, &mut name));
            ok!(cuGetErrorString(code, &mut meaning));
            assert_eq!(CStr::from_ptr(name).to_str().unwrap(), format!("{code:?}"));
            assert!(!CStr::from_ptr(meaning).is_empty());
        }
    }
}

#[test]
fn lookup_gives_the_version_that_was_asked_for() {
    let _session = Session::new();
    let look_up = |name: &CStr, version, flags| unsafe {
        let (mut address, mut status) = (null_mut(), std::mem::zeroed());
        ok!(cuGetProcAddress_v2(name.as_ptr(), &mut address, version, flags, &mut status));
        address
    };
    for (name, version, flags, symbol) in [
        (c"cuMemAlloc", 12_000, 0, "cuMemAlloc_v2"),
        (c"cuCtxCreate", 11_000, 0, "cuCtxCreate_v2"),
        (c"cuCtxCreate", 12_000, 0, "cuCtxCreate_v3"),
        (c"cuMemcpyHtoD", 12_000, 2, "cuMemcpyHtoD_v2_ptds"),
        (c"cuLaunchKernel", 12_000, 2, "cuLaunchKernel_ptsz"),
        (c"cuGetProcAddress", 12_000, 0, "cuGetProcAddress_v2"),
    ] {
        let expected = unsafe { *library().get::<*mut c_void>(symbol).unwrap() };
        assert_eq!(look_up(name, version, flags), expected, "{symbol}");
    }
    assert!(look_up(c"cuNothing", 12_000, 0).is_null() && look_up(c"cuserid", 12_000, 0).is_null());
}

#[test]
fn a_child_forked_after_initialisation_gets_errors() {
    let None = in_child(&[("WARPSMITH_CHECK", "")]) else { return };
    let session = Session::new();
    let (kernel, words) = (session.kernel(c"advance"), upload(&[0]));
    ok!(launch(kernel, 1, 0, null_mut(), &[words]));
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // The alarm ends a child that hangs.
            libc::alarm(60);
            let codes = [cuInit(0), launch(kernel, 1, 0, null_mut(), &[words]), cuCtxSynchronize()];
            libc::_exit((codes != [CUDA_ERROR_NOT_INITIALIZED; 3]).into());
        }
        let mut status = -1;
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
    assert_eq!(download(words), [1]);
}

#[test]
fn closing_the_last_context_empties_the_heap() {
    let None = in_child(&[]) else { return };
    // It takes blocks of 1 MiB until none is left, and stores how many it got.
    const HOARD: &CStr = c".version 6.3 .target sm_75 .address_size 64
        .extern .func (.param .b64 block) malloc(.param .b64 bytes);
        .visible .entry hoard(.param .u64 out) {
            .reg .pred %p; .reg .b32 %r; .reg .b64 %rd;
            mov.u32 %r, -1;
        AGAIN:
            add.u32 %r, %r, 1;
            {
                .param .b64 bytes; .param .b64 block;
                st.param.b64 [bytes], 1048576;
                call.uni (block), malloc, (bytes);
                ld.param.b64 %rd, [block];
            }
            setp.ne.u64 %p, %rd, 0;
            @%p bra AGAIN;
            ld.param.u64 %rd, [out];
            st.u32 [%rd], %r;
            ret;
        }";
    for _ in 0..2 {
        let _session = Session::new();
        let module = unsafe { get!(cuModuleLoadData(HOARD.as_ptr().cast())) };
        let kernel = unsafe { get!(cuModuleGetFunction(module, c"hoard".as_ptr())) };
        let count = upload(&[0]);
        ok!(launch(kernel, 1, 0, null_mut(), &[count]));
        assert_ne!(download(count), [0]);
    }
}
