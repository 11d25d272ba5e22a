//! Finds the statements at a module's top level, without parsing the bodies of its functions.
//!
//! This is for taking some functions out of a large module, where parsing all of it would cost more
//! than compiling the few that are wanted.
//!
//! ```
//! use warpsmith_ptx::outline::{Kind, Mention, mentions, outline};
//!
//! let text = ".version 8.0 .func f() { ret; } .entry k() { call f; }";
//! let items = outline(text)?;
//! assert_eq!((items[2].kind, items[2].name), (Kind::Entry, "k"));
//! assert!(mentions(&text[items[2].span.clone()]).any(|it| it == Mention::Callee("f")));
//! # Ok::<(), warpsmith_ptx::Error>(())
//! ```

use std::ops::Range;

use crate::cursor::Cursor;
use crate::lexer::{self, Token};
use crate::{Error, Result, Space};

/// One statement at the top level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item<'a> {
    /// What it is.
    pub kind: Kind,
    /// The name that it declares, which is empty for a [`Kind::Directive`].
    pub name: &'a str,
    /// Where its text is, a function's body included.
    pub span: Range<usize>,
}

/// What an [`Item`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A kernel.
    Entry,
    /// The declaration or the definition of a `.func`.
    Function,
    /// One variable in this space.
    Variable(Space),
    /// A statement that names no function or variable, such as `.target` or `.file`.
    Directive,
}

/// Lists the statements of a module. It is an error if one does not fit any [`Kind`], as an `.alias`
/// and a declaration of two variables do not.
pub fn outline(text: &str) -> Result<Vec<Item<'_>>> {
    let (mut items, mut start) = (Vec::new(), lexer::gap(text));
    while start < text.len() {
        let (kind, name, length) = item(&text[start..]).map_err(|error| {
            let lines_before = text[..start].matches('\n').count() as u32;
            Error { line: error.line + lines_before, ..error }
        })?;
        let end = start + length;
        items.push(Item { kind, name, span: start..end });
        start = end + lexer::gap(&text[end..]);
    }
    Ok(items)
}

/// The kind, name and length of the statement with which `text` starts.
fn item(text: &str) -> Result<(Kind, &str, usize)> {
    let mut cursor = Cursor::unlimited(text);
    let external = cursor.linkage() == Some("extern");
    if let Some(space) = cursor.dotted(Space::from_name) {
        return match &cursor.variables(space, external)?[..] {
            [variable] => Ok((Kind::Variable(space), variable.name, cursor.consumed)),
            _ => cursor.error("one statement declares several variables"),
        };
    }
    if let Some(header) = cursor.function_header()? {
        let end = if cursor.eat(';') { cursor.consumed } else { end_of_braces(text, &cursor)? };
        return Ok((if header.kernel { Kind::Entry } else { Kind::Function }, header.name, end));
    }
    match cursor.dotted(Some) {
        Some("version") => _ = cursor.version()?,
        Some("target") => _ = cursor.separated(Cursor::name)?,
        Some("address_size") => _ = cursor.literal()?,
        Some("file") => _ = cursor.file()?,
        // Any other section of debug information may hold the addresses of functions.
        Some("section") if cursor.eat_token(Token::Dotted("debug_str")) => {
            return Ok((Kind::Directive, "", end_of_braces(text, &cursor)?));
        }
        Some("section") if cursor.eat_token(Token::Dotted("debug_macinfo")) && cursor.eat('{') => {
            if !cursor.eat('}') {
                return cursor.expected("an empty section");
            }
        }
        _ => return cursor.error("this is no variable, function or plain directive"),
    }
    Ok((Kind::Directive, "", cursor.consumed))
}

/// The offset after the brace that closes the one at which `cursor` stands.
fn end_of_braces(text: &str, cursor: &Cursor<'_>) -> Result<usize> {
    if cursor.token != Token::Punct('{') {
        return cursor.expected("`{`");
    }
    let (bytes, mut at, mut open) = (text.as_bytes(), cursor.start(), 0usize);
    while at < bytes.len() {
        at += match bytes[at] {
            b'{' => {
                open += 1;
                1
            }
            b'}' if open == 1 => return Ok(at + 1),
            b'}' => {
                open -= 1;
                1
            }
            b'/' => lexer::gap(&text[at..]).max(1),
            b'"' => lexer::token(&text[at..]).1,
            _ => 1,
        };
    }
    cursor.error("this `{` is never closed")
}

/// A name in an item's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention<'a> {
    /// The target of a `call`: a function, or a register that holds the address of one.
    Callee(&'a str),
    /// Any other name. It may also be a register, a label, or an opcode that has no modifier.
    Other(&'a str),
}

/// Each name in `text`, in order. Comments, strings and modifiers have no names.
pub fn mentions(mut text: &str) -> impl Iterator<Item = Mention<'_>> {
    // The target of a call is its first name outside the parentheses that hold its results.
    let (mut awaits_callee, mut in_parentheses) = (false, false);
    std::iter::from_fn(move || {
        loop {
            text = &text[lexer::gap(text)..];
            let (token, length) = lexer::token(text);
            text = &text[length..];
            match token {
                Token::End => return None,
                Token::Punct(punct @ ('(' | ')')) => in_parentheses = punct == '(',
                Token::Punct(';') => awaits_callee = false,
                Token::Name(name) if awaits_callee && !in_parentheses => {
                    awaits_callee = false;
                    return Some(Mention::Callee(name));
                }
                Token::Name(name) => {
                    awaits_callee |= name == "call";
                    // An opcode such as `add.s32` may be spelt as a kernel or a variable is.
                    if !text.starts_with('.') {
                        return Some(Mention::Other(name));
                    }
                }
                _ => {}
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_comments_and_strings_end_no_function() {
        let function = ".func f() { { // }\n /* } */ .pragma \"}\"; } }";
        let text = format!(".target sm_75 {function} .global .b8 v[2] = {{1, 2}};");
        let items = outline(&text).unwrap();
        let found: Vec<_> = items.iter().map(|it| (it.name, &text[it.span.clone()])).collect();
        assert_eq!(
            found,
            [("", ".target sm_75"), ("f", function), ("v", ".global .b8 v[2] = {1, 2};")]
        );
    }

    #[test]
    fn what_has_no_kind_is_an_error_at_its_line() {
        for text in [".alias a, b;", ".global .u8 a, b;", ".func f() {", ".section .debug_info {}"]
        {
            assert_eq!(outline(&format!(".version 8.0\n{text}")).unwrap_err().line, 2, "{text}");
        }
    }

    #[test]
    fn a_callee_is_told_from_results_and_arguments() {
        let text = "call.uni (r), f, (a); mov.u64 %rd1, g; @p call %rd1, (a), prototype;";
        let callees: Vec<_> =
            mentions(text).filter(|it| matches!(it, Mention::Callee(_))).collect();
        assert_eq!(callees, [Mention::Callee("f"), Mention::Callee("%rd1")]);
    }
}
