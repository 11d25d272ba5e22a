//! Runs each thread of a block as far as its index decides, to see which bytes of an array it writes.

use std::collections::HashMap;

use warpsmith_abi::operations::Position;

use crate::analysis::loops::Loops;
use crate::llvm::{Block, Context, Opcode, Predicate, Value};
use crate::operations;

/// How many blocks all the threads together may run.
const BUDGET: u32 = 1 << 16;
/// How many instructions deep to look for the thread's index.
const DEPTH: u32 = 32;

/// How to compute a number. Operands are indices of earlier nodes.
#[derive(Clone, Copy)]
enum Node {
    Constant(u64),
    Thread(usize),
    /// The phi that has this index.
    Phi(usize),
    /// With the mask of the result's bits.
    Binary(Opcode, usize, usize, u64),
    Compare(Predicate, usize, usize),
    Select(usize, usize, usize),
}

/// A block that leads to a phi, and the node for the value that it brings.
type Way = (Block, Option<usize>);

/// What matters of one basic block. A number is `None` if more than the thread's index decides it.
struct Step {
    /// The index of each phi, and its value for each way into the block.
    phis: Vec<(usize, Vec<Way>)>,
    /// The offset and size of each store to the array.
    stores: Vec<(usize, usize)>,
    flag: Option<usize>,
    successors: Vec<Block>,
}

pub(super) struct Threads<'a> {
    context: Context,
    array: Value,
    writes: &'a [Value],
    barrier: Value,
    /// The blocks that every thread runs on its way to the barrier, in order.
    route: Vec<Block>,
    nodes: Vec<Node>,
    indices: HashMap<Value, Option<usize>>,
    phis: HashMap<Value, usize>,
}

impl<'a> Threads<'a> {
    pub(super) fn new(
        context: Context,
        loops: &Loops,
        array: Value,
        writes: &'a [Value],
        barrier: Value,
    ) -> Self {
        let mut route: Vec<_> = loops.dominators(barrier.block()).collect();
        route.reverse();
        let (nodes, indices, phis) = Default::default();
        Self { context, array, writes, barrier, route, nodes, indices, phis }
    }

    /// Marks each byte that some thread of a block of this `shape` is sure to write before the barrier.
    pub(super) fn mark_writes(mut self, shape: [u32; 3], is_written: &mut [bool]) {
        let (mut steps, mut budget) = (HashMap::new(), BUDGET);
        let [x, y, z] = shape.map(u64::from);
        for rank in 0..x * y * z {
            let (thread, mut phis) = ([rank % x, rank / x % y, rank / x / y], HashMap::new());
            let (mut from, mut block, mut passed) = (None, self.route.first().copied(), 0);
            while let Some(here) = block.filter(|_| budget > 0) {
                budget -= 1;
                passed += usize::from(self.route.get(passed) == Some(&here));
                let step: &Step = steps.entry(here).or_insert_with(|| self.step(here));
                let arriving = |(index, ways): &(usize, Vec<_>)| {
                    let way = ways.iter().find(|it: &&Way| Some(it.0) == from);
                    (*index, way.and_then(|it| self.evaluate(it.1?, thread, &phis)))
                };
                let arrived: Vec<_> = step.phis.iter().map(arriving).collect();
                phis.extend(arrived);
                for &(offset, size) in &step.stores {
                    let start = self
                        .evaluate(offset, thread, &phis)
                        .and_then(|it| usize::try_from(it).ok());
                    if let Some(bytes) =
                        start.and_then(|it| is_written.get_mut(it..)?.get_mut(..size))
                    {
                        bytes.fill(true);
                    }
                }
                let flag = step.flag.and_then(|it| self.evaluate(it, thread, &phis));
                (from, block) = match (&step.successors[..], flag) {
                    _ if passed == self.route.len() => break,
                    (&[only], _) => (Some(here), Some(only)),
                    (&[yes, no], Some(flag)) => {
                        (Some(here), Some(if flag != 0 { yes } else { no }))
                    }
                    // Whichever way it goes, a thread that gets to the barrier runs the route's next block.
                    _ => {
                        phis.clear();
                        (None, Some(self.route[passed]))
                    }
                };
            }
        }
    }

    fn step(&mut self, block: Block) -> Step {
        let phi = |phi: Value| {
            let ways = phi
                .incoming()
                .into_iter()
                .map(|(value, from)| (from, self.node(value, DEPTH)))
                .collect();
            (self.phi(phi), ways)
        };
        let phis = block.phis().into_iter().map(phi).collect();
        let (barrier, writes) = (self.barrier, self.writes);
        let code = block.instructions().into_iter().take_while(|&it| it != barrier);
        let stores = code.filter(|it| writes.contains(it)).filter_map(|store| {
            let (value, address) = super::stored(store)?;
            let is_whole = !value.ty().is_aggregate()
                && value.ty().int_bits().is_none_or(u32::is_power_of_two);
            Some((
                self.node(address, DEPTH).filter(|_| is_whole)?,
                self.context.bytes_accessed(value.ty()) as usize,
            ))
        });
        let stores = stores.collect();
        Step {
            phis,
            stores,
            flag: block.flag().and_then(|it| self.node(it, DEPTH)),
            successors: block.successors(),
        }
    }

