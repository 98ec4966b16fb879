//! From manifolds to batches: gathers what a batch of manifolds and their bodies hold, and has it turned into rows.

use std::mem::offset_of;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, MaterialFlags, Velocity};
use carom_simd::{Isa, Lanes, Wide, WideVector, columns, each_lane, prefetch, prefetch_bytes, row_of, vectorized};
use carom_tasks::Split;

use super::anchors::{Anchors, stored_row};
use super::batch::{Batch, Batches};
use super::initial_overlap::leave_out_initial_overlap;
use super::inputs::{BatchInputs, ExtendedInputs, Frames, static_partners};
use super::turning::Turning;
use crate::body::pair::{BodyPair, EXTENDED_ROWS, ONE_BODY, TWO_BODIES};
use crate::body::{InverseMass, SpatialVector, WideInverseMass};
use crate::inputs::Inputs;
use crate::schedule::disjoint::{BodyRows, DisjointSlice, NO_ROW};

/// What the batches of one block are made from.
struct Sources<'a, S> {
    inputs: &'a Inputs<'a>,
    velocity: &'a [Lanes],
    inverse_masses: &'a [InverseMass],
    manifolds: DisjointSlice<'a, Manifold, S>,
    warm_start: BodyRows<'a, S>,
}

/// Says whether any of them bounces.
pub(super) fn prepare<'a, S: Isa>(
    simd: S,
    inputs: &'a Inputs<'a>,
    velocity: &'a [Lanes],
    inverse_masses: &'a [InverseMass],
    mut batches: Batches<'_, S>,
    manifolds: DisjointSlice<'a, Manifold, S>,
    warm_start: BodyRows<'a, S>,
) -> bool {
    let (mut sources, mut bounces) = (Sources { inputs, velocity, inverse_masses, manifolds, warm_start }, false);
    vectorized!(simd, {
        for index in 0..sources.manifolds.size() {
            sources.prefetch::<0>(index + 1);
            // Spare lanes repeat the first manifold. They have no bodies, so they have no mass and write nothing.
            let pack = sources.manifolds.pack(index);
            let first = &inputs.edges[pack[0] as usize];
            let edges = each_lane!(S, lane => inputs.edges.get(pack[lane] as usize).unwrap_or(first));
            let batch = &mut batches.get(index);
            if !batch.extended.is_empty() {
                sources.prepare_batch::<EXTENDED_ROWS>(simd, &edges, batch, index);
            } else if sources.warm_start.side(index, 1).iter().fold(0, |all, row| all | row) == NO_ROW {
                sources.prepare_batch::<ONE_BODY>(simd, &edges, batch, index);
            } else {
                sources.prepare_batch::<TWO_BODIES>(simd, &edges, batch, index);
            }
            bounces |= batch.header.bounces != 0;
        }
    });
    bounces
}

