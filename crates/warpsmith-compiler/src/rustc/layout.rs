//! How rustc lays out the private types of `core` that a panic passes around. Sizes are in bytes.
//!
//! A `fmt::Arguments` is two words. They are the address of a [template](super::template) and that of
//! an array of `fmt::rt::Argument`. Or else the message is a plain string: then they are its address,
//! and its length doubled plus one, which no aligned address can be.

/// The second word of a `&str`, a slice, a trait object's pointer or a `fmt::Arguments`.
pub(crate) const SECOND_WORD: u64 = 8;

/// The size of a `fmt::rt::Argument`. It is a value's address and then its formatter, or else null
/// and then a width or precision of 16 bits.
pub(crate) const ARGUMENT: u64 = 16;

/// Where the first method is in a trait object's table, after its destructor, size and alignment.
pub(crate) const FIRST_METHOD: u64 = 24;

/// Where a `panic::Location` has its line, and then its column. It starts with the file's name.
pub(crate) const LOCATION_LINE: u64 = 16;

/// The bits at which a `fmt::FormattingOptions` has its width and its precision, after its flags.
pub(crate) const WIDTH_AND_PRECISION_BITS: [u64; 2] = [32, 48];
