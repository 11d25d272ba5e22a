use warpsmith_device::{Disjoint, kernel};

/// Adds two vectors, under any launch shape.
#[kernel]
pub fn vec_add(a: &[f32], b: &[f32], c: Disjoint<f32>) {
    for (i, c) in c {
        *c = a[i] + b[i];
    }
}

/// As [`vec_add`], in double precision.
#[kernel]
pub fn vec_add_f64(a: &[f64], b: &[f64], c: Disjoint<f64>) {
    for (i, c) in c {
        *c = a[i] + b[i];
    }
}
