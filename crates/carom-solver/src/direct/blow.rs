//! One blow between two bodies that joints or resting contacts hold, solved together with all that holds them.
//!
//! The impulse of a blow is too brief for any force to matter. So a joint or a contact takes just what keeps it as it was,
//! and passes that on to its other body.

use arrayvec::ArrayVec;
use carom_core::manifold::MAX_POINTS;
use carom_core::{Placement, Velocity};
use carom_math::{Real, Vec3};

use super::body::{Body, Pose, spatial};
use super::gauss_seidel::GaussSeidel;
use super::joint::{DirectJoint, JointEnds, JointRow};
use super::newton::Problem;
use super::row::{Edge, Row};
use super::spatial::{Vector3, add_scaled, angular, difference, dot, linear, max, min, tangents};
use super::spatial::{single, single_vector};
use crate::joint::Joint;
use crate::mass::{Force, Mass};
use crate::settings::Settings;
use crate::step::Step;
use crate::tuning::{
    BLOW_ROUNDS, CROWDED_BLOW_TOLERANCE, EVEN_MASS_RATIO, FRICTION_LIMIT_TOLERANCES, JUMBLE, MIN_PENALTY_RATIO,
    PENALTY_RATIO, SLOP, SPEED_TOLERANCES,
};

/// A body at the moment of a blow.
#[derive(Clone, Copy, Debug)]
pub struct BlowBody {
    /// The caller's index for it.
    pub index: u32,
    /// Where it is.
    pub placement: Placement,
    /// Before the blow, and then after it.
    pub velocity: Velocity,
    /// `None` if the blow cannot move it.
    pub mass: Option<Mass>,
}

/// Points at which two bodies touch at the moment of a blow.
#[derive(Clone, Debug, Default)]
pub struct BlowContact {
    /// The caller's indices for the bodies.
    pub bodies: [u32; 2],
    /// From the second to the first.
    pub normal: Vec3,
    /// In the world frame.
    pub points: ArrayVec<Vec3, MAX_POINTS>,
    /// The coefficient of friction.
    pub friction: Real,
    /// For the contact that strikes, its restitution. `None` for one that rests.
    pub restitution: Option<Real>,
    /// The result: the normal impulse on the first body, in N·s.
    pub normal_impulse: Real,
    /// The result: the impulse of friction on the first body.
    pub friction_impulse: Vec3,
    /// The result: the centre of pressure.
    pub centre: Vec3,
}

/// Solves blows. It keeps nothing from one to the next but its memory.
#[derive(Debug, Default)]
pub struct Blow {
    /// Every body that a contact or a joint names, once.
    pub bodies: Vec<BlowBody>,
    /// The contact that strikes, and those that rest.
    pub contacts: Vec<BlowContact>,
    /// The solver's indices of the joints. The solve gives each the impulses of its force and torque on its first body.
    pub joints: Vec<(u32, [Vec3; 2])>,
    /// Whether it is in a large island, where little can be seen of it.
    pub is_crowded: bool,
    problem: Problem,
    passes: GaussSeidel,
    poses: Vec<Pose>,
    direct_joints: Vec<DirectJoint>,
    joint_rows: Vec<JointRow>,
}

