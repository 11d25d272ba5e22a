//! Without this, the device crate's markers would be undefined functions. The analyses have seen
//! them by now, so each becomes what it does at run time.

use super::shared;
use crate::Error;
use crate::llvm::{Builder, Linkage, Module, space};
use crate::markers::{
    BARRIER, GRID_AGREES, GRID_COUNTER, RANKED, READ_PHASE, SCRATCH, WHOLE_WARPS, WRITE_PHASE,
};

pub(crate) fn lower(module: &Module) -> Result<(), Error> {
    let (context, word) = (module.context, module.context.int(32));
    for call in RANKED.into_iter().chain([GRID_AGREES]).flat_map(|name| module.calls(name)) {
        call.replace(call.operand(0));
    }
    for call in module.calls(WHOLE_WARPS) {
        call.erase();
    }
    for call in [WRITE_PHASE, READ_PHASE].into_iter().flat_map(|name| module.calls(name)) {
        Builder::before(context, call)
            .call(module.declare(BARRIER, context.void().function(&[word])), &[word.zero()]);
        call.replace(call.operand(0));
    }
    for call in module.calls(SCRATCH) {
        let (size, align) =
            call.operand(0).as_int().zip(call.operand(1).as_int()).ok_or(Error::Mismatch)?;
        call.replace(shared::add_static(module, "scratch", size, align));
    }
    let grid_barriers = module.calls(GRID_COUNTER);
    if !grid_barriers.is_empty() {
        let counter = module.add_variable("grid_counter", context.int(64), space::GLOBAL);
        counter.set_initializer(context.int(64).zero());
        counter.set_linkage(Linkage::Internal);
        for call in grid_barriers {
            call.replace(counter.cast_address(context.pointer()));
        }
    }
    Ok(())
}
