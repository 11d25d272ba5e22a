//! PNG and JPEG images.

mod chunks;
mod read;
mod write;

use anyhow::{Result, ensure};
use image::ColorType;

use self::chunks::ColorChunks;
pub(crate) use self::write::Target;

/// The most pixels that an image may have. A blur needs 32 bytes of device memory for each.
const MAX_PIXELS: u64 = 1 << 27;

/// An upright image. Whatever its file holds, here it is 16-bit RGBA, row by row.
pub(crate) struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u16; 4]>,
    /// The channels and depth to write it with.
    pub(crate) color: ColorType,
    /// The ICC profile that says what its numbers mean.
    pub(crate) profile: Option<Vec<u8>>,
    /// What else a PNG file says of that.
    pub(crate) color_chunks: ColorChunks,
}

impl Picture {
    /// An image in sRGB.
    pub(crate) fn new(width: u32, height: u32, pixels: Vec<[u16; 4]>, color: ColorType) -> Self {
        Self { width, height, pixels, color, profile: None, color_chunks: ColorChunks::default() }
    }

    /// Rows, then columns.
    pub(crate) fn shape(&self) -> [usize; 2] {
        [self.height as usize, self.width as usize]
    }
}

/// The number of pixels in an image of this size, unless that is too many.
pub(crate) fn pixel_count(width: u32, height: u32) -> Result<usize> {
    let count = u64::from(width) * u64::from(height);
    ensure!(
        count <= MAX_PIXELS,
        "{width} x {height} pixels is too large: an image may have at most {MAX_PIXELS}"
    );
    Ok(count as usize)
}
