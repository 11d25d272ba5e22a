//! Without this, a static that is aligned to more than 256 bytes may not be: the driver places a module's
//! variables at multiples of 256, whatever their PTX says.
//!
//! Such a static gets a copy for each place that the driver could choose, and the code uses the one copy that
//! turns out to be aligned.

use std::collections::HashMap;

use crate::diagnostic::Diagnostic;
use crate::llvm::{Builder, Linkage, Module, Opcode, Value, space};
use crate::passes::Inputs;
use crate::passes::checks::undefined::first_use;

/// The alignment that the driver gives.
const GIVEN: u64 = 256;
/// The most bytes that the copies of one static may take.
const LARGEST: u64 = 16 << 20;

pub(crate) fn run(module: &Module, inputs: Inputs<'_>) -> Vec<Diagnostic> {
    let mut variables = module.variables();
    variables.retain(|it| {
        it.alignment() > GIVEN
            && !it.is_declaration()
            && [0, space::GLOBAL].contains(&it.ty().space())
    });
    let refuse = |variable: Value| {
        let is_exported = inputs.statics.iter().any(|it| it.symbol == variable.name());
        let is_done = !is_exported && copy(module, variable).is_some();
        let error = || {
            let error = Diagnostic::new(
                format!(
                    "a static or constant is aligned to {} bytes, and the driver gives only {GIVEN}",
                    variable.alignment()
                ),
                "align it to 256 bytes at most; more works only if it is small, is not a `#[global]`, and no static holds its address",
            );
            first_use(variable).into_iter().fold(error, |error, at| error.at(at, "used here"))
        };
        (!is_done).then(error)
    };
    variables.into_iter().filter_map(refuse).collect()
}

/// Changes nothing if it cannot do it all.
fn copy(module: &Module, old: Value) -> Option<()> {
    let (context, align, value) = (module.context, old.alignment(), old.initializer()?);
    let size = context.size_of(value.ty());
    // Each copy starts 256 bytes further past a multiple of the alignment than the one before. Copies that
    // are all zeros can overlap.
    let (count, is_zero) = (align / GIVEN, value == value.ty().zero());
    let stride = GIVEN + if is_zero { 0 } else { size.next_multiple_of(align) };
    let mut uses = Vec::new();
    (count.saturating_mul(stride) <= LARGEST).then(|| find_uses(old, &mut uses))??;

    let (long, mut known) = (context.int(64), HashMap::new());
    for (instruction, index) in uses {
        let (is_phi, first) = (instruction.is(Opcode::Phi), instruction.operand(index));
        let place = if is_phi { instruction.incoming()[index].1.terminator() } else { instruction };
        // A switch can come to a phi by several edges, which must agree.
        let moved = known.entry((place, first)).or_insert_with(|| {
            let builder = Builder::before(context, place);
            // Without the `freeze`, all this would be folded into a constant that PTX cannot write.
            let address = builder.freeze(builder.cast(Opcode::PtrToInt, old, long));
            let short = builder.binary(Opcode::Sub, long.zero(), address);
            let short = builder.binary(Opcode::And, short, long.constant(align - 1));
            let distance = builder.binary(Opcode::Mul, short, long.constant(stride / GIVEN));
            match first.ty().is_pointer() {
                true => builder.moved(first, distance),
                false => builder.binary(
                    Opcode::Add,
                    first,
                    builder.cast(Opcode::Trunc, distance, first.ty()),
                ),
            }
        });
        instruction.set_operand(index, *moved);
    }
    let all = match is_zero {
        true => context.bytes(size + align).zero(),
        false => context.packed(&vec![
            context.packed(&[value, context.bytes(stride - size).zero()]);
            count as usize
        ]),
    };
    let (new, name) = (module.add_variable("", all.ty(), old.ty().space()), old.name());
    if old.is_local() {
        new.set_linkage(Linkage::Internal);
    }
    new.set_initializer(all);
    new.set_alignment(GIVEN);
    old.replace(new);
    new.set_name(&name);
    Some(())
}

/// Finds each instruction, with its operand, that is the address `constant` plus some bytes.
fn find_uses(constant: Value, uses: &mut Vec<(Value, usize)>) -> Option<()> {
    use Opcode::{Add, AddrSpaceCast, GetElementPtr, PtrToInt};
    for user in constant.users() {
        if user.is_instruction() {
            for (index, _) in user.operands().into_iter().enumerate().filter(|it| it.1 == constant)
            {
                uses.extend((!uses.contains(&(user, index))).then_some((user, index)));
            }
        } else {
            matches!(user.opcode()?, Add | AddrSpaceCast | GetElementPtr | PtrToInt)
                .then_some(())?;
            find_uses(user, uses)?;
        }
    }
    Some(())
}
