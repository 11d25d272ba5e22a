//! The description of a struct's fields, by which the runtime compares the host's build of the
//! struct with the GPU's. The device crate's `abi/element.rs` explains the traits.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Field, Fields, Generics, Member, parse_quote};

use super::Root;

/// The impl of `Fields` for the struct `name`.
pub(super) fn generate(
    root: Root,
    name: &Ident,
    generics: &Generics,
    fields: &Fields,
) -> TokenStream {
    let type_params: Vec<_> = generics.type_params().map(|param| &param.ident).collect();
    let mut with_depth = generics.clone();
    with_depth.params.push(parse_quote!(__WarpsmithDepth));
    let mut descriptions = Vec::new();
    for (member, Field { ty, .. }) in fields.members().zip(fields) {
        let element = if mentions(ty.to_token_stream(), &type_params) {
            let depth = quote!(#root::abi::Depth<#ty>);
            with_depth.make_where_clause().predicates.push(parse_quote!(__WarpsmithDepth: #depth));
            quote!(<__WarpsmithDepth as #depth>::ELEMENT)
        } else {
            element(root, ty)
        };
        let text = match &member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        descriptions.push(quote! {
            #root::abi::Field {
                name: #text,
                offset: ::core::mem::offset_of!(Self, #member),
                element: #element,
            }
        });
    }
    // This is allowed only where it must be, since a crate may forbid the lint.
    let mut attributes = fields.iter().flat_map(|field| &field.attrs);
    let allow =
        attributes.any(|it| it.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]));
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

/// A constant expression that describes a concrete type, with its fields if they are known.
pub(super) fn element(root: Root, ty: &impl ToTokens) -> TokenStream {
    probed(root, quote!(#root::abi::probe::<#ty>()))
}

/// A constant expression that describes the type of the `Probe` that `probe` evaluates to.
pub(super) fn probed(root: Root, probe: TokenStream) -> TokenStream {
    quote!(#root::abi::probed(|| #probe.deepest()))
}

/// Whether any of `names` is among the tokens.
fn mentions(tokens: TokenStream, names: &[&Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => names.contains(&&ident),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}
