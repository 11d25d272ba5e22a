//! Closures, trait objects, function pointers, recursion, destructors and statics.

use core::any::Any;
use core::cell::{Cell, OnceCell};
use core::hint::black_box;

trait Named {
    fn name(&self) -> &'static str;
}

trait Step: Named {
    fn step(&mut self, x: u32) -> u32;
    fn twice(&mut self, x: u32) -> (u32, u32) {
        (self.step(x), self.step(x))
    }
}

struct Sum(u32);
struct Mask([u8; 3], u128);
struct Invert;

macro_rules! steps {
    ($($type:ident: |$this:ident, $x:ident| $body:expr;)*) => {$(
        impl Named for $type {
            fn name(&self) -> &'static str {
                stringify!($type)
            }
        }
        impl Step for $type {
            fn step(&mut $this, $x: u32) -> u32 {
                $body
            }
        }
    )*};
}

steps! {
    Sum: |self, x| { self.0 = self.0.wrapping_add(x); self.0 };
    Mask: |self, x| u32::from(self.0[x as usize % 3]) ^ (self.1 >> (x % 128)) as u32;
    Invert: |self, x| !x;
}

/// Appends its digit to a log when it is dropped.
struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1);
    }
}

struct Node<'a> {
    value: u32,
    next: Option<&'a Node<'a>>,
}

