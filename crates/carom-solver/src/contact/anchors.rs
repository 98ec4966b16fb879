//! The friction anchors of a batch of patches.
//!
//! Friction acts at up to two points of a patch, chosen far apart. Each is stored in the frames of both bodies, and is
//! kept for as long as it does not slip and the patch has not turned or parted. The offset between its two copies is
//! the creep so far, which friction pulls back. This is PhysX's strong patch friction.

use carom_core::MaterialFlags;
use carom_core::manifold::{MAX_POINTS, Manifold, Point, SAME_PATCH};
use carom_simd::{
    Columns, Isa, Mask, Narrow, Row, Wide, WideVector, columns, dispatch, each_lane, narrow, row_of, row_of_mut,
};

use super::inputs::{FLAGS, Frames, RADIUS, STATIC_FRICTION, static_partners};
use crate::body::SpatialVector;
use crate::inputs::Inputs;
use crate::settings::Settings;
use crate::tuning::MIN_ANCHOR_SPAN;

/// The points that anchors are chosen from.
pub(super) struct Candidates<S: Isa> {
    /// From the first body's origin, in world axes.
    pub(super) arms: [WideVector<S>; MAX_POINTS],
    pub(super) eligible: [Mask<S>; MAX_POINTS],
    pub(super) count: usize,
    /// Of the box about the patch's points, squared.
    pub(super) diagonal: Wide<S>,
}

impl<S: Isa> Candidates<S> {
    /// A batch finds these along with its rows. This is for manifolds that have none.
    #[inline(always)]
    fn gather(
        settings: &Settings,
        manifolds: &S::Each<&Manifold>,
        frames: &Frames<S>,
        surface: &Columns<S>,
        closing: Wide<S>,
    ) -> Self {
        let (simd, zero) = (surface[0].simd(), surface[0].constant(0.0));
        let is_slick = surface[FLAGS].has_bits(MaterialFlags::DISABLE_FRICTION.bits().into());
        let has_friction = !is_slick & surface[STATIC_FRICTION].gt(zero);
        let (mut arms, mut eligible) = ([WideVector::zero(simd); MAX_POINTS], [has_friction; MAX_POINTS]);
        let (mut low, mut high) = (arms[0], arms[0]);
        for number in 0..MAX_POINTS {
            let rows = each_lane!(S, lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[number / 2]);
            let (fields, first) = (columns(simd, rows), 4 * (number % 2));
            let (local, rest_height) = (WideVector::at(&fields, first), fields[first + 3]);
            let (present, core) = (rest_height.gt(zero.constant(Point::MIN_HEIGHT)), frames.first.times(local));
            (low, high) = if number == 0 { (local, local) } else { (low, high) };
            (low, high) = (low.min(local).where_else(present, low), high.max(local).where_else(present, high));
            let separation = frames.normal.dot(core + frames.offset) - rest_height;
            arms[number] = core - frames.normal * surface[RADIUS];
            eligible[number] = has_friction & present & separation.lt(closing + settings.friction_offset_threshold);
        }
        Self { arms, eligible, count: MAX_POINTS, diagonal: (high - low).squared() }
    }

    /// Where at least one point is eligible, and where at least two are.
    #[inline(always)]
    fn one_and_two(&self) -> [Mask<S>; 2] {
        let [mut one, mut two] = [Mask::splat(self.diagonal.simd(), false); 2];
        for &eligible in &self.eligible[..self.count] {
            (one, two) = (one | eligible, two | (one & eligible));
        }
        [one, two]
    }
}

pub(super) struct Anchors<S: Isa> {
    /// From the first body's origin, in world axes.
    pub(super) arms: [WideVector<S>; 2],
    /// From the second body's copy to the first's.
    pub(super) errors: [WideVector<S>; 2],
    pub(super) present: [Mask<S>; 2],
    /// Where each anchor is the one that the manifold remembers.
    kept: [Mask<S>; 2],
    /// The remembered copies of the normal and of each anchor.
    local_anchors: [SpatialVector<S>; 3],
}

