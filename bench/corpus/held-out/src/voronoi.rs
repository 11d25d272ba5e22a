//! A search for the nearest of some sites.

use warpsmith_device::*;

/// The nearest site `[x, y]` of each pixel.
#[kernel(fma)]
pub fn voronoi(sites: &[[f32; 2]], owners: DisjointView<u32, 2>) {
    for ([y, x], owner) in owners {
        let (mut best, mut nearest) = (f32::MAX, 0);
        for (index, [site_x, site_y]) in sites.iter().enumerate() {
            let (dx, dy) = (site_x - x as f32, site_y - y as f32);
            let distance = dx * dx + dy * dy;
            if distance < best {
                best = distance;
                nearest = index as u32;
            }
        }
        *owner = nearest;
    }
}