impl<S: Isa> Sources<'_, S> {
    /// Prefetches one quarter of a batch's manifolds and edges. A core can wait for only so many lines at once, so the quarters are
    /// spread through the work on the batch before.
    #[inline(always)]
    fn prefetch<const QUARTER: usize>(&self, index: usize) {
        if index < self.manifolds.size()
            && let Some(manifolds) = self.manifolds.items(index)
        {
            for lane in QUARTER * S::LANES / 4..(QUARTER + 1) * S::LANES / 4 {
                prefetch_bytes(&bytemuck::bytes_of(manifolds[lane])[..offset_of!(Manifold, drive)]);
                self.inputs.edges.get(self.manifolds.pack(index)[lane] as usize).into_iter().for_each(prefetch);
            }
        }
    }

    #[inline(always)]
    fn prepare_batch<const KIND: u8>(
        &mut self,
        simd: S,
        edges: &S::Each<&ConstraintEdge>,
        batch: &mut Batch<'_, S>,
        index: usize,
    ) {
        let (Some(manifolds), rows) = (self.manifolds.items(index), &self.warm_start) else { return };
        let inverse_masses = [
            WideInverseMass::gather(simd, rows.look_up(self.inverse_masses, index, 0)),
            match KIND {
                ONE_BODY => WideInverseMass::fixed(simd),
                _ => WideInverseMass::gather(simd, rows.look_up(self.inverse_masses, index, 1)),
            },
        ];
        let [first, second] = [inverse_masses[0].allowance, inverse_masses[1].allowance];
        // Only a batch with extended rows has kinematic partners.
        let is_static = if KIND == EXTENDED_ROWS { static_partners(simd, edges) } else { !second.is_present() };
        let allowance = first.with(second);
        batch.header.allowance = allowance.store();
        let surface = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].surface)));
        let frames = Frames::gather(simd, self.inputs.placements, edges, is_static, WideVector::at(&surface, 0));
        let extended =
            if KIND == EXTENDED_ROWS { Some(self.extended(simd, edges, &manifolds, frames.offset)) } else { None };
        let mut batch_inputs = BatchInputs::<S, KIND> {
            step: self.inputs.step,
            meeting_offset: match &extended {
                Some(own) => frames.offset + own.turning.leads[1],
                None => frames.offset,
            },
            frames,
            surface,
            inverse_masses,
            velocity: BodyPair::read(simd, self.velocity, rows, index),
            extended,
            warm_start: BodyPair::load(simd, &self.warm_start, index),
        };
        self.prefetch::<1>(index + 1);
        batch.header.kind = KIND;
        batch_inputs.masses(batch);

        let candidates = batch_inputs.point_rows(batch, &manifolds);
        self.prefetch::<2>(index + 1);
        batch_inputs.rolling_rows(batch, &manifolds);
        let friction = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].friction_force)));
        let per_second = each_lane!(S, lane => manifolds[lane].friction_impulse.per_second);
        let is_new = Wide::from_array(simd, &per_second).le(Wide::splat(simd, 0.0));
        leave_out_initial_overlap(self.inputs, batch, allowance, is_new, friction[7]);
        let strong = !batch_inputs.has_flag(MaterialFlags::DISABLE_STRONG_FRICTION);
        let held = strong & friction[6].gt(Wide::splat(simd, 0.0));
        let mut anchors =
            Anchors::keep_valid(&batch_inputs.step.settings, &manifolds, &batch_inputs.frames, &candidates, held);
        self.prefetch::<3>(index + 1);
        anchors.choose(&candidates);
        anchors.store(
            &batch_inputs.frames,
            #[inline(always)]
            |lane, field, row| {
                self.manifolds.edit(index, lane, |manifold| *stored_row(manifold, field) = row);
            },
        );
        batch.header.held = (strong & anchors.present[0]).bits() as u16;
        let is_bond = batch_inputs.is_bond(batch, &anchors);
        batch.header.bonds = is_bond.bits() as u16;
        for lane in (is_bond & !allowance.is_small()).lanes() {
            batch.header.bonds ^= u16::from(!self.inputs.allowance_of(edges[lane].bodies[0]).may_bond) << lane;
        }
        batch_inputs.anchor_rows(batch, &anchors, [WideVector::at(&friction, 0), WideVector::at(&friction, 3)]);
        batch_inputs.warm_start.store(&mut self.warm_start, index);
    }

    #[inline(always)]
    fn extended(
        &self,
        simd: S,
        edges: &S::Each<&ConstraintEdge>,
        manifolds: &S::Each<&Manifold>,
        offset: WideVector<S>,
    ) -> ExtendedInputs<S> {
        let still = &Velocity::default();
        let partners = each_lane!(S, lane => row_of(match edges[lane].partner {
            BodyKind::Kinematic => &self.inputs.velocities[edges[lane].bodies[1] as usize],
            _ => still,
        }));
        let partner = SpatialVector::gather(simd, partners);
        let drive = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].drive)));
        let limits = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].limits)));
        let turning = Turning::gather(simd, self.inputs, edges, offset);
        ExtendedInputs {
            surface_velocity: SpatialVector {
                linear: partner.linear + WideVector::at(&drive, 0) + turning.lag,
                angular: partner.angular,
            },
            turning,
            stiffness: drive[3],
            damping: drive[4],
            rolling_resistance: drive[5],
            max_impulse: [limits[0], limits[1], limits[2], limits[3]],
            inverse_mass_scale: [limits[4], limits[5]],
            inertia_scale: [limits[6], limits[7]],
        }
    }
}
