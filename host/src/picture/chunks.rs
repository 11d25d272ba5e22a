//! The chunks of a PNG file that the `image` crate neither reads nor writes.

use std::iter;

use anyhow::{Result, bail};

const SIGNATURE_BYTES: usize = 8;
/// A chunk has a length and a name before its data, and a checksum after it.
const FRAMING_BYTES: usize = 12;
/// The signature, and the `IHDR` chunk that must follow it.
const HEADER_BYTES: usize = SIGNATURE_BYTES + FRAMING_BYTES + 13;

/// The chunks that say what colours the samples stand for, apart from the ICC profile.
const COLOR_CHUNKS: [&[u8; 4]; 6] = [b"gAMA", b"cHRM", b"sRGB", b"cICP", b"mDCV", b"cLLI"];

/// What `gAMA` and `cHRM` hold for sRGB, in units of 0.00001, and how far writers stray from it.
const SRGB_GAMMA: [u32; 1] = [45_455];
const SRGB_PRIMARIES: [u32; 8] = [31_270, 32_900, 64_000, 33_000, 30_000, 60_000, 15_000, 6_000];
const ROUNDING: u32 = 100;
/// What `cICP` holds for sRGB.
const SRGB_CODE_POINTS: [u8; 4] = [1, 13, 0, 1];

/// Each whole chunk at the start of `bytes`, up to the one that ends the image.
fn chunks(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = iter::from_fn(move || {
        let len = u32::from_be_bytes(*bytes.first_chunk()?) as usize;
        bytes.split_off(..FRAMING_BYTES + len)
    });
    all.take_while(|chunk| name(chunk) != b"IEND")
}

fn name(chunk: &[u8]) -> &[u8] {
    &chunk[4..8]
}

/// The data of the first chunk of this name.
fn find<'a>(bytes: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    chunks(bytes).find(|chunk| name(chunk) == wanted).map(|chunk| &chunk[8..chunk.len() - 4])
}

/// Whether a PNG file has an ICC profile, readable or not.
pub(super) fn has_profile(png: &[u8]) -> bool {
    find(&png[SIGNATURE_BYTES..], b"iCCP").is_some()
}

/// Refuses an animated PNG, of which the decoder would silently give one image.
pub(super) fn check_still(png: &[u8]) -> Result<()> {
    let body = &png[SIGNATURE_BYTES..];
    let frames = find(body, b"acTL").and_then(|data| data.first_chunk().copied());
    // An animation whose only frame is the still image has no `fdAT`, and loses nothing.
    if let (Some(frames), Some(_)) = (frames.map(u32::from_be_bytes), find(body, b"fdAT")) {
        bail!(
            "it is an animated PNG (APNG), and only still images can be read; save each of its \
             frames ({frames}) as a file of its own"
        );
    }
    Ok(())
}

/// A PNG file's colour chunks, byte for byte.
#[derive(Default)]
pub(crate) struct ColorChunks(Vec<u8>);

impl ColorChunks {
    pub(super) fn of(png: &[u8]) -> Self {
        // Decoders ignore those that come after the pixels.
        let early = chunks(&png[SIGNATURE_BYTES..]).take_while(|chunk| name(chunk) != b"IDAT");
        let wanted = early.filter(|chunk| COLOR_CHUNKS.iter().any(|it| name(chunk) == *it));
        Self(wanted.flatten().copied().collect())
    }

    /// Puts them in a PNG file that has none.
    pub(super) fn add_to(&self, png: &mut Vec<u8>) {
        png.splice(HEADER_BYTES..HEADER_BYTES, self.0.iter().copied());
    }

    /// The name of a chunk without which the colours would change. An image that says nothing is
    /// taken for sRGB. `cICP` overrides a profile, and a profile or `sRGB` overrides the others.
    pub(super) fn essential(&self, has_profile: bool) -> Option<&'static str> {
        if let Some(code_points) = find(&self.0, b"cICP") {
            return (code_points != SRGB_CODE_POINTS).then_some("cICP");
        }
        if has_profile || find(&self.0, b"sRGB").is_some() {
            return None;
        }
        let differs = |name, srgb: &[u32]| {
            let numbers = find(&self.0, name).unwrap_or_default().as_chunks().0;
            iter::zip(numbers, srgb)
                .any(|(&it, &srgb)| u32::from_be_bytes(it).abs_diff(srgb) > ROUNDING)
        };
        let gamma = differs(b"gAMA", &SRGB_GAMMA).then_some("gAMA");
        gamma.or(differs(b"cHRM", &SRGB_PRIMARIES).then_some("cHRM"))
    }
}
