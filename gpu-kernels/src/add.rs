use warpsmith_device::{Slot, kernel};

/// Adds two numbers, in one thread. The sum is wider, so it cannot overflow.
#[kernel]
pub fn add(a: i32, b: i32, sum: Slot<i64>) {
    sum.set(i64::from(a) + i64::from(b));
}
