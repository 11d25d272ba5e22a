//! A struct that derives `KernelParam`.

use proc_macro2::TokenStream;
use syn::{Data, DeriveInput, Fields, Generics, Ident, Visibility};

use super::{param_type, refuse};

pub(crate) struct KernelParam {
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) fields: Fields,
}

pub(crate) fn parse(item: TokenStream) -> syn::Result<KernelParam> {
    let DeriveInput { vis: visibility, ident: name, generics, data, .. } = syn::parse2(item)?;
    let Data::Struct(data) = data else {
        return refuse(
            name,
            "only a struct can hold parameters; for an enum of data, derive `DeviceCopy`",
        );
    };
    for field in &data.fields {
        param_type::check(&field.ty)?;
        if param_type::is_static_shared(&field.ty) {
            let message = "the host passes nothing for a shared array of fixed size; make it a parameter of the kernel";
            return refuse(&field.ty, message);
        }
    }
    Ok(KernelParam { visibility, name, generics, fields: data.fields })
}
