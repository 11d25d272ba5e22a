//! What the host has checked of a kernel's buffers: how long they are, and that they do not overlap.

use std::collections::HashMap;

use warpsmith_abi::{Class, Kind};

use super::guard::Polynomial;
use super::prover::{Facts, Number, Prover};
use crate::analysis::pointers::origins;
use crate::kernel::Kernel;
use crate::llvm::{Builder, Context, Opcode, Predicate, Value};

struct Buffer {
    /// Nothing writes to it during the launch. Otherwise only its own pointer does, and no other thread
    /// writes to what this one reads.
    is_read_only: bool,
    /// Its length in bytes, if it is known, and the extents that must not be 0 for that to hold.
    length: Option<(Polynomial, Vec<Number>)>,
    /// The size of its elements, if it is a slice or a view.
    element: Option<i128>,
    /// The parameter that has the length of a slice, and the size of its element.
    slice: Option<(Value, u64)>,
}

/// A test of whether a load is inside a slice.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limit {
    /// The index in the address of this `element` is below the `length`. The index itself is not kept
    /// here, since it may be a load that is replaced when it moves.
    Index { element: Value, length: Value },
    /// From `start` to the `address` is less than `length` elements of `size` bytes. The load is of one.
    Address { address: Value, start: Value, length: Value, size: u64 },
}

impl Limit {
    pub(super) fn holds(self, context: Context, builder: &Builder) -> Value {
        let (word, long) = (context.int(32), context.int(64));
        let (smaller, larger) = match self {
            Self::Index { element, length } => match element.operand(1) {
                // A length is below 2^31, so a negative index fails either way.
                index
                    if (index.is(Opcode::ZExt) || index.is(Opcode::SExt))
                        && index.operand(0).ty() == word =>
                {
                    (index.operand(0), builder.cast(Opcode::Trunc, length, word))
                }
                index => (index, length),
            },
            Self::Address { address, start, length, size } => {
                let [address, start] =
                    [address, start].map(|it| builder.cast(Opcode::PtrToInt, it, long));
                (
                    builder.binary(Opcode::Sub, address, start),
                    builder.binary(Opcode::Mul, length, long.constant(size)),
                )
            }
        };
        builder.compare(Predicate::Ult, smaller, larger)
    }
}

pub(super) struct Buffers {
    context: Context,
    by_pointer: HashMap<Value, Buffer>,
}

impl Buffers {
    pub(super) fn new(context: Context, kernel: &Kernel, prover: &mut Prover<'_>) -> Self {
        let (params, mut by_pointer) = (prover.params(), HashMap::new());
        let mut first = 0;
        for param in &kernel.params {
            let Some(kind) = Kind::from_name(&param.kind) else { break };
            let count = kind.ptx_params(param.rank as usize, param.element.size as usize);
            let parts = params.get(first..first + count).unwrap_or_default();
            first += count;
            let [(_, pointer, input), sizes @ ..] = parts else { continue };
            if matches!(input.part.class, Class::ReadOnly | Class::Exclusive) {
                let is_array =
                    matches!(kind, Kind::Slice | Kind::Disjoint | Kind::View | Kind::DisjointView);
                let slice = matches!(kind, Kind::Slice | Kind::Disjoint)
                    .then(|| (sizes[0].1, input.part.size as u64));
                let sizes = is_array.then(|| sizes.iter().map(|it| prover.number(it.1)).collect());
                let length = sizes.and_then(|sizes| length(sizes, input.part.size));
                let (is_read_only, element) = (
                    input.part.class == Class::ReadOnly,
                    is_array.then_some(input.part.size as i128),
                );
                by_pointer.insert(*pointer, Buffer { is_read_only, length, element, slice });
            }
        }
        Self { context, by_pointer }
    }

    fn of(&self, load: Value) -> Option<(Value, &Buffer)> {
        let [pointer] = origins(load.operand(0))[..] else { return None };
        Some((pointer, self.by_pointer.get(&pointer)?))
    }

    /// Whether `load` reads from a buffer, and would read the same before these `writes`.
    pub(super) fn is_unchanged(
        &self,
        load: Value,
        mut writes: impl Iterator<Item = Value>,
        prover: &mut Prover<'_>,
    ) -> bool {
        let Some((pointer, buffer)) = self.of(load) else { return false };
        let size = |value: Value| i128::from(self.context.size_of(value.ty()));
        buffer.is_read_only
            || writes.all(|write| {
                if !write.is(Opcode::Store) {
                    return false;
                } else if origins(write.operand(1))
                    .iter()
                    .all(|&it| it != pointer && (it.is_param() || it.is(Opcode::Alloca)))
                {
                    return true;
                }
                let (read, written) =
                    (prover.number(load.operand(0)), prover.number(write.operand(1)));
                let facts = prover.facts_of(load);
                let end =
                    |start: &Number, value| Number { is: &start.is + size(value), ..start.clone() };
                // Addresses wrap, so a distance must not be too large either.
                let distance = prover.guard.atoms.range(&(&read.is - &written.is));
                let need = prover.at_most(&end(&written, write.operand(0)), &read, &facts);
                distance[1] < 1 << 63
                    && need.is_some_and(|it| prover.guard.is_cheap(it) && prover.guard.require(it))
            })
    }

