//! Lays out each kernel's shared memory, from the variables that it can reach.

use super::{Decoded, Linker};
use crate::module::SharedLayout;
use crate::properties::STATIC_SHARED_BYTES;
use std::collections::{BTreeSet, HashSet};

pub(super) struct Variable {
    pub(super) size: usize,
    pub(super) align: usize,
    pub(super) dynamic: bool,
}

/// CUDA's cooperative groups find scratch space through this special register. Here it names a
/// variable that every module has, and that takes room only in the kernels that reach it.
pub(super) const RESERVED_NAME: &str = "%reserved_smem_offset_1";
pub(super) const RESERVED: Variable = Variable { size: 1024, align: 16, dynamic: false };

/// What one function refers to.
#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) shared: HashSet<usize>,
    pub(crate) callees: HashSet<usize>,
    pub(crate) indirect_calls: bool,
}

impl Linker<'_> {
    pub(super) fn shared_layout(&self, kernel: usize, uses: &[Uses]) -> Decoded<SharedLayout> {
        let mut layout = SharedLayout::default();
        let (mut pending, mut reached) = (vec![kernel], HashSet::from([kernel]));
        let mut pointed_to = self.address_taken.iter();
        let mut variables = BTreeSet::<usize>::new();
        while let Some(function) = pending.pop() {
            let used = &uses[function];
            variables.extend(&used.shared);
            pending.extend(used.callees.iter().filter(|&&callee| reached.insert(callee)));
            if used.indirect_calls {
                pending.extend(pointed_to.by_ref().filter(|&&callee| reached.insert(callee)));
            }
        }
        let (dynamic, fixed): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|&index| self.shared[index].dynamic);
        let mut end = 0usize;
        for index in fixed {
            let start = end.next_multiple_of(self.shared[index].align);
            layout.addresses.push((index, start as u32));
            end = start + self.shared[index].size;
            if end > STATIC_SHARED_BYTES {
                return Err(format!(
                    "static shared memory exceeds {STATIC_SHARED_BYTES} bytes: size it at launch"
                ));
            }
        }
        // Every `.extern .shared` array is a name for the same bytes.
        let align = dynamic.iter().map(|&index| self.shared[index].align.max(16)).max();
        layout.static_bytes = end.next_multiple_of(align.unwrap_or(1));
        let start = layout.static_bytes as u32;
        layout.addresses.extend(dynamic.into_iter().map(|index| (index, start)));
        Ok(layout)
    }
}
