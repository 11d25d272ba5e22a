//! Enums, tuples, padding and other types that are `DeviceCopy` and not `Pod`.

use core::num::NonZeroU16;

use warpsmith_device::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Shape {
    Point,
    Circle(f32),
    Box { sides: [u8; 3], depth: Option<f64>, is_open: bool },
}

impl Shape {
    /// A different shape for each number.
    pub fn numbered(n: u32) -> Self {
        match n % 4 {
            0 => Self::Point,
            1 => Self::Circle(n as f32),
            rest => Self::Box {
                sides: [n as u8, 2, 3],
                depth: (rest == 2).then_some(n.into()),
                is_open: n % 8 > 3,
            },
        }
    }

    pub fn grown(self, by: u8) -> Self {
        match self {
            Self::Point => Self::Circle(by.into()),
            Self::Circle(radius) if radius > 50.0 => Self::Point,
            Self::Circle(radius) => Self::Circle(radius + f32::from(by)),
            Self::Box { sides, depth, is_open } => Self::Box {
                sides: sides.map(|side| side.wrapping_add(by)),
                depth: depth.xor(Some(0.5)),
                is_open: !is_open,
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct Padded<T> {
    pub letter: char,
    pub value: T,
    pub id: NonZeroU16,
}

/// It has both derives, and crosses as the `Pod` that it is.
#[derive(Clone, Copy, Debug, PartialEq, Pod, DeviceCopy)]
#[repr(C)]
pub struct Both(pub u32);

#[derive(Clone, Copy, DeviceCopy)]
pub union Either {
    pub byte: u8,
    pub word: u32,
}

/// Its tag lies past the bytes that are sampled of most enums.
pub type Large = Option<([u64; 9], [bool; 2])>;
pub type Mixed = (Result<Both, Shape>, Option<NonZeroU16>, [Option<bool>; 3]);

#[kernel]
pub fn grow(
    shapes: Matrix<Shape>,
    by: (bool, u8),
    extra: Shape,
    alive: &[bool],
    out: Disjoint<Option<Shape>>,
) {
    for (i, out) in out {
        let shape = shapes.get([i / 10, i % 10]).map_or(extra, |shape| shape.grown(by.1));
        *out = (alive[i] == by.0).then_some(shape);
    }
}

/// Gives lane 0 the `first` value, and moves the others up by a lane.
#[kernel(block = 32, instances(<Padded<Shape>>, <Mixed>, <Large>, <bool>))]
pub fn shift<T: DeviceCopy>(first: T, values: Disjoint<T, Warp>, out: Disjoint<T>, all: &[T]) {
    let earlier = warp::shuffle_up(all[thread::global_rank()], 1);
    for (i, out) in out {
        *out = if i == 0 { first } else { earlier };
    }
    let last = warp::shuffle(earlier, 31);
    for (_, value) in values {
        value.set(last);
    }
}

#[kernel]
pub fn unions(given: Either, both: Both, out: Slot<(Either, Both)>) {
    out.set((given, both));
}

pub fn larger(a: (f32, u32), b: (f32, u32)) -> (f32, u32) {
    if b.0 > a.0 { b } else { a }
}

/// The place of the greatest value, and for each thread the latest shape before it that is no point.
#[kernel(block = 96)]
pub fn collectives(values: &[f32], greatest: Slot<(f32, u32)>, latest: Disjoint<Option<Shape>>) {
    let rank = thread::rank();
    greatest.set(block::reduce((values[rank as usize], rank), larger));
    let own = Some(Shape::numbered(rank)).filter(|shape| *shape != Shape::Point);
    let before = block::exclusive_scan(own, None, |a, b| b.or(a));
    for (_, latest) in latest {
        *latest = before;
    }
}

#[kernel(block = 32)]
pub fn through_shared(
    fixed: UninitShared<[Shape; 40]>,
    sized: UninitShared<[(bool, u64)]>,
    out: Disjoint<(Shape, (bool, u64))>,
) {
    let mut fixed = fixed.init(|i| Shape::numbered(i as u32));
    let mut sized = sized.init(|i| (i % 3 == 0, i as u64));
    for (_, shape) in fixed.write() {
        *shape = shape.grown(1);
    }
    let (fixed, sized) = (fixed.read(), sized.read());
    for (i, out) in out {
        *out = (fixed[39 - i], sized[sized.len() - 1 - i]);
    }
}

/// It is also `NoUninit`, as bytemuck's derive would make it, which gives the host a second way to pass it.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(u8)]
pub enum Axis {
    X,
    Y,
}

// SAFETY: it is one byte.
#[allow(unsafe_code)]
unsafe impl bytemuck::NoUninit for Axis {}

#[kernel]
pub fn extents(shape: Dim3, axis: Axis, more: [Option<Axis>; 2], out: Slot<[Option<u32>; 3]>) {
    out.set([Some(axis), more[0], more[1]].map(|axis| Some([shape.x, shape.y][axis? as usize])));
}
