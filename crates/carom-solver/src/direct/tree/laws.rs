//! The rows that act on a tree's own coordinates: drives, actuators, springs, dampers, friction and limits.

use carom_articulation::{LinkJointKind, Passive, Tree};

use super::DirectTree;
use super::forest::{Forest, NodeRow};
use super::stepping::KickPlace;
use crate::articulation::{Articulation, WARM_FORCES};
use crate::direct::row::Row;
use crate::direct::spatial::{Vector3, max, min};
use crate::tuning::{COORDINATE_SLOP, PRESLIDING};

/// A force of `force` + `stiffness` × (`position` − x) + `damping` × (`velocity` − v), held within `range`.
#[derive(Clone, Copy, Debug, Default)]
struct Spring {
    stiffness: f64,
    damping: f64,
    position: f64,
    velocity: f64,
    force: f64,
    range: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// With the two numbers of [`weights`].
    Spring(Spring, [f64; 2]),
    Friction(f64),
    /// The row's position may not fall below this.
    Limit(f64),
    Lock(f64),
}

/// How a row's position is read.
#[derive(Clone, Copy, Debug)]
enum Reading {
    /// The weighted sum of the positions of hinges and slides.
    Sum,
    /// One part of the way that a ball or a free joint has come, from its drive's target or else from its rest.
    Part { joint: usize, part: usize, is_from_target: bool },
    /// Minus the angle through which a ball joint has turned.
    Angle { joint: usize },
}

/// What is kept beside a row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Law {
    kind: Kind,
    reading: Reading,
    /// Its index in the warm start, and the force that it had there.
    warm: usize,
    last_force: f64,
    /// Whether it is a drive or an actuator.
    is_effort: bool,
    position: f64,
    total: f64,
}

/// Where in a kick a spring's force is taken, for a substep `h` and a coordinate with this inverse inertia.
///
/// The damper's speed is θ v⁺ + (1 − θ) v⁻, and the spring's position is x + φ h v⁺ + h (v⁺ − v⁻) / 4. With θ = ½ and φ = 0 that
/// is the trapezoidal rule: of second order and always stable, but it rings when it is stiff. So both rise with the stiffness,
/// toward the backward Euler rule, by an amount that vanishes with h. Returns θ − ½, which is also a part of φ, and
/// the rest of φ.
fn weights(Spring { stiffness, damping, .. }: &Spring, response: f64, h: f64) -> [f64; 2] {
    let (viscous, elastic) = (h * damping * response, h * h * stiffness * response);
    let late = viscous / (12.0 + 2.0 * viscous);
    [late, 0.5 * elastic / (4.0 * (1.0 + viscous) + elastic)]
}

/// Adds the rows of one tree.
struct Loader<'a> {
    forest: &'a mut Forest,
    laws: &'a mut Vec<Law>,
    constant_forces: &'a mut [f64],
    warm_start: &'a [f64],
    first_node: usize,
    h: f64,
}

impl Loader<'_> {
    #[inline]
    fn add(
        &mut self,
        terms: &[(usize, f64)],
        sign: f64,
        (mut kind, reading, warm): (Kind, Reading, usize),
    ) -> &mut Law {
        let (start, mut response, mut lever) = (self.forest.terms.len(), 0.0, f64::MAX);
        for &(degree, weight) in terms {
            let node = &self.forest.nodes[self.first_node + degree];
            response += weight * weight / node.typical_inertia;
            lever = min(node.lever / (weight.abs() + f64::MIN_POSITIVE), lever);
            self.forest.terms.push((self.first_node + degree, sign * weight));
        }
        if let Kind::Spring(spring, own) = &mut kind {
            *own = weights(spring, response, self.h);
        }
        let (last_force, impulse) = (self.warm_start[warm], self.warm_start[warm] * self.h);
        let lever = if response > 0.0 { lever } else { 1.0 };
        self.forest.rows.push(NodeRow { terms: start..self.forest.terms.len(), impulse, lever, ..NodeRow::default() });
        self.laws.push_mut(Law { kind, reading, warm, last_force, is_effort: false, position: 0.0, total: 0.0 })
    }

    #[inline]
    fn add_effort(&mut self, terms: &[(usize, f64)], spring: Spring, reading: Reading, warm: usize) {
        if spring.stiffness + spring.damping > 0.0 {
            self.add(terms, 1.0, (Kind::Spring(spring, [0.0; 2]), reading, warm)).is_effort = true;
        } else {
            let force = min(max(spring.force, spring.range[0]), spring.range[1]);
            terms.iter().for_each(|&(degree, weight)| self.constant_forces[degree] += weight * force);
        }
    }

    /// `coordinate` is the degree of freedom, or the tendon counted on from those.
    #[inline]
    fn add_passive(
        &mut self,
        terms: &[(usize, f64)],
        passive: &Passive,
        reading: Reading,
        coordinate: usize,
        has_limit_rows: bool,
    ) {
        let (&Passive { limits: [lower, upper], stiffness, damping, friction, .. }, warm) =
            (passive, WARM_FORCES * coordinate);
        let is_sum = matches!(reading, Reading::Sum);
        if stiffness + damping > 0.0 {
            let position = if is_sum { passive.rest } else { 0.0 };
            let spring = Spring { stiffness, damping, position, range: Row::BILATERAL, ..Spring::default() };
            self.add(terms, 1.0, (Kind::Spring(spring, [0.0; 2]), reading, warm + 3));
        }
        if friction > 0.0 {
            self.add(terms, 1.0, (Kind::Friction(friction), reading, warm));
        }
        if is_sum && lower == upper {
            self.add(terms, 1.0, (Kind::Lock(lower), reading, warm + 1));
        } else if is_sum && has_limit_rows {
            for (sign, limit, warm) in [(1.0, lower, warm + 1), (-1.0, -upper, warm + 2)] {
                if limit.is_finite() {
                    self.add(terms, sign, (Kind::Limit(limit), reading, warm));
                }
            }
        }
    }
}

