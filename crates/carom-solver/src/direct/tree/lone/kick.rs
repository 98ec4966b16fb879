//! One solve of a lone tree, for its impulses and not for its velocities.
//!
//! A robot on the ground has many rows, of which few are in doubt. Its springs are *folded* into its mass matrix, which is
//! factored once. A row that was at a limit in the last kick, such as a contact across a gap, is *held* there. Only the rest are
//! *members* of a [small dense problem](super::impulses), and any other row that the answer shows to be wrong joins them.

use carom_articulation::Tree;
use carom_articulation::packed::{MassFactor, PackedTree};
use carom_simd::{Four, Quad, Simd, SimdLevel, add_multiple, dot_of_lists};

use super::impulses::{ImpulseRow, Impulses, Limit, MAX_ROWS};
use super::patch::Patch;
use super::stop::Stop;
use crate::direct::row::{Row, memory_and_gain};
use crate::direct::spatial::{max, min};
use crate::direct::tree::forest::{Forest, NodeRow};
use crate::tuning::MIN_NODE_PIVOT;

/// A row that is this near to a limit, as a fraction of that, is taken to be at it.
const AT_LIMIT: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Folded,
    Held,
    Member,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Law(usize),
    /// With its side.
    Stop(usize, usize),
    /// With its row.
    Patch(usize, usize),
}

#[derive(Clone, Copy, Debug)]
struct Member {
    source: Source,
    /// What the speeds that the kick began with give it.
    start_speed: f64,
    /// The speed that each unit of the impulse that it had before takes from it. See [`row`](crate::direct::row).
    memory: f64,
}

/// The rows of a lone tree, and the memory of its solves. The forest has the rows of its laws, and its speeds.
#[derive(Debug, Default)]
pub(super) struct Rows {
    pub(super) forest: Forest,
    pub(super) stops: Vec<Stop>,
    pub(super) patches: Vec<Patch>,
    pub(super) placed: PackedTree,
    pub(super) mass: MassFactor,
    pub(super) impulses: Impulses,
    /// For each of the forest's rows.
    modes: Vec<Mode>,
    members: Vec<Member>,
    /// For each member, its Jacobian times L⁻¹.
    columns: Vec<Four>,
}

crate::direct::matching_capacity!(Rows { stops, patches, modes, members, columns } parts { forest });

/// What holds for all the solves of a step.
#[derive(Clone, Copy)]
pub(super) struct Context<'a, S: Simd> {
    pub(super) simd: S,
    pub(super) level: SimdLevel,
    pub(super) tree: &'a Tree,
    /// In kg, and in m/s.
    pub(super) penalty: f64,
    pub(super) tolerance: f64,
}

/// A kick or a displacement, which may be solved several times. A vector has `BLOCKS` blocks of four.
pub(super) struct Kick<const BLOCKS: usize> {
    pub(super) start: [Four; BLOCKS],
    /// The inverse of D, and the impulses of the held rows and of the folded ones at the start.
    inverse_pivots: [Four; BLOCKS],
    known: [Four; BLOCKS],
    /// Whether a folded or a held row of the forest could turn out to be wrong.
    has_doubt: bool,
    is_factored: bool,
}

impl Rows {
    pub(super) fn reserve(&mut self, blocks: usize) {
        self.members.reserve(MAX_ROWS.saturating_sub(self.members.len()));
        self.columns.reserve((MAX_ROWS * blocks).saturating_sub(self.columns.len()));
        self.placed.reserve(4 * blocks);
        self.mass.reserve(blocks);
        self.impulses.reserve();
    }
}

