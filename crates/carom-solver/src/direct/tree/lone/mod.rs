//! The step of a *lone tree*: a small articulation that touches nothing but static bodies and itself, as a robot that walks does.
//!
//! It is the same [leapfrog](crate::direct::leapfrog) with the same laws as a [system](crate::direct::system) takes, in far less
//! time, since a [kick] is solved for a few impulses. That method can fail to converge. It then changes nothing, and the
//! system takes the step.

mod impulses;
mod kick;
mod patch;
mod stop;

use carom_articulation::packed::MassFactor;
use carom_core::manifold::Manifold;
use carom_math::Real;
use carom_simd::{Four, Simd, add_multiple, dispatch};

use self::kick::{Context, Kick, Rows};
use self::patch::{Patch, is_plain};
use self::stop::Stop;
use super::energy::work;
use super::stepping::{KickPlace, extent};
use super::{DirectTree, TreeResult};
use crate::articulation::Articulation;
use crate::contact::refresh_anchors;
use crate::direct::precision::Precision;
use crate::direct::spatial::{Vector3, max, min};
use crate::graph::accuracy::Errors;
use crate::inputs::Inputs;
use crate::tuning::{CORRECTION_ROUNDS, FINE_TOLERANCE, FRICTION_ROUNDS, MAX_CORRECTION_TURN, MAX_ROUNDS, SLOP};

/// The lengths of vector that there are kernels for, in blocks of four degrees of freedom.
const BLOCK_COUNTS: [usize; 6] = [1, 2, 3, 5, 8, MassFactor::MAX_BLOCKS];

#[derive(Debug, Default)]
pub(crate) struct LoneTree {
    tree: DirectTree,
    rows: Rows,
    /// The most blocks that it has had room for.
    blocks: usize,
    /// The impulses that a correction sets aside.
    saved: Vec<f64>,
    precision: Precision,
    /// The thickness of the thinnest link, in metres.
    size: f64,
}

/// What one turn of the step's loop solves for.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Kick(KickPlace),
    /// A displacement that takes out overlaps and passed limits.
    Correction,
}

impl LoneTree {
    pub(crate) fn match_capacity(&mut self, other: &mut Self) {
        let blocks = self.blocks.max(other.blocks);
        if blocks > 0 {
            self.tree.match_capacity(&mut other.tree);
            self.rows.match_capacity(&mut other.rows);
            let saved = self.saved.capacity().max(other.saved.capacity());
            for own in [self, other] {
                own.reserve(blocks);
                own.saved.reserve_exact(saved - own.saved.len());
            }
        }
    }

    fn reserve(&mut self, blocks: usize) {
        if blocks > self.blocks {
            self.blocks = blocks;
            self.rows.reserve(blocks);
            self.tree.dynamics.reserve(4 * blocks);
        }
    }

    /// The speeds at the end of the step, after the world's.
    pub(crate) fn speeds(&self) -> &[f64] {
        &self.rows.forest.speeds
    }

    /// Takes an articulation and its contacts through a step, if they are what this is for and it converges.
    pub(crate) fn step(
        &mut self,
        inputs: &Inputs<'_>,
        own: &Articulation,
        contacts: &[u32],
        manifolds: &mut [Manifold],
    ) -> Option<()> {
        let blocks = BLOCK_COUNTS.into_iter().find(|blocks| 4 * blocks >= own.tree.velocity_count())?;
        let mut each = contacts.iter().zip(&*manifolds);
        each.all(|(&index, manifold)| is_plain(manifold, inputs.edges[index as usize].partner)).then_some(())?;
        self.rows.forest.clear();
        self.tree.load_state(inputs, own, &mut self.rows.forest, false);
        self.tree.pushed.is_empty().then_some(())?;
        self.reserve(blocks);
        self.rows.placed.load(&own.tree);
        self.rows.mass.load(&own.tree, blocks);
        self.rows.stops.clear();
        self.rows.stops.extend(Stop::all(own, inputs.step.h.into()));
        self.rows.patches.resize_with(contacts.len(), Patch::default);
        refresh_anchors(inputs, contacts, manifolds);

        macro_rules! with_blocks {
            ($($place:literal)*) => {
                $(if blocks == BLOCK_COUNTS[$place] {
                    return dispatch!(inputs.step.settings.simd, simd => {
                        self.leapfrog::<_, { BLOCK_COUNTS[$place] }>(simd, (inputs, own), contacts, manifolds)
                    });
                })*
            };
        }
        with_blocks!(0 1 2 3 4 5);
        None
    }

