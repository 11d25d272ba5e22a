//! Replaces one instruction of 64 bits with its twin in 32.

use std::collections::HashMap;

use super::{CAST, Fit, LEAST, is_modular, numbers_of};
use crate::llvm::{Builder, Module, Opcode, Value};

pub(super) struct Change {
    pub(super) instruction: Value,
    pub(super) result: Fit,
    /// What holds of all its operands.
    pub(super) operands: Fit,
}

impl Change {
    pub(super) fn apply(self, module: &Module) {
        let (Self { instruction: wide, result, operands }, context) = (self, module.context);
        let (builder, word) = (Builder::before(context, wide), context.int(32));
        let low = |builder: &Builder, value| builder.cast(Opcode::Trunc, value, word);
        let pair = || {
            let numbers = numbers_of(wide);
            [low(&builder, numbers[0]), low(&builder, numbers[1])]
        };
        let binary = |opcode| {
            let [left, right] = pair();
            builder.binary(opcode, left, right)
        };
        let narrow = match wide.opcode().expect("it is an instruction") {
            Opcode::ICmp => {
                let [left, right] = pair();
                return wide.replace(builder.compare(wide.predicate(), left, right));
            }
            Opcode::Call if wide.calls(CAST) => {
                narrow_call(module, &builder, wide, &wide.arguments())
            }
            Opcode::Call => {
                let narrow = |it: Value| match it.calls(CAST) && wide.calls(LEAST) {
                    true => narrow_call(module, &builder, it, &it.arguments()),
                    false => low(&builder, it),
                };
                narrow_call(
                    module,
                    &builder,
                    wide,
                    &Vec::from_iter(wide.arguments().into_iter().map(narrow)),
                )
            }
            Opcode::Select => {
                let [yes, no] = pair();
                builder.select(wide.operand(0), yes, no)
            }
            Opcode::Phi => {
                let (phi, mut lows) = (builder.phi(word), HashMap::new());
                for (value, from) in wide.incoming() {
                    // A switch can come by several edges, which must agree.
                    let make = || low(&Builder::before(context, from.terminator()), value);
                    phi.add_incoming(*lows.entry(from).or_insert_with(make), from);
                }
                phi
            }
            Opcode::SDiv => binary(Opcode::UDiv),
            Opcode::SRem => binary(Opcode::URem),
            Opcode::AShr => binary(Opcode::LShr),
            opcode if is_modular(wide) => {
                let narrow = binary(if opcode == Opcode::Or { Opcode::Add } else { opcode });
                let exact = result.and(operands);
                let had = |flag: fn(Value) -> bool| {
                    wide.ty() == word && (opcode == Opcode::Or || flag(wide))
                };
                narrow.forbid_wrapping(
                    exact.signed || had(Value::never_wraps_signed),
                    exact.unsigned || had(Value::never_wraps_unsigned),
                );
                narrow
            }
            opcode => binary(opcode),
        };
        let extension = if result.unsigned { Opcode::ZExt } else { Opcode::SExt };
        let extend = |builder: Builder| {
            let extended = builder.cast(extension, narrow, wide.ty());
            if result.signed && extended != narrow {
                extended.promise_non_negative();
            }
            extended
        };
        // Of an extension at the top of a loop, LLVM would make a wide counter again.
        if wide.is(Opcode::Phi) {
            for user in wide
                .users()
                .into_iter()
                .filter(|it| !it.is(Opcode::Phi) && it.block() != wide.block())
            {
                user.replace_operand(wide, extend(Builder::before(context, user)));
            }
        }
        wide.replace(extend(Builder::behind(context, wide)));
    }
}

/// Calls the intrinsic that gives 32 bits where that of `call` gives 64.
fn narrow_call(module: &Module, builder: &Builder, call: Value, arguments: &[Value]) -> Value {
    let name = call.callee().expect("it is an intrinsic").name().replace(".i64", ".i32");
    let types: Vec<_> = arguments.iter().map(|it| it.ty()).collect();
    builder.call(module.declare(&name, module.context.int(32).function(&types)), arguments)
}
