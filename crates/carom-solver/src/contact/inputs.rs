//! What is gathered about eight manifolds and their bodies, to make their rows from.

use carom_core::Placement;
use carom_core::manifold::{ConstraintEdge, MAX_POINTS};
use carom_simd::{LANES, Simd, Wide, WideMatrix, WideRotation, WideVector, columns, each_lane, row_of};

use crate::body::pair::BodyPair;
use crate::body::{SpatialVector, WideInverseMass};
use crate::step::Step;

// The columns of a manifold's surface.
pub(super) const RADIUS: usize = 3;
pub(super) const STATIC_FRICTION: usize = 4;
pub(super) const DYNAMIC_FRICTION: usize = 5;
pub(super) const RESTITUTION: usize = 6;
pub(super) const FLAGS: usize = 7;

/// Where the bodies of eight manifolds are.
pub(super) struct Frames<S: Simd> {
    pub(super) first: WideMatrix<S>,
    pub(super) second: WideMatrix<S>,
    /// From the second body's origin to the first's. Nothing else is absolute, so distance from the origin costs no
    /// more precision than the placements have already lost.
    pub(super) offset: WideVector<S>,
    pub(super) normal: WideVector<S>,
    pub(super) local_normal: WideVector<S>,
}

impl<S: Simd> Frames<S> {
    #[inline(always)]
    pub(super) fn gather(
        simd: S,
        placements: &[Placement],
        edges: &[&ConstraintEdge; LANES],
        local_normal: WideVector<S>,
    ) -> Self {
        let first = columns(simd, each_lane!(lane => row_of(&placements[edges[lane].bodies[0] as usize])));
        let second = columns(simd, each_lane!(lane => row_of(&placements[edges[lane].bodies[1] as usize])));
        let second_axes = WideRotation::at(&second, 3).matrix();
        Self {
            first: WideRotation::at(&first, 3).matrix(),
            second: second_axes,
            offset: WideVector::at(&first, 0) - WideVector::at(&second, 0),
            normal: second_axes.times(local_normal),
            local_normal,
        }
    }
}

/// What only a batch with extended rows gathers.
pub(super) struct ExtendedInputs<S: Simd> {
    /// How the second surface moves by itself: a kinematic partner's velocity, plus the target velocity.
    pub(super) surface_velocity: SpatialVector<S>,
    pub(super) stiffness: Wide<S>,
    pub(super) damping: Wide<S>,
    pub(super) rolling_resistance: Wide<S>,
    pub(super) max_impulse: [Wide<S>; MAX_POINTS],
    pub(super) inverse_mass_scale: [Wide<S>; 2],
    pub(super) inertia_scale: [Wide<S>; 2],
}

/// All that is known of one batch's manifolds and bodies.
pub(super) struct BatchInputs<'a, S: Simd, const KIND: u8> {
    pub(super) step: &'a Step,
    pub(super) frames: Frames<S>,
    /// The offset between the bodies when they will meet, from which the second's lever is taken.
    pub(super) meeting_offset: WideVector<S>,
    pub(super) surface: [Wide<S>; LANES],
    pub(super) inverse_masses: [WideInverseMass<S>; 2],
    pub(super) velocity: BodyPair<S, KIND>,
    pub(super) extended: Option<ExtendedInputs<S>>,
    pub(super) warm_start: BodyPair<S, KIND>,
}
