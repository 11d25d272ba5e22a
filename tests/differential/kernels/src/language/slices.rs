//! Sorting, searching, comparing and copying.

use core::cmp::Reverse;

use differential_case::CAPACITY;

/// Changes a copy of `values`, and returns it with zeros after it.
fn edit<T: Copy + Default, const N: usize>(values: &[T], change: impl FnOnce(&mut [T])) -> [T; N] {
    let mut copy = [T::default(); N];
    copy[..values.len()].copy_from_slice(values);
    change(&mut copy[..values.len()]);
    copy
}

differential_case::cases! {
    /// An index that wraps, beside its neighbour: the two addresses are not always adjacent.
    fn wrapping_index(i: i8, step: u8) {
        let values: [u8; 256] = core::array::from_fn(|n| n as u8 ^ step);
        let middle = core::hint::black_box(&values).as_ptr().wrapping_add(128);
        // SAFETY: the array reaches 128 bytes before the middle and 127 after it.
        unsafe { (*middle.offset(i.into()), *middle.offset(i.wrapping_add(1).into())) }
    }
    fn sort(values: &[i32]) { edit::<_, 64>(values, <[_]>::sort_unstable) }
    fn sort_by_key(values: &[u8]) {
        edit::<_, CAPACITY>(values, |all| all.sort_unstable_by_key(|&x| (x % 7, Reverse(x))))
    }
    fn sort_floats(values: [f32; 12]) { edit::<_, 12>(&values, |all| all.sort_unstable_by(f32::total_cmp)).map(f32::to_bits) }
    fn select_nth(values: [u16; 40], n: usize) { *{ values }.select_nth_unstable(n % 40).1 }
    fn binary_search(steps: [u8; 20], wanted: u32) {
        let sorted: [u32; 20] = core::array::from_fn(|i| i as u32 * 4 + u32::from(steps[i] % 4));
        (sorted.binary_search(&(wanted % 90)), sorted.partition_point(|&x| x < wanted))
    }
    fn contains(bytes: &[u8], words: &[u32], wanted: u8) { (bytes.contains(&wanted), words.contains(&wanted.into())) }
    fn compare_bytes(a: &[u8], at: usize, byte: u8) {
        let b = edit::<_, CAPACITY>(a, |all| all.iter_mut().skip(at % 64).take(1).for_each(|x| *x = byte));
        (a == &b[..a.len()], a.cmp(&b[..a.len()]), a.cmp(&b), b.starts_with(a))
    }
    fn compare_words(a: &[i64], b: &[i64]) { (a == b, a.cmp(b), a.ends_with(&b[..b.len().min(1)])) }
    fn compare_arrays(a: [u8; 19], i: usize) {
        let mut b = a;
        b[i % 19] &= 0x7F;
        (a == b, a.cmp(&b), b.cmp(&a))
    }
    fn overlapping_bytes(values: [u8; 48], from: usize, to: usize, len: usize) {
        edit::<_, 48>(&values, |all| all.copy_within(from % 16..from % 16 + len % 33, to % 16))
    }
    fn overlapping_words(values: [u64; 12], from: usize, to: usize) {
        edit::<_, 12>(&values, |all| all.copy_within(from % 5..from % 5 + 7, to % 5))
    }
    fn fill(values: &[u8], from: usize, byte: u8) {
        edit::<_, CAPACITY>(values, |all| all.get_mut(from % 9..).unwrap_or_default().fill(byte))
    }
    fn rotate(values: &[u16], n: usize) { edit::<_, 128>(values, |all| all.rotate_left(n % (all.len() + 1))) }
    fn reverse(values: &[u8]) { edit::<_, CAPACITY>(values, <[_]>::reverse) }
    fn swap_halves(values: &[u32]) {
        edit::<_, 64>(values, |all| {
            let (left, right) = all.split_at_mut(all.len() / 2);
            left.swap_with_slice(&mut right[..left.len()]);
        })
    }
    fn windows_and_chunks(values: &[u16], n: usize) {
        let rises = values.windows(2).filter(|pair| pair[0] < pair[1]).count();
        (rises, values.chunks_exact(n % 5 + 1).remainder(), values.rchunks(3).nth(2), values.as_chunks::<4>().0.last())
    }
    fn splits(values: &[u8]) {
        (values.chunk_by(|a, b| a <= b).count(), values.split(|&x| x < 3).map(<[_]>::len).max())
    }
    fn ascii(values: &[u8]) { (values.is_ascii(), edit::<_, CAPACITY>(values, <[_]>::make_ascii_uppercase)) }
}
