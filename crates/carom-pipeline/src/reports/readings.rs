//! The points and anchors of reports, worked out eight manifolds at a time.
//!
//! They are what [`Contact`](super::Contact) gives one at a time for polling.

use carom_core::manifold::{MAX_POINTS, Manifold, Point};
use carom_core::{Handle, NONE, Placement};
use carom_events::{PatchRecord, ReportBuilder, Section};
use carom_math::Real;
use carom_simd::{
    LANES, Lanes, Row, Simd, Wide, WideRotation, WideVector, columns, dispatch, each_lane, prefetch, prefetch_bytes,
    row_of, rows,
};

use super::Sources;
use super::brief::{Brief, Gist};
use crate::contacts::Contacts;

/// Manifolds are read once this many wait: late enough for their fetches to land, and soon enough to find them there.
const BATCH: usize = 32;

/// A manifold to read.
#[derive(Clone, Copy, Debug)]
struct Order {
    patch: u32,
    position: u32,
    bodies: [u32; 2],
    /// −1 if the report's first body is the manifold's second, otherwise 1.
    sign: Real,
    rest_distance: Real,
}

impl Order {
    /// It also asks the cache for the manifold.
    #[inline(always)]
    fn new(gist: &Gist, contacts: &Contacts, id: u32, patch: usize) -> Self {
        let position = contacts.position(id);
        let manifold = &contacts.manifolds[position];
        prefetch(&manifold.surface);
        prefetch(&manifold.normal_load);
        prefetch(&manifold.anchors);
        prefetch(&manifold.friction_impulse);
        Self {
            patch: patch as u32,
            position: position as u32,
            bodies: gist.ends(),
            sign: [1.0, -1.0][usize::from(gist.swapped)],
            rest_distance: gist.rest_distance,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Readings {
    orders: Vec<Order>,
}

impl Readings {
    /// Gives a report's last entry a patch for each manifold, if the pair asks for points. They are filled in later.
    #[inline(always)]
    pub(super) fn order(&mut self, brief: &Brief, sources: &Sources<'_>, report: &mut ReportBuilder<'_>) {
        let contacts = &sources.pairs.contacts;
        if !brief.wants_points {
            return;
        }
        for id in contacts.chain(brief.gist.manifold) {
            let triangles = contacts.manifolds[contacts.position(id)].triangles;
            let sides = triangles.map(|triangle| if brief.gist.swapped { [triangle, NONE] } else { [NONE, triangle] });
            let (mut materials, side) = (brief.materials, usize::from(!brief.gist.swapped));
            if triangles[0] != NONE {
                materials[side] =
                    sources.colliders.entry(brief.shapes[side].id().index()).collider.material_at(triangles[0]);
            }
            let patch = report.patch(materials, (triangles[0] != NONE).then_some(sides));
            self.orders.push(Order::new(&brief.gist, contacts, id, patch));
        }
    }

    /// Has the patch of a standing report filled in.
    #[inline(always)]
    pub(super) fn order_standing(&mut self, gist: &Gist, contacts: &Contacts, patch: usize) {
        self.orders.push(Order::new(gist, contacts, gist.manifold, patch));
    }

    #[inline(always)]
    pub(super) fn fill_if_due(&mut self, sources: &Sources<'_>, section: &mut Section) {
        if self.orders.len() >= BATCH {
            self.fill(sources, section);
        }
    }

    /// Fills in every patch that has been ordered.
    #[inline(never)]
    pub(super) fn fill(&mut self, sources: &Sources<'_>, section: &mut Section) {
        let (manifolds, patches) = (&sources.pairs.contacts.manifolds[..], section.patches_mut());
        // The solver has pushed them out of the cache since the last step, and writes that miss it hold up the rest.
        self.orders.iter().for_each(|order| prefetch_bytes(bytemuck::bytes_of(&patches[order.patch as usize])));
        if let Some(&last) = self.orders.last() {
            self.orders.resize(self.orders.len().next_multiple_of(LANES), last);
        }
        dispatch!(sources.simd, simd => for orders in self.orders.as_chunks().0 {
            fill_pack(simd, orders, manifolds, sources.motion.placements, patches);
        });
        self.orders.clear();
    }
}

#[inline(always)]
fn fill_pack<S: Simd>(
    simd: S,
    orders: &[Order; LANES],
    manifolds: &[Manifold],
    placements: &[Placement],
    patches: &mut [PatchRecord],
) {
    let manifolds = each_lane!(lane => &manifolds[orders[lane].position as usize]);
    let first = columns(simd, each_lane!(lane => row_of(&placements[orders[lane].bodies[0] as usize])));
    let second = columns(simd, each_lane!(lane => row_of(&placements[orders[lane].bodies[1] as usize])));
    let (origin, axes) = (WideVector::at(&first, 0), WideRotation::at(&first, 3).matrix());
    let offset = origin - WideVector::at(&second, 0);
    let surface = columns(simd, each_lane!(lane => row_of(&manifolds[lane].surface)));
    let normal = WideRotation::at(&second, 3).rotate(WideVector::at(&surface, 0));
    let sign = Wide::from_array(simd, &each_lane!(lane => orders[lane].sign));
    let rest_distance = Wide::from_array(simd, &each_lane!(lane => orders[lane].rest_distance));
    let (zero, one) = (sign.constant(0.0), sign.constant(1.0));

    let mut count = zero;
    for half in 0..2 {
        let mut two =
            columns(simd, each_lane!(lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[half]));
        for start in [0, 4] {
            let (arm, rest_height) = (axes.times(WideVector::at(&two, start)), two[start + 3]);
            let position = origin + (arm - normal * surface[3]);
            (two[start], two[start + 1], two[start + 2]) = (position.x, position.y, position.z);
            two[start + 3] = (normal.dot(arm + offset) - rest_height) + rest_distance;
            count += rest_height.gt(zero.constant(Point::MIN_HEIGHT)).keep(one);
        }
        write_row(patches, orders, 1 + half, two);
    }
    // Adding zero turns −0 into 0.
    let facing = normal * sign + WideVector::zero(simd);
    let [_, _, _, _, a, b, c, d]: [_; 2 * MAX_POINTS] =
        columns(simd, each_lane!(lane => row_of(&manifolds[lane].normal_load)));
    write_row(patches, orders, 0, [facing.x, facing.y, facing.z, count, a, b, c, d]);

    let impulses = columns(simd, each_lane!(lane => row_of(&manifolds[lane].friction_impulse)));
    for number in 0..2 {
        let copies = columns(simd, each_lane!(lane => row_of(&manifolds[lane].anchors[number])));
        let at = origin + axes.times(WideVector::at(&copies, 0));
        let impulse = WideVector::at(&impulses, 3 * number) * sign + WideVector::zero(simd);
        write_row(patches, orders, 3 + number, [at.x, at.y, at.z, impulse.x, impulse.y, impulse.z, copies[6], zero]);
    }
}

#[inline(always)]
fn write_row<S: Simd>(patches: &mut [PatchRecord], orders: &[Order; LANES], row: usize, fields: [Wide<S>; LANES]) {
    let values = rows(fields[0].simd(), fields);
    each_lane!(lane => {
        bytemuck::cast_mut::<_, [Lanes; 5]>(&mut patches[orders[lane].patch as usize])[row] = values[lane].store();
    });
}
