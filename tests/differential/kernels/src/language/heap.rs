//! `alloc`, on the device's heap.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::hint::black_box;

use differential_case::{Observe, Output};

/// A result that owns its items.
struct List<T>(Vec<T>);

impl<T: Observe> Observe for List<T> {
    fn observe(&self, output: &mut Output<'_>) {
        self.0.observe(output);
    }
}

fn list<T>(items: impl IntoIterator<Item = T>) -> List<T> {
    List(items.into_iter().collect())
}

#[repr(align(256))]
struct Aligned(u32);

#[derive(Default)]
struct Tree(Option<Box<(Tree, u8, Tree)>>);

impl Tree {
    fn insert(&mut self, key: u8) {
        match self.0.as_deref_mut() {
            None => self.0 = Some(Box::new((Tree(None), key, Tree(None)))),
            Some((left, here, right)) => if key < *here { left } else { right }.insert(key),
        }
    }

    fn height(&self) -> u32 {
        self.0.as_ref().map_or(0, |node| 1 + node.0.height().max(node.2.height()))
    }
}

differential_case::cases! {
    fn boxes(a: u128) { *black_box(Box::new((a as u8, a))) }
    fn over_aligned_boxes(a: u32) {
        let mut all = black_box(vec![Aligned(a)]);
        all.extend([Aligned(1), Aligned(2)]);
        let one = black_box(Box::new(Aligned(!a)));
        (all[0].0, all.as_ptr().addr() % 256, one.0, (&raw const *one).addr() % 256)
    }
    fn boxed_closures(a: u64) {
        let text = "ab".repeat(a as usize % 5);
        let once: Box<dyn FnOnce(u64) -> u64> = if a < 9 { Box::new(|x| !x) } else { Box::new(move |x| x ^ text.len() as u64) };
        black_box(once)(a)
    }
    fn recursive_boxes(keys: [u8; 12]) {
        let mut tree = Tree::default();
        keys.into_iter().for_each(|key| tree.insert(key));
        tree.height()
    }
    fn vec_grows(values: &[u32]) { list(values.iter().filter(|x| *x % 3 != 0).map(|&x| u64::from(x) << 8)) }
    fn vec_of_zeros(n: usize) { List(black_box(vec![0_u16; n % 100])) }
    fn vec_edits(values: &[u16], at: usize) {
        let mut all = values.to_vec();
        all.insert(at % (all.len() + 1), 7);
        all.retain(|x| x % 5 != 0);
        all.dedup_by_key(|x| *x / 8);
        all.drain(..all.len() / 3);
        all.shrink_to_fit();
        List(all)
    }
    fn nested_vecs(values: &[u8]) { List(values.chunks(40).rev().map(<[_]>::to_vec).collect::<Vec<_>>().join(&0)) }
    fn refused_reservation(n: u32) { black_box(Vec::<u8>::new()).try_reserve(usize::MAX - n as usize).is_err() }
    fn stable_sort(values: &[u32]) {
        let mut all = values.to_vec();
        all.sort_by_key(|x| x % 8);
        List(all)
    }
    fn strings(text: &str, c: char) {
        let mut owned = text.to_owned();
        owned.insert(0, c);
        owned += &text.replace(',', "--");
        List(owned.into_bytes())
    }
    fn string_case(text: &str) { List((text.to_uppercase() + &text.to_lowercase()).into_bytes()) }
    fn lossy_strings(bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        (matches!(text, Cow::Owned(_)), list(text.chars()))
    }
    fn btree_map(keys: &[u8]) {
        let mut counts = BTreeMap::new();
        keys.iter().for_each(|&key| *counts.entry(key).or_insert(0_u32) += 1);
        let removed = keys.iter().step_by(2).filter_map(|key| counts.remove(key)).sum::<u32>();
        (removed, counts.range(100..).next().map(|(&key, _)| key), list(counts))
    }
    fn btree_set(a: &[u8], b: &[u8]) {
        let (mut left, mut right) = (BTreeSet::new(), BTreeSet::new());
        left.extend(a.iter().copied());
        right.extend(b.iter().copied());
        list(left.intersection(&right).copied())
    }
    fn binary_heap(values: &[i32]) {
        let mut heap = BinaryHeap::from(values.to_vec());
        heap.push(0);
        (heap.pop(), List(heap.into_sorted_vec()))
    }
    fn deque(values: &[u16]) {
        let mut deque = VecDeque::new();
        for &x in values {
            match x % 3 {
                0 => deque.push_front(x),
                1 => deque.push_back(x),
                _ => drop(deque.pop_front()),
            }
        }
        List(deque.into())
    }
    fn linked_list(values: [u32; 6], at: usize) {
        let mut front = LinkedList::from(values);
        let mut back = front.split_off(at % 7);
        back.append(&mut front);
        list(back)
    }
    fn shared_ownership(a: u32) {
        let first = Rc::new(RefCell::new(a));
        let (second, weak) = black_box((first.clone(), Rc::downgrade(&first)));
        *second.borrow_mut() ^= 5;
        drop(first);
        let kept = (a > 9).then_some(second);
        (weak.upgrade().map(|cell| *cell.borrow()), kept.as_ref().map(Rc::strong_count))
    }
    fn atomic_ownership(a: u64) {
        let mut first = Arc::new(a);
        let second = black_box(first.clone());
        *Arc::make_mut(&mut first) ^= 1;
        (*first, Arc::into_inner(second))
    }
}
