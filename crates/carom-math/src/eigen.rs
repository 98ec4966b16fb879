//! Diagonalising an inertia tensor with arithmetic and square roots alone.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3};

use crate::{Mat3, Rotation, Vec3};

/// Jacobi's method converges quadratically: a 3×3 matrix is done in four or five sweeps.
const SWEEPS: usize = 12;
/// Products of inertia below this share of the moments are the rounding of single precision. Turning to remove them
/// would give a symmetric body arbitrary axes.
const NEGLIGIBLE: f64 = 1e-6;

/// The eigenvalues of a symmetric matrix, and the rotation that takes x, y and z to their eigenvectors.
///
/// A diagonal matrix gives its own diagonal and no rotation.
pub fn principal_axes(symmetric: &Mat3) -> (Vec3, Rotation) {
    let matrix: Matrix3<f64> = symmetric.cast();
    let mut rotation = UnitQuaternion::<f64>::identity();
    let mut turned = matrix;
    for _ in 0..SWEEPS {
        for (axis, p, q) in [(2, 0, 1), (0, 1, 2), (1, 2, 0)] {
            let product = turned[(p, q)];
            if product.abs() <= NEGLIGIBLE * (turned[(p, p)] * turned[(q, q)]).abs().sqrt() {
                continue;
            }
            // The smaller angle θ with cot 2θ = (Aₚₚ − A_qq) / 2Aₚ_q clears the product.
            let cotangent = (turned[(p, p)] - turned[(q, q)]) / (2.0 * product);
            let root = (cotangent * cotangent + 1.0).sqrt();
            let tangent = 1.0 / if cotangent < 0.0 { cotangent - root } else { cotangent + root };
            let half_tangent = tangent / (1.0 + (1.0 + tangent * tangent).sqrt());
            let turn = Quaternion::from_parts(1.0, Vector3::ith(axis, half_tangent));
            rotation = UnitQuaternion::new_normalize(rotation.into_inner() * turn);
            let axes = rotation.to_rotation_matrix().into_inner();
            turned = axes.transpose() * matrix * axes;
        }
    }
    (turned.diagonal().cast(), Rotation::new_unchecked(rotation.into_inner().cast()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rotation_about;

    fn tensor(moments: Vec3, axes: Rotation) -> Mat3 {
        let axes = axes.to_rotation_matrix().into_inner();
        axes * Mat3::from_diagonal(&moments) * axes.transpose()
    }

    #[test]
    fn moments_and_axes_rebuild_the_tensor() {
        for moments in [Vec3::new(1.0, 2.0, 3.0), Vec3::new(5.0, 5.0, 0.01), Vec3::new(2.0, 2.0, 2.0)] {
            let given = tensor(moments, rotation_about(Vec3::new(0.4, -1.3, 0.8)));
            let (found, axes) = principal_axes(&given);
            assert!((tensor(found, axes) - given).norm() < 1e-5 * given.norm());
        }
    }

    #[test]
    fn a_diagonal_tensor_keeps_its_axes() {
        let moments = Vec3::new(3.0, 1.0, 2.0);
        assert_eq!(principal_axes(&Mat3::from_diagonal(&moments)), (moments, Rotation::identity()));
    }
}
