//! Passes that refuse what the compiler cannot do right, at the user's line.

pub(crate) mod initialisers;
pub(crate) mod limits;
pub(crate) mod quads;
pub(crate) mod target;
pub(crate) mod traps;
pub(crate) mod undefined;
pub(crate) mod uniformity;