impl DirectTree {
    pub(super) fn load_laws(
        &mut self,
        Articulation { tree, state, command, .. }: &Articulation,
        forest: &mut Forest,
        h: f64,
        has_limit_rows: bool,
    ) {
        self.laws.clear();
        self.first_row = forest.rows.len();
        let Self { laws, constant_forces, first_node, .. } = self;
        let mut loader =
            Loader { forest, laws, constant_forces, warm_start: &state.warm_start, first_node: *first_node, h };
        for (joint, info) in tree.joints().iter().enumerate() {
            let (passive, is_scalar) = (&tree.joint(joint).passive, info.velocities().len() == 1);
            for (part, degree) in info.velocities().enumerate() {
                let reading = |is_from_target| {
                    if is_scalar { Reading::Sum } else { Reading::Part { joint, part, is_from_target } }
                };
                let drive = Spring {
                    stiffness: command.stiffness[degree],
                    damping: command.damping[degree],
                    position: if is_scalar { command.position_targets[info.positions().start] } else { 0.0 },
                    velocity: command.velocity_targets[degree],
                    force: command.forces[degree],
                    range: [-command.max_forces[degree], command.max_forces[degree]],
                };
                loader.add_effort(&[(degree, 1.0)], drive, reading(true), WARM_FORCES * degree + 4);
                loader.add_passive(&[(degree, 1.0)], passive, reading(false), degree, has_limit_rows);
            }
            if info.kind() == LinkJointKind::Ball && passive.limits[1] < std::f64::consts::PI {
                let (first, limit) = (info.velocities().start, Kind::Limit(-passive.limits[1]));
                loader.add(
                    &[0, 1, 2].map(|part| (first + part, 1.0)),
                    1.0,
                    (limit, Reading::Angle { joint }, WARM_FORCES * first + 1),
                );
            }
        }
        for (index, (tendon, terms)) in tree.description().tendons.iter().zip(tree.tendon_terms()).enumerate() {
            loader.add_passive(terms, &tendon.passive, Reading::Sum, tree.velocity_count() + index, true);
        }
        let first_warm = WARM_FORCES * (tree.velocity_count() + tree.tendon_terms().len());
        for (((own, terms), &control), warm) in
            tree.description().actuators.iter().zip(tree.actuator_terms()).zip(&command.controls).zip(first_warm..)
        {
            let most =
                terms.iter().fold(f64::MAX, |most, &(degree, gear)| min(command.max_forces[degree] / gear.abs(), most));
            let spring = Spring {
                stiffness: -own.bias[1],
                damping: -own.bias[2],
                force: own.gain * min(max(control, own.control_range[0]), own.control_range[1]) + own.bias[0],
                range: own.force_range.map(|force| min(max(force, -most), most)),
                ..Spring::default()
            };
            loader.add_effort(terms, spring, Reading::Sum, warm);
        }
    }

    /// Reads each row's position, after the tree has moved.
    pub(super) fn read_positions(&mut self, tree: &Tree, forest: &mut Forest) {
        for (law, row) in self.laws.iter_mut().zip(&forest.rows[self.first_row..]) {
            let terms = &mut forest.terms[row.terms.clone()];
            law.position = match law.reading {
                Reading::Sum => terms
                    .iter()
                    .map(|&(node, weight)| weight * self.positions[self.places[node - self.first_node]])
                    .sum(),
                Reading::Part { joint, part, is_from_target } => {
                    let from = if is_from_target { &self.position_targets } else { tree.rest_positions() };
                    tree.joint_difference(joint, from, &self.positions)[part]
                }
                Reading::Angle { joint } => {
                    let turn = tree.joint_difference(joint, tree.rest_positions(), &self.positions);
                    let angle = Vector3::from_column_slice(&turn[..3]).norm();
                    terms.iter_mut().zip(turn).for_each(|(term, part)| term.1 = -part / (angle + f64::MIN_POSITIVE));
                    -angle
                }
            };
        }
    }

