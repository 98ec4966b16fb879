//! Bodies as the substeps see them.
//!
//! A body's inverse inertia is written L Lᵀ, and its angular velocity is kept as ŵ, with ω = L ŵ. A row of a
//! constraint with lever r × n then needs only r̂ = Lᵀ (r × n): r̂ · ŵ measures the speed, and λ r̂ is the change that
//! an impulse makes. PhysX keeps its rows this way too. L is held still for the step.
//!
//! A *row* is a linear part and then such an angular part. Each body has three that change:
//! - `velocity`;
//! - `travel`, the velocity summed over the substeps so far;
//! - `carried`, which gives the warm start. The rows of contacts do not change within a step, so applying all their
//!   impulses again is the same as giving each body again the change of velocity that they gave it last time.

mod finish;
mod gyroscopic;
mod load;

use bytemuck::{Pod, Zeroable};
use carom_core::Placement;
use carom_math::{Real, Vec3};
use carom_simd::{
    LANES, Lanes, Row, Simd, Wide, WideMatrix, WideVector, columns, dispatch, each_lane, rows, rows_to_keep,
};

pub(crate) use self::finish::finish;
pub(crate) use self::load::load;
use crate::settings::{MAX_SPEED, Step};

/// The rows of eight bodies.
pub(crate) type Pack = [Lanes; LANES];

/// The rows that each substep applies to eight bodies' velocities.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Constants {
    /// The share that damping leaves.
    retained: Pack,
    /// What gravity and forces add.
    gained: Pack,
}

/// Two rows: the columns of L, the inverse mass along each world axis, and 1 if the body can be moved at all.
pub(crate) type Mobility = [Lanes; 2];

/// The [`Mobility`] of eight bodies.
#[derive(Clone, Copy)]
pub(crate) struct WideMobility<S: Simd> {
    pub(crate) root: WideMatrix<S>,
    pub(crate) inverse_mass: WideVector<S>,
    sound: Wide<S>,
}

impl<S: Simd> WideMobility<S> {
    #[inline(always)]
    pub(crate) fn gather(simd: S, bodies: [&Mobility; LANES]) -> Self {
        let front = columns(simd, each_lane!(lane => &bodies[lane][0].0));
        let back = columns(simd, each_lane!(lane => &bodies[lane][1].0));
        let third = WideVector::new(front[6], front[7], back[0]);
        Self {
            root: WideMatrix([WideVector::at(&front, 0), WideVector::at(&front, 3), third]),
            inverse_mass: WideVector::at(&back, 1),
            sound: back[4],
        }
    }

    /// That of some of a group's rows. A lane with no row cannot be moved.
    #[inline(always)]
    pub(crate) fn of_rows(simd: S, all: &[Mobility], rows: &[u32; LANES]) -> Self {
        Self::gather(simd, each_lane!(lane => all.get(rows[lane] as usize).unwrap_or(&[Lanes::ZERO; 2])))
    }

    #[inline(always)]
    fn scatter(self, bodies: &mut [Mobility; LANES]) {
        let (simd, [a, b, c], mass) = (self.sound.simd(), self.root.0, self.inverse_mass);
        let zero = Wide::splat(simd, 0.0);
        let front = rows(simd, [a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y]);
        let back = rows(simd, [c.z, mass.x, mass.y, mass.z, self.sound, zero, zero, zero]);
        *bodies = each_lane!(lane => [front[lane].store(), back[lane].store()]);
    }
}

/// Eight rows, as columns.
#[derive(Clone, Copy)]
pub(crate) struct Twist<S: Simd> {
    pub(crate) linear: WideVector<S>,
    pub(crate) angular: WideVector<S>,
}

impl<S: Simd> Twist<S> {
    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self { linear: WideVector::zero(simd), angular: WideVector::zero(simd) }
    }

    #[inline(always)]
    pub(crate) fn gather(simd: S, bodies: [&Row; LANES]) -> Self {
        let fields = columns(simd, bodies);
        Self { linear: WideVector::at(&fields, 0), angular: WideVector::at(&fields, 3) }
    }

    /// The rows, with two more fields at their ends, to be kept beyond the step.
    #[inline(always)]
    pub(crate) fn rows_with(self, seventh: Wide<S>, eighth: Wide<S>) -> [Wide<S>; LANES] {
        let Self { linear, angular } = self;
        rows_to_keep(linear.x.simd(), [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, seventh, eighth])
    }

    #[inline(always)]
    pub(crate) fn rows(self) -> [Wide<S>; LANES] {
        let (Self { linear, angular }, zero) = (self, self.linear.x.constant(0.0));
        rows(zero.simd(), [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, zero, zero])
    }

    #[inline(always)]
    fn pack(self) -> Pack {
        let rows = self.rows();
        each_lane!(lane => rows[lane].store())
    }
}

/// A body at the end of the step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Outcome {
    pub(crate) placement: Placement,
    pub(crate) linear: Vec3,
    pub(crate) angular: Vec3,
    /// The speed of its fastest point, counting the motion that removed overlaps.
    pub(crate) max_point_speed: Real,
    /// At least as great as its linear and its angular speed. Not finite if anything else about it has overflowed.
    pub(crate) fastest: Real,
}

impl Outcome {
    #[inline(always)]
    pub(crate) fn is_sound(&self) -> bool {
        self.fastest < MAX_SPEED
    }
}

/// Applies damping, forces and the warm start. In the first substep `carried` holds the warm start itself; later it
/// holds the velocity as it was before the last substep's contacts acted.
pub(crate) fn accelerate(
    step: &Step,
    first: bool,
    velocity: &mut [Pack],
    carried: &mut [Pack],
    constants: &[Constants],
) {
    dispatch!(step.settings.simd, simd => {
        for ((velocity, carried), constants) in velocity.iter_mut().zip(carried).zip(constants) {
            for lane in 0..LANES {
                let (now, before) = (velocity[lane].load(simd), carried[lane].load(simd));
                let warm_start = if first { before } else { now - before };
                let free = now * constants.retained[lane].load(simd) + constants.gained[lane].load(simd);
                (carried[lane], velocity[lane]) = (free.store(), (free + warm_start).store());
            }
        }
    });
}

/// Moves bodies on by one substep.
pub(crate) fn advance(step: &Step, travel: &mut [Pack], velocity: &[Pack]) {
    dispatch!(step.settings.simd, simd => {
        for (travel, velocity) in travel.as_flattened_mut().iter_mut().zip(velocity.as_flattened()) {
            *travel = (travel.load(simd) + velocity.load(simd) * step.h).store();
        }
    });
}
