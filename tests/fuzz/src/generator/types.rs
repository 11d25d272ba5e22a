//! Types, all of them `Copy`, and the structs and enums that a program defines.

use std::fmt::{self, Display, Write};

use fastrand::Rng;

use super::Generator;

#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    Bool,
    Integer {
        signed: bool,
        bits: u32,
    },
    Float {
        bits: u32,
    },
    Tuple(Vec<Type>),
    Array(Box<Type>, usize),
    Option(Box<Type>),
    /// An index into the program's definitions.
    Defined(usize),
}

#[derive(Clone)]
pub(crate) enum Definition {
    Struct { fields: Vec<Type>, packed: bool },
    Enum { variants: Vec<Vec<Type>> },
}

impl Type {
    pub(crate) const U32: Self = Self::Integer { signed: false, bits: 32 };
    pub(crate) const U64: Self = Self::Integer { signed: false, bits: 64 };

    pub(crate) fn any_number(rng: &mut Rng) -> Self {
        match rng.u8(..4) {
            0 => Self::Float { bits: 32 << rng.u8(..2) },
            _ => Self::Integer { signed: rng.bool(), bits: 8 << rng.u8(..5) },
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool | Self::Integer { .. } | Self::Float { .. })
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Integer { signed, bits } => {
                write!(f, "{}{bits}", if *signed { 'i' } else { 'u' })
            }
            Self::Float { bits } => write!(f, "f{bits}"),
            Self::Tuple(fields) => write!(f, "{}", tuple(fields)),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Option(value) => write!(f, "Option<{value}>"),
            Self::Defined(index) => write!(f, "T{index}"),
        }
    }
}

/// The items in parentheses, each with a comma after it.
pub(crate) fn tuple(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| format!("{item},")).collect();
    format!("({})", items.join(" "))
}

impl Generator {
    pub(crate) fn number_type(&mut self) -> Type {
        self.scalars[self.rng.usize(..self.scalars.len())].clone()
    }

    pub(crate) fn any_type(&mut self, depth: u8) -> Type {
        match self.rng.u8(..if depth == 0 { 7 } else { 14 }) {
            0 => Type::Bool,
            7 => Type::Tuple(self.fields(depth - 1)),
            8 | 9 => Type::Array(Box::new(self.any_type(depth - 1)), self.rng.usize(1..=5)),
            10 => Type::Option(Box::new(self.any_type(depth - 1))),
            11.. if !self.definitions.is_empty() => {
                Type::Defined(self.rng.usize(..self.definitions.len()))
            }
            _ => self.number_type(),
        }
    }

    fn fields(&mut self, depth: u8) -> Vec<Type> {
        (0..self.rng.u8(1..=3)).map(|_| self.any_type(depth)).collect()
    }

    pub(crate) fn define_type(&mut self) {
        let name = Type::Defined(self.definitions.len());
        let (definition, source, observe) = if self.rng.bool() {
            // A packed struct may not hold an over-aligned one.
            let packed = self.one_in(4);
            let fields = self.fields(u8::from(!packed));
            let reprs = if packed {
                ["C, packed", "packed(2)", "packed"]
            } else {
                ["Rust", "C", "align(32)"]
            };
            let source = format!("#[repr({})] struct {name}{};", self.pick(&reprs), tuple(&fields));
            let values = tuple((0..fields.len()).map(|index| format!("self.{index}")));
            (Definition::Struct { fields, packed }, source, format!("{values}.observe(o)"))
        } else {
            let mut variants = vec![self.fields(1)];
            for _ in 0..self.rng.u8(1..=3) {
                variants.push(if self.one_in(3) { Vec::new() } else { self.fields(0) });
            }
            let (mut source, mut arms) = (String::new(), String::new());
            for (index, fields) in variants.iter().enumerate() {
                let bound = tuple((0..fields.len()).map(|field| format!("x{field}")));
                let _ = write!(source, "V{index}{}, ", tuple(fields));
                let _ = write!(arms, "Self::V{index}{bound} => ({index}_u8, {bound}).observe(o), ");
            }
            let repr = self.pick(&["Rust", "Rust", "u8", "C"]);
            let source = format!("#[repr({repr})] enum {name} {{ {source}}}");
            (Definition::Enum { variants }, source, format!("match *self {{ {arms}}}"))
        };
        self.definitions.push(definition);
        let _ = writeln!(
            self.items,
            "#[derive(Clone, Copy)] {source}
impl Observe for {name} {{ fn observe(&self, o: &mut Output<'_>) {{ {observe} }} }}"
        );
    }

    /// The constructor and fields of each variant, if this is an enum.
    pub(crate) fn variants(&self, ty: &Type) -> Option<Vec<(String, Vec<Type>)>> {
        match ty {
            Type::Option(value) => {
                Some(vec![("Some".into(), vec![(**value).clone()]), ("None".into(), vec![])])
            }
            Type::Defined(index) => match &self.definitions[*index] {
                Definition::Enum { variants } => {
                    let name = |number| format!("{ty}::V{number}");
                    Some((0..).map(name).zip(variants.iter().cloned()).collect())
                }
                Definition::Struct { .. } => None,
            },
            _ => None,
        }
    }
}

/// A variant as an expression or a pattern.
pub(crate) fn variant(name: &str, fields: Vec<String>) -> String {
    if name == "None" { name.to_owned() } else { format!("{name}{}", tuple(fields)) }
}
