use warpsmith_device::*;

#[kernel(instances(<f32>, <[f32; 2]>))]
pub fn line<T: Sample>(texture: Texture<T, 1>, points: &[f32], out: Disjoint<T>) {
    for (i, out) in out {
        *out = texture.sample(points[i]);
    }
}

#[kernel]
pub fn image(texture: Texture<[f32; 4], 2>, points: &[[f32; 2]], out: Disjoint<[f32; 4]>) {
    for (i, out) in out {
        *out = texture.sample(points[i][0], points[i][1]);
    }
}

#[kernel]
pub fn volume(texture: Texture<f32, 3>, points: &[[f32; 3]], out: Disjoint<f32>) {
    for (i, out) in out {
        let [x, y, z] = points[i];
        *out = texture.sample(x, y, z);
    }
}
