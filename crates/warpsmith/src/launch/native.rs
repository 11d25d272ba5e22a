//! Queues a kernel's native form in its place.

use smallvec::SmallVec;
use warpsmith_device::abi::{Closure, Kind};

use super::closure::Takes;
use super::{Binder, Launch};
use crate::Result;
use crate::backend::emu_native::{BUFFER_ALIGN, Native, Piece};
use crate::backend::{Command, Dispatch, Handle, Part};

impl<P, S> Launch<'_, P, S> {
    /// Has the emulator call the `native` form with a copy of `closure`, and with `len`. Returns false if the kernel
    /// itself must run: on a GPU, under the checks, or because it uses a static or an over-aligned buffer.
    ///
    /// # Safety
    /// The kernel's first parameter is that closure. The native form touches only what the
    /// closure holds, as the kernel may.
    pub(crate) unsafe fn launch_native<F: Copy>(
        &self,
        native: Native,
        closure: &F,
        len: usize,
    ) -> Result<bool> {
        let (spec, context) = (&self.kernel.spec, &self.kernel.module.context);
        if !context.backend.runs_natively() || !spec.statics.is_empty() {
            return Ok(false);
        }
        context.check_owns(self.stream.context(), "the stream")?;
        let mut binder = Binder::new(self.kernel);
        <Closure<F>>::bind(closure, &mut binder)?;
        let piece = |param: &warpsmith_manifest::Param| Piece {
            within: param.captured.map_or(usize::MAX, |it| it.within),
            offset: param.captured.map_or(0, |it| it.offset),
            size: param.element.size as usize,
            align: param.element.align.max(1) as usize,
            is_buffer: usize::from(param.captured.is_some() && param.kind != Kind::Value.name()),
        };
        let pieces: SmallVec<[_; 32]> = spec.params[..binder.argument].iter().map(piece).collect();
        if pieces.iter().any(|it| it.is_buffer != 0 && it.align as u64 > BUFFER_ALIGN) {
            return Ok(false);
        }
        let first = [Part::Bytes(bytemuck::cast_slice(&pieces)), Part::U64(len as u64)];
        let params: SmallVec<[_; 64]> =
            first.into_iter().chain(binder.parts.iter().copied()).collect();
        let dispatch = Dispatch {
            function: Handle(0),
            grid: [1; 3],
            block: [1; 3],
            shared_bytes: 0,
            cooperative: false,
            native: Some(native),
        };
        // SAFETY: the caller's promise; each use was made from a borrow that allows it.
        unsafe {
            self.stream.submit(&binder.uses, &[Command::Launch { dispatch, params: &params }])
        }?;
        Ok(true)
    }
}
