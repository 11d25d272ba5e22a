//! The impls that let a struct, an enum or a union cross, with its layout. The device crate's
//! `abi/layout.rs` explains the traits.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Fields, Generics, Member, Type, parse_quote};

use super::{Root, fields, probes};
use crate::parse::device_copy::{DeviceCopy, Shape};
use crate::parse::is_generic;

pub(crate) fn generate(root: Root, item: DeviceCopy) -> TokenStream {
    let DeviceCopy { name, generics, shape } = &item;
    let mut layouts = Layouts { root, generics, open: Vec::new() };
    let (descriptions, sample) = match shape {
        Shape::Struct(all) => layouts.of_struct(all, all.len()),
        Shape::Union(all) => layouts.of_struct(all, 1),
        Shape::Enum(variants) => layouts.of_enum(variants),
    };
    let allow = fields::allow_deprecated(item.attributes());
    let (_, arguments, _) = generics.split_for_impl();
    // A type with both derives crosses as the `Pod` that it is.
    let is = |question| match generics.params.is_empty() {
        true => quote!({
            use #root::abi::IsNot as _;
            #root::abi::Is::<#name>::#question
        }),
        false => quote!(false),
    };
    let (is_pod, is_no_uninit) = (is(quote!(POD)), is(quote!(NO_UNINIT)));
    let only_derive = super::only_derive(root, name, generics);

    let mut shallow = generics.clone();
    if !generics.params.is_empty() {
        shallow
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::core::marker::Copy + 'static));
    }
    let (mut deep, mut exact) = (shallow.clone(), shallow.clone());
    deep.params.push(parse_quote!(__WarpsmithDepth));
    let hows = Vec::from_iter((0..layouts.open.len()).map(how));
    for (ty, how) in layouts.open.iter().zip(&hows) {
        deep.params.push(parse_quote!(#how));
        let layout = parse_quote!(#ty: #root::abi::Layout<#how, __WarpsmithDepth>);
        deep.make_where_clause().predicates.push(layout);
        exact.make_where_clause().predicates.push(parse_quote!(#ty: #root::DeviceCopy));
    }
    // The first impl reports a missing `Copy`. Under `for`, this bound is no second error.
    exact
        .make_where_clause()
        .predicates
        .push(parse_quote!(for<'__warpsmith> Self: ::core::marker::Copy));
    let hows = probes::list(&hows);
    let [(shallow, _, shallow_bounds), (deep, _, deep_bounds), (exact, _, exact_bounds)] =
        [&shallow, &deep, &exact].map(Generics::split_for_impl);
    quote! {
        #only_derive

        // SAFETY: the type cannot derive `KernelParam` too.
        #[doc(hidden)]
        #[automatically_derived]
        unsafe impl #shallow #root::abi::Compound<(), #is_pod, #is_no_uninit> for #name #arguments #shallow_bounds {}

        // SAFETY: every field has a layout, and rustc gives the offsets.
        #allow
        #[doc(hidden)]
        #[automatically_derived]
        unsafe impl #deep #root::abi::Composite<#hows, __WarpsmithDepth, #is_pod> for #name #arguments #deep_bounds {
            const ELEMENT: #root::abi::Element =
                #root::abi::Element::restricted::<Self>(&const { [#(#descriptions),*] });
            const SAMPLE: Self = #sample;
        }

        // SAFETY: the impl above does not compile if any other field has a pointer.
        #[cfg(target_arch = "nvptx64")]
        #[automatically_derived]
        unsafe impl #exact #root::DeviceCopy for #name #arguments #exact_bounds {}
    }
}

fn how(index: usize) -> Ident {
    format_ident!("__WarpsmithHow{index}")
}

struct Layouts<'a> {
    root: Root,
    generics: &'a Generics,
    /// The fields' types that depend on a type parameter. Each needs a bound, and a `How` of its own.
    open: Vec<&'a Type>,
}

/// Expressions for one field.
struct Part {
    member: Member,
    /// A value. It does not compile if the field's type cannot cross.
    sample: TokenStream,
    description: TokenStream,
}

impl<'a> Layouts<'a> {
    fn parts(&mut self, fields: &'a Fields) -> Vec<Part> {
        let root = self.root;
        let part = |(member, syn::Field { ty, .. }): (Member, &'a syn::Field)| {
            if !is_generic(ty, self.generics) {
                let at = root.at(ty.span());
                let sample = quote_spanned!(ty.span()=> <#ty as #at::abi::DeviceCopy<_>>::SAMPLE);
                return Part { member, sample, description: probes::element(root, ty) };
            }
            let how = how(self.open.len());
            self.open.push(ty);
            let layout = quote!(<#ty as #root::abi::Layout<#how, __WarpsmithDepth>>);
            Part { member, sample: quote!(#layout::SAMPLE), description: quote!(#layout::ELEMENT) }
        };
        fields.members().zip(fields).map(part).collect()
    }

    /// The descriptions of the fields, and a value that sets the first `count` of them.
    fn of_struct(&mut self, all: &'a Fields, count: usize) -> (Vec<TokenStream>, TokenStream) {
        let parts = self.parts(all);
        let (value, unset) = (value(&quote!(Self), &parts[..count]), &parts[count..]);
        let unset = unset.iter().map(|part| &part.sample);
        let field = |part: &Part| fields::field(self.root, &part.member, &part.description);
        (parts.iter().map(field).collect(), quote!({ #(let _ = #unset;)* #value }))
    }

    /// The descriptions of the variants, and a value of the first.
    fn of_enum(&mut self, variants: &'a [syn::Variant]) -> (Vec<TokenStream>, TokenStream) {
        let (root, mut first, mut descriptions) = (self.root, None, Vec::new());
        for syn::Variant { ident, fields: all, .. } in variants {
            let (parts, name) = (self.parts(all), ident.unraw().to_string());
            first.get_or_insert_with(|| value(&quote!(Self::#ident), &parts));
            let rows =
                parts.iter().enumerate().map(|(index, Part { member, sample, description })| {
                    let (text, local) =
                        (fields::text(member), format_ident!("__warpsmith_{index}"));
                    quote!(#text #member #local: #sample, #description;)
                });
            descriptions.push(quote!(#root::__variant!(#name, #ident { #(#rows)* })));
        }
        (descriptions, first.unwrap_or_default())
    }
}

fn value(path: &TokenStream, parts: &[Part]) -> TokenStream {
    let fields = parts.iter().map(|Part { member, sample, .. }| quote!(#member: #sample));
    quote!(#path { #(#fields),* })
}
