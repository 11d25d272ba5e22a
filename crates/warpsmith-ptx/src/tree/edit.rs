//! Changes a [`Tree`]. The comments between statements survive every change.

use std::borrow::Cow;
use std::mem::take;

use super::{Definition, Kind, Node, Scope, Tree};
use crate::cursor::Cursor;
use crate::lexer::Token;
use crate::{Instruction, Variable};

impl<'a> Definition<'a> {
    /// Replaces each instruction for which `rewrite` returns statements. Those are not visited.
    pub fn rewrite(
        &mut self,
        mut rewrite: impl FnMut(&Instruction<'a>, &Scope<'a>) -> Option<Vec<Node<'a>>>,
    ) {
        self.body.rewrite(&mut Scope::of(self.header.as_ref()), &mut rewrite);
    }
}

impl<'a> Tree<'a> {
    fn rewrite(
        &mut self,
        scope: &mut Scope<'a>,
        rewrite: &mut impl FnMut(&Instruction<'a>, &Scope<'a>) -> Option<Vec<Node<'a>>>,
    ) {
        let (outer, mut changes) = (scope.enter(), Vec::new());
        for (index, node) in self.nodes.iter_mut().enumerate() {
            match &mut node.kind {
                Kind::Instruction(instruction) => {
                    if let Some(nodes) = rewrite(instruction, scope) {
                        changes.push((index, nodes));
                    }
                }
                Kind::Block(inner) => inner.rewrite(scope, rewrite),
                _ => scope.declare(node),
            }
        }
        scope.leave(outer);
        if changes.is_empty() {
            return;
        }
        let mut changes = changes.into_iter().peekable();
        for (index, mut node) in take(&mut self.nodes).into_iter().enumerate() {
            let Some((_, nodes)) = changes.next_if(|change| change.0 == index) else {
                self.nodes.push(node);
                continue;
            };
            let mut nodes = nodes.into_iter();
            node.replace(nodes.next().unwrap_or_else(|| Node::opaque(String::new())));
            self.nodes.push(node);
            self.nodes.extend(nodes);
        }
    }

    /// Removes the statements for which `keep` is false. It does not look inside any of them.
    pub fn retain(&mut self, mut keep: impl FnMut(&Node<'a>) -> bool) {
        // What came before the statements that have just been removed.
        let mut left = String::new();
        let inherit = |left: &mut String, next: &mut Cow<'a, str>| {
            let left = take(left);
            // Mere white space is needed only to keep two statements apart.
            if !left.trim().is_empty() || !left.is_empty() && !next.starts_with('\n') {
                *next = (left + next).into();
            }
        };
        self.nodes.retain_mut(|node| {
            inherit(&mut left, &mut node.before);
            let is_kept = keep(node);
            if !is_kept {
                left = take(&mut node.before).into_owned();
            }
            is_kept
        });
        inherit(&mut left, &mut self.end);
    }

    /// Offers `respell` all of the text, piece by piece, and uses what it returns. The new spelling
    /// must mean the same as the old, since it is not parsed.
    pub fn respell(&mut self, respell: &impl Fn(&str) -> Option<String>) {
        let offer = |text: &mut Cow<'a, str>| {
            if let Some(new) = respell(text) {
                *text = new.into();
            }
        };
        for node in &mut self.nodes {
            offer(&mut node.before);
            offer(&mut node.text);
            if let Some(inner) = node.kind.inner_mut() {
                inner.respell(respell);
            }
        }
        offer(&mut self.end);
    }
}

impl Node<'_> {
    /// Puts `new` in this statement's place, after the same comments, and returns the old one.
    pub fn replace(&mut self, new: Self) -> Self {
        let before = take(&mut self.before);
        std::mem::replace(self, Self { before, ..new })
    }

    /// Removes each `.loc` that stands in the middle of this statement, which has made it opaque.
    pub fn remove_inner_locs(&mut self) {
        let Kind::Opaque = self.kind else { return };
        let (mut cursor, mut kept, mut copied) = (Cursor::new(&self.text), String::new(), 0);
        while cursor.token != Token::End {
            let start = cursor.start();
            if cursor.take(Some) == Some(Token::Dotted("loc")) && start > 0 && cursor.loc().is_ok()
            {
                kept += &self.text[copied..start];
                copied = cursor.consumed;
            }
        }
        self.text = (kept + &self.text[copied..]).into();
    }

    /// If this declares one variable, writes its initial value anew, in the form that `ptxas` reads.
    pub fn reprint_initializer(&mut self) {
        let Kind::Variables(variables) = &self.kind else { return };
        let [Variable { initializer: Some(value), .. }] = &variables[..] else { return };
        let mut cursor = Cursor::new(&self.text);
        while !matches!(cursor.take(Some), Some(Token::Punct('=') | Token::End)) {}
        self.text = format!("{} {value};", cursor.since(0)).into();
    }
}
