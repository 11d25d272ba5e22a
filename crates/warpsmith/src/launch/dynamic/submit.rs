//! Gives checked arguments to the binder that typed launches use.

use warpsmith_device::abi::Kind;

use super::array::Memory;
use super::check::{Checked, placements};
use super::placement::Placement;
use super::{Dynamic, Place, Value};
use crate::launch::tensor::Tiling;
use crate::launch::{Binder, Launch, Pointer};
use crate::module::Prepared;
use crate::schedule::Access;
use crate::{Buffer, Error, Offsets, Result};

/// # Safety
/// The kernel is safe, or its contract holds for this launch.
pub(super) unsafe fn launch<S>(
    launch: &Launch<'_, Dynamic, S>,
    arguments: &[Value<'_>],
) -> Result<()> {
    let &Launch { kernel, stream, ref request, .. } = launch;
    let signature = kernel.signature.as_ref().expect("a dynamic kernel has a signature");
    let checked = signature.check(arguments).map_err(|wrong| wrong.in_launch(signature.path()))?;
    let on_host = placements(&checked).filter(|it| it.array.is_on_host());
    if let Some(Placement { name, .. }) = on_host.clone().next()
        && (stream.is_capturing() || stream.queue("")?.is_capturing()?)
    {
        return Err(
            kernel.refuse(format!("`{name}` is in the host's memory, which a graph cannot copy"))
        );
    }
    let copies = on_host.clone().map(|it| it.upload(&kernel.device)).collect::<Result<Vec<_>>>()?;

    let (mut binder, mut unused) = (Binder::new(kernel), copies.iter());
    for (index, argument) in checked.iter().enumerate() {
        binder.argument = index;
        argument.bind(&mut binder, &mut unused)?;
    }
    // SAFETY: each argument has been checked against the manifest, and bound as its kind says. The compiler answers for
    // a safe kernel, and the caller for another.
    unsafe { binder.submit(request, stream) }?;

    if !copies.is_empty() {
        stream.synchronize()?;
    }
    let mut written =
        on_host.zip(&copies).filter(|(placement, _)| placement.parameter.is_written());
    written.try_for_each(|(placement, copy)| placement.download(copy))
}

impl Checked<'_> {
    /// An array in the host's memory takes the next of the `copies`.
    pub(super) fn bind<'a>(
        &'a self,
        binder: &mut Binder<'a>,
        copies: &mut impl Iterator<Item = &'a Buffer<u8>>,
    ) -> Result<()> {
        match self {
            Self::Bytes(bytes) => binder.bytes(bytes),
            Self::Absent => binder.empty()?,
            Self::Shared(array, len) => binder.shared(*len, array.element.size(), array.align)?,
            Self::Texture(texture) => binder.resource(texture.object, texture.used())?,
            Self::Memory(placement, offsets) => {
                let access = placement.access();
                let pointer = match placement.array.memory {
                    Memory::Buffer(region) => Pointer::to(region, access),
                    Memory::Foreign(Place::Gpu | Place::KnownGpu, _) => {
                        placement.in_place(binder.kernel)?
                    }
                    Memory::Foreign(Place::Host, _) => Pointer::to(
                        copies.next().expect("each has a copy").as_slice().region,
                        access,
                    ),
                };
                placement.bind(binder, pointer, *offsets)?;
            }
        }
        Ok(())
    }
}

impl Placement<'_> {
    fn access(&self) -> Access {
        if self.parameter.is_written() { Access::Write } else { Access::Read }
    }

    /// The address of another library's array, if the driver agrees that it is on the kernel's GPU.
    fn in_place(&self, kernel: &Prepared) -> Result<Pointer<'static>> {
        let (context, address) = (kernel.device.context(), self.array.address() as u64);
        let admitted = context.backend.cuda().and_then(|cuda| match self.span() as u64 {
            // Even an empty slice needs an address that is aligned and not null.
            0 => Ok(self.parameter.align as u64),
            _ if matches!(self.array.memory, Memory::Foreign(Place::KnownGpu, _)) => Ok(address),
            span => {
                context.admit_memory(cuda, address..address.saturating_add(span)).map(|()| address)
            }
        });
        admitted.map(|address| Pointer { address, used: None }).map_err(|error| match error {
            Error::InvalidInput { .. } | Error::Unsupported { .. } => {
                kernel.refuse(format!("for `{}`, {error}", self.name))
            }
            other => other,
        })
    }

    fn bind<'a>(
        &self,
        binder: &mut Binder<'a>,
        pointer: Pointer<'a>,
        offsets: Option<&'a Offsets>,
    ) -> Result<()> {
        let Self { parameter, layout, .. } = self;
        // Even an empty slice must be aligned, and a copy is aligned only as any buffer is.
        if !pointer.address.is_multiple_of(parameter.align as u64) {
            return Err(binder
                .refuse(format_args!("must start at a multiple of {} bytes", parameter.align)));
        }
        if let Some(offsets) = offsets {
            return binder.segments(pointer, offsets);
        }
        let [rows, columns] = parameter.tile;
        let tiling = Tiling { rows, columns, element_bytes: parameter.element.size() };
        let counts = match parameter.kind {
            Kind::View | Kind::DisjointView => return binder.view(pointer, layout),
            Kind::TensorMap | Kind::TensorMapMut => {
                return binder.tile_map(pointer, layout, tiling, self.access());
            }
            Kind::Tensor => return binder.tensor(pointer, layout, tiling),
            Kind::TiledOutput => return binder.output(pointer, layout, parameter.tile),
            // A step past the only element would overflow a kernel's arithmetic.
            Kind::DisjointStrided => {
                &[layout.shape[0], if layout.shape[0] > 1 { layout.strides[0] } else { 1 }][..]
            }
            // A slice has a length, and a reference or a pointer has none.
            kind => &layout.shape[..kind.ptx_params(0, 1) - 1],
        };
        binder.pointer(pointer)?;
        counts.iter().for_each(|&count| binder.count(count));
        Ok(())
    }
}
