//! A warp's call frames and its lanes' local memory.
//!
//! Lanes that make a call together share a frame, which has registers of its own. Lanes in other
//! frames can then run in between.

use super::grid::Grid;
use super::{Fallible, fault};
use crate::memory::POISON;
use crate::program::{Action, Code, Signature};
use crate::properties::LOCAL_BYTES;
use crate::registers::{Mask, Row, each, first};
use crate::{FaultKind, Param};

/// Each lane's stack, which ends where its innermost frame does.
pub(super) type LocalMemory = [Vec<u128>; 32];

/// What a call costs on a GPU's stack at the least, in bytes.
const CALL_BYTES: usize = 16;
const DEFAULT_STACK_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Frame {
    pub(super) function: usize,
    pub(super) registers: Vec<Row>,
    /// The local addresses at which it starts and ends.
    pub(super) base: usize,
    end: usize,
    /// The calling frame and the operation after the call.
    pub(super) caller: Option<(usize, usize)>,
    pub(super) depth: usize,
    /// The lanes that have not yet left it.
    lanes: Mask,
    /// Stack in use since the first call that a linker could not have bounded.
    unbounded_bytes: usize,
}

#[derive(Default)]
pub(super) struct Stack {
    pub(super) frames: Vec<Frame>,
    vacant: Vec<usize>,
    pub(super) local: LocalMemory,
}

/// Register files to reuse. The last one freed is taken first, while it is still in the cache.
pub(super) type RegisterPool = Vec<Vec<Row>>;

impl Stack {
    /// Starts the kernel's own frame, and returns its index.
    pub(super) fn start(&mut self, grid: &Grid, lanes: Mask, pool: &mut RegisterPool) -> usize {
        let (function, code) = (grid.kernel.code, &grid.program.functions[grid.kernel.code]);
        self.push(Frame { function, lanes, end: code.frame_bytes, ..Frame::default() }, code, pool)
    }

    fn push(&mut self, mut frame: Frame, code: &Code, pool: &mut RegisterPool) -> usize {
        frame.registers = pool.pop().unwrap_or_default();
        if frame.registers.len() < code.rows {
            frame.registers.resize(code.rows, Row::default());
        }
        if frame.end > 0 {
            self.resize(frame.lanes, frame.end);
        }
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.frames.push(Frame::default());
            self.frames.len() - 1
        });
        self.frames[index] = frame;
        index
    }

    fn resize(&mut self, lanes: Mask, bytes: usize) {
        for lane in each(lanes) {
            self.local[lane].resize(bytes.div_ceil(16), u128::from_ne_bytes([POISON; 16]));
        }
    }

    /// Copies between the places of a call in two frames, each given with its base.
    fn pass(&mut self, lanes: Mask, from: (usize, &[Param]), to: (usize, &[Param])) {
        for lane in each(lanes) {
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.local[lane]);
            for (source, target) in from.1.iter().zip(to.1) {
                let start = from.0 + source.offset;
                bytes.copy_within(start..start + source.size, to.0 + target.offset);
            }
        }
    }

    /// Enters `function` from `caller`, and returns the new frame's index.
    pub(super) fn call(
        &mut self,
        grid: &Grid,
        caller: (usize, usize),
        (function, indirect): (usize, bool),
        (lanes, call): (Mask, &Signature),
        pool: &mut RegisterPool,
    ) -> Fallible<usize> {
        let (code, parent) = (&grid.program.functions[function], &self.frames[caller.0]);
        let mut callers = std::iter::successors(Some(parent), |frame| {
            frame.caller.map(|(index, _)| &self.frames[index])
        });
        let unbounded =
            indirect || parent.unbounded_bytes > 0 || callers.any(|f| f.function == function);
        let cost = if unbounded { code.local_bytes + CALL_BYTES } else { 0 };
        let (parent_base, base) = (parent.base, parent.end.next_multiple_of(code.frame_align));
        let frame = Frame {
            function,
            registers: Vec::new(),
            base,
            end: base + code.frame_bytes,
            caller: Some(caller),
            depth: parent.depth + 1,
            lanes,
            unbounded_bytes: parent.unbounded_bytes + cost,
        };
        if frame.unbounded_bytes > grid.launch.stack_bytes.max(DEFAULT_STACK_BYTES)
            || frame.end > LOCAL_BYTES
        {
            return fault(first(lanes), FaultKind::StackOverflow);
        }
        let index = self.push(frame, code, pool);
        self.pass(lanes, (parent_base, &call.params), (base, &code.signature.params));
        Ok(index)
    }

    /// Takes `lanes` out of a frame, with their results if they `returned` rather than exited.
    /// Gives the place where the caller resumes.
    pub(super) fn leave(
        &mut self,
        grid: &Grid,
        index: usize,
        (lanes, returned): (Mask, bool),
        pool: &mut RegisterPool,
    ) -> Option<(usize, usize)> {
        let Frame { function, base, end, caller, .. } = self.frames[index];
        let mut parent_end = 0;
        if let Some((parent, resume)) = caller {
            let (functions, parent) = (&grid.program.functions, &self.frames[parent]);
            parent_end = parent.end;
            if returned
                && let Action::Call(call) = &functions[parent.function].ops[resume - 1].action
            {
                let results = &functions[function].signature.results;
                self.pass(lanes, (base, results), (parent.base, &call.signature.results));
            }
        }
        if end > 0 {
            self.resize(lanes, parent_end);
        }
        let frame = &mut self.frames[index];
        frame.lanes &= !lanes;
        if frame.lanes == 0 {
            pool.push(std::mem::take(&mut frame.registers));
            self.vacant.push(index);
        }
        caller
    }
}
