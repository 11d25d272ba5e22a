//! A kernel stays the function that it is. Beside it, for the GPU, go an entry function that calls
//! it and the description that the compiler reads.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericParam, ItemFn, Pat, ReturnType, Signature};

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`cuda_std`'s `#[kernel]` takes no options"));
    }
    let mut function: ItemFn = syn::parse2(item)?;
    check(&function.sig)?;
    let name = &function.sig.ident;
    let bare = name.unraw().to_string();
    let symbol = crate::take_symbol(&mut function.attrs, &bare).unwrap_or(bare);

    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    let args = quote!(&__warpsmith_args);
    for input in &function.sig.inputs {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a kernel cannot take `self`"));
        };
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => "_".to_owned(),
        };
        let ty = with_static_lifetimes(input.ty.to_token_stream());
        let probe = quote!(::cuda_std::__private::Probe::<#ty>);
        params.push(quote!(#probe::FORM.param(#name, #probe::READ_ONLY)));
        arguments.push(quote_spanned!(input.ty.span()=> #probe::FORM.take::<#ty>(#args)));
    }

    Ok(quote! {
        #[allow(dead_code, clippy::too_many_arguments)]
        #function

        #[cfg(target_arch = "nvptx64")]
        const _: () = {
            use ::cuda_std::__private::Fallback as _;

            unsafe extern "C" fn __warpsmith_entry(__warpsmith_parts: *const *mut u8) {
                let __warpsmith_args = ::cuda_std::__private::abi::Args::new(__warpsmith_parts);
                // SAFETY: the compiler passes the parts that the description lists, in its order. The
                // host that launches the kernel answers for their values.
                unsafe { #name(#(#arguments),*) }
            }

            static __WARPSMITH_INFO: ::cuda_std::__private::abi::KernelInfo =
                ::cuda_std::__private::abi::foreign::kernel(#symbol, &[#(#params),*]);

            #[used]
            #[unsafe(link_section = ::cuda_std::__private::abi::symbol!(kernel_section))]
            static __WARPSMITH_EXPORT: ::cuda_std::__private::abi::KernelExport =
                ::cuda_std::__private::abi::KernelExport {
                    version: ::cuda_std::__private::abi::VERSION,
                    info: &__WARPSMITH_INFO,
                    entry: __warpsmith_entry,
                };
        };
    })
}

fn check(signature: &Signature) -> syn::Result<()> {
    let mut generics = signature.generics.params.iter();
    let (place, message) = if !matches!(signature.safety, syn::Safety::Unsafe(_)) {
        (signature.ident.span(), "a `cuda_std` kernel must be an `unsafe fn`")
    } else if let Some(keyword) = signature.asyncness {
        (keyword.span, "a kernel cannot be `async`")
    } else if let ReturnType::Type(_, ty) = &signature.output {
        (ty.span(), "a kernel cannot return a value")
    } else if let Some(param) = generics.find(|param| !matches!(param, GenericParam::Lifetime(_))) {
        (param.span(), "a `cuda_std` kernel cannot be generic, since it has one name")
    } else {
        return Ok(());
    };
    Err(Error::new(place, message))
}

/// The kernel's own lifetimes mean nothing outside it.
fn with_static_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut after_quote = false;
    let rewrite = |token: TokenTree| {
        let is_quote = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        match (std::mem::replace(&mut after_quote, is_quote), token) {
            (true, TokenTree::Ident(name)) => Ident::new("static", name.span()).into(),
            (_, TokenTree::Group(group)) => {
                Group::new(group.delimiter(), with_static_lifetimes(group.stream())).into()
            }
            (_, token) => token,
        }
    };
    tokens.into_iter().map(rewrite).collect()
}
