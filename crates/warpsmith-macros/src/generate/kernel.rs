//! A kernel becomes a function that returns its description. Inside it are the user's body, an
//! entry function that calls it, and for each instance the statics that the compiler reads.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Visibility, parse_quote};

use super::fields;
use crate::parse::kernel::Kernel;
use crate::parse::options::Options;

pub(crate) fn generate(kernel: Kernel) -> TokenStream {
    let Kernel { options, function, params } = &kernel;
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let (outer, inner) = function.attrs.iter().cloned().partition(|attribute| {
        matches!(attribute.style, syn::AttrStyle::Outer)
            && ["doc", "deprecated"].iter().any(|name| attribute.path().is_ident(name))
    });
    let outer: Vec<_> = outer;
    let body = syn::ItemFn { attrs: inner, vis: Visibility::Inherited, ..function.clone() };

    let mut generics = function.sig.generics.clone();
    for param in generics.type_params_mut() {
        param.bounds.push(parse_quote!('static));
    }
    let bounds = &generics.where_clause;
    let arguments = generic_names(&generics);
    let safety = if matches!(function.sig.safety, syn::Safety::Unsafe(_)) {
        quote!(Unsafe)
    } else {
        quote!(Safe)
    };
    let passed: Vec<_> =
        params.iter().filter(|param| !param.static_shared).map(|param| &param.ty).collect();

    // An instance's parameter types cannot be written out, so rustc infers them from this function.
    let markers = passed.iter().map(|_| quote!(::core::marker::PhantomData));
    let types = (!passed.is_empty()).then(|| {
        quote! {
            #[allow(dead_code)]
            fn __warpsmith_types #generics(
                _: ::warpsmith_device::abi::Query<'_>,
            ) -> (#(::core::marker::PhantomData<#passed>,)*) #bounds {
                (#(#markers,)*)
            }
        }
    });

    let count = params.len();
    let descriptions = params.iter().map(|param| {
        let (name, ty) = (&param.name, &param.ty);
        if param.static_shared {
            quote_spanned!(ty.span()=> ::warpsmith_device::abi::describe_shared::<#ty>(#name))
        } else {
            quote_spanned!(ty.span()=> ::warpsmith_device::abi::describe::<#ty, _>(#name))
        }
    });
    let claims = params.iter().map(|param| {
        let claim = if param.static_shared { quote!(claim_shared) } else { quote!(claim) };
        quote_spanned!(param.ty.span()=> ::warpsmith_device::abi::#claim(&the_launch))
    });
    // The calls of `claim` have their parameters' spans, for error messages. The variable that they
    // name must still resolve with the macro's hygiene.
    let claims = claims.map(resolve_at_call_site);

    let instances = instances(&kernel);
    let infos = (0..instances.len()).map(|index| format_ident!("__WARPSMITH_INFO_{index}"));
    let limits = limits(options);
    let chosen = choose(&generics, options);

    quote! {
        #(#outer)*
        #[allow(mismatched_lifetime_syntaxes, clippy::type_complexity, clippy::extra_unused_lifetimes)]
        #[allow(clippy::multiple_bound_locations)]
        #visibility fn #name #generics(
            _: ::warpsmith_device::abi::Query<'_>,
        ) -> ::warpsmith_device::abi::Entry<(#(#passed,)*), ::warpsmith_device::abi::#safety> #bounds {
            #[allow(clippy::too_many_arguments)]
            #body

            #[allow(dead_code, unused_variables)]
            unsafe extern "C" fn __warpsmith_entry #generics(parts: *const *mut u8) #bounds {
                let the_launch = ::warpsmith_device::abi::Args::new(parts);
                // SAFETY: the compiler passes the parts that the description lists, in its order, and
                // each is claimed once.
                unsafe { #name::<#(#arguments),*>(#(#claims),*) }
            }

            const fn __warpsmith_params #generics() -> [::warpsmith_device::abi::ParamInfo; #count] #bounds {
                [#(#descriptions),*]
            }

            #types

            const fn __warpsmith_limits #generics() -> ([u32; 3], u32, u32, u32, [u32; 3]) #bounds {
                #limits
            }

            #(#instances)*
            static __WARPSMITH_INSTANCES: &[&::warpsmith_device::abi::KernelInfo] = &[#(&#infos),*];
            let chosen = #chosen;
            // Names may mean something else in here, so rustc must see that the types are the same.
            let new = ::warpsmith_device::abi::Entry::<(#(#passed,)*), _>::new;
            // SAFETY: the descriptions and the signature are made from the same parameters.
            unsafe { new(__WARPSMITH_INSTANCES, chosen) }
        }
    }
}

/// Keeps the tokens' place for error messages, but gives them the macro's hygiene.
fn resolve_at_call_site(tokens: TokenStream) -> TokenStream {
    let respan = |mut token: proc_macro2::TokenTree| {
        let span = token.span().resolved_at(proc_macro2::Span::call_site());
        if let proc_macro2::TokenTree::Group(group) = &token {
            token =
                proc_macro2::Group::new(group.delimiter(), resolve_at_call_site(group.stream()))
                    .into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}

/// The names of the type and const parameters.
fn generic_names(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// An expression for the block shape, most threads, fewest blocks, stack size and cluster shape,
/// which may use const generics.
fn limits(options: &Options) -> TokenStream {
    let checked = |value: &syn::Expr, most: i128| {
        let message = format!("this must be from 1 to {most}");
        quote_spanned! {value.span()=> {
            #[allow(clippy::unnecessary_cast)]
            let value = (#value) as i128;
            ::core::assert!(1 <= value && value <= #most, #message);
            value as u32
        }}
    };
    let optional = |value: &Option<syn::Expr>, most| {
        value.as_ref().map_or(quote!(0), |value| checked(value, most))
    };
    let shape = |extents: &[syn::Expr], most| {
        let missing = u32::from(!extents.is_empty());
        [0, 1, 2].map(|axis| extents.get(axis).map_or(quote!(#missing), |it| checked(it, most)))
    };
    let (block, cluster) = (shape(&options.block, 1024), shape(&options.cluster, 8));
    let (max_threads, min_blocks) =
        (optional(&options.max_threads, 1024), optional(&options.min_blocks, 32));
    let stack = optional(&options.stack, 500 << 10);
    quote! {
        let block: [u32; 3] = [#(#block),*];
        ::core::assert!(
            block[0] * block[1] * block[2] <= 1024 && block[2] <= 64,
            "a block has at most 1024 threads, and at most 64 along z"
        );
        let cluster: [u32; 3] = [#(#cluster),*];
        ::core::assert!(cluster[0] * cluster[1] * cluster[2] <= 8, "a cluster has at most 8 blocks");
        (block, #max_threads, #min_blocks, #stack, cluster)
    }
}

fn instances(kernel: &Kernel) -> Vec<TokenStream> {
    let Kernel { options, function, params } = kernel;
    let floats = match (options.fast_math, options.fma) {
        (true, _) => quote!(Fast),
        (false, true) => quote!(Contracted),
        (false, false) => quote!(Exact),
    };
    let is_unsafe = matches!(function.sig.safety, syn::Safety::Unsafe(_));
    let arch = options.arch.as_ref().map_or(quote!(""), ToTokens::to_token_stream);
    let lists: Vec<TokenStream> = match options.instances.as_slice() {
        [] => vec![quote!()],
        listed => listed.iter().map(|instance| instance.args.to_token_stream()).collect(),
    };
    let instance = |(index, arguments): (usize, &TokenStream)| {
        let mut name = function.sig.ident.unraw().to_string();
        if !arguments.is_empty() {
            // Remove the spaces, since rustc does not promise where it prints them.
            name =
                format!("{name}<{}>", arguments.to_string().split_whitespace().collect::<String>());
        }
        let info = format_ident!("__WARPSMITH_INFO_{index}");
        let export = format_ident!("__WARPSMITH_EXPORT_{index}");
        let passed = params.iter().enumerate().filter(|(_, param)| !param.static_shared);
        let elements = passed.enumerate().map(|(place, (index, _))| {
            let place = syn::Index::from(place);
            let element = fields::probed(quote! {
                ::warpsmith_device::abi::probe_param(
                    __warpsmith_types::<#arguments>(::core::default::Default::default()).#place
                )
            });
            quote!(__warpsmith_all[#index].element = #element;)
        });
        quote! {
            static #info: ::warpsmith_device::abi::KernelInfo = {
                let (block, max_threads, min_blocks, stack, cluster) = __warpsmith_limits::<#arguments>();
                ::warpsmith_device::abi::KernelInfo {
                    path: ::core::concat!(::core::module_path!(), "::", #name),
                    params: &const {
                        let mut __warpsmith_all = __warpsmith_params::<#arguments>();
                        #(#elements)*
                        __warpsmith_all
                    },
                    block,
                    max_threads,
                    min_blocks,
                    floats: ::warpsmith_device::abi::Floats::#floats,
                    is_unsafe: #is_unsafe,
                    is_rust_cuda: false,
                    stack,
                    arch: #arch,
                    cluster,
                }
            };
            #[cfg(target_arch = "nvptx64")]
            #[used]
            #[unsafe(link_section = ::warpsmith_device::abi::symbol!(kernel_section))]
            static #export: ::warpsmith_device::abi::KernelExport = ::warpsmith_device::abi::KernelExport {
                version: ::warpsmith_device::abi::VERSION,
                info: &#info,
                entry: __warpsmith_entry::<#arguments>,
            };
        }
    };
    lists.iter().enumerate().map(instance).collect()
}

/// An expression for the index of the instance that has the caller's generic arguments.
fn choose(generics: &Generics, options: &Options) -> TokenStream {
    if options.instances.is_empty() {
        return quote!(::core::option::Option::Some(0));
    }
    let names = generic_names(generics);
    let types = generics.type_params().map(|param| &param.ident);
    let params = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident: ?Sized)),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    let listed = options.instances.iter().map(|instance| &instance.args);
    quote! {{
        struct __WarpsmithKey<#(#params),*>(#(::core::marker::PhantomData<#types>),*);
        let wanted = ::core::any::TypeId::of::<__WarpsmithKey<#(#names),*>>();
        [#(::core::any::TypeId::of::<__WarpsmithKey<#listed>>()),*].iter().position(|listed| *listed == wanted)
    }}
}