    /// A test that passes wherever the program would run `load`, and only where that is inside its slice.
    pub(super) fn limit(&self, load: Value, prover: &mut Prover<'_>) -> Option<Limit> {
        let (start, &Buffer { slice: Some((length, size)), .. }) = self.of(load)? else {
            return None;
        };
        // The guard keeps a length below 2^31 only once it has a step for it.
        let small = prover.number(length);
        prover.guard.value(&small.is);
        let (address, width) = (load.operand(0), self.context.size_of(load.ty()));
        let parts = |it: Value| {
            let index =
                self.context.single_index(Some(it).filter(|it| it.is(Opcode::GetElementPtr))?)?;
            Some((it.operand(0), index))
        };
        let (element, offset) = match parts(address) {
            Some((element, (bytes, 1))) if bytes.as_int().is_some_and(|it| it < size) => {
                (element, bytes.as_int()?)
            }
            _ => (address, 0),
        };
        match parts(element) {
            Some((first, (index, stride)))
                if (first, stride) == (start, size) && offset + width <= size =>
            {
                Some(Limit::Index { element, length }).filter(|_| index.ty() == length.ty())
            }
            // An aligned element that starts inside the slice ends inside it.
            _ => (width == size && load.alignment() >= size).then_some(Limit::Address {
                address,
                start,
                length,
                size,
            }),
        }
    }

    pub(super) fn is_read_only(&self, load: Value) -> bool {
        self.of(load).is_some_and(|it| it.1.is_read_only)
    }

    /// Whether two loads are from one buffer.
    pub(super) fn is_same(&self, load: Value, other: Value) -> bool {
        self.of(load).zip(self.of(other)).is_some_and(|(a, b)| a.0 == b.0)
    }

    /// Whether `load` would read from the same element as another load does, which is at `near` and
    /// `distance` bytes before it.
    pub(super) fn is_in_same_element(
        &self,
        load: Value,
        near: &Number,
        distance: i128,
        prover: &mut Prover<'_>,
    ) -> bool {
        let Some((pointer, &Buffer { element: Some(size), .. })) = self.of(load) else {
            return false;
        };
        // An address is known only modulo 2^64, which leaves its remainder by a power of two alone.
        let offset = (size.count_ones() == 1)
            .then(|| (&near.is - &prover.number(pointer).is).modulo(size).as_constant());
        let last = size - i128::from(self.context.size_of(load.ty()));
        offset.flatten().is_some_and(|it| (0..=last).contains(&(it + distance)))
            && prover.guard.is_cheap(near.need)
            && prover.guard.require(near.need)
    }

    /// Has the guard make sure, if it can, that `load` would stay inside its buffer at this `address`.
    pub(super) fn is_inside(
        &self,
        load: Value,
        address: &Number,
        facts: &Facts,
        prover: &mut Prover<'_>,
    ) -> bool {
        let Some((pointer, Buffer { length: Some((length, extents)), .. })) = self.of(load) else {
            return false;
        };
        let start = prover.number(pointer);
        let last =
            Number::from(&(&start.is + length) + -i128::from(self.context.size_of(load.ty())));
        let mut needs =
            vec![prover.at_most(&start, address, facts), prover.at_most(address, &last, facts)];
        needs.extend(extents.iter().map(|extent| prover.at_most(&1.into(), extent, facts)));
        // The launch that the guard has admitted so far must not be turned away for this.
        let need = needs.into_iter().collect::<Option<Vec<_>>>().map(|all| prover.guard.all(all));
        need.is_some_and(|need| prover.guard.is_cheap(need) && prover.guard.require(need))
    }
}

/// From a slice's length, or from a view's extents and then the strides of all its axes but the last.
fn length(mut sizes: Vec<Number>, element: usize) -> Option<(Polynomial, Vec<Number>)> {
    let strides = sizes.split_off(sizes.len().div_ceil(2));
    let mut elements = sizes.last()?.is.clone();
    for (extent, stride) in sizes.iter().zip(&strides) {
        elements = &elements + &(&extent.is + -1).times(&stride.is)?;
    }
    let extents = if strides.is_empty() { Vec::new() } else { sizes };
    Some((elements.times(&(element as i128).into())?, extents))
}
