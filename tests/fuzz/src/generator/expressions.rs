//! Expressions. None changes a variable, so any of them can stand beside any other.

use super::Generator;
use super::types::{Definition, Type, tuple, variant};

// In a template, `$` is an operand of the result's type, `#` a literal of it, `@` a `u32`, `~` a
// number below its width, `?` a `bool`, and `T` the type itself.
#[rustfmt::skip]
const INTEGER: &[&str] = &[
    "$.wrapping_add($)", "$.wrapping_sub($)", "$.wrapping_mul($)", "$.wrapping_mul(#)", "$.wrapping_neg()",
    "($ & $)", "($ | $)", "($ ^ $)", "($ & #)", "(!$)", "($ << ~)", "($ >> ~)", "(($ >> ~) & #)",
    "$.saturating_add($)", "$.saturating_sub($)", "$.saturating_mul($)",
    "$.checked_add($).unwrap_or($)", "$.checked_sub($).unwrap_or($)", "$.checked_mul($).unwrap_or($)",
    "$.checked_div($).unwrap_or(#)", "$.wrapping_rem($ | 1)", "$.wrapping_div(# | 1)", "$.wrapping_rem_euclid(# | 2)",
    "$.wrapping_shl(@)", "$.wrapping_shr(@)", "$.unbounded_shr(@)", "$.rotate_left(@)", "$.rotate_right(~)",
    "$.min($)", "$.max($)", "$.midpoint($)", "($.abs_diff($) as T)", "$.swap_bytes()", "$.reverse_bits()",
    "($.count_ones() as T)", "($.leading_zeros() as T)", "($.trailing_zeros() as T)",
    "($.overflowing_add($).1 as T)", "($.overflowing_mul($).1 as T)", "(Ord::cmp(&{ $ }, &{ $ }) as T)", "(? as T)",
];
#[rustfmt::skip]
const SIGNED: &[&str] = &["$.wrapping_abs()", "$.saturating_abs()", "$.saturating_neg()", "$.signum()"];
const PANICKING: &[&str] = &["($ / $)", "$.strict_add($)", "$.checked_sub($).unwrap()"];
#[rustfmt::skip]
const FLOAT: &[&str] = &[
    "($ + $)", "($ - $)", "($ * $)", "($ / $)", "($ * $ + $)", "($ % $)", "(-$)", "$.abs()", "$.signum()",
    "($.min($) + 0.0)", "($.max($) + 0.0)", "$.clamp(-1.0, 300.0)", "$.copysign(@ as i32 as T)",
];

impl Generator {
    pub(crate) fn expression(&mut self, ty: &Type, depth: u8) -> String {
        if depth == 0 || self.one_in(8) {
            return self.leaf(ty);
        }
        let depth = depth - 1;
        let template = match ty {
            _ if self.one_in(10) => "(if ? { $ } else { $ })",
            Type::Bool => return self.condition(depth),
            Type::Integer { .. } | Type::Float { .. } if self.one_in(6) => {
                let from = if self.one_in(3) {
                    Type::any_number(&mut self.rng)
                } else {
                    self.number_type()
                };
                return format!("({} as {ty})", self.expression(&from, depth));
            }
            Type::Integer { .. } if self.may_panic && self.one_in(16) => self.pick(PANICKING),
            Type::Integer { signed: true, .. } if self.one_in(8) => self.pick(SIGNED),
            Type::Integer { .. } => self.pick(INTEGER),
            Type::Float { .. } => self.pick(FLOAT),
            _ => return self.construct(ty, depth),
        };
        self.fill(template, ty, depth)
    }

    fn fill(&mut self, template: &str, ty: &Type, depth: u8) -> String {
        let piece = |mark| match (mark, ty) {
            ('$', _) => self.expression(ty, depth),
            ('#', _) => self.literal(ty),
            ('@', _) => self.expression(&Type::U32, 0),
            ('~', Type::Integer { bits, .. }) => self.rng.u32(..bits).to_string(),
            ('?', _) => self.condition(depth.saturating_sub(1)),
            ('T', _) => ty.to_string(),
            _ => mark.to_string(),
        };
        template.chars().map(piece).collect()
    }

