//! Collects a launch's PTX parameters and the resources behind them, and submits it.

use std::fmt;

use smallvec::SmallVec;

use super::shape::Request;
use crate::backend::{ALLOCATION_ALIGN, Command, Dispatch, Part, TensorLayout};
use crate::memory::{Axes, Region, Strided};
use crate::module::Prepared;
use crate::schedule::{Access, Use};
use crate::{Error, Offsets, Result, Stream};

/// Parameter lists up to this length stay on the stack. It is enough for 24 three-dimensional views of 6
/// parts each.
pub(crate) const MAX_PARTS: usize = 24 * 6;

/// The address of an argument's memory.
pub(super) struct Pointer<'a> {
    pub address: u64,
    /// It is `None` for another library's memory, whose uses that library orders.
    pub used: Option<Use<'a>>,
}

impl<'a> Pointer<'a> {
    #[inline]
    pub(super) fn to(region: Region<'a>, access: Access) -> Self {
        Self { address: region.address(), used: Some(region.used(access)) }
    }
}

pub struct Binder<'a> {
    pub(super) kernel: &'a Prepared,
    pub(super) parts: SmallVec<[Part<'a>; MAX_PARTS]>,
    pub(super) uses: SmallVec<[Use<'a>; 64]>,
    /// The bytes of each tensor map or deal of tiles, with the index of the part that it stands in for.
    pub(super) maps: Vec<(usize, [u8; 128])>,
    pub(super) shared_bytes: usize,
    /// The index in the manifest of the parameter being bound.
    pub(super) argument: usize,
}

impl<'a> Binder<'a> {
    #[inline(always)]
    pub(super) fn new(kernel: &'a Prepared) -> Self {
        Self {
            kernel,
            parts: SmallVec::new(),
            uses: SmallVec::new(),
            maps: Vec::new(),
            shared_bytes: kernel.spec.shared_bytes as usize,
            argument: 0,
        }
    }

    fn name(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match self.kernel.spec.params.get(self.argument) {
            Some(param) => write!(f, "the argument for `{}`", param.name),
            None => write!(f, "argument {}", self.argument),
        })
    }

    #[cold]
    pub(super) fn refuse(&self, complaint: fmt::Arguments<'_>) -> Error {
        self.kernel.refuse(format!("{} {complaint}", self.name()))
    }

    #[inline]
    pub(super) fn bytes(&mut self, bytes: &'a [u8]) {
        if !bytes.is_empty() {
            self.parts.push(Part::Bytes(bytes));
        }
    }

    #[inline]
    pub(super) fn count(&mut self, count: usize) {
        self.parts.push(Part::U64(count as u64));
    }

    /// Passes an address or a handle, and records the use of the resource behind it.
    #[inline]
    pub(super) fn resource(&mut self, value: u64, used: Use<'a>) -> Result<()> {
        self.kernel.module.context.check_owns(&used.resource.context, self.name())?;
        self.parts.push(Part::U64(value));
        self.uses.push(used);
        Ok(())
    }

    #[inline]
    pub(super) fn pointer(&mut self, Pointer { address, used }: Pointer<'a>) -> Result<()> {
        match used {
            Some(used) => self.resource(address, used)?,
            None => self.parts.push(Part::U64(address)),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn view(&mut self, pointer: Pointer<'a>, layout: &Strided<impl Axes>) -> Result<()> {
        self.pointer(pointer)?;
        let (shape, strides) = (layout.shape.as_ref(), layout.strides.as_ref());
        shape.iter().chain(&strides[..shape.len() - 1]).for_each(|&count| self.count(count));
        Ok(())
    }

    #[inline]
    pub(super) fn segments(&mut self, pointer: Pointer<'a>, offsets: &'a Offsets) -> Result<()> {
        self.pointer(pointer)?;
        self.pointer(Pointer::to(offsets.as_slice().region, Access::Read))?;
        self.count(offsets.len());
        Ok(())
    }

    /// Passes a slice or a view that has no elements, for a `None`.
    pub(super) fn empty(&mut self) -> Result<()> {
        let counts = (2 * self.kernel.spec.params[self.argument].rank as usize).max(2) - 1;
        self.parts.push(Part::U64(ALLOCATION_ALIGN as u64));
        (0..counts).for_each(|_| self.count(0));
        self.argument += 1;
        Ok(())
    }

    /// Passes a tensor map, and records the use of the buffer behind it.
    pub(super) fn tensor_map(
        &mut self,
        layout: &TensorLayout<'_>,
        used: Option<Use<'a>>,
    ) -> Result<()> {
        let index = self.parts.len();
        self.pointer(Pointer { address: 0, used })?;
        let map = self.kernel.module.context.call(|backend| backend.encode_tensor_map(layout))?;
        self.maps.push((index, map));
        Ok(())
    }

    /// Passes bytes that no argument holds.
    pub(super) fn owned(&mut self, bytes: [u8; 128]) {
        self.maps.push((self.parts.len(), bytes));
        self.parts.push(Part::U64(0));
    }

    /// Places an array, whose elements have this `size` and `align`, after those already in dynamic shared memory.
    pub(super) fn shared(&mut self, len: usize, size: usize, align: usize) -> Result<()> {
        let offset = self.shared_bytes.next_multiple_of(align.max(16));
        let end = offset.saturating_add(len.saturating_mul(size));
        // The exact limit depends on the entry, which is chosen only once all arguments are bound.
        if end > self.kernel.module.context.info.max_shared_memory_per_block as usize {
            self.kernel.check_shared(end)?;
        }
        self.shared_bytes = end;
        let len = u32::try_from(len).map_err(|_| self.refuse(format_args!("is too long")))?;
        self.parts.extend([Part::U32(offset as u32), Part::U32(len)]);
        Ok(())
    }

    /// # Safety
    /// The parts are those that the kernel expects, and it touches only what they stand for.
    pub(super) unsafe fn submit(&mut self, request: &Request, stream: &Stream) -> Result<()> {
        let kernel = self.kernel;
        let context = &*kernel.module.context;
        context.check_owns(stream.context(), "the stream")?;
        let shape =
            request.resolve(&context.info, &kernel.rules).map_err(|why| kernel.refuse(why))?;
        if shape.blocks() == 0 {
            if self.shared_bytes != 0 {
                kernel.check_shared(self.shared_bytes)?;
            }
            return context.check_alive();
        }
        let (entry, grid) = kernel.choose_entry(&shape, self.shared_bytes, &mut self.parts)?;
        let shared_bytes = self.shared_bytes as u32;
        let cooperative = kernel.spec.cooperative;
        if cooperative {
            if !context.info.cooperative_launch {
                return Err(Error::Unsupported { what: "on this device, a grid barrier" });
            }
            // Fewer blocks fit on the device in clusters than alone.
            if kernel.spec.cluster.is_some() {
                return Err(Error::Unsupported {
                    what: "a grid barrier in a kernel with clusters",
                });
            }
            let most = kernel.resident_blocks(shape.threads_per_block(), shared_bytes)?;
            if shape.blocks() > most.into() {
                return Err(kernel.refuse(format!(
                    "it has a grid barrier, so all {} blocks must be resident at once, but the \
                     device holds {most}; size the grid with `resident_blocks`",
                    shape.blocks()
                )));
            }
        }

        let resource = &kernel.module;
        // `SmallVec::extend` is not inlined, and costs more than these few pushes.
        for span in &kernel.spans {
            self.uses.push(Use { resource, span: span.clone() });
        }
        let (function, block) = (entry.function.handle, shape.block);
        let dispatch = Dispatch {
            function,
            grid,
            block,
            shared_bytes,
            cooperative,
            #[cfg(feature = "emulator")]
            native: None,
        };
        let mut with_maps = Vec::new();
        let params = if self.maps.is_empty() {
            self.parts.as_slice()
        } else {
            with_maps.extend_from_slice(&self.parts);
            self.maps.iter().for_each(|(index, map)| with_maps[*index] = Part::Bytes(map));
            &with_maps
        };
        // SAFETY: the caller's promise; each use was made from a borrow that allows it.
        unsafe { stream.submit(&self.uses, &[Command::Launch { dispatch, params }]) }
    }
}
