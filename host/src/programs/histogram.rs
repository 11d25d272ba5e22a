//! `host histogram`: counts bytes, with atomics in shared memory.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::gpu::Gpu;
use crate::report::{difference, say, verdict};

/// A file goes through the device in pieces of this size, so it may be of any length.
const PIECE: usize = 1 << 23;

/// A block's counts cost 256 global atomics, so it should have many more bytes than that.
const BYTES_PER_BLOCK: usize = 1 << 14;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Any file. The count of each byte that occurs is printed. Without one, random bytes are counted.
    file: Option<PathBuf>,
}

pub(crate) fn run(gpu: &Gpu, Args { file }: Args) -> Result<()> {
    let (counts, expected) = match &file {
        Some(path) => {
            let context = || format!("cannot read {}", path.display());
            let mut file = File::open(path).with_context(context)?;
            count(gpu, |piece| {
                (&mut file).take(PIECE as u64).read_to_end(piece).with_context(context)
            })?
        }
        None => {
            let mut random = fastrand::Rng::with_seed(1);
            // Skewed, so that threads collide.
            let mut bytes = (0..100_003).map(|_| random.u8(..) & random.u8(..));
            count(gpu, |piece| {
                piece.extend(&mut bytes);
                Ok(piece.len())
            })?
        }
    };

    say!("Counted {} bytes", counts.iter().sum::<u64>())?;
    if file.is_some() {
        for (byte, count) in (0..=u8::MAX).zip(&counts).filter(|&(_, &count)| count > 0) {
            let letter = if byte.is_ascii_graphic() { char::from(byte) } else { ' ' };
            say!("  0x{byte:02x} {letter} {count}")?;
        }
    }
    verdict("histogram", difference(&counts, expected.into_iter()))
}

/// The device's counts and the CPU's, of the pieces that `read` gives until it returns 0.
fn count(
    gpu: &Gpu,
    mut read: impl FnMut(&mut Vec<u8>) -> Result<usize>,
) -> Result<([u64; 256], [u64; 256])> {
    let kernel = gpu.kernels()?.get(gpu_kernels::histogram)?;
    let (mut bytes, mut counts) = (gpu.device.zeros(PIECE)?, gpu.device.zeros(1)?);
    let (mut piece, mut expected) = (Vec::new(), [0; 256]);
    while read(&mut piece)? > 0 {
        bytes.slice_mut(..piece.len())?.copy_from_host(&piece)?;
        let blocks = piece.len().div_ceil(BYTES_PER_BLOCK);
        kernel.grid(blocks).launch(bytes.slice(..piece.len())?, &mut counts)?;
        // The launch does not wait, so both sides count at once.
        for &byte in &piece {
            expected[usize::from(byte)] += 1;
        }
        piece.clear();
    }
    Ok((counts.to_vec()?[0], expected))
}
