//! A view of a matrix becomes a tensor map, for the tiles that the kernel's type names.

use bytemuck::Pod;
use warpsmith_device::tensor::{TensorMap, TensorMapMut, Tile};

use super::Binder;
use super::arg::Bind;
use crate::backend::TensorLayout;
use crate::memory::{Layout, Region};
use crate::schedule::Access;
use crate::{BufferView, BufferViewMut, Result};

/// The most rows or columns of a matrix, since kernels give a tile's coordinates as `i32`.
const MAX_EXTENT: usize = i32::MAX as usize;
const MAX_ROW_BYTES: usize = (1 << 40) - 16;

macro_rules! bind {
    ($($param:ident: $host:ty, $access:ident;)*) => {$(
        impl<T: Pod, const R: usize, const C: usize> Bind<$param<'_, T, R, C>> for $host {
            fn bind<'a>(&'a self, binder: &mut Binder<'a>) -> Result<()> {
                let (region, access) = (self.slice.region, Access::$access);
                let layout = describe::<T, R, C>(binder, region, &self.layout, access)?;
                binder.tensor_map(&layout, region.used(access))?;
                binder.argument += 1;
                Ok(())
            }
        }
    )*};
}
bind! {
    TensorMap: BufferView<'_, T, 2>, Read;
    TensorMap: &BufferView<'_, T, 2>, Read;
    TensorMapMut: BufferViewMut<'_, T, 2>, Write;
    TensorMapMut: &mut BufferViewMut<'_, T, 2>, Write;
}

fn describe<T: Pod, const R: usize, const C: usize>(
    binder: &Binder<'_>,
    region: Region<'_>,
    &Layout { shape, strides }: &Layout<2>,
    access: Access,
) -> Result<TensorLayout> {
    let (address, element_bytes) = (region.address(), size_of::<T>());
    // A single row's stride is never used.
    let row_bytes = if shape[0] == 1 { 16 } else { strides[0].saturating_mul(element_bytes) };
    if shape.iter().any(|extent| !(1..=MAX_EXTENT).contains(extent)) {
        return Err(binder.refuse(format_args!(
            "must have from 1 to {MAX_EXTENT} rows and columns, but has the shape {shape:?}"
        )));
    }
    if let past @ 1.. = address % 16 {
        return Err(binder.refuse(format_args!(
            "must start at a multiple of 16 bytes, but starts {past} past one"
        )));
    }
    if !row_bytes.is_multiple_of(16) || row_bytes > MAX_ROW_BYTES {
        return Err(binder.refuse(format_args!(
            "must have rows that are a multiple of 16 bytes apart, below 2^40, but they are {row_bytes} apart"
        )));
    }
    // TMA writes 16 bytes at a time, even past the end of a row.
    let width = shape[1] * element_bytes;
    if matches!(access, Access::Write) && !width.is_multiple_of(16) {
        return Err(binder.refuse(format_args!(
            "must have rows of a multiple of 16 bytes, but they have {width}"
        )));
    }
    let swizzle_bytes = Tile::<T, R, C>::SWIZZLE;
    Ok(TensorLayout { address, element_bytes, shape, row_bytes, tile: [R, C], swizzle_bytes })
}
