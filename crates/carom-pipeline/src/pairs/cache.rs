//! The cache that lets the narrow phase skip pairs that have hardly moved, checked eight pairs at a time.
//!
//! It holds the first body's pose in the second's frame when the pair was last tested, and how far the first shape may
//! move from there before the result could change. **That distance never exceeds the motion that could begin or end the
//! touch**, so skipping a pair changes no event. The coming step's motion counts too. The motion is relative, so bodies that fall or ride together cost as
//! little as bodies at rest.

use bytemuck::{Pod, Zeroable};
use carom_math::{Pose, Real, Rotation, Vec3, pose};
use carom_narrowphase::Cache;
use carom_simd::{
    LANES, Lanes, Simd, SimdLevel, WidePlacement, WideVector, columns, dispatch, each_lane, prefetch, row_of,
    row_of_mut, rows, set_lanes,
};

use crate::bodies::BodyTable;

/// The first body's pose in the second's frame at the last test. It is laid out as one SIMD row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CachedPose {
    position: Vec3,
    rotation: Rotation,
    /// How far the first shape may move from this pose, in metres. If it is negative, the pair is tested at once.
    pub(crate) max_motion: Real,
}

impl CachedPose {
    #[inline(always)]
    pub(crate) fn get(&self) -> Pose {
        pose(self.position, self.rotation)
    }

    pub(crate) fn set(&mut self, pose: Pose) {
        (self.position, self.rotation) = (pose.translation.vector, pose.rotation);
    }
}

/// What turns a change of pose into a bound on the first shape's motion. It is laid out as one SIMD row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MotionBound {
    /// An axis that separates the shapes, in the second body's frame. Only motion against it counts.
    axis: Vec3,
    /// 1 if there is no such axis, so that motion in any direction counts. Otherwise 0.
    any_direction: Real,
    /// How far the first shape's core, which is the shape without its rounding radius, reaches from its body's origin,
    /// in metres.
    reach: Real,
    pub(crate) bodies: [u32; 2],
    pub(crate) pair: u32,
}

/// What is remembered of a pair's last test.
///
/// A cache is *attached* if it lies beside a manifold in the contact store, and *detached* if it is in the pair table's
/// own list. [`activity`](super::activity) says which pairs have which.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairCache {
    pub(crate) pose: CachedPose,
    pub(crate) bound: MotionBound,
    pub(crate) colliders: [u32; 2],
    /// The separating axis and the GJK simplex of the last test, for the next one to start from.
    pub(crate) search_cache: Cache,
}

impl PairCache {
    /// An empty cache, whose pair is tested at once.
    #[inline]
    pub(crate) fn new(pair: u32, colliders: [u32; 2], bodies: [u32; 2], reach: Real) -> Self {
        Self {
            pose: CachedPose { max_motion: -1.0, ..CachedPose::zeroed() },
            bound: MotionBound { axis: Vec3::zeros(), any_direction: 1.0, reach, bodies, pair },
            colliders,
            search_cache: Cache::default(),
        }
    }

    /// An empty cache for the same pair.
    #[inline]
    pub(crate) fn cleared(&self) -> Self {
        Self::new(self.bound.pair, self.colliders, self.bound.bodies, self.bound.reach)
    }

    /// Prefetches all of it.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch(&self.pose);
        prefetch(&self.colliders);
        prefetch(&self.search_cache);
    }

    /// A copy that never needs an update, to lie beside a manifold whose pair's live cache is elsewhere.
    #[inline]
    pub(crate) fn inert(mut self) -> Self {
        self.allow_motion(Real::INFINITY, Vec3::zeros());
        self
    }

    /// The separating axis that was given to [`allow_motion`](Self::allow_motion).
    pub(crate) fn axis(&self) -> Vec3 {
        self.bound.axis
    }

    /// Lets the first shape move by `max_motion` before the next test: against `axis`, or in any direction if that is
    /// zero.
    #[inline(always)]
    pub(crate) fn allow_motion(&mut self, max_motion: Real, axis: Vec3) {
        self.pose.max_motion = max_motion;
        (self.bound.axis, self.bound.any_direction) = (axis, if axis == Vec3::zeros() { 1.0 } else { 0.0 });
    }
}

/// Bounds on how far the first shapes of a block of pairs will move in the coming step, in metres.
#[derive(Default)]
pub(crate) struct Prospects {
    /// By pack, in all and by turning alone.
    packs: [[Lanes; 2]; BLOCK / LANES],
}