impl<const BLOCKS: usize> Kick<BLOCKS> {
    /// Begins from the forest's speeds, with the rows as they have been set.
    #[inline(always)]
    pub(super) fn new(rows: &mut Rows) -> Self {
        let (zeros, mut start) = ([[0.0; 4]; BLOCKS], [[0.0; 4]; BLOCKS]);
        start.as_flattened_mut()[..rows.forest.speeds.len() - 1].copy_from_slice(&rows.forest.speeds[1..]);
        rows.modes.resize(rows.forest.rows.len(), Mode::Held);
        for (row, mode) in rows.forest.rows.iter_mut().zip(&mut rows.modes) {
            let [least, most] = row.limits;
            (*mode, row.impulse) = match row.impulse {
                own if own <= least + AT_LIMIT * least.abs() => (Mode::Held, least),
                own if own >= most - AT_LIMIT * most.abs() => (Mode::Held, most),
                own if row.gain > 0.0 && row.terms.len() == 1 => (Mode::Folded, own),
                own => (Mode::Member, own),
            };
        }
        rows.stops.iter_mut().for_each(|stop| stop.is_member = [stop.impulses[0] > 0.0, stop.impulses[1] > 0.0]);
        for patch in &mut rows.patches {
            patch.is_member = patch.is_loaded();
            if !patch.is_member {
                patch.rows_mut().iter_mut().for_each(|row| row.impulse = 0.0);
            }
        }
        Self { start, inverse_pivots: zeros, known: zeros, has_doubt: false, is_factored: false }
    }

