//! Kernels: their attributes and occupancy.

use crate::abi::{Out, fit, require};
use crate::context::Context;
use crate::device::emulator;
use crate::export::lacks;
use crate::handle::{Handle, Table};
use crate::status::{Code, Status};
use std::ffi::{CString, c_char};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};

/// The live kernels, each owned by its module.
pub(crate) static FUNCTIONS: Table<Function> = Table::new();

const DEFAULT_SHARED_BYTES: usize = 48 << 10;
/// The register count that every kernel reports. It is so low that it never limits occupancy, for
/// programs that compute occupancy themselves.
const NOMINAL_REGISTERS: usize = 32;
const MAX_DYNAMIC_SHARED: u32 = 8;
const CARVEOUT: u32 = 9;

/// Gives the dynamic shared memory that a block of so many threads needs.
type SharedBytesOf = Option<unsafe extern "C" fn(i32) -> usize>;

pub(crate) struct Function {
    pub(crate) kernel: warpsmith_emu::Function,
    pub(crate) context: Handle,
    module: Handle,
    name: CString,
    max_dynamic_shared: AtomicUsize,
    carveout: AtomicI32,
}

impl Function {
    pub(crate) fn new(kernel: warpsmith_emu::Function, module: Handle, context: Handle) -> Self {
        let name = CString::new(kernel.name()).unwrap_or_default();
        let dynamic = DEFAULT_SHARED_BYTES.saturating_sub(kernel.static_shared_bytes());
        let (max_dynamic_shared, carveout) = (dynamic.into(), (-1).into());
        Self { kernel, context, module, name, max_dynamic_shared, carveout }
    }

    pub(crate) fn get(handle: Handle) -> Status<Arc<Self>> {
        emulator()?;
        let function = FUNCTIONS.get(handle)?;
        Context::get(function.context).and(Ok(function))
    }

    pub(crate) fn max_dynamic_shared(&self) -> usize {
        self.max_dynamic_shared.load(Relaxed)
    }

    pub(crate) fn blocks_per_sm(&self, threads: u32, shared: usize) -> Status<u32> {
        let blocks = emulator()?.max_active_blocks_per_sm(&self.kernel, threads, shared);
        Ok(if shared <= self.max_dynamic_shared() { blocks } else { 0 })
    }
}

export!(
    #[symbols(cuFuncGetAttribute)]
    fn attribute(out: Out<i32>, attribute: u32, handle: Handle) -> Status {
        let function = Function::get(handle)?;
        let (major, minor) = emulator()?.properties().compute_capability;
        let value = match attribute {
            0 => function.kernel.max_threads() as usize,
            1 => function.kernel.static_shared_bytes(),
            3 => function.kernel.local_bytes(),
            4 => NOMINAL_REGISTERS,
            // The architectures of the PTX and of the binary.
            5 | 6 => (major * 10 + minor) as usize,
            MAX_DYNAMIC_SHARED => function.max_dynamic_shared(),
            CARVEOUT => return out.set(function.carveout.load(Relaxed)),
            // Constant memory, the cache mode, and clusters.
            2 | 7 | 10..=15 => 0,
            _ => return Err(Code::INVALID_VALUE),
        };
        out.set(value as i32)
    }

    #[symbols(cuFuncSetAttribute)]
    fn set_attribute(handle: Handle, attribute: u32, value: i32) -> Status {
        let function = Function::get(handle)?;
        match attribute {
            MAX_DYNAMIC_SHARED => {
                let (bytes, max) =
                    (fit(value)?, emulator()?.properties().shared_memory_per_block_opt_in);
                require(bytes + function.kernel.static_shared_bytes() <= max)?;
                function.max_dynamic_shared.store(bytes, Relaxed);
            }
            CARVEOUT if (-1..=100).contains(&value) => function.carveout.store(value, Relaxed),
            11..=15 => return Err(lacks("a kernel's attribute for clusters")),
            _ => return Err(Code::INVALID_VALUE),
        }
        Ok(())
    }

    /// Accepts a preference, which is only a hint and changes nothing here.
    #[symbols(cuFuncSetCacheConfig, cuFuncSetSharedMemConfig)]
    fn prefer(handle: Handle, preference: u32) -> Status {
        Function::get(handle).and(require(preference <= 3))
    }

    #[symbols(cuFuncGetModule)]
    fn module(out: Out<Handle>, handle: Handle) -> Status {
        out.set(Function::get(handle)?.module)
    }

    #[symbols(cuFuncGetName)]
    fn name(out: Out<*const c_char>, handle: Handle) -> Status {
        out.set(Function::get(handle)?.name.as_ptr())
    }

    #[symbols(cuFuncGetParamInfo)]
    fn param(handle: Handle, index: usize, offset: Out<usize>, size: Out<usize>) -> Status {
        let param =
            *Function::get(handle)?.kernel.params().get(index).ok_or(Code::INVALID_VALUE)?;
        size.offer(param.size);
        offset.set(param.offset)
    }

    #[symbols(cuOccupancyMaxActiveBlocksPerMultiprocessor)]
    fn occupancy(out: Out<u32>, handle: Handle, threads: i32, shared: usize) -> Status {
        let function = Function::get(handle)?;
        require(threads > 0)?;
        out.set(function.blocks_per_sm(threads as u32, shared)?)
    }

    #[symbols(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)]
    fn occupancy_with(out: Out<u32>, f: Handle, threads: i32, shared: usize, flags: u32) -> Status {
        require(flags <= 1)?;
        occupancy(out, f, threads, shared)
    }

    /// The largest block that keeps the most threads resident, and the grid that fills the device.
    #[symbols(cuOccupancyMaxPotentialBlockSize)]
    fn best_block(
        grid: Out<u32>,
        block: Out<u32>,
        handle: Handle,
        shared_of: SharedBytesOf,
        shared: usize,
        limit: i32,
    ) -> Status {
        let function = Function::get(handle)?;
        let limit = if limit == 0 { u32::MAX } else { fit(limit)? };
        let limit = limit.min(function.kernel.max_threads());
        let mut best = (0, 0);
        for threads in (32..limit).step_by(32).chain([limit]) {
            // SAFETY: the caller's function takes any block size.
            let shared = shared_of.map_or(shared, |of| unsafe { of(threads as i32) });
            let blocks = function.blocks_per_sm(threads, shared)?;
            if blocks * threads >= (best.0 * best.1).max(1) {
                best = (blocks, threads);
            }
        }
        grid.set(best.0 * emulator()?.properties().sm_count).and(block.set(best.1))
    }

    #[symbols(cuOccupancyMaxPotentialBlockSizeWithFlags)]
    fn best_block_with(
        grid: Out<u32>,
        block: Out<u32>,
        handle: Handle,
        shared_of: SharedBytesOf,
        shared: usize,
        limit: i32,
        flags: u32,
    ) -> Status {
        require(flags <= 1)?;
        best_block(grid, block, handle, shared_of, shared, limit)
    }

    #[symbols(cuOccupancyAvailableDynamicSMemPerBlock)]
    fn shared_left(out: Out<usize>, handle: Handle, blocks: i32, threads: i32) -> Status {
        let (function, properties) = (Function::get(handle)?, emulator()?.properties());
        require(blocks > 0 && function.blocks_per_sm(fit(threads)?, 0)? >= blocks as u32)?;
        let reserved = properties.shared_memory_per_sm - properties.shared_memory_per_block_opt_in;
        let each = properties.shared_memory_per_sm / blocks as usize - reserved;
        out.set((each - function.kernel.static_shared_bytes()).min(function.max_dynamic_shared()))
    }
);
