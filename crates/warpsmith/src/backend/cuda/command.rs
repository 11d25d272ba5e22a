//! Commands as stream calls and as graph nodes.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys::*;
use smallvec::SmallVec;

use super::driver::Driver;
use super::host_copy::HostCopy;
use crate::Result;
use crate::backend::{Command, Dispatch, Part, Place};
use crate::launch::MAX_PARTS;

#[inline]
fn pointer(part: &Part<'_>) -> *mut c_void {
    part.bytes().as_ptr().cast_mut().cast()
}

/// # Safety
/// As for `Backend::submit`, with the stream's context current.
#[inline]
pub(super) unsafe fn submit(driver: &Driver, stream: CUstream, command: &Command) -> Result<()> {
    // SAFETY: the caller vouches for the memory and the parameters. The driver copies the
    // parameters before it returns, and does not write to them.
    unsafe {
        match *command {
            Command::Launch { dispatch, params } => {
                let Dispatch { grid: [gx, gy, gz], block: [bx, by, bz], .. } = dispatch;
                let (f, shared) = (dispatch.function.raw(), dispatch.shared_bytes);
                let mut pointers = SmallVec::<[_; MAX_PARTS]>::new();
                params.iter().for_each(|part| pointers.push(pointer(part)));
                let params = pointers.as_mut_ptr();
                if dispatch.cooperative {
                    driver.cuLaunchCooperativeKernel(
                        f, gx, gy, gz, bx, by, bz, shared, stream, params,
                    )
                } else {
                    let extra = ptr::null_mut();
                    driver.cuLaunchKernel(f, gx, gy, gz, bx, by, bz, shared, stream, params, extra)
                }
            }
            Command::Copy { from, to, bytes } => match (from, to) {
                (Place::Host(from), Place::Device(to)) => {
                    driver.cuMemcpyHtoDAsync_v2(to, from as _, bytes, stream)
                }
                (Place::Device(from), Place::Host(to)) => {
                    driver.cuMemcpyDtoHAsync_v2(to as _, from, bytes, stream)
                }
                (Place::Device(from), Place::Device(to)) => {
                    driver.cuMemcpyDtoDAsync_v2(to, from, bytes, stream)
                }
                (Place::Host(from), Place::Host(to)) => {
                    HostCopy { from, to, bytes }.submit(driver, stream)
                }
            },
            Command::Set { address, word, width, count } => match (width, word) {
                (1, [byte, ..]) => driver.cuMemsetD8Async(address, byte, count, stream),
                (2, [low, high, ..]) => {
                    driver.cuMemsetD16Async(address, u16::from_le_bytes([low, high]), count, stream)
                }
                _ => driver.cuMemsetD32Async(address, u32::from_le_bytes(word), count, stream),
            },
        }
    }
}

/// Builds a chain of nodes. Stream capture would be shorter, but any thread that synchronised the
/// context meanwhile would break it.
///
/// # Safety
/// As for `Backend::create_graph`, with `context` current.
pub(super) unsafe fn instantiate(
    driver: &Driver,
    context: CUcontext,
    commands: &[Command],
) -> Result<CUgraphExec> {
    let (mut graph, mut executable) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the pointers are to locals, and an executable graph does not need its template.
    unsafe {
        driver.cuGraphCreate(&mut graph, 0)?;
        let result = commands
            .iter()
            .try_fold(None, |last, command| {
                add_node(driver, context, graph, last, command).map(Some)
            })
            .and_then(|_| driver.cuGraphInstantiateWithFlags(&mut executable, graph, 0));
        let _ = driver.cuGraphDestroy(graph);
        result.map(|()| executable)
    }
}

/// # Safety
/// As for [`instantiate`]; `last` is a node of `graph`.
unsafe fn add_node(
    driver: &Driver,
    context: CUcontext,
    graph: CUgraph,
    last: Option<CUgraphNode>,
    command: &Command,
) -> Result<CUgraphNode> {
    let mut node = ptr::null_mut();
    let (after, count) = last.as_ref().map_or((ptr::null(), 0), |last| (ptr::from_ref(last), 1));
    match *command {
        Command::Launch { dispatch, params } => {
            let mut params: Vec<_> = params.iter().map(pointer).collect();
            let launch = CUDA_KERNEL_NODE_PARAMS {
                func: dispatch.function.raw(),
                gridDimX: dispatch.grid[0],
                gridDimY: dispatch.grid[1],
                gridDimZ: dispatch.grid[2],
                blockDimX: dispatch.block[0],
                blockDimY: dispatch.block[1],
                blockDimZ: dispatch.block[2],
                sharedMemBytes: dispatch.shared_bytes,
                kernelParams: params.as_mut_ptr(),
                extra: ptr::null_mut(),
                kern: ptr::null_mut(),
                ctx: ptr::null_mut(),
            };
            // SAFETY: the driver copies the description and the parameters during the call.
            unsafe { driver.cuGraphAddKernelNode_v2(&mut node, graph, after, count, &launch) }?;
            if dispatch.cooperative {
                let mut value = CUkernelNodeAttrValue { pad: [0; 64] };
                value.cooperative = 1;
                let attribute = CUkernelNodeAttrID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
                // SAFETY: `node` is a kernel node, and `value` holds the attribute's member.
                unsafe { driver.cuGraphKernelNodeSetAttribute(node, attribute, &value) }?;
            }
        }
        Command::Copy { from, to, bytes } => {
            let copy = describe_copy(from, to, bytes);
            // SAFETY: the driver copies the description during the call.
            unsafe { driver.cuGraphAddMemcpyNode(&mut node, graph, after, count, &copy, context) }?;
        }
        Command::Set { address, word, width, count: words } => {
            let fill = CUDA_MEMSET_NODE_PARAMS {
                dst: address,
                pitch: 0,
                value: u32::from_le_bytes(word),
                elementSize: width as u32,
                width: words,
                height: 1,
            };
            // SAFETY: the driver copies the description during the call.
            unsafe { driver.cuGraphAddMemsetNode(&mut node, graph, after, count, &fill, context) }?;
        }
    }
    Ok(node)
}

/// A copy of one row of `bytes`.
pub(super) fn describe_copy(from: Place, to: Place, bytes: usize) -> CUDA_MEMCPY3D {
    let end = |place| match place {
        Place::Device(address) => (CUmemorytype::CU_MEMORYTYPE_DEVICE, ptr::null_mut(), address),
        Place::Host(address) => (CUmemorytype::CU_MEMORYTYPE_HOST, address as *mut c_void, 0),
    };
    let (from, to) = (end(from), end(to));
    CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: from.0,
        srcHost: from.1,
        srcDevice: from.2,
        srcArray: ptr::null_mut(),
        reserved0: ptr::null_mut(),
        srcPitch: 0,
        srcHeight: 0,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: to.0,
        dstHost: to.1,
        dstDevice: to.2,
        dstArray: ptr::null_mut(),
        reserved1: ptr::null_mut(),
        dstPitch: 0,
        dstHeight: 0,
        WidthInBytes: bytes,
        Height: 1,
        Depth: 1,
    }
}