    /// Sets the rows for a kick of this length, after which the tree moves for `h`. A limit's gap may close in that time.
    pub(super) fn set_laws(&self, forest: &mut Forest, (kick, place): (f64, KickPlace), h: f64) {
        for (index, law) in (self.first_row..).zip(&self.laws) {
            let (limits, bias, gain) = match law.kind {
                Kind::Spring(Spring { stiffness, damping, position, velocity, force, range }, [late, stiff]) => {
                    // A damper's impulse over a step must be its damping times the way that it went, though the speed jumps with
                    // each new target. So the kicks at the ends lean on the speeds of the moves beside them.
                    let [theta, phi] = match place {
                        KickPlace::First => [1.0, late + stiff],
                        KickPlace::Middle => [0.5 + late, late + stiff],
                        KickPlace::Last => [2.0 * late, stiff],
                    };
                    let speed = forest.row_speed(&forest.rows[index], &forest.speeds);
                    let (lag, inertia) = (h * phi * stiffness, 0.25 * h * h * stiffness);
                    let at_rest = force + stiffness * (position - law.position) + (lag + damping) * velocity
                        - damping * (1.0 - theta) * speed;
                    // The other kicks take their forces late, and so pass over the change from the last step to this one.
                    let skipped = if place == KickPlace::First && kick < h { late * h } else { 0.0 };
                    let gain = (kick + skipped) * (lag + damping * theta) + inertia + f64::MIN_POSITIVE;
                    let impulse = (kick + skipped) * at_rest - skipped * law.last_force + inertia * speed;
                    (range.map(|force| force * kick), -impulse / gain, gain)
                }
                Kind::Friction(force) => {
                    let gain = force * h * h / PRESLIDING + f64::MIN_POSITIVE;
                    ([-force * kick, force * kick], -forest.rows[index].impulse / gain, gain)
                }
                Kind::Limit(limit) => (Row::UNILATERAL, max(law.position - limit, 0.0) / h, 0.0),
                Kind::Lock(_) => (Row::BILATERAL, 0.0, 0.0),
            };
            let row = &mut forest.rows[index];
            (row.limits, row.bias, row.gain) = (limits, bias, gain);
        }
    }

    /// Sets the limits for taking out the speed that closed their gaps. With `holds_springs`, the springs' push is left as it is.
    pub(super) fn begin_relaxing(&self, forest: &mut Forest, holds_springs: bool) {
        for (law, row) in self.laws.iter().zip(&mut forest.rows[self.first_row..]) {
            match law.kind {
                Kind::Limit(limit) if row.impulse > 0.0 || law.position - limit < COORDINATE_SLOP => row.bias = 0.0,
                // One that is still on its way is not slowed ahead of the substep in which it arrives.
                Kind::Limit(_) => row.limits = Row::OFF,
                Kind::Spring(..) if holds_springs => row.limits = [row.impulse; 2],
                _ => {}
            }
        }
    }

    /// The farthest that a limit is passed or a lock is off, if that is more than rounding.
    pub(super) fn worst_gap(&self) -> f64 {
        let gaps = self.laws.iter().map(|law| match law.kind {
            Kind::Limit(limit) => limit - law.position,
            Kind::Lock(value) => (value - law.position).abs(),
            _ => 0.0,
        });
        gaps.filter(|&gap| gap > COORDINATE_SLOP).fold(0.0, max)
    }

    /// Sets the rows for a displacement that takes out a `fraction` of each such gap.
    pub(super) fn begin_correction(&self, forest: &mut Forest, fraction: f64) {
        for (law, row) in self.laws.iter().zip(&mut forest.rows[self.first_row..]) {
            (row.impulse, row.gain) = (0.0, 0.0);
            (row.limits, row.bias) = match law.kind {
                Kind::Limit(limit) => (Row::UNILATERAL, max(law.position - limit, (law.position - limit) * fraction)),
                Kind::Lock(value) => (Row::BILATERAL, (law.position - value) * fraction),
                _ => (Row::OFF, 0.0),
            };
        }
    }

    /// The work that the springs' impulses do at the present speeds.
    pub(super) fn spring_work(&self, forest: &Forest) -> f64 {
        let springs = forest.rows[self.first_row..][..self.laws.len()].iter().filter(|row| row.gain > 0.0);
        springs.map(|row| row.impulse * forest.row_speed(row, &forest.speeds)).sum()
    }

    pub(super) fn add_to_totals(&mut self, forest: &Forest) {
        self.laws.iter_mut().zip(&forest.rows[self.first_row..]).for_each(|(law, row)| law.total += row.impulse);
    }

    /// Writes the mean efforts of a step, and the forces of its last substep.
    pub(super) fn store_laws(
        &self,
        forest: &Forest,
        [duration, h]: [f64; 2],
        efforts: &mut [f64],
        warm_start: &mut [f64],
    ) {
        efforts.copy_from_slice(&self.constant_forces);
        warm_start.fill(0.0);
        for (law, row) in self.laws.iter().zip(&forest.rows[self.first_row..]) {
            warm_start[law.warm] = row.impulse / h;
            for &(node, weight) in forest.terms[row.terms.clone()].iter().filter(|_| law.is_effort) {
                efforts[node - self.first_node] += weight * law.total / duration;
            }
        }
    }
}