impl Blow {
    /// Says whether it found the impulses. Drives resist with what they could give in the `left` seconds of the step.
    pub(crate) fn solve<'a>(&mut self, settings: &Settings, left: Real, joint: impl Fn(u32) -> &'a Joint) -> bool {
        let mut settings = *settings;
        settings.substeps = 1;
        let step = Step::new(&settings, left, left);
        let size = self.load_bodies(&step);
        self.load_joints(&step, size, joint);
        let first_contact = self.problem.edges.len();
        (0..self.contacts.len()).for_each(|index| self.load_contact(index));

        // With a low penalty, a light body that is caught under a heavy one would give way and take much of the rebound.
        let is_even = self.has_even_masses();
        let (penalty_ratio, accuracy, rounds) = match is_even && (self.is_crowded || self.is_jumble(first_contact)) {
            true => (MIN_PENALTY_RATIO, CROWDED_BLOW_TOLERANCE, BLOW_ROUNDS[1]),
            false => (PENALTY_RATIO, SPEED_TOLERANCES[1], BLOW_ROUNDS[0]),
        };
        // Gauss–Seidel passes a blow through a light body to a heavy one, or along a lever, so slowly that it seems to have finished.
        let (is_easy, problem) = (is_even && (self.joints.is_empty() || self.is_crowded), &mut self.problem);
        problem.penalty = penalty_ratio * problem.inertias.iter().map(|inertia| inertia.mass).sum::<f64>();
        let speed = problem.inertias.iter().zip(&problem.free).map(|(inertia, free)| inertia.speed_squared(free));
        let tolerance = accuracy * (speed.fold(0.0, max).sqrt() + size);
        let friction = |edge: usize| self.contacts[edge - first_contact].friction.into();
        let is_solved = is_easy && self.passes.solve(problem, friction, [tolerance, accuracy]);
        if !is_solved && !self.refine(first_contact, rounds, tolerance) {
            return false;
        }
        self.limit_energy();
        self.store(first_contact);
        true
    }

    /// Whether many of its bodies already slip or knock on each other, so that no more can be seen of it than in a large island.
    fn is_jumble(&self, first_contact: usize) -> bool {
        let (Problem { inertias, edges, rows, .. }, (least, share)) = (&self.problem, JUMBLE);
        let speed = |edge: usize| {
            rows[edges[edge].rows.clone()]
                .iter()
                .fold(0.0, |most, row| max(row.speed(self.problem.ends(edge)).abs(), most))
        };
        let (striking, resting) = (speed(first_contact), first_contact + 1..edges.len());
        let between_free = resting.filter(|&edge| edges[edge].bodies.iter().all(|&end| end < inertias.len()));
        between_free.filter(|&edge| speed(edge) > share * striking).count() >= least
    }

    /// Whether no body that passes the blow on is much lighter than another. One that nothing holds passes nothing on.
    fn has_even_masses(&self) -> bool {
        let (Problem { inertias, edges, .. }, mut range) = (&self.problem, [f64::MAX, 0.0]);
        let striking = edges.len() - self.contacts.len();
        for (number, edge) in edges.iter().enumerate() {
            for mass in edge.bodies.iter().filter_map(|&end| Some(inertias.get(end)?.mass)) {
                range = [if number == striking { range[0] } else { min(mass, range[0]) }, max(mass, range[1])];
            }
        }
        range[1] <= EVEN_MASS_RATIO * range[0]
    }

    /// Goes on by Newton's method, and says whether that converged.
    fn refine(&mut self, first_contact: usize, rounds: &[f64], tolerance: f64) -> bool {
        let problem = &mut self.problem;
        let (budget, penalty, mut yielded) = (problem.analyse(), problem.penalty, 0.0);
        for (round, share) in rounds.iter().enumerate() {
            let mut is_settled = round > 1;
            for (contact, edge) in self.contacts.iter().zip(&problem.edges[first_contact..]) {
                let (points, cone) = problem.rows[edge.rows.clone()].split_at_mut(contact.points.len());
                let limit = f64::from(contact.friction) * points.iter().map(|row| row.impulse).sum::<f64>();
                let limit = if round < 2 || round + 2 < rounds.len() { limit } else { min(limit, cone[0].limits[1]) };
                is_settled &= (limit - cone[0].limits[1]).abs() <= FRICTION_LIMIT_TOLERANCES[0] * limit;
                cone[0].limits = [0.0, limit];
            }
            if is_settled && round + 1 < rounds.len() {
                continue;
            }
            problem.is_factored &= std::mem::replace(&mut problem.penalty, share * penalty) == share * penalty;
            // A start that is near enough in speed may be far off in the impulses that hold a heavy body.
            (problem.budget, problem.forest.is_unsolved) = (budget, true);
            let Some(speed) = problem.solve(tolerance) else { return false };
            yielded = speed;
        }
        // The rows gave way by as much as the soft rounds had left of their impulses. The factor still holds, so that is cheap to take up.
        (problem.budget, problem.forest.is_unsolved) = (budget, true);
        yielded <= tolerance || problem.solve(tolerance).is_some()
    }

    /// Returns the thickness of the thinnest body that can move.
    fn load_bodies(&mut self, step: &Step) -> f64 {
        self.bodies.sort_unstable_by_key(|body| (body.mass.is_none(), body.index));
        self.problem.clear(step.settings.simd);
        self.poses.clear();
        let mut size = f64::MAX;
        for body in &self.bodies {
            let (pose, velocity) = (Pose::from(&body.placement), spatial(&body.velocity));
            if let Some(mass) = &body.mass {
                let own = Body::new(step, &mass.damping(0.0, 0.0), &Force::default(), &velocity);
                self.problem.inertias.push(own.inertia(&pose.rotation, &velocity).0);
                self.problem.free.push(velocity);
                size = min(own.size, size);
            }
            self.problem.velocities.push(velocity);
            self.poses.push(pose);
        }
        size
    }

    fn places(&self, bodies: [u32; 2]) -> [usize; 2] {
        bodies.map(|index| self.bodies.iter().position(|body| body.index == index).unwrap_or(0))
    }

    fn load_joints<'a>(&mut self, step: &Step, size: f64, joint: impl Fn(u32) -> &'a Joint) {
        self.direct_joints.clear();
        self.joint_rows.clear();
        for joint in self.joints.iter().map(|&(index, _)| joint(index)) {
            let ends = JointEnds { bodies: self.places(joint.bodies), size, slop: SLOP * size, lever: size };
            let mut joint = DirectJoint::new(joint, ends, 0.0, &mut self.problem, &mut self.joint_rows);
            joint.follow(&mut self.problem, &self.joint_rows, &self.poses);
            joint.set_laws(&mut self.problem, &self.joint_rows, step, step.h.into());
            joint.resist_change(&mut self.problem, &self.joint_rows);
            self.direct_joints.push(joint);
        }
    }

    fn load_contact(&mut self, index: usize) {
        let (contact, bodies) = (&self.contacts[index], self.places(self.contacts[index].bodies));
        let (problem, normal) = (&mut self.problem, contact.normal.cast::<f64>());
        let (first_row, centres) = (problem.rows.len(), bodies.map(|body| self.poses[body].position));
        let row = |along: Vector3, point: Vec3| {
            let jacobian = Row::along(along, &centres.map(|centre| point.cast() - centre));
            Row { jacobian, lever: 1.0, limits: Row::UNILATERAL, ..Row::default() }
        };
        for row in contact.points.iter().map(|&point| row(normal, point)) {
            let approach = max(-row.speed(bodies.map(|body| &problem.velocities[body])), 0.0);
            problem
                .rows
                .push(Row { bias: contact.restitution.map_or(approach, |own| -f64::from(own) * approach), ..row });
        }
        let middle = contact.points.iter().sum::<Vec3>() / contact.points.len() as Real;
        let [u, v] = tangents(normal).map(|along| row(along, middle));
        problem.rows.extend([Row { cone: 2, ..u }, v]);
        problem.edges.push(Edge { bodies, rows: first_row..problem.rows.len() });
    }

    /// Newton's law of restitution can add energy where there is friction. A fraction α of the impulses does the work
    /// α linear + α² quadratic / 2.
    fn limit_energy(&mut self) {
        let Problem { inertias, free, velocities, edges, rows, .. } = &mut self.problem;
        let (mut linear, mut quadratic) = (0.0, f64::MIN_POSITIVE);
        for edge in &*edges {
            let before = edge.bodies.map(|body| free.get(body).unwrap_or(&velocities[body]));
            linear += rows[edge.rows.clone()].iter().map(|row| row.impulse * row.speed(before)).sum::<f64>();
        }
        for ((inertia, before), after) in inertias.iter().zip(&*free).zip(&*velocities) {
            let change = difference(after, before);
            quadratic += dot(&change, &inertia.times(&change));
        }
        let fraction = min(max(-2.0 * linear / quadratic, 0.0), 1.0);
        rows.iter_mut().for_each(|row| row.impulse *= fraction);
        for (before, after) in free.iter().zip(velocities) {
            add_scaled(after, &difference(before, after), 1.0 - fraction);
        }
    }

    fn store(&mut self, first_contact: usize) {
        let problem = &self.problem;
        for (body, velocity) in self.bodies.iter_mut().zip(&problem.velocities) {
            body.velocity = Velocity::new(single_vector(linear(velocity)), single_vector(angular(velocity)));
        }
        for ((_, impulses), joint) in self.joints.iter_mut().zip(&mut self.direct_joints) {
            joint.accumulate(problem, &mut self.joint_rows, 1.0);
            *impulses = joint.totals.map(single_vector);
        }
        for (contact, edge) in self.contacts.iter_mut().zip(&problem.edges[first_contact..]) {
            let (points, cone) = problem.rows[edge.rows.clone()].split_at(contact.points.len());
            let (load, first) = (points.iter().map(|row| row.impulse).sum::<f64>(), contact.points[0]);
            let moments = points.iter().zip(&contact.points).map(|(row, point)| (point - first).cast() * row.impulse);
            contact.centre = first + single_vector(moments.sum::<Vector3>() / load);
            contact.normal_impulse = single(load);
            contact.friction_impulse =
                single_vector(cone.iter().map(|row| linear(&row.jacobian[0]) * row.impulse).sum());
        }
    }
}
