//! Memory pools. One holds no memory, since a free returns it to the device at once.

use crate::abi::{In, Out, require};
use crate::device::emulator;
use crate::export::lacks;
use crate::handle::{Handle, Table};
use crate::status::{Code, Status};

static POOLS: Table<()> = Table::new();

/// `CU_MEM_ALLOCATION_TYPE_PINNED` and `CU_MEM_LOCATION_TYPE_DEVICE`.
const PINNED: u32 = 1;
const ON_DEVICE: u32 = 1;
/// The attributes from `CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES` to `…_RELEASE_THRESHOLD`, which
/// say when memory may be reused or released.
const POLICIES: std::ops::RangeInclusive<u32> = 1..=4;

/// The start of `CUmemPoolProps`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Properties {
    kind: u32,
    shareable_as: u32,
    location: u32,
    device: i32,
}

pub(crate) fn check(pool: Handle) -> Status {
    emulator()?;
    POOLS.get(pool).map(drop).map_err(|_| Code::INVALID_VALUE)
}

export!(
    #[symbols(cuMemPoolCreate)]
    fn create(out: Out<Handle>, properties: In<Properties>) -> Status {
        emulator()?;
        let Properties { kind, shareable_as, location, device } = properties.get()?;
        require(kind == PINNED && device == 0)?;
        if shareable_as != 0 || location != ON_DEVICE {
            return Err(lacks("a pool in the host's memory, or one that processes share"));
        }
        out.set_with(|| Ok(POOLS.add(0, ())))
    }

    #[symbols(cuMemPoolSetAttribute)]
    fn set_attribute(pool: Handle, attribute: u32, value: In<u8>) -> Status {
        check(pool)?;
        value.get()?;
        if POLICIES.contains(&attribute) { Ok(()) } else { Err(lacks("the statistics of a pool")) }
    }

    #[symbols(cuMemPoolTrimTo)]
    fn trim(pool: Handle, _kept: usize) -> Status {
        check(pool)
    }

    #[symbols(cuMemPoolDestroy)]
    fn destroy(pool: Handle) -> Status {
        check(pool)?;
        POOLS.remove(pool).map(drop)
    }
);
