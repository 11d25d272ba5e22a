//! Tensor maps: what their 128 bytes hold here, and where the elements of a tile go.

use crate::properties::OPT_IN_SHARED_BYTES;
use crate::{Error, Result};

pub(crate) const MAX_AXES: usize = 5;

/// Tells a map from other bytes, such as those that a GPU's driver encodes.
const SIGNATURE: u32 = u32::from_le_bytes(*b"wmap");

/// One dimension of a [`TensorMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorAxis {
    extent: u64,
    stride: u64,
    tile: u32,
}

impl TensorAxis {
    /// The tensor has `extent` elements this way, `stride_bytes` apart, and a tile has `tile`.
    pub fn new(extent: u64, stride_bytes: u64, tile: u32) -> Self {
        Self { extent, stride: stride_bytes, tile }
    }
}

/// A tensor in global memory and the shape of its tiles, for `cp.async.bulk.tensor`.
///
/// ```
/// use warpsmith_emu::{Config, Device, TensorAxis, TensorMap};
///
/// // 100 rows of 72 halves, in swizzled tiles of 16 rows of 64.
/// let device = Device::new(Config::default());
/// let axes = [TensorAxis::new(72, 2, 64), TensorAxis::new(100, 144, 16)];
/// let parameter = TensorMap::new(device.alloc(14_400)?, &axes, 128)?.to_bytes();
/// # Ok::<(), warpsmith_emu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "CUtensorMap")]
pub struct TensorMap {
    address: u64,
    axes: Vec<TensorAxis>,
    swizzle: u64,
}

/// 16 bytes of a tile.
pub(crate) struct Chunk {
    /// The chunk's address in the tile in shared memory.
    pub(crate) near: u64,
    /// The chunk's address at the other end of the copy, where only the first `len` bytes exist.
    pub(crate) far: u64,
    pub(crate) len: usize,
}

/// Where a swizzle of `width` bytes puts a shared address. A width of 16 moves nothing.
#[inline(always)]
pub(crate) fn swizzled(address: u64, width: u64) -> u64 {
    address ^ (address >> 3 & (width - 16))
}

impl TensorMap {
    /// There are 1 to 5 axes, innermost first, and the first one's stride is the size of an element.
    /// `swizzle_bytes` is 0 for none, or else the bytes in a tile's row: 32, 64 or 128.
    #[doc(alias = "cuTensorMapEncodeTiled")]
    pub fn new(address: u64, axes: &[TensorAxis], swizzle_bytes: usize) -> Result<Self> {
        let map = Self { address, axes: axes.into(), swizzle: swizzle_bytes as u64 };
        map.checked().map_err(Error::InvalidTensorMap)
    }

    /// What a kernel takes. The encoding is the emulator's own, and may change.
    pub fn to_bytes(&self) -> [u8; 128] {
        let mut words = [0; 16];
        words[0] = self.address;
        words[1] = u64::from(SIGNATURE) | (self.axes.len() as u64) << 32 | self.swizzle << 40;
        for (words, axis) in words[2..].chunks_mut(2).zip(&self.axes) {
            words.copy_from_slice(&[axis.extent, axis.stride | u64::from(axis.tile) << 40]);
        }
        bytemuck::cast(words)
    }

    pub(crate) fn decode(words: &[u64; 16]) -> Result<Self, String> {
        if words[1] as u32 != SIGNATURE {
            return Err("these bytes are not a tensor map that the emulator made".into());
        }
        let axis = |words: &[u64]| {
            TensorAxis::new(words[0], words[1] % (1 << 40), (words[1] >> 40) as u32)
        };
        let axes = words[2..].chunks(2).take((words[1] >> 32) as u8 as usize).map(axis).collect();
        Self { address: words[0], axes, swizzle: words[1] >> 40 }.checked()
    }

    fn checked(self) -> Result<Self, String> {
        let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(rule.to_owned()) };
        let axes = &self.axes;
        require((1..=MAX_AXES).contains(&axes.len()), "a tensor has 1 to 5 axes")?;
        require(self.address.is_multiple_of(16), "a tensor starts at a multiple of 16 bytes")?;
        require(matches!(axes[0].stride, 1 | 2 | 4 | 8), "an element has 1, 2, 4 or 8 bytes")?;
        for (index, axis) in axes.iter().enumerate() {
            require((1..=1 << 32).contains(&axis.extent), "an extent is from 1 to 2^32")?;
            require((1..=256).contains(&axis.tile), "a tile's extent is from 1 to 256")?;
            let aligned = index == 0 || axis.stride % 16 == 0 && axis.stride < 1 << 40;
            require(aligned, "a stride is a multiple of 16 bytes, below 2^40")?;
        }
        let row = self.row_bytes();
        require(row.is_multiple_of(16), "a tile's row has a multiple of 16 bytes")?;
        require(
            self.swizzle == 0 || matches!(row, 32 | 64 | 128) && self.swizzle == row,
            "the emulator swizzles only rows as wide as the swizzle: 32, 64 or 128 bytes",
        )?;
        require(self.tile_bytes() <= OPT_IN_SHARED_BYTES as u64, "a tile must fit shared memory")?;
        Ok(self)
    }

    fn row_bytes(&self) -> u64 {
        self.axes[0].stride * u64::from(self.axes[0].tile)
    }

    fn tile_bytes(&self) -> u64 {
        self.axes.iter().fold(self.axes[0].stride, |bytes, axis| bytes * u64::from(axis.tile))
    }

    /// The chunks of the tile at `place`, which lies at the shared address `tile`.
    pub(crate) fn chunks(
        &self,
        tile: u64,
        place: &[i32],
        stores: bool,
    ) -> Result<Vec<Chunk>, String> {
        let (inner, row_bytes) = (self.axes[0], self.row_bytes());
        let left = i64::from(place[0]) * inner.stride as i64;
        if place.len() != self.axes.len() {
            return Err(format!("the tensor has {} axes, not {}", self.axes.len(), place.len()));
        } else if left % 16 != 0 {
            return Err(format!("a tile starts {left} bytes into a row: no multiple of 16"));
        } else if stores && place.iter().any(|&at| at < 0) {
            return Err(format!("a tile is stored at the negative coordinates {place:?}"));
        }
        let chunk = |offset: u64| {
            let (column, mut row) = (left + (offset % row_bytes) as i64, offset / row_bytes);
            let mut far = self.address.wrapping_add_signed(column);
            let room = (inner.extent * inner.stride) as i64 - column;
            let mut inside = column >= 0;
            for (axis, &start) in self.axes.iter().zip(place).skip(1) {
                let index = (row % u64::from(axis.tile)).wrapping_add_signed(start.into());
                row /= u64::from(axis.tile);
                inside &= index < axis.extent;
                far = far.wrapping_add(index.wrapping_mul(axis.stride));
            }
            let near = swizzled(tile.wrapping_add(offset), self.swizzle.max(16));
            Chunk { near, far, len: if inside { room.clamp(0, 16) as usize } else { 0 } }
        };
        Ok((0..self.tile_bytes()).step_by(16).map(chunk).collect())
    }
}
