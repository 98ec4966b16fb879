//! One joint's rows in the direct solver: one for each locked axis, limit, spring and motor.
//!
//! A velocity that satisfies a joint now carries its bodies along a tangent, off the joint, and taking that back in each
//! substep would brake them. So a lock or a limit is given a *curvature*: the speed by which the real motion over the
//! substep departs from the tangent. That is the SHAKE method, which keeps energy and angular momentum.

use bytemuck::Zeroable;

use super::body::{Body, Pose};
use super::coordinates::{Coordinates, Frames};
use super::newton::Problem;
use super::row::{Edge, Row};
use super::spatial::{Vector3, Vector6, add_scaled, clamp_magnitude, max, min};
use super::spatial::{single, single_vector};
use crate::joint::data::{AxisForces, COUNTS_TURNS, Joint, UNBOUNDED, WarmStart, Wrench};
use crate::joint::{AXES, CONE, Drive, LINEAR_AXES, LOCKABLE};
use crate::step::Step;
use crate::tuning::TENSION_MARGIN;

#[derive(Clone, Copy, Debug)]
pub(super) enum Law {
    Lock,
    /// The sign of the row along its axis, and the position that may not be passed.
    Limit(f64, f64),
    Spring(Drive),
    Motor(Drive),
}

/// What a joint keeps beside each of its rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct JointRow {
    axis: usize,
    law: Law,
    curvature: f64,
    /// For a servo, the inverse of the mass that it moves.
    response: f64,
    total: f64,
}

impl JointRow {
    pub(super) fn is_servo(&self) -> bool {
        matches!(self.law, Law::Motor(drive) if drive.servo > 0.0)
    }

    fn sign(&self) -> f64 {
        if let Law::Limit(sign, _) = self.law { sign } else { 1.0 }
    }

    /// For a lock, how far it is off. For a limit, how far it is from being passed.
    fn gap(&self, coordinates: &Coordinates) -> Option<f64> {
        match self.law {
            Law::Lock => Some(coordinates.positions[self.axis]),
            Law::Limit(sign, limit) => Some(sign * (coordinates.positions[self.axis] - limit)),
            Law::Spring(_) | Law::Motor(_) => None,
        }
    }
}

/// What a step leaves in a joint.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(crate) struct JointResult {
    warm_start: WarmStart,
    wrench: Wrench,
    axes: [AxisForces; AXES],
}

impl JointResult {
    pub(crate) fn write(&self, joint: &mut Joint) {
        (joint.warm_start, joint.wrench) = (self.warm_start, self.wrench);
        joint
            .axes
            .iter_mut()
            .flat_map(|all| &mut **all)
            .zip(self.axes)
            .for_each(|(axis, forces)| axis.last_forces = forces);
    }
}

/// A joint that has only locks, which push as they did in the last substep.
pub(super) struct HeldJoint {
    /// On each body.
    pub(super) wrenches: [Vector6; 2],
    /// As [`DirectJoint::gaps`].
    pub(super) gaps: [f64; 2],
    pub(super) result: JointResult,
}

impl HeldJoint {
    /// Whether a joint locks every axis, if it has only locks.
    pub(super) fn is_weld(joint: &Joint) -> Option<bool> {
        let mut configured = joint.axes.iter().flat_map(|all| &**all);
        configured.all(|axis| axis.bounds.present == 0.0).then(|| locked_axes(joint).count() == LOCKABLE)
    }

    pub(super) fn new(joint: &Joint, poses: [&Pose; 2]) -> Self {
        let coordinates = Coordinates::new(&frames_of(joint, true), poses, joint.warm_start.winding.map(f64::from));
        let (mut totals, mut squares) = ([Vector3::zeros(); 2], [0.0; 2]);
        for axis in locked_axes(joint) {
            let kind = usize::from(axis >= LINEAR_AXES);
            totals[kind] += coordinates.directions[axis] * f64::from(joint.warm_start.forces[axis]);
            squares[kind] += coordinates.positions[axis] * coordinates.positions[axis];
        }
        let ([mut first, mut second], twist) = (Row::along(totals[0], &coordinates.arms), Row::about(totals[1]));
        add_scaled(&mut first, &twist[0], 1.0);
        add_scaled(&mut second, &twist[1], 1.0);
        let mut result = JointResult { warm_start: joint.warm_start, ..JointResult::zeroed() };
        [result.wrench.force, result.wrench.torque] = totals.map(single_vector);
        Self { wrenches: [first, second], gaps: squares.map(f64::sqrt), result }
    }
}

fn locked_axes(joint: &Joint) -> impl Iterator<Item = usize> {
    (0..LOCKABLE).filter(|axis| joint.flags >> axis & 1 != 0)
}