    pub(crate) fn condition(&mut self, depth: u8) -> String {
        let ty = self.number_type();
        let template = match ty {
            _ if depth > 0 && self.one_in(4) => {
                self.pick(&["(? && ?)", "(? || ?)", "(? ^ ?)", "(!?)"])
            }
            Type::Integer { .. } if self.one_in(3) => "(($ >> ~) & 1 == 0)",
            Type::Float { .. } if self.one_in(5) => self.pick(&["$.is_nan()", "$.is_finite()"]),
            _ => self.pick(&["($ < $)", "($ <= $)", "($ > $)", "($ >= $)", "($ == $)", "($ != $)"]),
        };
        self.fill(template, &ty, depth)
    }

    fn leaf(&mut self, ty: &Type) -> String {
        if ty.is_scalar() && self.one_in(8) {
            return self.literal(ty);
        }
        let same = self.place(|_, place| place.ty == *ty);
        if let Some(place) = same.filter(|_| !self.one_in(5)) {
            return self.spell(&place);
        }
        if !ty.is_scalar() {
            return self.construct(ty, 0);
        }
        let Some(place) = self.place(|_, place| place.ty.is_scalar()) else {
            return self.literal(ty);
        };
        let value = self.spell(&place);
        match (&place.ty, ty) {
            (_, Type::Bool) => format!("({value} as u8 & 1 == 1)"),
            (Type::Bool, _) => format!("({value} as u8 as {ty})"),
            _ => format!("({value} as {ty})"),
        }
    }

    fn construct(&mut self, ty: &Type, depth: u8) -> String {
        let values = |this: &mut Self, fields: &[Type]| -> Vec<String> {
            fields.iter().map(|field| this.expression(field, depth.min(1))).collect()
        };
        if let Some(variants) = self.variants(ty) {
            // A variant that is chosen at run time, or LLVM would remove every `match`.
            let [first, second] = [0, self.rng.usize(1..variants.len())].map(|index| {
                let (name, fields) = &variants[index];
                variant(name, values(self, fields))
            });
            return format!("(if {} {{ {first} }} else {{ {second} }})", self.condition(0));
        }
        match ty {
            Type::Array(element, len) if !element.is_scalar() || self.one_in(4) => {
                format!("[{}; {len}]", self.expression(element, depth))
            }
            Type::Array(element, len) => {
                format!("[{}]", values(self, &vec![(**element).clone(); *len]).join(", "))
            }
            Type::Tuple(fields) => tuple(values(self, fields)),
            Type::Defined(index) => match self.definitions[*index].clone() {
                Definition::Struct { fields, .. } => {
                    format!("{ty}{}", tuple(values(self, &fields)))
                }
                Definition::Enum { .. } => unreachable!("an enum has variants"),
            },
            _ => unreachable!("{ty} has no fields"),
        }
    }

    pub(crate) fn literal(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Integer { signed, bits } => {
                let power = 1_u128 << self.rng.u32(..bits);
                let (small, any, top) = (self.rng.u128(..12), self.rng.u128(..), 1 << (bits - 1));
                let value = self.pick(&[small, small, !small, power, power - 1, top, top - 1, any]);
                let shifted = value << (128 - bits);
                if signed {
                    format!("({}_{ty})", shifted as i128 >> (128 - bits))
                } else {
                    format!("{}_{ty}", shifted >> (128 - bits))
                }
            }
            Type::Float { .. } if self.one_in(8) => {
                format!("{ty}::{}", self.pick(&["NAN", "INFINITY", "MIN", "MIN_POSITIVE"]))
            }
            Type::Float { .. } => {
                let values =
                    ["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "0.7", "-3.25", "255.5", "1e18"];
                format!("({}_{ty})", self.pick(&values))
            }
            _ => self.rng.bool().to_string(),
        }
    }
}
