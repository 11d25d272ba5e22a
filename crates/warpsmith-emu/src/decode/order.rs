//! Orders a function's basic blocks so that running the lanes that are furthest behind first
//! brings them back together.
//!
//! Without it, a compiler's layout decides: lanes that jump back to a join placed early would run
//! on and leave the others behind. Here every block follows its predecessors, a loop's blocks are
//! adjacent, and its back edges meet in one jump at its end. This is Bourdoncle's weak topological
//! order, which also covers irreducible loops.

use crate::program::{Action, Code, Op};
use std::collections::HashMap;

/// Loops nested deeper than this keep the order of the search: still correct, but their lanes may
/// rejoin late. It bounds the time spent here.
const MAX_LOOP_DEPTH: usize = 32;

// A block's number in the search, before it is reached and after its component is complete.
const UNSEEN: usize = usize::MAX - 1;
const DONE: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Block(usize),
    /// The jump back to a loop's header.
    Latch(usize),
}

fn targets(action: &mut Action) -> &mut [u32] {
    match action {
        Action::Jump(target) => std::slice::from_mut(target),
        Action::Switch(_, targets) => targets,
        _ => &mut [],
    }
}

fn ends_block(op: &Op) -> bool {
    matches!(op.action, Action::Jump(_) | Action::Switch(..) | Action::Return | Action::Exit)
}

fn falls_through(op: &Op) -> bool {
    op.guard.is_some() || !ends_block(op)
}

/// Reorders `code`, drops what is unreachable, and turns labels into indices of operations.
pub(super) fn arrange(code: &mut Code, labels: &[usize]) {
    let ends = code.ops.iter().enumerate().filter(|(_, op)| ends_block(op));
    let mut starts: Vec<_> = ends.map(|(index, _)| index + 1).chain(labels.to_vec()).collect();
    starts.push(0);
    starts.sort_unstable_by_key(|&start| start);
    starts.dedup();

    let mut ops = code.ops.drain(..).zip(code.sites.drain(..));
    let (mut blocks, mut successors) = (Vec::new(), Vec::new());
    for (index, bounds) in starts.windows(2).enumerate() {
        let mut block: Vec<_> = ops.by_ref().take(bounds[1] - bounds[0]).collect();
        let mut next = Vec::new();
        if let Some((last, _)) = block.last_mut() {
            for target in targets(&mut last.action) {
                *target = starts.partition_point(|&start| start < labels[*target as usize]) as u32;
                next.push(*target as usize);
            }
            next.extend(falls_through(last).then_some(index + 1));
        }
        blocks.push(block);
        successors.push(next);
    }
    drop(ops);

    let mut order = Vec::new();
    place(&successors, &mut vec![UNSEEN; blocks.len()], 0, 0, &mut order);
    let rank: HashMap<_, _> = order.iter().enumerate().map(|(rank, &item)| (item, rank)).collect();
    let route = |from: usize, block: usize| {
        let direct = rank[&Item::Block(block)];
        let latch = rank.get(&Item::Latch(block)).filter(|&&latch| direct <= from && from < latch);
        *latch.unwrap_or(&direct) as u32
    };

    let mut positions = Vec::new();
    for (from, &item) in order.iter().enumerate() {
        positions.push(code.ops.len() as u32);
        let next = match item {
            Item::Latch(header) => Some(route(from, header)),
            Item::Block(index) => {
                for (mut op, site) in std::mem::take(&mut blocks[index]) {
                    for target in targets(&mut op.action) {
                        *target = route(from, *target as usize);
                    }
                    code.ops.push(op);
                    code.sites.push(site);
                }
                code.ops.last().filter(|op| falls_through(op)).map(|_| route(from, index + 1))
            }
        };
        if let Some(next) = next.filter(|&next| next as usize != from + 1) {
            code.ops.push(Op { guard: None, action: Action::Jump(next) });
            code.sites.push(code.sites.last().copied().unwrap_or_default());
        }
    }
    for target in code.ops.iter_mut().flat_map(|op| targets(&mut op.action)) {
        *target = positions[*target as usize];
    }
}

/// Appends the [`UNSEEN`] blocks that `entry` reaches. Inside a loop, `entry` is the header, and
/// edges to it do not count.
fn place(
    successors: &[Vec<usize>],
    numbers: &mut [usize],
    entry: usize,
    depth: usize,
    order: &mut Vec<Item>,
) {
    let follows = |block: usize| depth == 0 || block != entry;
    for component in components(successors, numbers, entry, follows).into_iter().rev() {
        let header = component[0];
        let repeats = |block: usize| successors[block].contains(&header);
        if component.len() == 1 || depth == MAX_LOOP_DEPTH {
            order.extend(component.into_iter().map(Item::Block));
            continue;
        }
        component.iter().for_each(|&block| numbers[block] = UNSEEN);
        place(successors, numbers, header, depth + 1, order);
        // A lone back edge in the last block is already the latch.
        if component
            .iter()
            .any(|&block| repeats(block) && order.last() != Some(&Item::Block(block)))
        {
            order.push(Item::Latch(header));
        }
    }
}

/// Tarjan's strongly connected components, successors first. Each starts with its first block
/// reached. The search keeps its own stack, as a chain of blocks can be very long.
fn components(
    successors: &[Vec<usize>],
    numbers: &mut [usize],
    entry: usize,
    follows: impl Fn(usize) -> bool,
) -> Vec<Vec<usize>> {
    let mut found = Vec::new();
    let mut open = vec![entry];
    // A block's number is its place in `open`.
    numbers[entry] = 0;
    let mut path = vec![(0, 0, successors[entry].iter())];
    while let Some((number, lowest, edges)) = path.last_mut() {
        if let Some(&next) = edges.find(|&&next| follows(next)) {
            if numbers[next] != UNSEEN {
                *lowest = numbers[next].min(*lowest);
            } else {
                numbers[next] = open.len();
                path.push((open.len(), open.len(), successors[next].iter()));
                open.push(next);
            }
            continue;
        }
        let (number, lowest) = (*number, *lowest);
        path.pop();
        if lowest == number {
            let component = open.split_off(number);
            component.iter().for_each(|&block| numbers[block] = DONE);
            found.push(component);
        } else if let Some((_, parent, _)) = path.last_mut() {
            *parent = lowest.min(*parent);
        }
    }
    found
}
