//! Chooses which loads of a region move up, and the conditions that each takes with it.

use std::collections::{HashMap, HashSet};

use super::super::buffers::{Buffers, Limit};
use super::super::prover::Prover;
use super::paths::{Condition, Region};
use crate::kernel::Kernel;
use crate::llvm::{Context, Opcode, Place, Value};

/// The most registers that the loads of one region may fill.
const MOST_WORDS: u64 = 32;
/// The most instructions that one load may take with it.
const MOST_CODE: usize = 80;

pub(super) struct Move {
    pub(super) load: Value,
    /// How many loads in a row it must wait for.
    pub(super) level: usize,
    pub(super) conditions: Vec<Condition>,
    /// One more condition, where nothing else keeps it inside its buffer.
    pub(super) limit: Option<Limit>,
    /// What computes its address and its conditions, with each instruction after those that it uses.
    pub(super) code: Vec<Value>,
    /// It may run in a thread that would have panicked first.
    pub(super) skips_checks: bool,
}

impl Move {
    /// Whether the checks among its conditions are enough to keep it inside its buffer.
    fn is_inside(&self, buffers: &Buffers, prover: &mut Prover<'_>) -> bool {
        let (address, mut facts) =
            (prover.number(self.load.operand(0)), prover.facts_of(self.load));
        for check in self.conditions.iter().filter(|it| it.is_check) {
            facts = prover.assume(&facts, check.flag, check.outcome);
        }
        buffers.is_inside(self.load, &address, &facts, prover)
    }
}

/// Whether an instruction has no effect, whatever its operands are.
pub(super) fn is_pure(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Some(Call) => {
            instruction.callee().is_some_and(|it| it.has_attribute(Place::Function, "speculatable"))
        }
        Some(UDiv | URem | SDiv | SRem) => {
            instruction.operand(1).as_signed().is_some_and(|it| it > 0)
        }
        Some(
            Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | ICmp | FNeg | FAdd | FSub | FMul
            | FCmp | GetElementPtr | Trunc | ZExt | SExt | UIToFP | SIToFP | FPTrunc | FPExt
            | BitCast | AddrSpaceCast | PtrToInt | Select | Freeze | ExtractValue | ExtractElement,
        ) => true,
        _ => false,
    }
}

struct Planner<'a> {
    region: &'a Region,
    /// The level of each load that is in the head, or moves there.
    levels: HashMap<Value, usize>,
}

/// The moves in their new order, or none if the thread would wait as often as before.
pub(super) fn moves(
    context: Context,
    kernel: &Kernel,
    region: &Region,
    prover: &mut Prover<'_>,
) -> Vec<Move> {
    let (mut planner, buffers) =
        (Planner { region, levels: HashMap::new() }, Buffers::new(context, kernel, prover));
    let (mut moves, mut words) = (Vec::new(), 0);
    for (index, &load) in region.loads.iter().enumerate() {
        if load.block() == region.head {
            let level = planner.slice(&[load.operand(0)], true).map_or(0, |it| it.1);
            planner.levels.insert(load, level);
            continue;
        }
        let size = context.size_of(load.ty()).div_ceil(4);
        let writes = region.writes.iter().filter(|it| it.1 <= index).map(|it| it.0);
        if words + size <= MOST_WORDS
            && buffers.is_unchanged(load, writes, prover)
            && let Some(found) = planner.plan(load, &buffers, prover)
        {
            words += size;
            planner.levels.insert(load, found.level);
            moves.push(found);
        }
    }
    let blocks: HashSet<_> = planner.levels.keys().map(|load| load.block()).collect();
    if blocks.len() <= planner.levels.values().max().map_or(0, |last| last + 1) {
        moves.clear();
    }
    moves.sort_by_key(|it| it.level);
    moves
}

impl Planner<'_> {
    fn plan(&self, load: Value, buffers: &Buffers, prover: &mut Prover<'_>) -> Option<Move> {
        let path = &self.region.paths[&load.block()];
        let with = |conditions: Vec<Condition>| {
            let inputs: Vec<_> =
                conditions.iter().map(|it| it.flag).chain([load.operand(0)]).collect();
            let (code, level) = self.slice(&inputs, false)?;
            let skips_checks = path.hides_checks || conditions.len() < path.conditions.len();
            Some(Move { load, level, conditions, limit: None, code, skips_checks })
        };
        // A load's own checks are the last before it.
        let checks = path.conditions.iter().filter(|it| it.is_check).count();
        for kept in 0..=checks.min(3) {
            let mut earlier = checks - kept;
            let mut conditions = path.conditions.clone();
            conditions.retain(|it| {
                !it.is_check || earlier.checked_sub(1).map(|less| earlier = less).is_none()
            });
            let Some(found) = with(conditions) else { continue };
            if !found.skips_checks || found.is_inside(buffers, prover) {
                return Some(found);
            } else if let Some(limit) = buffers.limit(load, prover) {
                return Some(Move { limit: Some(limit), ..found });
            }
        }
        with(path.conditions.clone()).filter(|it| !it.skips_checks)
    }

    /// The region's instructions that compute these values, and the level of a load that needs them.
    /// `None` if they cannot all be moved. Those in the head count toward the level, and stay.
    fn slice(&self, values: &[Value], stays: bool) -> Option<(Vec<Value>, usize)> {
        let (mut code, mut level, mut seen) = (Vec::new(), 0, HashSet::new());
        let mut stack: Vec<_> = values.iter().rev().map(|&it| (it, false)).collect();
        while let Some((value, is_ready)) = stack.pop() {
            if is_ready {
                code.push(value);
            } else if value.is_instruction()
                && self.region.paths.contains_key(&value.block())
                && seen.insert(value)
            {
                let is_in_head = value.block() == self.region.head;
                if let Some(earlier) = self.levels.get(&value) {
                    level = level.max(earlier + 1);
                } else if is_pure(value) {
                    stack.extend((!is_in_head).then_some((value, true)));
                    stack.extend(value.operands().into_iter().map(|it| (it, false)));
                } else if !is_in_head {
                    return None;
                }
            }
        }
        (stays || code.len() <= MOST_CODE).then_some((code, level))
    }
}
