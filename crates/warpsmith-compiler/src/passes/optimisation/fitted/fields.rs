//! Without this, the `len` of `struct Stack { items: [u32; 48], len: usize }` stays in local memory with
//! the array, and each push loads and stores it. LLVM cannot tell that no index reaches it.
//!
//! A field that the prover shows to be apart from every indexed access gets a slot of its own, which
//! LLVM then puts in a register.

use std::collections::{BTreeMap, HashSet};

use super::Entry;
use super::prover::{Facts, Number, Prover};
use crate::Error;
use crate::analysis::pointers::{accessed, origins};
use crate::kernel::Kernel;
use crate::llvm::{Builder, Context, Intrinsic, Module, Opcode, Value};

/// The most fields of one slot to try.
const MOST_FIELDS: usize = 16;

/// A load or a store, and its address.
type Access = (Value, Value);

/// All that uses a stack slot.
struct Uses {
    slot: Value,
    /// The loads and stores at constant offsets, by their first byte and their size.
    fixed: BTreeMap<[u64; 2], Vec<Access>>,
    indexed: Vec<Access>,
    /// The fills and copies, which may touch any byte.
    calls: Vec<Value>,
}

pub(crate) fn run(module: &Module, kernel: &Kernel, entry: &mut Entry) -> Result<(), Error> {
    let (context, function) = (module.context, kernel.function(module));
    let slots = function.instructions().into_iter().filter(|it| it.is(Opcode::Alloca));
    let mut all: Vec<_> = slots.filter_map(|slot| Uses::new(context, slot)).collect();
    all.retain(|it| !it.indexed.is_empty() && (1..=MOST_FIELDS).contains(&it.fixed.len()));
    if all.is_empty() {
        return Ok(());
    }
    let apart = super::prove(module, kernel, entry, |prover, _| {
        let addresses = all.iter().flat_map(|it| &it.indexed).map(|it| it.1);
        prover.find_invariants(&super::sources(addresses));
        let fields = all.iter().flat_map(|uses| uses.fixed.keys().map(move |&field| (uses, field)));
        fields.filter(|&(uses, field)| uses.is_apart(context, field, prover)).collect::<Vec<_>>()
    });
    apart.iter().for_each(|&(uses, field)| uses.move_out(context, field));
    match apart.is_empty() {
        true => Ok(()),
        false => module.run(
            "function(memcpyopt,sroa,gvn,dse,instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>)",
        ),
    }
}

fn size(context: Context, access: Value) -> u64 {
    context.size_of(accessed(access).ty())
}

impl Uses {
    /// `None` if the slot's address may get anywhere else.
    fn new(context: Context, slot: Value) -> Option<Self> {
        let mut uses =
            Self { slot, fixed: BTreeMap::new(), indexed: Vec::new(), calls: Vec::new() };
        let (mut seen, mut stack) = (HashSet::new(), vec![(slot, Some(0_u64))]);
        while let Some((pointer, offset)) = stack.pop() {
            for user in pointer.users().into_iter().filter(|&it| seen.insert((it, pointer))) {
                match user.opcode()? {
                    Opcode::GetElementPtr => {
                        let (index, size) = context.single_index(user)?;
                        let moved = || offset?.checked_add(index.as_int()?.checked_mul(size)?);
                        stack.push((user, moved()));
                    }
                    Opcode::Phi | Opcode::Select if origins(user) == [slot] => {
                        stack.push((user, None))
                    }
                    Opcode::Load | Opcode::Store
                        if user.is_plain_access()
                            && (user.is(Opcode::Load) || user.operand(0) != pointer) =>
                    {
                        match offset {
                            Some(at) => uses.fixed.entry([at, size(context, user)]).or_default(),
                            None => &mut uses.indexed,
                        }
                        .push((user, pointer));
                    }
                    Opcode::ICmp => {}
                    Opcode::Call if user.calls(Intrinsic::Lifetime) => {}
                    Opcode::Call if user.calls_plain("memset") || user.calls_plain("memcpy") => {
                        uses.calls.push(user);
                    }
                    _ => return None,
                }
            }
        }
        Some(uses)
    }

    /// Whether no other load or store touches the field.
    fn is_apart(
        &self,
        context: Context,
        field @ [start, width]: [u64; 2],
        prover: &mut Prover<'_>,
    ) -> bool {
        let (end, whole) =
            (start.saturating_add(width), context.size_of(self.slot.allocated_type()));
        let overlaps = |&[at, bytes]: &[u64; 2]| {
            [at, bytes] != field && at < end && start < at.saturating_add(bytes)
        };
        let misses = |&(access, address): &Access| {
            let facts = prover.facts_of(access);
            let offset = self.offset(context, address, &facts, prover);
            let before = [0, i128::from(start) - i128::from(size(context, access))];
            [before, [end.into(), whole.into()]].into_iter().any(|range| {
                let need = prover.within(&offset, range, &facts);
                need.is_some_and(|it| prover.guard.is_cheap(it) && prover.guard.require(it))
            })
        };
        end <= whole && !self.fixed.keys().any(overlaps) && self.indexed.iter().all(misses)
    }

    /// How many bytes into the slot an `address` is. An index is read as its check reads it, since the prover
    /// may know no more of it than that it has passed.
    fn offset(
        &self,
        context: Context,
        address: Value,
        facts: &Facts,
        prover: &mut Prover<'_>,
    ) -> Number {
        let mut by_parts = || {
            let (index, size) =
                context.single_index(Some(address).filter(|it| it.is(Opcode::GetElementPtr))?)?;
            index.ty().int_bits().filter(|&bits| bits == 64)?;
            let index = if index.is_constant() {
                prover.number(index)
            } else {
                prover.read(index, false, facts)
            };
            let bytes = prover.combine(Opcode::Mul, &index, &i128::from(size).into())?;
            let start = self.offset(context, address.operand(0), facts, prover);
            prover.combine(Opcode::Add, &start, &bytes)
        };
        by_parts().unwrap_or_else(|| {
            let whole = prover.number(address);
            Number { is: &whole.is - &prover.number(self.slot).is, ..whole }
        })
    }

    /// The field is copied to its old place before each fill or copy, and back after it.
    fn move_out(&self, context: Context, field @ [start, width]: [u64; 2]) {
        let builder = Builder::after(context, self.slot);
        let align = self.slot.alignment();
        let (own, old) =
            (builder.alloca(context.bytes(width), align), builder.offset(self.slot, start));
        for &(access, address) in &self.fixed[&field] {
            access.replace_operand(address, own);
        }
        for &call in &self.calls {
            Builder::before(context, call).copy(old, own, width, 1);
            Builder::after(context, call).copy(own, old, width, 1);
        }
    }
}
