//! A tree for editing PTX, which prints every statement that was not edited exactly as it was read.
//!
//! A [`Tree`] is a list of [`Node`]s, and functions and braces hold lists of their own. Each node has
//! its text, the comments and white space before it, and a [`Kind`] that says what it means. Inline
//! assembly can use grammar that this crate lacks. Such an operand becomes [`Operand::Opaque`] and
//! such a statement becomes [`Kind::Opaque`], and an editor must assume the worst of both.
//!
//! ```
//! use warpsmith_ptx::tree::{Node, Tree};
//!
//! let mut tree = Tree::parse(".func f() { /* Kept. */ @p exit; }")?;
//! for function in tree.definitions_mut() {
//!     function.rewrite(|exit, _| Some(vec![Node::from(exit.beside("ret", &[], []))]));
//! }
//! assert_eq!(tree.to_string(), ".func f() { /* Kept. */ @p ret; }");
//! # Ok::<(), warpsmith_ptx::Error>(())
//! ```
//!
//! [`Operand::Opaque`]: crate::Operand::Opaque

mod build;
mod edit;
mod names;
mod opaque;
mod parse;
mod scope;
mod walk;

use std::borrow::Cow;

pub use build::quote;
pub use scope::Scope;

use crate::{Function, Instruction, Position, Variable, Version};

/// A whole module, or the contents of a pair of braces. Printing it gives its text.
#[derive(Clone, Debug)]
pub struct Tree<'a> {
    /// Its statements, in order.
    pub nodes: Vec<Node<'a>>,
    /// The comments and white space after the last statement, and then any closing brace.
    end: Cow<'a, str>,
}

/// One statement. Its text and its kind change together, so they always agree.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    /// The comments and white space between the previous statement and this one.
    pub before: Cow<'a, str>,
    text: Cow<'a, str>,
    kind: Kind<'a>,
}

/// What a statement means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Kind<'a> {
    /// An instruction.
    Instruction(Instruction<'a>),
    /// A declaration of variables, registers or a call's parameters.
    Variables(Vec<Variable<'a>>),
    /// A kernel or a function that has a body.
    Definition(Box<Definition<'a>>),
    /// `{ … }` inside a function: a scope for registers and labels.
    Block(Box<Tree<'a>>),
    /// A label that code can branch to.
    Label(&'a str),
    /// `.version`.
    Version(Version),
    /// `.target`.
    Target,
    /// `.address_size`.
    AddressSize,
    /// `.file`: an index, and the bytes of a path.
    File(u32, Vec<u8>),
    /// `.loc`.
    Loc(Loc<'a>),
    /// `.section`, which holds debug information.
    Section(Box<Section<'a>>),
    /// A statement that is understood and touches no register: a `.pragma`, a function's
    /// declaration, a call's prototype, or a list of targets.
    Other,
    /// A statement that is not understood. It may read, write or declare any name in its text.
    Opaque,
}

/// A kernel or a function that has a body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition<'a> {
    /// Its header, unless that is not understood. The header's own `body` is `None`.
    pub header: Option<Function<'a>>,
    /// Its statements.
    pub body: Tree<'a>,
}

/// The source of the instructions that follow a `.loc`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loc<'a> {
    /// Where they are written.
    pub position: Position,
    /// If they were inlined, where their function's name is stored: a label in the `.debug_str`
    /// section or else `.debug_str` itself, and an offset from there.
    pub function_name: Option<(&'a str, i64)>,
    /// If they were inlined, where the call is written.
    pub inlined_at: Option<Position>,
}

/// `.section .name { … }`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its name, without the dot.
    pub name: &'a str,
    /// The labels that it defines.
    pub labels: Vec<&'a str>,
    /// Whether it has neither labels nor data.
    pub is_empty: bool,
}
