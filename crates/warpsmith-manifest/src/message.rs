//! Panic messages, which the host formats so that kernels need not carry `core::fmt`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::record::{self, SLOT};

/// A format string, taken apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message(pub Vec<Piece>);

/// A part of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    /// Literal text.
    Text(String),
    /// A value from the panic record.
    Operand(Operand),
}

/// A placeholder, with the options of Rust's format syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Operand {
    /// Which of the record's operands holds the value.
    pub slot: usize,
    /// The value's type.
    pub scalar: Scalar,
    /// The formatting trait.
    pub style: Style,
    /// The `+` flag.
    pub plus: bool,
    /// The `#` flag.
    pub alternate: bool,
    /// The `0` flag.
    pub zero: bool,
    /// The fill character and one of `<`, `^` and `>`.
    pub align: Option<(char, char)>,
    /// The least width.
    pub width: Option<Count>,
    /// The precision.
    pub precision: Option<Count>,
}

/// A width or precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    /// Given in the format string.
    Fixed(u16),
    /// Held by this operand of the record.
    Slot(usize),
}

/// A type that a panic record can carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the Rust type of that name")]
pub enum Scalar {
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Bool,
    Char,
    #[default]
    Str,
}

/// A formatting trait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the `core::fmt` trait of that name")]
pub enum Style {
    #[default]
    Display,
    Debug,
    LowerHex,
    UpperHex,
    Binary,
    Octal,
    LowerExp,
    UpperExp,
}

impl Message {
    pub(crate) fn format(&self, slots: &[[u8; SLOT]]) -> String {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Operand(operand) => operand.format(slots).unwrap_or_else(|| "{..}".to_owned()),
        });
        pieces.collect()
    }
}

/// Calls `Trait::fmt` for whichever of the listed traits `$style` names.
macro_rules! styled {
    ($value:expr, $style:expr, $f:expr; $($name:ident)*) => {
        match $style {
            $(Style::$name => fmt::$name::fmt(&$value, $f),)*
            _ => fmt::Display::fmt(&$value, $f),
        }
    };
}

impl Operand {
    fn format(&self, slots: &[[u8; SLOT]]) -> Option<String> {
        let count = |count: Option<Count>| match count? {
            Count::Fixed(count) => Some(usize::from(count)),
            Count::Slot(slot) => Some(usize::from(record::number(slots.get(slot)?) as u16)),
        };
        let slot = slots.get(self.slot)?;
        let value = fmt::from_fn(|f| self.write(slot, f));
        let (width, precision) = (count(self.width).unwrap_or(0), count(self.precision));

        // Flags cannot be chosen at run time, so each combination has its own format string.
        macro_rules! flagged {
            ($width:expr; $($plus:literal $alternate:literal $zero:literal $flags:literal,)*) => {
                match (self.plus, self.alternate, self.zero, precision) {$(
                    ($plus, $alternate, $zero, None) => format!(concat!("{:", $flags, "1$}"), value, $width),
                    ($plus, $alternate, $zero, Some(precision)) => {
                        format!(concat!("{:", $flags, "1$.2$}"), value, $width, precision)
                    }
                )*}
            };
        }
        let render = |width: usize| {
            flagged!(width;
                false false false "", false false true "0", false true false "#", false true true "#0",
                true false false "+", true false true "+0", true true false "+#", true true true "+#0",
            )
        };
        let padded = render(width);
        let numeric = !matches!(self.scalar, Scalar::Bool | Scalar::Char | Scalar::Str);
        let Some((fill, side)) = self.align.filter(|_| !(self.zero && numeric)) else {
            return Some(padded);
        };
        let bare = render(0);
        let spare = padded.chars().count() - bare.chars().count();
        let before = match side {
            '<' => 0,
            '^' => spare / 2,
            _ => spare,
        };
        let fill = |count| fill.to_string().repeat(count);
        Some(fill(before) + &bare + &fill(spare - before))
    }

    fn write(&self, slot: &[u8; SLOT], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = record::number(slot);
        macro_rules! integer {
            ($type:ty) => {
                styled!(bits as $type, self.style, f; LowerHex UpperHex Binary Octal LowerExp UpperExp)
            };
        }
        match self.scalar {
            Scalar::U8 => integer!(u8),
            Scalar::U16 => integer!(u16),
            Scalar::U32 => integer!(u32),
            Scalar::U64 => integer!(u64),
            Scalar::U128 => integer!(u128),
            Scalar::I8 => integer!(i8),
            Scalar::I16 => integer!(i16),
            Scalar::I32 => integer!(i32),
            Scalar::I64 => integer!(i64),
            Scalar::I128 => integer!(i128),
            Scalar::F32 => {
                styled!(f32::from_bits(bits as u32), self.style, f; Debug LowerExp UpperExp)
            }
            Scalar::F64 => {
                styled!(f64::from_bits(bits as u64), self.style, f; Debug LowerExp UpperExp)
            }
            Scalar::Bool => fmt::Display::fmt(&(bits as u8 != 0), f),
            Scalar::Char => {
                styled!(char::from_u32(bits as u32).unwrap_or('\u{FFFD}'), self.style, f; Debug)
            }
            Scalar::Str => styled!(record::string(slot), self.style, f; Debug),
        }
    }
}
