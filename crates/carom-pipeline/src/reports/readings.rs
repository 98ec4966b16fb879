//! The points and anchors of a batch of reports, worked out eight manifolds at a time.
//!
//! They are what [`Contact`](super::Contact) gives one at a time for polling.

use carom_core::manifold::{MOST_POINTS, Manifold, Point};
use carom_core::{Handle, MaterialId, NONE, Placement};
use carom_events::{ContactPoint, FrictionAnchor, ReportBuilder};
use carom_math::Vec3;
use carom_simd::{
    LANES, Lanes, Mask, Row, Simd, SimdLevel, Wide, WideRotation, WideVector, columns, dispatch, each_lane, row_of,
    rows,
};

use super::brief::Brief;
use super::roll::Batch;
use crate::contacts::Contacts;

/// A manifold to read.
#[derive(Clone, Copy, Debug)]
struct Source {
    /// Of its listing in the batch.
    place: u32,
    position: u32,
}

/// Eight manifolds in the world, as seen from their reports' first bodies.
#[derive(Clone, Copy, Debug, Default)]
struct Block {
    /// By point and manifold: the position, the normal, the separation and the impulse.
    points: [[Lanes; LANES]; MOST_POINTS],
    /// By anchor and manifold: the position and the impulse.
    anchors: [[Lanes; LANES]; 2],
    point_counts: [u8; LANES],
    anchor_counts: [u8; LANES],
}

#[derive(Debug, Default)]
pub(super) struct Readings {
    sources: Vec<Source>,
    /// Where each listing's sources start, and where the last one's end.
    starts: Vec<u32>,
    blocks: Vec<Block>,
}

impl Readings {
    /// Reads the manifolds of those of a batch that ask for points.
    #[inline(always)]
    pub(super) fn read(&mut self, simd: SimdLevel, batch: Batch<'_>, contacts: &Contacts, placements: &[Placement]) {
        self.sources.clear();
        self.starts.clear();
        self.starts.push(0);
        for (place, brief) in (0..).zip(batch.briefs) {
            for id in contacts.chain(if brief.wants_points { brief.manifold } else { NONE }) {
                self.sources.push(Source { place, position: contacts.position(id) as u32 });
            }
            self.starts.push(self.sources.len() as u32);
        }
        if self.blocks.len() * LANES < self.sources.len() {
            self.blocks.resize(self.sources.len().div_ceil(LANES), Block::default());
        }
        dispatch!(simd, simd => for (sources, block) in self.sources.chunks(LANES).zip(&mut self.blocks) {
            let sources = each_lane!(lane => &sources[lane.min(sources.len() - 1)]);
            block.fill(simd, sources, batch, &contacts.manifolds, placements);
        });
    }

    /// Gives the last entry of a report the points and anchors of the listing at `place` in the batch.
    #[inline(always)]
    pub(super) fn write(&self, place: usize, brief: &Brief, contacts: &Contacts, report: &mut ReportBuilder<'_>) {
        for index in self.starts[place] as usize..self.starts[place + 1] as usize {
            let (block, lane) = (&self.blocks[index / LANES], index % LANES);
            let vector = |row: &Row, first: usize| Vec3::new(row[first], row[first + 1], row[first + 2]);
            let materials = brief.materials.map(|material| MaterialId::from_parts(material, 0));
            let point = |number: usize, triangles| {
                let row = &block.points[number][lane].0;
                ContactPoint::new(vector(row, 0), vector(row, 3), row[6], row[7], triangles, materials)
            };
            if brief.composite {
                let manifold = &contacts.manifolds[self.sources[index].position as usize];
                for number in 0..manifold.point_count() {
                    let triangle = manifold.triangle(number);
                    report.point(point(number, if brief.swapped { [triangle, None] } else { [None, triangle] }));
                }
            } else {
                let points = [point(0, [None; 2]), point(1, [None; 2]), point(2, [None; 2]), point(3, [None; 2])];
                report.points(points, block.point_counts[lane]);
            }
            let anchor = |row: &Row| FrictionAnchor::new(vector(row, 0), vector(row, 3));
            let anchors = [anchor(&block.anchors[0][lane].0), anchor(&block.anchors[1][lane].0)];
            report.anchors(anchors, block.anchor_counts[lane]);
        }
    }
}

