//! Variables, and the fields and elements inside them.

use super::Generator;
use super::types::{Definition, Type};

#[derive(Clone)]
pub(crate) struct Variable {
    /// Its name, behind a `*` if it is a reference.
    pub(crate) path: String,
    pub(crate) ty: Type,
    pub(crate) mutable: bool,
}

/// A variable or a part of one. A `?N` in its path stands for an index below N.
#[derive(Clone)]
pub(crate) struct Place {
    /// The variable's index in the scope.
    pub(crate) root: usize,
    path: String,
    pub(crate) ty: Type,
    pub(crate) mutable: bool,
    /// It is not inside a packed struct, so it can be borrowed.
    pub(crate) aligned: bool,
}

impl Generator {
    pub(crate) fn declare(&mut self, ty: Type, mutable: bool) -> String {
        let name = self.name("v");
        self.scope.push(Variable { path: name.clone(), ty, mutable });
        name
    }

    pub(crate) fn declare_reference(&mut self, ty: Type, mutable: bool) -> String {
        let name = self.name("r");
        self.scope.push(Variable { path: format!("(*{name})"), ty, mutable });
        name
    }

    pub(crate) fn variables(&self) -> Vec<String> {
        self.scope.iter().map(|variable| variable.path.clone()).collect()
    }

    /// Picks a variable that has a suitable part, and then one of those parts.
    pub(crate) fn place(&mut self, suits: impl Fn(&Self, &Place) -> bool) -> Option<Place> {
        let mut choices = Vec::new();
        for (root, Variable { path, ty, mutable }) in self.scope.iter().cloned().enumerate() {
            let mut parts = Vec::new();
            self.collect(Place { root, path, ty, mutable, aligned: true }, &mut parts);
            parts.retain(|part| suits(self, part));
            choices.extend((!parts.is_empty()).then_some(parts));
        }
        let parts = self.rng.choice(choices)?;
        self.rng.choice(parts)
    }

    fn collect(&self, place: Place, all: &mut Vec<Place>) {
        let (fields, packed) = match &place.ty {
            Type::Array(element, len) => {
                let (path, ty) = (format!("{}[?{len}]", place.path), (**element).clone());
                self.collect(Place { path, ty, ..place }, all);
                (&[][..], false)
            }
            Type::Tuple(fields) => (&fields[..], false),
            Type::Defined(index) => match &self.definitions[*index] {
                Definition::Struct { fields, packed } => (&fields[..], *packed),
                Definition::Enum { .. } => (&[][..], false),
            },
            _ => (&[][..], false),
        };
        for (index, ty) in fields.iter().cloned().enumerate() {
            let (path, aligned) = (format!("{}.{index}", place.path), place.aligned && !packed);
            self.collect(Place { path, ty, aligned, ..place }, all);
        }
        all.push(place);
    }

    /// The place as an expression, with its indices chosen.
    pub(crate) fn spell(&mut self, place: &Place) -> String {
        let mut pieces = place.path.split('?');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (digit, rest) = piece.split_at(1);
            let len: usize = digit.parse().expect("an array's length is one digit");
            let integer = |_: &Self, place: &Place| {
                matches!(place.ty, Type::Integer { .. }) && !place.path.contains('?')
            };
            text += &match self.place(integer).filter(|_| !self.one_in(4)) {
                Some(index) => {
                    let overrun = usize::from(self.may_panic && self.one_in(16));
                    format!("{} as usize % {}", index.path, len + overrun)
                }
                None => self.rng.usize(..len).to_string(),
            };
            text += rest;
        }
        text
    }
}
