//! Consumes an instruction's modifiers. A modifier that no decoder consumes makes the instruction
//! an error.

use super::{Decoded, Decoder};
use warpsmith_ptx::Type;

impl<'a> Decoder<'a, '_> {
    /// Consumes the first modifier for which `pick` returns a value.
    pub(crate) fn modifier<T>(&mut self, pick: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (index, picked) = modifiers.find_map(|(index, word)| Some((index, pick(word)?)))?;
        self.modifiers.remove(index);
        Some(picked)
    }

    pub(crate) fn one_of(&mut self, words: &[&'static str]) -> Option<&'static str> {
        self.modifier(|found| words.iter().copied().find(|&word| word == found))
    }

    pub(crate) fn flag(&mut self, word: &'static str) -> bool {
        self.one_of(&[word]).is_some()
    }

    pub(crate) fn required(&mut self, words: &[&'static str]) -> Decoded<&'static str> {
        self.one_of(words).ok_or_else(|| format!("expected one of .{}", words.join(", .")))
    }

    /// Whether a modifier is there, without taking it.
    pub(crate) fn has(&self, word: &str) -> bool {
        self.modifiers.contains(&word)
    }

    /// The next type among the modifiers, without taking it.
    pub(crate) fn peek_type(&self) -> Option<Type> {
        self.modifiers.iter().find_map(|word| Type::from_name(word))
    }

    /// Takes the next type, which must be one of `allowed`.
    pub(crate) fn ty(&mut self, allowed: &[Type]) -> Decoded<Type> {
        self.modifier(Type::from_name).filter(|ty| allowed.contains(ty)).ok_or_else(|| {
            let names: Vec<_> = allowed.iter().map(|ty| ty.name()).collect();
            format!("expected a type among .{}", names.join(", ."))
        })
    }

    /// Takes `.v2`, `.v4` or `.v8`; 1 if there is none.
    pub(crate) fn vector_length(&mut self) -> usize {
        match self.one_of(&["v2", "v4", "v8"]) {
            None => 1,
            Some("v2") => 2,
            Some("v4") => 4,
            Some(_) => 8,
        }
    }
}
