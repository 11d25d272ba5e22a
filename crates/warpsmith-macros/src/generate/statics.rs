//! A static gets a wrapper type, and on the GPU a description that the compiler reads.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemStatic;
use syn::ext::IdentExt;

use super::{Root, probes};

pub(crate) fn constant(root: Root, item: ItemStatic) -> TokenStream {
    let ty = &item.ty;
    let make = quote!(#root::Constant::__new(__warpsmith_info, value));
    generate(root, &item, true, quote!(#root::Constant<#ty>), quote!(#ty), make)
}

pub(crate) fn global(root: Root, item: ItemStatic) -> TokenStream {
    let ty = &item.ty;
    let value = quote!(<#ty as #root::Mutable>::Value);
    // SAFETY: `generate` makes this the initial value of a static.
    let make = quote!(unsafe { #root::Global::__new(__warpsmith_info, value) });
    generate(root, &item, false, quote!(#root::Global<#ty>), value, make)
}

fn generate(
    root: Root,
    item: &ItemStatic,
    constant: bool,
    wrapper: TokenStream,
    value: TokenStream,
    make: TokenStream,
) -> TokenStream {
    let ItemStatic { attrs, vis, ident, expr, .. } = item;
    let name = ident.unraw().to_string();
    let path = quote!(::core::concat!(::core::module_path!(), "::", #name));
    let element = probes::element(root, &value);
    quote! {
        #(#attrs)*
        #vis static #ident: #wrapper = {
            const __WARPSMITH_INFO: #root::abi::StaticInfo = #root::abi::StaticInfo {
                tag: #root::abi::STATIC_TAG,
                path: #path,
                place: ::core::concat!(::core::file!(), ":", ::core::line!()),
                is_constant: #constant,
                element: #element,
            };
            #[cfg(target_arch = "nvptx64")]
            #[used]
            #[unsafe(link_section = #root::abi::symbol!(static_section))]
            static __WARPSMITH_EXPORT: #root::abi::StaticExport = #root::abi::StaticExport {
                version: #root::abi::VERSION,
                address: (&raw const #ident).cast(),
                info: &__WARPSMITH_INFO,
            };
            let (value, __warpsmith_info): (#value, _) = (#expr, &__WARPSMITH_INFO);
            #make
        };
    }
}
