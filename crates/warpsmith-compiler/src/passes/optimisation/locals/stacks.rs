//! Without this, each thread of a tree walk fills its whole stack with zeros, as safe Rust must, though it
//! pops only what it has pushed.
//!
//! This follows the code backwards from each load, and tracks which elements may yet be read: always those
//! below some length. A store to the last of them shortens that by one. Of a fill, only what is still
//! below the length at that point is kept.

use std::collections::{HashMap, HashSet};

use super::accesses::{Access, Accesses};
use crate::analysis::loops::Loops;
use crate::llvm::{Block, Context, Module, Opcode, Value};

/// How many states the search for one array may visit.
const BUDGET: usize = 2000;
/// How many additions deep to look for the variable in a length.
const DEPTH: u32 = 8;

/// `base + plus`, which wraps in the width of `base`. With no base it is a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Count {
    base: Option<Value>,
    plus: i64,
}

impl Count {
    fn new(mut value: Value, mut plus: i64) -> Option<Self> {
        for _ in 0..DEPTH {
            if let Some((wide, amount)) = narrowed_sum(value) {
                (value, plus) = (wide, plus.checked_add(amount)?);
            }
            let adds = value.is(Opcode::Add) || (value.is(Opcode::Or) && value.is_disjoint());
            let Some(amount) = adds.then(|| value.operand(1).as_signed()).flatten() else { break };
            (value, plus) = (value.operand(0), plus.checked_add(amount)?);
        }
        // A constant that is not small may have wrapped.
        match value.as_signed() {
            Some(number) => {
                Some(Self { base: None, plus: number.checked_add(plus)? }).filter(|it| it.plus >= 0)
            }
            None => Some(Self { base: Some(value), plus }),
        }
    }
}

/// If `value` is a wide number plus a constant, added in fewer bits with no wrapping, those two.
fn narrowed_sum(value: Value) -> Option<(Value, i64)> {
    let is_exact =
        |it: &Value, opcode| it.is(opcode) && it.is_instruction() && it.never_wraps_unsigned();
    let sum =
        value.is(Opcode::ZExt).then(|| value.operand(0)).filter(|it| is_exact(it, Opcode::Add))?;
    let wide = Some(sum.operand(0)).filter(|it| is_exact(it, Opcode::Trunc))?.operand(0);
    (wide.ty() == value.ty()).then_some((wide, sum.operand(1).as_int()?.try_into().ok()?))
}

/// The elements that may be read before they are written again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Live {
    below: Count,
    /// But not those that have a bit here. The lowest bit is for the last element.
    written: u8,
}

/// A load or a store with a variable index.
#[derive(Clone, Copy)]
struct Indexed {
    element: Count,
    /// Its first byte within the element, and the byte after its last.
    field: [u64; 2],
}

struct Array<'a> {
    loops: &'a Loops,
    stride: u64,
    indexed: HashMap<Value, Indexed>,
    /// For each write at a constant offset, how many bytes at the array's start may be read after it.
    needed: HashMap<Value, u64>,
}

pub(crate) fn run(module: &Module) {
    for function in module.definitions() {
        let mut slots = function.instructions();
        slots.retain(|it| it.is(Opcode::Alloca));
        if !slots.is_empty() {
            let loops = Loops::new(function);
            slots.into_iter().for_each(|slot| _ = trim(module.context, &loops, slot));
        }
    }
}

fn trim(context: Context, loops: &Loops, slot: Value) -> Option<()> {
    let Accesses { single, bulk } = Accesses::of(context, slot)?;
    let (indexed, fixed): (Vec<_>, Vec<_>) =
        single.into_iter().partition(|it| it.variable.is_some());
    let (reads, mut writes): (Vec<_>, Vec<_>) =
        fixed.into_iter().partition(|it| it.instruction.is(Opcode::Load));
    bulk.iter().all(|it| it.instruction.calls_plain("memset")).then(|| writes.extend(bulk))?;

    let (stride, size) = (indexed.first()?.variable?.1, context.size_of(slot.allocated_type()));
    let describe = |it: &Access| Some((it.instruction, Indexed::new(context, *it, stride, size)?));
    let read_anyway = reads.iter().map(|it| it.offset.saturating_add(it.width(context))).max();
    let mut array = Array {
        loops,
        stride,
        indexed: indexed.iter().map(describe).collect::<Option<_>>()?,
        needed: writes.iter().map(|it| (it.instruction, read_anyway.unwrap_or(0))).collect(),
    };
    let loads: Vec<_> =
        indexed.iter().map(|it| it.instruction).filter(|it| it.is(Opcode::Load)).collect();
    let fields: HashSet<_> = loads.iter().map(|load| array.indexed[load].field).collect();
    fields.into_iter().try_for_each(|field| array.follow(&loads, field))?;

    for write in writes {
        let (instruction, needed) = (write.instruction, array.needed[&write.instruction]);
        match needed.saturating_sub(write.offset) {
            0 => instruction.erase(),
            length if instruction.is(Opcode::Call) && length < write.width(context) => {
                instruction.set_operand(2, instruction.operand(2).ty().constant(length));
            }
            _ => {}
        }
    }
    Some(())
}