impl<S: Isa> Anchors<S> {
    /// The stored anchors that are still valid: they `held` in the last step, the normal has not turned, their copies
    /// have not parted along it, and they still span the patch.
    #[inline(always)]
    pub(super) fn keep_valid(
        settings: &Settings,
        manifolds: &S::Each<&Manifold>,
        frames: &Frames<S>,
        candidates: &Candidates<S>,
        held: Mask<S>,
    ) -> Self {
        let simd = candidates.diagonal.simd();
        let (zero, no) = (Wide::splat(simd, 0.0), Mask::splat(simd, false));
        let nothing = [WideVector::zero(simd); 2];
        let mut anchors = Self {
            arms: nothing,
            errors: nothing,
            present: [no; 2],
            kept: [no; 2],
            local_anchors: [SpatialVector::zero(simd); 3],
        };
        if !held.any() {
            return anchors;
        }

        let normals = SpatialVector::gather(simd, each_lane!(S, lane => row_of(&manifolds[lane].anchored_normal)));
        anchors.local_anchors[0] = normals;
        let same = zero.constant(SAME_PATCH);
        let unturned = frames.first.times(normals.linear).dot(frames.second.times(normals.angular)).gt(same);
        let mut keep = held & unturned & normals.angular.dot(frames.local_normal).ge(same);
        // A ball has one point, and must not hold on to a second anchor.
        for (number, enough_points) in candidates.one_and_two().into_iter().enumerate() {
            let fields = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].anchors[number])));
            let local_anchors =
                SpatialVector { linear: WideVector::at(&fields, 0), angular: WideVector::at(&fields, 3) };
            let (present, arm) = (fields[6].gt(zero), frames.first.times(local_anchors.linear));
            let error = frames.drift(arm, local_anchors.angular);
            let correlated = error.dot(frames.normal).abs().lt(zero.constant(settings.friction_correlation_distance));
            keep = keep & (!present | (correlated & enough_points));
            (anchors.arms[number], anchors.errors[number], anchors.present[number]) = (arm, error, present);
            anchors.local_anchors[1 + number] = local_anchors;
        }
        let wide_enough = ((anchors.arms[0] - anchors.arms[1]).squared() * 4.0).ge(candidates.diagonal);
        keep = keep & (!anchors.present[1] | wide_enough);
        for number in 0..2 {
            anchors.kept[number] = anchors.present[number] & keep;
            anchors.errors[number] = anchors.errors[number].kept(anchors.kept[number]);
        }
        anchors.present = anchors.kept;
        anchors
    }

    /// Fills the places that no kept anchor holds, in one scan over the points, so that the anchors lie far apart.
    #[inline(always)]
    pub(super) fn choose(&mut self, candidates: &Candidates<S>) {
        let ([first_kept, both_kept], simd) = (self.kept, candidates.diagonal.simd());
        if !(!both_kept).any() {
            return;
        }
        let [_, several] = candidates.one_and_two();
        let ([mut a, mut b], [mut has_a, mut has_b]) = (self.arms, self.present);
        let least = Wide::splat(simd, MIN_ANCHOR_SPAN * MIN_ANCHOR_SPAN);
        for (&point, &eligible) in candidates.arms.iter().zip(&candidates.eligible).take(candidates.count) {
            let (open, span) = (eligible & !both_kept, has_b.select((a - b).squared(), least));
            let (from_a, from_b) = ((point - a).squared(), (point - b).squared());
            let nearer_a = has_b & !first_kept & from_a.le(from_b);
            let takes_a = open & (!has_a | (nearer_a & from_b.gt(span)));
            let takes_b = open & has_a & several & !nearer_a & from_a.gt(span);
            (a, b) = (point.where_else(takes_a, a), point.where_else(takes_b, b));
            (has_a, has_b) = (has_a | takes_a, has_b | takes_b);
        }
        (self.arms, self.present) = ([a.kept(has_a), b.kept(has_b)], [has_a, has_b]);
    }

    /// Gives `write` each lane's [stored rows](stored_row), unless all are as they were.
    #[inline(always)]
    pub(super) fn store(&self, frames: &Frames<S>, mut write: impl FnMut(usize, usize, Row)) {
        if !(!self.kept[0] | (self.present[1] & !self.kept[1])).any() {
            return;
        }
        let one = frames.normal.x.constant(1.0);
        let fresh =
            SpatialVector { linear: frames.first.transposed_times(frames.normal), angular: frames.local_normal };
        let normals = self.merged(0, self.kept[0], fresh).rows();
        each_lane!(S, lane => write(lane, 0, normals[lane].0));
        for number in 0..2 {
            let fresh = SpatialVector {
                linear: frames.first.transposed_times(self.arms[number]),
                angular: frames.second.transposed_times(self.arms[number] + frames.anchor_offset),
            };
            let local_anchors = self.merged(1 + number, self.kept[number], fresh);
            let local_anchors = local_anchors.rows_with(self.present[number].keep(one), one.constant(0.0));
            each_lane!(S, lane => write(lane, 1 + number, local_anchors[lane].0));
        }
    }

    #[inline(always)]
    fn merged(&self, which: usize, kept: Mask<S>, fresh: SpatialVector<S>) -> SpatialVector<S> {
        let old = self.local_anchors[which];
        SpatialVector {
            linear: old.linear.where_else(kept, fresh.linear),
            angular: old.angular.where_else(kept, fresh.angular),
        }
    }
}

