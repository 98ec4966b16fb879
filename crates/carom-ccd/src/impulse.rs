//! The impulse of one impact (rules M32, R40 and R41).
//!
//! The points of the touching region push together, by Newton's law, and friction acts at their centre of pressure.
//! That is the same as one impulse at that centre, which is how it is reported.

use carom_core::manifold::{MAX_POINTS, SLIDING_SPEED};
use carom_core::{MaterialFlags, Velocity};
use carom_math::{Real, Vec3, any_perpendicular, max, min};

use crate::{Law, Mobility};

const MAX_ROUNDS: usize = 48;
/// The rounds end when one changes the impulse by less than this share.
const SETTLED: Real = 1e-5;

/// An elastic impulse falls short by this factor, so that the rounding of thousands of bounces cannot add up to a gain.
const CAUTION: Real = 1.0 - 0.5 * Real::EPSILON;

/// Two bodies at the moment of an impact.
#[derive(Clone, Copy)]
pub(crate) struct Encounter {
    pub(crate) centres: [Vec3; 2],
    pub(crate) mobilities: [Mobility; 2],
    pub(crate) velocities: [Velocity; 2],
}

/// An impulse on the first body.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub(crate) position: Vec3,
    pub(crate) normal: Real,
    pub(crate) friction: Vec3,
}

impl Encounter {
    /// Of the first body relative to the second, at a point.
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        let of = |side: usize| {
            self.velocities[side].linear + self.velocities[side].angular.cross(&(point - self.centres[side]))
        };
        of(0) - of(1)
    }

    pub(crate) fn strike(&mut self, point: Vec3, impulse: Vec3) {
        for (side, impulse) in [impulse, -impulse].into_iter().enumerate() {
            let Mobility { inverse_mass, inverse_inertia } = &self.mobilities[side];
            self.velocities[side].linear += impulse.component_mul(inverse_mass);
            self.velocities[side].angular += inverse_inertia * (point - self.centres[side]).cross(&impulse);
        }
    }

    /// The change in the relative velocity at a point that an impulse there makes.
    fn response(&self, point: Vec3, impulse: Vec3) -> Vec3 {
        let mut still = Self { velocities: Default::default(), ..*self };
        still.strike(point, impulse);
        still.velocity_at(point)
    }

    /// Where the region would push with no friction or bounce. For a face that lands flat it is under the centre of mass.
    pub(crate) fn centre_of_pressure(&self, points: &[Vec3], normal: Vec3) -> Vec3 {
        match points {
            &[only] => only,
            _ => self.push(points, normal, Vec3::zeros(), |_| 0.0, 0.0).position,
        }
    }

    /// The blow that a law gives, before its limit. It never adds kinetic energy.
    pub(crate) fn blow(&self, points: &[Vec3], normal: Vec3, law: &Law, bounce_threshold: Real) -> Blow {
        let (response, target) = (&law.response, law.target_velocity);
        let restitution = if response.stiffness > 0.0 { 0.0 } else { response.restitution };
        let rebound = |approach: Real| if approach > bounce_threshold { restitution * approach } else { 0.0 };
        let sliding = (self.velocity_at(points[0]) - target).cross(&normal).norm() > SLIDING_SPEED;
        let grip =
            if sliding { response.dynamic_friction } else { max(response.static_friction, response.dynamic_friction) };
        let grip = if response.flags.contains(MaterialFlags::DISABLE_FRICTION) { 0.0 } else { grip };

        let with = |grip| {
            let blow = self.push(points, normal, target, rebound, grip);
            // A share α of an impulse J adds the energy α J·v + α² J·KJ / 2.
            let impulse = normal * blow.normal + blow.friction;
            let (linear, quadratic) = (
                impulse.dot(&(self.velocity_at(blow.position) - target)),
                impulse.dot(&self.response(blow.position, impulse)),
            );
            blow.scaled(if quadratic > 0.0 { min(max(-2.0 * CAUTION * linear / quadratic, 0.0), 1.0) } else { 0.0 })
        };
        let blow = with(grip);
        if blow.normal == 0.0 && grip > 0.0 { with(0.0) } else { blow }
    }

    fn push(&self, points: &[Vec3], normal: Vec3, target: Vec3, rebound: impl Fn(Real) -> Real, grip: Real) -> Blow {
        let inverse = |response: Real| if response > 0.0 { 1.0 / response } else { 0.0 };
        let parting = |bodies: &Self, point| (bodies.velocity_at(point) - target).dot(&normal);
        let mut rows = [(0.0, 0.0, 0.0); MAX_POINTS];
        for (row, &point) in rows.iter_mut().zip(points) {
            *row = (inverse(self.response(point, normal).dot(&normal)), rebound(-parting(self, point)), 0.0);
        }
        let middle = points.iter().sum::<Vec3>() / points.len() as Real;
        let (mut bodies, mut blow) = (*self, Blow { position: middle, normal: 0.0, friction: Vec3::zeros() });
        for _ in 0..MAX_ROUNDS {
            let (mut changed, mut load, mut moment) = (0.0, 0.0, Vec3::zeros());
            for ((mass, rebound, impulse), &point) in rows.iter_mut().zip(points) {
                let change = max(*mass * (*rebound - parting(&bodies, point)), -*impulse);
                bodies.strike(point, normal * change);
                *impulse += change;
                (changed, load, moment) =
                    (changed + change.abs(), load + *impulse, moment + (point - middle) * *impulse);
            }
            let position = middle + moment * inverse(load);
            if grip > 0.0 {
                bodies.strike(blow.position, -blow.friction);
                bodies.strike(position, blow.friction);
                let slip = bodies.velocity_at(position) - target;
                let wanted = blow.friction
                    - (slip - normal * slip.dot(&normal)) * inverse(self.sliding_response(position, normal));
                let friction = wanted * min(grip * load * inverse(wanted.norm()), 1.0);
                bodies.strike(position, friction - blow.friction);
                (changed, blow.friction) = (changed + (friction - blow.friction).norm(), friction);
            }
            (blow.position, blow.normal) = (position, load);
            if changed <= SETTLED * load {
                break;
            }
        }
        blow
    }

    /// The greater eigenvalue of the response across a normal. It never overshoots, and favours no direction.
    fn sliding_response(&self, point: Vec3, normal: Vec3) -> Real {
        let u = any_perpendicular(normal);
        let (v, to_u) = (normal.cross(&u), self.response(point, u));
        let (uu, uv, vv) = (to_u.dot(&u), to_u.dot(&v), self.response(point, v).dot(&v));
        0.5 * (uu + vv) + (0.25 * (uu - vv) * (uu - vv) + uv * uv).sqrt()
    }
}

impl Blow {
    pub(crate) fn scaled(self, share: Real) -> Self {
        Self { normal: self.normal * share, friction: self.friction * share, ..self }
    }
}
