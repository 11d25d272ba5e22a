use warpsmith_device::{Block, Disjoint, kernel, println};

/// Adds two vectors with a block for each element, and prints each sum.
#[kernel]
pub fn block_add(a: &[i32], b: &[i32], c: Disjoint<i32, Block>) {
    for (i, mut c) in c {
        if let Some(c) = c.get_mut() {
            *c = a[i].wrapping_add(b[i]);
            println!("block {i}: {} + {} = {c}", a[i], b[i]);
        }
    }
}
