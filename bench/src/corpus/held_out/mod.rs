//! The rows of `bench/corpus/held-out`.

mod adamw;
mod atax;
mod bfs_level;
mod bitonic_sort;
mod bvh_overlaps;
mod convolve;
mod cosine_records;
mod covariance;
mod cross_entropy;
mod heat_3d;
mod hotspot;
mod im2col;
mod layernorm;
mod motif_count;
mod pagerank;
mod pair_histogram;
mod pathfinder;
mod random_walk;
mod ray_spheres;
mod swiglu;
mod top_k;
mod voronoi;

use corpus_held_out as kernels;

half! {
    held_out in "held-out":
    adamw, atax, bfs_level, bitonic_sort, bvh_overlaps, convolve, cosine_records, covariance,
    cross_entropy, heat_3d, hotspot, im2col, layernorm, motif_count, pagerank, pair_histogram,
    pathfinder, random_walk, ray_spheres, swiglu, top_k, voronoi
}
