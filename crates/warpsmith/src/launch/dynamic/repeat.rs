//! A launch that is checked once, and then repeated on arrays at other addresses.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::check::{Checked, placements};
use super::{Dynamic, Value};
use crate::backend::Part;
use crate::launch::shape::Request;
use crate::launch::{Binder, Launch};
use crate::module::Prepared;
use crate::{Device, Result, Stream};

/// A launch with all its arguments, of which only the arrays' addresses can change.
pub struct Repeatable {
    kernel: Arc<Prepared>,
    request: Request,
    shared_bytes: usize,
    /// The bytes of each PTX parameter.
    parts: Vec<SmallVec<[u8; 8]>>,
    arrays: Vec<Movable>,
}

/// An array of a [`Repeatable`] launch, as it was first given.
pub struct Movable {
    /// The addresses from its first element to the end of its last.
    pub span: Range<usize>,
    /// Whether the kernel may write it.
    pub is_written: bool,
    align: usize,
    /// The index of the PTX parameter that holds its address.
    part: usize,
}

impl<S> Launch<'_, Dynamic, S> {
    /// Checks the launch and keeps it, but queues nothing.
    ///
    /// It is `None` unless each array is another library's, is on the GPU, and is passed as a plain address. A texture,
    /// a table of offsets, a tensor map and a tiled output are not.
    #[doc(hidden)]
    pub fn repeatable(&self, arguments: &[Value<'_>]) -> Result<Option<Repeatable>> {
        let signature = self.kernel.signature.as_ref().expect("a dynamic kernel has a signature");
        let checked = signature.check(arguments).map_err(|it| it.in_launch(signature.path()))?;
        if placements(&checked).any(|it| it.array.is_on_host()) {
            return Ok(None);
        }
        let (mut binder, mut arrays) = (Binder::new(self.kernel), Vec::new());
        for (index, argument) in checked.iter().enumerate() {
            if let Checked::Memory(placement, _) = argument
                && placement.span() > 0
            {
                let (start, parameter) = (placement.array.address(), placement.parameter);
                arrays.push(Movable {
                    span: start..start + placement.span(),
                    is_written: parameter.is_written(),
                    align: parameter.align,
                    part: binder.parts.len(),
                });
            }
            binder.argument = index;
            argument.bind(&mut binder, &mut [].iter())?;
        }
        Ok((binder.uses.is_empty() && binder.maps.is_empty()).then(|| Repeatable {
            kernel: self.kernel.clone(),
            request: self.request,
            shared_bytes: binder.shared_bytes,
            parts: binder.parts.iter().map(|part| part.bytes().into()).collect(),
            arrays,
        }))
    }
}

impl Repeatable {
    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.kernel.device
    }

    /// Its arrays, in the order of the parameters, without the empty ones.
    pub fn arrays(&self) -> &[Movable] {
        &self.arrays
    }

    /// Queues the launch, with each of its [arrays](Self::arrays) at the address that `address` gives for its index.
    /// An address that is not aligned is an error.
    ///
    /// # Safety
    /// At its new address, each array is as [`Array::from_raw_parts`](super::Array::from_raw_parts) asks for
    /// [`Place::KnownGpu`](super::Place::KnownGpu), and none that is written overlaps another. If the kernel is
    /// `unsafe`, its contract holds.
    pub unsafe fn launch(&self, address: impl Fn(usize) -> usize, stream: &Stream) -> Result<()> {
        let mut binder = Binder::new(&self.kernel);
        binder.shared_bytes = self.shared_bytes;
        self.parts.iter().for_each(|bytes| binder.parts.push(Part::Bytes(bytes)));
        for (index, &Movable { align, part, .. }) in self.arrays.iter().enumerate() {
            let address = address(index);
            if !address.is_multiple_of(align) {
                return Err(self
                    .kernel
                    .refuse(format!("an array must start at a multiple of {align} bytes")));
            }
            binder.parts[part] = Part::U64(address as u64);
        }
        // SAFETY: `repeatable` has checked all that does not depend on the addresses, and the caller answers for those.
        unsafe { binder.submit(&self.request, stream) }
    }
}
