//! The expressions that describe, check and build a type. The device crate's `abi/probe.rs` explains them.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Type};

use super::Root;
use crate::parse::is_generic;

/// A constant expression that describes a type, with its fields if they are known.
pub(super) fn element(root: Root, ty: &impl ToTokens) -> TokenStream {
    quote! {
        #root::abi::probed_element(|| {
            use #root::abi::ProbeElement as _;
            #root::abi::probe::<#ty>().element()
        })
    }
}

/// A constant expression that describes a parameter, and does not compile if a kernel cannot take it.
pub(super) fn describe(root: Root, ty: &Type, generics: &Generics) -> TokenStream {
    let (at, is_generic) = (root.at(ty.span()), is_generic(ty, generics));
    let check = quote_spanned!(ty.span()=> <#ty as #at::KernelParam<_, #is_generic>>::CHECKED);
    let description = probed_param(root, &quote!(#root::abi::probe::<#ty>()));
    quote!({
        let () = #check;
        #description
    })
}

/// A constant expression that describes the parameter that `probe` asks about.
pub(super) fn probed_param(root: Root, probe: &TokenStream) -> TokenStream {
    let question = question(root, probe);
    quote!(#root::abi::probed_param(#question))
}

/// A statement that puts the variable `way` in scope, and an unsafe expression that uses it to build a
/// parameter from the `args`. The type is the user's, so it stays out of the second.
pub(super) fn claim(
    root: Root,
    ty: &impl ToTokens,
    way: &impl ToTokens,
    args: &TokenStream,
) -> [TokenStream; 2] {
    let question = question(root, &quote!(#root::abi::probe_briefly::<#ty>()));
    [quote!(let #way = #question;), quote!(#root::abi::claim(#args, #way))]
}

fn question(root: Root, probe: &TokenStream) -> TokenStream {
    quote! {
        || {
            use #root::abi::ProbeParam as _;
            #probe.param()
        }
    }
}

/// `ty` with `'_` in the place of each lifetime parameter, so that it can borrow from a local variable.
pub(super) fn elided(ty: &Type, generics: &Generics) -> TokenStream {
    fn elide(tokens: TokenStream, generics: &Generics) -> TokenStream {
        let mut is_lifetime = false;
        let each = |token: TokenTree| {
            let follows_quote = std::mem::replace(
                &mut is_lifetime,
                matches!(&token, TokenTree::Punct(it) if it.as_char() == '\''),
            );
            match token {
                TokenTree::Ident(name)
                    if follows_quote
                        && generics.lifetimes().any(|it| it.lifetime.ident == name) =>
                {
                    Ident::new("_", name.span()).into()
                }
                TokenTree::Group(group) => {
                    let mut new = Group::new(group.delimiter(), elide(group.stream(), generics));
                    new.set_span(group.span());
                    new.into()
                }
                other => other,
            }
        };
        tokens.into_iter().map(each).collect()
    }
    elide(ty.to_token_stream(), generics)
}

/// One type that holds all of the `types`, however many there are.
pub(super) fn list(types: &[impl ToTokens]) -> TokenStream {
    types.iter().fold(quote!(()), |rest, ty| quote!((#rest, #ty)))
}
