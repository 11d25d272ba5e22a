//! A driver that runs nothing, and whose answers are in its environment. `drivers.rs` builds it.

fn said(name: &str, usual: i32) -> i32 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

macro_rules! export {
    ($($name:ident($($param:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($param: $type),*) -> i32 {
            $body;
            0
        }
    )*};
}

export! {
    cuInit() {}
    cuDevicePrimaryCtxRetain() {}
    cuDevicePrimaryCtxRelease_v2() {}
    cuCtxGetCurrent() {}
    cuDeviceTotalMem_v2() {}
    cuStreamCreate() {}
    cuMemsetD8Async() {}
    cuModuleLoadDataEx() {}
    cuModuleGetFunction() {}
    cuCtxGetLimit(out: &mut usize) { *out = usize::MAX }
    cuDriverGetVersion(out: &mut i32) { *out = said("MOCK_VERSION", 13020) }
    cuDeviceGetCount(out: &mut i32) { *out = said("MOCK_GPUS", 1) }
    cuDeviceGet(out: &mut i32, ordinal: i32) { *out = ordinal }
    cuDeviceGetName(out: &mut [u8; 5]) { *out = *b"Mock\0" }
    cuMemAlloc_v2(out: &mut u64) { *out = 1 << 40 }
    cuFuncGetAttribute(out: &mut i32) { *out = 1024 }
    cuDeviceGetAttribute(out: &mut i32, attribute: i32, device: i32) {
        let sm = if device == 0 { said("MOCK_SM", 90) } else { 90 };
        *out = match attribute { 75 => sm / 10, 76 => sm % 10, _ => 1024 }
    }
    cuTensorMapEncodeTiled(map: &mut [u8; 128]) { *map = [0xFF; 128] }
    cuLaunchKernel(
        _function: usize, _gx: u32, _gy: u32, _gz: u32, _bx: u32, _by: u32, _bz: u32, _shared: u32,
        _stream: usize, params: &&[u8; 128]
    ) {
        let clear = (0..1024).filter(|bit| params[bit / 8] >> (bit % 8) & 1 == 0);
        println!("clear bits: {:?}", clear.collect::<Vec<_>>())
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSynchronize() -> i32 {
    cuStreamSynchronize()
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize() -> i32 {
    said("MOCK_WAIT", 0)
}