    /// The kernels are inlined, so each is called from one place alone.
    #[inline(always)]
    fn leapfrog<S: Simd, const BLOCKS: usize>(
        &mut self,
        simd: S,
        (inputs, own): (&Inputs<'_>, &Articulation),
        contacts: &[u32],
        manifolds: &[Manifold],
    ) -> Option<()> {
        let (step, tree, h) = (inputs.step, &*own.tree, f64::from(inputs.step.h));
        let mut context = self.context(simd, inputs, own);
        let (mut kick, mut moves, mut corrections, mut last_gap) = (h, 0, 0, f64::INFINITY);
        loop {
            self.rows.placed.place(simd, tree, &self.tree.positions);
            self.rows.placed.add_moments(tree, &self.tree.added_moments);
            self.rows.mass.update::<S, BLOCKS>(simd, &self.rows.placed);
            self.tree.read_positions(tree, &mut self.rows.forest);
            for (number, patch) in self.rows.patches.iter_mut().enumerate() {
                if moves == 0 {
                    patch.load(
                        simd,
                        (inputs, own),
                        &self.rows.placed,
                        (inputs.edges[contacts[number] as usize].bodies, &manifolds[number]),
                    )?;
                } else {
                    patch.place(simd, &self.rows.placed);
                }
            }

            let push_out = if corrections == 0 { f64::from(step.settings.push_out_speed * step.duration) } else { 0.0 };
            let phase = match moves {
                0 => Phase::Kick(KickPlace::First),
                _ if moves < step.settings.substeps => Phase::Kick(KickPlace::Middle),
                _ if corrections < CORRECTION_ROUNDS && self.begin_correction(push_out, &mut last_gap) => {
                    Phase::Correction
                }
                _ => Phase::Kick(KickPlace::Last),
            };
            let tolerance = context.tolerance;
            match phase {
                Phase::Kick(place) => kick = self.begin_kick(kick, place, h),
                Phase::Correction => context.tolerance = 0.1 * SLOP * self.size,
            }
            self.solve::<S, BLOCKS>(context, phase, [kick, h], &step.settings.gravity.cast())?;
            context.tolerance = tolerance;

            let time = match phase {
                Phase::Kick(place) => {
                    self.end_kick(simd);
                    if place == KickPlace::Last {
                        self.scale_impulses(h / kick);
                        return Some(());
                    }
                    moves += 1;
                    h
                }
                Phase::Correction => {
                    self.speeds().iter().fold(1.0, |scale, shift| min(MAX_CORRECTION_TURN / shift.abs(), scale))
                }
            };
            tree.advance(&mut self.tree.positions, &self.rows.forest.speeds[1..], time);
            for patch in &mut self.rows.patches {
                patch.advance(simd, time);
            }
            if phase == Phase::Correction {
                corrections += 1;
                self.tree.allow_for_correction(&self.rows.forest.speeds[1..], time);
                self.end_correction();
                for patch in &mut self.rows.patches {
                    patch.follow(simd, &self.rows.placed, &self.rows.forest.speeds[1..]);
                }
            }
        }
    }

    #[inline(always)]
    fn context<'a, S: Simd>(&mut self, simd: S, inputs: &Inputs<'_>, own: &'a Articulation) -> Context<'a, S> {
        let [mass, size, _] = extent(own, inputs.masses);
        (self.size, self.precision) = (size, Precision::new(FINE_TOLERANCE.into(), 1.0, size));
        let (weight, speed) =
            (inputs.step.settings.gravity.norm() * inputs.step.h, self.rows.forest.top_speed(self.speeds()));
        let (penalty, tolerance) =
            (self.precision.penalty(mass, mass), self.precision.speed_tolerance(weight.into(), speed + size));
        Context { simd, level: inputs.step.settings.simd, tree: &own.tree, penalty, tolerance }
    }

    fn each_impulse(&mut self, mut visit: impl FnMut(&mut f64)) {
        self.rows.forest.rows.iter_mut().for_each(|row| visit(&mut row.impulse));
        self.rows.stops.iter_mut().flat_map(|stop| &mut stop.impulses).for_each(&mut visit);
        self.rows.patches.iter_mut().flat_map(Patch::rows_mut).for_each(|row| visit(&mut row.impulse));
    }

    fn scale_impulses(&mut self, factor: f64) {
        if factor != 1.0 {
            self.each_impulse(|impulse| *impulse *= factor);
        }
    }

    /// Sets the rows for a kick, after one of length `last`, and returns its own length.
    #[inline(always)]
    fn begin_kick(&mut self, last: f64, place: KickPlace, h: f64) -> f64 {
        let (kick, is_last, inverse_h) =
            (if place == KickPlace::Middle { h } else { 0.5 * h }, place == KickPlace::Last, 1.0 / h);
        self.scale_impulses(kick / last);
        self.tree.set_laws(&mut self.rows.forest, (kick, place), h);
        if is_last {
            self.tree.begin_relaxing(&mut self.rows.forest, false);
        }
        self.rows.stops.iter_mut().for_each(|stop| stop.begin_kick(&self.tree.positions, inverse_h, is_last));
        for patch in &mut self.rows.patches {
            patch.turn(kick);
            patch.begin_kick(inverse_h, is_last);
        }
        kick
    }

    /// Solves again and again, until the impulses and the bias agree with those that the solve began from.
    #[inline(always)]
    fn solve<S: Simd, const BLOCKS: usize>(
        &mut self,
        context: Context<'_, S>,
        phase: Phase,
        [kick, h]: [f64; 2],
        gravity: &Vector3,
    ) -> Option<()> {
        let (simd, tree, rows) = (context.simd, &mut self.tree, &mut self.rows);
        let (mut own, count) = (Kick::<BLOCKS>::new(rows), tree.rates.len());
        // The bias is that of the speeds in the kick's middle. The first of a step starts at those, and the last ends at them.
        let (lead, is_kick) =
            (if phase == Phase::Kick(KickPlace::First) { 0.0 } else { 0.5 * h }, matches!(phase, Phase::Kick(_)));
        let (start, mut predicted, mut impulses): (_, _, [Four; BLOCKS]) = (own.start, own.start, [[0.0; 4]; BLOCKS]);
        predicted.as_flattened_mut().iter_mut().zip(&tree.rates).for_each(|(speed, rate)| *speed += rate * lead);
        let (mut is_stale, mut last_yield) = (is_kick, f64::INFINITY);
        for round in 0..MAX_ROUNDS {
            if is_stale {
                let mut bias = [[0.0; 4]; BLOCKS];
                rows.placed.find_bias(simd, context.tree, gravity, predicted.as_flattened(), bias.as_flattened_mut());
                bias.as_flattened_mut().iter_mut().zip(&tree.constant_forces).for_each(|(bias, force)| *bias -= force);
                tree.bias.copy_from_slice(&bias.as_flattened()[..count]);
                impulses = [[0.0; 4]; BLOCKS];
                add_multiple(simd, &mut impulses, &bias, -kick);
                for patch in rows.patches.iter_mut().filter(|_| phase != Phase::Kick(KickPlace::Last)) {
                    patch.find_chords(simd, &rows.placed, h);
                }
            }
            let is_yielding = self.precision.is_yielding(own.solve(context, rows, &impulses)?, &mut last_yield);
            let middle = start
                .as_flattened()
                .iter()
                .zip(&rows.forest.speeds[1..])
                .map(|(old, now)| old + (now - old) * (lead / kick));
            let mut misses =
                middle.clone().zip(predicted.as_flattened()).map(|(own, predicted)| (own - predicted).abs() * h);
            is_stale =
                is_kick && lead > 0.0 && round < FRICTION_ROUNDS && misses.any(|miss| miss > tree.max_misprediction);
            if is_stale {
                predicted.as_flattened_mut().iter_mut().zip(middle).for_each(|(predicted, own)| *predicted = own);
            } else if !is_yielding {
                break;
            }
        }
        own.end(rows);
        if is_kick {
            let (speeds, mut end) = (&rows.forest.speeds[1..], [[0.0; 4]; BLOCKS]);
            end.as_flattened_mut()[..count].copy_from_slice(speeds);
            let change = rows.mass.energy_change(simd, context.tree, &start, &end);
            let ends = [start.as_flattened(), speeds];
            tree.supply(change + kick * work(&tree.bias, ends), ends, kick, false);
            let changes = start.as_flattened()[..count].iter().zip(&rows.forest.speeds[1..]);
            tree.rates.iter_mut().zip(changes).for_each(|(rate, (old, now))| *rate = (now - old) * (1.0 / kick));
        }
        Some(())
    }

    #[inline(always)]
    fn end_kick<S: Simd>(&mut self, simd: S) {
        self.tree.add_to_totals(&self.rows.forest);
        for patch in &mut self.rows.patches {
            patch.end_kick(simd);
        }
    }

    /// Sets the rows for a displacement if one is needed, as a [system's](crate::direct::correction) is, and says whether it is.
    fn begin_correction(&mut self, push_out: f64, last_gap: &mut f64) -> bool {
        let Self { tree, rows, .. } = self;
        let has_overlap = push_out > 0.0 && rows.patches.iter().any(|patch| patch.overlap() > 2.0 * patch.slop);
        let gap = rows.stops.iter().fold(tree.worst_gap(), |worst, stop| max(stop.excess(&tree.positions), worst));
        // Limits that contradict each other get no nearer.
        if !has_overlap && (gap == 0.0 || gap > 0.5 * *last_gap) {
            return false;
        }
        let (mut saved, fraction) = (std::mem::take(&mut self.saved), min(MAX_CORRECTION_TURN / gap, 1.0));
        saved.clone_from(&rows.forest.speeds);
        self.each_impulse(|impulse| saved.push(*impulse));
        (self.saved, *last_gap) = (saved, gap);
        let Self { tree, rows, .. } = self;
        tree.begin_correction(&mut rows.forest, fraction);
        rows.forest.speeds.fill(0.0);
        rows.stops.iter_mut().for_each(|stop| stop.begin_correction(&tree.positions, fraction));
        rows.patches.iter_mut().for_each(|patch| patch.begin_correction(push_out));
        true
    }

    fn end_correction(&mut self) {
        let saved = std::mem::take(&mut self.saved);
        let (speeds, impulses) = saved.split_at(self.speeds().len());
        self.rows.forest.speeds.copy_from_slice(speeds);
        let mut impulses = impulses.iter();
        self.each_impulse(|impulse| *impulse = impulses.next().copied().unwrap_or_default());
        self.saved = saved;
    }

    /// After a step that succeeded, writes its results, and returns the errors that are left.
    pub(crate) fn store(
        &mut self,
        inputs: &Inputs<'_>,
        own: &Articulation,
        manifolds: &mut [Manifold],
        result: &mut TreeResult,
    ) -> Errors {
        self.tree.store(inputs, 0, own, &self.rows.forest, result);
        self.rows.stops.iter().for_each(|stop| stop.store(inputs.step.h.into(), &mut result.state.warm_start));
        let mut left = Errors::default();
        for (patch, manifold) in self.rows.patches.iter().zip(manifolds) {
            patch.store(inputs, manifold, &mut result.state.loads);
            left.overlap = carom_math::max(patch.overlap() as Real, left.overlap);
        }
        self.tree.measure_tension(inputs, own, result);
        left
    }
}
