//! Finds the type parameters of a kernel that stand for closures.

use proc_macro2::Ident;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{FnArg, Signature, Type, TypeParamBound, WherePredicate, parse_quote};

/// Gives each `impl Fn(…)` parameter a type parameter, after the others. Returns the names of all type
/// parameters that have such a bound.
pub(super) fn name_all(signature: &mut Signature) -> Vec<Ident> {
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        if let FnArg::Typed(input) = input
            && let Type::ImplTrait(written) = &*input.ty
            && written.bounds.iter().any(is_callable)
        {
            let name = format_ident!("Closure{index}", span = written.span());
            let bounds = &written.bounds;
            signature.generics.params.push(parse_quote!(#name: #bounds));
            input.ty = parse_quote!(#name);
        }
    }
    let generics = &signature.generics;
    let is_in_clause = |name: &Ident| {
        generics.where_clause.iter().flat_map(|it| &it.predicates).any(|predicate| {
            let WherePredicate::Type(predicate) = predicate else { return false };
            matches!(&predicate.bounded_ty, Type::Path(it) if it.path.is_ident(name))
                && predicate.bounds.iter().any(is_callable)
        })
    };
    let closures = (generics.type_params())
        .filter(|param| param.bounds.iter().any(is_callable) || is_in_clause(&param.ident));
    closures.map(|param| param.ident.clone()).collect()
}

fn is_callable(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    let last = bound.path.segments.last();
    last.is_some_and(|it| ["Fn", "FnMut", "FnOnce"].iter().any(|name| it.ident == name))
}
