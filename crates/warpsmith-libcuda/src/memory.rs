//! Device memory, and the table of all allocations.

use crate::abi::{Out, require};
use crate::capture::check_unsafe_call;
use crate::context::{self, Context};
use crate::device::emulator;
use crate::handle::{Handle, Table, fresh};
use crate::host_memory::Pages;
use crate::status::{Code, Status};
use crate::stream::Stream;
use std::sync::Arc;

/// Every live allocation, by its address.
pub(crate) static BLOCKS: Table<Block> = Table::new();

const ROW_ALIGNMENT: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Device,
    Managed,
    Pinned,
    Registered,
}

/// An allocation. All but device memory lie at the same address for the host and for kernels.
pub(crate) struct Block {
    pub(crate) address: usize,
    pub(crate) len: usize,
    pub(crate) kind: Kind,
    pub(crate) flags: u32,
    pub(crate) context: Handle,
    pub(crate) id: usize,
    /// The host pages behind the block, which are dropped after the emulator has unmapped them.
    _pages: Option<Pages>,
}

impl Block {
    /// Takes charge of memory that the emulator has allocated or mapped.
    pub(crate) fn register(
        context: &Context,
        (address, len): (usize, usize),
        (kind, flags): (Kind, u32),
        pages: Option<Pages>,
    ) -> usize {
        let (context, id) = (context.handle, fresh());
        BLOCKS.insert(
            address,
            context,
            Self { address, len, kind, flags, context, id, _pages: pages },
        )
    }

    pub(crate) fn holding(address: usize) -> Option<Arc<Self>> {
        BLOCKS.at_or_before(address).filter(|block| address - block.address < block.len)
    }

    /// Frees the block at `address` if it is of one of `kinds`.
    pub(crate) fn free(address: usize, kinds: &[Kind]) -> Status {
        require(BLOCKS.get(address).is_ok_and(|block| kinds.contains(&block.kind)))?;
        BLOCKS.remove(address).map(drop).map_err(|_| Code::INVALID_VALUE)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let (Ok(device), address) = (emulator(), self.address as u64) else { return };
        if self.kind == Kind::Device {
            let _ = device.free(address);
        } else {
            let _idle = crate::work::RUNNING.write();
            let _ = device.unmap_host(address);
        }
    }
}

export!(
    #[symbols(cuMemGetInfo_v2)]
    fn info(free: Out<usize>, total: Out<usize>) -> Status {
        context::current()?;
        let info = emulator()?.memory_info();
        free.offer(info.0);
        total.offer(info.1);
        Ok(())
    }

    #[symbols(cuMemAlloc_v2)]
    fn allocate(out: Out<usize>, len: usize) -> Status {
        let context = context::current()?;
        require(len > 0)?;
        check_unsafe_call()?;
        out.set_with(|| {
            let address = emulator()?.alloc(len)? as usize;
            Ok(Block::register(&context, (address, len), (Kind::Device, 0), None))
        })
    }

    #[symbols(cuMemAllocPitch_v2)]
    fn allocate_rows(
        out: Out<usize>,
        pitch: Out<usize>,
        width: usize,
        height: usize,
        element_bytes: u32,
    ) -> Status {
        require(matches!(element_bytes, 4 | 8 | 16))?;
        let row = width.checked_next_multiple_of(ROW_ALIGNMENT).ok_or(Code::OUT_OF_MEMORY)?;
        pitch.set(row)?;
        allocate(out, row.saturating_mul(height))
    }

    /// Waits for the device first, as the driver does.
    #[symbols(cuMemFree_v2)]
    fn free(address: usize) -> Status {
        if address == 0 {
            return context::current().map(drop);
        }
        emulator()?;
        let owner = Context::any(BLOCKS.get(address).map_err(|_| Code::INVALID_VALUE)?.context)?;
        check_unsafe_call()?;
        crate::stream::wait_for_all(&owner);
        Block::free(address, &[Kind::Device, Kind::Managed]).and(owner.report())
    }

    #[symbols(cuMemAllocAsync, cuMemAllocAsync_ptsz)]
    fn allocate_in_stream(out: Out<usize>, len: usize, stream: Handle) -> Status {
        Stream::get(stream)?.refuse_capture("allocation during stream capture")?;
        if len == 0 { out.set(0) } else { allocate(out, len) }
    }

    #[symbols(cuMemAllocFromPoolAsync, cuMemAllocFromPoolAsync_ptsz)]
    fn allocate_from_pool(out: Out<usize>, len: usize, pool: Handle, stream: Handle) -> Status {
        crate::pool::check(pool)?;
        allocate_in_stream(out, len, stream)
    }

    #[symbols(cuMemFreeAsync, cuMemFreeAsync_ptsz)]
    fn free_in_stream(address: usize, stream: Handle) -> Status {
        Stream::get(stream)?.refuse_capture("freeing during stream capture")?;
        if address == 0 { Ok(()) } else { Block::free(address, &[Kind::Device]) }
    }

    #[symbols(cuMemGetAddressRange_v2)]
    fn range(base: Out<usize>, len: Out<usize>, address: usize) -> Status {
        context::current()?;
        let block = Block::holding(address).ok_or(Code::NOT_FOUND)?;
        base.offer(block.address);
        len.offer(block.len);
        Ok(())
    }
);
