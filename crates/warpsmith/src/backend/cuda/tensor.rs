//! Tensor maps, whose encoding only the driver knows.

use cudarc::driver::sys::CUtensorMapDataType_enum::*;
use cudarc::driver::sys::CUtensorMapSwizzle_enum::*;
use cudarc::driver::sys::*;

use super::driver::Driver;
use crate::Result;
use crate::backend::TensorLayout;

#[repr(align(128))]
struct Aligned([u8; 128]);

/// Has the driver encode a tensor map. `sm` is the GPU's compute capability, as
/// `major * 10 + minor`.
pub(super) fn encode(driver: &Driver, layout: &TensorLayout, sm: u32) -> Result<[u8; 128]> {
    // A copy only moves bytes, so the size is all that matters of a type.
    let element = match layout.element_bytes {
        1 => CU_TENSOR_MAP_DATA_TYPE_UINT8,
        2 => CU_TENSOR_MAP_DATA_TYPE_UINT16,
        4 => CU_TENSOR_MAP_DATA_TYPE_UINT32,
        _ => CU_TENSOR_MAP_DATA_TYPE_UINT64,
    };
    let swizzle = match layout.swizzle_bytes {
        32 => CU_TENSOR_MAP_SWIZZLE_32B,
        64 => CU_TENSOR_MAP_SWIZZLE_64B,
        128 => CU_TENSOR_MAP_SWIZZLE_128B,
        _ => CU_TENSOR_MAP_SWIZZLE_NONE,
    };
    // The driver wants the innermost axis first.
    let shape = [1, 0].map(|axis| layout.shape[axis] as u64);
    let tile = [1, 0].map(|axis| layout.tile[axis] as u32);
    let mut map = Aligned([0; 128]);
    // SAFETY: the map has the driver's size and alignment, and each array has an entry for each
    // axis that it covers. The driver does not follow the address.
    unsafe {
        driver.cuTensorMapEncodeTiled(
            (&raw mut map).cast(),
            element,
            2,
            layout.address as _,
            shape.as_ptr(),
            [layout.row_bytes as u64].as_ptr(),
            tile.as_ptr(),
            [1, 1].as_ptr(),
            CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            swizzle,
            CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    }?;
    if is_wrongly_marked_large(layout, sm) {
        map.0[LARGE_BIT / 8] &= !(1 << (LARGE_BIT % 8));
    }
    Ok(map.0)
}

/// On Blackwell, this bit of a tensor map must be set only for a tensor of [`LARGE_BYTES`] or more.
const LARGE_BIT: usize = 85;
const LARGE_BYTES: usize = 128 << 10;

/// Whether the driver may have set [`LARGE_BIT`] in error, so that TMA sometimes faults.
///
/// NVIDIA lists this among the known issues of driver 595.71.05, for small tensors that are not
/// dense. No driver version is tested, because none is known to have the fix, and a fixed driver
/// leaves the bit clear itself. Other architectures may use the bit for something else.
fn is_wrongly_marked_large(layout: &TensorLayout, sm: u32) -> bool {
    let [rows, columns] = layout.shape;
    let width = columns.saturating_mul(layout.element_bytes);
    // This is the distance from the first byte to the last, which no allocation is smaller than.
    let extent = rows.saturating_sub(1).saturating_mul(layout.row_bytes).saturating_add(width);
    let is_blackwell = (100..130).contains(&sm);
    is_blackwell && layout.row_bytes != width && extent < LARGE_BYTES
}
