//! Changes to the module, and checks of it. Each file opens with what goes wrong without it.

pub(crate) mod ascii;
pub(crate) mod atomics;
pub(crate) mod barriers;
pub(crate) mod block_shape;
pub(crate) mod bounds;
pub(crate) mod convergence;
pub(crate) mod entries;
pub(crate) mod floats;
pub(crate) mod grid_stride;
pub(crate) mod halves;
pub(crate) mod internalize;
pub(crate) mod iterators;
pub(crate) mod libcalls;
pub(crate) mod limits;
pub(crate) mod markers;
pub(crate) mod needs;
pub(crate) mod nulls;
pub(crate) mod panics;
pub(crate) mod redirect;
pub(crate) mod shared;
pub(crate) mod spaces;
pub(crate) mod statics;
pub(crate) mod symbols;
pub(crate) mod target;
pub(crate) mod undefined;
pub(crate) mod unroll;
