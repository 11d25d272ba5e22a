//! Finds the type parameters of a kernel that stand for closures.

use proc_macro2::Ident;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{FnArg, Signature, Type, parse_quote};

use super::generics::{bounded_by, is_trait};

const CALLABLE: &[&str] = &["Fn", "FnMut", "FnOnce", "PassedAsClosure"];

/// Gives each `impl Fn(…)` parameter a type parameter, after the others. Returns the names of all type
/// parameters that have such a bound.
pub(super) fn name_all(signature: &mut Signature) -> Vec<Ident> {
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        if let FnArg::Typed(input) = input
            && let Type::ImplTrait(written) = &*input.ty
            && written.bounds.iter().any(|bound| is_trait(bound, CALLABLE))
        {
            let name = format_ident!("Closure{index}", span = written.span());
            let bounds = &written.bounds;
            signature.generics.params.push(parse_quote!(#name: #bounds));
            input.ty = parse_quote!(#name);
        }
    }
    bounded_by(&signature.generics, CALLABLE)
}
