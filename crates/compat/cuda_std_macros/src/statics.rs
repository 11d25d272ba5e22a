//! A static's address space becomes a section, or a description that the compiler reads.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, ItemStatic};

pub(crate) fn expand(space: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (space, mut item): (Ident, ItemStatic) = (syn::parse2(space)?, syn::parse2(item)?);
    let name = item.ident.unraw().to_string();
    let symbol = crate::take_symbol(&mut item.attrs, &name);
    let constant = match space.to_string().as_str() {
        "shared" => {
            return Ok(quote! {
                #[cfg_attr(target_arch = "nvptx64", unsafe(link_section = ::cuda_std::__private::abi::symbol!(shared_section)))]
                #item
            });
        }
        "global" => false,
        "constant" => true,
        "local" => return Err(Error::new_spanned(space, "a static cannot be local; use `let`")),
        _ => return Err(Error::new_spanned(space, "use `global`, `shared` or `constant`")),
    };
    // Two functions of a module may each have a static of this name.
    let unique =
        quote!(::core::concat!(::core::module_path!(), "::line_", ::core::line!(), "::", #name));
    let path = symbol.map_or(unique, |symbol| quote!(#symbol));
    let ItemStatic { ident, ty, .. } = &item;
    Ok(quote! {
        #item

        #[cfg(target_arch = "nvptx64")]
        const _: () = {
            #[used]
            #[unsafe(link_section = ::cuda_std::__private::abi::symbol!(static_section))]
            static __WARPSMITH_EXPORT: ::cuda_std::__private::abi::StaticExport =
                ::cuda_std::__private::abi::StaticExport {
                    version: ::cuda_std::__private::abi::VERSION,
                    address: (&raw const #ident).cast(),
                    info: &::cuda_std::__private::abi::StaticInfo {
                        tag: ::cuda_std::__private::abi::STATIC_TAG,
                        path: #path,
                        place: "",
                        is_constant: #constant,
                        element: ::cuda_std::__private::abi::Element::of::<#ty>(),
                    },
                };
        };
    })
}
