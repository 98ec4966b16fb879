//! A pose in matrix form, for moving many points.

use crate::{Pose, Vec3, abs_components};

/// Three orthonormal axes and an origin, all given in an outer frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Where the local x, y and z axes point.
    pub axes: [Vec3; 3],
    /// Where the local origin is.
    pub origin: Vec3,
}

impl Frame {
    /// The outer frame itself.
    pub const IDENTITY: Self = Self {
        axes: [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)],
        origin: Vec3::new(0.0, 0.0, 0.0),
    };

    /// A local direction in the outer frame.
    #[inline(always)]
    pub fn vector(&self, local: Vec3) -> Vec3 {
        self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z
    }

    /// A local point in the outer frame.
    #[inline(always)]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.vector(local) + self.origin
    }

    /// An outer direction in the local frame.
    #[inline(always)]
    pub fn local_vector(&self, outer: Vec3) -> Vec3 {
        Vec3::new(self.axes[0].dot(&outer), self.axes[1].dot(&outer), self.axes[2].dot(&outer))
    }

    /// An outer point in the local frame.
    #[inline(always)]
    pub fn local_point(&self, outer: Vec3) -> Vec3 {
        self.local_vector(outer - self.origin)
    }

    /// The outer frame as seen from this one.
    #[inline]
    pub fn inverse(&self) -> Self {
        let [x, y, z] = self.axes;
        Self {
            axes: [Vec3::new(x.x, y.x, z.x), Vec3::new(x.y, y.y, z.y), Vec3::new(x.z, y.z, z.z)],
            origin: -self.local_vector(self.origin),
        }
    }

    /// The outer half extents of a local box with these half extents.
    #[inline(always)]
    pub fn extents(&self, half: Vec3) -> Vec3 {
        abs_components(self.axes[0]) * half.x
            + abs_components(self.axes[1]) * half.y
            + abs_components(self.axes[2]) * half.z
    }
}

impl From<Pose> for Frame {
    #[inline(always)]
    fn from(pose: Pose) -> Self {
        let [x, y, z, w]: [_; 4] = pose.rotation.coords.into();
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        Self {
            axes: [
                Vec3::new(1.0 - (yy + zz), xy + wz, xz - wy),
                Vec3::new(xy - wz, 1.0 - (xx + zz), yz + wx),
                Vec3::new(xz + wy, yz - wx, 1.0 - (xx + yy)),
            ],
            origin: pose.translation.vector,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pose, rotation_about};

    #[test]
    fn a_frame_moves_points_as_its_pose_does_and_back() {
        let pose = pose(Vec3::new(1.0, -2.0, 3.0), rotation_about(Vec3::new(0.3, 1.1, -0.7)));
        let (frame, point) = (Frame::from(pose), Vec3::new(0.5, 4.0, -1.0));
        let moved = pose.rotation * point + pose.translation.vector;
        assert!((frame.point(point) - moved).norm() < 1e-5);
        assert!((frame.local_point(moved) - point).norm() < 1e-5);
        assert!((frame.inverse().point(moved) - point).norm() < 1e-5);
    }
}
