//! Sets of lanes, and loops over a warp's lanes that become vector code.

/// A set of lanes, one bit each.
pub(crate) type Mask = u32;
pub(crate) const ALL: Mask = !0;

/// Each lane's bit. Testing against a table vectorises where shifting by the lane does not.
const BIT: [Mask; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[inline(always)]
pub(crate) fn has(mask: Mask, lane: usize) -> bool {
    mask & BIT[lane] != 0
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub(crate) fn each(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The lowest lane of a mask that is not empty.
#[inline(always)]
pub(crate) fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % 32
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn lanes_where(test: impl Fn(usize) -> bool) -> Mask {
    use std::arch::x86_64::{__m128i, _mm_movemask_epi8};
    let bytes: [u8; 32] = per_lane(
        #[inline(always)]
        |lane| u8::from(test(lane)).wrapping_neg(),
    );
    let [low, high]: [__m128i; 2] = bytemuck::cast(bytes);
    // SAFETY: every x86-64 has SSE2.
    unsafe { (_mm_movemask_epi8(low) | _mm_movemask_epi8(high) << 16) as Mask }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn lanes_where(test: impl Fn(usize) -> bool) -> Mask {
    (0..32).fold(0, |mask, lane| mask | if test(lane) { BIT[lane] } else { 0 })
}

#[inline(always)]
pub(crate) fn per_lane<T: Copy + Default>(mut f: impl FnMut(usize) -> T) -> [T; 32] {
    let mut values = [T::default(); 32];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = f(lane);
    }
    values
}

/// The lanes whose value is that of the lane before. Lane 0's bit means nothing.
#[inline(always)]
pub(crate) fn repeats(values: &[u64; 32]) -> Mask {
    let mut previous = [0; 32];
    previous[1..].copy_from_slice(&values[..31]);
    lanes_where(|lane| values[lane] == previous[lane])
}
