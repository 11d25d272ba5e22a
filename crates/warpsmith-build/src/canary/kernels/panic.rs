//! A panic with text, operands of two types, and format options.
#![no_std]

#[warpsmith_device::kernel]
pub fn fails(bits: u32, x: f64) {
    if bits > 7 {
        panic!("bits {bits:*>#9x}, {x:.2}");
    }
}
