//! Writes the points and anchors of reports, eight manifolds at a time.
//!
//! The numbers are those that [`Contact`](super::Contact) gives one at a time, and the two must agree. Writing reports
//! through that scalar reader takes 16% more instructions in a step of the `contact_reports` benchmark. Polling cannot
//! use this one, since it returns an iterator over a single pair and has no batch to fill.

use carom_core::manifold::{MAX_POINTS, Manifold, Point};
use carom_core::{Handle, NONE, Placement};
use carom_events::{PatchRecord, ReportBuffer, ReportBuilder};
use carom_math::Real;
use carom_simd::{
    LANES, Lanes, Row, Simd, Wide, WidePlacement, WideVector, columns, dispatch, each_lane, prefetch, prefetch_bytes,
    row_of, rows,
};

use super::cached::{CachedReport, ReportKey};
use super::sources::ReportSources;
use crate::pairs::ContactStore;

/// Manifolds are read once this many are queued: late enough for their prefetches to arrive, and soon enough to find
/// them still in the cache.
const BATCH: usize = 32;

/// A manifold that waits to be read into a patch of a report.
#[derive(Clone, Copy, Debug)]
struct QueuedPatch {
    patch: u32,
    position: u32,
    bodies: [u32; 2],
    /// −1 if the report's first body is the manifold's second, otherwise 1.
    sign: Real,
    rest_distance: Real,
}

impl QueuedPatch {
    /// It also prefetches the manifold.
    #[inline(always)]
    fn new(key: &ReportKey, contacts: &ContactStore, id: u32, patch: usize) -> Self {
        let position = contacts.position(id);
        let manifold = &contacts.manifolds[position];
        prefetch(&manifold.surface);
        prefetch(&manifold.normal_load);
        prefetch(&manifold.anchors);
        prefetch(&manifold.friction_impulse);
        Self {
            patch: patch as u32,
            position: position as u32,
            bodies: key.pair_bodies(),
            sign: [1.0, -1.0][usize::from(key.swapped)],
            rest_distance: key.rest_distance,
        }
    }
}

/// The queue of patches that have their room in a report, and are yet to be filled in.
#[derive(Debug, Default)]
pub(super) struct PatchWriter {
    queued: Vec<QueuedPatch>,
}

impl PatchWriter {
    /// Gives a report's last entry a patch for each manifold, if the pair asks for points, and queues those to be
    /// filled in.
    #[inline(always)]
    pub(super) fn queue(&mut self, cached: &CachedReport, sources: &ReportSources<'_>, report: &mut ReportBuilder<'_>) {
        let contacts = &sources.pairs.contacts;
        if !cached.wants_points {
            return;
        }
        for id in contacts.chain(cached.key.manifold) {
            let triangles = contacts.manifolds[contacts.position(id)].triangles;
            let sides = triangles.map(|triangle| if cached.key.swapped { [triangle, NONE] } else { [NONE, triangle] });
            let (mut materials, side) = (cached.materials, usize::from(!cached.key.swapped));
            if triangles[0] != NONE {
                materials[side] =
                    sources.scene.colliders.get(cached.shapes[side].id().index()).material_at(triangles[0]);
            }
            let patch = report.patch(materials, (triangles[0] != NONE).then_some(sides));
            self.queued.push(QueuedPatch::new(&cached.key, contacts, id, patch));
        }
    }

    /// Queues the patch of a persistent report.
    #[inline(always)]
    pub(super) fn queue_persistent(&mut self, key: &ReportKey, contacts: &ContactStore, patch: usize) {
        self.queued.push(QueuedPatch::new(key, contacts, key.manifold, patch));
    }

    #[inline(always)]
    pub(super) fn flush_if_full(&mut self, sources: &ReportSources<'_>, buffer: &mut ReportBuffer) {
        if self.queued.len() >= BATCH {
            self.flush(sources, buffer);
        }
    }

    /// Fills in every queued patch.
    #[inline(never)]
    pub(super) fn flush(&mut self, sources: &ReportSources<'_>, buffer: &mut ReportBuffer) {
        let (manifolds, patches) = (&sources.pairs.contacts.manifolds[..], buffer.patches_mut());
        // The solver has pushed the patches out of the cache since the last step, and a write that misses holds up the
        // rest.
        self.queued.iter().for_each(|entry| prefetch_bytes(bytemuck::bytes_of(&patches[entry.patch as usize])));
        if let Some(&last) = self.queued.last() {
            self.queued.resize(self.queued.len().next_multiple_of(LANES), last);
        }
        dispatch!(sources.simd, simd => for queued in self.queued.as_chunks().0 {
            fill_pack(simd, queued, manifolds, &sources.scene.bodies.placements, patches);
        });
        self.queued.clear();
    }
}

