//! The impl that makes a struct of parameters one parameter, and the struct of arguments that the host
//! passes for it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Fields, parse_quote};

use super::{Root, fields, probes};
use crate::parse::is_generic;
use crate::parse::kernel_param::KernelParam;

pub(crate) fn generate(root: Root, item: KernelParam) -> TokenStream {
    let allow = fields::allow_deprecated(item.fields.iter().flat_map(|field| &field.attrs));
    let (param, arguments) = (param(root, &item), arguments(root, &item));
    let only_derive = super::only_derive(root, &item.name, &item.generics);
    quote!(#allow #param #arguments #only_derive)
}

fn param(root: Root, KernelParam { name, generics, fields, .. }: &KernelParam) -> TokenStream {
    let mut extended = generics.clone();
    extended.params.insert(0, parse_quote!('__warpsmith));
    extended.params.push(parse_quote!(__WarpsmithDepth: #root::abi::Accepted));
    // No field may outlive the launch.
    for syn::LifetimeParam { lifetime, .. } in generics.lifetimes() {
        extended.make_where_clause().predicates.push(parse_quote!('__warpsmith: #lifetime));
    }
    let (mut hows, mut descriptions, mut ways, mut values) =
        <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
    for (index, (member, syn::Field { ty, .. })) in fields.members().zip(fields).enumerate() {
        let (way, args) = (format_ident!("__warpsmith_way_{index}"), quote!(__warpsmith_args));
        let (description, [statement, value]) = if is_generic(ty, generics) {
            let how = format_ident!("__WarpsmithHow{index}");
            let param = quote!(#root::abi::Param<'__warpsmith, #how, __WarpsmithDepth>);
            extended.params.push(parse_quote!(#how));
            extended.make_where_clause().predicates.push(parse_quote!(#ty: #param));
            hows.push(how);
            let claim = [quote!(let #way = <#ty as #param>::from_args;), quote!(#way(#args))];
            (quote!(<#ty as #param>::INFO), claim)
        } else {
            (probes::describe(root, ty, generics), probes::claim(root, ty, &way, &args))
        };
        let text = fields::text(&member);
        descriptions.push(quote!(#root::abi::ParamInfo::named(#description, #text)));
        ways.push(statement);
        values.push(quote!(#member: #value));
    }
    let (hows, (params, _, bounds)) = (probes::list(&hows), extended.split_for_impl());
    let (_, arguments, _) = generics.split_for_impl();
    quote! {
        // SAFETY: it takes the parts of each field, in the order in which it lists them.
        #[doc(hidden)]
        #[automatically_derived]
        unsafe impl #params #root::abi::Param<'__warpsmith, #root::abi::Members<#hows>, __WarpsmithDepth>
            for #name #arguments #bounds
        {
            const INFO: #root::abi::ParamInfo =
                #root::abi::ParamInfo::of_members(&const { [#(#descriptions),*] });

            #[inline(always)]
            unsafe fn from_args(__warpsmith_args: &'__warpsmith #root::abi::Args) -> Self {
                #(#ways)*
                // SAFETY: the caller's promise.
                unsafe { Self { #(#values),* } }
            }
        }
    }
}

fn arguments(root: Root, item: &KernelParam) -> TokenStream {
    let KernelParam { visibility, name, generics, fields } = item;
    let numbered = |stem: &str| -> Vec<Ident> {
        (0..fields.len()).map(|index| format_ident!("{stem}{index}")).collect()
    };
    let (shown, types, hows) =
        (numbered("A"), numbered("__WarpsmithArg"), numbered("__WarpsmithHow"));
    let declared = fields.iter().zip(fields.members()).zip(&shown).map(|((field, member), ty)| {
        let (visibility, ident, colon) = (&field.vis, &field.ident, &field.colon_token);
        let doc = format!("The argument for `{}`.", fields::text(&member));
        quote!(#[doc = #doc] #visibility #ident #colon #ty)
    });
    let body = match fields {
        Fields::Unnamed(_) => quote!((#(#declared),*);),
        _ => quote!({ #(#declared),* }),
    };

    let mut extended = generics.clone();
    extended.params.push(parse_quote!(__WarpsmithHost: #root::abi::Host));
    let mut calls = Vec::new();
    for (index, (member, syn::Field { ty, .. })) in fields.members().zip(fields).enumerate() {
        let (argument, how) = (&types[index], &hows[index]);
        let passes = quote!(#root::abi::Passes<#ty, #argument, #how>);
        extended
            .params
            .extend::<[syn::GenericParam; 2]>([parse_quote!(#argument), parse_quote!(#how)]);
        extended.make_where_clause().predicates.push(parse_quote!(__WarpsmithHost: #passes));
        calls.push(quote!(<__WarpsmithHost as #passes>::bind(&self.#member, __warpsmith_binder)?;));
    }
    let (hows, (params, _, bounds)) = (probes::list(&hows), extended.split_for_impl());
    let (_, arguments, _) = generics.split_for_impl();
    let own_name = format_ident!("{}Args", name.unraw());
    let doc = format!("What the host passes for a [`{name}`]: one argument for each field.");
    let host = quote!(<__WarpsmithHost as #root::abi::Host>);
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug)]
        #visibility struct #own_name<#(#shown),*> #body

        // SAFETY: it passes each field, in order.
        #[doc(hidden)]
        #[automatically_derived]
        unsafe impl #params #root::abi::Arguments<#name #arguments, #hows, __WarpsmithHost>
            for #own_name<#(#types),*> #bounds
        {
            #[inline]
            fn bind<'__warpsmith>(
                &'__warpsmith self,
                __warpsmith_binder: &mut #host::Binder<'__warpsmith>,
            ) -> ::core::result::Result<(), #host::Error> {
                #(#calls)*
                ::core::result::Result::Ok(())
            }
        }
    }
}
