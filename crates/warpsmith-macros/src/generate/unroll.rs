//! A loop to unroll starts with a call that the compiler looks for.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprForLoop, ExprLoop, ExprWhile, parse_quote};

use super::Root;
use crate::parse::unroll::Unroll;

pub(crate) fn generate(root: Root, Unroll { count, mut target }: Unroll) -> TokenStream {
    let count = count.map_or(quote!(0), |count| {
        quote!(const {
            let count: usize = #count;
            ::core::assert!(1 <= count && count <= 1024, "a loop can be unrolled from 1 to 1024 times");
            count
        })
    });
    if let Expr::ForLoop(ExprForLoop { body, .. })
    | Expr::While(ExprWhile { body, .. })
    | Expr::Loop(ExprLoop { body, .. }) = &mut target
    {
        body.stmts.insert(0, parse_quote!(#root::abi::unroll(#count);));
    }
    target.into_token_stream()
}