#[inline]
fn frames_of(joint: &Joint, has_angular_axes: bool) -> Frames {
    let inverse_cone = joint.axes.as_ref().map_or([0.0; 2], |all| all[CONE].bounds.inverse_cone.map(f64::from));
    Frames { local: joint.frames.each_ref().map(Pose::from), flags: joint.flags, has_angular_axes, inverse_cone }
}

#[derive(Clone, Debug)]
pub(super) struct DirectJoint {
    pub(super) edge: usize,
    frames: Frames,
    coordinates: Coordinates,
    /// Of the force and the torque on the first body, in the step so far.
    pub(super) totals: [Vector3; 2],
    /// The thickness of its thinner body, which also turns an angle into a gap.
    pub(super) size: f64,
    /// A gap smaller than this is rounding, and counts as none.
    pub(super) slop: f64,
}

/// The bodies of a joint, and the lengths that go with them.
pub(super) struct JointEnds {
    pub(super) bodies: [usize; 2],
    pub(super) size: f64,
    pub(super) slop: f64,
    pub(super) lever: f64,
}

impl DirectJoint {
    /// Adds a joint's rows. Joints come before contacts, so that `joint_rows` runs beside the problem's rows.
    pub(super) fn new(
        joint: &Joint,
        ends: JointEnds,
        h: f64,
        problem: &mut Problem,
        joint_rows: &mut Vec<JointRow>,
    ) -> Self {
        let first_row = problem.rows.len();
        let mut has_angular_axes = joint.flags & COUNTS_TURNS != 0;
        let mut add = |axis: usize, law: Law, force: f64| {
            has_angular_axes |= axis >= LINEAR_AXES;
            let lever = if axis < LINEAR_AXES { 1.0 } else { ends.lever };
            problem.rows.push(Row { impulse: force * h, lever, ..Row::default() });
            joint_rows.push(JointRow { axis, law, curvature: 0.0, response: 0.0, total: 0.0 });
        };
        for axis in locked_axes(joint) {
            add(axis, Law::Lock, joint.warm_start.forces[axis].into());
        }
        let configured = joint.axes.iter().flat_map(|all| all.iter().enumerate());
        for (axis, state) in configured.filter(|(_, state)| state.bounds.present > 0.0) {
            let [of_limits, of_spring, of_motor] = state.last_forces.forces.map(f64::from);
            for (sign, limit) in [1.0, -1.0].into_iter().zip(state.bounds.limits) {
                if limit.abs() < UNBOUNDED {
                    add(axis, Law::Limit(sign, limit.into()), max(sign * of_limits, 0.0));
                }
            }
            let [spring, motor] = state.drives;
            for (drive, law, force) in [(spring, Law::Spring(spring), of_spring), (motor, Law::Motor(motor), of_motor)]
            {
                if drive.acts() {
                    add(axis, law, clamp_magnitude(force, drive.max_force.into()));
                }
            }
        }
        problem.edges.push(Edge { bodies: ends.bodies, rows: first_row..problem.rows.len() });
        Self {
            edge: problem.edges.len() - 1,
            frames: frames_of(joint, has_angular_axes),
            coordinates: Coordinates { winding: joint.warm_start.winding.map(f64::from), ..Coordinates::default() },
            totals: [Vector3::zeros(); 2],
            size: ends.size,
            slop: ends.slop,
        }
    }

    fn coordinates_at(&self, problem: &Problem, poses: &[Pose]) -> Coordinates {
        Coordinates::new(
            &self.frames,
            problem.edges[self.edge].bodies.map(|body| &poses[body]),
            self.coordinates.winding,
        )
    }

