//! Chains of minimums, maximums, negations, absolute values and sums over two or three operands.
//!
//! A GPU has instructions that do several of these at once, and its assembler fuses them. The same
//! operand comes up again and again, since that is where such rewriting goes wrong.

use super::Generator;
use super::types::Type;

// In a template, `$` is the chain so far, `@` is another term, `#` a literal, and `T` the type.
#[rustfmt::skip]
const INTEGER_LINKS: &[&str] = &[
    "$.min(@)", "$.max(@)", "$.wrapping_add(@)", "$.wrapping_sub(@)", "$.saturating_add(@)",
    "$.saturating_sub(@)", "($.abs_diff(@) as T)", "$.wrapping_neg()", "$.min(#)", "$.max(#)", "$.max(0)",
    "$.clamp(0, 100)", "$.clamp(T::MIN / 2, T::MAX / 2)",
];
const UNSIGNED_TERMS: &[&str] = &["$.wrapping_add(@)", "$.wrapping_add(#)", "(!$)"];
#[rustfmt::skip]
const SIGNED_TERMS: &[&str] = &[
    "$.wrapping_abs()", "$.wrapping_abs()", "$.wrapping_abs().wrapping_neg()", "$.saturating_neg()",
    "$.wrapping_sub(@)", "(!$)",
];
// None of these turns the sign of a zero or a NaN into anything else than such a sign.
#[rustfmt::skip]
const FLOAT_LINKS: &[&str] = &[
    "$.min(@)", "$.max(@)", "($ + @)", "($ - @)", "($ - @).abs()", "(-$)", "$.min(#)", "$.max(#)",
    "$.clamp(0.0, 1.0)", "$.clamp(-2.0, 255.0)",
];
const FLOAT_TERMS: &[&str] = &["$.abs()", "(-$.abs())", "($ + @)"];

impl Generator {
    pub(crate) fn chain(&mut self, depth: u8) -> String {
        // Most fused instructions work on 32 bits.
        let ty = match self.rng.u8(..6) {
            0..3 => Type::Integer { signed: !self.one_in(5), bits: 32 },
            3 => Type::any_number(&mut self.rng),
            _ => self.number_type(),
        };
        let operands: Vec<_> = (0..self.pick(&[2, 2, 3])).map(|_| self.name("x")).collect();
        let mut text = String::new();
        for operand in &operands {
            // Two operands would often be the same variable, were nothing done to the later ones.
            let value = self.expression(&ty, u8::from(!text.is_empty()));
            text += &format!("let {operand}: {ty} = {value};\n");
        }
        let is_float = matches!(ty, Type::Float { .. });
        let links = if is_float { FLOAT_LINKS } else { INTEGER_LINKS };
        let usual = self.pick(&links[..2]);
        // An operand that comes up again mostly has the other sign.
        let mut negated: Vec<_> = operands.iter().map(|_| self.rng.bool()).collect();
        let mut chain = self.term(&ty, &operands[0], negated[0], &operands);
        for position in 1..self.pick(&[3, 3, 4, 5]) {
            let link = if self.one_in(4) { self.pick(links) } else { usual };
            let turn = position % operands.len();
            negated[turn] ^= !self.one_in(4);
            let term = self.term(&ty, &operands[turn], negated[turn], &operands);
            chain = self.link(link, &ty, &chain, &term);
        }
        if is_float {
            // Adding zero makes both zeros positive.
            chain = format!("({chain} + 0.0)");
        }
        text + &self.keep(&chain, &ty, depth)
    }

    /// `operand`, its negation, or a little more.
    fn term(&mut self, ty: &Type, operand: &str, negated: bool, operands: &[String]) -> String {
        let (negation, others) = match ty {
            Type::Float { .. } => ("(-$)", FLOAT_TERMS),
            Type::Integer { signed: true, .. } => ("$.wrapping_neg()", SIGNED_TERMS),
            _ => ("$.wrapping_neg()", UNSIGNED_TERMS),
        };
        let (rare, other) = (self.pick(others), self.pick(operands));
        let template = match negated {
            _ if self.one_in(5) => rare,
            true => negation,
            false => "$",
        };
        self.link(template, ty, operand, &other)
    }

    fn link(&mut self, template: &str, ty: &Type, chain: &str, term: &str) -> String {
        let piece = |mark| match mark {
            '$' => chain.to_owned(),
            '@' => term.to_owned(),
            '#' => self.literal(ty),
            'T' => ty.to_string(),
            _ => mark.to_string(),
        };
        template.chars().map(piece).collect()
    }
}
