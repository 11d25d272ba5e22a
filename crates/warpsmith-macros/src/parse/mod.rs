//! Reads and checks what the user wrote.

pub(crate) mod assembly;
mod closures;
pub(crate) mod device_copy;
mod generics;
pub(crate) mod kernel;
pub(crate) mod kernel_param;
pub(crate) mod options;
mod param_type;
pub(crate) mod pod;
pub(crate) mod statics;
pub(crate) mod unroll;

use self::generics::bounded_by;
pub(crate) use self::generics::is_generic;

fn refuse<T>(place: impl quote::ToTokens, message: &str) -> syn::Result<T> {
    Err(syn::Error::new_spanned(place, message))
}
