//! The half of the corpus that is only timed, and never tuned on. See `docs/corpus.md`.
//!
//! Each kernel was written once, as a user would write it. Never edit one to suit the compiler.
#![no_std]
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

pub mod adamw;
pub mod atax;
pub mod bfs_level;
pub mod bitonic_sort;
pub mod bvh_overlaps;
pub mod convolve;
pub mod cosine_records;
pub mod covariance;
pub mod cross_entropy;
pub mod heat_3d;
pub mod hotspot;
pub mod im2col;
pub mod layernorm;
pub mod motif_count;
pub mod pagerank;
pub mod pair_histogram;
pub mod pathfinder;
pub mod random_walk;
pub mod ray_spheres;
pub mod swiglu;
pub mod top_k;
pub mod voronoi;
