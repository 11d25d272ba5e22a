//! The attributes and derives of warpsmith-device.
