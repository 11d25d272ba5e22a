//! Makes new statements.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Kind, Node, Tree};
use crate::{Instruction, Operand, Space, Type, Variable, Version};

impl<'a> Instruction<'a> {
    /// A new instruction that runs whenever this one does, because it has the same guard.
    pub fn beside(
        &self,
        opcode: &'a str,
        modifiers: &[&'a str],
        operands: impl Into<Vec<Operand<'a>>>,
    ) -> Self {
        let (modifiers, operands) = (modifiers.to_vec(), operands.into());
        Self { guard: self.guard.clone(), opcode, modifiers, operands, line: self.line }
    }
}

impl<'a> From<Instruction<'a>> for Node<'a> {
    fn from(instruction: Instruction<'a>) -> Self {
        Self::new(instruction.to_string(), Kind::Instruction(instruction))
    }
}

impl<'a> Node<'a> {
    /// A statement of a function, on a line of its own.
    fn new(text: impl Into<Cow<'a, str>>, kind: Kind<'a>) -> Self {
        Self { before: "\n\t".into(), text: text.into(), kind }
    }

    /// Text that is printed as it is.
    pub fn opaque(text: String) -> Self {
        Self::new(text, Kind::Opaque)
    }

    /// A `.version` directive.
    pub fn version(version: Version) -> Self {
        Self::new(format!(".version {version}"), Kind::Version(version))
    }

    /// A `.file` directive.
    pub fn file(index: u32, path: Vec<u8>) -> Self {
        Self::new(format!(".file\t{index} {}", quote(&path)), Kind::File(index, path))
    }

    /// A block on one line, which declares `register` and then runs `statements`.
    pub fn block(ty: Type, register: &'a str, statements: Vec<Self>) -> Self {
        let variable = Variable {
            name: register,
            space: Space::Reg,
            ty,
            vector: 1,
            align: None,
            dimensions: Vec::new(),
            range: None,
            external: false,
            initializer: None,
            line: 0,
        };
        let text = format!(".reg .{} {register};", ty.name());
        let declaration = Self::new(text, Kind::Variables(vec![variable]));
        let nodes = [declaration].into_iter().chain(statements);
        let nodes = nodes.map(|node| Self { before: " ".into(), ..node }).collect();
        Self::new("{", Kind::Block(Box::new(Tree { nodes, end: " }".into() })))
    }
}

impl Tree<'_> {
    pub(super) fn empty() -> Self {
        Self { nodes: Vec::new(), end: Cow::Borrowed("") }
    }
}

/// `bytes` as a string of PTX, with its quotes.
pub fn quote(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        // `ptxas` ends a string at any quote, even after a backslash, but it reads octal escapes.
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.push(char::from(byte)),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text + "\""
}
