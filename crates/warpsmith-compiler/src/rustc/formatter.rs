//! Tells what an operand is from the name of the function that would format it.

use warpsmith_manifest::{Scalar, Style};

/// What lies behind an operand's references.
pub(crate) enum Target {
    /// A number, `bool` or `char` of this many bytes.
    Number(Scalar, u32),
    Str,
    /// A trait object of the formatting trait.
    Object,
    /// A nested `format_args!`.
    Arguments,
}

pub(crate) struct Formatter {
    /// How many references lead to the target.
    pub(crate) depth: usize,
    pub(crate) target: Target,
    pub(crate) style: Style,
}

/// Reads a name such as `<&u32 as core::fmt::Debug>::fmt`.
pub(crate) fn parse(name: &str) -> Option<Formatter> {
    let (mut ty, style_name) = split(name)?;
    let style = match style_name {
        "Display" => Style::Display,
        "Debug" => Style::Debug,
        "LowerHex" => Style::LowerHex,
        "UpperHex" => Style::UpperHex,
        "Binary" => Style::Binary,
        "Octal" => Style::Octal,
        "LowerExp" => Style::LowerExp,
        "UpperExp" => Style::UpperExp,
        _ => return None,
    };
    let mut depth = 0;
    while let Some(referent) = ty.strip_prefix("&mut ").or_else(|| ty.strip_prefix('&')) {
        (ty, depth) = (referent, depth + 1);
    }
    let number = Target::Number;
    let target = match ty {
        "u8" => number(Scalar::U8, 1),
        "u16" => number(Scalar::U16, 2),
        "u32" => number(Scalar::U32, 4),
        "u64" | "usize" => number(Scalar::U64, 8),
        "u128" => number(Scalar::U128, 16),
        "i8" => number(Scalar::I8, 1),
        "i16" => number(Scalar::I16, 2),
        "i32" => number(Scalar::I32, 4),
        "i64" | "isize" => number(Scalar::I64, 8),
        "i128" => number(Scalar::I128, 16),
        "f32" => number(Scalar::F32, 4),
        "f64" => number(Scalar::F64, 8),
        "bool" => number(Scalar::Bool, 1),
        "char" => number(Scalar::Char, 4),
        "core::fmt::Arguments" => Target::Arguments,
        "str" if depth > 0 => Target::Str,
        _ if depth > 0 && ty.strip_prefix("dyn core::fmt::") == Some(style_name) => Target::Object,
        _ => return None,
    };
    Some(Formatter { depth, target, style })
}

/// The type and the trait, such as `("f32", "Debug")`, if `name` is that of a float's own formatter.
pub(crate) fn of_float(name: &str) -> Option<(&str, &str)> {
    split(name).filter(|(ty, _)| matches!(*ty, "f32" | "f64"))
}

fn split(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix('<')?.strip_suffix(">::fmt")?.rsplit_once(" as core::fmt::")
}

/// Whether the type with this name is a number or string, perhaps behind references.
pub(super) fn is_plain(ty: &str) -> bool {
    parse(&format!("<&{ty} as core::fmt::Debug>::fmt"))
        .is_some_and(|formatter| matches!(formatter.target, Target::Number(..) | Target::Str))
}