impl Prospects {
    /// In all, and by turning alone.
    #[inline(always)]
    pub(crate) fn of(&self, offset: usize) -> [Real; 2] {
        let [length, swing] = &self.packs[offset / LANES];
        [length.0[offset % LANES], swing.0[offset % LANES]]
    }
}

/// The most caches in one call of [`needs_update`].
pub(crate) const BLOCK: usize = 64;

/// Returns one bit for each pair that has moved too far since its last test. Those pairs' cached poses are brought up
/// to date, and keep their old `max_motion`. Their `prospects` are set. Meanwhile the `next` block is fetched.
pub(crate) fn needs_update(
    level: SimdLevel,
    bodies: &BodyTable,
    duration: Real,
    (caches, next): (&mut [PairCache], &[PairCache]),
    prospects: &mut Prospects,
) -> u64 {
    dispatch!(level, simd => {
        let mut bits = 0;
        for (index, pack) in caches.chunks_mut(LANES).enumerate() {
            for cache in next.iter().skip(index * LANES).take(LANES) {
                prefetch(&cache.pose);
                prefetch(&cache.bound.pair);
            }
            let own = needs_update_in_pack(simd, bodies, duration, pack, &mut prospects.packs[index]);
            bits |= u64::from(own) << (index * LANES);
        }
        bits
    })
}

#[inline(always)]
fn needs_update_in_pack<S: Simd>(
    simd: S,
    bodies: &BodyTable,
    duration: Real,
    pack: &mut [PairCache],
    prospects: &mut [Lanes; 2],
) -> u32 {
    let (placements, velocities) = (&bodies.placements[..], &bodies.velocities[..]);
    let caches = each_lane!(lane => pack.get(lane).unwrap_or(&pack[0]));
    let first = WidePlacement::gather(simd, each_lane!(lane => &placements[caches[lane].bound.bodies[0] as usize]));
    let second = WidePlacement::gather(simd, each_lane!(lane => &placements[caches[lane].bound.bodies[1] as usize]));
    let to_second = second.rotation.inverse();
    let offset = first.offset_from(&second);
    let position = to_second.rotate(offset);
    let rotation = to_second.after(first.rotation);

    let cached = columns(simd, each_lane!(lane => row_of(&caches[lane].pose)));
    let bound = columns(simd, each_lane!(lane => row_of(&caches[lane].bound)));
    let (shift, max_motion) = (position - WideVector::at(&cached, 0), cached[7]);
    // A turn by θ moves a point at most 2 sin(θ/2) times its reach, and twice the quaternions' distance is no less.
    let (axis_change, cosine_change) = (rotation.vector - WideVector::at(&cached, 3), rotation.scalar - cached[6]);
    let swing = (axis_change.squared() + cosine_change * cosine_change).sqrt() * bound[4] * 2.0;
    let first = columns(simd, each_lane!(lane => row_of(&velocities[caches[lane].bound.bodies[0] as usize])));
    let second = columns(simd, each_lane!(lane => row_of(&velocities[caches[lane].bound.bodies[1] as usize])));
    let (spin, axis) = (WideVector::at(&second, 3), WideVector::at(&bound, 0));
    let velocity = WideVector::at(&first, 0) - WideVector::at(&second, 0) - spin.cross(offset);
    let later = shift + to_second.rotate(velocity) * max_motion.constant(duration);
    // Seen from a body that turns, a straight path is bent by the centrifugal and the Coriolis acceleration.
    let bend = (spin.squared() * offset.squared().sqrt() * 0.5 + spin.cross(velocity).squared().sqrt())
        * (duration * duration);
    let coming_swing = (WideVector::at(&first, 3) - spin).squared().sqrt() * bound[4] * duration + bend;
    let swing = swing + coming_swing;
    let travel = shift.squared().max(later.squared()).sqrt() * bound[3] - shift.dot(axis).min(later.dot(axis)) + swing;
    let stale = (!travel.le(max_motion) | max_motion.lt(max_motion.constant(0.0))).bits() & ((1 << pack.len()) - 1);

    if stale != 0 {
        *prospects = [(velocity.squared().sqrt() * duration + coming_swing).store(), coming_swing.store()];
        let axis = rotation.vector;
        let poses =
            rows(simd, [position.x, position.y, position.z, axis.x, axis.y, axis.z, rotation.scalar, max_motion]);
        for lane in set_lanes(stale) {
            *row_of_mut(&mut pack[lane].pose) = poses[lane].0;
        }
    }
    stale
}
