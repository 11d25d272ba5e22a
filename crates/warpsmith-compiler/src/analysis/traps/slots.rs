//! `Slot::set` of a value that differs between threads, of which only one is kept.

use std::collections::HashSet;

use warpsmith_abi::operations::{Op, Position};

use super::of_operands;
use crate::analysis::dataflow::{Entry, Flow, Level, Sources};
use crate::analysis::pointers::origins;
use crate::diagnostic::Diagnostic;
use crate::kernel::Kernel;
use crate::llvm::{Block, Intrinsic, Opcode, Value};
use crate::operations;

const ON_PURPOSE: &str = "to keep the first thread's on purpose, write through `get_mut`";
/// What a slot's marker has for the grid and for a block, in place of a number of lanes.
const GRID: u64 = u32::MAX as u64;
const BLOCK: u64 = 0;

/// The warnings for a flattened kernel.
pub(super) fn check(kernel: &Kernel, function: Value, flow: &Flow<'_>) -> Vec<Diagnostic> {
    if !function.instructions().into_iter().any(|it| operations::is(it, Op::SlotOf)) {
        return Vec::new();
    }
    let writes = Vec::from_iter(function.instructions().into_iter().filter_map(Write::of));
    let declared = kernel.block.map(|shape| shape.iter().product::<u32>());
    let depends = |is_seed| {
        Flow::solve(function, flow.cfg, &Dependence { is_seed, writes: &writes }, Entry::default())
    };
    let on_thread = depends(|position| matches!(position, Position::ThreadIndex(_)));
    let on_block = depends(|position| matches!(position, Position::BlockIndex(_)));

    let check = |marker: Value| {
        let own = || writes.iter().filter(move |it| origins(it.to).contains(&marker));
        let exceeds = |flow: &Flow<'_>, level: Level| {
            !is_chosen(marker.block(), flow, level)
                && own().any(|write| write.level(flow, &writes) > level)
        };
        // Threads that have exchanged their values may well have made the right one for the first.
        let passes =
            |level, test| own().any(|write| passes_through(write.from, flow, &writes, level, test));
        let differs =
            |level| exceeds(flow, level) && !passes(level, is_exchange as fn(Value) -> bool);
        let threads = marker.operand(1).as_int()?;
        let is_large = matches!(threads, GRID | BLOCK);
        let (who, help) = if !is_large && differs(Level::of_lanes(threads)) {
            ("lanes", "combine the values first, with `warp::reduce` or the group's own")
        } else if is_large
            && (differs(Level::Warp)
                || (declared.is_none_or(|size| size > 32)
                    && exceeds(flow, Level::Block)
                    && !passes(Level::Block, is_shared_read)
                    && exceeds(&on_thread, Level::Block)))
        {
            match threads {
                GRID => (
                    "threads",
                    "combine the values with `block::reduce`, and add each block's to an `&Atomic<T>`",
                ),
                _ => ("threads", "combine the values first, with `block::reduce`"),
            }
        } else if threads == GRID
            && !is_chosen(marker.block(), flow, Level::Grid)
            && exceeds(&on_block, Level::Block)
        {
            (
                "blocks",
                "add each block's value to an `&Atomic<T>`, or give each its own with `Disjoint<T, Block>`",
            )
        } else {
            return None;
        };
        let message =
            format!("`Slot::set` keeps one thread's value, and this one differs between {who}");
        Some(
            Diagnostic::warning(message, format!("{help}; {ON_PURPOSE}"))
                .at(marker, "the others are dropped"),
        )
    };
    function
        .instructions()
        .into_iter()
        .filter(|&it| operations::is(it, Op::SlotOf))
        .filter_map(check)
        .collect()
}

/// Whether the kernel itself picks, from a set of this `level`, the threads that run `block`. A comparison
/// with a length, or of floats, picks none in particular.
fn is_chosen(block: Block, flow: &Flow<'_>, level: Level) -> bool {
    let picks = |condition: Value| match condition.opcode() {
        Some(Opcode::FCmp) => false,
        Some(Opcode::ICmp) => {
            condition.predicate().is_equality()
                || condition.operands().iter().any(|it| it.is_constant())
        }
        _ => true,
    };
    flow.branches(level).any(|branch| {
        flow.cfg.condition(branch).is_some_and(|it| flow.level(it) > level && picks(it))
            && flow.cfg.region(branch).contains(&block)
    })
}

