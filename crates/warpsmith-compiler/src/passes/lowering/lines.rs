//! Without this, a profiler or the emulator would place an atomic, a barrier or a cell's store at a
//! line of the device crate. They go by the innermost line, even where the PTX says where it was inlined.

use std::collections::HashMap;

use crate::llvm::Module;
use crate::sources::is_library;

pub(crate) fn run(module: &Module) {
    let mut verdicts = HashMap::new();
    for instruction in module.instructions() {
        let users = instruction.frames().find(|frame| {
            let is_users = || frame.location().is_some_and(|place| !is_library(&place.file));
            *verdicts.entry(*frame).or_insert_with(is_users)
        });
        if let Some(frame) = users {
            instruction.set_frame(frame);
        }
    }
}
