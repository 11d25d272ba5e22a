//! On the host, `asm!` becomes a call with a description, of which the compiler makes the assembly.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Expr;

use crate::parse::assembly::{Assembly, Operand, Parsed};

pub(crate) fn generate(parsed: Parsed) -> TokenStream {
    let Assembly { root, lines, operands, options } = match parsed {
        Parsed::Ptx(assembly) => assembly,
        Parsed::Native(tokens) => return quote!(::core::arch::asm!(#tokens)),
    };
    let has = |name| options.iter().any(|option| option == name);
    let [is_pure, uses_no_memory, is_raw] = ["pure", "nomem", "raw"].map(has);
    let descriptions = operands.iter().map(|operand| {
        let Operand { name, bits, is_late, .. } = operand;
        let value = operand.constant.as_ref().map_or(quote!(0), |it| quote!((#it) as i128));
        let (is_input, is_output) = (operand.input.is_some(), operand.output.is_some());
        quote!(#root::abi::AssemblyOperand {
            name: #name, value: #value, bits: #bits, is_input: #is_input, is_output: #is_output, is_late: #is_late,
        })
    });
    let registers = Ident::new("registers", Span::mixed_site());
    let inputs = operands.iter().map(|Operand { bits, input, .. }| match input {
        Some(input) => quote!(#root::abi::assembly::Input::<#bits>::into_register(#input)),
        None => quote!(0),
    });
    let outputs = operands.iter().enumerate().filter_map(|(index, Operand { bits, output, .. })| {
        let place = output.as_ref().filter(|it| !matches!(it, Expr::Infer(_)))?;
        Some(quote!(#place = #root::abi::assembly::Output::<#bits>::from_register(#registers[#index]);))
    });
    let (count, (first, rest)) = (operands.len(), lines.split_at(lines.len().min(1)));
    let end = has("noreturn").then(|| quote!(::core::hint::unreachable_unchecked()));
    quote! {{
        let mut #registers: [u64; #count] = [#(#inputs),*];
        #root::abi::assembly::run(
            const {
                &#root::abi::Assembly {
                    template: ::core::concat!(#(#first)* #(, "\n", #rest)*),
                    operands: &[#(#descriptions),*],
                    is_pure: #is_pure,
                    uses_no_memory: #uses_no_memory,
                    is_raw: #is_raw,
                }
            },
            (&raw mut #registers).cast(),
        );
        #(#outputs)*
        #end
    }}
}
