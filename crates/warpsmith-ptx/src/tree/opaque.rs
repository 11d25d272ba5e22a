//! Finds the end of an operand or a statement that the grammar lacks, so that it can be kept as text.

use super::parse::unclosed;
use super::{Definition, Kind, Tree};
use crate::cursor::Cursor;
use crate::lexer::Token;
use crate::{Operand, Result};

impl<'a> Cursor<'a> {
    /// An operand, which is opaque unless the grammar has all of it.
    pub(super) fn operand_or_opaque(&mut self) -> Result<Operand<'a>> {
        let restart = self.clone();
        if let (Ok(operand), Token::Punct(',' | ';')) = (self.operand(), self.token) {
            return Ok(operand);
        }
        *self = restart;
        let (start, mut open) = (self.start(), 0usize);
        loop {
            match self.token {
                Token::Punct(',' | ';') if open == 0 => {
                    return Ok(Operand::Opaque(self.since(start)));
                }
                Token::Punct('(' | '[' | '{') => open += 1,
                Token::Punct(')' | ']' | '}') if open > 0 => open -= 1,
                // A `.loc` is no part of an operand, so the whole statement is opaque.
                Token::Punct(')' | ']' | '}' | ';') | Token::Dotted("loc") | Token::End => {
                    return self.expected("an operand");
                }
                _ => {}
            }
            self.advance();
        }
    }

    /// Passes over a statement inside `depth` pairs of braces. If it is a function's header, this
    /// stops after the opening brace, so that the body is still parsed.
    pub(super) fn opaque_statement(&mut self, depth: usize) -> Result<Kind<'a>> {
        let (start, line) = (self.start(), self.line);
        // These have no semicolon, and nor has the preprocessor's `#line 3 "a.cu"`.
        if matches!(self.token, Token::Dotted("loc" | "file")) || self.spelling() == "#" {
            while self.line == line && self.token != Token::End {
                self.advance();
            }
            return Ok(Kind::Opaque);
        }
        let ends_with_brace = matches!(self.token, Token::Punct('{') | Token::Dotted("section"));
        let may_be_header = depth == 0 && self.token != Token::Dotted("section");
        let (mut open, mut has_initializer) = (0usize, false);
        loop {
            match self.token {
                Token::End if open > 0 => return Err(unclosed(self.line, self.since(start))),
                Token::End => return Ok(Kind::Opaque),
                Token::Punct('}') if open == 0 => return Ok(Kind::Opaque),
                Token::Punct('{') if may_be_header && !has_initializer => {
                    self.advance();
                    let definition = Definition { header: None, body: Tree::empty() };
                    return Ok(Kind::Definition(Box::new(definition)));
                }
                Token::Punct('{') => open += 1,
                Token::Punct('}') => open -= 1,
                Token::Punct('=') => has_initializer = true,
                _ => {}
            }
            let last = self.token;
            self.advance();
            let is_last = last == Token::Punct(';') || ends_with_brace && last == Token::Punct('}');
            if is_last && open == 0 {
                return Ok(Kind::Opaque);
            }
        }
    }
}
