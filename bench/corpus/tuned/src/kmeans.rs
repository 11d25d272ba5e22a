//! The assignment step of k-means.

use warpsmith_device::*;

/// The nearest centre of each point. `points` has a row for each feature.
#[kernel(fma)]
pub fn kmeans(
    features: usize,
    clusters: usize,
    points: &[f32],
    centres: &[f32],
    labels: Disjoint<u32>,
) {
    let n = labels.len();
    for (i, label) in labels {
        let (mut best, mut nearest) = (f32::INFINITY, 0);
        for cluster in 0..clusters {
            let mut distance = 0.0;
            for f in 0..features {
                let difference = points[f * n + i] - centres[cluster * features + f];
                distance += difference * difference;
            }
            if distance < best {
                (best, nearest) = (distance, cluster);
            }
        }
        *label = nearest as u32;
    }
}
