//! A decoded module: what the decoder makes and warps run.

use crate::chain::{LaneFn, Link, Operands};
use crate::check::Flow;
use crate::exec::{Fallible, Step};
use crate::isa::{Barrier, Exchange};
use crate::memory::CODE_WINDOW;
use crate::registers::{Mask, Row, Slot};
use crate::{Param, SourceLocation};
use std::collections::HashMap;
use warpsmith_ptx::Position;

pub(crate) type StepFn = Box<dyn Fn(&mut Step, Mask) -> Fallible + Send + Sync>;

/// One step of a warp. Most instructions decode to one.
pub(crate) struct Op {
    pub(crate) guard: Option<Guard>,
    pub(crate) action: Action,
}

#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub(crate) slot: Slot,
    /// All ones if the guard is negated.
    pub(crate) invert: Mask,
}

/// A jump's target is a label's number while decoding, and then an index into [`Code::ops`].
///
/// The tag has a byte of its own, which the executor's loop reads with no unpacking.
#[repr(u8)]
pub(crate) enum Action {
    Lanes(LaneFn, Operands),
    /// Anything else that neither branches nor waits.
    Step(StepFn),
    Jump(u32),
    Switch(Slot, Box<[u32]>),
    Call(Box<Call>),
    Return,
    Exit,
    Barrier(Box<Barrier>),
    Exchange(Box<Exchange>),
}

/// Arguments and results pass through local memory: these are places in the caller's frame.
pub(crate) struct Call {
    pub(crate) callee: Callee,
    pub(crate) signature: Signature,
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Direct(usize),
    Indirect(Slot),
}

/// The places of parameters and results in a frame, or of a kernel's parameters in their buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    pub(crate) params: Vec<Param>,
    pub(crate) results: Vec<Param>,
}

impl Signature {
    /// Whether `call` passes what this function takes. It may ignore the results.
    pub(crate) fn accepts(&self, call: &Self) -> bool {
        let alike =
            |a: &[Param], b: &[Param]| a.iter().map(|p| p.size).eq(b.iter().map(|p| p.size));
        alike(&self.params, &call.params)
            && (call.results.is_empty() || alike(&self.results, &call.results))
    }
}

/// Where an operation came from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    pub(crate) ptx_line: u32,
    /// An index into [`Program::locations`].
    pub(crate) location: Option<u32>,
    /// The latest location so far that has a line of the user's.
    pub(crate) last_own_location: Option<u32>,
    /// An index into [`Program::flows`], on the first operation of an instruction.
    pub(crate) flow: Option<u32>,
}

/// An operation's number in its module.
pub(crate) type SiteId = u32;

/// A `.local` variable with unused bytes on each side, which no access may touch.
#[derive(Debug)]
pub(crate) struct FencedArray {
    pub(crate) name: String,
    pub(crate) place: Param,
}

impl FencedArray {
    pub(crate) const MARGIN: usize = 128;
}

/// A decoded kernel or function.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) ops: Vec<Op>,
    /// The link of each of `ops`.
    pub(crate) links: Vec<Link>,
    /// The site of each of `ops`.
    pub(crate) sites: Vec<Site>,
    /// The [`SiteId`] of the first operation.
    pub(crate) first_site: SiteId,
    pub(crate) fenced: Vec<FencedArray>,
    pub(crate) signature: Signature,
    pub(crate) rows: usize,
    /// The constants that stand for a kernel's parameters.
    pub(crate) arguments: Vec<crate::decode::Argument>,
    /// Local memory for its variables and for the parameters that it takes and passes.
    pub(crate) frame_bytes: usize,
    pub(crate) frame_align: usize,
    /// The part of `frame_bytes` that is declared `.local`.
    pub(crate) local_bytes: usize,
    /// Whether a function pointer may lead here.
    pub(crate) address_taken: bool,
    /// Whether the emulator supplies it, as it does `vprintf`.
    pub(crate) builtin: bool,
}

/// A `.loc`, and the index of the earlier one into which it was inlined.
pub(crate) struct Location {
    pub(crate) position: Position,
    pub(crate) inlined_at: Option<u32>,
    /// Whether it or one of those calls is a line of the user's, and not a library's.
    pub(crate) own: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) functions: Vec<Code>,
    pub(crate) constants: Vec<Row>,
    pub(crate) files: HashMap<u32, String>,
    pub(crate) locations: Vec<Location>,
    /// The registers of each instruction, for the checks that follow values. It is empty unless
    /// one is on.
    pub(crate) flows: Vec<Flow>,
    pub(crate) has_volatile_stores: bool,
    /// The names of `.global` and `.const` variables, by address.
    pub(crate) variable_names: HashMap<u64, String>,
    /// The PTX, for reports to quote.
    pub(crate) text: String,
}

const FUNCTION_SPACING: u64 = 16;

pub(crate) fn function_address(index: usize) -> u64 {
    CODE_WINDOW + index as u64 * FUNCTION_SPACING
}

impl Program {
    /// The function that a pointer names.
    pub(crate) fn function_at(&self, address: u64) -> Option<usize> {
        let index = (address.checked_sub(CODE_WINDOW)? / FUNCTION_SPACING) as usize;
        (self.functions.get(index)?.address_taken && function_address(index) == address)
            .then_some(index)
    }

    /// Whether an operation counts as the user's code, as it does unless it is known to be a
    /// library's.
    #[inline(always)]
    pub(crate) fn is_own(&self, code: &Code, pc: usize) -> bool {
        !code.builtin && code.sites[pc].location.is_none_or(|at| self.locations[at as usize].own)
    }

    pub(crate) fn site_count(&self) -> SiteId {
        self.functions.last().map_or(0, |last| last.first_site + last.sites.len() as SiteId)
    }

    pub(crate) fn site(&self, id: SiteId) -> Site {
        let code =
            &self.functions[self.functions.partition_point(|code| code.first_site <= id) - 1];
        code.sites[(id - code.first_site) as usize]
    }

    /// The source line of a location, then the calls through which it was inlined.
    pub(crate) fn sources(&self, start: Option<u32>) -> impl Iterator<Item = SourceLocation> {
        /// Far more than a compiler inlines. A line table could chain all its lines.
        const MAX_INLINED: usize = 1024;
        let location = |index: Option<u32>| self.locations.get(index? as usize);
        std::iter::successors(location(start), move |inner| location(inner.inlined_at))
            .take(MAX_INLINED)
            .filter_map(|location| {
                let Position { file, line, column } = location.position;
                let file = self.files.get(&file).filter(|_| line != 0)?.clone();
                Some(SourceLocation { file, line, column })
            })
    }
}
