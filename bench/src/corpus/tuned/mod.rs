//! The rows of `bench/corpus/tuned`.

mod asian_option;
mod dilate;
mod distance_field;
mod edit_distance;
mod ell_product;
mod embedding_backward;
mod fir_filter;
mod gelu_residual;
mod gesummv;
mod hash_records;
mod kd_neighbours;
mod kmeans;
mod lattice_boltzmann;
mod lennard_jones;
mod log_softmax;
mod needleman_wunsch;
mod rmsnorm;
mod rmsprop;
mod split_heads;
mod srad;
mod syrk;
mod walsh;

use corpus_tuned as kernels;

half! {
    tuned in "tuned":
    asian_option, dilate, distance_field, edit_distance, ell_product, embedding_backward,
    fir_filter, gelu_residual, gesummv, hash_records, kd_neighbours, kmeans, lattice_boltzmann,
    lennard_jones, log_softmax, needleman_wunsch, rmsnorm, rmsprop, split_heads, srad, syrk, walsh
}
