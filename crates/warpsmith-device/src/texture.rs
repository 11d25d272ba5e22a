//! Textures: read-only images that the hardware filters.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::abi::{Part, param};
use crate::sys;

/// What sampling a texture returns: `f32`, `[f32; 2]` or `[f32; 4]`, by its number of channels.
pub trait Sample: Channels {}
impl<T: Channels> Sample for T {}

/// Seals [`Sample`].
pub trait Channels: Pod {
    /// Keeps the channels that the texture has.
    fn from_channels(all: [f32; 4]) -> Self;
}

impl Channels for f32 {
    #[inline(always)]
    fn from_channels([r, ..]: [f32; 4]) -> Self {
        r
    }
}

impl Channels for [f32; 2] {
    #[inline(always)]
    fn from_channels([r, g, ..]: [f32; 4]) -> Self {
        [r, g]
    }
}

impl Channels for [f32; 4] {
    #[inline(always)]
    fn from_channels(all: [f32; 4]) -> Self {
        all
    }
}

/// A texture of 1 to 3 dimensions. The host chooses its filtering, its address modes and whether
/// coordinates run from 0 to 1. Otherwise texel `i` has its centre at `i + 0.5`.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "cudaTextureObject_t")]
pub struct Texture<'a, T, const D: usize> {
    handle: u64,
    borrow: PhantomData<&'a T>,
}

macro_rules! textures {
    ($($rank:literal $alias:literal ($($axis:ident),*) $marker:ident;)*) => {$(
        param!(
            impl[T: Sample] () => Texture<'k, T, $rank>,
            Texture($rank) of any T,
            &[Part::value::<u64>()],
            |args| Texture { handle: args.value(), borrow: PhantomData }
        );

        impl<T: Sample> Texture<'_, T, $rank> {
            /// The filtered value at a point, which may lie outside the texture.
            #[doc(alias = $alias)]
            #[inline(always)]
            pub fn sample(&self, $($axis: f32),*) -> T {
                let mut texel = [0.0; 4];
                // SAFETY: the host keeps the texture alive and unchanged, and any coordinates are valid.
                unsafe { sys::$marker(&mut texel, self.handle $(, $axis)*) };
                T::from_channels(texel)
            }
        }
    )*};
}
textures! {
    1 "tex1D" (x) sample_1d;
    2 "tex2D" (x, y) sample_2d;
    3 "tex3D" (x, y, z) sample_3d;
}
