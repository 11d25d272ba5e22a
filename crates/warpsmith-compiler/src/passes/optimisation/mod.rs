//! Passes that only make code faster. The PTX is right without any of them.

pub(crate) mod barriers;
pub(crate) mod block_shape;
pub(crate) mod bounds;
pub(crate) mod bytes;
mod copies;
pub(crate) mod fills;
pub(crate) mod fitted;
pub(crate) mod grid_stride;
pub(crate) mod halves;
pub(crate) mod inclusive;
pub(crate) mod iterators;
pub(crate) mod latches;
pub(crate) mod masks;
pub(crate) mod overlap;
pub(crate) mod own_panics;
pub(crate) mod reductions;
pub(crate) mod registers;
pub(crate) mod short_loops;
pub(crate) mod single_trips;
pub(crate) mod small_arrays;
pub(crate) mod spaces;
pub(crate) mod streams;
pub(crate) mod switches;
pub(crate) mod trip_counts;
pub(crate) mod unroll;
pub(crate) mod widths;
pub(crate) mod zeroing;
