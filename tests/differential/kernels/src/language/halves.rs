//! Rust's own `f16`, which is unstable, and which a kernel crate can turn on. The native side works
//! in `f32` and rounds once, which gives the same results.

#[cfg(target_arch = "nvptx64")]
mod half {
    pub(super) fn remainder(a: u16, b: u16) -> f32 {
        (f16::from_bits(a) % f16::from_bits(b)) as f32
    }

    pub(super) fn to_integers(a: u16) -> (i128, u128) {
        (f16::from_bits(a) as i128, f16::from_bits(a) as u128)
    }

    pub(super) fn from_integer(a: i128) -> [u16; 2] {
        [(a as f16).to_bits(), (a as u128 as f16).to_bits()]
    }

    pub(super) fn signs(a: u16) -> [u16; 2] {
        [-f16::from_bits(a), f16::from_bits(a).abs()].map(|x| core::hint::black_box(x).to_bits())
    }
}

#[cfg(not(target_arch = "nvptx64"))]
mod half {
    use warpsmith_device::f16;

    pub(super) fn remainder(a: u16, b: u16) -> f32 {
        f16::from_bits(a).to_f32() % f16::from_bits(b).to_f32()
    }

    pub(super) fn to_integers(a: u16) -> (i128, u128) {
        (f16::from_bits(a).to_f32() as i128, f16::from_bits(a).to_f32() as u128)
    }

    pub(super) fn from_integer(a: i128) -> [u16; 2] {
        [a as f32, a as u128 as f32].map(|x| f16::from_f32(x).to_bits())
    }

    pub(super) fn signs(a: u16) -> [u16; 2] {
        [a ^ 0x8000, a & 0x7fff]
    }
}

differential_case::cases! {
    fn remainder(a: u32, b: u32) { half::remainder(a as u16, b as u16) }
    fn to_128_bits(a: u16) { half::to_integers(a) }
    fn from_128_bits(a: i128, shift: u32) { half::from_integer(a >> (shift % 128)) }
    fn signs(a: u16) { half::signs(a) }
}
