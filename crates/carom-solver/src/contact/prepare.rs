//! From manifolds to batches: gathers what eight manifolds and their bodies hold, and has it turned into rows.

use std::mem::offset_of;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, MaterialFlags, NONE, Velocity};
use carom_simd::{
    LANES, Lanes, Simd, Wide, WideRotation, WideVector, columns, dispatch, each_lane, prefetch_bytes, row_of,
};

use super::anchors::Anchors;
use super::rows::{Context, Frames, Special};
use super::{Batch, Batches, EXTENDED_ROWS, ONE_BODY, RowLoan, TWO_BODIES, Twists};
use crate::body::{Mobility, Twist, WideMobility};
use crate::group::Inputs;
use crate::sharing::Loan;

/// What the batches of one block are made from.
struct Sources<'a> {
    inputs: &'a Inputs<'a>,
    velocity: &'a [Lanes],
    mobility: &'a [Mobility],
    manifolds: Loan<'a, Manifold, LANES>,
    warm_start: RowLoan<'a>,
}

/// Says whether any of them bounces.
pub(super) fn prepare<'a>(
    inputs: &'a Inputs<'a>,
    velocity: &'a [Lanes],
    mobility: &'a [Mobility],
    mut batches: Batches<'_>,
    manifolds: Loan<'a, Manifold, LANES>,
    warm_start: RowLoan<'a>,
) -> bool {
    let (mut sources, mut bounces) = (Sources { inputs, velocity, mobility, manifolds, warm_start }, false);
    dispatch!(inputs.step.settings.simd, simd => {
        for index in 0..sources.manifolds.packs().len() {
            if index + 1 < sources.manifolds.packs().len() {
                for manifold in (0..LANES).filter_map(|lane| sources.manifolds.get(index + 1, lane)) {
                    prefetch_bytes(&bytemuck::bytes_of(manifold)[..offset_of!(Manifold, friction_impulse)]);
                }
            }
            // Spare lanes repeat the first manifold. They have no bodies, so they have no mass and write nothing.
            let pack = &sources.manifolds.packs()[index];
            let links = each_lane!(lane => inputs.links.get(pack[lane] as usize).unwrap_or(&inputs.links[pack[0] as usize]));
            let batch = &mut batches.get(index);
            if !batch.special.is_empty() {
                sources.prepare_batch::<_, EXTENDED_ROWS>(simd, &links, batch, index);
            } else if sources.warm_start.packs()[index][LANES..] == [NONE; LANES] {
                sources.prepare_batch::<_, ONE_BODY>(simd, &links, batch, index);
            } else {
                sources.prepare_batch::<_, TWO_BODIES>(simd, &links, batch, index);
            }
            bounces |= batch.head.bounces != 0;
        }
    });
    bounces
}

impl Sources<'_> {
    #[inline(always)]
    fn prepare_batch<S: Simd, const KIND: u8>(
        &mut self,
        simd: S,
        links: &[&ConstraintEdge; LANES],
        batch: &mut Batch<'_>,
        index: usize,
    ) {
        let Some(lead) = self.manifolds.get(index, 0) else { return };
        let manifolds = each_lane!(lane => self.manifolds.get(index, lane).unwrap_or(lead));
        let rows = &self.warm_start.packs()[index];
        let surface = columns(simd, each_lane!(lane => row_of(&manifolds[lane].surface)));
        let mut context = Context::<S, KIND> {
            step: self.inputs.step,
            frames: self.frames(simd, links, WideVector::at(&surface, 0)),
            surface,
            mobility: [
                WideMobility::of_rows(simd, self.mobility, &rows.as_chunks().0[0]),
                WideMobility::of_rows(simd, if KIND == ONE_BODY { &[] } else { self.mobility }, &rows.as_chunks().0[1]),
            ],
            velocity: Twists::read(simd, self.velocity, rows),
            special: if KIND == EXTENDED_ROWS { Some(self.special(simd, links, &manifolds)) } else { None },
            deepest: match self.inputs.crowding {
                crowding if crowding.is_empty() => None,
                crowding => Some(Lanes(each_lane!(lane => crowding.deepest(links[lane], self.inputs.step))).load(simd)),
            },
            warm_start: Twists::borrow(simd, &self.warm_start, index),
        };
        batch.head.kind = KIND;
        context.masses(batch);

        let candidates = context.point_rows(batch, &manifolds);
        context.rolling_rows(batch, &manifolds);
        let friction = columns(simd, each_lane!(lane => row_of(&manifolds[lane].friction_force)));
        let strong = !context.has_flag(MaterialFlags::DISABLE_STRONG_FRICTION);
        let held = strong & friction[6].gt(Wide::splat(simd, 0.0));
        let mut anchors = Anchors::recall(&context.step.settings, &manifolds, &context.frames, &candidates, held);
        anchors.choose(&candidates);
        anchors.remember(&context.frames, &mut self.manifolds, index);
        batch.head.held = (strong & anchors.present[0]).bits() as u8;
        context.anchor_rows(batch, &anchors, [WideVector::at(&friction, 0), WideVector::at(&friction, 3)]);
        context.warm_start.release(&mut self.warm_start, index);
    }

    #[inline(always)]
    fn frames<S: Simd>(&self, simd: S, links: &[&ConstraintEdge; LANES], local_normal: WideVector<S>) -> Frames<S> {
        let placements = self.inputs.placements;
        let first = columns(simd, each_lane!(lane => row_of(&placements[links[lane].bodies[0] as usize])));
        let second = columns(simd, each_lane!(lane => row_of(&placements[links[lane].bodies[1] as usize])));
        let second_axes = WideRotation::at(&second, 3).matrix();
        Frames {
            first: WideRotation::at(&first, 3).matrix(),
            second: second_axes,
            offset: WideVector::at(&first, 0) - WideVector::at(&second, 0),
            normal: second_axes.times(local_normal),
            local_normal,
        }
    }

    #[inline(always)]
    fn special<S: Simd>(
        &self,
        simd: S,
        links: &[&ConstraintEdge; LANES],
        manifolds: &[&Manifold; LANES],
    ) -> Special<S> {
        let still = &Velocity::default();
        let partners = each_lane!(lane => row_of(match links[lane].partner {
            BodyKind::Kinematic => &self.inputs.velocities[links[lane].bodies[1] as usize],
            _ => still,
        }));
        let partner = Twist::gather(simd, partners);
        let drive = columns(simd, each_lane!(lane => row_of(&manifolds[lane].drive)));
        let limits = columns(simd, each_lane!(lane => row_of(&manifolds[lane].limits)));
        Special {
            driver: Twist { linear: partner.linear + WideVector::at(&drive, 0), angular: partner.angular },
            stiffness: drive[3],
            damping: drive[4],
            rolling_resistance: drive[5],
            max_impulse: [limits[0], limits[1], limits[2], limits[3]],
            mass_scale: [limits[4], limits[5]],
            inertia_scale: [limits[6], limits[7]],
        }
    }
}
