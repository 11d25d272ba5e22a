//! `glam` and `nalgebra`. Both sides call the `libm` crate, so even sines have the same bits.

use glam::{Mat4, Quat, Vec3, Vec4};
use nalgebra::{Isometry3, Matrix3, Matrix4, Point3, Vector3, Vector4};

differential_case::cases! {
    fn glam_vectors(a: [f32; 3], b: [f32; 3]) {
        let (a, b) = (Vec3::from(a), Vec3::from(b));
        let vectors = [a.cross(b), a.normalize_or_zero(), a.lerp(b, 0.25), a.floor(), a % b];
        (vectors.map(<[f32; 3]>::from), a.dot(b), a.distance(b))
    }
    fn glam_matrices(matrix: [f32; 16], vector: [f32; 4]) {
        let matrix = Mat4::from_cols_array(&matrix);
        let product = matrix * matrix.transpose() * Vec4::from(vector);
        (product.to_array(), matrix.determinant(), matrix.inverse().to_cols_array())
    }
    fn glam_rotations(yaw: f32, pitch: f32, point: [f32; 3]) {
        let (a, b) = (Quat::from_rotation_y(yaw), Quat::from_rotation_x(pitch));
        ((a * b * Vec3::from(point)).to_array(), a.slerp(b, 0.3).to_array())
    }
    fn nalgebra_products(matrix: [[f64; 4]; 4], vector: [f64; 4]) {
        let (matrix, vector) = (Matrix4::from(matrix), Vector4::from(vector));
        let product = matrix * matrix.transpose() * vector;
        (product.data.0, product.norm(), matrix.try_inverse().map(|inverse| inverse.data.0))
    }
    fn nalgebra_decompositions(matrix: [[f64; 3]; 3], vector: [f64; 3]) {
        let (matrix, vector) = (Matrix3::from(matrix), Vector3::from(vector));
        let cholesky = (matrix * matrix.transpose()).cholesky().map(|factor| factor.l().data.0);
        (matrix.lu().solve(&vector).map(|solution| solution.data.0), cholesky)
    }
    fn nalgebra_isometries(shift: [f32; 3], turn: [f32; 3], point: [f32; 3]) {
        let motion = Isometry3::new(shift.into(), turn.into());
        (motion * motion * Point3::from(point)).coords.data.0
    }
}
