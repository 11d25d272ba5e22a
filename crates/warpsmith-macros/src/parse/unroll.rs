//! The input of `unroll!`: perhaps a count, then a loop.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::refuse;

pub(crate) struct Unroll {
    pub(crate) count: Option<Expr>,
    /// A `for`, `while` or `loop`.
    pub(crate) target: Expr,
}

pub(crate) fn parse(input: TokenStream) -> syn::Result<Unroll> {
    let mut parts =
        Punctuated::<Expr, Token![,]>::parse_terminated.parse2(input.clone())?.into_iter().rev();
    match (parts.next(), parts.next(), parts.next()) {
        (Some(target @ (Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))), count, None) => {
            Ok(Unroll { count, target })
        }
        _ => refuse(
            input,
            "expected a loop, as in `unroll!(for k in 0..8 { … })` or `unroll!(4, for k in 0..n { … })`",
        ),
    }
}
