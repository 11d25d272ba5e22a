//! The driver's entry points, loaded at run time.
//!
//! cudarc supplies the types, and each signature here is checked against its binding. Its functions
//! are not called: they panic on a missing symbol, and they return an enum, which is undefined
//! behaviour when a newer driver has a code that the enum lacks.

use std::ffi::{CStr, c_char, c_int, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};
use std::ptr;
use std::sync::OnceLock;

use cudarc::driver::sys::{self, *};
use libloading::Library;

use crate::{DriverError, Error, Result};

// The unversioned `libcuda.so` is often the toolkit's stub, which is only for linking.
const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Codes after which every call in the context fails. Two are newer than cudarc's CUDA 12.0 enum.
const FATAL: [u32; 15] = [
    CUresult::CUDA_ERROR_ECC_UNCORRECTABLE as u32,
    CUresult::CUDA_ERROR_NVLINK_UNCORRECTABLE as u32,
    226, // CUDA_ERROR_CONTAINED
    CUresult::CUDA_ERROR_ILLEGAL_ADDRESS as u32,
    CUresult::CUDA_ERROR_LAUNCH_TIMEOUT as u32,
    CUresult::CUDA_ERROR_ASSERT as u32,
    CUresult::CUDA_ERROR_HARDWARE_STACK_ERROR as u32,
    CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION as u32,
    CUresult::CUDA_ERROR_MISALIGNED_ADDRESS as u32,
    CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE as u32,
    CUresult::CUDA_ERROR_INVALID_PC as u32,
    CUresult::CUDA_ERROR_LAUNCH_FAILED as u32,
    721, // CUDA_ERROR_TENSOR_MEMORY_LEAK
    CUresult::CUDA_ERROR_MPS_CLIENT_TERMINATED as u32,
    CUresult::CUDA_ERROR_EXTERNAL_DEVICE as u32,
];

type Describe = unsafe extern "C" fn(c_uint, *mut *const c_char) -> c_uint;

macro_rules! entry_points {
    ($($name:ident($($arg:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Driver {
            $($name: Option<unsafe extern "C" fn($($type),*) -> c_uint>,)*
            library: Library,
        }

        $(const _: unsafe fn($($type),*) -> CUresult = sys::$name;)*

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Driver {
            fn new(library: Library) -> Self {
                Self {
                    // SAFETY: the field's type is the function's signature, and `library` stays
                    // loaded beside it.
                    $($name: unsafe { library.get(stringify!($name)) }.ok().map(|f| *f),)*
                    library,
                }
            }

            $(
                #[inline]
                pub(super) unsafe fn $name(&self, $($arg: $type),*) -> Result<()> {
                    let call = stringify!($name);
                    let Some(function) = self.$name else {
                        return Err(Error::DriverTooOld { symbol: call });
                    };
                    // SAFETY: the caller keeps the driver's contract for this function.
                    match unsafe { function($($arg),*) } {
                        0 => Ok(()),
                        code => Err(self.error(call, code)),
                    }
                }
            )*
        }
    };
}

entry_points! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDeviceCanAccessPeer(can: *mut c_int, device: CUdevice, peer: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxRelease_v2(device: CUdevice);

    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxGetDevice(device: *mut CUdevice);
    cuCtxSynchronize();
    cuCtxGetLimit(value: *mut usize, limit: CUlimit);
    cuCtxSetLimit(limit: CUlimit, value: usize);
    cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint);

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemAllocManaged(address: *mut CUdeviceptr, bytes: usize, flags: c_uint);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemHostAlloc(host: *mut *mut c_void, bytes: usize, flags: c_uint);
    cuMemHostGetDevicePointer_v2(address: *mut CUdeviceptr, host: *mut c_void, flags: c_uint);
    cuMemFreeHost(host: *mut c_void);
    cuMemHostRegister_v2(host: *mut c_void, bytes: usize, flags: c_uint);
    cuMemHostUnregister(host: *mut c_void);
    cuMemPrefetchAsync(address: CUdeviceptr, bytes: usize, to: CUdevice, stream: CUstream);
    cuMemPoolCreate(pool: *mut CUmemoryPool, properties: *const CUmemPoolProps);
    cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void);
    cuMemPoolTrimTo(pool: CUmemoryPool, bytes: usize);
    cuMemPoolDestroy(pool: CUmemoryPool);
    cuMemAllocFromPoolAsync(address: *mut CUdeviceptr, bytes: usize, pool: CUmemoryPool, stream: CUstream);
    cuMemFreeAsync(address: CUdeviceptr, stream: CUstream);
    cuPointerGetAttributes(
        count: c_uint, attributes: *mut CUpointer_attribute, values: *mut *mut c_void,
        address: CUdeviceptr
    );
    cuMemsetD8Async(address: CUdeviceptr, value: c_uchar, bytes: usize, stream: CUstream);
    cuMemsetD16Async(address: CUdeviceptr, value: c_ushort, count: usize, stream: CUstream);
    cuMemsetD32Async(address: CUdeviceptr, value: c_uint, count: usize, stream: CUstream);
    cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemcpyPeerAsync(
        to: CUdeviceptr, to_context: CUcontext, from: CUdeviceptr, from_context: CUcontext,
        bytes: usize, stream: CUstream
    );
    cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream);

    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
    cuStreamGetPriority(stream: CUstream, priority: *mut c_int);
    cuStreamDestroy_v2(stream: CUstream);
    cuStreamGetCtx(stream: CUstream, context: *mut CUcontext);
    cuStreamIsCapturing(stream: CUstream, status: *mut CUstreamCaptureStatus);
    cuStreamSynchronize(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode);
    cuLaunchHostFunc(stream: CUstream, function: CUhostFn, data: *mut c_void);
    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventDestroy_v2(event: CUevent);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);

    cuModuleLoadDataEx(
        module: *mut CUmodule, image: *const c_void, count: c_uint, options: *mut CUjit_option,
        values: *mut *mut c_void
    );
    cuModuleUnload(module: CUmodule);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetGlobal_v2(
        address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char
    );
    cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int, function: CUfunction, threads: c_int, shared_bytes: usize
    );
    cuLaunchKernel(
        function: CUfunction, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint,
        bz: c_uint, shared_bytes: c_uint, stream: CUstream, params: *mut *mut c_void,
        extra: *mut *mut c_void
    );
    cuLaunchCooperativeKernel(
        function: CUfunction, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint,
        bz: c_uint, shared_bytes: c_uint, stream: CUstream, params: *mut *mut c_void
    );

    cuArray3DCreate_v2(array: *mut CUarray, layout: *const CUDA_ARRAY3D_DESCRIPTOR);
    cuArrayDestroy(array: CUarray);
    cuTexObjectCreate(
        texture: *mut CUtexObject, resource: *const CUDA_RESOURCE_DESC,
        sampler: *const CUDA_TEXTURE_DESC, view: *const CUDA_RESOURCE_VIEW_DESC
    );
    cuTexObjectDestroy(texture: CUtexObject);
    cuTensorMapEncodeTiled(
        map: *mut CUtensorMap, element: CUtensorMapDataType, rank: u32, address: *mut c_void,
        shape: *const u64, strides: *const u64, tile: *const u32, steps: *const u32,
        interleave: CUtensorMapInterleave, swizzle: CUtensorMapSwizzle,
        promotion: CUtensorMapL2promotion, fill: CUtensorMapFloatOOBfill
    );

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint);
    cuGraphDestroy(graph: CUgraph);
    cuGraphAddKernelNode_v2(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        launch: *const CUDA_KERNEL_NODE_PARAMS
    );
    cuGraphAddMemcpyNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        copy: *const CUDA_MEMCPY3D, context: CUcontext
    );
    cuGraphAddMemsetNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        fill: *const CUDA_MEMSET_NODE_PARAMS, context: CUcontext
    );
    cuGraphKernelNodeSetAttribute(
        node: CUgraphNode, attribute: CUkernelNodeAttrID, value: *const CUkernelNodeAttrValue
    );
    cuGraphInstantiateWithFlags(executable: *mut CUgraphExec, graph: CUgraph, flags: c_ulonglong);
    cuGraphExecDestroy(executable: CUgraphExec);
    cuGraphLaunch(executable: CUgraphExec, stream: CUstream);
}

