//! Questions about type parameters, as they are written.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, Type, TypeParamBound, WherePredicate};

/// The type parameters that have one of these `traits` among their bounds.
pub(super) fn bounded_by(generics: &Generics, traits: &[&str]) -> Vec<Ident> {
    let is_wanted = |bound| is_trait(bound, traits);
    let is_in_clause = |name: &Ident| {
        generics.where_clause.iter().flat_map(|it| &it.predicates).any(|predicate| {
            let WherePredicate::Type(predicate) = predicate else { return false };
            matches!(&predicate.bounded_ty, Type::Path(it) if it.path.is_ident(name))
                && predicate.bounds.iter().any(is_wanted)
        })
    };
    let found = (generics.type_params())
        .filter(|param| param.bounds.iter().any(is_wanted) || is_in_clause(&param.ident));
    found.map(|param| param.ident.clone()).collect()
}

pub(super) fn is_trait(bound: &TypeParamBound, names: &[&str]) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    bound.path.segments.last().is_some_and(|it| names.iter().any(|name| it.ident == name))
}

/// Whether `ty` names any of the type parameters.
pub(crate) fn is_generic(ty: &Type, generics: &Generics) -> bool {
    fn mentions(tokens: TokenStream, generics: &Generics) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => generics.type_params().any(|param| param.ident == ident),
            TokenTree::Group(group) => mentions(group.stream(), generics),
            _ => false,
        })
    }
    mentions(ty.to_token_stream(), generics)
}
