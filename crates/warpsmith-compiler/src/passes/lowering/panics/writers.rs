//! Replaces each resolved panic with a call of the function that writes its message's record.

use std::collections::HashMap;

use warpsmith_manifest::{Count, Message, Operand, Piece, Scalar, record};

use super::{MESSAGE_NUMBER, WRITER, add_cold_function, helper};
use crate::llvm::{Builder, Memory, Module, Opcode, Value};

/// What goes in one of the record's slots.
enum Slot {
    /// Of 32 bits each.
    Words(Vec<Value>),
    String(Value, Value),
}

pub(super) fn run(module: &Module, pieces: &[Piece]) -> Vec<Message> {
    let (mut messages, mut writers) = (Vec::new(), HashMap::new());
    let end = helper(module, "panic.at");
    let row = ["panic.text", "panic.number", "panic.string"].map(|name| Some(helper(module, name)));
    for site in
        module.instructions().into_iter().filter(|instruction| instruction.callee() == Some(end))
    {
        let mut draft = Draft::default();
        for marker in
            site.block().instructions().into_iter().filter(|marker| row.contains(&marker.callee()))
        {
            let index = marker.operand(0).as_int().expect("markers are never merged");
            draft.add(module, marker, &pieces[index as usize], &marker.arguments()[1..]);
            marker.erase();
        }
        let mut arguments = vec![site.operand(0)];
        for slot in &draft.slots {
            match slot {
                Slot::Words(words) => arguments.extend(words),
                Slot::String(bytes, length) => arguments.extend([*bytes, *length]),
            }
        }
        let writer = *writers.entry(Message(draft.pieces)).or_insert_with_key(|message| {
            messages.push(message.clone());
            writer(module, messages.len() - 1, &draft.slots, &arguments)
        });
        Builder::before(module.context, site).call(writer, &arguments);
        site.erase();
    }
    messages
}

#[derive(Default)]
struct Draft {
    pieces: Vec<Piece>,
    slots: Vec<Slot>,
}

impl Draft {
    fn add(&mut self, module: &Module, marker: Value, piece: &Piece, operands: &[Value]) {
        let (operand, &[first, second, width, precision]) = (match piece {
            Piece::Text(text) => return self.add_text(text),
            Piece::Operand(operand) => (operand, operands),
        }) else {
            unreachable!("numbers and strings have four operands")
        };
        let constant_text = || match second.as_int()? {
            0 => Some(String::new()),
            length => Memory::at(module.context, first)?.text(length),
        };
        if let Some(text) = (*operand == Operand::default()).then(constant_text).flatten() {
            return self.add_text(&text);
        }
        // A value, a width and a precision.
        if self.slots.len() + 3 > record::OPERANDS {
            return self.add_text("{..}");
        }
        // The host reads no more of a slot than the type has.
        let builder = Builder::before(module.context, marker);
        let narrow = |wide| builder.cast(Opcode::Trunc, wide, module.context.int(32));
        let halves = |wide: Value| {
            [narrow(wide), narrow(builder.binary(Opcode::LShr, wide, wide.ty().constant(32)))]
        };
        let slot = self.add_slot(match operand.scalar {
            Scalar::Str => Slot::String(first, second),
            Scalar::U128 | Scalar::I128 => Slot::Words([halves(first), halves(second)].concat()),
            Scalar::U64 | Scalar::I64 | Scalar::F64 => Slot::Words(halves(first).to_vec()),
            _ => Slot::Words(vec![narrow(first)]),
        });
        let mut count = |count, value| match count {
            Some(Count::Slot(_)) => {
                Some(Count::Slot(self.add_slot(Slot::Words(vec![narrow(value)]))))
            }
            fixed => fixed,
        };
        let (width, precision) = (count(operand.width, width), count(operand.precision, precision));
        self.pieces.push(Piece::Operand(Operand { slot, width, precision, ..operand.clone() }));
    }

    fn add_slot(&mut self, slot: Slot) -> usize {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    fn add_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }
}

/// Makes a function that takes a location and the slots' values. It calls nothing once its helpers
/// are inlined, so it needs no stack.
fn writer(module: &Module, message: usize, slots: &[Slot], arguments: &[Value]) -> Value {
    let context = module.context;
    let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    let function = add_cold_function(module, &format!("{WRITER}{message}_"), &types);
    let builder = Builder::at_end(context, context.append_block(function));
    let mut params = function.params().into_iter();
    let mut next = || params.next().expect("a parameter for each argument");
    let location = next();
    let load = format!("mov.u32 $0, {MESSAGE_NUMBER}{message};");
    let number = builder.assembly(context.int(32), &load, "=r", &[]);
    let start = builder.call(helper(module, "panic.claim"), &[number]);
    for (index, slot) in slots.iter().enumerate() {
        let at = builder.offset(start, ((record::FIRST_OPERAND + index) * record::SLOT) as u64);
        match slot {
            Slot::String(..) => {
                _ = builder.call(helper(module, "panic.put_string"), &[at, next(), next()])
            }
            Slot::Words(words) => {
                for index in 0..words.len() as u64 {
                    builder.call(
                        helper(module, "panic.put_word"),
                        &[at, context.int(64).constant(index), next()],
                    );
                }
            }
        }
    }
    builder.call(helper(module, "panic.finish"), &[start, location]);
    builder.unreachable();
    function
}
