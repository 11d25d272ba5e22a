//! A warp's call frames and its lanes' local memory.
//!
//! Lanes that make a call together share a frame, which has registers of its own. Lanes in other
//! frames can then run in between.

use super::grid::Grid;
use super::{Fallible, fault, noted_fault};
use crate::check::Here;
use crate::memory::POISON;
use crate::program::{Action, FencedArray, Program, Signature, SiteId};
use crate::properties::LOCAL_BYTES;
use crate::registers::{Mask, Row, each, first};
use crate::{FaultKind, Param};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// Each lane's stack, which ends where its innermost frame does.
pub(super) type LocalMemory = [Vec<u128>; 32];

/// What a call costs on a GPU's stack at the least, in bytes.
const CALL_BYTES: usize = 16;
const DEFAULT_STACK_BYTES: usize = 1024;
/// The deepest chain of calls without recursion, each of which searches its callers.
const MAX_PLAIN_DEPTH: usize = 1024;

/// The index in [`Stack::frames`] of the kernel's own frame.
pub(super) const KERNEL_FRAME: usize = 0;

/// What an operation knows of its frame.
#[derive(Default)]
pub(super) struct Place {
    /// The frame's index in [`Stack::frames`].
    index: usize,
    pub(super) function: usize,
    /// The local address at which the frame starts.
    pub(super) base: usize,
    /// The innermost of the user's calls that led here, or failing that the kernel's.
    own_call: Option<SiteId>,
    /// The kernel's call that led here.
    root: Option<u32>,
    fenced: Option<Rc<Fenced>>,
}

/// A frame whose local arrays have margins for the bounds check, and the nearest such frame among
/// its callers.
struct Fenced {
    function: usize,
    base: usize,
    outer: Option<Rc<Fenced>>,
}

impl Place {
    #[inline(always)]
    pub(super) fn here(&self, program: &Program, pc: usize) -> Here<'static> {
        let code = &program.functions[self.function];
        let site = match self.own_call {
            Some(call) if !program.is_own(code, pc) => call,
            _ => code.first_site + pc as SiteId,
        };
        Here { site, root: self.root.unwrap_or(pc as u32), frame: self.index, flow: None }
    }

    /// The arrays with margins in this frame and its callers, each with its frame's base address.
    pub(super) fn fenced_arrays<'a>(
        &'a self,
        program: &'a Program,
    ) -> impl Iterator<Item = (usize, &'a FencedArray)> {
        let frames = std::iter::successors(self.fenced.as_deref(), |frame| frame.outer.as_deref());
        frames.flat_map(|frame| {
            program.functions[frame.function].fenced.iter().map(|array| (frame.base, array))
        })
    }
}

#[derive(Default)]
pub(super) struct Frame {
    pub(super) place: Place,
    pub(super) registers: Box<[Row]>,
    /// The local address at which it ends.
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
    /// The size of its frames' registers.
    register_bytes: usize,
    /// How much of the launch's budget it has taken.
    granted: usize,
}

/// Register files to reuse. The last one freed is taken first, while it is still in the cache.
pub(super) type RegisterPool = Vec<Box<[Row]>>;

impl Stack {
    /// Starts the kernel's own frame. A stack serves one launch, so only its first warp has to describe that frame.
    #[inline(always)]
    pub(super) fn start(&mut self, grid: &Grid, lanes: Mask, pool: &mut RegisterPool) -> Fallible {
        if self.frames.is_empty() {
            let function = grid.function.kernel.code;
            let (place, end) = (
                Place { function, ..Place::default() },
                grid.program.functions[function].frame_bytes,
            );
            self.insert(Frame { place, end, ..Frame::default() }, grid.program);
        }
        self.enter(KERNEL_FRAME, lanes, grid, pool)
    }