    /// Finds the speeds and the members' impulses, for the `impulses` of all other forces. Returns the greatest speed at which a
    /// rigid row gave way, or nothing if it finds no answer.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(
        &mut self,
        context: Context<'_, S>,
        rows: &mut Rows,
        impulses: &[Four; BLOCKS],
    ) -> Option<f64> {
        let mut newcomers = arrayvec::ArrayVec::<Source, MAX_ROWS>::new();
        // Each turn but the last adds a member, so there is an end to them.
        loop {
            if !std::mem::replace(&mut self.is_factored, true) {
                self.factor(context, rows, &mut newcomers)?;
            }
            for &source in &newcomers {
                self.enlist(context, rows, source)?;
            }
            newcomers.clear();
            self.solve_members(context, rows, impulses)?;
            self.find_mistakes(context, rows, &mut newcomers)?;
            if newcomers.is_empty() {
                return Some(finish(rows));
            }
        }
    }

    /// Lists all the members as newcomers.
    #[inline(always)]
    fn factor<S: Simd>(&mut self, context: Context<'_, S>, rows: &mut Rows, newcomers: &mut Newcomers) -> Option<()> {
        (self.inverse_pivots, self.known, self.has_doubt) = ([[0.0; 4]; BLOCKS], [[0.0; 4]; BLOCKS], false);
        let (diagonal, known) = (self.inverse_pivots.as_flattened_mut(), self.known.as_flattened_mut());
        newcomers.clear();
        for (index, (row, mode)) in rows.forest.rows.iter().zip(&rows.modes).enumerate() {
            self.has_doubt |= row.limits != Row::BILATERAL;
            match mode {
                Mode::Folded => {
                    let (node, weight) = rows.forest.terms[row.terms.start];
                    diagonal[node - 1] += row.gain * weight * weight;
                    known[node - 1] -= row.gain * weight * (weight * self.start.as_flattened()[node - 1] + row.bias);
                }
                Mode::Held => {
                    rows.forest.terms[row.terms.clone()]
                        .iter()
                        .for_each(|&(node, weight)| known[node - 1] += weight * row.impulse);
                }
                Mode::Member => newcomers.try_push(Source::Law(index)).ok()?,
            }
        }
        for (index, stop) in rows.stops.iter().enumerate().filter(|(_, stop)| stop.is_member != [false; 2]) {
            (0..2)
                .filter(|&side| stop.is_member[side])
                .try_for_each(|side| newcomers.try_push(Source::Stop(index, side)))
                .ok()?;
        }
        for (index, _) in rows.patches.iter().enumerate().filter(|(_, patch)| patch.is_member) {
            newcomers.try_push(Source::Patch(index, 0)).ok()?;
        }
        rows.mass.factor(context.simd, context.tree, MIN_NODE_PIVOT, &mut self.inverse_pivots);
        rows.members.clear();
        rows.columns.clear();
        rows.impulses.rows.clear();
        Some(())
    }

    /// Makes a member of a row, or of all those of a patch.
    #[inline(always)]
    fn enlist<S: Simd>(&self, context: Context<'_, S>, rows: &mut Rows, source: Source) -> Option<()> {
        let (simd, first) = (context.simd, rows.members.len());
        let count = if let Source::Patch(patch, _) = source { rows.patches[patch].row_count } else { 1 };
        (first + count <= MAX_ROWS).then_some(())?;
        for number in 0..count {
            let mut column = [[0.0; 4]; BLOCKS];
            let jacobian = column.as_flattened_mut();
            let (source, limit, lever, gain, impulse) = match source {
                Source::Law(index) => {
                    let row = &rows.forest.rows[index];
                    rows.forest.terms[row.terms.clone()]
                        .iter()
                        .for_each(|&(node, weight)| jacobian[node - 1] += weight);
                    (source, Limit::Range(row.limits), row.lever, row.gain, row.impulse)
                }
                Source::Stop(index, side) => {
                    let stop = &rows.stops[index];
                    jacobian[stop.degree] = Stop::SIGNS[side];
                    (source, Limit::Range(Row::UNILATERAL), stop.lever, 0.0, stop.impulses[side])
                }
                Source::Patch(index, _) => {
                    let patch = &rows.patches[index];
                    patch.add_jacobian(simd, &rows.placed, number, jacobian);
                    let limit = match number.checked_sub(patch.point_count) {
                        None => Limit::Range(if patch.rows()[number].is_on { Row::UNILATERAL } else { Row::OFF }),
                        Some(part) if part % 2 == 0 => {
                            Limit::Disc(patch.friction[part / 2], [first, first + patch.point_count])
                        }
                        Some(_) => Limit::Shared,
                    };
                    (Source::Patch(index, number), limit, 1.0, 0.0, patch.rows()[number].impulse)
                }
            };
            let [memory, gain] = if gain > 0.0 { [0.0, gain] } else { memory_and_gain(context.penalty, lever, 0.0) };
            let (place, compliance) = (first + number, 1.0 / gain);
            rows.members.push(Member {
                source,
                start_speed: dot_of_lists(simd, &column, &self.start),
                memory: memory * compliance,
            });
            rows.impulses.rows.push(ImpulseRow { limit, lever, impulse, free_speed: 0.0, is_free: false });
            rows.mass.reduce(simd, &mut column);
            let response = self.response(simd, &column);
            for (other, own) in rows.columns.as_chunks::<BLOCKS>().0.iter().enumerate() {
                rows.impulses.set_entry(place, other, dot_of_lists(simd, own, &response));
            }
            rows.impulses.set_entry(place, place, dot_of_lists(simd, &column, &response) + compliance);
            rows.columns.extend_from_slice(&column);
        }
        Some(())
    }

    /// Multiplies by the inverse of D.
    #[inline(always)]
    fn response<S: Simd>(&self, simd: S, impulses: &[Four; BLOCKS]) -> [Four; BLOCKS] {
        let mut speeds = *impulses;
        for (speed, inverse) in speeds.iter_mut().zip(&self.inverse_pivots) {
            *speed = (Quad::load(simd, speed) * Quad::load(simd, inverse)).store();
        }
        speeds
    }

    #[inline(always)]
    fn solve_members<S: Simd>(
        &self,
        context: Context<'_, S>,
        rows: &mut Rows,
        impulses: &[Four; BLOCKS],
    ) -> Option<()> {
        let (simd, mut total) = (context.simd, self.known);
        add_multiple(simd, &mut total, impulses, 1.0);
        rows.mass.reduce(simd, &mut total);
        if !rows.members.is_empty() {
            let (free, columns) = (self.response(simd, &total), rows.columns.as_chunks::<BLOCKS>().0);
            for ((member, column), row) in rows.members.iter().zip(columns).zip(&mut rows.impulses.rows) {
                let (offset, last) = match member.source {
                    Source::Law(index) => (rows.forest.rows[index].bias, rows.forest.rows[index].impulse),
                    Source::Stop(index, side) => (rows.stops[index].speeds[side], rows.stops[index].impulses[side]),
                    Source::Patch(index, row) => {
                        (rows.patches[index].offset(simd, row), rows.patches[index].rows()[row].impulse)
                    }
                };
                row.free_speed = member.start_speed + offset + dot_of_lists(simd, column, &free) - member.memory * last;
            }
            rows.impulses.solve(context.level, context.tolerance).then_some(())?;
            for (column, row) in columns.iter().zip(&rows.impulses.rows) {
                add_multiple(simd, &mut total, column, row.impulse);
            }
        }
        let mut speeds = self.response(simd, &total);
        rows.mass.expand(simd, &mut speeds);
        add_multiple(simd, &mut speeds, &self.start, 1.0);
        let own = &mut rows.forest.speeds[1..];
        own.copy_from_slice(&speeds.as_flattened()[..own.len()]);
        Some(())
    }

    /// Lists the rows that were wrongly held or folded.
    #[inline(always)]
    fn find_mistakes<S: Simd>(
        &mut self,
        context: Context<'_, S>,
        rows: &mut Rows,
        newcomers: &mut Newcomers,
    ) -> Option<()> {
        let (forest, speeds) = (&rows.forest, &rows.forest.speeds[1..]);
        for (index, (row, mode)) in forest.rows.iter().zip(&mut rows.modes).enumerate().take_while(|_| self.has_doubt) {
            if is_wrong(forest, row, *mode, context.tolerance) {
                // Its impulse is in what the factor took to be known.
                self.is_factored &= *mode == Mode::Held && row.impulse == 0.0;
                *mode = Mode::Member;
                newcomers.try_push(Source::Law(index)).ok()?;
            }
        }
        for (index, stop) in rows.stops.iter_mut().enumerate() {
            let speed = speeds[stop.degree];
            for (side, beyond) in [-speed - stop.speeds[0], speed - stop.speeds[1]].into_iter().enumerate() {
                if beyond > 0.0 && !std::mem::replace(&mut stop.is_member[side], true) {
                    newcomers.try_push(Source::Stop(index, side)).ok()?;
                }
            }
        }
        for (index, patch) in rows.patches.iter_mut().enumerate() {
            patch.follow(context.simd, &rows.placed, speeds);
            if !patch.is_member && patch.is_closing(context.simd) {
                patch.is_member = true;
                newcomers.try_push(Source::Patch(index, 0)).ok()?;
            }
        }
        Some(())
    }

    /// After the last solve, writes the impulses of the rows that were folded.
    #[inline(always)]
    pub(super) fn end(self, Rows { forest, modes, .. }: &mut Rows) {
        for (row, _) in forest.rows.iter_mut().zip(modes).filter(|(_, mode)| **mode == Mode::Folded) {
            let (node, weight) = forest.terms[row.terms.start];
            row.impulse = min(max(-row.gain * (weight * forest.speeds[node] + row.bias), row.limits[0]), row.limits[1]);
        }
    }
}