    fn phi(&mut self, phi: Value) -> usize {
        let count = self.phis.len();
        *self.phis.entry(phi).or_insert(count)
    }

    /// A pointer into the array counts as its offset. No other pointer has a node.
    fn node(&mut self, value: Value, depth: u32) -> Option<usize> {
        if let Some(&known) = self.indices.get(&value) {
            return known;
        }
        let node = depth
            .checked_sub(1)
            .and_then(|depth| self.translate(value, depth))
            .map(|it| self.add(it));
        self.indices.insert(value, node);
        node
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn translate(&mut self, value: Value, depth: u32) -> Option<Node> {
        use Opcode::{
            Add, And, Call, GetElementPtr, ICmp, LShr, Mul, Or, Phi, Select, Shl, Sub, Trunc, UDiv,
            URem, Xor, ZExt,
        };
        if let Some(number) = value.as_int().or((value == self.array).then_some(0)) {
            return Some(Node::Constant(number));
        }
        let bits = if value.ty().is_pointer() {
            64
        } else {
            value.ty().int_bits().filter(|&it| it <= 64)?
        };
        let (mask, opcode) = (u64::MAX >> (64 - bits), value.opcode()?);
        let mut operand = |index| self.node(value.operand(index), depth);
        Some(match opcode {
            Add | Sub | Mul | Shl | LShr | UDiv | URem | And | Or | Xor => {
                Node::Binary(opcode, operand(0)?, operand(1)?, mask)
            }
            ZExt | Trunc => Node::Binary(Or, operand(0)?, operand(0)?, mask),
            ICmp if !value.predicate().is_signed() && !value.operand(0).ty().is_pointer() => {
                Node::Compare(value.predicate(), operand(0)?, operand(1)?)
            }
            Select => Node::Select(operand(0)?, operand(1)?, operand(2)?),
            GetElementPtr => {
                let (index, size) = self
                    .context
                    .single_index(value)
                    .filter(|it| it.0.ty().int_bits() == Some(64))?;
                let (start, index) =
                    (self.node(value.operand(0), depth)?, self.node(index, depth)?);
                let size = self.add(Node::Constant(size));
                Node::Binary(Add, start, self.add(Node::Binary(Mul, index, size, mask)), mask)
            }
            Phi => Node::Phi(self.phi(value)),
            Call => match operations::position(value)? {
                Position::ThreadIndex(axis) => Node::Thread(axis),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// `None` if it is not known, or if its nodes share so many operands that it would take too long.
    fn evaluate(
        &self,
        node: usize,
        thread: [u64; 3],
        phis: &HashMap<usize, Option<u64>>,
    ) -> Option<u64> {
        self.evaluate_within(node, thread, phis, &mut 256)
    }

    fn evaluate_within(
        &self,
        node: usize,
        thread: [u64; 3],
        phis: &HashMap<usize, Option<u64>>,
        budget: &mut u32,
    ) -> Option<u64> {
        *budget = budget.checked_sub(1)?;
        let mut of = |node| self.evaluate_within(node, thread, phis, budget);
        match self.nodes[node] {
            Node::Constant(number) => Some(number),
            Node::Thread(axis) => Some(thread[axis]),
            Node::Phi(index) => *phis.get(&index)?,
            Node::Select(test, yes, no) => {
                of(test).and_then(|it| of(if it != 0 { yes } else { no }))
            }
            Node::Compare(predicate, left, right) => {
                let order = of(left)?.cmp(&of(right)?);
                Some(u64::from(match predicate {
                    Predicate::Eq => order.is_eq(),
                    Predicate::Ne => order.is_ne(),
                    Predicate::Ult => order.is_lt(),
                    Predicate::Ule => order.is_le(),
                    Predicate::Ugt => order.is_gt(),
                    _ => order.is_ge(),
                }))
            }
            Node::Binary(opcode, left, right, mask) => {
                let a = of(left)?;
                let b = if left == right { a } else { of(right)? };
                let shift = u32::try_from(b).ok().filter(|&by| by < mask.count_ones());
                let result = match opcode {
                    Opcode::Add => a.wrapping_add(b),
                    Opcode::Sub => a.wrapping_sub(b),
                    Opcode::Mul => a.wrapping_mul(b),
                    Opcode::Shl => a << shift?,
                    Opcode::LShr => a >> shift?,
                    Opcode::UDiv => a.checked_div(b)?,
                    Opcode::URem => a.checked_rem(b)?,
                    Opcode::And => a & b,
                    Opcode::Or => a | b,
                    _ => a ^ b,
                };
                Some(result & mask)
            }
        }
    }
}
