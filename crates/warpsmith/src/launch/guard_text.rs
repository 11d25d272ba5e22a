//! Writes the steps of a guard in the names of its kernel's parameters.

use std::collections::BTreeSet;

use warpsmith_device::abi::Kind;
use warpsmith_manifest::{self as manifest, Op, Step};

/// Writes a guard's steps as Rust would.
pub(super) struct Text<'a> {
    pub(super) steps: &'a [Step],
    pub(super) params: &'a [manifest::Param],
}

impl Text<'_> {
    pub(super) fn step(&self, index: usize, depth: u32) -> String {
        let axis = |axis: usize| ["x", "y", "z"].get(axis).unwrap_or(&"?");
        let (op, left, right) = match self.steps.get(index).filter(|_| depth > 0) {
            Some(Step::Number(number)) => return number.to_string(),
            Some(&(Step::Param(index) | Step::Size(index))) => return self.param(index),
            Some(&Step::Field { param, offset, .. }) => return self.field(param, offset as u64),
            Some(&Step::Grid(index)) => return format!("grid.{}", axis(index)),
            Some(&Step::Block(index)) => return format!("block.{}", axis(index)),
            Some(&Step::Op(op, left, right)) => (op, left, right),
            None => return "…".to_owned(),
        };
        let operand = |index: usize, binds: u8| match self.steps.get(index) {
            Some(&Step::Op(inner, ..)) if symbol(inner).is_some_and(|it| it.1 < binds) => {
                format!("({})", self.step(index, depth - 1))
            }
            _ => self.step(index, depth - 1),
        };
        match symbol(op) {
            Some((symbol, binds)) => {
                let is_associative = matches!(op, Op::Add);
                format!(
                    "{} {symbol} {}",
                    operand(left, binds),
                    operand(right, binds + u8::from(!is_associative))
                )
            }
            None if op == Op::Bits => format!("bits({})", operand(left, 0)),
            None => format!(
                "{}({}, {})",
                format!("{op:?}").to_lowercase(),
                operand(left, 0),
                operand(right, 0)
            ),
        }
    }

    /// A list of the launch's numbers that a step depends on.
    pub(super) fn inputs(&self, last: usize) -> String {
        let (mut needed, mut names) = (BTreeSet::from([last]), BTreeSet::new());
        while let Some(index) = needed.pop_last() {
            match self.steps.get(index) {
                Some(&Step::Op(_, left, right)) => {
                    needed.extend([left, right].into_iter().filter(|&it| it < index))
                }
                Some(Step::Number(_)) | None => {}
                Some(_) => _ = names.insert(format!("`{}`", self.step(index, 1))),
            }
        }
        Vec::from_iter(names).join(", ")
    }

    /// The Rust parameter that a PTX parameter is a part of, and which part it is.
    fn owner(&self, mut index: usize) -> Option<(&manifest::Param, Kind, usize)> {
        for param in self.params {
            let kind = Kind::from_name(&param.kind)?;
            let count = kind.ptx_params(param.rank as usize, param.element.size as usize);
            match index.checked_sub(count) {
                Some(later) => index = later,
                None => return Some((param, kind, index)),
            }
        }
        None
    }

    pub(super) fn param(&self, index: usize) -> String {
        let Some((manifest::Param { name, rank, .. }, kind, part)) = self.owner(index) else {
            return format!("parameter {index}");
        };
        match (kind, part) {
            (Kind::DynamicShared, 0) => format!("{name}.offset"),
            (_, 0) => name.clone(),
            (Kind::View | Kind::DisjointView, _) if part <= *rank as usize => {
                format!("{name}.shape()[{}]", part - 1)
            }
            (Kind::View | Kind::DisjointView, _) => {
                format!("{name}.strides[{}]", part - 1 - *rank as usize)
            }
            (Kind::DisjointStrided, 2) => format!("{name}.stride"),
            _ => format!("{name}.len()"),
        }
    }

    fn field(&self, index: usize, mut offset: u64) -> String {
        let (mut path, mut fields) =
            (self.param(index), self.owner(index).map_or(&[][..], |it| &it.0.element.fields));
        while let Some(field) = fields
            .iter()
            .filter(|it| it.tag.is_none())
            .find(|it| offset.checked_sub(it.offset).is_some_and(|at| at < it.size))
        {
            (path, fields, offset) =
                (format!("{path}.{}", field.name), &field.fields, offset - field.offset);
        }
        if offset == 0 { path } else { format!("{path} at byte {offset}") }
    }
}

/// An operator, and how tightly it binds.
fn symbol(op: Op) -> Option<(&'static str, u8)> {
    Some(match op {
        Op::Shl => ("<<", 1),
        Op::Add => ("+", 2),
        Op::Sub | Op::Difference => ("-", 2),
        Op::Mul => ("*", 3),
        Op::Div => ("/", 3),
        Op::Rem => ("%", 3),
        _ => return None,
    })
}
