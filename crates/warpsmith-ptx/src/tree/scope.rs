//! Which declaration a name refers to, at some point in a function.

use super::{Kind, Node};
use crate::{Function, Operand, Space, Type, Variable};

/// What a function's body has declared so far in the blocks that are open, and the parameters that
/// the function takes or returns in registers.
#[derive(Debug)]
pub struct Scope<'a> {
    /// The innermost comes last.
    declarations: Vec<Declaration<'a>>,
}

#[derive(Debug)]
enum Declaration<'a> {
    Known(Variable<'a>),
    /// A name in an opaque directive, which may hide an outer name or a range of them.
    Unknown(String),
}

impl<'a> Scope<'a> {
    /// The declaration of `name`. `None` if there is none here, or if it may be in an opaque directive.
    pub fn variable(&self, name: &str) -> Option<&Variable<'a>> {
        for declaration in self.declarations.iter().rev() {
            match declaration {
                Declaration::Known(variable) if declares(variable, name) => return Some(variable),
                Declaration::Unknown(stem) if name == stem || number(name, stem).is_some() => break,
                _ => {}
            }
        }
        None
    }

    /// The declared type of `operand`, if it is a register that holds one value.
    pub fn register_type(&self, operand: &Operand<'_>) -> Option<Type> {
        let Operand::Name(name) = operand else { return None };
        let variable = self.variable(name)?;
        (variable.space == Space::Reg && variable.vector == 1).then_some(variable.ty)
    }

    pub(super) fn of(header: Option<&Function<'a>>) -> Self {
        let parameters = header.into_iter().flat_map(|it| it.results.iter().chain(&it.params));
        let registers = parameters.filter(|parameter| parameter.space == Space::Reg);
        Self { declarations: registers.cloned().map(Declaration::Known).collect() }
    }

    pub(super) fn declare(&mut self, node: &Node<'a>) {
        match node.kind() {
            Kind::Variables(variables) => {
                self.declarations.extend(variables.iter().cloned().map(Declaration::Known));
            }
            Kind::Opaque if node.text().starts_with('.') => {
                let names = node.names().map(str::to_owned);
                self.declarations.extend(names.map(Declaration::Unknown));
            }
            _ => {}
        }
    }

    /// Opens a block. Giving the result to [`Self::leave`] forgets what the block has declared.
    pub(super) fn enter(&self) -> usize {
        self.declarations.len()
    }

    pub(super) fn leave(&mut self, outer: usize) {
        self.declarations.truncate(outer);
    }
}

/// Whether `variable` is `name`, or is a range such as `%r<4>` that includes it.
fn declares(variable: &Variable<'_>, name: &str) -> bool {
    match variable.range {
        Some(count) => number(name, variable.name).is_some_and(|number| number < count),
        None => variable.name == name,
    }
}

/// The number that follows `stem` in `name`.
fn number(name: &str, stem: &str) -> Option<u32> {
    name.strip_prefix(stem)?.parse().ok()
}
