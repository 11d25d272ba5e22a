//! Passes that only make code faster. The PTX is right without any of them.

pub(crate) mod barriers;
pub(crate) mod block_shape;
pub(crate) mod bounds;
pub(crate) mod fitted;
pub(crate) mod grid_stride;
pub(crate) mod halves;
pub(crate) mod inlining;
pub(crate) mod iterators;
pub(crate) mod many_checks;
pub(crate) mod masks;
pub(crate) mod overlap;
pub(crate) mod registers;
pub(crate) mod spaces;
pub(crate) mod unroll;
pub(crate) mod widths;
