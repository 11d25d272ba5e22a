//! Writes instructions and initial values in the form that `ptxas` reads.

use std::fmt::{Display, Formatter, Result};

use crate::{Initializer, Instruction, Literal, Operand};

impl Display for Instruction<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if let Some(guard) = &self.guard {
            write!(f, "@{guard} ")?;
        }
        f.write_str(self.opcode)?;
        self.modifiers.iter().try_for_each(|modifier| write!(f, ".{modifier}"))?;
        let gap = if self.operands.is_empty() { "" } else { " \t" };
        write!(f, "{gap}{};", Commas(&self.operands))
    }
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Name(text) | Self::Opaque(text) => f.write_str(text),
            Self::Component(name, component) => write!(f, "{name}.{component}"),
            Self::Offset(name, offset) => write!(f, "{name}+{offset}"),
            Self::Not(name) => write!(f, "!{name}"),
            Self::Literal(literal) => literal.fmt(f),
            Self::Pair(pair) => write!(f, "{}|{}", pair[0], pair[1]),
            Self::Vector(items) => write!(f, "{{{}}}", Commas(items)),
            Self::List(items) => write!(f, "({})", Commas(items)),
            Self::Address(Some(base), offset) => write!(f, "[{base}{}]", Offset(*offset)),
            Self::Address(None, address) => write!(f, "[{address}]"),
            Self::Texture(texture, coordinates) => write!(f, "[{texture}, {coordinates}]"),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::F32(bits) => write!(f, "0f{bits:08X}"),
            Self::F64(bits) => write!(f, "0d{bits:016X}"),
        }
    }
}

impl Display for Initializer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match *self {
            Self::Literal(literal) => literal.fmt(f),
            Self::List(ref items) => write!(f, "{{{}}}", Commas(items)),
            Self::Address { symbol, offset, generic, byte: Some(byte) } => {
                let whole = Self::Address { symbol, offset, generic, byte: None };
                write!(f, "0xFF{}({whole})", "00".repeat(byte as usize))
            }
            Self::Address { symbol, offset, generic: true, .. } => {
                write!(f, "generic({symbol}){}", Offset(offset))
            }
            Self::Address { symbol, offset, .. } => write!(f, "{symbol}{}", Offset(offset)),
        }
    }
}

/// What is added to a name. `ptxas` only adds, so a negative offset is written as `+-8`.
struct Offset(i64);

impl Display for Offset {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.0 == 0 { Ok(()) } else { write!(f, "+{}", self.0) }
    }
}

/// Items with commas between them.
struct Commas<'a, T>(&'a [T]);

impl<T: Display> Display for Commas<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Some((first, rest)) = self.0.split_first() else { return Ok(()) };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|item| write!(f, ", {item}"))
    }
}
