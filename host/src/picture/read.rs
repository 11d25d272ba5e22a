//! Decoding.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{ColorChunks, Picture, chunks, pixel_count};

const TRUNCATED: &str = "it is truncated";

impl Picture {
    /// Reads a PNG or JPEG file, whatever its name, and turns it as its EXIF data says.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        decode(path).with_context(|| format!("cannot read {}", path.display()))
    }
}

fn decode(path: &Path) -> Result<Picture> {
    // The signature comes first, so that a large file of something else is refused at once.
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(16).read_to_end(&mut bytes)?;
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(&bytes) else {
        bail!("it is not a PNG or JPEG image")
    };
    file.read_to_end(&mut bytes)?;
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(&bytes), TRUNCATED);
    let (color_chunks, claims_profile) = if format == ImageFormat::Png {
        chunks::check_still(&bytes)?;
        (ColorChunks::of(&bytes), chunks::has_profile(&bytes))
    } else {
        Default::default()
    };

    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    pixel_count(width, height)?;
    let color = decoder.color_type();
    let orientation = decoder.orientation().map_err(explain)?;
    // A CMYK image arrives as RGB, which its profile does not describe.
    let space: &[u8] = if color.has_color() { b"RGB " } else { b"GRAY" };
    let profile = decoder.icc_profile().map_err(explain)?;
    let had_profile = claims_profile || profile.is_some();
    let profile = profile.filter(|profile| profile.get(16..20) == Some(space));
    if had_profile && profile.is_none() {
        // `eprintln!` would panic if stderr is closed.
        let _ = writeln!(
            io::stderr(),
            "warning: the ICC profile of {} is dropped, so colours may change: it is damaged, or \
             for another colour space than the decoded pixels, such as CMYK",
            path.display()
        );
    }

    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba16();
    let pixels = image.as_chunks().0.to_vec();
    Ok(Picture {
        width: image.width(),
        height: image.height(),
        pixels,
        color,
        profile,
        color_chunks,
    })
}

fn explain(error: ImageError) -> anyhow::Error {
    match error {
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            anyhow!(TRUNCATED)
        }
        ImageError::Limits(_) => anyhow!("it is too large to decode"),
        // Its text includes its causes, which would otherwise be printed twice.
        error => anyhow!("{}", error.to_string().trim_end()),
    }
}

/// Whether the end-of-image marker is there. The decoder would fill in what is missing, silently.
fn jpeg_is_whole(mut rest: &[u8]) -> bool {
    loop {
        rest = match rest {
            [] => return false,
            [0xFF, 0xD9, ..] => return true,
            // A segment is skipped by its length, since a thumbnail inside has an end of its own.
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                let len = usize::from(u16::from_be_bytes([*high, *low]));
                rest.get(2 + len..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
        };
    }
}
