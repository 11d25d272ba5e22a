//! Encoding.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ColorType, ImageEncoder, ImageFormat};

use super::Picture;
use crate::report::say;
use crate::{array, output};

const JPEG_QUALITY: u8 = 95;

/// Where an image will go.
pub(crate) struct Target {
    path: PathBuf,
    is_jpeg: bool,
}

impl Target {
    /// Checks that the name gives a format, and that the file can be made.
    pub(crate) fn new(path: PathBuf) -> Result<Self> {
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = ImageFormat::from_path(&path)
        else {
            bail!("cannot write {}: the name must end in .png, .jpg or .jpeg", path.display())
        };
        output::check(&path)?;
        Ok(Self { path, is_jpeg: format == ImageFormat::Jpeg })
    }

    /// The channels and depth that `picture` will have, unless the format cannot hold it.
    pub(crate) fn color_for(&self, picture: &Picture) -> Result<ColorType> {
        if !self.is_jpeg {
            return Ok(picture.color);
        }
        ensure!(
            picture.pixels.iter().all(|&[.., alpha]| alpha == u16::MAX),
            "cannot write {}: the image has transparency, which JPEG cannot hold; name a .png file",
            self.path.display()
        );
        if let Some(chunk) = picture.color_chunks.essential(picture.profile.is_some()) {
            bail!(
                "cannot write {}: the image's {chunk} chunk gives it other colours than sRGB, and \
                 JPEG cannot hold that; name a .png file",
                self.path.display()
            );
        }
        Ok(if picture.color.has_color() { ColorType::Rgb8 } else { ColorType::L8 })
    }

    pub(crate) fn write(&self, picture: &Picture) -> Result<()> {
        let color = self.color_for(picture)?;
        output::write(&self.path, |file| {
            if self.is_jpeg {
                encode(picture, color, JpegEncoder::new_with_quality(file, JPEG_QUALITY))
            } else {
                // The encoder ends the file when it is dropped, where a failure would be lost.
                let mut png = Vec::new();
                encode(picture, color, PngEncoder::new(&mut png))?;
                picture.color_chunks.add_to(&mut png);
                Ok(file.write_all(&png)?)
            }
        })?;
        say!("Wrote {}: {} x {}, {color:?}", self.path.display(), picture.width, picture.height)
    }
}

fn encode(picture: &Picture, color: ColorType, mut encoder: impl ImageEncoder) -> Result<()> {
    let channels: &[usize] = match (color.has_color(), color.has_alpha()) {
        (false, false) => &[0],
        (false, true) => &[0, 3],
        (true, false) => &[0, 1, 2],
        (true, true) => &[0, 1, 2, 3],
    };
    let samples = picture.pixels.iter().flat_map(|pixel| channels.iter().map(|&c| pixel[c]));
    let mut bytes =
        array::with_capacity(picture.pixels.len() * usize::from(color.bytes_per_pixel()))?;
    if color.bytes_per_pixel() == color.channel_count() {
        bytes.extend(samples.map(|sample| ((u32::from(sample) + 128) / 257) as u8));
    } else {
        bytes.extend(samples.flat_map(u16::to_ne_bytes));
    }
    if let Some(profile) = &picture.profile {
        encoder.set_icc_profile(profile.clone())?;
    }
    Ok(encoder.write_image(&bytes, picture.width, picture.height, color.into())?)
}
