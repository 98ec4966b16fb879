//! All the trees of a system, as its substeps see them.

use super::energy::work;
use super::forest::Forest;
use super::{DirectTree, TreeResult};
use crate::articulation::Articulation;
use crate::direct::body::Pose;
use crate::direct::newton::Problem;
use crate::direct::spatial::{Vector3, add_scaled, max, min};
use crate::inputs::Inputs;
use crate::mass::Mass;

/// Where a kick is in its step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum KickPlace {
    First,
    Middle,
    /// No move follows it.
    #[default]
    Last,
}

/// An articulation's mass, the thickness of its thinnest link, and the reach of its largest.
pub(super) fn extent(own: &Articulation, masses: &[Mass]) -> [f64; 3] {
    let mass = own.tree.nodes()[1..].iter().map(|node| node.armature / (node.lever * node.lever)).sum();
    own.moving_links().fold([mass, f64::MAX, 0.0], |[mass, size, reach], (link, _)| {
        let motion = own.judged_mass(link, masses).motion;
        [
            mass + own.tree.description().links[link].inertia.mass(),
            min(motion.size.into(), size),
            max(motion.reach.into(), reach),
        ]
    })
}

#[derive(Debug, Default)]
pub(crate) struct Trees {
    /// Those past `count` are spare, and keep their memory.
    all: Vec<DirectTree>,
    count: usize,
    gravity: Vector3,
    h: f64,
    /// Of the present kick, or of the last.
    kick: f64,
    place: KickPlace,
}

