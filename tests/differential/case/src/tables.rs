//! Tables for cases to index: in a static, in a kernel's argument, and on the stack.
//!
//! All of them hold the same scrambled words, so that a wrong index gives a wrong value.

use bytemuck::{Pod, Zeroable};

/// `N` words, which can be seen as an array of any element.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub struct Words<const N: usize>([u64; N]);

/// The table that a case gets as an argument. It holds 65,536 elements of 16 bytes.
pub type Large = Words<{ 1 << 17 }>;

/// A table that holds 256 elements of 16 bytes.
pub type Small = Words<512>;

/// The table that is a static.
pub static STATIC: Small = {
    let (mut words, mut index) = ([0; 512], 0);
    while index < words.len() {
        words[index] = word(index);
        index += 1;
    }
    Words(words)
};

/// The word at `index` of any table.
pub const fn word(index: usize) -> u64 {
    let product = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ (product >> 31)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

// SAFETY: any bits make words, and the even number of them leaves no padding.
unsafe impl Zeroable for Large {}
// SAFETY: as above.
unsafe impl Pod for Large {}

impl<const N: usize> Words<N> {
    /// The first `LEN` elements.
    #[inline]
    pub fn view<T: Pod, const LEN: usize>(&self) -> &[T; LEN] {
        const { assert!(size_of::<[T; LEN]>() <= N * 8 && align_of::<T>() <= 16) };
        // SAFETY: the array fits and is aligned, and any bits make a `Pod`.
        unsafe { &*self.0.as_ptr().cast() }
    }

    /// The first `LEN` elements, for writing.
    #[inline]
    pub fn view_mut<T: Pod, const LEN: usize>(&mut self) -> &mut [T; LEN] {
        const { assert!(size_of::<[T; LEN]>() <= N * 8 && align_of::<T>() <= 16) };
        // SAFETY: as in `view`; and a `Pod` has no padding to leave in the words.
        unsafe { &mut *self.0.as_mut_ptr().cast() }
    }
}

/// Lends `body` a table to write to, and returns a hash of what it leaves there.
///
/// A kernel that calls through pointers gets a stack for the variables of all its functions, for
/// every thread that a GPU can hold. So the many cases of a module share this one large variable.
#[inline(never)]
pub fn with_scratch(body: &mut dyn FnMut(&mut Small)) -> u64 {
    let mut scratch = Words([0; 512]);
    (0..512).for_each(|index| scratch.0[index] = word(index));
    body(&mut scratch);
    scratch.0.iter().fold(0, |hash, &word| mix(hash, word))
}

/// A table for a local variable.
#[inline(never)]
pub fn local<T: Pod, const LEN: usize>() -> [T; LEN] {
    *STATIC.view()
}

/// A hash of all of a table's bytes.
#[inline]
pub fn digest<T: Pod>(table: &[T]) -> u64 {
    #[inline(never)]
    fn of_bytes(bytes: &[u8]) -> u64 {
        bytes.iter().fold(0, |hash, &byte| mix(hash, byte.into()))
    }
    // SAFETY: a `Pod` has no padding, so all its bytes are initialised.
    of_bytes(unsafe { core::slice::from_raw_parts(table.as_ptr().cast(), size_of_val(table)) })
}

/// Adds a word to a hash. Each step is one-to-one, so a single wrong word always shows.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ (hash >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ word
}

macro_rules! elements {
    ($($(#[$attribute:meta])* $name:ident($($field:ty),*);)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name($(pub $field),*);

        const _: () = assert!(size_of::<$name>() == 0 $(+ size_of::<$field>())*);
        // SAFETY: the fields are integers, and the assertion shows that there is no padding.
        unsafe impl Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl Pod for $name {}
    )*};
}

elements! {
    /// Four bytes that one instruction can move.
    #[repr(C, align(4))]
    Pixel(u8, u8, i8, i8);
    /// Two words that one instruction can move.
    #[repr(C, align(8))]
    Pair(u32, i32);
    /// Four words that one instruction can move.
    #[repr(C, align(16))]
    Quad(u32, u32, u32, u32);
    /// Fields of three sizes.
    #[repr(C)]
    Mixed(u32, i16, u8, i8);
    /// Fields that are not aligned.
    #[repr(C, packed)]
    Packed(u8, u32, i16);
}
