//! The PTX instruction for each atomic operation, type, ordering and scope.
//!
//! Every unsafe function here needs `at` to be aligned and in global or shared memory.

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use bytemuck::Pod;

use crate::sys::ptx;

/// A scope, as a value.
#[derive(Clone, Copy)]
pub enum Level {
    Block,
    Device,
    System,
}

/// Seals `Scope`.
pub trait Scoped {
    const LEVEL: Level;
}

/// Runs `$before`, the scope's qualifier and `$after` as one instruction.
macro_rules! scoped {
    ($level:expr, $before:expr, $after:expr, $($operands:tt)*) => {
        // SAFETY: the caller's promise about the address, if there is one.
        unsafe {
            match $level {
                Level::Block => ptx!(concat!($before, ".cta", $after), $($operands)*),
                Level::Device => ptx!(concat!($before, ".gpu", $after), $($operands)*),
                Level::System => ptx!(concat!($before, ".sys", $after), $($operands)*),
            }
        }
    };
}

#[inline(always)]
pub(super) fn fence(order: Ordering, level: Level) {
    match order {
        Relaxed => {}
        SeqCst => scoped!(level, "fence.sc", ";", [], []),
        _ => scoped!(level, "fence.acq_rel", ";", [], []),
    }
}

/// PTX has no sequentially consistent accesses: they are a fence, then an ordered access.
#[inline(always)]
fn lead(order: Ordering, level: Level) {
    if matches!(order, SeqCst) {
        fence(SeqCst, level);
    }
}

macro_rules! atom {
    ($order:expr, $level:expr, $op:expr, $($operands:tt)*) => {{
        lead($order, $level);
        match $order {
            Relaxed => scoped!($level, "atom.relaxed", $op, $($operands)*),
            Acquire => scoped!($level, "atom.acquire", $op, $($operands)*),
            Release => scoped!($level, "atom.release", $op, $($operands)*),
            _ => scoped!($level, "atom.acq_rel", $op, $($operands)*),
        }
    }};
}

/// Seals `AtomicValue`.
pub trait Value: Pod + Sync {
    fn negated(self) -> Self;
    unsafe fn load(at: *mut Self, order: Ordering, level: Level) -> Self;
    unsafe fn store(at: *mut Self, value: Self, order: Ordering, level: Level);
    unsafe fn exchange_if(
        at: *mut Self,
        current: Self,
        new: Self,
        order: Ordering,
        level: Level,
    ) -> Result<Self, Self>;
    unsafe fn swap(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
    unsafe fn add(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
    unsafe fn lower(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
    unsafe fn raise(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
}

/// Seals `AtomicInteger`.
pub trait Integer: Value {
    unsafe fn and(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
    unsafe fn or(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
    unsafe fn xor(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self;
}

macro_rules! update {
    ($name:ident, $class:tt, $($op:literal),*) => {
        #[inline(always)]
        unsafe fn $name(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self {
            atom!(order, level, concat!($($op,)* " {}, [{}], {};"), [old: $class], [at => reg64, value => $class])
        }
    };
}

/// The operations that only move bits.
macro_rules! moves {
    ($class:tt, $bits:literal, $word:ty) => {
        update!(swap, $class, ".exch.b", $bits);

        #[inline(always)]
        unsafe fn load(at: *mut Self, order: Ordering, level: Level) -> Self {
            lead(order, level);
            match order {
                Acquire | AcqRel | SeqCst => scoped!(level, "ld.acquire", concat!(".b", $bits, " {}, [{}];"), [value: $class], [at => reg64]),
                _ => scoped!(level, "ld.relaxed", concat!(".b", $bits, " {}, [{}];"), [value: $class], [at => reg64]),
            }
        }

        #[inline(always)]
        unsafe fn store(at: *mut Self, value: Self, order: Ordering, level: Level) {
            lead(order, level);
            match order {
                Release | AcqRel | SeqCst => scoped!(level, "st.release", concat!(".b", $bits, " [{}], {};"), [], [at => reg64, value => $class]),
                _ => scoped!(level, "st.relaxed", concat!(".b", $bits, " [{}], {};"), [], [at => reg64, value => $class]),
            }
        }

        #[inline(always)]
        unsafe fn exchange_if(at: *mut Self, current: Self, new: Self, order: Ordering, level: Level) -> Result<Self, Self> {
            let old: Self = atom!(
                order, level, concat!(".cas.b", $bits, " {}, [{}], {}, {};"),
                [old: $class], [at => reg64, current => $class, new => $class]
            );
            if bytemuck::cast::<Self, $word>(old) == bytemuck::cast(current) { Ok(old) } else { Err(old) }
        }
    };
}

macro_rules! integers {
    ($($type:ty: $class:tt $sign:literal $bits:literal,)*) => {$(
        impl Value for $type {
            moves!($class, $bits, $type);
            update!(add, $class, ".add.u", $bits);
            update!(lower, $class, ".min.", $sign, $bits);
            update!(raise, $class, ".max.", $sign, $bits);

            #[inline(always)]
            fn negated(self) -> Self {
                self.wrapping_neg()
            }
        }

        impl Integer for $type {
            update!(and, $class, ".and.b", $bits);
            update!(or, $class, ".or.b", $bits);
            update!(xor, $class, ".xor.b", $bits);
        }
    )*};
}
integers!(u32: reg32 "u" 32, i32: reg32 "s" 32, u64: reg64 "u" 64, i64: reg64 "s" 64,);

macro_rules! floats {
    ($($type:ty: $class:tt $bits:literal $word:ty,)*) => {$(
        impl Value for $type {
            moves!($class, $bits, $word);
            update!(add, $class, ".add.f", $bits);

            #[inline(always)]
            fn negated(self) -> Self {
                -self
            }

            #[inline(always)]
            unsafe fn lower(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self {
                // SAFETY: the caller's promise.
                unsafe { retry(at, order, level, |old| old.min(value)) }
            }

            #[inline(always)]
            unsafe fn raise(at: *mut Self, value: Self, order: Ordering, level: Level) -> Self {
                // SAFETY: the caller's promise.
                unsafe { retry(at, order, level, |old| old.max(value)) }
            }
        }
    )*};
}
floats!(f32: reg32 32 u32, f64: reg64 64 u64,);

/// Applies an update that the hardware lacks.
#[inline(always)]
unsafe fn retry<T: Value>(at: *mut T, order: Ordering, level: Level, update: impl Fn(T) -> T) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let mut seen = T::load(at, Relaxed, level);
        loop {
            match T::exchange_if(at, seen, update(seen), order, level) {
                Ok(old) => return old,
                Err(now) => seen = now,
            }
        }
    }
}