    /// Adds a frame that has neither lanes nor registers yet, and returns its index.
    #[inline(never)]
    fn insert(&mut self, mut frame: Frame, program: &Program) -> usize {
        let Place { function, base, .. } = frame.place;
        if !program.functions[function].fenced.is_empty() {
            frame.place.fenced =
                Some(Rc::new(Fenced { function, base, outer: frame.place.fenced.take() }));
        }
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.frames.push(Frame::default());
            self.frames.len() - 1
        });
        frame.place.index = index;
        self.frames[index] = frame;
        index
    }

    /// Gives a frame its lanes, and gives them registers and local memory.
    #[inline(always)]
    fn enter(
        &mut self,
        index: usize,
        lanes: Mask,
        grid: &Grid,
        pool: &mut RegisterPool,
    ) -> Fallible {
        let frame = &mut self.frames[index];
        let (rows, end) = (grid.program.functions[frame.place.function].rows, frame.end);
        (frame.lanes, frame.registers) = (lanes, pool.pop().unwrap_or_default());
        self.register_bytes += frame.registers.len().max(rows) * size_of::<Row>();
        let needed = self.register_bytes + 32 * end;
        if needed > self.granted {
            if let Err(note) = grid.take_stack_bytes(needed - self.granted) {
                return noted_fault(first(lanes), FaultKind::StackOverflow, note);
            }
            self.granted = needed;
        }
        if frame.registers.len() < rows {
            frame.registers = vec![Row::default(); rows].into();
        }
        if end > 0 {
            self.resize(lanes, end);
        }
        Ok(())
    }

    /// Feeds every register and local byte to `hasher`.
    pub(super) fn digest(&self, hasher: &mut impl Hasher) {
        for frame in &self.frames {
            hasher.write(bytemuck::cast_slice(&frame.registers));
        }
        self.local.hash(hasher);
    }

    #[inline(never)]
    fn resize(&mut self, lanes: Mask, bytes: usize) {
        for lane in each(lanes) {
            self.local[lane].resize(bytes.div_ceil(16), u128::from_ne_bytes([POISON; 16]));
        }
    }

    /// Copies between the places of a call in two frames, each given with its base.
    #[inline(never)]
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
            indirect || parent.unbounded_bytes > 0 || callers.any(|f| f.place.function == function);
        let cost = if unbounded { code.local_bytes + CALL_BYTES } else { 0 };
        let (parent_base, base) =
            (parent.place.base, parent.end.next_multiple_of(code.frame_align));
        let Here { site, root, .. } = parent.place.here(grid.program, caller.1 - 1);
        let (own_call, root, fenced) = (Some(site), Some(root), parent.place.fenced.clone());
        let frame = Frame {
            place: Place { index: 0, function, base, own_call, root, fenced },
            registers: Box::default(),
            end: base + code.frame_bytes,
            caller: Some(caller),
            depth: parent.depth + 1,
            lanes: 0,
            unbounded_bytes: parent.unbounded_bytes + cost,
        };
        if frame.unbounded_bytes > grid.launch.stack_bytes.max(DEFAULT_STACK_BYTES)
            || frame.end > LOCAL_BYTES
            || !unbounded && frame.depth > MAX_PLAIN_DEPTH
        {
            return fault(first(lanes), FaultKind::StackOverflow);
        }
        let index = self.insert(frame, grid.program);
        self.enter(index, lanes, grid, pool)?;
        self.pass(lanes, (parent_base, &call.params), (base, &code.signature.params));
        Ok(index)
    }

    /// Takes `lanes` out of a frame, with their results if they `returned` rather than exited.
    /// Gives the place where the caller resumes.
    #[inline(always)]
    pub(super) fn leave(
        &mut self,
        grid: &Grid,
        index: usize,
        (lanes, returned): (Mask, bool),
        pool: &mut RegisterPool,
    ) -> Option<(usize, usize)> {
        let Frame { place: Place { function, base, .. }, end, caller, .. } = self.frames[index];
        let mut parent_end = 0;
        if let Some((parent, resume)) = caller {
            let (functions, parent) = (&grid.program.functions, &self.frames[parent]);
            parent_end = parent.end;
            if returned
                && let Action::Call(call) = &functions[parent.place.function].ops[resume - 1].action
            {
                let results = &functions[function].signature.results;
                self.pass(lanes, (base, results), (parent.place.base, &call.signature.results));
            }
        }
        if end > 0 {
            self.resize(lanes, parent_end);
        }
        let frame = &mut self.frames[index];
        frame.lanes &= !lanes;
        if frame.lanes == 0 {
            self.register_bytes -= size_of_val(&frame.registers[..]);
            pool.push(std::mem::take(&mut frame.registers));
            if index != KERNEL_FRAME {
                self.vacant.push(index);
            }
        }
        caller
    }
}
