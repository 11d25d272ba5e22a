//! The arguments of `asm!`, in the syntax of `core::arch::asm!`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Token, parenthesized};

use super::refuse;

pub(crate) enum Parsed {
    Ptx(Assembly),
    /// It names a register of the host's CPU, so it is the host's own assembly.
    Native(TokenStream),
}

pub(crate) struct Assembly {
    /// The device crate, as `$crate` names it.
    pub(crate) root: TokenTree,
    pub(crate) lines: Vec<Expr>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) options: Vec<Ident>,
}

#[derive(Default)]
pub(crate) struct Operand {
    pub(crate) name: String,
    /// The width of its register. It is 0 for a constant, and for a register that PTX lacks.
    pub(crate) bits: u32,
    pub(crate) constant: Option<Expr>,
    pub(crate) input: Option<Expr>,
    /// Where the result goes, which may be `_`.
    pub(crate) output: Option<Expr>,
    pub(crate) is_late: bool,
}

pub(crate) fn parse(input: TokenStream) -> syn::Result<Parsed> {
    Parser::parse2(assembly, input)
}

fn assembly(input: ParseStream<'_>) -> syn::Result<Parsed> {
    let root = input.parse()?;
    input.parse::<Token![,]>()?;
    let written = input.fork().parse()?;
    let (mut lines, mut operands, mut options) = (Vec::new(), Vec::new(), Vec::new());
    while !input.is_empty() {
        if !input.peek(Ident::peek_any) || input.peek2(Token![!]) || input.peek2(Token![::]) {
            lines.push(input.parse()?);
        } else if input.fork().call(Ident::parse_any)? == "options" {
            let list;
            input.parse::<Ident>()?;
            parenthesized!(list in input);
            options.extend(list.parse_terminated(Ident::parse, Token![,])?);
        } else {
            let operand = operand(input)?;
            if operand.bits == 0 && operand.constant.is_none() {
                input.parse::<TokenStream>()?;
                return Ok(Parsed::Native(written));
            }
            operands.push(operand);
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    let known = ["pure", "nomem", "readonly", "noreturn", "nostack", "preserves_flags", "raw"];
    match options.iter().find(|option| known.iter().all(|name| option != name)) {
        Some(option) => refuse(option, &format!("PTX has only the options {}", known.join(", "))),
        None => Ok(Parsed::Ptx(Assembly { root, lines, operands, options })),
    }
}

fn operand(input: ParseStream<'_>) -> syn::Result<Operand> {
    let mut operand = Operand::default();
    if input.peek2(Token![=]) {
        operand.name = input.call(Ident::parse_any)?.unraw().to_string();
        input.parse::<Token![=]>()?;
    }
    let word = input.call(Ident::parse_any)?;
    let direction = word.to_string();
    match direction.as_str() {
        "const" => return Ok(Operand { constant: Some(input.parse()?), ..operand }),
        "in" | "out" | "lateout" | "inout" | "inlateout" => {}
        _ => {
            let message = "this operand works only in a kernel crate, under `#[cfg(target_arch = \"nvptx64\")]`";
            return refuse(word, message);
        }
    }
    let class;
    parenthesized!(class in input);
    operand.bits = match class.parse::<TokenStream>()?.to_string().as_str() {
        "reg16" => 16,
        "reg32" => 32,
        "reg64" => 64,
        _ => 0,
    };
    let value: Expr = input.parse()?;
    let other = input.parse::<Option<Token![=>]>>()?.map(|_| input.parse()).transpose()?;
    operand.is_late = direction.contains("late");
    operand.input = direction.starts_with("in").then(|| value.clone());
    operand.output = direction.ends_with("out").then(|| other.unwrap_or(value));
    Ok(operand)
}
