//! Branches, calls, and the ways in which a thread ends or pauses.

use crate::decode::{Decoded, Decoder, Symbol};
use crate::exec::fault;
use crate::program::{Action, Call, Callee, Signature};
use crate::registers::{Slot, first};
use crate::{FaultKind, Param};
use warpsmith_ptx::{Operand, Type};

fn label<'a>(d: &mut Decoder<'a, '_>, name: &'a str) -> Decoded<u32> {
    match d.lookup(name)? {
        Symbol::Label(label) => Ok(label),
        _ => Err(format!("`{name}` is not a label")),
    }
}

pub(super) fn branch(d: &mut Decoder) -> Decoded {
    d.flag("uni");
    let &[Operand::Name(name)] = d.operands()? else { return Err("expected a label".into()) };
    let target = label(d, name)?;
    d.emit(Action::Jump(target));
    Ok(())
}

pub(super) fn indexed_branch(d: &mut Decoder) -> Decoded {
    d.required(&["idx"])?;
    d.flag("uni");
    if let [index, Operand::Name(table)] = d.operands()?
        && let Symbol::Targets(names) = d.lookup(table)?
    {
        let targets = names.iter().map(|name| label(d, name)).collect::<Decoded<_>>()?;
        let index = d.input(index, Type::U32)?;
        d.emit(Action::Switch(index, targets));
        return Ok(());
    }
    Err("expected an index and the name of a `.branchtargets` list".into())
}

pub(super) fn call(d: &mut Decoder) -> Decoded {
    d.flag("uni");
    let (results, rest) = list(d.operands);
    let [Operand::Name(name), rest @ ..] = rest else { return Err("expected a function".into()) };
    let (arguments, rest) = list(rest);
    let (callee, declared) = match (d.lookup(name)?, rest) {
        (Symbol::Function { index, kernel: false }, []) => {
            d.uses.callees.insert(index);
            (Callee::Direct(index), d.signature_of(index).clone())
        }
        // The callee's own signature is checked at each call, so its prototype adds nothing.
        (Symbol::Register(..), [Operand::Name(prototype)]) => {
            d.lookup(prototype)?;
            d.uses.indirect_calls = true;
            (Callee::Indirect(d.register_of(name, Type::B64)?), Signature::default())
        }
        _ => return Err("expected a `.func`, or a pointer and its prototype".into()),
    };
    let (mut signature, mut returned) = (Signature::default(), Vec::new());
    for (index, argument) in arguments.iter().enumerate() {
        let (place, register) = place(d, argument, declared.params.get(index))?;
        register.map(|slot| d.store_param(slot, place)).transpose()?;
        signature.params.push(place);
    }
    for result in results {
        let (place, register) = place(d, result, None)?;
        returned.extend(register.map(|slot| (slot, place)));
        signature.results.push(place);
    }
    if matches!(callee, Callee::Direct(_)) && !declared.accepts(&signature) {
        return Err(format!("the arguments or results do not match those of `{name}`"));
    }
    d.emit(Action::Call(Box::new(Call { callee, signature })));
    returned.into_iter().try_for_each(|(slot, place)| d.load_param(slot, place))
}

/// Splits a list in parentheses, if there is one, from the operands after it.
fn list<'a>(operands: &'a [Operand<'a>]) -> (&'a [Operand<'a>], &'a [Operand<'a>]) {
    match operands {
        [Operand::List(items), rest @ ..] => (items, rest),
        _ => (&[], operands),
    }
}

/// Where in the frame an argument or result passes, and the register that it stands in for.
fn place<'a>(
    d: &mut Decoder<'a, '_>,
    operand: &'a Operand<'a>,
    declared: Option<&Param>,
) -> Decoded<(Param, Option<Slot>)> {
    let (slot, size) = match (operand, declared) {
        (Operand::Name(name), _) => match d.lookup(name)? {
            Symbol::Frame(place) => return Ok((place, None)),
            Symbol::Register(slot, ty) => (slot, ty.bytes()),
            _ => return Err(format!("`{name}` is neither a `.param` variable nor a register")),
        },
        (Operand::Literal(_), Some(&Param { size: size @ (1 | 2 | 4 | 8), .. })) => {
            (d.input(operand, if size == 8 { Type::B64 } else { Type::B32 })?, size)
        }
        _ => return Err("expected a `.param` variable or a register".into()),
    };
    Ok((d.frame_space(size, size)?, Some(slot)))
}

pub(super) fn end(d: &mut Decoder) -> Decoded {
    d.operands::<0>()?;
    if d.opcode == "ret" {
        d.flag("uni");
        d.emit(Action::Jump(Decoder::EPILOGUE));
        return Ok(());
    }
    if d.opcode != "exit" {
        d.emit_step(|_, mask| fault(first(mask), FaultKind::Trap));
    }
    // After a trap this exit never runs. It tells the block ordering that control does not fall
    // through.
    d.emit(Action::Exit);
    Ok(())
}

/// The ISA allows a sleep of no time, so `nanosleep` only makes the loop around it yield.
pub(super) fn sleep(d: &mut Decoder) -> Decoded {
    let (ty, [duration]) = (d.ty(&[Type::U32])?, d.operands()?);
    d.input(duration, ty)?;
    d.emit_step(|step, _| {
        step.polled(0);
        Ok(())
    });
    Ok(())
}