/// A manifold's stored normal, at 0, and its two anchors.
#[inline(always)]
pub(super) fn stored_row(manifold: &mut Manifold, field: usize) -> &mut Row {
    row_of_mut(if field == 0 { &mut manifold.anchored_normal } else { &mut manifold.anchors[field - 1] })
}

/// Keeps or chooses the anchors of manifolds for which no batch is prepared. `edges` has the index of each.
pub(crate) fn refresh_anchors(inputs: &Inputs<'_>, edges: &[u32], manifolds: &mut [Manifold]) {
    if manifolds.len() <= Narrow::LANES {
        refresh_in_lanes(narrow(), inputs, edges, manifolds);
    } else {
        dispatch!(inputs.step.settings.simd, simd => refresh_in_lanes(simd, inputs, edges, manifolds));
    }
}

#[inline(always)]
fn refresh_in_lanes<S: Isa>(simd: S, inputs: &Inputs<'_>, edges: &[u32], manifolds: &mut [Manifold]) {
    let settings = &inputs.step.settings;
    for (edges, own) in edges.chunks(S::LANES).zip(manifolds.chunks_mut(S::LANES)) {
        let edges = each_lane!(S, lane => &inputs.edges[edges[lane.min(edges.len() - 1)] as usize]);
        let manifolds = each_lane!(S, lane => &own[lane.min(own.len() - 1)]);
        let surface = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].surface)));
        let frames =
            Frames::gather(simd, inputs.placements, &edges, static_partners(simd, &edges), WideVector::at(&surface, 0));
        let first = columns(simd, each_lane!(S, lane => row_of(&inputs.velocities[edges[lane].bodies[0] as usize])));
        let second = columns(simd, each_lane!(S, lane => row_of(&inputs.velocities[edges[lane].bodies[1] as usize])));
        let closing = frames.normal.dot(WideVector::at(&second, 0) - WideVector::at(&first, 0)) * inputs.step.duration;
        let candidates =
            Candidates::gather(settings, &manifolds, &frames, &surface, closing.max(closing.constant(0.0)));
        let held = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].friction_force)))[6];
        let is_weak = surface[FLAGS].has_bits(MaterialFlags::DISABLE_STRONG_FRICTION.bits().into());
        let held = !is_weak & held.gt(held.constant(0.0));
        let mut anchors = Anchors::keep_valid(settings, &manifolds, &frames, &candidates, held);
        anchors.choose(&candidates);
        anchors.store(
            &frames,
            #[inline(always)]
            |lane, field, row| {
                own.get_mut(lane).into_iter().for_each(|manifold| *stored_row(manifold, field) = row);
            },
        );
    }
}
