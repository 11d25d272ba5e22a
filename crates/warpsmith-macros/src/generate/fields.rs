//! The description of a struct's fields, by which the runtime compares the host's build of the
//! struct with the GPU's. The device crate's `abi/element.rs` explains the traits.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Field, Fields, Generics, Member, parse_quote};

use super::{Root, probes};
use crate::parse::is_generic;

/// The impl of `Fields` for the struct `name`.
pub(super) fn generate(
    root: Root,
    name: &Ident,
    generics: &Generics,
    fields: &Fields,
) -> TokenStream {
    let mut with_depth = generics.clone();
    with_depth.params.push(parse_quote!(__WarpsmithDepth));
    let mut descriptions = Vec::new();
    for (member, Field { ty, .. }) in fields.members().zip(fields) {
        let element = if is_generic(ty, generics) {
            let depth = quote!(#root::abi::Depth<#ty>);
            with_depth.make_where_clause().predicates.push(parse_quote!(__WarpsmithDepth: #depth));
            quote!(<__WarpsmithDepth as #depth>::ELEMENT)
        } else {
            probes::element(root, ty)
        };
        descriptions.push(field(root, &member, &element));
    }
    let allow = allow_deprecated(fields.iter().flat_map(|field| &field.attrs));
    let (params, _, bounds) = with_depth.split_for_impl();
    let (_, arguments, _) = generics.split_for_impl();
    quote! {
        #allow
        #[doc(hidden)]
        #[automatically_derived]
        impl #params #root::abi::Fields<__WarpsmithDepth> for #name #arguments #bounds {
            const FIELDS: &'static [#root::abi::Field] = &[#(#descriptions),*];
        }
    }
}

/// The description of a `member` of the struct `Self`, given that of its type.
pub(super) fn field(root: Root, member: &Member, element: &TokenStream) -> TokenStream {
    let name = text(member);
    quote! {
        #root::abi::Field {
            name: #name,
            offset: ::core::mem::offset_of!(Self, #member),
            element: #element,
        }
    }
}

/// What the manifest calls a field.
pub(super) fn text(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Lets generated code name what these `attributes` deprecate. A crate may forbid the lint, so it is
/// allowed only where it must be.
pub(super) fn allow_deprecated<'a>(
    mut attributes: impl Iterator<Item = &'a Attribute>,
) -> Option<TokenStream> {
    attributes.any(|it| it.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]))
}
