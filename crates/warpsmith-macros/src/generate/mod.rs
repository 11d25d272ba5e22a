//! Writes the code that the macros stand for.
//!
//! Generated `unsafe` has call-site spans, so that it passes a user's `forbid(unsafe_code)`. The
//! user's expressions never go inside it.

pub(crate) mod assembly;
pub(crate) mod device_copy;
mod fields;
mod instances;
pub(crate) mod kernel;
pub(crate) mod kernel_param;
pub(crate) mod pod;
mod probes;
pub(crate) mod statics;
pub(crate) mod unroll;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};

/// The path by which the user's crate reaches the device crate.
#[derive(Clone, Copy)]
pub(crate) enum Root {
    /// It depends on `warpsmith-device`.
    Device,
    /// It depends on `warpsmith`, which re-exports that.
    Host,
}

impl Root {
    /// The path, for code whose errors are to be shown at `span`.
    fn at(self, span: Span) -> TokenStream {
        match self {
            Self::Device => quote_spanned!(span=> ::warpsmith_device),
            Self::Host => quote_spanned!(span=> ::warpsmith::gpu),
        }
    }
}

impl ToTokens for Root {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.at(Span::call_site()));
    }
}

/// An impl that conflicts with that of another derive, which would give the type a second way to cross.
fn only_derive(root: Root, name: &syn::Ident, generics: &syn::Generics) -> TokenStream {
    let (params, arguments, bounds) = generics.split_for_impl();
    quote::quote! {
        #[doc(hidden)]
        #[automatically_derived]
        impl #params #root::abi::OneDeriveIsEnough for #name #arguments #bounds {}
    }
}