/// Whether what makes `value` vary more than `level` has come through an instruction that passes a `test`.
fn passes_through(
    value: Value,
    flow: &Flow<'_>,
    writes: &[Write],
    level: Level,
    test: fn(Value) -> bool,
) -> bool {
    let (mut seen, mut stack) = (HashSet::from([value]), vec![value]);
    while let Some(value) = stack.pop() {
        let sources = if flow.slot(value).is_some() {
            writes.iter().filter(|it| origins(it.to).contains(&value)).map(|it| it.from).collect()
        } else if value.is_instruction() && (value.ty().is_pointer() || flow.level(value) > level) {
            value.operands()
        } else {
            continue;
        };
        if value.is_instruction() && test(value) {
            return true;
        }
        stack.extend(sources.into_iter().filter(|&it| seen.insert(it)));
    }
    false
}

fn is_exchange(instruction: Value) -> bool {
    matches!(operations::of(instruction), Some(Op::ShuffleXor | Op::ShuffleDown))
}

fn is_shared_read(instruction: Value) -> bool {
    let is_read = instruction.is(Opcode::Load) || operations::is(instruction, Op::CellLoad);
    is_read && !shared_arrays(instruction.operand(0)).is_empty()
}

/// A store, or a copy from one address to another.
struct Write {
    block: Block,
    to: Value,
    /// The value, or else its address.
    from: Value,
    is_copy: bool,
}

impl Write {
    fn of(instruction: Value) -> Option<Self> {
        let (block, is_copy) = (instruction.block(), instruction.calls(Intrinsic::WriteMemory));
        let operand = |index| instruction.operand(index);
        match instruction.opcode()? {
            Opcode::Store => Some(Self { block, to: operand(1), from: operand(0), is_copy }),
            _ if is_copy || operations::is(instruction, Op::CellStore) => {
                Some(Self { block, to: operand(0), from: operand(1), is_copy })
            }
            _ => None,
        }
    }

    /// How much what it writes varies, whichever threads run it.
    fn level(&self, flow: &Flow<'_>, all: &[Self]) -> Level {
        let contents = |slot: Value| {
            // rustc moves a large value through a temporary, which only the writing thread fills.
            let mut earlier = all.iter().take_while(|it| !std::ptr::eq(*it, self));
            match earlier.find(|it| it.is_copy && it.to == slot && it.block == self.block) {
                Some(copy) => copy.level(flow, all),
                None => flow.slot(slot).map_or(Level::Grid, |(level, _)| level),
            }
        };
        let sources = origins(self.from).into_iter().filter(|_| self.is_copy);
        sources.map(contents).fold(flow.level(self.from), Level::max)
    }
}

/// Here "varies within a block" means "depends on one kind of index", also by way of shuffles and shared
/// memory.
struct Dependence<'a> {
    is_seed: fn(Position) -> bool,
    writes: &'a [Write],
}

impl Sources for Dependence<'_> {
    fn memory(&self) -> Level {
        Level::Grid
    }

    fn level(&self, instruction: Value, _: Level, flow: &Flow<'_>) -> Option<Level> {
        if let Some(position) = operations::position(instruction) {
            return Some(if (self.is_seed)(position) { Level::Thread } else { Level::Grid });
        }
        let level = of_operands(instruction, flow)?;
        let is_read = instruction.is(Opcode::Load) || operations::is(instruction, Op::CellLoad);
        let arrays = if is_read { shared_arrays(instruction.operand(0)) } else { Vec::new() };
        let writes = self.writes.iter().take(if arrays.is_empty() { 0 } else { usize::MAX });
        let same =
            writes.filter(|write| shared_arrays(write.to).iter().any(|it| arrays.contains(it)));
        Some(same.fold(level, |level, write| level.max(write.level(flow, self.writes))))
    }
}

/// The shared arrays that `pointer` may lead into, in one of their phases.
fn shared_arrays(pointer: Value) -> Vec<Value> {
    let is_phase = |it: &Value| matches!(operations::of(*it), Some(Op::ReadPhase | Op::WritePhase));
    let array = |phase: Value| {
        std::iter::successors(Some(phase), |it| is_phase(it).then(|| it.operand(0))).last()
    };
    origins(pointer).into_iter().filter(is_phase).filter_map(array).collect()
}
