//! A `#[constant]` or `#[global]` static.

use proc_macro2::TokenStream;
use syn::{ItemStatic, StaticMutability};

use super::refuse;

pub(crate) fn parse(options: TokenStream, item: TokenStream) -> syn::Result<ItemStatic> {
    if !options.is_empty() {
        return refuse(options, "this attribute takes no options");
    }
    let item: ItemStatic = syn::parse2(item)?;
    match item.mutability {
        StaticMutability::None => Ok(item),
        keyword => refuse(keyword, "remove `mut`: the host can set this static without it"),
    }
}
