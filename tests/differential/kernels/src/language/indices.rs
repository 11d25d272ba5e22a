//! Neighbouring accesses whose indices wrap before they are widened. LLVM's back end compares such
//! addresses to merge the accesses, and has taken different elements for the same one.

use core::hint::black_box;

/// Two halves that the back end would like to store at once.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Pair([u32; 2]);

fn squares<const N: usize>() -> [u64; N] {
    black_box(core::array::from_fn(|n| (n * n) as u64))
}

differential_case::cases! {
    fn byte_index_load(x: u8) {
        let (table, i) = (squares::<256>(), x & 0x81);
        (table[usize::from(i.wrapping_sub(64))], table[usize::from(i.wrapping_sub(32))])
    }
    fn byte_index_store(x: u8) {
        let (mut table, i) = ([Pair([0; 2]); 256], x & 0x81);
        table[usize::from(i.wrapping_sub(64))].0[0] = 1;
        table[usize::from(i.wrapping_sub(32))].0[1] = 2;
        black_box(&table).iter().position(|pair| pair.0[1] == 2)
    }
    /// The distance in bytes is 256, which is 0 in the width of the index.
    fn byte_index_far_apart(x: u8) {
        let (table, i) = (squares::<256>(), x & 0x1f);
        (table[usize::from(i ^ 0x80)], table[usize::from(i.wrapping_add(0xa0))])
    }
    fn byte_index_across_the_wrap(x: u8) {
        let (table, i) = (squares::<256>(), x | 0xfc);
        [0, 1, 2, 3].map(|step| table[usize::from(i.wrapping_add(step))])
    }
    fn signed_byte_index(x: i8) {
        let (table, i) = (squares::<256>(), x & 0x41);
        [64, 96, 65].map(|step| table[(isize::from(i.wrapping_add(step)) + 128) as usize])
    }
    fn short_index_of_bytes(x: u16) {
        static TABLE: [u8; 0x1_8000] = {
            let mut table = [0; 0x1_8000];
            (table[2], table[0x1_0002], table[0x3c], table[0x1_003c]) = (1, 2, 3, 4);
            table
        };
        let table = black_box(&TABLE);
        (table[usize::from(x.wrapping_add(5))], table[usize::from((x & 0x803f).wrapping_add(0x7ffd))])
    }
    fn short_index(x: u16) {
        static TABLE: [[u64; 2]; 0x2100] = {
            let mut table = [[0; 2]; 0x2100];
            (table[0x1000], table[0x2000], table[0x2001]) = ([1, 2], [3, 4], [5, 6]);
            table
        };
        let (table, i) = (black_box(&TABLE), x & 0x81);
        (table[usize::from(i.wrapping_add(0x1000))][0], table[usize::from(i.wrapping_add(0x2000))][1])
    }
    fn neighbours_that_cannot_wrap(values: &[u32], x: u8, y: u8) {
        let i = u32::from(x & 31) + u32::from(y & 15);
        [0, 1, 2, 3].map(|step| values.get((i + step) as usize).copied())
    }
    /// A pointer that a static holds may lie outside what it points into.
    fn pointers_around_a_static(which: u8, step: u8) {
        #[repr(C, packed)]
        struct Entry(u8, *const u32, isize);
        // SAFETY: nothing writes through the pointers.
        unsafe impl Sync for Entry {}
        static DATA: [u32; 4] = [10, 20, 30, 40];
        static ALIGNED: [&Entry; 1] = [&ENTRIES[1]];
        const fn entry(offset: isize) -> Entry { Entry(0, DATA.as_ptr().wrapping_offset(offset), -offset) }
        static ENTRIES: [Entry; 4] = [entry(-3), entry(1000), entry(0), entry(-1 << 33)];
        let &Entry(_, pointer, back) = ENTRIES.get(usize::from(which % 5)).unwrap_or(ALIGNED[0]);
        // SAFETY: the offsets cancel, and the step is within the array.
        unsafe { *pointer.wrapping_offset(back).add(usize::from(step % 4)) }
    }
}
