use core::cell::RefCell;
use core::fmt::{self, Display, Formatter};
use core::hint::black_box;
use core::time::Duration;

use warpsmith_device::atomic::Ordering::{Acquire, Relaxed};
use warpsmith_device::*;

#[derive(Debug)]
struct Opaque(#[expect(dead_code, reason = "only `Debug` reads it")] u32);

/// Both its formatters write one string.
#[derive(Debug, PartialEq)]
enum Side {
    Left,
    Right,
}

impl Side {
    fn of(x: u32) -> Self {
        if x.is_multiple_of(2) { Self::Left } else { Self::Right }
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Left => f.pad("left"),
            Self::Right => "right".fmt(f),
        }
    }
}

#[track_caller]
#[inline(never)]
fn require(condition: bool, message: fmt::Arguments<'_>) {
    assert!(condition, "required: {message}");
}

/// The cases of [`fail`] whose messages are the same as on the host.
pub const EXACT: u32 = 28;

/// Panics in a different way for each `case`. `x` is 7.
pub fn fail(case: u32, x: u32, data: &[u32]) -> u32 {
    let (i, float, word) = (x as usize, x as f32 / 3.0, ["zero", "sëven\n"][x as usize / 7]);
    let cell = RefCell::new(x);
    match case {
        0 => return data[i],
        1 => return data[2..i].len() as u32,
        2 => return data[i..].len() as u32,
        3 => return x / (x - 7),
        4 => return data.get(i).copied().unwrap(),
        5 => return data.get(i).copied().expect("100% {sure}"),
        6 => panic!("plain größe"),
        7 => panic!(
            "{x} {float} {} {word} {word:?} {} {:?}",
            x == 7,
            char::from(x as u8 + 90),
            char::from(x as u8)
        ),
        8 => panic!(
            "{x:5}|{x:<5}|{x:*^6}|{x:+}|{x:#06x}|{x:#b}|{x:o}|{:X}|{:02x?}|{x:e}",
            x * 30,
            x + 4
        ),
        9 => panic!(
            "{float:.2}|{float:8.0}|{:?}|{:+09.3e}|{word:>9}|{word:.2}|{:é<7}",
            x as f64,
            -f64::from(float),
            x > 1
        ),
        10 => panic!("{0:1$}|{0:.2$}|{0:1$.2$}|{1}", float, i + 5, i - 5),
        11 => panic!(
            "{} {} {} {} {:x}",
            -(x as i8),
            -(x as i16),
            -i64::from(x),
            -i128::from(x) << 100,
            u128::from(x) << 100
        ),
        12 => assert!(x < 3),
        13 => assert_eq!(x, 3),
        14 => assert_ne!(float, 7.0 / 3.0, "with {x} and {word}"),
        15 => assert_eq!(word, "other"),
        16 => unreachable!("at {x}"),
        17 => unimplemented!(),
        18 => require(x < 3, format_args!("{x} < 3")),
        19 => return (x as i32 - i32::MAX - 8).strict_neg() as u32,
        20 => return data.chunks(i - 7).count() as u32,
        21 => panic!("{}", &&&x),
        22 => return *black_box(&cell).try_borrow_mut().map(|_held| cell.borrow()).unwrap(),
        23 => return black_box(&cell).try_borrow().map(|_held| cell.replace(1)).unwrap(),
        24 => return Duration::from_secs_f32(-float).subsec_nanos(),
        25 => assert_eq!(Side::of(x), Side::Left),
        26 => panic!("{:>8}|{:9?}|{:.2}|", Side::of(x), Side::of(x + 1), &&Side::of(x + 1)),
        27 => return word.parse().unwrap_or_else(|error| panic!("no number: {error}")),
        28 => panic!("{x} then {:?}", Opaque(x)),
        29 => return Err::<u32, _>(Opaque(x)).map(black_box).expect("lost"),
        30 => return x - 8,
        31 => debug_assert!(x < 3),
        32 => panic!("{:+08.2?}|{:#x?}|{:*>2$?}", (float, x), Some(x * 30), i),
        _ => {}
    }
    0
}

#[kernel]
pub fn failing(case: u32, x: u32, data: &[u32], out: Slot<u32>) {
    out.set(fail(case, x, data));
}

#[kernel]
pub fn gather(places: &[u32], data: &[u32], out: Disjoint<u32>) {
    for (i, out) in out {
        *out = data[black_box(places[i]) as usize];
    }
}

/// Its threads read from each other, but none waits.
#[kernel]
pub fn claim(places: &[u32], owners: &[Atomic<u32>], claimed: &Atomic<u32>) {
    for i in grid::stride(places.len()) {
        if owners[places[i] as usize].compare_exchange(0, 1, Relaxed, Relaxed).is_ok() {
            claimed.fetch_add(1, Relaxed);
        }
    }
}

#[kernel]
pub fn before_barrier(data: &[u32], out: Slot<u32>) {
    out.set(block::reduce(data[thread::rank() as usize], u32::max));
}

/// The other threads would wait for ever for the one that panics.
#[kernel]
pub fn before_signal(data: &[u32], ready: &Atomic<u32>) {
    if thread::rank() == 0 {
        ready.store(data[9] + 1, Relaxed);
    }
    while ready.load(Acquire) == 0 {}
}
