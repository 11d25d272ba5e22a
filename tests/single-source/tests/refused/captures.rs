//! What a closure cannot take to the GPU.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

#[kernel]
fn call<F: Fn() -> usize + Copy>(f: F, out: Slot<usize>) {
    out.set(f());
}

fn run(f: impl Fn() -> usize + Copy) {
    let device = Device::auto().unwrap();
    device.get(call).unwrap().cover(1).launch(f, &mut device.zeros(1).unwrap()).unwrap();
}

pub union Either {
    number: usize,
    pointer: *const u8,
}

pub struct Nested<'a> {
    name: &'a str,
}

pub struct List<'a>(&'a List<'a>);

pub struct Tail<T: ?Sized>(u8, T);

pub fn slice(slice: &[usize]) {
    run(|| slice[0]); //~ elements in the host
}

pub fn vec(vec: Vec<usize>) {
    run(|| vec[0]); //~ captures `vec`, which holds elements
}

pub fn text(text: &'static str) {
    run(|| text.len()); //~ captures `text`
}

pub fn string(string: String) {
    run(|| string.len()); //~ text in the host
}

pub fn boxed(boxed: Box<usize>) {
    run(|| size_of_val(&boxed)); //~ the host's heap
}

pub fn shared(shared: std::sync::Arc<usize>) {
    run(|| *shared); //~ the host's heap
}

pub fn counted(counted: std::rc::Rc<[u8]>) {
    run(|| counted.len()); //~ the host's heap
}

pub fn raw(raw: *const usize) {
    run(|| raw.addr()); //~ a raw pointer
}

pub fn non_null(non_null: std::ptr::NonNull<u8>) {
    run(|| non_null.addr().get()); //~ a raw pointer
}

pub fn function(function: fn() -> usize) {
    run(|| function()); //~ a pointer to a function
}

pub fn object(object: &dyn Fn() -> usize) {
    run(|| { object }()); //~ a trait object
}

pub fn exclusive(exclusive: &mut usize) {
    run(|| size_of_val(&exclusive)); //~ a `&mut`
}

pub fn cell(cell: std::cell::Cell<usize>) {
    run(|| cell.get()); //~ can change behind
}

pub fn counter(counter: &AtomicUsize) {
    run(|| counter.fetch_add(1, Ordering::Relaxed)); //~ can change behind
}

pub fn lock(lock: std::sync::Mutex<usize>) {
    run(|| size_of_val(&lock)); //~ can change behind
}

pub fn buffer(buffer: Buffer<usize>) {
    run(|| buffer.len()); //~ `capture()`
}

pub fn part(part: Slice<'_, usize>) {
    run(|| part.len()); //~ `capture()`
}

pub fn maybe(maybe: Option<&usize>) {
    run(|| maybe.map_or(0, |it| *it)); //~ inside an enum
}

pub fn handle(handle: Option<Captured<'_, u8>>) {
    run(|| usize::from(handle.is_some())); //~ inside an enum
}

pub fn either(either: Either) {
    run(|| size_of_val(&either)); //~ a raw pointer
}

pub fn hidden(hidden: MaybeUninit<&u8>) {
    run(|| size_of_val(&hidden)); //~ or a union
}

pub fn deep(deep: [(u8, Nested<'_>); 2]) {
    run(|| size_of_val(&deep)); //~ captures `deep`
}

pub fn nested(nested: Nested<'_>) {
    run(|| nested.name.len()); //~ captures `nested.name`
}

pub fn list(list: List<'_>) {
    run(|| size_of_val(&list)); //~ beyond the 128
}

pub fn many(many: [&u8; 200]) {
    run(|| many.len()); //~ beyond the 128
}

pub fn tail(tail: &Tail<[u8]>) {
    run(|| size_of_val(tail)); //~ elements in the host
}

pub fn id(id: std::any::TypeId) {
    run(|| size_of_val(&id)); //~ a raw pointer
}

pub fn waker(waker: std::task::Waker) {
    run(|| size_of_val(&waker)); //~ captures `waker`
}

pub fn device(device: Device) {
    run(|| size_of_val(&device)); //~ captures `device`
}

pub fn arguments(arguments: std::fmt::Arguments<'_>) {
    run(|| size_of_val(&arguments)); //~ a raw pointer
}

pub fn through_another_closure(words: Vec<usize>) {
    let inner = |i: usize| words[i]; //~ captures `words`
    run(|| inner(0));
}

pub fn a_future_that_borrows(x: &u8) {
    let future = async move { *x };
    run(|| size_of_val(&future)); //~ captures `future`
}

pub fn on_a_later_line() {
    let weights = vec![1, 2];
    run(|| {
        let first = 1;
        first + weights[0] //~ declared here
    });
}

pub fn a_pointer_in_the_closures_place(f: fn() -> usize, device: Device, mut out: Buffer<usize>) {
    _ = device.get(call).unwrap().cover(1).launch(f, &mut out); //~ the argument for `f` is a `fn() -> usize`
}

/// rustc does not describe the fields of `Level<(T, &u8)>` when it meets that inside `Level<T>`.
#[derive(Clone, Copy)]
pub struct Level<T>(T, std::marker::PhantomData<fn() -> Level<(T, &'static u8)>>);

pub fn undescribed(low: Level<u8>, high: Level<(u8, &'static u8)>) {
    run(move || size_of_val(&low) + size_of_val(&high)); //~ captures `high`
}

pub fn large_by_reference(table: [u64; 2000]) {
    run(|| table.len()); //~ captures `table`, which holds more data than fits
}

pub fn large_by_value(table: [u64; 2000]) {
    run(move || table.len()); //~ captures `table`, which holds more data than fits
}
