//! The addresses of a cluster's other blocks.

use crate::FaultKind;
use crate::decode::{Decoded, Decoder};
use crate::exec::{Fallible, Step, fault};
use crate::registers::each;
use warpsmith_ptx::Type::{self, *};

impl Step<'_> {
    /// The place of a shared address in the block of this rank.
    pub(super) fn in_block(&self, lane: usize, address: u64, rank: u32) -> Fallible<u64> {
        let layout = &self.grid.cluster;
        let Some(mapped) = layout.map(address, rank) else {
            let problem = format!("a cluster of {} has no block of rank {rank}", layout.blocks);
            return fault(lane, FaultKind::Illegal(problem));
        };
        Ok(mapped)
    }
}

fn address_type(d: &mut Decoder) -> Decoded<Type> {
    let types: &[_] = if d.flag("shared::cluster") { &[U32, U64] } else { &[U64] };
    d.ty(types)
}

pub(super) fn map_address(d: &mut Decoder) -> Decoded {
    let ty = address_type(d)?;
    let (output, inputs) = d.signature(ty, &[ty, U32])?;
    d.emit_step(move |step, mask| {
        let [mut addresses, ranks] = [0, 1].map(|index| step.registers.get(inputs[index].0));
        for lane in each(mask) {
            addresses[lane] = step.in_block(lane, addresses[lane], ranks[lane] as u32)?;
        }
        step.registers.set(output, mask, &addresses);
        Ok(())
    });
    Ok(())
}

pub(super) fn rank_of_address(d: &mut Decoder) -> Decoded {
    let ty = address_type(d)?;
    let (output, inputs) = d.signature(U32, &[ty])?;
    d.emit_step(move |step, mask| {
        let rank = |address| step.grid.cluster.split(address).0.into();
        let ranks = step.registers.get(inputs[0].0).map(rank);
        step.registers.set(output, mask, &ranks);
        Ok(())
    });
    Ok(())
}
