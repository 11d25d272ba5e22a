//! A struct that derives `Pod`.

use proc_macro2::TokenStream;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Fields, Generics, Ident, Meta, Token, Type};

use super::refuse;

pub(crate) struct Pod {
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) fields: Fields,
}

pub(crate) fn parse(item: TokenStream) -> syn::Result<Pod> {
    let input: DeriveInput = syn::parse2(item)?;
    let Data::Struct(data) = input.data else {
        return refuse(
            input.ident,
            "only a struct can be `Pod`: enums and unions have invalid bit patterns or padding; derive `DeviceCopy` in its place",
        );
    };
    let mut hints = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        hints.extend(attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?);
    }
    let has = |name: &str| hints.iter().any(|hint| hint.path().is_ident(name));
    if !has("C") && !has("transparent") {
        return refuse(
            input.ident,
            "add `#[repr(C)]`, so that the host and the GPU agree on the layout; or derive `DeviceCopy` in place of `Pod`",
        );
    }
    let types: Vec<_> = data.fields.iter().map(|field| text(&field.ty)).collect();
    // Padding can only be measured for known types, but these layouts never have any.
    let alike = types.windows(2).all(|pair| pair[0] == pair[1]);
    let packed =
        hints.iter().any(|hint| matches!(hint, Meta::Path(path) if path.is_ident("packed")));
    let unpadded = has("transparent") || packed || (alike && !has("align"));
    if !input.generics.params.is_empty() && !unpadded {
        return refuse(
            input.generics,
            "a generic struct could have padding; give all its fields one type and no `align`, or make it `#[repr(C, packed)]`",
        );
    }
    Ok(Pod { name: input.ident, generics: input.generics, fields: data.fields })
}

fn text(ty: &Type) -> String {
    quote::ToTokens::to_token_stream(ty).to_string()
}
