//! The checks of a [row](crate::exec) in global memory, made once for all 32 lanes.

use super::accesses::ACCESS_INSTRUCTIONS;
use super::page::PAGE_BYTES;
use super::visit::Kind;
use super::{Here, Watch};
use crate::exec::{Intent, Purpose};
use crate::memory::Allocation;
use crate::registers::ALL;

impl Watch<'_> {
    /// Checks and records a plain access to the 32 elements from `start`, which lie in `allocation`.
    /// Returns `false`, having recorded nothing, if there may be something to report.
    #[inline(always)]
    pub(crate) fn access_row(
        &mut self,
        (here, intent): (Here, Intent),
        allocation: &Allocation,
        start: u64,
    ) -> bool {
        let (checks, writes) = (&self.monitor.checks, intent.purpose != Purpose::Read);
        let warp = &mut self.block.warps[self.warp];
        if checks.profile || intent.semantics.strong || warp.taints.stored.is_some() {
            return false;
        }
        let offset = (start - allocation.address) as usize;
        let bytes = offset..offset + 32 * intent.size;
        let written = allocation.written.as_ref().filter(|written| !written.is_complete());
        if !writes && written.is_some_and(|written| !written.has(bytes.clone())) {
            return false;
        }
        if checks.races {
            let page = self.monitor.shadow.page_of(allocation, start / PAGE_BYTES as u64);
            let (by, kind) = ((&self.block.order, self.warp, here.site), Kind::of(intent, false));
            if !page.visit_whole_row(by, kind, start as usize % PAGE_BYTES, intent.size) {
                return false;
            }
        }
        if let Some(written) = written.filter(|_| writes) {
            written.write(bytes);
        }
        if checks.sync {
            warp.last.note(here, ALL);
        }
        self.monitor.progress.instructions += ACCESS_INSTRUCTIONS - 1;
        true
    }
}
