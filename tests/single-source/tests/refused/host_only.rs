//! What only the host can do.

use std::hint::black_box;
use std::sync::LazyLock;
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

static COUNT: AtomicUsize = AtomicUsize::new(0);
static mut LEVEL: usize = 0;
static LAZY: LazyLock<usize> = LazyLock::new(|| 1);
thread_local!(static LOCAL: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

unsafe extern "C" {
    safe fn getpid() -> i32;
}

pub fn a_file() {
    run(|| std::fs::read("x").map_or(0, |it| it.len())); //~ needs the operating system
}

pub fn a_thread() {
    run(|| { std::thread::yield_now(); 0 }); //~ needs the operating system
}

pub fn the_environment() {
    run(|| std::env::args().count()); //~ needs the operating system
}

pub fn standard_error() {
    run(|| { eprintln!("x"); 0 }); //~ needs the operating system
}

pub fn in_a_dependency() {
    run(|| other::asks_the_time() as usize); //~ which leads to
}

pub fn an_atomic_static() {
    run(|| COUNT.fetch_add(1, Ordering::Relaxed)); //~ `app::COUNT`, a static of the host
}

pub fn a_mutable_static() {
    run(|| unsafe { LEVEL }); //~ `app::LEVEL`, a static of the host
}

pub fn a_lazy_static() {
    run(|| *LAZY); //~ a kernel uses
}

pub fn a_thread_local() {
    run(|| LOCAL.get()); //~ the thread-local `app::LOCAL`
}

pub fn random_hashes() {
    run(|| std::collections::HashSet::from([1, black_box(2)]).len()); //~ a kernel uses
}

pub fn a_c_function() {
    run(|| getpid() as usize); //~ `getpid`, which is in a C library
}

pub fn no_bitcode() {
    run(|| other::not_inline(black_box(7)) as usize); //~ `other::not_inline`, whose crate was built without bitcode
}

pub fn both_cures() {
    run(|| other::not_inline(black_box(8)) as usize); //~ .cargo/config.toml`, or mark the function `#[inline]`
}

pub fn a_table_without_bitcode() {
    run(|| other::TABLE[black_box(1)] as usize); //~ `other::TABLE`
}

pub fn host_assembly() {
    run(|| unsafe { std::arch::asm!("nop"); 0 }); //~ `nop`, an instruction of the host
}

pub fn a_host_intrinsic() {
    run(|| unsafe { std::arch::x86_64::_rdtsc() as usize }); //~ an instruction of the host
}

#[kernel]
fn never_launched() {
    if thread::rank() < 5 {
        block::sync(); //~ barrier
    }
}

pub fn a_barrier_in_a_closure() {
    run(|| {
        if thread::rank() < 5 {
            block::sync(); //~ barrier
        }
        0
    });
}

mod like_cpufeatures {
    pub static STORAGE: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(5);

    #[inline(never)]
    pub fn init_get() -> usize {
        STORAGE.load(std::sync::atomic::Ordering::Relaxed).into() //~ a static of the host
    }
}

pub fn a_static_that_is_only_named_like_a_cache_of_features() {
    run(like_cpufeatures::init_get);
}