type Newcomers = arrayvec::ArrayVec<Source, MAX_ROWS>;

/// Whether a folded row has passed a limit, or a held one would leave its own.
#[inline(always)]
fn is_wrong(forest: &Forest, row: &NodeRow, mode: Mode, tolerance: f64) -> bool {
    let [least, most] = row.limits;
    match mode {
        Mode::Folded => {
            let (node, weight) = forest.terms[row.terms.start];
            let impulse = -row.gain * (weight * forest.speeds[node] + row.bias);
            impulse < least || impulse > most
        }
        Mode::Held if least < most => {
            let giving = if row.gain > 0.0 { row.impulse / row.gain } else { 0.0 };
            let speed = (forest.row_speed(row, &forest.speeds) + row.bias + giving) * row.lever;
            (if row.impulse == least { -speed } else { speed }) > tolerance
        }
        _ => false,
    }
}

/// Writes the members' impulses. Returns the greatest speed at which a rigid one gave way.
#[inline(always)]
fn finish(rows: &mut Rows) -> f64 {
    let mut yielded = 0.0;
    for (member, row) in rows.members.iter().zip(&rows.impulses.rows) {
        let slot = match member.source {
            Source::Law(index) => &mut rows.forest.rows[index].impulse,
            Source::Stop(index, side) => &mut rows.stops[index].impulses[side],
            Source::Patch(index, row) => &mut rows.patches[index].rows_mut()[row].impulse,
        };
        let change = (row.impulse - std::mem::replace(slot, row.impulse)).abs();
        yielded = max(if row.is_free { change * member.memory * row.lever } else { 0.0 }, yielded);
    }
    yielded
}
