//! The closed form for a ball that flies at a box which does not turn, as a shot does at a wall.
//!
//! It answers only where the ball plainly misses the box or plainly lands on a face. Grazes and edges are left to
//! [conservative advancement](super::advance), whose answers it matches.

use carom_core::NONE;
use carom_geometry::Geometry;
use carom_math::{Frame, Real, Vec3, largest_axis, min, pose, sign, unit_axis};

use super::{Cast, Sensitivity, TimeOfImpact};
use crate::path::graze_depth;
use crate::spot::Spot;
use crate::tolerances::{TOI_FINE_DEPTH, TOI_MIN_CLOSING};

/// What a closed form makes of a cast.
#[derive(Clone, Copy, Debug)]
pub enum Foregone {
    /// The shapes do not meet.
    Miss,
    /// They meet at one point, which is on the first shape, in the frame of the glides.
    Hit(TimeOfImpact, Spot),
}

impl Cast<'_> {
    /// The result of the cast, if it needs no search.
    #[doc(hidden)]
    #[inline(always)]
    pub fn foregone(&self, sensitivity: Sensitivity) -> Option<Foregone> {
        let [&Geometry::Sphere { radius }, &Geometry::Cuboid { half_extents: half }] = self.shapes else { return None };
        let ([ball, wall], skin, reach) = (&self.glides, graze_depth(radius), radius + self.distance);
        let is_exact = self.solid && matches!(sensitivity, Sensitivity::Gentle | Sensitivity::Plain);
        let is_straight = wall.angular == Vec3::zeros() && self.locals[0].translation.vector == Vec3::zeros();
        if !(is_exact && is_straight && radius * radius <= half.norm_squared() && reach > TOI_FINE_DEPTH * skin) {
            return None;
        }
        let frame = Frame::from(pose(Vec3::zeros(), wall.start.rotation) * self.locals[1]);
        let start = frame.local_point(ball.start.translation.vector - wall.start.translation.vector);
        let velocity = frame.local_vector(ball.linear - wall.linear);
        // Along each axis: the gap to the plane of the nearer face, and when the ball comes within the slab and leaves it.
        let (mut gaps, mut entries, mut exit, mut is_clear) = (Vec3::zeros(), Vec3::zeros(), Real::INFINITY, false);
        for axis in 0..3 {
            let (at, speed, outer) = (start[axis], velocity[axis], half[axis] + reach);
            let (gap, closing, slowness) = (at.abs() - outer, -sign(at) * speed, 1.0 / speed.abs());
            is_clear |= (gap >= -0.5 * skin) & (gap >= closing * self.duration);
            (gaps[axis], entries[axis]) = (gap, if gap > 0.0 { gap * slowness } else { 0.0 });
            exit = min((outer - sign(speed) * at) * slowness, exit);
        }
        let axis = largest_axis(entries);
        let (time, across) = (entries[axis], unit_axis(axis));
        if is_clear || time > 0.0 && time > exit {
            return Some(Foregone::Miss);
        }
        let deep = time + TOI_FINE_DEPTH * skin / velocity.dot(&across).abs();
        let is_over_face = |time: Real| {
            let beyond = ((start + velocity * time).abs() - half).component_mul(&(Vec3::repeat(1.0) - across));
            (beyond.x <= 0.0) & (beyond.y <= 0.0) & (beyond.z <= 0.0)
        };
        if !(gaps[axis] > TOI_MIN_CLOSING * skin && deep <= self.duration && is_over_face(time) && is_over_face(deep)) {
            return None;
        }
        let normal = frame.vector(across * sign(start.dot(&across)));
        let position = ball.start.translation.vector + ball.linear * time - normal * radius;
        Some(Foregone::Hit(TimeOfImpact { time, skin, gave_up: false }, Spot { position, normal, triangle: NONE }))
    }
}

#[cfg(test)]
mod tests {
    use carom_math::{Pose, rotation_about};

    use super::*;
    use crate::tolerances::TOI_PRECISION;
    use crate::{Glide, Workspace};

    #[test]
    fn it_agrees_with_the_search() {
        let (mut random, mut workspace, mut counts) = (fastrand::Rng::with_seed(1), Workspace::default(), [0; 2]);
        let mut vector = |size: Real| Vec3::from_fn(|_, _| size * (2.0 * random.f32() - 1.0));
        for sensitivity in [Sensitivity::Plain, Sensitivity::Gentle].into_iter().cycle().take(20_000) {
            let wall = Geometry::Cuboid { half_extents: vector(2.0).abs() + Vec3::repeat(0.01) };
            let [first, second, local] = [2.0, 0.3, 0.3].map(|size| pose(vector(size), rotation_about(vector(3.0))));
            let cast = Cast {
                shapes: [&Geometry::Sphere { radius: 0.1 }, &wall],
                locals: [Pose::identity(), local],
                glides: [
                    Glide { start: first, linear: vector(200.0), angular: vector(10.0) },
                    Glide { linear: vector(5.0), ..Glide::still(second) },
                ],
                duration: 0.016,
                distance: vector(0.01).x,
                solid: true,
            };
            match (cast.foregone(sensitivity), workspace.cast_with(&cast, sensitivity)) {
                (None, _) => {}
                (Some(Foregone::Miss), None) => counts[0] += 1,
                (Some(Foregone::Hit(own, spot)), Some(searched)) => {
                    let closing = (cast.glides[1].linear - cast.glides[0].linear).dot(&spot.normal);
                    // The search may aim this far in, if one of its samples falls just short of the face.
                    let allowed = (TOI_MIN_CLOSING + 2.0 * TOI_PRECISION) * own.skin;
                    assert!((own.time - searched.time).abs() * closing < allowed, "{cast:?}");
                    let mut patches = Vec::new();
                    let frame = workspace.patches_at(&cast, own, &mut patches);
                    let found = patches[0].middle(&frame);
                    assert!((found.position - spot.position).norm() + (found.normal - spot.normal).norm() < 1e-3);
                    counts[1] += 1;
                }
                both => panic!("{both:?} for {cast:?}"),
            }
        }
        assert!(counts.into_iter().all(|count| count > 1000), "{counts:?}");
    }
}
