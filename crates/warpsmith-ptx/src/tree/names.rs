//! The names in a statement or an operand, whether or not it is understood.

use super::Node;
use crate::Operand;
use crate::cursor::Cursor;
use crate::lexer::Token;

/// Each name in `text`, with its offset. Comments, strings and modifiers have no names.
fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    tokens(text).filter_map(|(at, token)| match token {
        Token::Name(name) => Some((at, name)),
        _ => None,
    })
}

fn tokens(text: &str) -> impl Iterator<Item = (usize, Token<'_>)> {
    let mut cursor = Cursor::new(text);
    std::iter::from_fn(move || Some((cursor.start(), cursor.take(Some)?)))
        .take_while(|(_, token)| *token != Token::End)
}

impl Node<'_> {
    /// Every name in its [text](Self::text), an opcode included.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        names(self.text()).map(|(_, name)| name)
    }

    /// Every word in its [text](Self::text) that follows a dot: its directives and modifiers.
    pub fn dotted_words(&self) -> impl Iterator<Item = &str> {
        tokens(self.text()).filter_map(|(_, token)| match token {
            Token::Dotted(word) => Some(word),
            _ => None,
        })
    }

    /// What a section has between its braces, with `suffix` after each name for which `is_renamed`
    /// holds.
    pub fn section_contents(&self, suffix: &str, is_renamed: impl Fn(&str) -> bool) -> String {
        let opening = tokens(self.text()).find(|(_, token)| *token == Token::Punct('{'));
        let inside = opening.and_then(|(at, _)| self.text()[at + 1..].strip_suffix('}'));
        let (inside, mut contents, mut copied) = (inside.unwrap_or_default(), String::new(), 0);
        for (at, name) in names(inside).filter(|(_, name)| is_renamed(name)) {
            contents.extend([&inside[copied..at], name, suffix]);
            copied = at + name.len();
        }
        contents + &inside[copied..]
    }
}

impl<'a> Operand<'a> {
    /// Adds the names of its registers, variables and labels to `found`.
    pub fn collect_names(&self, found: &mut Vec<&'a str>) {
        match self {
            Self::Name(name)
            | Self::Component(name, _)
            | Self::Offset(name, _)
            | Self::Not(name)
            | Self::Address(Some(name), _) => found.push(name),
            Self::Literal(_) | Self::Address(None, _) => {}
            Self::Pair(pair) => pair.iter().for_each(|item| item.collect_names(found)),
            Self::Vector(items) | Self::List(items) => {
                items.iter().for_each(|item| item.collect_names(found));
            }
            Self::Texture(texture, coordinates) => {
                found.push(texture);
                coordinates.collect_names(found);
            }
            Self::Opaque(text) => found.extend(names(text).map(|(_, name)| name)),
        }
    }
}
