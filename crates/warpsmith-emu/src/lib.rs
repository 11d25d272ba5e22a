//! Runs and checks PTX on the CPU.
//!
//! A [`Device`] stands in for a GPU of compute capability 9.0. Bounds, alignment, launch limits
//! and deadlock are always checked, and a kernel reaches no host memory but what was mapped for it.
//!
//! ```
//! use warpsmith_emu::{Config, Device, Launch};
//!
//! let device = Device::new(Config::default());
//! let module = device.load(
//!     ".version 8.0 .target sm_75 .address_size 64
//!      .visible .entry count(.param .u64 total) {
//!          .reg .b64 %total;
//!          ld.param.u64 %total, [total];
//!          red.global.add.u32 [%total], 1;
//!      }",
//! )?;
//! let total = device.alloc(4)?;
//! let launch = Launch::new([10, 1, 1], [100, 1, 1]);
//! device.launch(&module.function("count")?, &launch, &[&total.to_le_bytes()])?;
//!
//! let mut bytes = [0; 4];
//! device.read(total, &mut bytes)?;
//! assert_eq!(u32::from_le_bytes(bytes), 1000);
//! # Ok::<(), warpsmith_emu::Error>(())
//! ```

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("the emulator needs a 64-bit little-endian host");

#[macro_use]
mod chain;

mod check;
mod decode;
mod device;
mod error;
mod exec;
mod isa;
mod launch;
mod memory;
mod module;
mod program;
mod properties;
mod registers;
mod stream;
mod tensor;
mod texture;
mod zero;

pub use check::{Checks, Order};
pub use device::{Config, Device};
pub use error::{Access, Error, Fault, FaultKind, Result, SourceLocation};
pub use launch::Launch;
pub use module::{Function, Module, Param};
pub use properties::Properties;
pub use stream::{Event, Stream};
pub use tensor::{TensorAxis, TensorMap};
pub use texture::{AddressMode, ChannelFormat, Filter, TextureDesc};
