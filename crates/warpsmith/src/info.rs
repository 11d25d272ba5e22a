//! A device's identity and limits.

use crate::Selector;

/// What runs the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// An NVIDIA GPU.
    Cuda,
    /// The emulator, on the CPU.
    Emulator,
}

/// A device's identity and limits. Sizes are in bytes, and extents have x first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "cudaDeviceProp")]
pub struct DeviceInfo {
    /// GPU or emulator.
    pub kind: DeviceKind,
    /// The device's number among those of its kind.
    pub ordinal: usize,
    /// The product name.
    pub name: String,
    /// Major and minor version.
    pub compute_capability: (u32, u32),
    /// The newest CUDA version that the driver supports, major and minor.
    pub driver_version: (u32, u32),
    /// The peak clock rate.
    pub clock_khz: u32,
    /// All device memory; see also [`Device::free_memory`](crate::Device::free_memory).
    pub total_memory: u64,
    /// Constant memory.
    pub constant_memory: u32,
    /// Streaming multiprocessors.
    pub multiprocessors: u32,
    /// The most static shared memory in a block.
    pub shared_memory_per_block: u32,
    /// The most shared memory in a block, counting what is sized at launch.
    pub max_shared_memory_per_block: u32,
    /// The most 32-bit registers in a block.
    pub registers_per_block: u32,
    /// Lanes in a warp.
    pub warp_size: u32,
    /// The most threads in a block.
    pub max_threads_per_block: u32,
    /// The largest block.
    pub max_block: [u32; 3],
    /// The largest grid.
    pub max_grid: [u32; 3],
    /// The largest row pitch of a copy.
    pub max_pitch: u32,
    /// The alignment of a texture's memory.
    pub texture_alignment: u32,
    /// The most texels in a 1-D texture.
    pub max_texture_1d: u32,
    /// The largest 2-D texture, in texels.
    pub max_texture_2d: [u32; 2],
    /// The largest 3-D texture, in texels.
    pub max_texture_3d: [u32; 3],
    /// Whether a copy can run while a kernel does.
    pub copy_overlap: bool,
    /// Whether kernels can run at the same time.
    pub concurrent_kernels: bool,
    /// Whether the system stops a kernel that runs too long.
    pub run_time_limit: bool,
    /// Whether kernels with a grid barrier can run.
    pub cooperative_launch: bool,
    /// Whether [`Device::managed`](crate::Device::managed) works.
    pub managed_memory: bool,
}

impl DeviceInfo {
    /// The selector that names this device, such as `cuda:0`.
    pub fn selector(&self) -> Selector {
        match self.kind {
            DeviceKind::Cuda => Selector::Cuda(self.ordinal),
            DeviceKind::Emulator => Selector::Emu(self.ordinal),
        }
    }
}
