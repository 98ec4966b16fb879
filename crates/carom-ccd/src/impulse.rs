//! The impulse of one impact, with restitution and Coulomb friction. It never adds kinetic energy.
//!
//! The contact points are solved together by sequential impulses, with Newton's law of restitution, and friction acts
//! at their centre of pressure. That is the same as one impulse at that centre, which is how it is reported.

use carom_core::manifold::{MAX_POINTS, SLIDING_SPEED};
use carom_core::{MaterialFlags, Velocity};
use carom_math::{Real, Vec3, any_perpendicular, max, min};

use crate::course::{Impulse, Law, Mobility};

/// The most iterations over the points of one impact.
const MAX_ITERATIONS: usize = 48;
/// The iterations end when one changes the impulse by less than this fraction.
const CONVERGENCE: Real = 1e-5;

/// An elastic impulse falls short by a fraction, so that the rounding of thousands of bounces cannot add up to a gain. It is
/// the first of these, and the second times the share of the response that comes from turning, which is rounded more.
const SHORTFALLS: [Real; 2] = [0.5 * Real::EPSILON, 8.0 * Real::EPSILON];

/// Two bodies at the moment of an impact.
#[derive(Clone, Copy)]
pub(crate) struct BodyPair {
    pub(crate) centres: [Vec3; 2],
    pub(crate) mobilities: [Mobility; 2],
    pub(crate) velocities: [Velocity; 2],
}

