//! Ray casting, with structs, `Option` and `min_by`.

use warpsmith_device::*;

/// A sphere.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Sphere {
    /// Its centre.
    pub centre: [f32; 3],
    /// Its radius.
    pub radius: f32,
}

impl Sphere {
    /// How far a ray from `(x, y, 0)` along the z axis goes before it hits.
    fn hit(&self, x: f32, y: f32) -> Option<f32> {
        let (dx, dy) = (x - self.centre[0], y - self.centre[1]);
        let inside = self.radius * self.radius - dx * dx - dy * dy;
        (inside > 0.0).then(|| self.centre[2] - inside.sqrt())
    }
}

/// The depth of the nearest sphere at each pixel, or -1.
#[kernel(fma)]
pub fn ray_spheres(spheres: &[Sphere], depths: DisjointView<f32, 2>) {
    for ([y, x], depth) in depths {
        let hits = spheres.iter().filter_map(|sphere| sphere.hit(x as f32, y as f32));
        *depth = hits.min_by(f32::total_cmp).unwrap_or(-1.0);
    }
}
