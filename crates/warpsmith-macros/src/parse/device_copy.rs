//! A type that derives `DeviceCopy`.

use proc_macro2::TokenStream;
use syn::{Attribute, Data, DeriveInput, Fields, Generics, Ident, Variant};

use super::refuse;

pub(crate) struct DeviceCopy {
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) shape: Shape,
}

pub(crate) enum Shape {
    Struct(Fields),
    Union(Fields),
    /// It has at least one variant.
    Enum(Vec<Variant>),
}

impl DeviceCopy {
    /// The attributes of all its variants and fields.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        let (own, variants) = match &self.shape {
            Shape::Struct(fields) | Shape::Union(fields) => (Some(fields), &[][..]),
            Shape::Enum(variants) => (None, &variants[..]),
        };
        let fields = own.into_iter().chain(variants.iter().map(|it| &it.fields)).flatten();
        fields.flat_map(|it| &it.attrs).chain(variants.iter().flat_map(|it| &it.attrs))
    }
}

pub(crate) fn parse(item: TokenStream) -> syn::Result<DeviceCopy> {
    let DeriveInput { ident: name, generics, data, .. } = syn::parse2(item)?;
    if let Some(lifetime) = generics.lifetimes().next() {
        return refuse(
            lifetime,
            "a type that borrows cannot be copied to the GPU; for a struct of slices and views, derive `KernelParam`",
        );
    }
    let shape = match data {
        Data::Struct(data) => Shape::Struct(data.fields),
        Data::Union(data) => Shape::Union(Fields::Named(data.fields)),
        Data::Enum(data) if data.variants.is_empty() => {
            return refuse(name, "an enum without variants has no value to copy to the GPU");
        }
        Data::Enum(data) => Shape::Enum(data.variants.into_iter().collect()),
    };
    Ok(DeviceCopy { name, generics, shape })
}
