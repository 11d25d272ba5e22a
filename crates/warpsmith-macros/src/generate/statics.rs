//! A static gets a wrapper type, and on the GPU a description that the compiler reads.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemStatic;
use syn::ext::IdentExt;

use super::fields;

pub(crate) fn constant(item: ItemStatic) -> TokenStream {
    let ty = &item.ty;
    let make = quote!(::warpsmith_device::Constant::__new(__warpsmith_info, value));
    generate(&item, true, quote!(::warpsmith_device::Constant<#ty>), quote!(#ty), make)
}

pub(crate) fn global(item: ItemStatic) -> TokenStream {
    let ty = &item.ty;
    let value = quote!(<#ty as ::warpsmith_device::Mutable>::Value);
    // SAFETY: `generate` makes this the initial value of a static.
    let make = quote!(unsafe { ::warpsmith_device::Global::__new(__warpsmith_info, value) });
    generate(&item, false, quote!(::warpsmith_device::Global<#ty>), value, make)
}

fn generate(
    item: &ItemStatic,
    constant: bool,
    wrapper: TokenStream,
    value: TokenStream,
    make: TokenStream,
) -> TokenStream {
    let ItemStatic { attrs, vis, ident, expr, .. } = item;
    let name = ident.unraw().to_string();
    let path = quote!(::core::concat!(::core::module_path!(), "::", #name));
    let element = fields::element(&value);
    quote! {
        #(#attrs)*
        #vis static #ident: #wrapper = {
            const __WARPSMITH_INFO: ::warpsmith_device::abi::StaticInfo =
                ::warpsmith_device::abi::StaticInfo { path: #path, element: #element };
            #[cfg(target_arch = "nvptx64")]
            #[used]
            #[unsafe(link_section = ::warpsmith_device::abi::symbol!(static_section))]
            static __WARPSMITH_EXPORT: ::warpsmith_device::abi::StaticExport = ::warpsmith_device::abi::StaticExport {
                version: ::warpsmith_device::abi::VERSION,
                address: (&raw const #ident).cast(),
                path: __WARPSMITH_INFO.path,
                is_constant: #constant,
                element: __WARPSMITH_INFO.element,
            };
            let (value, __warpsmith_info): (#value, _) = (#expr, &__WARPSMITH_INFO);
            #make
        };
    }
}
