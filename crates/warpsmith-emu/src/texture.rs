//! Texture objects and their sampling.

use crate::memory::Memory;
use crate::properties::MAX_TEXTURE;
use crate::{Error, Result};
use parking_lot::RwLock;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How one channel of a texel is stored. Kernels read every format as `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChannelFormat {
    /// 0 to 255, read as 0.0 to 1.0.
    U8,
    /// 0 to 65,535, read as 0.0 to 1.0.
    U16,
    /// Half precision.
    F16,
    /// Single precision.
    F32,
}

/// How texels near a coordinate make a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The texel that holds the coordinate.
    Nearest,
    /// A blend of the two nearest texels per axis, with weights in steps of 1/256.
    Linear,
}

/// What lies outside a texture. As in CUDA, `Wrap` and `Mirror` act as `Clamp` unless coordinates
/// are normalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressMode {
    /// The nearest edge texel.
    Clamp,
    /// Copies of the texture.
    Wrap,
    /// Copies of the texture, every other one reflected.
    Mirror,
    /// Zeros.
    Border,
}

/// The shape of a texture and the way it is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureDesc {
    /// Width, height and depth in texels, with 0 for the axes that a 1-D or 2-D texture lacks.
    pub size: [u32; 3],
    /// The type of each channel.
    pub format: ChannelFormat,
    /// Channels in a texel: 1, 2 or 4.
    pub channels: u32,
    /// The filter.
    pub filter: Filter,
    /// The address mode of each axis.
    pub address: [AddressMode; 3],
    /// Whether coordinates run from 0 to 1, rather than from 0 to the size.
    pub normalized_coordinates: bool,
}

impl TextureDesc {
    /// A texture with nearest filtering, clamping, and coordinates in texels.
    pub fn new(size: [u32; 3], format: ChannelFormat, channels: u32) -> Self {
        let (filter, address) = (Filter::Nearest, [AddressMode::Clamp; 3]);
        Self { size, format, channels, filter, address, normalized_coordinates: false }
    }

    fn dimensions(&self) -> usize {
        self.size.iter().rposition(|&extent| extent != 0).map_or(1, |axis| axis + 1)
    }

    fn channel_bytes(&self) -> usize {
        match self.format {
            ChannelFormat::U8 => 1,
            ChannelFormat::U16 | ChannelFormat::F16 => 2,
            ChannelFormat::F32 => 4,
        }
    }

    fn check(&self, bytes: usize) -> Result<(), String> {
        let (size, dimensions) = (self.size, self.dimensions());
        let max = MAX_TEXTURE[dimensions - 1];
        if (0..dimensions).any(|axis| !(1..=max[axis]).contains(&size[axis])) {
            return Err(format!("size {size:?} must be from 1 to {max:?} on each axis in use"));
        }
        if !matches!(self.channels, 1 | 2 | 4) {
            return Err(format!("a texel has 1, 2 or 4 channels, not {}", self.channels));
        }
        let texels: usize = size[..dimensions].iter().map(|&extent| extent as usize).product();
        let needed = texels * self.channels as usize * self.channel_bytes();
        if needed != bytes {
            return Err(format!("size {size:?} needs {needed} bytes, but {bytes} were given"));
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Texture {
    desc: TextureDesc,
    texels: Vec<u8>,
}

impl Texture {
    /// Samples at `at`, whose entries beyond the texture's dimensions are ignored.
    pub(crate) fn sample(&self, at: [f32; 3]) -> [f32; 4] {
        let mut taps = [[(Some(0), 1.0), (None, 0.0)]; 3];
        for axis in 0..self.desc.dimensions() {
            taps[axis] = self.taps(axis, at[axis]);
        }
        // Negative zero is the identity of addition: a lone texel passes through unchanged.
        let mut sum = [-0.0f64; 4];
        for corner in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| taps[axis][corner >> axis & 1]);
            let weight = x.1 * y.1 * z.1;
            if weight != 0.0 {
                let texel = self.texel([x.0, y.0, z.0]).unwrap_or_default();
                for (sum, channel) in sum.iter_mut().zip(texel) {
                    *sum += weight * f64::from(channel);
                }
            }
        }
        sum.map(|channel| channel as f32)
    }

    /// One texel, unfiltered; zeros outside the texture.
    pub(crate) fn fetch(&self, at: [i32; 3]) -> [f32; 4] {
        let inside = |axis: usize| {
            usize::try_from(at[axis]).ok().filter(|&at| at < self.desc.size[axis].max(1) as usize)
        };
        self.texel([0, 1, 2].map(inside)).unwrap_or_default()
    }

    /// The two texels that contribute on one axis (`None` is the border), with their weights.
    fn taps(&self, axis: usize, coordinate: f32) -> [(Option<usize>, f64); 2] {
        let desc = &self.desc;
        let extent = i64::from(desc.size[axis]);
        let scale = if desc.normalized_coordinates { extent as f64 } else { 1.0 };
        let x = if coordinate.is_nan() { 0.0 } else { f64::from(coordinate) * scale };
        let x = x.clamp(-1e15, 1e15);
        let place = |index: i64| {
            let index = match desc.address[axis] {
                AddressMode::Border => (0..extent).contains(&index).then_some(index)?,
                AddressMode::Wrap if desc.normalized_coordinates => index.rem_euclid(extent),
                AddressMode::Mirror if desc.normalized_coordinates => {
                    let folded = index.rem_euclid(2 * extent);
                    folded.min(2 * extent - 1 - folded)
                }
                _ => index.clamp(0, extent - 1),
            };
            Some(index as usize)
        };
        match desc.filter {
            Filter::Nearest => [(place(x.floor() as i64), 1.0), (None, 0.0)],
            Filter::Linear => {
                let fixed = ((x - 0.5) * 256.0 + 0.5).floor() as i64;
                let (index, weight) = (fixed >> 8, (fixed & 255) as f64 / 256.0);
                [(place(index), 1.0 - weight), (place(index + 1), weight)]
            }
        }
    }

    fn texel(&self, [x, y, z]: [Option<usize>; 3]) -> Option<[f32; 4]> {
        let desc = &self.desc;
        let [width, height, _] = desc.size.map(|extent| extent as usize);
        let texel_bytes = desc.channels as usize * desc.channel_bytes();
        let start = ((z? * height + y?) * width + x?) * texel_bytes;
        let stored = self.texels[start..][..texel_bytes].chunks(desc.channel_bytes());
        let mut texel = [0.0; 4];
        for (channel, b) in texel.iter_mut().zip(stored) {
            *channel = match desc.format {
                ChannelFormat::U8 => f32::from(b[0]) / 255.0,
                ChannelFormat::U16 => f32::from(u16::from_le_bytes([b[0], b[1]])) / 65_535.0,
                ChannelFormat::F16 => half::f16::from_le_bytes([b[0], b[1]]).to_f32(),
                ChannelFormat::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]),
            };
        }
        Some(texel)
    }
}

/// A device's texture objects, by handle.
#[derive(Debug, Default)]
pub(crate) struct Textures(RwLock<HashMap<u64, Arc<Texture>>>);

impl Textures {
    pub(crate) fn create(&self, memory: &Memory, desc: &TextureDesc, data: &[u8]) -> Result<u64> {
        // One sequence for all devices, so that another device's handle is never valid.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        desc.check(data.len()).map_err(Error::InvalidTexture)?;
        memory.charge(data.len())?;
        let handle = NEXT.fetch_add(1, Relaxed);
        self.0.write().insert(handle, Arc::new(Texture { desc: *desc, texels: data.to_vec() }));
        Ok(handle)
    }

    pub(crate) fn destroy(&self, memory: &Memory, handle: u64) -> Result<()> {
        let unknown = || Error::InvalidTexture(format!("this device has no texture {handle}"));
        let texture = self.0.write().remove(&handle).ok_or_else(unknown)?;
        memory.refund(texture.texels.len());
        Ok(())
    }

    pub(crate) fn get(&self, handle: u64) -> Option<Arc<Texture>> {
        self.0.read().get(&handle).cloned()
    }
}