impl BodyPair {
    /// The velocity of the first body relative to the second, at a point.
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        let of = |side: usize| {
            self.velocities[side].linear + self.velocities[side].angular.cross(&(point - self.centres[side]))
        };
        of(0) - of(1)
    }

    pub(crate) fn apply_impulse(&mut self, point: Vec3, impulse: Vec3) {
        for (side, impulse) in [impulse, -impulse].into_iter().enumerate() {
            let Mobility { inverse_mass, inverse_inertia } = &self.mobilities[side];
            self.velocities[side].linear += impulse.component_mul(inverse_mass);
            self.velocities[side].angular += inverse_inertia * (point - self.centres[side]).cross(&impulse);
        }
    }

    /// The change in the relative velocity at a point that an impulse there makes.
    fn response(&self, point: Vec3, impulse: Vec3) -> Vec3 {
        let mut still = Self { velocities: Default::default(), ..*self };
        still.apply_impulse(point, impulse);
        still.velocity_at(point)
    }

    /// Where the region would push with no friction or bounce. For a face that lands flat it is under the centre of mass.
    pub(crate) fn centre_of_pressure(&self, points: &[Vec3], normal: Vec3) -> Vec3 {
        match points {
            &[only] => only,
            _ => self.solve(points, normal, Vec3::zeros(), |_| 0.0, 0.0).position,
        }
    }

    /// How a surface that does not give way changes the first body's velocity, in holding these points up against a unit
    /// speed toward it. A face is held up whole, but a body on a corner goes on toppling.
    pub(crate) fn support(&self, points: &[Vec3], normal: Vec3) -> Velocity {
        let mut pressed = Self { velocities: [Velocity::new(-normal, Vec3::zeros()), Velocity::default()], ..*self };
        let impulse = pressed.solve(points, normal, Vec3::zeros(), |_| 0.0, 0.0);
        pressed.velocities[0] = Velocity::default();
        pressed.apply_impulse(impulse.position, normal * impulse.normal);
        pressed.velocities[0]
    }

    /// The coefficient of friction at a point, by whether it slides.
    pub(crate) fn friction(&self, point: Vec3, normal: Vec3, law: &Law) -> Real {
        let response = &law.response;
        if response.flags.contains(MaterialFlags::DISABLE_FRICTION) {
            0.0
        } else if (self.velocity_at(point) - law.target_velocity).cross(&normal).norm() > SLIDING_SPEED {
            response.dynamic_friction
        } else {
            max(response.static_friction, response.dynamic_friction)
        }
    }

    /// The impulse that these parameters give, before its limit.
    pub(crate) fn impulse(&self, points: &[Vec3], normal: Vec3, law: &Law, bounce_threshold: Real) -> Impulse {
        let (target, friction_coefficient) = (law.target_velocity, self.friction(points[0], normal, law));
        let rebound = |approach: Real| if approach > bounce_threshold { law.restitution() * approach } else { 0.0 };
        let with = |friction_coefficient| {
            let impulse = self.solve(points, normal, target, rebound, friction_coefficient);
            // A fraction α of an impulse J adds the energy α J·v + α² J·KJ / 2.
            let total = normal * impulse.normal + impulse.friction;
            let (linear, quadratic) = (
                total.dot(&(self.velocity_at(impulse.position) - target)),
                total.dot(&self.response(impulse.position, total)),
            );
            impulse.scaled(if quadratic > 0.0 {
                let inverse_mass = self.mobilities[0].inverse_mass + self.mobilities[1].inverse_mass;
                let turning = max(1.0 - total.dot(&total.component_mul(&inverse_mass)) / quadratic, 0.0);
                min(max(-2.0 * (1.0 - (SHORTFALLS[0] + SHORTFALLS[1] * turning)) * linear / quadratic, 0.0), 1.0)
            } else {
                0.0
            })
        };
        let impulse = with(friction_coefficient);
        if impulse.normal == 0.0 && friction_coefficient > 0.0 { with(0.0) } else { impulse }
    }

    /// Solves the points together. `rebound` gives the wanted parting speed for a speed of approach.
    fn solve(
        &self,
        points: &[Vec3],
        normal: Vec3,
        target: Vec3,
        rebound: impl Fn(Real) -> Real,
        friction_coefficient: Real,
    ) -> Impulse {
        let inverse = |response: Real| if response > 0.0 { 1.0 / response } else { 0.0 };
        let parting = |bodies: &Self, point| (bodies.velocity_at(point) - target).dot(&normal);
        let mut rows = [(0.0, 0.0, 0.0); MAX_POINTS];
        for (row, &point) in rows.iter_mut().zip(points) {
            *row = (inverse(self.response(point, normal).dot(&normal)), rebound(-parting(self, point)), 0.0);
        }
        let middle = points.iter().sum::<Vec3>() / points.len() as Real;
        let (mut bodies, mut impulse) = (*self, Impulse { position: middle, normal: 0.0, friction: Vec3::zeros() });
        for _ in 0..MAX_ITERATIONS {
            let (mut changed, mut load, mut moment) = (0.0, 0.0, Vec3::zeros());
            for ((mass, rebound, accumulated), &point) in rows.iter_mut().zip(points) {
                let change = max(*mass * (*rebound - parting(&bodies, point)), -*accumulated);
                bodies.apply_impulse(point, normal * change);
                *accumulated += change;
                (changed, load, moment) =
                    (changed + change.abs(), load + *accumulated, moment + (point - middle) * *accumulated);
            }
            let position = middle + moment * inverse(load);
            if friction_coefficient > 0.0 {
                bodies.apply_impulse(impulse.position, -impulse.friction);
                bodies.apply_impulse(position, impulse.friction);
                let slip = bodies.velocity_at(position) - target;
                let wanted = impulse.friction
                    - (slip - normal * slip.dot(&normal)) * inverse(self.sliding_response(position, normal));
                let friction = wanted * min(friction_coefficient * load * inverse(wanted.norm()), 1.0);
                bodies.apply_impulse(position, friction - impulse.friction);
                (changed, impulse.friction) = (changed + (friction - impulse.friction).norm(), friction);
            }
            (impulse.position, impulse.normal) = (position, load);
            if changed <= CONVERGENCE * load || points.len() == 1 && friction_coefficient == 0.0 {
                break;
            }
        }
        impulse
    }

    /// The greater eigenvalue of the response across a normal. It never overshoots, and favours no direction.
    fn sliding_response(&self, point: Vec3, normal: Vec3) -> Real {
        let u = any_perpendicular(normal);
        let (v, to_u) = (normal.cross(&u), self.response(point, u));
        let (uu, uv, vv) = (to_u.dot(&u), to_u.dot(&v), self.response(point, v).dot(&v));
        0.5 * (uu + vv) + (0.25 * (uu - vv) * (uu - vv) + uv * uv).sqrt()
    }
}

impl Impulse {
    pub(crate) fn scaled(self, fraction: Real) -> Self {
        Self { normal: self.normal * fraction, friction: self.friction * fraction, ..self }
    }
}

impl Law {
    /// A compliant contact does not bounce.
    pub(crate) fn restitution(&self) -> Real {
        if self.response.stiffness > 0.0 { 0.0 } else { self.response.restitution }
    }

    /// Whether it has no target velocity, limit or scale.
    pub(crate) fn is_plain(&self) -> bool {
        self.target_velocity == Vec3::zeros() && self.max_impulse == Real::MAX && self.scales == [[1.0; 2]; 2]
    }
}