// rustc refuses a cycle of statics for this target.
static LAST: [Node<'static>; 2] = [Node { value: 3, next: None }, Node { value: 5, next: None }];
static FIRST: Node<'static> =
    Node { value: 8, next: Some(&Node { value: 13, next: Some(&LAST[1]) }) };
static PRIMES: [u16; 6] = [2, 3, 5, 7, 11, 13];
static PARTS: [(&str, &[u16], &u16); 2] =
    [("low", PRIMES.split_at(2).0, &PRIMES[5]), ("high", PRIMES.split_at(2).1, &PRIMES[1])];
static OBJECTS: [&(dyn Named + Sync); 3] = [&Sum(1), &Invert, &Mask([1; 3], 2)];
static OPERATIONS: [fn(u64, u64) -> u64; 4] = [u64::wrapping_add, u64::min, gcd, |a, b| a ^ b];

#[repr(C, packed)]
struct Unaligned(u8, &'static u16);
static UNALIGNED: [Unaligned; 2] = [Unaligned(1, &PRIMES[3]), Unaligned(2, &PRIMES[4])];

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn fibonacci(n: u32) -> u32 {
    if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

#[inline(never)]
fn ping(n: u32, x: u64) -> u64 {
    if n == 0 { x } else { pong(n - 1, x.rotate_left(7)) ^ x }
}

#[inline(never)]
fn pong(n: u32, x: u64) -> u64 {
    if n == 0 { !x } else { ping(n - 1, x ^ 0x55).wrapping_mul(3) }
}

/// Links a node in each frame, and then walks them all.
fn descend(depth: u32, seed: u32, next: Option<&Node<'_>>) -> u32 {
    let node = Node { value: seed ^ depth, next };
    if depth > 0 {
        return descend(depth - 1, seed.rotate_left(3), Some(&node));
    }
    let nodes = core::iter::successors(Some(&node), |node| node.next);
    nodes.fold(0, |hash, node| hash.wrapping_mul(31) ^ node.value)
}

#[inline(never)]
fn mixed(a: i8, b: f64, c: (bool, u16), d: i128, e: [u8; 3], f: f32) -> (i8, f64, [u8; 3], i128) {
    (a.wrapping_neg(), b + f64::from(f), [e[2], c.1 as u8, e[0]], if c.0 { d } else { a.into() })
}

differential_case::cases! {
    fn closure_captures(a: u32, b: u64) {
        let mut total = b;
        let mut add = |x: u32| total = total.wrapping_mul(3).wrapping_add((x ^ a).into());
        (0..a % 5).for_each(&mut add);
        add(9);
        total
    }
    fn closure_returns_closure(a: i32, b: i32) {
        let scale = |k: i32| move |x: i32| x.wrapping_mul(k);
        black_box(scale(a))(black_box(scale(b))(7))
    }
    fn dyn_closures(a: u32, b: f32) {
        let table = [a; 4];
        let closures: [&dyn Fn(u32) -> f32; 3] = [&|_| b, &|x| x as f32 * b, &move |x| table[x as usize % 4] as f32];
        black_box(closures)[a as usize % 3](a)
    }
    fn trait_objects(a: u32, b: u128) {
        let (mut sum, mut mask) = (Sum(b as u32), Mask([1, 2, a as u8], b));
        let steps: [&mut dyn Step; 3] = [&mut sum, &mut mask, &mut Invert];
        let step = &mut *black_box(steps)[a as usize % 3];
        (step.twice(a), size_of_val(step), align_of_val(step), sum.0)
    }
    fn upcasting(a: u32) {
        let step: &dyn Step = black_box(if a < 9 { &Invert } else { &Sum(2) });
        (step as &dyn Named).name()
    }
    fn downcasting(a: u32) {
        let value: &dyn Any = black_box(if a < 9 { &a } else { &1.5_f32 });
        (value.downcast_ref::<u32>().copied(), value.is::<f32>())
    }
    fn function_pointers(a: u64, b: u64) { OPERATIONS[(a ^ b) as usize % 4](a, b) }
    fn optional_function_pointer(a: i32) {
        type Function = fn(i32) -> Option<i32>;
        let choices: [Option<Function>; 3] = [None, Some(Some), Some(i32::checked_neg)];
        black_box(choices)[a as usize % 3].map(|function| function(a))
    }
    fn mixed_arguments(d: i128, b: f64, e: [u8; 3], f: f32) { mixed(d as i8, b, (f > 0.0, d as u16), d, e, f) }
    fn mixed_arguments_by_pointer(d: i128, b: f64, e: [u8; 3], f: f32) {
        black_box(mixed as fn(_, _, _, _, _, _) -> _)(d as i8, b, (f > 0.0, d as u16), d, e, f)
    }
    fn narrow_arguments_by_pointer(a: i32) {
        let function: fn(i8, u8, i16, bool) -> i8 = |a, b, c, d| (i32::from(a) + i32::from(b) > i32::from(c) || d) as i8 - 1;
        i32::from(black_box(function)(a as i8, (a >> 3) as u8, (a >> 1) as i16, a == 3))
    }
    fn tree_recursion(n: u32) { fibonacci(n % 13) }
    fn mutual_recursion(n: u32, x: u64) { ping(n % 40, x) }
    fn recursion_with_frames(n: u32) { descend(n % 30, n, None) }
    fn drop_order(a: u32) {
        let log = Cell::new(0);
        {
            let first = Noisy(&log, 1);
            let mut rest = [Some(Noisy(&log, 2)), (a & 1 == 0).then(|| Noisy(&log, 3))];
            if a & 2 == 0 {
                drop(first);
            }
            rest[a as usize / 4 % 2] = Some(Noisy(&log, 4));
            black_box(&rest);
        }
        log.get()
    }
    fn once_cell(a: u32) {
        let cell = OnceCell::new();
        let set = (a > 9).then(|| black_box(&cell).set(a));
        (set, *cell.get_or_init(|| !a), cell.set(1))
    }
    fn static_chain(n: u32) { (0..n % 4).try_fold(&FIRST, |node, _| node.next).map(|node| node.value) }
    fn static_slices(i: usize) { PARTS[i % 2] }
    fn static_trait_objects(i: usize) { OBJECTS[i % 3].name() }
    fn static_unaligned_reference(i: usize) {
        let Unaligned(tag, reference) = UNALIGNED[i % 2];
        (tag, *reference)
    }
    fn reference_to_stack_or_static(a: u32) {
        let local = a as u16;
        let reference = if a.is_multiple_of(3) { &local } else { &PRIMES[a as usize % 6] };
        (*reference, core::ptr::eq(black_box(reference), &PRIMES[1]))
    }
}
