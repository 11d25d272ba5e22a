use warpsmith_device::*;

#[derive(Clone, Copy, Debug, PartialEq, Pod)]
#[repr(C)]
pub struct Particle {
    pub position: [f32; 3],
    pub id: u16,
    pub flags: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod)]
#[repr(C, align(64))]
pub struct OverAligned(pub [u32; 16]);

#[derive(Clone, Copy, Debug, PartialEq, Pod)]
#[repr(C, packed)]
pub struct Packed(pub u8, pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Pod)]
#[repr(C)]
pub struct Pair<T>(pub T, pub T);

/// The bytes on each side would show a parameter at the wrong offset.
#[kernel(instances(
    <u8>, <i16>, <f32>, <f64>, <u128>, <f16>, <[u8; 3]>, <[u64; 40]>, <Particle>, <OverAligned>, <Packed>, <Pair<u32>>
))]
pub fn echo<T: Pod>(before: u8, value: T, _nothing: (), after: u8, out: Disjoint<T>) {
    assert!(before == 1 && after == 2);
    assert!(core::hint::black_box(&raw const value).is_aligned());
    for (_, out) in out {
        *out = value;
    }
}

#[kernel]
pub fn flags<'a>(
    upper: bool,
    letter: char,
    table: [u32; 8],
    picks: &'a [u8],
    out: Disjoint<'a, u32>,
) {
    let letter = if upper { letter.to_ascii_uppercase() } else { letter };
    for (i, out) in out {
        *out = letter as u32 + table[usize::from(picks[i])];
    }
}

#[kernel]
pub fn nothing() {}

#[kernel]
pub fn indices(out: Disjoint<[u32; 16]>) {
    let (t, b, s, g, p) =
        (thread::index(), block::index(), block::shape(), grid::shape(), thread::global_index());
    for (_, out) in out {
        *out = [
            t.x,
            t.y,
            t.z,
            b.x,
            b.y,
            b.z,
            s.x,
            s.y,
            s.z,
            g.x,
            g.y,
            g.z,
            p.x as u32,
            p.y as u32,
            p.z as u32,
            warp::lane(),
        ];
    }
}

#[kernel(block = (N, 2), instances(<16>, <64>))]
pub fn declared<const N: usize>(out: Slot<u32>) {
    out.set(block::size());
}

#[kernel(max_threads = 64, min_blocks = 4)]
pub fn bounded(out: Slot<u32>) {
    out.set(block::size());
}

/// Keeps 256 bytes on the stack at each level.
pub fn descend(depth: u32) -> u32 {
    let frame = core::hint::black_box([depth; 64]);
    let below = if depth == 0 { 0 } else { descend(depth - 1) };
    below + core::hint::black_box(&frame)[63]
}

#[kernel(stack = 24576)]
pub fn deep(depth: u32, out: Slot<u32>) {
    out.set(descend(depth));
}
