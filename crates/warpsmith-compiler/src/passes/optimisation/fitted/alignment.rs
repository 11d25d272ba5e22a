//! Without this, a record of four floats is loaded in four pieces, and so are four floats in a row: Rust
//! promises only that they are aligned to 4 bytes. The host sees the addresses and the rows' lengths, and
//! mostly finds them aligned to 16.

use std::collections::{BTreeMap, HashMap};

use warpsmith_abi::Class;
use warpsmith_manifest::Op;

use super::Entry;
use super::guard::{Need, Polynomial, Product};
use super::prover::{Number, Prover};
use crate::analysis::pointers::{accessed, address, origins};
use crate::kernel::Kernel;
use crate::llvm::{Block, Module, Opcode, Place, Value};

/// The widest access, in bytes.
const WIDEST: i128 = 16;

/// Aligns each buffer of records as far as the records' size allows. Any run of a buffer that the runtime
/// has allocated is aligned so, and the fitted entry can therefore demand it.
pub(crate) fn of_records(module: &Module, kernel: &Kernel, entry: &mut Entry) {
    let aligned = super::prove(module, kernel, entry, |prover, _| {
        let mut params = prover.params();
        params.retain(|(_, pointer, input)| {
            let (align, address) = (natural(input.part.size), prover.number(*pointer));
            matches!(input.part.class, Class::ReadOnly | Class::Exclusive)
                && align > input.part.align as i128
                && divides(prover, align, &address).is_some_and(|need| prover.guard.require(need))
        });
        params
    });
    for (index, _, input) in aligned {
        kernel.function(module).add_int_attribute(
            Place::Param(index),
            "align",
            natural(input.part.size) as u64,
        );
    }
}

fn natural(size: usize) -> i128 {
    if size == 0 { 1 } else { WIDEST.min(1 << size.trailing_zeros()) }
}

/// Aligns the first of each run of neighbouring accesses, which LLVM's back end then joins. A launch whose
/// rows have an odd length fails that, so it is only for a wide entry.
pub(crate) fn of_runs(module: &Module, kernel: &Kernel, entry: &mut Entry) {
    let function = kernel.function(module);
    let accesses = |block: Block| -> Vec<_> {
        let is_global = |it: &Value| {
            address(*it).is_some_and(|at| {
                origins(at)
                    .iter()
                    .all(|it| it.is_param() && !function.has_param_attribute(*it, "byval"))
            })
        };
        block.instructions().into_iter().filter(is_global).collect()
    };
    let blocks: Vec<_> =
        function.blocks_in_order().into_iter().map(accesses).filter(|it| it.len() > 1).collect();
    if blocks.is_empty() || function.blocks().len() > super::MOST_BLOCKS {
        return;
    }
    // A launch must not lose what merging gains for the sake of a row's length.
    let only_pointers = entry.manifest.merges.is_some();
    let aligned = super::prove(module, kernel, entry, |prover, _| {
        let flags = function.blocks().into_iter().filter_map(Block::flag);
        prover.find_invariants(&super::sources(
            blocks.iter().flatten().filter_map(|&it| address(it)).chain(flags),
        ));
        let mut aligned = Vec::new();
        for (first, width, address) in
            blocks.iter().flat_map(|block| runs(module, block, prover)).collect::<Vec<_>>()
        {
            let has_length =
                |&(product, factor): &(Product, i128)| product.count() > 1 && factor % width != 0;
            if !(only_pointers && address.is.terms().iter().any(has_length))
                && prover.guard.is_cheap(address.need)
                && divides(prover, width, &address).is_some_and(|need| prover.guard.require(need))
            {
                aligned.push((first, width));
            }
        }
        aligned
    });
    aligned.into_iter().for_each(|(access, width)| access.set_alignment(width as u64));
}

/// The first access of each run that could be one wider access, with that width and its address.
fn runs(
    module: &Module,
    accesses: &[Value],
    prover: &mut Prover<'_>,
) -> Vec<(Value, i128, Number)> {
    let (mut rows, mut indices) = (Vec::<BTreeMap<i128, (Value, Number)>>::new(), HashMap::new());
    let size = |it| i128::from(module.context.size_of(accessed(it).ty()));
    for &access in accesses {
        let address = prover.number(address(access).expect("it is an access"));
        let offset = address.is.constant();
        let index = *indices
            .entry((&address.is + -offset, access.is(Opcode::Load), size(access)))
            .or_insert(rows.len());
        rows.resize_with(rows.len().max(index + 1), BTreeMap::new);
        rows[index].insert(offset, (access, address));
    }
    let mut found = Vec::new();
    for row in rows {
        let mut end = i128::MIN;
        for (&offset, (access, address)) in &row {
            let (size, is_free) = (size(*access), offset >= end);
            let is_run = |&width: &i128| {
                offset % width == 0
                    && (1..width / size).all(|it| row.contains_key(&(offset + it * size)))
            };
            let mut widths = [WIDEST, 8, 4]
                .into_iter()
                .filter(|&it| is_free && size > 0 && it > size && it % size == 0);
            if let Some(width) = widths.find(is_run) {
                end = offset + width;
                found.extend(
                    (width > access.alignment().into()).then(|| (*access, width, address.clone())),
                );
            }
        }
    }
    found
}

/// What makes `address` a multiple of `width` in every thread: that each of its varying terms is one, and
/// so is the rest.
fn divides(prover: &mut Prover<'_>, width: i128, address: &Number) -> Option<Need> {
    let guard = &mut prover.guard;
    let mut need = address.need;
    for factor in address.is.factors(|atom| guard.atoms.varies(atom)) {
        let left_over =
            guard.atoms.computed(Op::Rem, &factor.modulo(width), &Polynomial::from(width));
        let is_zero = guard.surely(&-&left_over)?;
        need = guard.both(need, is_zero);
    }
    Some(need)
}
