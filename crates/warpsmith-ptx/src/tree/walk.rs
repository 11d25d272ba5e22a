//! Reads a [`Tree`]: goes through its statements, and prints it.

use std::fmt;

use super::{Definition, Kind, Node, Scope, Tree};
use crate::requirements::requirements_in_pieces;
use crate::{Instruction, Target, Version};

impl<'a> Tree<'a> {
    /// Every statement, including those inside functions and blocks, in the order of the text.
    pub fn statements(&self) -> impl Iterator<Item = &Node<'a>> {
        let (mut current, mut outer) = (self.nodes.iter(), Vec::new());
        std::iter::from_fn(move || {
            loop {
                let Some(node) = current.next() else {
                    current = outer.pop()?;
                    continue;
                };
                if let Some(inner) = node.kind.inner() {
                    outer.push(std::mem::replace(&mut current, inner.nodes.iter()));
                }
                return Some(node);
            }
        })
    }

    /// Calls `visit` on every statement, in the same order as [`Self::statements`].
    pub fn for_each_mut(&mut self, visit: &mut impl FnMut(&mut Node<'a>)) {
        for node in &mut self.nodes {
            visit(node);
            if let Some(inner) = node.kind.inner_mut() {
                inner.for_each_mut(visit);
            }
        }
    }

    fn for_each_instruction(
        &self,
        scope: &mut Scope<'a>,
        visit: &mut impl FnMut(&Instruction<'a>, &Scope<'a>),
    ) {
        let outer = scope.enter();
        for node in &self.nodes {
            match &node.kind {
                Kind::Instruction(instruction) => visit(instruction, scope),
                Kind::Block(inner) => inner.for_each_instruction(scope, visit),
                _ => scope.declare(node),
            }
        }
        scope.leave(outer);
    }

    /// The kernels and functions that have bodies.
    pub fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Definition<'a>> {
        self.nodes.iter_mut().filter_map(|node| match &mut node.kind {
            Kind::Definition(definition) => Some(&mut **definition),
            _ => None,
        })
    }

    /// The latest version among the [`requirements`](crate::requirements()) of its statements in a
    /// module for `target`, if they have any.
    pub fn needed_version(&self, target: Target) -> Option<Version> {
        let pieces = self.statements().map(Node::text);
        requirements_in_pieces(pieces, target).map(|it| it.version).max()
    }
}

impl<'a> Definition<'a> {
    /// Calls `visit` on every instruction, with the declarations that the instruction sees.
    pub fn for_each_instruction(&self, mut visit: impl FnMut(&Instruction<'a>, &Scope<'a>)) {
        self.body.for_each_instruction(&mut Scope::of(self.header.as_ref()), &mut visit);
    }
}

impl<'a> Node<'a> {
    /// What it means.
    pub fn kind(&self) -> &Kind<'a> {
        &self.kind
    }

    /// How it is written. For a function or a block, this ends with the opening brace.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl<'a> Kind<'a> {
    /// The statements between its braces.
    fn inner(&self) -> Option<&Tree<'a>> {
        match self {
            Self::Definition(definition) => Some(&definition.body),
            Self::Block(inner) => Some(inner),
            _ => None,
        }
    }

    pub(super) fn inner_mut(&mut self) -> Option<&mut Tree<'a>> {
        match self {
            Self::Definition(definition) => Some(&mut definition.body),
            Self::Block(inner) => Some(inner),
            _ => None,
        }
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in &self.nodes {
            f.write_str(&node.before)?;
            f.write_str(&node.text)?;
            if let Some(inner) = node.kind.inner() {
                inner.fmt(f)?;
            }
        }
        f.write_str(&self.end)
    }
}
