//! Decides, eight pairs at a time, which pairs the narrow phase must look at.
//!
//! A watch holds where the first body was, seen from the second, when its pair was last tested, and a *slack*: how
//! far the first shape may move from there before the answer could change. **The slack never exceeds the motion that
//! could start or end the touch**, so skipping a pair changes no event. Motion is relative, so bodies that fall or
//! ride together cost as little as bodies at rest.

use bytemuck::{Pod, Zeroable};
use carom_core::Placement;
use carom_math::{Pose, Real, Rotation, Vec3, pose};
use carom_narrowphase::Cache;
use carom_simd::{
    LANES, Simd, SimdLevel, WideRotation, WideVector, columns, dispatch, each_lane, prefetch, row_of, row_of_mut, rows,
    set_lanes,
};

/// The first body in the second's frame, at the last test.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sighting {
    position: Vec3,
    rotation: Rotation,
    pub(crate) slack: Real,
}

impl Sighting {
    #[inline(always)]
    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    pub(crate) fn set_pose(&mut self, pose: Pose) {
        (self.position, self.rotation) = (pose.translation.vector, pose.rotation);
    }
}

/// What uses the slack up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gauge {
    /// An axis that separates the shapes, in the second body's frame. Only motion against it counts.
    axis: Vec3,
    /// 1 if there is no such axis, so that all motion counts. Otherwise 0.
    all_round: Real,
    /// How far the first shape's core reaches from its body's origin.
    reach: Real,
    pub(crate) bodies: [u32; 2],
    pub(crate) pair: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch {
    pub(crate) sighting: Sighting,
    pub(crate) gauge: Gauge,
    pub(crate) colliders: [u32; 2],
    pub(crate) cache: Cache,
}

impl Watch {
    /// A watch whose pair is tested at once.
    #[inline]
    pub(crate) fn new(pair: u32, colliders: [u32; 2], bodies: [u32; 2], reach: Real) -> Self {
        Self {
            sighting: Sighting { slack: -1.0, ..Sighting::zeroed() },
            gauge: Gauge { axis: Vec3::zeros(), all_round: 1.0, reach, bodies, pair },
            colliders,
            cache: Cache::default(),
        }
    }

    /// The same pair's, as it would be new.
    #[inline]
    pub(crate) fn renewed(&self) -> Self {
        Self::new(self.gauge.pair, self.colliders, self.gauge.bodies, self.gauge.reach)
    }

    /// Asks the cache for all of it.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch(&self.sighting);
        prefetch(&self.colliders);
        prefetch(&self.cache);
    }

    /// A copy that is never spent, to lie beside a manifold whose pair is watched from elsewhere.
    #[inline]
    pub(crate) fn idle(mut self) -> Self {
        self.allow(Real::INFINITY, Vec3::zeros());
        self
    }

    /// The axis that it was [allowed](Self::allow) to move against.
    pub(crate) fn axis(&self) -> Vec3 {
        self.gauge.axis
    }

    /// Lets the first shape move by `slack`: against `axis`, or in any direction if that is zero.
    #[inline(always)]
    pub(crate) fn allow(&mut self, slack: Real, axis: Vec3) {
        self.sighting.slack = slack;
        (self.gauge.axis, self.gauge.all_round) = (axis, if axis == Vec3::zeros() { 1.0 } else { 0.0 });
    }
}

/// The most watches in one call of [`spent`].
pub(crate) const BLOCK: usize = 64;

/// One bit for each watch whose slack is spent. Those watches get a new sighting, with the old slack still in it.
pub(crate) fn spent(level: SimdLevel, placements: &[Placement], watches: &mut [Watch]) -> u64 {
    dispatch!(level, simd => {
        let mut bits = 0;
        for (index, pack) in watches.chunks_mut(LANES).enumerate() {
            bits |= u64::from(spent_in_pack(simd, placements, pack)) << (index * LANES);
        }
        bits
    })
}

#[inline(always)]
fn spent_in_pack<S: Simd>(simd: S, placements: &[Placement], pack: &mut [Watch]) -> u32 {
    let watches = each_lane!(lane => pack.get(lane).unwrap_or(&pack[0]));
    let first = columns(simd, each_lane!(lane => row_of(&placements[watches[lane].gauge.bodies[0] as usize])));
    let second = columns(simd, each_lane!(lane => row_of(&placements[watches[lane].gauge.bodies[1] as usize])));
    let back = WideRotation::at(&second, 3).inverse();
    let position = back.rotate(WideVector::at(&first, 0) - WideVector::at(&second, 0));
    let rotation = back.after(WideRotation::at(&first, 3));

    let seen = columns(simd, each_lane!(lane => row_of(&watches[lane].sighting)));
    let gauge = columns(simd, each_lane!(lane => row_of(&watches[lane].gauge)));
    let (shift, slack) = (position - WideVector::at(&seen, 0), seen[7]);
    // A turn by θ moves a point at most 2 sin(θ/2) times its reach, and twice the quaternions' distance is no less.
    let (axis_change, cosine_change) = (rotation.vector - WideVector::at(&seen, 3), rotation.scalar - seen[6]);
    let swing = (axis_change.squared() + cosine_change * cosine_change).sqrt() * gauge[4] * 2.0;
    let travel = shift.squared().sqrt() * gauge[3] - shift.dot(WideVector::at(&gauge, 0)) + swing;
    let spent = (!travel.le(slack) | slack.lt(slack.constant(0.0))).bits() & ((1 << pack.len()) - 1);

    if spent != 0 {
        let axis = rotation.vector;
        let sightings =
            rows(simd, [position.x, position.y, position.z, axis.x, axis.y, axis.z, rotation.scalar, slack]);
        for lane in set_lanes(spent) {
            *row_of_mut(&mut pack[lane].sighting) = sightings[lane].store().0;
        }
    }
    spent
}
