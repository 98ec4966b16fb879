//! Arithmetic on lists of joint positions, in which ball and free joints have quaternions.

use carom_math::nalgebra::{Quaternion, Vector3};

use crate::number::{Number, half_sin_cos};
use crate::{LinkJointKind, Tree, Vector};

/// The quaternion at the end of a joint's positions.
#[inline(always)]
pub(crate) fn quaternion<T: Number>(positions: &[T]) -> Quaternion<T> {
    let own = &positions[positions.len() - 4..];
    Quaternion::new(own[3], own[0], own[1], own[2])
}

/// The axis of a rotation times its angle, the short way round.
fn rotation_vector(rotation: Quaternion<f64>) -> Vector {
    let (sine, sign) = (rotation.imag().norm(), if rotation.w < 0.0 { -2.0 } else { 2.0 });
    rotation.imag() * (sign * libm::atan2(sine, rotation.w.abs()) / (sine + f64::MIN_POSITIVE))
}

impl Tree {
    /// Moves positions on at steady velocities for a time.
    ///
    /// # Panics
    /// If a list is too short.
    #[inline]
    pub fn advance<T: Number>(&self, positions: &mut [T], velocities: &[T], time: f64) {
        let time = T::splat(time);
        for joint in &self.joints {
            let (own, speeds) = (&mut positions[joint.positions()], &velocities[joint.velocities()]);
            if let [position] = own {
                *position += speeds[0] * time;
                continue;
            }
            let shifts = speeds.len() - 3;
            (0..shifts).for_each(|axis| own[axis] += speeds[axis] * time);
            let turn = Vector3::from_column_slice(&speeds[shifts..]) * time;
            let angle = (turn.dot(&turn) + T::splat(f64::MIN_POSITIVE)).simd_sqrt();
            let (sine, cosine) = half_sin_cos(angle);
            let turned = (quaternion(own) * Quaternion::from_parts(cosine, turn * (sine / angle))).coords;
            own[shifts..].copy_from_slice((turned / turned.dot(&turned).simd_sqrt()).as_slice());
        }
    }

    /// The velocities that would take one joint from one list of positions to another in a second.
    ///
    /// # Panics
    /// If a list is too short, or there is no such joint.
    pub fn joint_difference(&self, joint: usize, from: &[f64], to: &[f64]) -> [f64; 6] {
        let joint = &self.joints[joint];
        let (from, to) = (&from[joint.positions()], &to[joint.positions()]);
        let turn = || rotation_vector(quaternion(from).conjugate() * quaternion(to)).into();
        let shift = || [0, 1, 2].map(|axis| to[axis] - from[axis]);
        let [[a, b, c], [d, e, f]] = match joint.kind {
            LinkJointKind::Hinge | LinkJointKind::Slide => [[to[0] - from[0], 0.0, 0.0], [0.0; 3]],
            LinkJointKind::Ball => [turn(), [0.0; 3]],
            LinkJointKind::Free => [shift(), turn()],
        };
        [a, b, c, d, e, f]
    }

    /// Puts the first joint of each tendon of a fixed length where the others need it, such as one that mimics another.
    ///
    /// # Panics
    /// If the list is too short.
    pub fn follow_mimics(&self, positions: &mut [f64]) {
        self.follow(positions, 1.0, |degree| self.joints[self.nodes[degree + 1].joint].position);
    }

    /// Gives each of those joints the velocity that keeps its tendon's length.
    ///
    /// # Panics
    /// If the list is too short.
    pub fn follow_mimic_velocities(&self, velocities: &mut [f64]) {
        self.follow(velocities, 0.0, |degree| degree);
    }

    /// Whether this degree of freedom is one that [follows](Self::follow_mimics) others.
    pub fn is_follower(&self, degree: usize) -> bool {
        self.fixed_tendons().any(|(_, terms)| terms[0].0 == degree)
    }

    /// The one degree of freedom that a follower mimics, and the factor and the offset that turn the follower's position into that one's.
    #[doc(hidden)]
    pub fn leader_of(&self, degree: usize) -> Option<(usize, [f64; 2])> {
        match self.fixed_tendons().find(|(_, terms)| terms[0].0 == degree)? {
            (length, &[(_, own), (leader, other)]) if other != 0.0 => Some((leader, [-own / other, length / other])),
            _ => None,
        }
    }

    /// The length and the terms of each tendon that decides its first joint.
    fn fixed_tendons(&self) -> impl Iterator<Item = (f64, &[(usize, f64)])> {
        let all = self.description.tendons.iter().map(|tendon| tendon.passive.limits).zip(&self.tendon_terms);
        all.filter(|([lower, upper], terms)| lower == upper && terms[0].1 != 0.0)
            .map(|(limits, terms)| (limits[0], &terms[..]))
    }

    /// Makes each such tendon's sum `share` times its length.
    fn follow(&self, values: &mut [f64], share: f64, place: impl Fn(usize) -> usize) {
        // A follower may be another's leader, and come after it.
        for (length, terms) in (0..4).flat_map(|_| self.fixed_tendons()) {
            let others = terms[1..].iter().map(|&(degree, weight)| weight * values[place(degree)]);
            values[place(terms[0].0)] = (share * length - others.sum::<f64>()) / terms[0].1;
        }
    }
}
