//! Parses PTX text into a typed syntax tree.
//!
//! [`parse`] is for running PTX: it keeps what a module means, and refuses what it does not
//! understand. [`tree`] is for editing PTX: it reads the same grammar, but keeps every byte.
//!
//! The parser knows the grammar, not the instruction set: whoever reads the tree decides which
//! opcodes and modifiers exist. [`requirements`] says which version and target each of them needs.
//!
//! ```
//! let module = warpsmith_ptx::parse(
//!     ".version 8.0 .target sm_75 .address_size 64
//!      .visible .entry fill(.param .u64 out) { ret; }",
//! )?;
//! assert_eq!(module.functions[0].name, "fill");
//! assert_eq!(module.functions[0].params[0].ty, warpsmith_ptx::Type::U64);
//! # Ok::<(), warpsmith_ptx::Error>(())
//! ```

mod ast;
mod cursor;
mod declarations;
mod lexer;
pub mod outline;
mod print;
mod requirements;
mod statements;
pub mod tree;
mod types;

pub use ast::{
    Function, Initializer, Instruction, Literal, Module, Operand, Position, Statement, Variable,
};
pub use requirements::{Requirement, Target, Version, requirements};
pub use types::{Space, Type};

/// The longest text that [`parse`] accepts, in bytes.
pub const MAX_BYTES: usize = 64 << 20;

/// The most items that [`parse`] accepts, which bounds the memory of the tree. An operand, a modifier
/// and an element of a list each count as one, and a statement or a declaration as eight.
pub const MAX_ITEMS: usize = 1 << 24;

/// The deepest nesting of scopes, initialiser lists and array dimensions that [`parse`] accepts.
pub const MAX_NESTING: usize = 64;

/// Why a text is not PTX.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct Error {
    /// The line of the text, from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

type Result<T> = std::result::Result<T, Error>;

/// Parses a whole PTX module.
pub fn parse(text: &str) -> Result<Module<'_>> {
    cursor(text)?.module()
}

/// Parses the statements of a function's body, given without its braces.
pub fn parse_statements(text: &str) -> Result<Vec<Statement<'_>>> {
    cursor(text)?.statements(1, lexer::Token::End)
}

/// `text` without the byte order mark that some editors write. It is an error if the text is what
/// reading a UTF-16 or UTF-32 file as UTF-8 gives.
pub fn plain_text(text: &str) -> Result<&str> {
    // Their marks are not UTF-8, and become replacement characters. ASCII has zero bytes in both.
    if text.starts_with("\u{FFFD}\u{FFFD}") || text.bytes().take(2).any(|byte| byte == 0) {
        let message = "the PTX seems to be UTF-16 or UTF-32 text; save it as UTF-8".into();
        return Err(Error { line: 1, message });
    }
    Ok(text.trim_start_matches('\u{FEFF}'))
}

fn cursor(text: &str) -> Result<cursor::Cursor<'_>> {
    if text.len() > MAX_BYTES {
        let message = format!("{} bytes of PTX exceed the limit of {MAX_BYTES}", text.len());
        return Err(Error { line: 1, message });
    }
    plain_text(text).map(cursor::Cursor::new)
}