/// Fills in eight patches. A patch is five rows of eight numbers: the normal with the count and the impulses, two rows
/// of two points each, and a row for each anchor.
#[inline(always)]
fn fill_pack<S: Simd>(
    simd: S,
    queued: &[QueuedPatch; LANES],
    manifolds: &[Manifold],
    placements: &[Placement],
    patches: &mut [PatchRecord],
) {
    let manifolds = each_lane!(lane => &manifolds[queued[lane].position as usize]);
    let first = WidePlacement::gather(simd, each_lane!(lane => &placements[queued[lane].bodies[0] as usize]));
    let second = WidePlacement::gather(simd, each_lane!(lane => &placements[queued[lane].bodies[1] as usize]));
    let (origin, axes) = (first.position, first.rotation.matrix());
    let offset = first.offset_from(&second);
    let surface = columns(simd, each_lane!(lane => row_of(&manifolds[lane].surface)));
    let normal = second.rotation.rotate(WideVector::at(&surface, 0));
    let sign = Wide::from_array(simd, &each_lane!(lane => queued[lane].sign));
    let rest_distance = Wide::from_array(simd, &each_lane!(lane => queued[lane].rest_distance));
    let (zero, one) = (sign.constant(0.0), sign.constant(1.0));

    let mut count = zero;
    for half in 0..2 {
        let mut points =
            columns(simd, each_lane!(lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[half]));
        for start in [0, 4] {
            let (arm, rest_height) = (axes.times(WideVector::at(&points, start)), points[start + 3]);
            let position = origin + ((arm - normal * surface[3]) + first.residual);
            (points[start], points[start + 1], points[start + 2]) = (position.x, position.y, position.z);
            points[start + 3] = (normal.dot(arm + offset) - rest_height) + rest_distance;
            count += rest_height.gt(zero.constant(Point::MIN_HEIGHT)).keep(one);
        }
        write_row(patches, queued, 1 + half, points);
    }
    let impulses = columns(simd, each_lane!(lane => row_of(&manifolds[lane].friction_impulse)));
    let mut unanchored = WideVector::at(&impulses, 0);
    for number in 0..2 {
        let anchor = columns(simd, each_lane!(lane => row_of(&manifolds[lane].anchors[number])));
        unanchored = unanchored.kept(anchor[6].lt(one));
        let at = origin + axes.times(WideVector::at(&anchor, 0));
        let impulse = WideVector::at(&impulses, 3 * number) * sign + WideVector::zero(simd);
        write_row(patches, queued, 3 + number, [at.x, at.y, at.z, impulse.x, impulse.y, impulse.z, anchor[6], zero]);
    }

    let [_, _, _, _, a, b, c, d]: [_; 2 * MAX_POINTS] =
        columns(simd, each_lane!(lane => row_of(&manifolds[lane].normal_load)));
    let (normal, [a, b, c, d]) = along_true_impulse(normal, [a, b, c, d], unanchored);
    // Adding zero turns −0 into 0.
    let normal = normal * sign + WideVector::zero(simd);
    write_row(patches, queued, 0, [normal.x, normal.y, normal.z, count, a, b, c, d]);
}

/// Tilts a normal, and scales its points' impulses, so that they include an impulse that has no anchor to report it. That is what
/// the turning of a frictionless patch adds in a step.
#[inline(always)]
fn along_true_impulse<S: Simd>(
    normal: WideVector<S>,
    [a, b, c, d]: [Wide<S>; MAX_POINTS],
    unanchored: WideVector<S>,
) -> (WideVector<S>, [Wide<S>; MAX_POINTS]) {
    let (load, zero, one) = ((a + b) + (c + d), a.constant(0.0), a.constant(1.0));
    let has_turned = unanchored.squared().gt(zero) & load.gt(zero);
    if !has_turned.any() {
        return (normal, [a, b, c, d]);
    }
    let tilted = normal + unanchored * (one / load);
    let length = tilted.squared().sqrt();
    let has_turned = has_turned & length.gt(zero) & length.lt(a.constant(Real::INFINITY));
    let scale = has_turned.select(length, one);
    ((tilted * (one / length)).where_else(has_turned, normal), [a * scale, b * scale, c * scale, d * scale])
}

#[inline(always)]
fn write_row<S: Simd>(
    patches: &mut [PatchRecord],
    queued: &[QueuedPatch; LANES],
    row: usize,
    fields: [Wide<S>; LANES],
) {
    let values = rows(fields[0].simd(), fields);
    each_lane!(lane => {
        bytemuck::cast_mut::<_, [Lanes; 5]>(&mut patches[queued[lane].patch as usize])[row] = values[lane];
    });
}
