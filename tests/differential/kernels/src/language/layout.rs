//! Over-aligned, packed, zero-sized and unsized types, and unions.

use core::hint::black_box;
use core::mem;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([u32; 3]);

#[derive(Clone, Copy)]
#[repr(align(512))]
struct Page(u8);

#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    wide: u128,
    float: f64,
    half: i16,
}

#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Pairs(u8, u64, u32);

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Nothing;

struct Tail<T: ?Sized>(u8, T);

#[repr(C)]
union Bits {
    float: f64,
    bytes: [u8; 8],
    halves: [i16; 4],
}

fn misalignment<T>(value: &T) -> usize {
    black_box(&raw const *value).addr() % align_of::<T>()
}

#[inline(never)]
fn turn(_: u8, line: Line, _: Nothing, page: Page) -> (Line, usize) {
    (Line([line.0[1], line.0[2], page.0.into()]), misalignment(&line) + misalignment(&page))
}

#[inline(never)]
fn repack(packed: Packed) -> Packed {
    Packed { wide: packed.wide.rotate_left(packed.tag.into()), half: !packed.half, ..packed }
}

fn nested(depth: u32) -> usize {
    let line = Line([depth; 3]);
    (if depth == 0 { 0 } else { nested(depth - 1) }) + misalignment(&line)
}

differential_case::cases! {
    fn over_aligned_locals(a: u32) {
        let (byte, lines, page) = (a as u8, [Line([a; 3]); 2], Page(1));
        (misalignment(&byte), misalignment(&lines[a as usize % 2]), misalignment(&page))
    }
    fn over_aligned_arguments(a: [u32; 3], b: u8) {
        let (line, off) = turn(b, Line(a), Nothing, Page(b));
        (line.0, off, misalignment(&line))
    }
    fn over_aligned_arguments_by_pointer(a: [u32; 3], b: u8) {
        let (line, off) = black_box(turn as fn(_, _, _, _) -> (Line, usize))(b, Line(a), Nothing, Page(b));
        (line.0, off)
    }
    fn over_aligned_in_recursion(n: u32) { nested(n % 6) }
    fn over_aligned_statics(i: usize) {
        static PAGES: [Page; 2] = [Page(4), Page(9)];
        (PAGES[i % 2].0, misalignment(&PAGES[i % 2]))
    }
    fn packed_fields(wide: u128, float: f64, i: usize) {
        let mut all = [Packed { tag: i as u8, wide, float, half: wide as i16 }; 3];
        all[i % 3] = repack(all[1]);
        let Packed { tag, wide, float, half } = black_box(all)[2];
        (tag, wide, float, half, all[0] == all[1])
    }
    fn packed_to_two(a: u64, i: usize) {
        let mut all = [Pairs(1, a, 2); 3];
        all[i % 3].1 ^= 0xFF00_0000_00FF;
        all[i / 3 % 3].2 = a as u32;
        all.map(|Pairs(a, b, c)| (a, b, c))
    }
    fn unaligned_reads(bytes: &[u8], at: usize) {
        let bytes = bytes.get(at % 16..)?.first_chunk::<16>()?;
        // SAFETY: there are 16 bytes.
        let word = unsafe { bytes.as_ptr().cast::<u32>().read_unaligned() };
        Some((word, u128::from_le_bytes(*bytes)))
    }
    fn zero_sized_slices(n: usize) {
        let all = black_box(&[Nothing; 1000][..n % 1000]);
        (all.iter().skip(3).count(), all.chunks(7).len(), all.last().map(misalignment))
    }
    fn zero_sized_fields(a: u32) {
        let (_, a, _, _, b) = black_box(((), a, Nothing, [0_u64; 0], a as u8));
        (a, b)
    }
    fn unsized_tails(a: u32) {
        let (short, long) = (Tail(1, [a; 2]), Tail(2, [!a; 5]));
        let tail: &Tail<[u32]> = black_box(if a < 9 { &short } else { &long });
        let object: &Tail<dyn core::any::Any> = black_box(&Tail(3, Line([7; 3])));
        (tail.0, tail.1.last().copied(), size_of_val(tail), object.1.downcast_ref::<Line>().map(|line| line.0))
    }
    fn unions(float: f64, i: usize) {
        let mut bits = Bits { float };
        // SAFETY: every field fills the union, and any bits are valid for each.
        unsafe {
            bits.bytes[i % 8] ^= 0x81;
            bits.halves
        }
    }
    fn swaps(a: [u8; 7], b: [u8; 7], c: u64) {
        let (mut left, mut right) = ((a, c), (b, !c));
        mem::swap(black_box(&mut left), black_box(&mut right));
        (mem::take(&mut left.0), left, right)
    }
    fn large_values(a: u32, i: usize) {
        let mut table = black_box([[a as u16; 33]; 9]);
        table[i % 9][i % 33] = 1;
        table[0] = table[a as usize % 9];
        table
    }
}
