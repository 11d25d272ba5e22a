//! Finds the stretches of code in which loads may move up, and the conditions that lead to each block.

use std::collections::{HashMap, HashSet};

use warpsmith_abi::operations::Memory;

use super::super::super::bounds::{is_convergent, is_fallback};
use super::super::phased_loops::PASSABLE;
use crate::analysis::checks::{panics, passing_outcome};
use crate::analysis::loops::Loops;
use crate::llvm::{Block, Opcode, Value};
use crate::operations;

/// A longer region has more loads than a thread has registers for.
const MOST_BLOCKS: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Condition {
    pub(super) flag: Value,
    pub(super) outcome: bool,
    /// The other outcome is a panic.
    pub(super) is_check: bool,
}

/// A thread that starts the head gets to a block if these conditions hold.
#[derive(Clone, Default)]
pub(super) struct Path {
    pub(super) conditions: Vec<Condition>,
    /// But it may first panic in a side branch.
    pub(super) hides_checks: bool,
}

/// Blocks that one block dominates, with no loop on the way to any of them, and no barrier but those
/// that `phased-loops` has marked.
pub(super) struct Region {
    pub(super) head: Block,
    pub(super) paths: HashMap<Block, Path>,
    /// In an order in which a thread could run them.
    pub(super) loads: Vec<Value>,
    /// The instructions that may write to memory, each with how many of the loads precede it.
    pub(super) writes: Vec<(Value, usize)>,
}

impl Region {
    /// Those in which branches come between loads only because of how the compiler has treated the code:
    /// it has added checks, unrolled a loop, or merged blocks.
    pub(super) fn all(function: Value, loops: &Loops, is_merged: bool) -> Vec<Self> {
        let (blocks, mut taken, mut regions) =
            (function.blocks_in_order(), HashSet::new(), Vec::new());
        for (index, &head) in blocks.iter().enumerate() {
            if !taken.contains(&head) {
                let region = Self::new(head, &blocks[index + 1..], loops);
                taken.extend(region.paths.keys().copied());
                let paths = || region.loads.iter().map(|it| &region.paths[&it.block()]);
                let has_checks =
                    paths().any(|it| it.hides_checks || it.conditions.iter().any(|it| it.is_check));
                let is_wanted = is_merged || has_checks || region.has_unrolled_exits();
                if is_wanted && !region.paths.keys().any(|&block| is_fallback(block)) {
                    regions.push(region);
                }
            }
        }
        regions
    }

    /// Whether two of its branches are copies of one loop's test.
    fn has_unrolled_exits(&self) -> bool {
        self.paths
            .keys()
            .filter(|block| block.terminator().has_tag(super::super::super::streams::EXIT))
            .count()
            > 1
    }

    fn new(head: Block, later: &[Block], loops: &Loops) -> Self {
        let mut region =
            Self { head, paths: HashMap::new(), loads: Vec::new(), writes: Vec::new() };
        // The blocks that a thread is sure to finish, once it has started them.
        let mut open = HashSet::from([head]);
        region.paths.insert(head, Path::default());
        region.loads.extend(head.instructions().into_iter().filter(|&it| is_movable(it)));
        let owner = |block| loops.innermost(block).map(|it| it.header);
        for &block in later.iter().take(4 * MOST_BLOCKS) {
            let is_inside = owner(block) == owner(head)
                && loops.predecessors(block).all(|it| open.contains(&it));
            if !is_inside || panics(block) || region.paths.len() >= MOST_BLOCKS {
                continue;
            }
            let Some(path) = region.path_to(block, loops) else { continue };
            region.paths.insert(block, path);
            if block.instructions().into_iter().all(|it| region.add(it)) {
                open.insert(block);
            }
        }
        region
    }

    /// Returns whether a load may move up past it.
    fn add(&mut self, instruction: Value) -> bool {
        use Opcode::{AtomicCmpXchg, AtomicRMW, Call, CallBranch, Fence, Load, Store};
        let is_write = match instruction.opcode() {
            Some(Load) if is_movable(instruction) => {
                self.loads.push(instruction);
                false
            }
            Some(Load | Store | AtomicRMW | AtomicCmpXchg | Fence) => true,
            Some(Call) if instruction.has_tag(PASSABLE) => true,
            Some(Call) if is_convergent(instruction) => return false,
            Some(Call) => match operations::of(instruction) {
                Some(op) => op.row().memory != Memory::Untouched,
                None if instruction.callee().is_some_and(Value::is_declaration) => {
                    !super::plan::is_pure(instruction)
                }
                None => return false,
            },
            opcode => return opcode != Some(CallBranch),
        };
        self.writes.extend(is_write.then_some((instruction, self.loads.len())));
        true
    }

    fn path_to(&self, block: Block, loops: &Loops) -> Option<Path> {
        let dominator = loops.dominators(block).nth(1)?;
        let mut path = self.paths.get(&dominator)?.clone();
        if let (Some(flag), Some(_)) = (dominator.flag(), loops.only_predecessor(block)) {
            let (outcome, is_check) =
                (dominator.successors()[0] == block, passing_outcome(dominator).is_some());
            path.conditions.push(Condition { flag, outcome, is_check });
            return Some(path).filter(|_| dominator.successors()[0] != dominator.successors()[1]);
        }
        // Every way on from the dominator must come here, or else panic.
        let (mut seen, mut stack) = (HashSet::from([block]), dominator.successors());
        while let Some(next) = stack.pop() {
            if panics(next) {
                path.hides_checks = true;
            } else if seen.insert(next) {
                let successors = next.successors();
                if next == self.head || !self.paths.contains_key(&next) || successors.is_empty() {
                    return None;
                }
                stack.extend(successors);
            }
        }
        Some(path)
    }
}

fn is_movable(instruction: Value) -> bool {
    instruction.is(Opcode::Load) && instruction.is_plain_access()
}
