//! Combines values into the rows that a case is called with. They are the same on every run.

use std::prelude::rust_2024::*;
use std::vec;

use fastrand::Rng;

use super::edges;
use crate::{CAPACITY, Kind};

/// The most combinations of edge values that are all tried.
const COMBINATIONS: usize = 1 << 14;

/// How many inputs a case gets.
#[derive(Clone, Copy, Debug)]
pub enum Coverage {
    /// Every value of the leading arguments that fit in 16 bits, every combination of edge values
    /// if there are not too many, and a sample.
    Thorough,
    /// This many rows, which mix edge values with random ones.
    Sample(usize),
}

/// Returns the width of a row, and the rows.
pub(super) fn choose(kinds: &[Kind], coverage: Coverage) -> (usize, Vec<u64>) {
    let sources: Vec<_> = kinds.iter().map(|&kind| Source::new(kind)).collect();
    let (mut rng, mut rows) = (Rng::with_seed(1), Vec::new());
    let samples = if let Coverage::Sample(count) = coverage { count } else { 256 };
    for _ in 0..samples {
        sources.iter().for_each(|source| source.sample(&mut rng, &mut rows));
    }
    let width = rows.len() / samples;
    if let Coverage::Thorough = coverage {
        combine_edges(&sources, &mut rows);
        sweep(&sources, &mut rng, &mut rows);
    }
    (width, rows)
}

fn combine_edges(sources: &[Source], rows: &mut Vec<u64>) {
    let count = sources.iter().fold(1, |count, source| source.edges.len().saturating_mul(count));
    for mut number in 0..if count <= COMBINATIONS { count } else { 0 } {
        for Source { edges, .. } in sources {
            rows.extend_from_slice(&edges[number % edges.len()]);
            number /= edges.len();
        }
    }
}

fn sweep(sources: &[Source], rng: &mut Rng, rows: &mut Vec<u64>) {
    let mut widths = Vec::new();
    for source in sources {
        match source.kind {
            Kind::Integer(bits) if widths.iter().sum::<u32>() + bits <= 16 => widths.push(bits),
            _ => break,
        }
    }
    for mut number in 1..1_u64 << widths.iter().sum::<u32>() {
        for bits in &widths {
            rows.push(number % (1 << bits));
            number >>= bits;
        }
        sources[widths.len()..].iter().for_each(|source| source.sample(rng, rows));
    }
}

/// Makes the values of one argument.
struct Source {
    kind: Kind,
    /// Each as the words that it takes in a row. Arrays and slices have none of their own.
    edges: Vec<Vec<u64>>,
    element: Option<Box<Source>>,
}

impl Source {
    fn new(kind: Kind) -> Self {
        let words = |values: Vec<u128>| values.into_iter().map(|bits| scalar(kind, bits)).collect();
        let (edges, element) = match kind {
            Kind::Bool => (words(vec![0, 1]), None),
            Kind::Char => (words(edges::CHARACTERS.chars().map(u128::from).collect()), None),
            Kind::Integer(bits) => (words(edges::integers(bits)), None),
            Kind::F32 => (words(edges::singles()), None),
            Kind::F64 => (words(edges::doubles()), None),
            Kind::Text => {
                (edges::TEXTS.iter().map(|text| slice(text.len(), text.as_bytes())).collect(), None)
            }
            Kind::Table => (vec![], None),
            Kind::Array(&element, _) => (vec![], Some(element)),
            Kind::Slice(bits) => (vec![], Some(Kind::Integer(bits))),
        };
        Self { kind, edges, element: element.map(|kind| Box::new(Self::new(kind))) }
    }

    fn sample(&self, rng: &mut Rng, row: &mut Vec<u64>) {
        // Some whole arrays have no edge value, or every sum of floats would be infinite or NaN.
        let percent = rng.u8(..3) * 45;
        self.sample_with(percent, rng, row);
    }

    fn sample_with(&self, edge_percent: u8, rng: &mut Rng, row: &mut Vec<u64>) {
        if !self.edges.is_empty() && rng.u8(..100) < edge_percent {
            return row.extend_from_slice(&self.edges[rng.usize(..self.edges.len())]);
        }
        let element = || self.element.as_ref().expect("arrays and slices have elements");
        let moderate = (rng.f64() - 0.5) * f64::from(1 << rng.u32(..12));
        let any_float = edge_percent > 0 && rng.bool();
        let bits = match self.kind {
            Kind::Bool => rng.bool().into(),
            Kind::Char => rng.char(..='\u{2fff}').into(),
            Kind::Integer(bits) if rng.bool() => rng.u128(..) >> (128 - bits),
            Kind::Integer(bits) => rng.u128(..) >> (128 - rng.u32(1..=bits)),
            Kind::F32 if any_float => rng.u32(..).into(),
            Kind::F64 if any_float => rng.u64(..).into(),
            Kind::F32 => (moderate as f32).to_bits().into(),
            Kind::F64 => moderate.to_bits().into(),
            Kind::Text => {
                let alphabet = ["0123456789", "0123456789.e-", "ab ,é語\n"][rng.usize(..3)];
                let letters: Vec<_> = alphabet.chars().collect();
                let text: String = (0..rng.u8(..40)).filter_map(|_| rng.choice(&letters)).collect();
                return row.extend(slice(text.len(), text.as_bytes()));
            }
            Kind::Table => return,
            Kind::Array(_, len) => {
                return (0..len).for_each(|_| element().sample_with(edge_percent, rng, row));
            }
            Kind::Slice(bits) => {
                let size = bits as usize / 8;
                let most = if rng.u8(..4) == 0 { 3 } else { CAPACITY / size };
                let (len, mut words) = (rng.usize(..=most), Vec::new());
                (0..len).for_each(|_| element().sample_with(edge_percent, rng, &mut words));
                let bytes = words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(size));
                return row.extend(slice(len, &bytes.collect::<Vec<_>>()));
            }
        };
        row.extend(scalar(self.kind, bits));
    }
}

fn scalar(kind: Kind, bits: u128) -> Vec<u64> {
    match kind {
        Kind::Integer(128) => vec![bits as u64, (bits >> 64) as u64],
        _ => vec![bits as u64],
    }
}

fn slice(len: usize, bytes: &[u8]) -> Vec<u64> {
    let mut words = vec![0; 1 + CAPACITY / 8];
    words[0] = len as u64;
    bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
    words
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn distinct(kinds: &[Kind]) -> BTreeSet<Vec<u64>> {
        let (width, rows) = choose(kinds, Coverage::Thorough);
        rows.chunks(width).map(<[u64]>::to_vec).collect()
    }

    #[test]
    fn sixteen_bits_of_arguments_get_every_value() {
        assert_eq!(distinct(&[Kind::Integer(16)]).len(), 1 << 16);
        assert_eq!(distinct(&[Kind::Integer(8), Kind::Integer(8)]).len(), 1 << 16);
    }

    #[test]
    fn wider_arguments_get_every_pair_of_edges() {
        assert!(distinct(&[Kind::Integer(128); 2]).contains(&vec![0, 1 << 63, !0, !0]));
        assert!(distinct(&[Kind::F64; 2]).contains(&vec![1e18_f64.to_bits(), 0.7_f64.to_bits()]));
        let pair = [-4.0_f32, 2.0].map(|value| value.to_bits().into());
        assert!(distinct(&[Kind::F32; 2]).contains(&pair[..]));
    }
}
