//! What can be told of a parameter from how its type is written.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, PathSegment, Type};

use super::refuse;

/// `ty` without the invisible group that `macro_rules!` puts around a type.
pub(super) fn bare(mut ty: &Type) -> &Type {
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    ty
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    let Type::Path(path) = bare(ty) else { return None };
    path.path.segments.last()
}

/// The types between the angle brackets of `ty`.
fn arguments(ty: &Type) -> Vec<&Type> {
    let Some(PathArguments::AngleBracketed(list)) = last_segment(ty).map(|it| &it.arguments) else {
        return Vec::new();
    };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(bare(ty)),
        _ => None,
    });
    types.collect()
}

fn is_named(ty: &Type, names: &[&str]) -> bool {
    last_segment(ty).is_some_and(|last| names.iter().any(|name| last.ident == name))
}

/// Refuses the common mistakes, for which there is better advice than rustc could give.
pub(super) fn check(ty: &Type) -> syn::Result<()> {
    let message = match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => {
            "a kernel cannot take `&mut`, since every thread would hold it; use `Disjoint<T>` to give each \
             thread its own elements, `&[Atomic<T>]` or `&[Cell<T>]` to scatter, or `*mut T` in an unsafe kernel"
        }
        // The borrow checker refuses this however it is written, but less clearly.
        _ if ty.to_token_stream().to_string().contains("'static") => {
            "a parameter lives only as long as the launch; remove `'static`"
        }
        Type::ImplTrait(_) => "name this type as a generic parameter",
        _ => return Ok(()),
    };
    refuse(bare(ty), message)
}

/// Whether `ty` is `Shared<[T; N]>` or `UninitShared<[T; N]>`, and not an array that is sized at launch.
pub(super) fn is_static_shared(ty: &Type) -> bool {
    is_named(ty, &["Shared", "UninitShared"])
        && arguments(ty).last().is_some_and(|array| !matches!(array, Type::Slice(_)))
}

/// Whether `ty` is one of the type parameters `names`.
pub(super) fn is_one_of(ty: &Type, names: &[Ident]) -> bool {
    matches!(bare(ty), Type::Path(it) if names.iter().any(|name| it.path.is_ident(name)))
}

/// Whether `ty` is one of the type parameters `names`, perhaps in arrays and `Option`s.
pub(super) fn is_made_of(ty: &Type, names: &[Ident]) -> bool {
    match bare(ty) {
        Type::Array(array) => is_made_of(&array.elem, names),
        _ if is_named(ty, &["Option"]) => arguments(ty).iter().any(|it| is_made_of(it, names)),
        _ => is_one_of(ty, names),
    }
}
