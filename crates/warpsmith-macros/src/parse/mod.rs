//! Reads and checks what the user wrote.

pub(crate) mod assembly;
mod closures;
pub(crate) mod kernel;
pub(crate) mod options;
pub(crate) mod pod;
pub(crate) mod statics;
pub(crate) mod unroll;

fn refuse<T>(place: impl quote::ToTokens, message: &str) -> syn::Result<T> {
    Err(syn::Error::new_spanned(place, message))
}
