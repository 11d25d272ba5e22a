//! Vector clocks over a grid's threads.
//!
//! A clock is an immutable trie that shares its unchanged parts with the clocks it was made from. So
//! a copy is free, and a join costs only as much as the two differ: a counter that every block
//! releases in turn takes time in proportion to the blocks, not to their square.

use crate::registers::per_lane;
use std::rc::Rc;

const DIGIT_BITS: u32 = 3;
/// The number of trie levels that select a warp within a block.
const WARP_LEVELS: u32 = 2;

/// A vector clock: for each thread, the time before which its accesses happen before the clock's
/// owner. Each thread's time is counted by its own block.
#[derive(Clone, Default)]
pub(super) struct Clock(Option<Rc<Node>>);

enum Node {
    /// An inner node. Every thread below it has a time of at least `floor`.
    Branch {
        floor: u32,
        children: [Clock; 1 << DIGIT_BITS],
    },
    Warp([u32; 32]),
}

/// The path from the root to one warp, in a trie that is deep enough for the grid.
#[derive(Clone, Copy)]
pub(super) struct Path {
    key: u64,
    levels: u32,
}

impl Path {
    pub(super) fn new(block_bits: u32, block: u64, warp: usize) -> Self {
        let key = block << (WARP_LEVELS * DIGIT_BITS) | warp as u64;
        Self { key, levels: WARP_LEVELS + block_bits.div_ceil(DIGIT_BITS) }
    }

    fn digit(self, level: u32) -> usize {
        (self.key >> (level * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
    }
}

impl Clock {
    /// A clock that covers one warp's lanes up to `times`, and that warp's whole block up to
    /// `block_time`.
    pub(super) fn of(path: Path, block_time: u32, times: [u32; 32]) -> Self {
        (0..path.levels).fold(Self::new(Node::Warp(times)), |child, level| {
            let mut children: [Self; _] = Default::default();
            children[path.digit(level)] = child;
            let floor = if level + 1 == WARP_LEVELS { block_time } else { 0 };
            Self::new(Node::Branch { floor, children })
        })
    }

    fn new(node: Node) -> Self {
        Self(Some(Rc::new(node)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether this clock covers what a lane did at `time`.
    pub(super) fn knows(&self, path: Path, lane: usize, time: u32) -> bool {
        let (mut clock, mut level) = (self, path.levels);
        loop {
            match clock.0.as_deref() {
                None => return false,
                Some(Node::Warp(times)) => return time < times[lane],
                Some(Node::Branch { floor, .. }) if time < *floor => return true,
                Some(Node::Branch { children, .. }) => {
                    level -= 1;
                    clock = &children[path.digit(level)];
                }
            }
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    #[inline]
    pub(super) fn join(&mut self, other: &Self) {
        if !other.is_empty() {
            *self = self.joined(other);
        }
    }

    fn joined(&self, other: &Self) -> Self {
        let (ours, theirs) = match (self.0.as_deref(), other.0.as_deref()) {
            (Some(ours), Some(theirs)) if !self.is(other) => (ours, theirs),
            (None, _) => return other.clone(),
            _ => return self.clone(),
        };
        let node = match (ours, theirs) {
            (Node::Warp(a), Node::Warp(b)) => Node::Warp(per_lane(|lane| a[lane].max(b[lane]))),
            (Node::Branch { floor, children: a }, Node::Branch { floor: other, children: b }) => {
                let children = std::array::from_fn(|index| a[index].joined(&b[index]));
                Node::Branch { floor: *floor.max(other), children }
            }
            _ => unreachable!("the clocks of a launch have one depth"),
        };
        // If both nodes equal the result, share the other clock's. A later join of the two clocks
        // then stops at this node.
        match (node.same(theirs), node.same(ours)) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Self::new(node),
        }
    }
}

impl Node {
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Warp(a), Self::Warp(b)) => a == b,
            (Self::Branch { floor, children: a }, Self::Branch { floor: other, children: b }) => {
                floor == other && a.iter().zip(b).all(|(a, b)| a.is(b))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_vector_clock() {
        const BLOCKS: usize = 11;
        let path = |block: usize, warp| Path::new(4, block as u64, warp);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut clocks = vec![(Clock::default(), vec![0; BLOCKS << 10]); 6];
        for round in 1..200 {
            let (to, from) = (rng.usize(..clocks.len()), rng.usize(..clocks.len()));
            let (mut other, mut plain) = clocks[from].clone();
            let (block, warp, floor) = (rng.usize(..BLOCKS), rng.usize(..32), rng.u32(..round));
            let times = per_lane(|_| rng.u32(..2 * round));
            other.join(&Clock::of(path(block, warp), floor, times));
            for (thread, time) in plain[block << 10..][..1024].iter_mut().enumerate() {
                let own = if thread / 32 == warp { times[thread % 32] } else { 0 };
                *time = floor.max(own).max(*time);
            }
            let (clock, expected) = &mut clocks[to];
            clock.join(&other);
            for (thread, (time, other)) in expected.iter_mut().zip(plain).enumerate() {
                *time = other.max(*time);
                let knows =
                    |time| clock.knows(path(thread >> 10, thread / 32 % 32), thread % 32, time);
                assert!(!knows(*time) && (*time == 0 || knows(*time - 1)), "round {round}");
            }
        }
    }
}
