//! Decides which entries must be compiled in one part.
//!
//! Each part has its own copy of every variable in it, and its own address for every function. So
//! entries go together if they reach the same static, or if one may call a function whose address
//! another has taken.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use warpsmith_manifest::{Manifest, record};
use warpsmith_ptx::Space;
use warpsmith_ptx::outline::Kind;

use super::source::Source;

/// Something that puts all the entries that have it in one group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Tie {
    /// A variable that kernels may write, or whose address they may compare.
    Static(usize),
    /// Taking a function's address or calling through one, other than to format text. One kernel
    /// may leave a `Box<dyn Shape>` in a buffer for another.
    Pointers,
    /// Taking a formatter's address, or calling through a pointer while formatting, as every kernel
    /// that prints does. A safe kernel is given only plain data, so but for a static it calls no other
    /// kernel's function here. So this ties nothing until it is turned into [`Self::Pointers`].
    Formatters,
}

pub(super) struct Groups {
    /// The variables of which each part has a copy that the runtime keeps equal to the others.
    pub replicated: Vec<usize>,
    /// The symbols of the manifest's safe kernels.
    safe: BTreeSet<String>,
    /// For each entry and static that has a tie, the first member of its group.
    leaders: OnceLock<HashMap<usize, usize>>,
}

impl Groups {
    pub(super) fn new(source: &Source, manifest: &Manifest) -> Self {
        let constants = manifest.statics.iter().filter(|it| it.constant).map(|it| &*it.symbol);
        let names = constants.chain([record::ADDRESS_SYMBOL, record::LOCK_SYMBOL]);
        let safe = manifest.kernels.iter().filter(|it| !it.is_unsafe).map(|it| it.symbol.clone());
        Self {
            replicated: names.filter_map(|name| source.find(name)).collect(),
            safe: safe.collect(),
            leaders: OnceLock::new(),
        }
    }

    /// Whether a symbol is an entry or a static, and so is in exactly one part.
    pub(super) fn has_one_part(&self, source: &Source, symbol: usize) -> bool {
        source.symbols[symbol].kind == Kind::Entry || self.is_static(source, symbol)
    }

    /// The entries and statics in the same part as `member`, itself included, in ascending order.
    pub(super) fn members(&self, source: &Source, member: usize) -> Vec<usize> {
        // Most entries have no tie, and then the text of the others need not be read.
        if self.ties(source, member).is_empty() {
            return vec![member];
        }
        let leaders = self.leaders.get_or_init(|| self.find_leaders(source));
        let together = |other: &usize| leaders.get(other) == leaders.get(&member);
        (0..source.symbols.len()).filter(together).collect()
    }

    fn find_leaders(&self, source: &Source) -> HashMap<usize, usize> {
        let members = (0..source.symbols.len()).filter(|&it| self.has_one_part(source, it));
        let members: Vec<_> = members.map(|it| (it, self.ties(source, it))).collect();
        // An `unsafe` kernel may be given a `dyn Display`, which any kernel that formats may have made.
        let shares_formatters = members.iter().any(|(member, ties)| {
            let formats_object = |it: &usize| is_for_trait_object(&source.symbols[*it].name);
            self.is_unsafe_entry(source, *member)
                && ties.contains(&Tie::Formatters)
                && (ties.contains(&Tie::Pointers)
                    || source.reach(&[*member]).iter().any(formats_object))
        });
        let mut groups: Vec<(BTreeSet<Tie>, Vec<usize>)> = Vec::new();
        for (member, mut ties) in members {
            // An `unsafe` kernel may be given any address, also one that it calls while it formats.
            if ties.remove(&Tie::Formatters)
                && (shares_formatters || self.is_unsafe_entry(source, member))
            {
                ties.insert(Tie::Pointers);
            }
            let mut merged = (ties.clone(), vec![member]);
            for (more_ties, more) in groups.extract_if(.., |group| !group.0.is_disjoint(&ties)) {
                merged.0.extend(more_ties);
                merged.1.extend(more);
            }
            groups.push(merged);
        }
        groups.iter().flat_map(|(_, group)| group.iter().map(|&it| (it, group[0]))).collect()
    }

    fn ties(&self, source: &Source, member: usize) -> BTreeSet<Tie> {
        let pointer_tie = |function: usize| match is_formatting(&source.symbols[function].name) {
            true => Tie::Formatters,
            false => Tie::Pointers,
        };
        let mut ties = BTreeSet::new();
        for symbol in source.reach(&[member]) {
            let references = source.references(symbol);
            let is_function = |it: &usize| source.symbols[*it].kind == Kind::Function;
            ties.extend(references.addresses.iter().copied().filter(is_function).map(pointer_tie));
            ties.extend(references.calls_through_pointer.then(|| pointer_tie(symbol)));
            ties.extend(self.is_static(source, symbol).then_some(Tie::Static(symbol)));
        }
        ties
    }

    fn is_unsafe_entry(&self, source: &Source, member: usize) -> bool {
        let symbol = &source.symbols[member];
        // A kernel's other entries have its symbol, then a `$` and a word.
        let kernel = symbol.name.split('$').next().unwrap_or_default();
        symbol.kind == Kind::Entry && !self.safe.contains(kernel)
    }

    fn is_static(&self, source: &Source, index: usize) -> bool {
        let symbol = &source.symbols[index];
        matches!(symbol.kind, Kind::Variable(Space::Global | Space::Const))
            && !self.replicated.contains(&index)
            && !is_plain_data(&symbol.name)
    }
}

/// Whether a variable's name is one that the compiler gives only to read-only data whose address
/// means nothing. Any other variable is taken for a static.
fn is_plain_data(name: &str) -> bool {
    let is_unnamed = ["constant_$_", "unnamed_$_", "anon_$_", "switch_$_"];
    // A mangled path names its crate first, as in `_RNvNtCs1a2B_4core3num5TABLE`.
    let path = name.strip_prefix("_RN").and_then(|rest| rest.split_once('_')).unwrap_or_default().1;
    name.contains("$in$")
        || is_unnamed.iter().any(|start| name.starts_with(start))
        || ["4core", "16warpsmith_device"].iter().any(|library| path.starts_with(library))
}

/// Whether a function is a formatter whose type has a `dyn`, the bounds of which end in `EL_`.
fn is_for_trait_object(name: &str) -> bool {
    is_formatting(name) && name.contains("EL_")
}

/// Whether a function is part of `core::fmt`, implements one of its traits, or prints.
fn is_formatting(name: &str) -> bool {
    ["3fmt", "16warpsmith_device5print", "__warpsmith_format_"].iter().any(|it| name.contains(it))
}
