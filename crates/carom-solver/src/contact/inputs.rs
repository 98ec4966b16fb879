//! What is gathered about a batch of manifolds and their bodies, to make their rows from.

use carom_core::BodyKind;
use carom_core::Placement;
use carom_core::manifold::ANCHOR_PERIOD;
use carom_core::manifold::{ConstraintEdge, MAX_POINTS};
use carom_math::Real;
use carom_simd::{Columns, Isa, Mask, Wide, WideMatrix, WidePlacement, WideVector, each_lane};

use super::turning::Turning;
use crate::body::pair::BodyPair;
use crate::body::{SpatialVector, WideInverseMass};
use crate::step::Step;

// The columns of a manifold's surface.
pub(super) const RADIUS: usize = 3;
pub(super) const STATIC_FRICTION: usize = 4;
pub(super) const DYNAMIC_FRICTION: usize = 5;
pub(super) const RESTITUTION: usize = 6;
pub(super) const FLAGS: usize = 7;

/// Where the bodies of a batch of manifolds are.
pub(super) struct Frames<S: Isa> {
    pub(super) first: WideMatrix<S>,
    pub(super) second: WideMatrix<S>,
    /// From the second body's origin to the first's. Nothing else is absolute.
    pub(super) offset: WideVector<S>,
    /// The same for friction anchors: less whole periods, where the second body is static.
    pub(super) anchor_offset: WideVector<S>,
    is_static: Mask<S>,
    pub(super) normal: WideVector<S>,
    pub(super) local_normal: WideVector<S>,
}

impl<S: Isa> Frames<S> {
    #[inline(always)]
    pub(super) fn gather(
        simd: S,
        placements: &[Placement],
        edges: &S::Each<&ConstraintEdge>,
        is_static: Mask<S>,
        local_normal: WideVector<S>,
    ) -> Self {
        let first = WidePlacement::gather(simd, each_lane!(S, lane => &placements[edges[lane].bodies[0] as usize]));
        let second = WidePlacement::gather(simd, each_lane!(S, lane => &placements[edges[lane].bodies[1] as usize]));
        let second_axes = second.rotation.matrix();
        Self {
            anchor_offset: wrapped(first.position - second.position, is_static) + (first.residual - second.residual),
            is_static,
            first: first.rotation.matrix(),
            second: second_axes,
            offset: first.offset_from(&second),
            normal: second_axes.times(local_normal),
            local_normal,
        }
    }

    /// From the copy of an anchor that is at `on_second` in the second body, to the end of an arm of the first.
    #[inline(always)]
    pub(super) fn drift(&self, arm: WideVector<S>, on_second: WideVector<S>) -> WideVector<S> {
        wrapped((arm + self.anchor_offset) - self.second.times(on_second), self.is_static)
    }
}

/// Where the second body is static.
#[inline(always)]
pub(super) fn static_partners<S: Isa>(simd: S, edges: &S::Each<&ConstraintEdge>) -> Mask<S> {
    let is_static = each_lane!(S, lane => Real::from(edges[lane].partner == BodyKind::Static));
    Wide::from_array(simd, &is_static).gt(Wide::splat(simd, 0.0))
}

/// A vector less the nearest multiple of the period along each axis, in some lanes.
#[inline(always)]
fn wrapped<S: Isa>(vector: WideVector<S>, lanes: Mask<S>) -> WideVector<S> {
    // A sum of this size has the period as its last place.
    let large = vector.x.constant(1.5 * ANCHOR_PERIOD / Real::EPSILON);
    let large = WideVector::new(large, large, large);
    vector - ((vector + large) - large).kept(lanes)
}

/// What only a batch with extended rows gathers.
pub(super) struct ExtendedInputs<S: Isa> {
    /// How the second surface moves by itself: a kinematic partner's velocity, plus the target velocity.
    pub(super) surface_velocity: SpatialVector<S>,
    pub(super) turning: Turning<S>,
    pub(super) stiffness: Wide<S>,
    pub(super) damping: Wide<S>,
    pub(super) rolling_resistance: Wide<S>,
    pub(super) max_impulse: [Wide<S>; MAX_POINTS],
    pub(super) inverse_mass_scale: [Wide<S>; 2],
    pub(super) inertia_scale: [Wide<S>; 2],
}

/// All that is known of one batch's manifolds and bodies.
pub(super) struct BatchInputs<'a, S: Isa, const KIND: u8> {
    pub(super) step: &'a Step,
    pub(super) frames: Frames<S>,
    /// The offset between the bodies when they will meet, from which the second's lever is taken.
    pub(super) meeting_offset: WideVector<S>,
    pub(super) surface: Columns<S>,
    pub(super) inverse_masses: [WideInverseMass<S>; 2],
    pub(super) velocity: BodyPair<S, KIND>,
    pub(super) extended: Option<ExtendedInputs<S>>,
    pub(super) warm_start: BodyPair<S, KIND>,
}