impl Trees {
    pub(crate) fn match_capacity(&mut self, other: &mut Self) {
        let count = self.all.len().max(other.all.len());
        [&mut self.all, &mut other.all].into_iter().for_each(|all| all.resize_with(count, DirectTree::default));
        for (own, other) in self.all.iter_mut().zip(&mut other.all) {
            own.match_capacity(other);
            [own, other].into_iter().for_each(|tree| tree.dynamics.reserve(tree.start.capacity()));
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    fn each(&mut self) -> impl Iterator<Item = &mut DirectTree> {
        self.all[..self.count].iter_mut()
    }

    /// Returns their mass, the thickness of the thinnest link, and the reach of the largest.
    pub(crate) fn load(&mut self, inputs: &Inputs<'_>, indices: &[u32], forest: &mut Forest) -> [f64; 3] {
        self.all.resize_with(self.all.len().max(indices.len()), DirectTree::default);
        (self.count, self.place) = (indices.len(), KickPlace::Last);
        (self.gravity, self.h) = (inputs.step.settings.gravity.cast(), inputs.step.h.into());
        let [mut mass, mut size, mut reach] = [0.0, f64::MAX, 0.0];
        for (tree, &index) in self.all.iter_mut().zip(indices) {
            tree.load_state(inputs, &inputs.articulations[index], forest, true);
            tree.place(forest);
            let own = extent(&inputs.articulations[index], inputs.masses);
            (mass, size, reach) = (mass + own[0], min(own[1], size), max(own[2], reach));
        }
        [mass, size, reach]
    }

    /// Makes a link of the tree with this index in the system a body of the problem, for one edge.
    pub(crate) fn attach(&self, inputs: &Inputs<'_>, link: (usize, usize), problem: &mut Problem) -> Option<Pose> {
        self.all[link.0].attach(inputs, link, problem.velocities.len(), &mut problem.forest)
    }

    /// Sets the forces and the rows for a kick, which is followed by a move unless it is the last.
    pub(crate) fn begin_kick(&mut self, problem: &mut Problem, kick: f64, is_last: bool) {
        let place = match self.place {
            _ if is_last => KickPlace::Last,
            KickPlace::Last => KickPlace::First,
            _ => KickPlace::Middle,
        };
        (self.kick, self.place) = (kick, place);
        let (forest, gravity, lead, h) = (&mut problem.forest, self.gravity, self.lead(), self.h);
        forest.momenta.fill(0.0);
        for tree in self.each() {
            let speeds = &forest.speeds[tree.nodes()];
            tree.start.copy_from_slice(speeds);
            for ((predicted, speed), rate) in tree.predicted.iter_mut().zip(speeds).zip(&tree.rates) {
                *predicted = speed + rate * lead;
            }
            tree.bias.fill(0.0);
            tree.update_bias(forest, gravity, kick);
            tree.set_laws(forest, (kick, place), h);
        }
        self.update_chords(problem);
        problem.is_factored = false;
    }

    /// After a solve, works out the bias again for any tree whose speeds were poorly predicted. Says whether there was one.
    pub(crate) fn predict_again(&mut self, problem: &mut Problem) -> bool {
        let (share, h, gravity, kick, mut any) = (self.lead() / self.kick, self.h, self.gravity, self.kick, false);
        for tree in self.each() {
            let middle =
                tree.start.iter().zip(&problem.forest.speeds[tree.nodes()]).map(|(old, now)| old + (now - old) * share);
            if middle
                .clone()
                .zip(&tree.predicted)
                .any(|(own, predicted)| (own - predicted).abs() * h > tree.max_misprediction)
            {
                tree.predicted.iter_mut().zip(middle).for_each(|(predicted, own)| *predicted = own);
                tree.update_bias(&mut problem.forest, gravity, kick);
                any = true;
            }
        }
        if any {
            self.update_chords(problem);
        }
        any
    }

    /// The time into the kick whose speeds the bias goes by. The first of a step starts at those, and the last ends at them.
    fn lead(&self) -> f64 {
        if self.place == KickPlace::First { 0.0 } else { 0.5 * self.h }
    }

    fn update_chords(&self, problem: &mut Problem) {
        let flight = if self.place == KickPlace::Last { 0.0 } else { self.h };
        for own in &mut problem.forest.attachments {
            let DirectTree { parts: Some((tree, _)), dynamics, .. } = &self.all[own.link.0] else { continue };
            own.chord = (dynamics.link_drift(tree, own.link.1, dynamics.origin() + own.arm) * (0.5 * flight)).into();
        }
        problem.forest.write_velocities(&mut problem.velocities);
        problem.forest.is_unsolved = true;
    }

    /// Moves the joints at the forest's speeds for a time, and the attachments with them.
    pub(crate) fn advance(&mut self, problem: &mut Problem, poses: &mut [Pose], time: f64) {
        self.each().for_each(|tree| tree.advance(&mut problem.forest, time));
        for own in &mut problem.forest.attachments {
            let DirectTree { parts: Some((tree, links)), dynamics, .. } = &self.all[own.link.0] else { continue };
            let pose = dynamics.pose_in(tree.mounts()[own.link.1].frame, &links[own.link.1].centre);
            poses[own.place] = Pose { position: pose.translation.vector, rotation: pose.rotation };
            (own.arm, own.chord) = (pose.translation.vector - dynamics.origin(), [0.0; 6]);
        }
        problem.is_factored = false;
    }

    /// See [`DirectTree::begin_relaxing`].
    pub(crate) fn begin_relaxing(&mut self, forest: &mut Forest, holds_springs: bool) {
        self.each().for_each(|tree| tree.begin_relaxing(forest, holds_springs));
    }

    /// The farthest that a limit is passed or a lock is off, in its own units.
    pub(crate) fn worst_gap(&mut self) -> f64 {
        self.each().fold(0.0, |worst, tree| max(tree.worst_gap(), worst))
    }

    /// Sets the forest for a displacement that takes out a `fraction` of each such gap.
    pub(crate) fn begin_correction(&mut self, forest: &mut Forest, fraction: f64) {
        self.each().for_each(|tree| tree.begin_correction(forest, fraction));
        forest.speeds.fill(0.0);
        forest.momenta.fill(0.0);
    }

    /// Moves the joints by `scale` times a correction's shifts. The [energy](super::energy) that this gives them, at their true
    /// `speeds`, counts as supplied.
    pub(crate) fn shift(&mut self, problem: &mut Problem, poses: &mut [Pose], scale: f64, speeds: &[f64]) {
        let before = self.energy(&mut problem.forest, speeds);
        self.advance(problem, poses, scale);
        // Only the sum over an island's trees is judged.
        self.all[0].supplied += self.energy(&mut problem.forest, speeds) - before;
    }

    /// Kinetic and potential together.
    fn energy(&self, forest: &mut Forest, speeds: &[f64]) -> f64 {
        let falls = self.all[..self.count].iter().flat_map(|tree| {
            let links = forest.nodes[tree.nodes()].iter().map(|node| &node.inertia);
            links.map(|own| own.mass() * self.gravity.dot(&(tree.dynamics.origin() + own.centre())))
        });
        -falls.sum::<f64>() + 0.5 * forest.twice_energy(speeds)
    }

    /// After a correction, gives the rows their laws again.
    pub(crate) fn restore_laws(&mut self, forest: &mut Forest) {
        let (kick, h) = ((self.kick, self.place), self.h);
        self.each().for_each(|tree| tree.set_laws(forest, kick, h));
    }

    /// After a kick's solve, twice the energy that they began it with and twice the work that forces do on the way.
    pub(crate) fn twice_available_energy(&mut self, forest: &mut Forest, scratch: &mut Vec<f64>) -> f64 {
        let (kick, mut work) = (self.kick, 0.0);
        scratch.clone_from(&forest.speeds);
        for tree in self.each() {
            scratch[tree.nodes()].copy_from_slice(&tree.start);
            let against = tree.bias.iter().zip(&forest.speeds[tree.nodes()]).map(|(bias, speed)| bias * speed);
            work += tree.spring_work(forest) - kick * against.sum::<f64>();
        }
        forest.twice_energy(scratch) + 2.0 * work
    }

    /// Adds a kick's impulses to the totals. See [`DirectTree::supply`] for `may_return`.
    pub(crate) fn end_kick(&mut self, problem: &mut Problem, may_return: bool) {
        let (kick, Problem { forest, edges, rows, .. }) = (self.kick, problem);
        for tree in self.each() {
            tree.add_to_totals(forest);
            let speeds = &forest.speeds[tree.nodes()];
            let (impulses, start) = (&forest.momenta[tree.nodes()], std::mem::take(&mut tree.start));
            tree.supply(work(impulses, [&start, speeds]), [&start, speeds], kick, may_return);
            tree.start = start;
            tree.rates
                .iter_mut()
                .zip(&tree.start)
                .zip(speeds)
                .for_each(|((rate, old), now)| *rate = (now - old) / kick);
            tree.pushed.iter_mut().for_each(|own| add_scaled(&mut own.total, &own.wrench, kick));
        }
        for (edge, end) in edges.iter().flat_map(|edge| [(edge, 0), (edge, 1)]) {
            let Some(own) = forest.attachment_mut(edge.bodies[end]) else { continue };
            rows[edge.rows.clone()].iter().for_each(|row| add_scaled(&mut own.total, &row.jacobian[end], row.impulse));
        }
    }

    pub(crate) fn store(&mut self, inputs: &Inputs<'_>, indices: &[u32], forest: &Forest, results: &mut [TreeResult]) {
        for (own, ((tree, &index), result)) in self.each().zip(indices).zip(results).enumerate() {
            tree.store(inputs, own, &inputs.articulations[index], forest, result);
            tree.measure_tension(inputs, &inputs.articulations[index], result);
        }
    }
}
