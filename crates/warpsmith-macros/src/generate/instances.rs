//! The descriptions of a kernel's instances: one that is generic, for the host's own crate, and a
//! static for each instance that a kernel crate compiles.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics};
use warpsmith_abi::BITCODE_RUN;

use super::kernel::generic_names;
use super::{Root, probes};
use crate::parse::is_generic;
use crate::parse::kernel::{Kernel, Param};

/// The type `__WarpsmithInstance`, which stands for the kernel with any generic arguments.
pub(super) fn generic(root: Root, generics: &Generics) -> TokenStream {
    let (names, bounds) = (generic_names(generics), &generics.where_clause);
    let types = generics.type_params().map(|param| &param.ident);
    let params = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident: ?Sized)),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    quote! {
        #[allow(dead_code)]
        struct __WarpsmithInstance<#(#params),*>(#(::core::marker::PhantomData<#types>),*);

        // SAFETY: the export is made for this type, from the kernel's own description and entry.
        unsafe impl #generics #root::abi::Instance for __WarpsmithInstance<#(#names),*> #bounds {
            const EXPORT: &'static #root::abi::InstanceExport = &#root::abi::export::<Self>(
                &const {
                    #root::abi::KernelInfo {
                        params: &const { __warpsmith_params::<#(#names),*>() },
                        ..__warpsmith_info::<#(#names),*>()
                    }
                },
                __warpsmith_entry::<#(#names),*>,
            );
        }
    }
}

/// The statics of the listed instances, with `__WARPSMITH_INSTANCES` to hold them all; and an expression
/// for the index of the one that has the caller's generic arguments.
pub(super) fn listed(
    root: Root,
    kernel: &Kernel,
    generics: &Generics,
) -> (TokenStream, TokenStream) {
    let names = generic_names(generics);
    let lists: Vec<TokenStream> = match kernel.options.instances.as_slice() {
        _ if names.is_empty() => vec![quote!()],
        listed => listed.iter().map(|instance| instance.args.to_token_stream()).collect(),
    };
    let statics = lists.iter().enumerate().map(|(index, it)| statics(root, kernel, index, it));
    let infos = (0..lists.len()).map(|index| format_ident!("__WARPSMITH_INFO_{index}"));

    // An instance's parameter types cannot be written out, so rustc infers them from this function.
    let (passed, bounds): (Vec<_>, _) =
        (generic_params(kernel).map(|(_, param)| &param.ty).collect(), &generics.where_clause);
    let markers = passed.iter().map(|_| quote!(::core::marker::PhantomData));
    let types = (!passed.is_empty() && !lists.is_empty()).then(|| {
        quote! {
            #[allow(dead_code)]
            fn __warpsmith_types #generics(
                _: #root::abi::Query<'_>,
            ) -> (#(::core::marker::PhantomData<#passed>,)*) #bounds {
                (#(#markers,)*)
            }
        }
    });
    let items = quote! {
        #types
        #(#statics)*
        static __WARPSMITH_INSTANCES: &[&#root::abi::KernelInfo] = &[#(&#infos),*];
    };
    let chosen = match lists.len() {
        0 => quote!(::core::option::Option::None),
        _ if names.is_empty() => quote!(::core::option::Option::Some(0)),
        _ => quote! {{
            let wanted = ::core::any::TypeId::of::<__WarpsmithInstance<#(#names),*>>();
            [#(::core::any::TypeId::of::<__WarpsmithInstance<#lists>>()),*].iter().position(|listed| *listed == wanted)
        }},
    };
    (items, chosen)
}

/// The parameters that must be described, and checked, again for each instance.
fn generic_params(kernel: &Kernel) -> impl Iterator<Item = (usize, &Param)> {
    kernel.passed().filter(|(_, param)| is_generic(&param.ty, &kernel.function.sig.generics))
}

fn statics(root: Root, kernel: &Kernel, index: usize, arguments: &TokenStream) -> TokenStream {
    let mut name = kernel.function.sig.ident.unraw().to_string();
    if !arguments.is_empty() {
        // Remove the spaces, since rustc does not promise where it prints them.
        name = format!("{name}<{}>", arguments.to_string().split_whitespace().collect::<String>());
    }
    let info = format_ident!("__WARPSMITH_INFO_{index}");
    let export = format_ident!("__WARPSMITH_EXPORT_{index}");
    let elements =
        generic_params(kernel).enumerate().map(|(place, (index, Param { name, .. }))| {
            let (place, at) = (syn::Index::from(place), root.at(arguments.span()));
            let ty =
                quote!(__warpsmith_types::<#arguments>(::core::default::Default::default()).#place);
            let check =
                quote_spanned!(arguments.span()=> #at::abi::instance_takes(__warpsmith_type));
            let description = probes::probed_param(root, &quote!(#root::abi::probe_of(#ty)));
            let variable = quote_spanned!(arguments.span()=> __warpsmith_type);
            quote! {
                let _: fn() = || {
                    let #variable = #ty;
                    #check
                };
                __warpsmith_all[#index] = #description.named(#name);
            }
        });
    // The crate's own kernels are compiled, and checked, even if only another crate launches them.
    let unlaunched = std::env::var_os(BITCODE_RUN).map(|_| {
        quote! {
            #[used]
            static #export: &#root::abi::InstanceExport =
                <__WarpsmithInstance<#arguments> as #root::abi::Instance>::EXPORT;
        }
    });
    quote! {
        static #info: #root::abi::KernelInfo = #root::abi::KernelInfo {
            path: ::core::concat!(::core::module_path!(), "::", #name),
            params: &const {
                let mut __warpsmith_all = __warpsmith_params::<#arguments>();
                #(#elements)*
                __warpsmith_all
            },
            ..__warpsmith_info::<#arguments>()
        };
        #unlaunched
        #[cfg(target_arch = "nvptx64")]
        #[used]
        #[unsafe(link_section = #root::abi::symbol!(kernel_section))]
        static #export: #root::abi::KernelExport = #root::abi::KernelExport {
            version: #root::abi::VERSION,
            info: &#info,
            entry: __warpsmith_entry::<#arguments>,
        };
    }
}
