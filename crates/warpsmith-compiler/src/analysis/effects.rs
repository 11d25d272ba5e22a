//! The instructions through which one thread depends on others.

use crate::llvm::{Opcode, Value};
use crate::markers::{GRID_COUNTER, READ_PHASE, WRITE_PHASE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Waits for the whole grid.
    Grid,
    /// Waits for the whole cluster.
    Cluster,
    /// Waits for the whole block.
    Block,
    /// Waits for the whole block, which must agree on the shared array in its first operand.
    Phase,
    /// Waits for the whole warp.
    Warp,
    /// Waits for the lanes in its first operand.
    Lanes,
    /// Finds the lanes that are running together.
    ActiveMask,
    /// Reads memory that other threads may be writing.
    RacyRead,
    /// The user's own assembly, which may do any of these. Its `unsafe` block answers for it.
    Assembly,
}

impl Effect {
    /// Whether it matters which threads run it together.
    pub(crate) fn is_convergent(self) -> bool {
        self != Self::RacyRead
    }
}

/// Whether a safe kernel must prove which threads reach `instruction`.
pub(crate) fn is_collective(instruction: Value) -> bool {
    !matches!(
        of(instruction),
        None | Some(Effect::ActiveMask | Effect::RacyRead | Effect::Assembly)
    )
}

pub(crate) fn of(instruction: Value) -> Option<Effect> {
    match instruction.opcode()? {
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => Some(Effect::RacyRead),
        Opcode::Load => (!instruction.is_plain_access()).then_some(Effect::RacyRead),
        Opcode::Call => match instruction.assembly() {
            Some(text) => of_assembly(&text),
            None => of_call(
                instruction,
                &instruction.callee().filter(|callee| callee.is_declaration())?.name(),
            ),
        },
        _ => None,
    }
}

/// Knows the single instructions that the device crate writes.
fn of_assembly(text: &str) -> Option<Effect> {
    match text.split('.').next().filter(|_| text.matches(';').count() == 1) {
        // The comments tell these from a user's own, which need not pass the checks.
        _ if text.ends_with("; // whole cluster") => Some(Effect::Cluster),
        Some("mma" | "ldmatrix") if text.ends_with("; // whole warp") => Some(Effect::Warp),
        Some("mov") if text.contains("%cluster_") => None,
        Some("cvt") if text.contains("f16x2.f32 ") => None,
        Some("ld" | "atom") => Some(Effect::RacyRead),
        Some("st" | "fence" | "tex") => None,
        // As `black_box` has.
        _ if text.is_empty() => None,
        _ => Some(Effect::Assembly),
    }
}

fn of_call(call: Value, name: &str) -> Option<Effect> {
    match name {
        GRID_COUNTER => return Some(Effect::Grid),
        READ_PHASE | WRITE_PHASE => return Some(Effect::Phase),
        _ => {}
    }
    match name.strip_prefix("llvm.nvvm.")?.split('.').next()? {
        "barrier" => Some(Effect::Block),
        "activemask" => Some(Effect::ActiveMask),
        "shfl" | "vote" | "match" | "bar" if call.operand(0).as_int() == Some(u32::MAX.into()) => {
            Some(Effect::Warp)
        }
        "shfl" | "vote" | "match" | "bar" => Some(Effect::Lanes),
        _ => None,
    }
}
