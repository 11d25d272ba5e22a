//! Without this, choosing bits by a mask, `(m & a) | (!m & b)`, takes a GPU three instructions and
//! not one: LLVM sees that the halves share no bit, and scatters them through any sum that they join.

use crate::llvm::{Builder, Module, Opcode, Value};

/// Writes each such choice as `((a ^ b) & m) ^ b`, which LLVM leaves alone.
pub(crate) fn run(module: &Module) {
    for choice in module.instructions() {
        let halves = orders(choice, Opcode::Or).chain(orders(choice, Opcode::Xor));
        let mut matches = halves.flat_map(|[set, clear]| {
            orders(set, Opcode::And).filter_map(move |[mask, a]| {
                let [_, b] = orders(clear, Opcode::And).find(|it| is_not(it[0], mask))?;
                Some([mask, a, b])
            })
        });
        if let Some([mask, a, b]) = matches.next() {
            let builder = Builder::before(module.context, choice);
            // It is used twice, and once where the mask would have hidden it.
            let b = builder.freeze(b);
            let changes = builder.binary(Opcode::Xor, a, b);
            let changes = builder.binary(Opcode::And, changes, mask);
            choice.replace(builder.binary(Opcode::Xor, changes, b));
        }
    }
}

/// The operands of a word's operation both ways round, if it is this one.
fn orders(value: Value, opcode: Opcode) -> impl Iterator<Item = [Value; 2]> {
    let is_wanted = value.is(opcode) && value.ty().int_bits().is_some_and(|bits| bits >= 32);
    [0, 1]
        .into_iter()
        .filter(move |_| is_wanted)
        .map(move |at| [at, 1 - at].map(|at| value.operand(at)))
}

fn is_not(inverse: Value, value: Value) -> bool {
    orders(inverse, Opcode::Xor).any(|[left, right]| left == value && right.as_signed() == Some(-1))
}
