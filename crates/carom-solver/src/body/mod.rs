//! Bodies as the substeps see them.
//!
//! A body's inverse inertia is written L Lᵀ, and its angular velocity is kept as ŵ, with ω = L ŵ. A constraint whose
//! angular Jacobian is r × n then needs only r̂ = Lᵀ (r × n): r̂ · ŵ measures its speed, and λ r̂ is the change that an
//! impulse λ makes. PhysX keeps its rows this way too. L is constant through a step.
//!
//! A body's *row* is eight floats: a linear part, such an angular part, and padding. Each body has three that change:
//! - `velocity`;
//! - `delta_pose`, how far it has moved and turned since the step began;
//! - `warm_start`. A contact's Jacobian is constant through a step, so applying all the impulses of the last substep
//!   again is the same as giving each body again the change of velocity that they gave it.

mod allowance;
mod finish;
mod flight;
mod gyroscopic;
mod load;
pub(crate) mod pair;

use bytemuck::{Pod, Zeroable};
use carom_core::Placement;
use carom_math::{Real, Vec3};
use carom_simd::{
    Isa, LANES, Lanes, Row, Simd, Wide, WideMatrix, WideVector, columns, dispatch, each_lane, rows, rows_to_keep,
};

pub(crate) use self::allowance::WideAllowance;
pub(crate) use self::finish::finish;
pub(crate) use self::flight::fly;
pub(crate) use self::load::load;
use crate::step::Step;
use crate::tuning::MAX_SPEED;

/// The rows of eight bodies.
pub(crate) type Pack = [Lanes; LANES];

/// The rows that each substep applies to eight bodies' velocities.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FreeMotion {
    /// The fraction of the velocity that damping leaves.
    damping_factor: Pack,
    /// What gravity and forces add.
    velocity_gain: Pack,
}

impl FreeMotion {
    #[inline(always)]
    fn applied<S: Simd>(&self, lane: usize, velocity: Wide<S>) -> Wide<S> {
        velocity * self.damping_factor[lane].load(velocity.simd()) + self.velocity_gain[lane].load(velocity.simd())
    }
}

/// Two rows: the columns of L, the inverse mass along each world axis, 1 if the body can be moved at all, and its allowance.
pub(crate) type InverseMass = [Lanes; 2];

/// The [`InverseMass`] of a body in each lane.
#[derive(Clone, Copy)]
pub(crate) struct WideInverseMass<S: Isa> {
    pub(crate) sqrt_inverse_inertia: WideMatrix<S>,
    pub(crate) inverse_mass: WideVector<S>,
    valid: Wide<S>,
    pub(crate) allowance: WideAllowance<S>,
}

impl<S: Isa> WideInverseMass<S> {
    #[inline(always)]
    pub(crate) fn gather(simd: S, bodies: S::Each<&InverseMass>) -> Self {
        let front = columns(simd, each_lane!(S, lane => &bodies[lane][0].0));
        let back = columns(simd, each_lane!(S, lane => &bodies[lane][1].0));
        let third = WideVector::new(front[6], front[7], back[0]);
        Self {
            sqrt_inverse_inertia: WideMatrix([WideVector::at(&front, 0), WideVector::at(&front, 3), third]),
            inverse_mass: WideVector::at(&back, 1),
            valid: back[4],
            allowance: WideAllowance { size: back[5], tolerance: back[6], bodies: back[7] },
        }
    }

    /// That of a body which is not dynamic.
    #[inline(always)]
    pub(crate) fn fixed(simd: S) -> Self {
        Self::gather(simd, each_lane!(S, _lane => &[Lanes::ZERO; 2]))
    }
}

impl<S: Simd> WideInverseMass<S> {
    #[inline(always)]
    fn scatter(self, bodies: &mut [InverseMass; LANES]) {
        let (simd, [a, b, c], mass) = (self.valid.simd(), self.sqrt_inverse_inertia.0, self.inverse_mass);
        let WideAllowance { size, tolerance, bodies: count } = self.allowance;
        let front = rows(simd, [a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y]);
        let back = rows(simd, [c.z, mass.x, mass.y, mass.z, self.valid, size, tolerance, count]);
        *bodies = each_lane!(lane => [front[lane], back[lane]]);
    }
}

/// A row for each lane, as columns.
#[derive(Clone, Copy)]
pub(crate) struct SpatialVector<S: Isa> {
    pub(crate) linear: WideVector<S>,
    pub(crate) angular: WideVector<S>,
}

impl<S: Isa> SpatialVector<S> {
    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self { linear: WideVector::zero(simd), angular: WideVector::zero(simd) }
    }

    #[inline(always)]
    pub(crate) fn gather(simd: S, bodies: S::Each<&Row>) -> Self {
        let fields = columns(simd, bodies);
        Self { linear: WideVector::at(&fields, 0), angular: WideVector::at(&fields, 3) }
    }

    /// The rows, with two more fields at their ends, to be kept beyond the step.
    #[inline(always)]
    pub(crate) fn rows_with(self, seventh: Wide<S>, eighth: Wide<S>) -> S::Each<Lanes> {
        let Self { linear, angular } = self;
        rows_to_keep(linear.x.simd(), [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, seventh, eighth])
    }

    #[inline(always)]
    pub(crate) fn rows(self) -> S::Each<Lanes> {
        let (Self { linear, angular }, zero) = (self, self.linear.x.constant(0.0));
        rows(zero.simd(), [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, zero, zero])
    }
}

/// A body at the end of the step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SolvedBody {
    pub(crate) placement: Placement,
    pub(crate) linear: Vec3,
    pub(crate) angular: Vec3,
    /// The speed of its fastest point, counting the motion that removed overlaps.
    pub(crate) max_point_speed: Real,
    /// At least as great as its linear and its angular speed. Not finite if anything else about it has overflowed.
    pub(crate) speed_bound: Real,
    pub(crate) padding: [Real; 8],
}

impl SolvedBody {
    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        self.speed_bound < MAX_SPEED
    }
}

/// Applies damping, forces and the warm start. `warm_start` holds the warm start itself if it `is_summed`. Otherwise it
/// holds the velocity as it was before the last substep's contacts acted.
pub(crate) fn integrate_velocities(
    step: &Step,
    is_summed: bool,
    velocity: &mut [Pack],
    warm_start: &mut [Pack],
    free_motion: &[FreeMotion],
) {
    dispatch!(step.settings.simd, simd => {
        for ((velocity, warm_start), free_motion) in velocity.iter_mut().zip(warm_start).zip(free_motion) {
            for lane in 0..LANES {
                let (now, before) = (velocity[lane].load(simd), warm_start[lane].load(simd));
                let warm = if is_summed { before } else { now - before };
                let free = free_motion.applied(lane, now);
                (warm_start[lane], velocity[lane]) = (free.store(), (free + warm).store());
            }
        }
    });
}

/// Moves bodies on by one substep.
pub(crate) fn integrate_positions(step: &Step, delta_pose: &mut [Pack], velocity: &[Pack]) {
    dispatch!(step.settings.simd, simd => {
        for (delta_pose, velocity) in delta_pose.as_flattened_mut().iter_mut().zip(velocity.as_flattened()) {
            *delta_pose = (delta_pose.load(simd) + velocity.load(simd) * step.h).store();
        }
    });
}
