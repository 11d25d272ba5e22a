//! The texture that a form reads.

use crate::inputs::Random;
use anyhow::Result;
use cudarc::driver::sys::CUarray_format::{self, *};
use cudarc::driver::sys::*;
use std::{mem, ptr};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    Array,
    Layers,
    Linear,
    Pitched,
    Surface,
    LayeredSurface,
}

#[derive(Clone, Copy)]
pub(crate) struct Texture {
    pub(crate) storage: Storage,
    pub(crate) size: [usize; 3],
    pub(crate) format: CUarray_format,
    pub(crate) channels: u32,
    pub(crate) address: CUaddress_mode,
    pub(crate) filter: CUfilter_mode,
    pub(crate) flags: u32,
    pub(crate) border: [f32; 4],
}

const PITCH: usize = 128;

impl Texture {
    fn row_bytes(&self) -> usize {
        let channel = match self.format {
            CU_AD_FORMAT_UNSIGNED_INT8 | CU_AD_FORMAT_SIGNED_INT8 => 1,
            CU_AD_FORMAT_UNSIGNED_INT16 | CU_AD_FORMAT_SIGNED_INT16 | CU_AD_FORMAT_HALF => 2,
            _ => 4,
        };
        self.size[0] * self.channels as usize * channel
    }

    /// Seeded texels in rows [`PITCH`] apart. Floats lie between -1 and 1.
    fn texels(&self) -> Vec<u32> {
        let mut random = Random(2);
        let word = |index| match (self.format, random.bits() as u32) {
            (CU_AD_FORMAT_FLOAT, bits) => (bits as i32 as f32 / 2f32.powi(31)).to_bits(),
            (CU_AD_FORMAT_HALF, bits) => bits & 0xBBFF_BBFF,
            (_, bits) => *[0x8000_8080, 0xFFFF_7FFF].get(index).unwrap_or(&bits),
        };
        (0..PITCH / 4 * self.size[1].max(1) * self.size[2].max(1)).map(word).collect()
    }

    /// Makes the object in the current context, which keeps it.
    pub(crate) fn create(&self) -> Result<u64> {
        let (texels, [width, height, depth], mut object) = (self.texels(), self.size, 0);
        let surface = matches!(self.storage, Storage::Surface | Storage::LayeredSurface);
        let layered = matches!(self.storage, Storage::Layers | Storage::LayeredSurface);
        // SAFETY: zero is valid in both descriptions, and each copy stays within `texels`.
        unsafe {
            let mut resource: CUDA_RESOURCE_DESC = mem::zeroed();
            if matches!(self.storage, Storage::Linear | Storage::Pitched) {
                let rows = &mut resource.res.pitch2D;
                (rows.devPtr, rows.format) = (crate::driver::upload(&texels)?, self.format);
                (rows.numChannels, rows.width) = (self.channels, self.row_bytes());
                resource.resType = CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
                if self.storage == Storage::Pitched {
                    (rows.width, rows.height, rows.pitchInBytes) = (width, height, PITCH);
                    resource.resType = CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
                }
            } else {
                let gather = height > 0 && depth == 0 && !surface;
                let layout = CUDA_ARRAY3D_DESCRIPTOR {
                    Width: width,
                    Height: height,
                    Depth: depth,
                    Format: self.format,
                    NumChannels: self.channels,
                    Flags: (u32::from(layered) * CUDA_ARRAY3D_LAYERED)
                        | (u32::from(surface) * CUDA_ARRAY3D_SURFACE_LDST)
                        | (u32::from(gather) * CUDA_ARRAY3D_TEXTURE_GATHER),
                };
                let array = &mut resource.res.array.hArray;
                cuArray3DCreate_v2(array, &layout).result()?;
                let mut copy = mem::MaybeUninit::<CUDA_MEMCPY3D>::zeroed();
                (*copy.as_mut_ptr()).srcMemoryType = CUmemorytype::CU_MEMORYTYPE_HOST;
                (*copy.as_mut_ptr()).dstMemoryType = CUmemorytype::CU_MEMORYTYPE_ARRAY;
                cuMemcpy3D_v2(&CUDA_MEMCPY3D {
                    srcHost: texels.as_ptr().cast(),
                    srcPitch: PITCH,
                    srcHeight: height.max(1),
                    dstArray: *array,
                    WidthInBytes: self.row_bytes(),
                    Height: height.max(1),
                    Depth: depth.max(1),
                    ..copy.assume_init()
                })
                .result()?;
            }
            let sampler = CUDA_TEXTURE_DESC {
                addressMode: [self.address; 3],
                filterMode: self.filter,
                flags: self.flags,
                borderColor: self.border,
                ..mem::zeroed()
            };
            match surface {
                true => cuSurfObjectCreate(&mut object, &resource).result()?,
                false => {
                    cuTexObjectCreate(&mut object, &resource, &sampler, ptr::null()).result()?
                }
            }
        }
        Ok(object)
    }
}
