//! Without this, each `max` of two bytes takes three instructions. A GPU's registers have 32 bits, so
//! `ptxas` cuts each narrower value out of one before it uses it, and packs the result into another.
//!
//! The least or greatest of extended numbers is the extended result, so the loops and choices that lead to
//! one can keep their numbers extended throughout. The same goes for a comparison, or a cast to a float.

use std::collections::HashMap;

use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};

pub(crate) fn run(module: &Module) {
    for (function, signed) in
        module.definitions().into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut widener = Widener { module, signed, wide: HashMap::new(), replaced: Vec::new() };
        let is_narrow = |it: &Value| matches!(it.ty().int_bits(), Some(8 | 16));
        for extreme in function.instructions().into_iter().filter(is_narrow) {
            if widener.is_extreme(extreme) {
                widener.widen(extreme);
            }
        }
        for user in function.instructions() {
            let reads_signed = match user.opcode() {
                Some(Opcode::ICmp) => user.predicate().is_signed(),
                Some(opcode @ (Opcode::UIToFP | Opcode::SIToFP)) => opcode == Opcode::SIToFP,
                _ => continue,
            };
            if reads_signed == signed && is_narrow(&user.operand(0)) {
                let wide: Vec<_> =
                    user.operands().into_iter().map(|it| widener.widen_at(it, user)).collect();
                wide.into_iter().zip(0..).for_each(|(wide, index)| user.set_operand(index, wide));
                user.drop_promises();
            }
        }
        for narrow in widener.replaced {
            let wide = widener.wide[&narrow];
            narrow.replace(Builder::behind(module.context, wide).cast(
                Opcode::Trunc,
                wide,
                narrow.ty(),
            ));
        }
    }
}

struct Widener<'a> {
    module: &'a Module,
    signed: bool,
    wide: HashMap<Value, Value>,
    /// The instructions that now have a wide twin.
    replaced: Vec<Value>,
}

impl Widener<'_> {
    fn is_extreme(&self, value: Value) -> bool {
        matches!(value.intrinsic(), Some(Intrinsic::Extreme { signed, .. }) if signed == self.signed)
    }

    fn widen(&mut self, narrow: Value) -> Value {
        if let Some(&known) = self.wide.get(&narrow) {
            return known;
        }
        let (context, word) = (self.module.context, self.module.context.int(32));
        let is_twinned = narrow.is_instruction()
            && (narrow.is(Opcode::Phi) || narrow.is(Opcode::Select) || self.is_extreme(narrow));
        let wide = if narrow.is(Opcode::Phi) {
            let phi = Builder::before(context, narrow).phi(word);
            self.wide.insert(narrow, phi);
            for (value, from) in narrow.incoming() {
                phi.add_incoming(self.widen_at(value, from.terminator()), from);
            }
            phi
        } else if is_twinned {
            let first = usize::from(narrow.is(Opcode::Select));
            let pair = [first, first + 1].map(|index| self.widen_at(narrow.operand(index), narrow));
            // The way to its operands may have led round a loop, and back to it.
            if let Some(&known) = self.wide.get(&narrow) {
                return known;
            }
            let builder = Builder::before(context, narrow);
            match narrow.callee() {
                Some(callee) => {
                    let name =
                        format!("{}.i32", callee.name().rsplit_once('.').expect("it has a type").0);
                    builder.call(self.module.declare(&name, word.function(&[word, word])), &pair)
                }
                None => builder.select(narrow.operand(0), pair[0], pair[1]),
            }
        } else {
            Builder::behind(context, narrow).cast(self.extension(), narrow, word)
        };
        self.wide.insert(narrow, wide);
        self.replaced.extend((is_twinned && wide.is_instruction()).then_some(narrow));
        wide
    }

    /// As [`Self::widen`], for a constant or a parameter too, which is extended just before its `user`.
    fn widen_at(&mut self, narrow: Value, user: Value) -> Value {
        if narrow.is_instruction() {
            return self.widen(narrow);
        }
        let start = user.function().blocks()[0].first_after_phis();
        let extend = || {
            Builder::before(self.module.context, start).cast(
                self.extension(),
                narrow,
                self.module.context.int(32),
            )
        };
        let wide = self.wide.get(&narrow).copied().unwrap_or_else(extend);
        *self.wide.entry(narrow).or_insert(wide)
    }

    fn extension(&self) -> Opcode {
        if self.signed { Opcode::SExt } else { Opcode::ZExt }
    }
}
