//! The macro behind `warpsmith::compile_kernels!`. This crate's interface is internal to Warpsmith.

use proc_macro::{Delimiter, Group, Literal, TokenStream, TokenTree};
use warpsmith_build::internal::single_source::{self, Outcome};

/// Compiles the kernels of the crate that rustc is building, for the architecture that the input may name.
/// Expands to a `Result<&str, Option<&str>>`: the PTX, or perhaps why there is none.
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    let arch = input.to_string();
    let arch = Some(arch.trim_matches('"')).filter(|arch| !arch.is_empty());
    let (code, text) = match single_source::compile(arch) {
        Outcome::Ptx(ptx) => ("::core::result::Result::Ok", ptx),
        Outcome::Skipped(why) => {
            return code(&format!("::core::result::Result::Err(::core::option::Option::{why:?})"));
        }
        Outcome::Explained => std::process::exit(1),
        Outcome::Refused(message) => ("::core::compile_error!", message),
        // rustc evaluates a generic constant only when it generates code. So this error shows only if
        // the crate has none of its own, which would be the cause.
        Outcome::NoBitcode(message) => {
            return code(&format!(
                "{{
                    fn fail<T>() {{ const {{ ::core::panic!(\"{{}}\", {}) }} }}
                    #[used]
                    static FAILURE: fn() = fail::<()>;
                    ::core::result::Result::Err(::core::option::Option::None)
                }}",
                Literal::string(&message)
            ));
        }
    };
    let argument =
        Group::new(Delimiter::Parenthesis, TokenTree::from(Literal::string(&text)).into());
    self::code(code).into_iter().chain([argument.into()]).collect()
}

fn code(text: &str) -> TokenStream {
    text.parse().expect("this file's own code")
}
