//! NumPy's `.npy` files. `npyz` reads and writes the headers; the elements move in bulk.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, TypeChar, WriteOptions, WriterBuilder};

use crate::array::{self, Array, Float, Shape};
use crate::output;

/// The longest header that NumPy itself reads, after the 12 bytes that can precede it.
const MAX_HEADER_BYTES: u64 = 12 + 10_000;

/// Elements read at a time, so that memory is touched only as fast as a pipe proves its length.
const CHUNK: usize = 1 << 18;

/// A file whose header has been read and found good.
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    pub(crate) shape: Shape,
    pub(crate) is_f64: bool,
    header: NpyHeader,
    is_swapped: bool,
    elements: io::Chain<Cursor<Vec<u8>>, File>,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::read_header(path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn read_header(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut start = Vec::new();
        (&mut file).take(MAX_HEADER_BYTES).read_to_end(&mut start)?;
        modernize(&mut start);
        screen(&start)?;
        let mut start = Cursor::new(start);
        let header = match NpyHeader::from_reader(&mut start) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                bail!("its header is truncated, or longer than NumPy allows")
            }
            header => header.context("its header is not valid")?,
        };

        let (size, endianness) = match header.dtype() {
            DType::Plain(ty)
                if ty.type_char() == TypeChar::Float && [4, 8].contains(&ty.size_field()) =>
            {
                (ty.size_field(), ty.endianness())
            }
            other => bail!(
                "its dtype is {}, not float32 or float64; convert it with `astype`",
                other.descr()
            ),
        };
        let extents = header.shape().iter().map(|&extent| usize::try_from(extent));
        let shape = Shape(extents.collect::<Result<_, _>>()?);

        let needed = u128::from(header.len()) * u128::from(size);
        let metadata = file.metadata()?;
        let held = u128::from(metadata.len().saturating_sub(start.position()));
        if metadata.is_file() && held != needed {
            let fault = if held < needed { "it is truncated" } else { "it is too long" };
            bail!("{fault}: shape {shape} needs {needed} bytes of data, and it has {held}");
        }
        let is_swapped = endianness != Endianness::of_machine();
        let elements = start.chain(file);
        Ok(Self { path: path.to_owned(), shape, is_f64: size == 8, header, is_swapped, elements })
    }

    /// The array of a file for which `is_f64` is false.
    pub(crate) fn into_f32(self) -> Result<Array<f32>> {
        self.read(|bits: u32| f32::from_bits(bits), u32::swap_bytes)
    }

    /// The array, widened if need be, which is exact.
    pub(crate) fn into_f64(self) -> Result<Array<f64>> {
        if self.is_f64 {
            self.read(f64::from_bits, u64::swap_bytes)
        } else {
            self.read(|bits| f32::from_bits(bits).into(), u32::swap_bytes)
        }
    }

    fn read<Bits: bytemuck::Pod, T>(
        mut self,
        convert: impl Fn(Bits) -> T,
        swap: impl Fn(Bits) -> Bits,
    ) -> Result<Array<T>> {
        let mut read = || {
            let len = usize::try_from(self.header.len())?;
            let mut data = array::with_capacity(len)?;
            let mut buffer = vec![Bits::zeroed(); len.min(CHUNK)];
            while data.len() < len {
                let chunk = &mut buffer[..CHUNK.min(len - data.len())];
                match self.elements.read_exact(bytemuck::cast_slice_mut(chunk)) {
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                        bail!("it is truncated: it ends before shape {} is full", self.shape)
                    }
                    result => result?,
                }
                if self.is_swapped {
                    chunk.iter_mut().for_each(|bits| *bits = swap(*bits));
                }
                data.extend(chunk.iter().copied().map(&convert));
            }
            ensure!(self.elements.read(&mut [0])? == 0, "it is too long for shape {}", self.shape);
            Ok(data)
        };
        let data = read().with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok(Array { shape: self.shape, order: self.header.order(), data })
    }
}

/// Where the header's text lies in the `start` of a file, or as much of it as is there.
fn header_text(start: &[u8]) -> Range<usize> {
    let length_field = if start.get(6) == Some(&1) { 8..10 } else { 8..12 };
    let first = length_field.end.min(start.len());
    let length = start.get(length_field).unwrap_or_default().iter().rev();
    let length = length.fold(0, |length, &byte| length << 8 | usize::from(byte));
    first..first.saturating_add(length).min(start.len())
}

/// Puts a space in place of what only Python 2 wrote: the `L` of `3L`, and the `u` of `u'<f4'`.
fn modernize(start: &mut [u8]) {
    let (text, mut in_string) = (header_text(start), false);
    for at in text {
        match (start[at - 1], start[at], start.get(at + 1)) {
            (_, b'\'', _) => in_string = !in_string,
            (b'0'..=b'9', b'L', _) | (_, b'u', Some(b'\'')) if !in_string => start[at] = b' ',
            _ => {}
        }
    }
}

/// Refuses what `npyz` cannot be given: it multiplies extents unchecked, and takes exponential time
/// over nested brackets.
fn screen(start: &[u8]) -> Result<()> {
    ensure!(start.starts_with(b"\x93NUMPY"), "it is not a .npy file, as `numpy.save` writes");
    let text = String::from_utf8_lossy(&start[header_text(start)]);

    // An array of plain numbers has one dictionary, and in it one tuple: the shape.
    ensure!(
        text.matches(['{', '(', '[']).count() <= 2,
        "its header does not describe a plain array of float32 or float64"
    );
    let shape = text.split(['(', '[', ')', ']']).nth(1).unwrap_or_default();
    let mut extents = shape.split(',').map(str::trim).filter(|extent| !extent.is_empty());
    let len =
        extents.try_fold(1u64, |len, extent| len.checked_mul(extent.parse::<u64>().ok()?.max(1)));
    len.map(drop).with_context(|| format!("its header gives the impossible shape ({shape})"))
}

/// Writes `array` to `path`, whole or not at all.
pub(crate) fn write<T: Float>(path: &Path, array: &Array<T>) -> Result<()> {
    output::write(path, |file| {
        let shape: Vec<_> = array.shape.0.iter().map(|&extent| extent as u64).collect();
        let options = WriteOptions::new_header_only().dtype(T::default_dtype()).order(array.order);
        let file = options.shape(&shape).writer(file).write_header_only()?;
        Ok(file.write_all(bytemuck::cast_slice(&array.data))?)
    })
}
