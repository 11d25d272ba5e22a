//! Each kernel adds to an element a number made from its index, so that the host can see that it
//! was visited exactly once, and under the right index.

use warpsmith_device::*;

pub fn mark(index: &[usize]) -> u32 {
    index.iter().fold(1, |mark, &i| mark * 1000 + i as u32)
}

#[kernel]
pub fn linear(out: Disjoint<u32>) {
    for (i, out) in out {
        *out += mark(&[i]);
    }
}

#[kernel(instances(<Warp>, <Block>))]
pub fn per_group<G>(out: Disjoint<u32, G>)
where
    G: for<'a> Group<One<'a, u32> = Slot<'a, u32, G>>,
{
    for (i, mut slot) in out {
        if let Some(out) = slot.get_mut() {
            *out += mark(&[i]);
        }
    }
}

#[kernel]
pub fn strided(out: DisjointStrided<u32>) {
    for (i, out) in out {
        *out += mark(&[i]);
    }
}

#[kernel]
pub fn chunks(input: Chunks<u32, 4>, out: DisjointChunks<u32, 4>) {
    for (i, mut out) in out {
        let (input, old) = (input.load(i), out.load());
        out.store(core::array::from_fn(|k| old[k] + input[k]));
    }
}

#[kernel]
pub fn plane(out: DisjointView<u32, 2>) {
    for (index, out) in out {
        *out += mark(&index);
    }
}

#[kernel]
pub fn volume(input: View<u32, 3>, out: DisjointView<u32, 3>) {
    for (index, out) in out {
        *out += input[index];
    }
}

#[kernel]
pub fn rows_per_thread(out: DisjointRows<u32>) {
    for (r, row) in out {
        row.iter_mut().enumerate().for_each(|(c, out)| *out += mark(&[r, c]));
    }
}

#[kernel]
pub fn rows_per_warp(out: DisjointRows<u32, Warp>) {
    for (r, row) in out {
        row.into_iter().for_each(|(c, out)| *out += mark(&[r, c]));
    }
}

#[kernel(instances(<Thread>, <Warp>, <Block>, <Grid>))]
pub fn tiles<G: Group>(out: DisjointTiles<u32, 3, 20, G>) {
    for ([top, left], tile) in out {
        for ([r, c], out) in tile {
            *out += mark(&[top + r, left + c]);
        }
    }
}

/// Every thread asks for every element, and one more on each side.
#[kernel]
#[allow(deprecated, reason = "programs still call it")]
pub fn tiles_by_index(out: DisjointTiles<u32, 3, 20>) {
    for ([top, left], mut tile) in out {
        for [r, c] in (0..4).flat_map(|r| (0..21).map(move |c| [r, c])) {
            if let Some(out) = tile.get_mut([r, c]) {
                *out += mark(&[top + r, left + c]);
            }
        }
    }
}

#[kernel]
pub fn segments(input: Segments<u32>, out: DisjointSegments<u32, Block>) {
    for (s, segment) in out {
        for (i, out) in segment {
            *out += input.segment(s)[i] + s as u32;
        }
    }
}

#[kernel]
pub fn product(a: Matrix<u32>, b: Matrix<u32>, c: DisjointView<u32, 2>) {
    for ([row, column], c) in c {
        *c = a.row(row).iter().zip(b.column(column)).map(|(a, b)| a * b).sum();
    }
}

#[kernel]
pub fn single(input: &u64, mut out: Slot<u64>) {
    if let Some(out) = out.get_mut() {
        *out += input;
    }
}

#[kernel(instances(<u8>, <u16>, <f32>, <u64>, <[u16; 3]>, <u128>))]
pub fn scatter<T: Pod>(places: &[u32], from: &[Cell<T>], to: &[Cell<T>]) {
    for i in grid::stride(places.len()) {
        to[places[i] as usize].set(from[i].get());
    }
}
