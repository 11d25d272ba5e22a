//! Texture objects over CUDA arrays.

use std::{mem, ptr};

use cudarc::driver::sys::*;

use super::command::describe_copy;
use super::driver::Driver;
use crate::backend::{Handle, Place, TextureHandles};
use crate::texture::{Channel, TextureLayout};
use crate::{AddressMode, Filter, Result, Sampler};

/// # Safety
/// The stream's context is current, and `texels` has the size that `layout` gives.
pub(super) unsafe fn create(
    driver: &Driver,
    stream: CUstream,
    layout: &TextureLayout,
    sampler: &Sampler,
    texels: &[u8],
) -> Result<TextureHandles> {
    let [width, height, depth] = layout.size;
    let description = CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        // The driver takes an extent of 0 to mean that the array lacks that dimension.
        Height: if layout.dimensions >= 2 { height } else { 0 },
        Depth: if layout.dimensions >= 3 { depth } else { 0 },
        Format: match layout.channel {
            Channel::U8 => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8,
            Channel::U16 => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT16,
            Channel::F16 => CUarray_format::CU_AD_FORMAT_HALF,
            Channel::F32 => CUarray_format::CU_AD_FORMAT_FLOAT,
        },
        NumChannels: layout.channels,
        Flags: 0,
    };
    let mut array = ptr::null_mut();
    // SAFETY: the pointers are to locals.
    unsafe { driver.cuArray3DCreate_v2(&mut array, &description) }?;

    let row_bytes = texels.len() / (height * depth);
    let from = Place::Host(texels.as_ptr().expose_provenance());
    let upload = CUDA_MEMCPY3D {
        srcPitch: row_bytes,
        srcHeight: height,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_ARRAY,
        dstArray: array,
        Height: height,
        Depth: depth,
        ..describe_copy(from, Place::Device(0), row_bytes)
    };
    // SAFETY: zero is valid for every field, and the driver wants the reserved ones to be zero.
    let mut resource: CUDA_RESOURCE_DESC = unsafe { mem::zeroed() };
    resource.resType = CUresourcetype::CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array;

    let (sampler, mut object) = (describe_sampler(sampler), 0);
    // SAFETY: the upload reads exactly `texels`, and ends before they are given back.
    unsafe {
        driver
            .cuMemcpy3DAsync_v2(&upload, stream)
            .and_then(|()| driver.cuStreamSynchronize(stream))
            .and_then(|()| driver.cuTexObjectCreate(&mut object, &resource, &sampler, ptr::null()))
            .inspect_err(|_| drop(driver.cuArrayDestroy(array)))?;
    }
    Ok(TextureHandles { object, storage: Handle::of(array) })
}

fn describe_sampler(sampler: &Sampler) -> CUDA_TEXTURE_DESC {
    CUDA_TEXTURE_DESC {
        addressMode: sampler.address.map(|mode| match mode {
            AddressMode::Clamp => CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP,
            AddressMode::Border => CUaddress_mode::CU_TR_ADDRESS_MODE_BORDER,
            AddressMode::Wrap => CUaddress_mode::CU_TR_ADDRESS_MODE_WRAP,
            AddressMode::Mirror => CUaddress_mode::CU_TR_ADDRESS_MODE_MIRROR,
        }),
        filterMode: match sampler.filter {
            Filter::Nearest => CUfilter_mode::CU_TR_FILTER_MODE_POINT,
            Filter::Linear => CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
        },
        // Without `CU_TRSF_READ_AS_INTEGER`, integer channels read as floats from 0 to 1.
        flags: if sampler.normalized { CU_TRSF_NORMALIZED_COORDINATES } else { 0 },
        maxAnisotropy: 0,
        mipmapFilterMode: CUfilter_mode::CU_TR_FILTER_MODE_POINT,
        mipmapLevelBias: 0.0,
        minMipmapLevelClamp: 0.0,
        maxMipmapLevelClamp: 0.0,
        borderColor: [0.0; 4],
        reserved: [0; 12],
    }
}
