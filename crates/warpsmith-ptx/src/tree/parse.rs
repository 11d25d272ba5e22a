//! Reads text into a [`Tree`], with the same grammar as [`crate::parse`].

use super::{Definition, Kind, Node, Section, Tree};
use crate::cursor::Cursor;
use crate::lexer::Token;
use crate::{Error, MAX_NESTING, Result, Space, Statement};

impl<'a> Tree<'a> {
    /// Parses a module or a part of one. The only error is a brace that has no partner.
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut cursor = Cursor::unlimited(text);
        let nodes = cursor.nodes(0)?;
        if cursor.token != Token::End {
            return cursor.error("this `}` closes nothing");
        }
        Ok(Self { nodes, end: text[cursor.consumed..].into() })
    }
}

impl<'a> Cursor<'a> {
    /// The statements up to a closing brace or the end of the text, inside `depth` pairs of braces.
    fn nodes(&mut self, depth: usize) -> Result<Vec<Node<'a>>> {
        let mut nodes = Vec::new();
        while !matches!(self.token, Token::End | Token::Punct('}')) {
            let (before, start, restart) = (self.gap(), self.start(), self.clone());
            let mut kind = match self.known(depth) {
                Ok(kind) => kind,
                Err(_) => {
                    *self = restart;
                    self.opaque_statement(depth)?
                }
            };
            let text = self.since(start);
            if let Some(inner) = kind.inner_mut() {
                inner.nodes = self.nodes(depth + 1)?;
                let end = self.consumed;
                if !self.eat('}') {
                    return Err(unclosed(self.line, text));
                }
                inner.end = self.since(end).into();
            }
            nodes.push(Node { before: before.into(), text: text.into(), kind });
        }
        Ok(nodes)
    }

    /// A statement that the grammar has. One that holds others is read through its opening brace.
    fn known(&mut self, depth: usize) -> Result<Kind<'a>> {
        match self.token {
            Token::Dotted(_) => self.directive(depth),
            Token::Punct('{') if (1..MAX_NESTING).contains(&depth) => {
                self.advance();
                Ok(Kind::Block(Box::new(Tree::empty())))
            }
            _ => Ok(match self.label_or_instruction(Self::operand_or_opaque)? {
                Statement::Instruction(it) if it.modifiers.contains(&"loc") => Kind::Opaque,
                Statement::Instruction(instruction) => Kind::Instruction(instruction),
                Statement::Label(name, _) => Kind::Label(name),
                _ => Kind::Other,
            }),
        }
    }

    fn directive(&mut self, depth: usize) -> Result<Kind<'a>> {
        if self.eat_token(Token::Dotted("loc")) {
            return self.loc().map(Kind::Loc);
        }
        let external = self.linkage() == Some("extern");
        if let Some(space) = self.dotted(Space::from_name) {
            return self.variables(space, external).map(Kind::Variables);
        }
        if depth == 0
            && let Some(header) = self.function_header()?
        {
            if self.eat(';') {
                return Ok(Kind::Other);
            }
            self.expect('{')?;
            let definition = Definition { header: Some(header), body: Tree::empty() };
            return Ok(Kind::Definition(Box::new(definition)));
        }
        if self.pragma()? {
            return Ok(Kind::Other);
        }
        match self.dotted(Some) {
            Some("version") => self.version().map(Kind::Version),
            Some("target") => self.separated(Self::name).map(|_| Kind::Target),
            Some("address_size") => self.literal().map(|_| Kind::AddressSize),
            Some("file") => self.file().map(|(index, path)| Kind::File(index, path)),
            Some("section") => self.section().map(|section| Kind::Section(Box::new(section))),
            _ => self.expected("a directive"),
        }
    }

    fn section(&mut self) -> Result<Section<'a>> {
        let Some(name) = self.dotted(Some) else { return self.expected("a section's name") };
        self.expect('{')?;
        let (is_empty, mut labels) = (self.token == Token::Punct('}'), Vec::new());
        while !matches!(self.token, Token::End | Token::Punct('}')) {
            if let (Some(Token::Name(label)), Token::Punct(':')) = (self.take(Some), self.token) {
                labels.push(label);
            }
        }
        self.expect('}')?;
        Ok(Section { name, labels, is_empty })
    }
}

/// The error for a text that ends at `line`, inside braces that `opening` has opened.
pub(super) fn unclosed(line: u32, opening: &str) -> Error {
    let start = opening.lines().next().unwrap_or_default();
    Error { line, message: format!("the text ends before the `}}` that closes `{start:.100}`") }
}
