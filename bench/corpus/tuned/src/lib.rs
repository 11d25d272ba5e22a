//! The half of the corpus that the compiler is tuned on. See `docs/corpus.md`.
//!
//! Each kernel was written once, as a user would write it. Never edit one to suit the compiler.
#![no_std]
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

pub mod asian_option;
pub mod dilate;
pub mod distance_field;
pub mod edit_distance;
pub mod ell_product;
pub mod embedding_backward;
pub mod fir_filter;
pub mod gelu_residual;
pub mod gesummv;
pub mod hash_records;
pub mod kd_neighbours;
pub mod kmeans;
pub mod lattice_boltzmann;
pub mod lennard_jones;
pub mod log_softmax;
pub mod needleman_wunsch;
pub mod rmsnorm;
pub mod rmsprop;
pub mod split_heads;
pub mod srad;
pub mod syrk;
pub mod walsh;
