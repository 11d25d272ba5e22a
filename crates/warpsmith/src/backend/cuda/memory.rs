//! The ways to get memory from the driver.

use std::ptr;

use cudarc::driver::sys::*;

use super::Cuda;
use super::driver::{Driver, unless};
use crate::backend::{Allocation, Space};
use crate::{Error, Result};

/// Runs `calls`, which fill in the device's address and give the host's.
fn obtain(
    cuda: &Cuda,
    (space, bytes): (Space, usize),
    calls: impl FnOnce(&Driver, &mut u64) -> Result<Option<usize>>,
) -> Result<Allocation> {
    let mut address = 0;
    let result = cuda.enter(|driver| calls(driver, &mut address));
    let host = unless(CUresult::CUDA_ERROR_OUT_OF_MEMORY, result)?;
    Ok(Allocation { space, bytes, address, host: host.ok_or(Error::out_of_memory(space, bytes))? })
}

pub(super) fn allocate(cuda: &Cuda, space: Space, bytes: usize) -> Result<Allocation> {
    // SAFETY: the pointers are to locals.
    obtain(cuda, (space, bytes), |driver, address| unsafe {
        match space {
            Space::Global => driver.cuMemAlloc_v2(address, bytes).map(|()| None),
            Space::Managed => {
                let flags = CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
                driver.cuMemAllocManaged(address, bytes, flags)?;
                Ok(Some(*address as usize))
            }
            Space::Pinned => {
                let (mut pinned, flags) =
                    (ptr::null_mut(), CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
                driver.cuMemHostAlloc(&mut pinned, bytes, flags)?;
                driver
                    .cuMemHostGetDevicePointer_v2(address, pinned, 0)
                    .inspect_err(|_| drop(driver.cuMemFreeHost(pinned)))?;
                Ok(Some(pinned as usize))
            }
        }
    })
}

/// # Safety
/// As for `Backend::register`.
pub(super) unsafe fn register(cuda: &Cuda, host: usize, bytes: usize) -> Result<Allocation> {
    let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    // SAFETY: the caller's promise, and the other pointer is to a local.
    obtain(cuda, (Space::Pinned, bytes), |driver, address| unsafe {
        driver.cuMemHostRegister_v2(host as _, bytes, flags)?;
        driver
            .cuMemHostGetDevicePointer_v2(address, host as _, 0)
            .inspect_err(|_| drop(driver.cuMemHostUnregister(host as _)))?;
        Ok(Some(host))
    })
}

pub(super) fn allocate_pooled(cuda: &Cuda, stream: CUstream, bytes: usize) -> Result<Allocation> {
    obtain(cuda, (Space::Global, bytes), |driver, address| {
        let mut known = cuda.pool.lock();
        let pool = known.map_or_else(|| create_pool(driver, cuda.device), Ok)?;
        *known = Some(pool);
        drop(known);
        // SAFETY: the pointer is to a local, and the handles are live.
        unsafe { driver.cuMemAllocFromPoolAsync(address, bytes, pool, stream) }.map(|()| None)
    })
}

/// Makes a pool that keeps its memory. The GPU's default pool gives it back at every wait, and other
/// libraries share that pool's settings.
fn create_pool(driver: &Driver, device: CUdevice) -> Result<CUmemoryPool> {
    let properties = CUmemPoolProps {
        allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
        handleTypes: CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
        location: CUmemLocation {
            type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
            id: device,
        },
        win32SecurityAttributes: ptr::null_mut(),
        reserved: [0; _],
    };
    let (mut pool, mut kept) = (ptr::null_mut(), u64::MAX);
    let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    // SAFETY: the pointers are to locals, and the attribute is a `u64`.
    unsafe {
        driver.cuMemPoolCreate(&mut pool, &properties)?;
        driver
            .cuMemPoolSetAttribute(pool, threshold, (&raw mut kept).cast())
            .inspect_err(|_| drop(driver.cuMemPoolDestroy(pool)))?;
    }
    Ok(pool)
}
