//! `heapless` and `num-complex`.

use heapless::binary_heap::{BinaryHeap, Min};
use heapless::index_map::FnvIndexMap;
use heapless::{Deque, Vec};
use num_complex::Complex;

differential_case::cases! {
    fn heapless_vec(values: &[u16]) {
        let mut all = Vec::<u16, 40>::new();
        let refused = values.iter().filter(|&&x| all.push(x).is_err()).count();
        all.retain(|x| x % 3 != 0);
        (refused, all.insert(0, 9), all.swap_remove(0), all.pop(), all.get(5).copied(), all.len())
    }
    fn heapless_string(a: i64, text: &str) {
        let text = heapless::format!(32; "{a}:{text}").ok()?;
        Some((text.len(), text.chars().last(), text.find(':')))
    }
    fn heapless_map(keys: &[u8]) {
        let mut counts = FnvIndexMap::<u8, u32, 32>::new();
        let refused = keys.iter().filter(|&&key| counts.entry(key).or_insert(0).map(|n| *n += 1).is_err()).count();
        let removed = keys.first().and_then(|key| counts.swap_remove(key));
        (refused, removed, counts.iter().max_by_key(|(_, n)| **n).map(|(&key, &n)| (key, n)))
    }
    fn heapless_queues(values: &[i32]) {
        let (mut heap, mut deque) = (BinaryHeap::<i32, Min, 8>::new(), Deque::<i32, 5>::new());
        for &x in values {
            if let Some(least) = heap.push(x).err().and_then(|_| heap.pop()) {
                _ = deque.push_back(least).map_err(|_| deque.pop_front());
            }
        }
        (heap.peek().copied(), [(); 5].map(|()| deque.pop_back()))
    }
    fn num_complex_arithmetic(a: [f64; 2], b: [f64; 2]) {
        let (a, b) = (Complex::new(a[0], a[1]), Complex::new(b[0], b[1]));
        [a + b, a * b.conj(), a / b, a.inv(), a.powi(5)].map(|z| (z.re, z.im))
    }
    fn num_complex_mandelbrot(re: i32, im: i32) {
        let c = Complex::new(re % 150, im % 100);
        let c = Complex::new(c.re as f32, c.im as f32) / 100.0;
        let orbit = core::iter::successors(Some(c), |z| Some(z * z + c));
        orbit.take(100).take_while(|z| z.norm_sqr() < 4.0).last().map(|z| (z.re, z.im))
    }
}
