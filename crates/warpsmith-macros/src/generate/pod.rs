//! The impls of `Pod` and `Zeroable`, the checks that make them sound, and the struct's description.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote_spanned;
use syn::spanned::Spanned;

use super::Root;
use crate::parse::pod::Pod;

pub(crate) fn generate(root: Root, Pod { name, mut generics, fields }: Pod) -> TokenStream {
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let no_padding = generics.params.is_empty().then(|| {
        let message =
            format!("`{name}` has padding; derive `DeviceCopy` in place of `Pod`, or add fields that fill the gaps");
        quote! {
            const _: () = ::core::assert!(
                ::core::mem::size_of::<#name>() == 0 #(+ ::core::mem::size_of::<#types>())*,
                #message
            );
        }
    });
    let generic = !generics.params.is_empty();
    let only_derive = generic.then(|| super::only_derive(root, &name, &generics));
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.extend(types.iter().map(|field| -> syn::WherePredicate {
        let root = root.at(field.span());
        parse_quote_spanned!(field.span()=> #field: #root::Pod)
    }));
    if generic {
        bounds.push(syn::parse_quote!(Self: ::core::marker::Copy + 'static));
    }
    let description = super::fields::generate(root, &name, &generics, &fields);
    let (params, arguments, bounds) = generics.split_for_impl();
    quote! {
        #no_padding
        #only_derive
        #description
        // SAFETY: the bounds make every field `Pod`, and the parser has required a fixed layout. The
        // assertion rules out padding; for a generic struct, the parser has.
        unsafe impl #params #root::Zeroable for #name #arguments #bounds {}
        unsafe impl #params #root::Pod for #name #arguments #bounds {}
    }
}