impl Indexed {
    /// `size` is that of the whole array.
    fn new(context: Context, access: Access, stride: u64, size: u64) -> Option<Self> {
        let (address, _) = access.variable.filter(|it| it.1 == stride)?;
        let (offset, stride) = (access.offset.cast_signed(), i64::try_from(stride).ok()?);
        let (mut index, start) = (address.operand(1), offset.rem_euclid(stride).cast_unsigned());
        // An index that is in bounds is the same number in any type that holds the array's size.
        if (index.is(Opcode::ZExt) || index.is(Opcode::SExt))
            && size >> (index.operand(0).ty().int_bits()? - 1) == 0
        {
            index = index.operand(0);
        }
        let field = [start, start + access.width(context)];
        let element = Count::new(index, offset.div_euclid(stride))?;
        (field[1] <= stride.cast_unsigned()).then_some(Self { element, field })
    }
}

impl Array<'_> {
    /// Finds the writes that one `field` of the elements may be read from. Every load is taken to read that
    /// field, of its own element and of all below. `None` if any element may be read at some point.
    fn follow(&mut self, loads: &[Value], field: [u64; 2]) -> Option<()> {
        let start = |&load: &Value| {
            let element = self.indexed[&load].element;
            let below = Count { plus: element.plus.checked_add(1)?, ..element };
            Some((load, Live { below, written: 0 }))
        };
        let mut stack = loads.iter().map(start).collect::<Option<Vec<_>>>()?;
        let mut seen = HashSet::new();
        while let Some((place, live)) = stack.pop() {
            if seen.insert((place, live)) {
                (seen.len() <= BUDGET).then_some(())?;
                stack.extend(self.before(place, live, field)?);
            }
        }
        Some(())
    }

    /// Goes back from an instruction to the start of its block, or until the length has several
    /// possible values. Returns where to go on from.
    fn before(
        &mut self,
        place: Value,
        mut live: Live,
        field: [u64; 2],
    ) -> Option<Vec<(Value, Live)>> {
        let code = place.block().instructions();
        let earlier = code.into_iter().rev().skip_while(|&it| it != place).skip(1);
        for instruction in earlier.take_while(|it| !it.is(Opcode::Phi)) {
            let Count { base, plus } = live.below;
            if let Some(needed) = self.needed.get_mut(&instruction) {
                let count = if base.is_none() { plus.cast_unsigned() } else { u64::MAX };
                *needed = count.saturating_mul(self.stride).max(*needed);
            } else if let Some(other) =
                self.indexed.get(&instruction).filter(|it| it.element.base == base)
            {
                let distance = plus.checked_sub(other.element.plus)?;
                if instruction.is(Opcode::Load) && (0..=1).contains(&distance) {
                    // The search from that load covers these elements.
                    return Some(Vec::new());
                } else if instruction.is(Opcode::Store)
                    && (1..=8).contains(&distance)
                    && other.field[0] <= field[0]
                    && other.field[1] >= field[1]
                {
                    let written = u32::from(live.written) | 1 << (distance - 1);
                    live.below.plus -= i64::from(written.trailing_ones());
                    live.written = (written >> written.trailing_ones()) as u8;
                }
            } else if base == Some(instruction) {
                let arms =
                    instruction.is(Opcode::Select).then(|| instruction.operands().split_off(1))?;
                return arms.into_iter().map(|arm| Some((instruction, live.with(arm)?))).collect();
            }
        }
        let block = place.block();
        let phi = live.below.base.filter(|it| it.is(Opcode::Phi) && it.block() == block);
        let at_end = |from: Block| {
            let value = phi.and_then(|phi| phi.incoming().into_iter().find(|it| it.1 == from));
            Some((from.terminator(), value.map_or(Some(live), |it| live.with(it.0))?))
        };
        self.loops.predecessors(block).map(at_end).collect()
    }
}

impl Live {
    /// The same, where the base of the length has this `value`.
    fn with(self, value: Value) -> Option<Self> {
        Some(Self { below: Count::new(value, self.below.plus)?, ..self })
    }
}