impl Driver {
    /// The initialised driver. [`Error::NoGpu`] means that there is no driver or no GPU; any other
    /// error means that the driver is there but does not work.
    pub(super) fn get() -> Result<&'static Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        DRIVER.get_or_init(Self::load).as_ref().map_err(Error::clone)
    }

    fn load() -> Result<Self> {
        // SAFETY: the driver's initialisers are safe to run at any time.
        let driver = Self::new(unsafe { Library::new(LIBRARY) }.map_err(load_error)?);
        // SAFETY: 0 is the only valid set of flags.
        match unsafe { driver.cuInit(0) } {
            Err(error) if has_code(&error, CUresult::CUDA_ERROR_NO_DEVICE) => {
                Err(Error::NoGpu { reason: "the NVIDIA driver finds no GPU".into() })
            }
            Err(error) if has_code(&error, CUresult::CUDA_ERROR_STUB_LIBRARY) => {
                let reason = format!("{LIBRARY} is the CUDA toolkit's stub, not a driver");
                Err(Error::NoGpu { reason })
            }
            result => result.map(|()| driver),
        }
    }

    #[cold]
    fn error(&self, call: &'static str, code: u32) -> Error {
        let error = DriverError {
            call,
            code,
            name: self.describe("cuGetErrorName", code).unwrap_or_else(|| format!("code {code}")),
            description: self.describe("cuGetErrorString", code).unwrap_or("unknown error".into()),
        };
        if FATAL.contains(&code) { Error::fault(error) } else { Error::Driver(error.into()) }
    }

    fn describe(&self, symbol: &str, code: u32) -> Option<String> {
        let mut text = ptr::null();
        // SAFETY: both symbols have this signature, and give a static C string or null.
        unsafe {
            self.library.get::<Describe>(symbol).ok()?(code, &mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        }
    }
}

/// Tells a driver that is absent from one that is there but does not load.
fn load_error(error: libloading::Error) -> Error {
    let detail = std::error::Error::source(&error).map_or(error.to_string(), |e| e.to_string());
    // glibc starts with the name that it searched for only when it found no such file; otherwise
    // it gives the file's full path, or the name of a missing dependency.
    if cfg!(target_env = "gnu") && !detail.starts_with(&format!("{LIBRARY}: ")) {
        return Error::DriverBroken { reason: detail };
    }
    Error::NoGpu { reason: format!("the NVIDIA driver is not installed ({detail})") }
}

pub(super) fn has_code(error: &Error, code: CUresult) -> bool {
    matches!(error, Error::Driver(error) if error.code == code as u32)
}

/// Turns the one expected failure of a call into `None`.
pub(super) fn unless<T>(code: CUresult, result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if has_code(&error, code) => Ok(None),
        result => result.map(Some),
    }
}
