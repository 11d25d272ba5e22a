//! What the driver says of a GPU.

use std::ffi::CStr;

use cudarc::driver::sys::CUdevice_attribute_enum::*;
use cudarc::driver::sys::{CUdevice, CUdevice_attribute};
use warpsmith_manifest::requirements;

use super::Cuda;
use super::driver::Driver;
use crate::{DeviceInfo, DeviceKind, Error, Result};

impl Cuda {
    pub(super) fn query_info(&self) -> Result<DeviceInfo> {
        let get = |attribute: CUdevice_attribute| {
            let mut value = 0;
            // SAFETY: the pointer is to a local.
            unsafe { self.driver.cuDeviceGetAttribute(&mut value, attribute, self.device) }?;
            Ok::<_, Error>(value as u32)
        };
        let (mut name, mut version, mut total) = ([0u8; 256], 0, 0);
        // SAFETY: the pointers are to locals, and `name` has room for 255 bytes and a terminator.
        unsafe {
            self.driver.cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.device)?;
            self.driver.cuDriverGetVersion(&mut version)?;
            self.driver.cuDeviceTotalMem_v2(&mut total, self.device)?;
        }
        Ok(DeviceInfo {
            kind: DeviceKind::Cuda,
            ordinal: self.ordinal,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            compute_capability: (
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            driver_version: (version as u32 / 1000, version as u32 % 1000 / 10),
            clock_khz: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
            total_memory: total as u64,
            constant_memory: get(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)?,
            multiprocessors: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            shared_memory_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
            max_shared_memory_per_block: get(
                CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )?,
            registers_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?,
            warp_size: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            max_threads_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_block: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            max_grid: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            max_pitch: get(CU_DEVICE_ATTRIBUTE_MAX_PITCH)?,
            texture_alignment: get(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?,
            max_texture_1d: get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH)?,
            max_texture_2d: [
                get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH)?,
                get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT)?,
            ],
            max_texture_3d: [
                get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH)?,
                get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT)?,
                get(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH)?,
            ],
            copy_overlap: get(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT)? != 0,
            concurrent_kernels: get(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS)? != 0,
            run_time_limit: get(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0,
            cooperative_launch: get(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0,
            managed_memory: get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0,
        })
    }
}

/// Refuses a driver or a GPU that is too old, and gives the GPU's compute capability.
pub(super) fn check_age(driver: &Driver, device: CUdevice, ordinal: usize) -> Result<u32> {
    let (mut version, mut major, mut minor, mut name) = (0, 0, 0, [0u8; 256]);
    // SAFETY: the pointer is to a local.
    unsafe { driver.cuDriverGetVersion(&mut version) }?;
    requirements::check_driver(version as u32)
        .map_err(|why| Error::TooOld { what: "NVIDIA driver", why })?;
    // SAFETY: the pointers are to locals, and `name` has room for 255 bytes and a terminator.
    unsafe {
        driver.cuDeviceGetName(name.as_mut_ptr().cast(), 255, device)?;
        driver.cuDeviceGetAttribute(
            &mut major,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            device,
        )?;
        driver.cuDeviceGetAttribute(
            &mut minor,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            device,
        )?;
    }
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
    let sm = (major * 10 + minor) as u32;
    requirements::check_gpu(ordinal, &name, sm)
        .map_err(|why| Error::TooOld { what: "GPU", why })?;
    Ok(sm)
}
