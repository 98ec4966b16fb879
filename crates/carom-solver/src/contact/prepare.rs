//! From manifolds to batches: gathers what eight manifolds and their bodies hold, and has it turned into rows.

use std::mem::offset_of;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, MaterialFlags, NONE, Velocity};
use carom_simd::{LANES, Lanes, Simd, Wide, WideVector, columns, dispatch, each_lane, prefetch_bytes, row_of};

use super::anchors::{Anchors, stored_row};
use super::batch::{Batch, Batches};
use super::initial_overlap::leave_out_initial_overlap;
use super::inputs::{BatchInputs, ExtendedInputs, Frames};
use crate::body::pair::{BodyPair, BodyRows, EXTENDED_ROWS, ONE_BODY, TWO_BODIES};
use crate::body::{InverseMass, SpatialVector, WideInverseMass};
use crate::inputs::Inputs;
use crate::schedule::disjoint::DisjointSlice;

/// What the batches of one block are made from.
struct Sources<'a> {
    inputs: &'a Inputs<'a>,
    velocity: &'a [Lanes],
    inverse_masses: &'a [InverseMass],
    manifolds: DisjointSlice<'a, Manifold, LANES>,
    warm_start: BodyRows<'a>,
}

/// Says whether any of them bounces.
pub(super) fn prepare<'a>(
    inputs: &'a Inputs<'a>,
    velocity: &'a [Lanes],
    inverse_masses: &'a [InverseMass],
    mut batches: Batches<'_>,
    manifolds: DisjointSlice<'a, Manifold, LANES>,
    warm_start: BodyRows<'a>,
) -> bool {
    let (mut sources, mut bounces) = (Sources { inputs, velocity, inverse_masses, manifolds, warm_start }, false);
    dispatch!(inputs.step.settings.simd, simd => {
        for index in 0..sources.manifolds.packs().len() {
            if index + 1 < sources.manifolds.packs().len() {
                for manifold in (0..LANES).filter_map(|lane| sources.manifolds.get(index + 1, lane)) {
                    prefetch_bytes(&bytemuck::bytes_of(manifold)[..offset_of!(Manifold, drive)]);
                }
            }
            // Spare lanes repeat the first manifold. They have no bodies, so they have no mass and write nothing.
            let pack = &sources.manifolds.packs()[index];
            let first = &inputs.edges[pack[0] as usize];
            let edges = each_lane!(lane => inputs.edges.get(pack[lane] as usize).unwrap_or(first));
            let batch = &mut batches.get(index);
            if !batch.extended.is_empty() {
                sources.prepare_batch::<_, EXTENDED_ROWS>(simd, &edges, batch, index);
            } else if sources.warm_start.packs()[index][LANES..] == [NONE; LANES] {
                sources.prepare_batch::<_, ONE_BODY>(simd, &edges, batch, index);
            } else {
                sources.prepare_batch::<_, TWO_BODIES>(simd, &edges, batch, index);
            }
            bounces |= batch.header.bounces != 0;
        }
    });
    bounces
}

impl Sources<'_> {
    #[inline(always)]
    fn prepare_batch<S: Simd, const KIND: u8>(
        &mut self,
        simd: S,
        edges: &[&ConstraintEdge; LANES],
        batch: &mut Batch<'_>,
        index: usize,
    ) {
        let Some(lead) = self.manifolds.get(index, 0) else { return };
        let manifolds = each_lane!(lane => self.manifolds.get(index, lane).unwrap_or(lead));
        let rows = &self.warm_start.packs()[index];
        let surface = columns(simd, each_lane!(lane => row_of(&manifolds[lane].surface)));
        let frames = Frames::gather(simd, self.inputs.placements, edges, WideVector::at(&surface, 0));
        let mut batch_inputs = BatchInputs::<S, KIND> {
            step: self.inputs.step,
            meeting_offset: frames.offset,
            frames,
            surface,
            inverse_masses: [
                WideInverseMass::of_rows(simd, self.inverse_masses, &rows.as_chunks().0[0]),
                WideInverseMass::of_rows(
                    simd,
                    if KIND == ONE_BODY { &[] } else { self.inverse_masses },
                    &rows.as_chunks().0[1],
                ),
            ],
            velocity: BodyPair::read(simd, self.velocity, rows),
            extended: if KIND == EXTENDED_ROWS { Some(self.extended(simd, edges, &manifolds)) } else { None },
            warm_start: BodyPair::load(simd, &self.warm_start, index),
        };
        batch.header.kind = KIND;
        batch_inputs.masses(batch);

        let candidates = batch_inputs.point_rows(batch, &manifolds);
        batch_inputs.rolling_rows(batch, &manifolds);
        let friction = columns(simd, each_lane!(lane => row_of(&manifolds[lane].friction_force)));
        let indices = &self.manifolds.packs()[index];
        leave_out_initial_overlap(self.inputs, batch, indices, &manifolds, friction[7]);
        let strong = !batch_inputs.has_flag(MaterialFlags::DISABLE_STRONG_FRICTION);
        let held = strong & friction[6].gt(Wide::splat(simd, 0.0));
        let mut anchors =
            Anchors::keep_valid(&batch_inputs.step.settings, &manifolds, &batch_inputs.frames, &candidates, held);
        anchors.choose(&candidates);
        anchors.store(
            &batch_inputs.frames,
            #[inline(always)]
            |lane, field, row| {
                self.manifolds.get_mut(index, lane).into_iter().for_each(|manifold| *stored_row(manifold, field) = row);
            },
        );
        batch.header.held = (strong & anchors.present[0]).bits() as u8;
        batch_inputs.anchor_rows(batch, &anchors, [WideVector::at(&friction, 0), WideVector::at(&friction, 3)]);
        batch_inputs.warm_start.store(&mut self.warm_start, index);
    }

    #[inline(always)]
    fn extended<S: Simd>(
        &self,
        simd: S,
        edges: &[&ConstraintEdge; LANES],
        manifolds: &[&Manifold; LANES],
    ) -> ExtendedInputs<S> {
        let still = &Velocity::default();
        let partners = each_lane!(lane => row_of(match edges[lane].partner {
            BodyKind::Kinematic => &self.inputs.velocities[edges[lane].bodies[1] as usize],
            _ => still,
        }));
        let partner = SpatialVector::gather(simd, partners);
        let drive = columns(simd, each_lane!(lane => row_of(&manifolds[lane].drive)));
        let limits = columns(simd, each_lane!(lane => row_of(&manifolds[lane].limits)));
        ExtendedInputs {
            surface_velocity: SpatialVector {
                linear: partner.linear + WideVector::at(&drive, 0),
                angular: partner.angular,
            },
            stiffness: drive[3],
            damping: drive[4],
            rolling_resistance: drive[5],
            max_impulse: [limits[0], limits[1], limits[2], limits[3]],
            inverse_mass_scale: [limits[4], limits[5]],
            inertia_scale: [limits[6], limits[7]],
        }
    }
}