    fn rows<'a>(
        &self,
        problem: &'a mut Problem,
        own: &'a [JointRow],
    ) -> impl Iterator<Item = (&'a mut Row, &'a JointRow)> {
        let rows = problem.edges[self.edge].rows.clone();
        problem.rows[rows.clone()].iter_mut().zip(&own[rows])
    }

    /// The length that turns a position along an axis into a gap.
    fn gap_scale(&self, axis: usize) -> f64 {
        if axis < LINEAR_AXES { 1.0 } else { self.size }
    }

    /// Makes the Jacobians for the bodies' present poses.
    pub(super) fn follow(&mut self, problem: &mut Problem, joint_rows: &[JointRow], poses: &[Pose]) {
        self.coordinates = self.coordinates_at(problem, poses);
        for (row, own) in self.rows(problem, joint_rows) {
            row.jacobian = self.coordinates.jacobian(own.axis).map(|part| part.map(|entry| entry * own.sign()));
        }
    }

    /// Adds how hard its load resists the turning of each of its bodies.
    pub(super) fn add_geometric_stiffness(&self, problem: &Problem, poses: &[Pose], h: f64, bodies: &mut [Body]) {
        let Edge { bodies: ends, rows } = &problem.edges[self.edge];
        let pull = problem.rows[rows.clone()].iter().map(|row| super::spatial::linear(&row.jacobian[0]) * row.impulse);
        let load = pull.sum::<Vector3>().norm() * h * TENSION_MARGIN;
        for (&end, arm) in ends.iter().zip(&self.coordinates.arms) {
            if let Some(body) = bodies.get_mut(end) {
                let squares = poses[end].rotation.inverse_transform_vector(arm).map(|part| part * part);
                body.longest_arm = max(arm.norm(), body.longest_arm);
                body.needed_stiffness += squares.map(|own| max(squares.sum() - own, 0.0).sqrt() * load);
            }
        }
    }

    /// Finds the mass that each of its servos moves.
    pub(super) fn measure_servos(&self, problem: &mut Problem, joint_rows: &mut [JointRow]) {
        for index in problem.edges[self.edge].rows.clone() {
            if joint_rows[index].is_servo() {
                joint_rows[index].response = 1.0 / (problem.effective_mass(self.edge, index) + f64::MIN_POSITIVE);
            }
        }
    }

    /// Sets the rows' laws for a substep. A lock keeps the gap that it has, which is mended apart from the motion.
    pub(super) fn set_laws(&self, problem: &mut Problem, joint_rows: &[JointRow], step: &Step, kick: f64) {
        let h = f64::from(step.h);
        for (row, own) in self.rows(problem, joint_rows) {
            (row.limits, row.bias) = match own.law {
                Law::Lock => (Row::BILATERAL, own.curvature),
                Law::Limit(..) => (Row::UNILATERAL, own.curvature + self.closing_speed(own, h)),
                Law::Spring(drive) | Law::Motor(drive) => {
                    let implicit_damping = f64::from(drive.damping) + h * f64::from(drive.stiffness);
                    let (shortfall, max_force) =
                        (f64::from(drive.position) - self.coordinates.positions[own.axis], f64::from(drive.max_force));
                    let (mut rate, mut max_speed) =
                        (f64::from(drive.stiffness) / implicit_damping, drive.max_speed.into());
                    if drive.servo > 0.0 {
                        // A servo keeps to a speed from which half its force could stop it in time.
                        max_speed = min((max_force * own.response * shortfall.abs()).sqrt(), max_speed);
                        rate = step.servo_rate.into();
                    }
                    let feed_forward = f64::from(drive.velocity) * (f64::from(drive.damping) / implicit_damping);
                    row.compliance = 1.0 / (kick * implicit_damping);
                    (
                        [-max_force * kick, max_force * kick],
                        -(clamp_magnitude(rate * shortfall, max_speed) + feed_forward),
                    )
                }
            };
        }
    }

    /// After [`set_laws`](Self::set_laws), has its drives aim for the speeds that they have now. Their own work is done.
    pub(super) fn resist_change(&self, problem: &mut Problem, joint_rows: &[JointRow]) {
        let velocities = problem.ends(self.edge).map(|velocity| *velocity);
        for (row, _) in self.rows(problem, joint_rows).filter(|(_, own)| own.gap(&self.coordinates).is_none()) {
            row.bias = -row.speed(velocities.each_ref());
        }
    }

    /// The speed that would just close a limit's gap in a substep.
    fn closing_speed(&self, own: &JointRow, h: f64) -> f64 {
        own.gap(&self.coordinates).filter(|gap| gap * self.gap_scale(own.axis) > self.slop).map_or(0.0, |gap| gap / h)
    }

    /// Sets the curvature from the poses that the present velocities lead to, or to none if there are no such poses.
    /// Returns the greatest change in it and its greatest size, in m/s, over the rows that act.
    pub(super) fn set_curvature(
        &self,
        problem: &mut Problem,
        joint_rows: &mut [JointRow],
        ahead: Option<&[Pose]>,
        h: f64,
    ) -> [f64; 2] {
        let ahead = ahead.map(|poses| self.coordinates_at(problem, poses));
        let Edge { bodies, rows } = problem.edges[self.edge].clone();
        let (velocities, [mut change, mut size]) = (bodies.map(|body| &problem.velocities[body]), [0.0; 2]);
        for (row, own) in problem.rows[rows.clone()].iter_mut().zip(&mut joint_rows[rows]) {
            let Some(gap) = own.gap(&self.coordinates) else { continue };
            let later = ahead.as_ref().and_then(|ahead| own.gap(ahead));
            let is_idle = matches!(own.law, Law::Limit(..)) && row.impulse == 0.0 && later.is_some_and(|gap| gap > 0.0);
            let curvature = later.filter(|_| !is_idle).map_or(0.0, |later| (later - gap) / h - row.speed(velocities));
            if !is_idle {
                change = max((curvature - own.curvature).abs() * self.gap_scale(own.axis), change);
                size = max(curvature.abs() * self.gap_scale(own.axis), size);
            }
            row.bias += curvature - std::mem::replace(&mut own.curvature, curvature);
        }
        [change, size]
    }

    /// Sets the rows for making the velocities true to the joint where it now is, having moved there.
    ///
    /// The impulses so far were applied along the old rows, so they go into the totals, and the changes from here on are
    /// added later. With `holds_springs`, a spring's push is left as it is.
    pub(super) fn begin_relaxing(&self, problem: &mut Problem, joint_rows: &[JointRow], h: f64, holds_springs: bool) {
        for (row, own) in self.rows(problem, joint_rows) {
            match own.law {
                Law::Lock => row.bias = 0.0,
                Law::Limit(..) => row.bias = if row.impulse > 0.0 { 0.0 } else { self.closing_speed(own, h) },
                Law::Motor(drive) if drive.damping == carom_math::Real::MAX => {}
                Law::Spring(_) | Law::Motor(_) if holds_springs => row.limits = [row.impulse; 2],
                Law::Spring(_) | Law::Motor(_) => {}
            }
        }
    }

    /// Adds the rows' impulses, times a factor, to the totals.
    pub(super) fn accumulate(&mut self, problem: &Problem, joint_rows: &mut [JointRow], factor: f64) {
        let rows = problem.edges[self.edge].rows.clone();
        for (row, own) in problem.rows[rows.clone()].iter().zip(&mut joint_rows[rows]) {
            let impulse = row.impulse * factor;
            own.total += impulse;
            self.totals[usize::from(own.axis >= LINEAR_AXES)] +=
                self.coordinates.directions[own.axis] * (impulse * own.sign());
        }
    }

    /// The widest gap of a lock or a passed limit: along the linear axes in metres, and about the angular in radians.
    pub(super) fn gaps(&self, problem: &Problem, joint_rows: &[JointRow]) -> [f64; 2] {
        let mut squares = [0.0; 2];
        for own in &joint_rows[problem.edges[self.edge].rows.clone()] {
            let gap = own.gap(&self.coordinates).unwrap_or(0.0);
            let gap = if matches!(own.law, Law::Lock) { gap } else { min(gap, 0.0) };
            squares[usize::from(own.axis >= LINEAR_AXES)] += gap * gap;
        }
        squares.map(f64::sqrt)
    }

    /// Sets the rows for a displacement that takes out a `fraction` of each gap.
    pub(super) fn begin_correction(&self, problem: &mut Problem, joint_rows: &[JointRow], fraction: f64) {
        for (row, own) in self.rows(problem, joint_rows) {
            (row.limits, row.bias) = match (own.law, own.gap(&self.coordinates)) {
                (Law::Lock, Some(gap)) => (Row::BILATERAL, gap * fraction),
                (_, Some(gap)) => (Row::UNILATERAL, if gap < 0.0 { gap * fraction } else { gap }),
                (_, None) => (Row::OFF, 0.0),
            };
        }
    }

    /// How far the iterative solver would let it open under its present load, in metres.
    pub(super) fn iterative_error(&self, problem: &Problem, joint_rows: &[JointRow], step: &Step) -> f64 {
        let Edge { bodies, rows } = &problem.edges[self.edge];
        let inertias = bodies.map(|body| problem.inertia_of(body));
        let held = problem.rows[rows.clone()].iter().zip(&joint_rows[rows.clone()]);
        let speeds = held.filter(|(_, own)| own.gap(&self.coordinates).is_some()).map(|(row, own)| {
            row.impulse.abs() * super::contact::row_response(row, inertias) * self.gap_scale(own.axis)
        });
        speeds.fold(0.0, max) / f64::from(step.h) * f64::from(step.joint_gap_per_acceleration)
    }

    pub(super) fn result(&self, problem: &Problem, joint_rows: &[JointRow], step: &Step) -> JointResult {
        let (inverse_h, per_second) = (1.0 / f64::from(step.h), 1.0 / f64::from(step.duration));
        let (mut result, rows) = (JointResult::zeroed(), problem.edges[self.edge].rows.clone());
        for (row, own) in problem.rows[rows.clone()].iter().zip(&joint_rows[rows]) {
            let (force, axis) = (single(row.impulse * own.sign() * inverse_h), &mut result.axes[own.axis]);
            match own.law {
                Law::Lock => result.warm_start.forces[own.axis] = force,
                Law::Limit(..) => axis.forces[0] += force,
                Law::Spring(_) => axis.forces[1] = force,
                Law::Motor(_) => {
                    (axis.forces[2], axis.mean_motor_force) = (force, single(own.total * per_second));
                    axis.motor_target_speed = single(-row.bias);
                }
            }
        }
        result.warm_start.winding = self.coordinates.winding.map(single);
        [result.wrench.force, result.wrench.torque] = self.totals.map(|total| single_vector(total * per_second));
        result
    }
}