impl Block {
    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        sources: [&Source; LANES],
        batch: Batch<'_>,
        manifolds: &[Manifold],
        placements: &[Placement],
    ) {
        let manifolds = each_lane!(lane => &manifolds[sources[lane].position as usize]);
        let briefs = each_lane!(lane => &batch.briefs[sources[lane].place as usize]);
        let bodies = each_lane!(lane => &batch.listings[sources[lane].place as usize].bodies);
        let first = each_lane!(lane => bodies[lane][usize::from(briefs[lane].swapped)].index());
        let second = each_lane!(lane => bodies[lane][usize::from(!briefs[lane].swapped)].index());
        let first = columns(simd, each_lane!(lane => row_of(&placements[first[lane] as usize])));
        let second = columns(simd, each_lane!(lane => row_of(&placements[second[lane] as usize])));
        let (origin, axes) = (WideVector::at(&first, 0), WideRotation::at(&first, 3).matrix());
        let offset = origin - WideVector::at(&second, 0);
        let surface = columns(simd, each_lane!(lane => row_of(&manifolds[lane].surface)));
        let normal = WideRotation::at(&second, 3).rotate(WideVector::at(&surface, 0));
        let sign = Wide::from_array(simd, &each_lane!(lane => [1.0, -1.0][usize::from(briefs[lane].swapped)]));
        let rest_distance = Wide::from_array(simd, &each_lane!(lane => briefs[lane].rest_distance));
        // Adding zero turns −0 into 0.
        let (facing, zero) = (normal * sign + WideVector::zero(simd), sign.constant(0.0));

        let (loads, mut count) = (columns(simd, each_lane!(lane => row_of(&manifolds[lane].normal_load))), 0);
        for half in 0..2 {
            let two =
                columns(simd, each_lane!(lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[half]));
            for (number, start) in [(2 * half, 0), (2 * half + 1, 4)] {
                let (arm, rest_height) = (axes.times(WideVector::at(&two, start)), two[start + 3]);
                let separation = (normal.dot(arm + offset) - rest_height) + rest_distance;
                let position = origin + (arm - normal * surface[3]);
                self.points[number] = packed(position, facing, [separation, loads[MOST_POINTS + number]]);
                count += as_bytes(rest_height.gt(zero.constant(Point::LEAST_HEIGHT)));
            }
        }
        self.point_counts = count.to_le_bytes();

        let (impulses, mut count) = (columns(simd, each_lane!(lane => row_of(&manifolds[lane].friction_impulse))), 0);
        for number in 0..2 {
            let copies = columns(simd, each_lane!(lane => row_of(&manifolds[lane].anchors[number])));
            let position = origin + axes.times(WideVector::at(&copies, 0));
            self.anchors[number] = packed(position, WideVector::at(&impulses, 3 * number) * sign, [zero; 2]);
            // A patch that has its second anchor has its first.
            count += as_bytes(copies[6].gt(zero));
        }
        self.anchor_counts = count.to_le_bytes();
    }
}

#[inline(always)]
fn packed<S: Simd>(a: WideVector<S>, b: WideVector<S>, [c, d]: [Wide<S>; 2]) -> [Lanes; LANES] {
    let rows = rows(c.simd(), [a.x, a.y, a.z, b.x, b.y, b.z, c, d]);
    each_lane!(lane => rows[lane].store())
}

/// A byte for each lane, lowest first: 1 where the mask is set, otherwise 0.
#[inline(always)]
fn as_bytes<S: Simd>(mask: Mask<S>) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; LANES]);
    let own_bits = (u64::from(mask.bits()) * ONES) & u64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
    ((own_bits + 0x7F * ONES) >> 7) & ONES
}
