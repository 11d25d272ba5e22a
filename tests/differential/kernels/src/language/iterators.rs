//! Iterator adaptors and ranges.

use core::iter;

/// Depends on every item and on their order.
fn hash(items: impl Iterator<Item = impl Into<u64>>) -> u64 {
    items.fold(1, |hash, item| hash.wrapping_mul(0x100_0000_01B3) ^ item.into())
}

differential_case::cases! {
    fn map_and_filter(values: &[u32]) { hash(values.iter().filter(|x| *x % 3 != 0).map(|x| x >> 1)) }
    fn zip_and_reverse(a: &[u16], b: &[u8]) { hash(a.iter().zip(b).rev().map(|(a, &b)| a ^ u16::from(b))) }
    fn chain_skip_and_step(a: &[u32], n: usize) { hash(a.iter().chain(&[1, 2, 3]).skip(n % 4).step_by(n % 3 + 1).copied()) }
    fn flat_map(values: &[u16]) { hash(values.iter().flat_map(|&x| (0..x % 4).map(move |i| x ^ i))) }
    fn scan_and_take_while(values: &[u8]) {
        let sums = values.iter().scan(0_u32, |sum, &x| {
            *sum += u32::from(x);
            Some(*sum)
        });
        hash(sums.skip_while(|&sum| sum < 50).take_while(|&sum| sum < 5000))
    }
    fn peekable(values: &[u8]) {
        let mut items = values.iter().map(|x| x / 64).peekable();
        hash(iter::from_fn(|| {
            let first = items.next()?;
            Some(iter::from_fn(|| items.next_if_eq(&first)).count() as u64)
        }))
    }
    fn extremes(values: &[i32]) {
        let by_key = values.iter().enumerate().max_by_key(|(_, x)| x.count_ones());
        (values.iter().min(), values.iter().max(), by_key)
    }
    fn searches(values: &[i16]) {
        let items = || values.iter();
        (items().position(|&x| x < 0), items().rposition(|&x| x > 9), items().all(|&x| x != 7), items().find(|x| *x % 5 == 0))
    }
    fn sums(values: &[i8]) {
        let checked: Option<i64> = values.iter().map(|x| x.checked_neg().map(i64::from)).sum();
        (checked, values.iter().map(|&x| i32::from(x) * i32::from(x)).sum::<i32>())
    }
    fn cycle(values: &[u32], n: usize) { hash(values.iter().copied().cycle().take(n % 90)) }
    fn collatz(start: u32) {
        let next = |&n: &u64| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
        hash(iter::successors(Some(start.into()), next).take(100))
    }
    fn inclusive_ranges(a: i32, b: i32) {
        let range = a as i8..=b as i8;
        (range.len(), range.clone().map(i32::from).sum::<i32>(), range.rev().step_by(7).nth(2))
    }
    fn wide_ranges(a: u128, n: u32) { ((a..=u128::MAX).nth(n as usize), (0..a).nth_back(3), (0..a).size_hint()) }
    /// LLVM replaces these loops with formulas in integers of 65 bits.
    fn closed_forms(n: u64) { ((0..n % 300).sum::<u64>(), (0..n % 200).map(|i| i * i * i).sum::<u64>()) }
    fn character_ranges(a: char, b: char) { hash((a..=b).take(5)) }
    fn comparisons(a: &[u8], b: &[u8]) { (a.iter().rev().cmp(b), a.iter().is_sorted(), a.iter().take(1).eq(b.iter().take(1))) }
    fn a_range_across_the_sign_bit(before: u8, after: u8) {
        let (start, end) = (0x8000_0000 - u32::from(before % 8), 0x8000_0000 + u32::from(after % 4));
        (start..end).fold(1_u32, |hash, i| hash.wrapping_mul(hash) ^ i)
    }
    fn a_counter_with_large_steps(start: u32, trips: u8) {
        let (mut counter, mut hash) = (start, 3_u32);
        while counter != start.wrapping_add(0xa000_0000_u32.wrapping_mul(u32::from(trips % 8))) {
            counter = counter.wrapping_add(0xa000_0000);
            hash = hash.wrapping_mul(hash) ^ 7;
        }
        hash
    }
    fn a_signed_counter_far_from_its_end(start: i32, end: i32) {
        let (mut counter, mut hash) = (start, 3_u32);
        while counter < end.min(0x7f00_0000) {
            counter += 0x80_0000;
            hash = hash.wrapping_mul(hash) ^ counter as u32;
        }
        hash
    }
    fn arrays_by_value(values: [u64; 5], n: usize) {
        let mut items = values.into_iter();
        (items.nth(n % 6), items.next_back(), hash(items))
    }
    fn dyn_iterators(values: &[u32], backwards: bool) {
        let (mut forth, mut back) = (values.iter(), values.iter().rev());
        let items: &mut dyn Iterator<Item = &u32> = if backwards { &mut back } else { &mut forth };
        hash(core::hint::black_box(items).copied())
    }
}
