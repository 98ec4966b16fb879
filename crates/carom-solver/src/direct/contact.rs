//! One manifold's rows in the direct solver: a row for each point, two for each friction anchor, and three for rolling
//! resistance. They follow the same material rules as the iterative solver's, and like those are constant through a step,
//! unless they turn with a link, or are [turning](super::turning) or [swinging](super::swinging).

use carom_core::MaterialFlags;
use carom_core::manifold::{MAX_POINTS, Manifold, SLIDING_SPEED};
use carom_math::{Real, Vec3};

use super::body::Pose;
use super::inertia::Inertia;
use super::newton::Problem;
use super::patch_rules::{PatchLoads, friction_coefficient, grip_speed, is_gripping, true_drift};
use super::row::{Edge, Row};
use super::spatial::{Vector3, Vector6, angular, dot, join, linear, max, min, rotation_about, tangents};
use super::swinging::{Swinging, swings};
use super::turning::Turning;
use crate::bond::Face;
use crate::step::Step;
use crate::tuning::{
    BOND_SOFTENING, FRICTION_LIMIT_TOLERANCES, MAX_ITERATIVE_SPRING, MAX_SUBSTEP_WHIRL, MAX_TURNING_PULL,
    MAX_TURNING_SLIP, MIN_EASING,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    /// Beyond the rest distance.
    pub(super) separation: f64,
    /// The speed at which a target velocity opens the gap.
    drive: f64,
    /// The change in its speed that a unit impulse would make, if its bodies were free.
    response: f64,
    /// The speed at which it is to leave if it is struck, or zero.
    pub(super) rebound: f64,
    /// How fast it closed as the substep began, before any constraint acted.
    pub(super) approach: f64,
    total: f64,
    max_total: f64,
    /// The stiffness and the damping, if it is compliant.
    spring: [f64; 2],
}

impl Point {
    /// Whether it may push at all.
    pub(super) fn may_push(&self) -> bool {
        self.max_total > self.total
    }
}

#[derive(Clone, Debug)]
pub(super) struct Contact {
    pub(super) edge: usize,
    pub(super) points: arrayvec::ArrayVec<Point, MAX_POINTS>,
    /// For each anchor, its greatest friction for a unit of the patch's normal impulse.
    friction: arrayvec::ArrayVec<f64, 2>,
    rolling_resistance: f64,
    pub(super) restitution: f64,
    pub(super) normal: Vector3,
    /// The impulses of the anchors and of rolling resistance, in the step so far.
    totals: [Vector3; 3],
    /// A gap or an overlap smaller than this is rounding, and counts as none.
    pub(super) slop: f64,
    /// Whether its anchors may be kept: they have strong friction, and none has slipped.
    held: bool,
    /// The speed of the fastest point that arrives in the step, and the impulse that would stop its bodies at that speed.
    pub(super) arrival: f64,
    blow: f64,
    is_bond: bool,
    /// Whether it has just bounced.
    pub(super) is_leaving: bool,
    /// It is there if its rows follow its first body.
    swinging: Option<Swinging>,
    /// It is there if its rows turn with both its bodies.
    turning: Option<Turning>,
    /// The normal that the step began with, which is the one that is reported.
    first_normal: Vector3,
    /// It is there if one of its bodies is a link.
    easing: Option<Easing>,
}

/// How the limits of friction follow the load from round to round.
///
/// Through a mechanism, a little friction can shift much load. Limits that went all the way each time would then swing ever wider,
/// and end as the least that they had swung to. So each time the change turns back, the share of it that is taken is cut by the
/// secant rule.
#[derive(Clone, Copy, Debug)]
struct Easing {
    share: f64,
    last_change: f64,
}

impl Easing {
    const NONE: Self = Self { share: 1.0, last_change: 0.0 };

    fn share_of(&mut self, change: f64) -> f64 {
        let last = std::mem::replace(&mut self.last_change, change);
        if change * last < 0.0 {
            self.share *= max(last / (last - change), MIN_EASING);
        }
        self.share
    }
}

/// What a contact's rows are made from, beside its manifold.
pub(super) struct Ends<'a> {
    pub(super) bodies: [usize; 2],
    pub(super) poses: [Pose; 2],
    pub(super) slop: f64,
    /// Of the thinner body.
    pub(super) thickness: f64,
    /// Of the first body.
    pub(super) precession: Vec3,
    /// The length by which rolling resistance is scaled.
    pub(super) lever: f64,
    /// If its edge is marked as turning, the side of the body that carries the other.
    pub(super) carrier: Option<usize>,
    pub(super) step: &'a Step,
}

impl Contact {
    /// Adds the rows of a manifold whose anchors have been chosen for this step.
    pub(super) fn new(
        manifold: &Manifold,
        Ends { bodies, poses, slop, thickness, precession, lever, carrier, step }: Ends<'_>,
        problem: &mut Problem,
    ) -> Self {
        let (h, response) = (f64::from(step.h), manifold.response());
        let normal = (poses[1].rotation * manifold.surface.normal.cast::<f64>()).normalize();
        let (offset, target) = (poses[0].position - poses[1].position, manifold.drive.target_velocity.cast::<f64>());
        // The rows are taken out while they grow, so that the bodies can be read without a copy.
        let mut rows = std::mem::take(&mut problem.rows);
        let (first_row, velocities) = (rows.len(), bodies.map(|body| &problem.velocities[body]));
        let inertias = bodies.map(|body| problem.inertia_of(body));
        let has_link = bodies.iter().any(|&body| problem.forest.attachment(body).is_some());
        let turning = carrier.filter(|_| !has_link).map(|side| Turning::new(side, velocities, offset, h));
        let lead = match turning {
            Some(_) => Vector3::zeros(),
            None => meeting_lead(manifold, &poses[0], (normal, offset), velocities, step.duration.into()),
        };
        let [across, along_face] = turning.as_ref().map_or([target; 2], |own| own.curvature.map(|own| target - own));
        let linear_row = |arm: Vector3, along: Vector3, target: Vector3, force: f64| Row {
            jacobian: Row::along(along, &[arm, arm + offset + lead]),
            bias: -along.dot(&target),
            impulse: force * h,
            lever: 1.0,
            ..Row::default()
        };
        let has_friction = !response.flags.contains(MaterialFlags::DISABLE_FRICTION);
        let mut contact = Self {
            edge: problem.edges.len(),
            points: Default::default(),
            friction: Default::default(),
            rolling_resistance: if has_friction { response.rolling_resistance.into() } else { 0.0 },
            restitution: if response.stiffness > 0.0 { 0.0 } else { response.restitution.into() },
            normal,
            first_normal: normal,
            totals: [Vector3::zeros(); 3],
            slop,
            arrival: 0.0,
            blow: 0.0,
            is_bond: false,
            swinging: None,
            turning,
            is_leaving: false,
            easing: has_link.then_some(Easing::NONE),
            held: !response.flags.contains(MaterialFlags::DISABLE_STRONG_FRICTION),
        };

        for (number, point) in manifold.points[..manifold.point_count()].iter().enumerate() {
            let core = poses[0].rotation * point.position.cast::<f64>();
            let arm = core - normal * f64::from(manifold.surface.radius);
            let row = linear_row(arm, normal, across, manifold.normal_load.forces[number].into());
            let (approach, own_response) = (-row.speed(velocities) - row.bias, row_response(&row, inertias));
            let pressing = normal.dot(&step.settings.gravity.cast()).abs() + row.impulse / h * own_response;
            let will_bounce = contact.restitution > 0.0
                && match step.settings.bounce_threshold {
                    Some(threshold) => approach > threshold.into(),
                    None => contact.restitution * approach > pressing * f64::from(step.duration),
                };
            let is_acceleration = response.flags.contains(MaterialFlags::COMPLIANT_ACCELERATION_SPRING);
            let mass = if is_acceleration && own_response > 0.0 { 1.0 / own_response } else { 1.0 };
            let separation = normal.dot(&(core + offset)) - f64::from(point.rest_height);
            if separation < approach * f64::from(step.duration) {
                let inverse_mass = inertias.iter().flatten().map(|inertia| 1.0 / inertia.mass).sum::<f64>();
                contact.arrival = max(approach, contact.arrival);
                contact.blow = max(approach / inverse_mass, contact.blow);
            }
            contact.points.push(Point {
                // Lifting a bouncing point out of an overlap would add to its energy.
                separation: if will_bounce { max(separation, 0.0) } else { separation },
                drive: row.bias,
                response: own_response,
                rebound: if will_bounce { contact.restitution * approach } else { 0.0 },
                max_total: if own_response > 0.0 { manifold.limits.max_impulse[number].into() } else { 0.0 },
                spring: [response.stiffness, response.damping].map(|part| f64::from(part) * mass),
                ..Point::default()
            });
            rows.push(row);
        }

        let count = manifold.anchors.iter().take_while(|anchor| anchor.present > 0.0).count();
        let (forces, tangents) = (manifold.friction_force.at_anchors, tangents(normal));
        // What a hand or a turntable swings about would creep by each step's small error, so it is drawn back to its anchors.
        let is_drawn_back = target == Vector3::zeros() && (contact.easing.is_some() || contact.turning.is_some());
        for (number, anchor) in manifold.anchors[..count].iter().enumerate() {
            let force = if count == 1 { forces[0] + forces[1] } else { forces[number] }.cast::<f64>();
            let arm = poses[0].rotation * anchor.on_first.cast::<f64>();
            let along = |tangent: Vector3| linear_row(arm, tangent, along_face, tangent.dot(&force));
            let (mut u, mut v) = (along(tangents[0]), along(tangents[1]));
            let [along_u, along_v] = [&u, &v].map(|row| row.speed(velocities) + row.bias);
            let is_sliding = (along_u * along_u + along_v * along_v).sqrt() > SLIDING_SPEED.into();
            contact.friction.push(friction_coefficient(&response, is_sliding, count));
            if is_drawn_back {
                let drift = true_drift(arm + offset - poses[1].rotation * anchor.on_second.cast::<f64>());
                for row in [&mut u, &mut v] {
                    let speed = grip_speed(drift.dot(&linear(&row.jacobian[0])), slop, step.duration.into());
                    // The iterative solver leaves a rider's anchors stretched, and a sharp pull would make them slip.
                    let most = || MAX_TURNING_PULL * force.norm() * h * row_response(row, inertias);
                    row.bias += if contact.turning.is_some() { max(min(speed, most()), -most()) } else { speed };
                }
            }
            rows.push(Row { cone: 2, ..u });
            rows.push(v);
        }
        contact.held &= count > 0;
        let turn =
            || (poses[0].rotation.inverse_transform_vector(&angular(velocities[0])) * f64::from(step.duration)).cast();
        if inertias[1].is_none()
            && contact.easing.is_none()
            && velocities[1] == &[0.0; 6]
            && swings(manifold, precession, turn)
        {
            contact.swinging = Some(Swinging::new(manifold, &poses[0]));
        }
        contact.is_bond = count == 2 && contact.points.len() > 2 && inertias[1].is_some() && {
            let span = manifold.anchors[0].on_first - manifold.anchors[1].on_first;
            Face { normal: normal.cast(), offset: offset.cast(), span, thickness: thickness as Real }
                .is_bond(step.settings.gravity)
        };

        if contact.rolling_resistance > 0.0 {
            rows.extend((0..3).map(|axis| Row {
                jacobian: Row::about(Vector3::ith(axis, 1.0)),
                impulse: f64::from(manifold.rolling_torque.last[axis]) * h,
                lever,
                cone: if axis == 0 { 3 } else { 0 },
                ..Row::default()
            }));
        }
        problem.edges.push(Edge { bodies, rows: first_row..rows.len() });
        problem.rows = rows;
        contact
    }

    pub(super) fn is_compliant(&self) -> bool {
        self.points.first().is_some_and(|point| point.spring[0] > 0.0)
    }

    /// Sets the rows for a kick and the move of `h` after it: a gap may close but not be passed, and an overlap may not deepen.
    pub(super) fn begin_substep(&mut self, problem: &mut Problem, kick: f64, h: f64) {
        let Edge { bodies, rows } = problem.edges[self.edge].clone();
        let free = bodies.map(|body| problem.free.get(body).unwrap_or(&problem.velocities[body]));
        let needs_approach = self.restitution > 0.0 || self.is_compliant();
        for (point, row) in self.points.iter_mut().zip(&mut problem.rows[rows]) {
            if needs_approach {
                point.approach = -row.speed(free) - point.drive;
            }
            row.limits = [0.0, max(point.max_total - point.total, 0.0)];
            row.bias = point.drive + if point.separation > self.slop { point.separation / h } else { 0.0 };
            let [stiffness, damping] = point.spring;
            if stiffness > 0.0 {
                // The force is taken at the end of the substep, so that any stiffness is stable. Across a gap that seems
                // set to stay open the damper does nothing, and the spring acts only if the gap closes after all.
                let stays_open = point.separation > max(h * point.approach, 0.0);
                let implicit_damping = if stays_open { 0.0 } else { damping } + h * stiffness;
                row.compliance = 1.0 / (kick * implicit_damping);
                row.bias = point.drive + point.separation * (stiffness / implicit_damping);
            }
        }
        self.reset_friction(problem);
    }

    /// Sets the limits of friction from the normal impulses as they are.
    pub(super) fn reset_friction(&mut self, problem: &mut Problem) {
        let (points, cones) = problem.rows[problem.edges[self.edge].rows.clone()].split_at_mut(self.points.len());
        let load = points.iter().map(|row| row.impulse).sum::<f64>();
        for (coefficient, first) in self.coefficients().zip(cones.iter_mut().step_by(2)) {
            first.limits = [0.0, coefficient * load];
        }
        self.easing = self.easing.map(|_| Easing::NONE);
    }

    /// For each of its cones, the greatest impulse for a unit of the patch's normal impulse. Only the last can have three rows.
    #[inline]
    fn coefficients(&self) -> impl Iterator<Item = f64> {
        self.friction.iter().copied().chain((self.rolling_resistance > 0.0).then_some(self.rolling_resistance))
    }

    /// Moves the limits of friction to what the normal impulses now allow, and says whether one changed enough to matter: by
    /// a `fraction` of itself, and by enough to change a `speed`.
    /// With `only_lower` none is raised, which ends the see-saw that very high friction can set up.
    pub(super) fn limit_friction(
        &mut self,
        problem: &mut Problem,
        only_lower: bool,
        fraction: f64,
        speed: f64,
    ) -> bool {
        let (points, cones) = problem.rows[problem.edges[self.edge].rows.clone()].split_at_mut(self.points.len());
        let load = points.iter().map(|row| row.impulse).sum::<f64>();
        let response = self.points.iter().fold(0.0, |most, point| max(point.response, most));
        let (mut changed, mut first) = (false, 0);
        let share = match (&mut self.easing, self.friction.first()) {
            (Some(easing), Some(coefficient)) if !only_lower => {
                easing.share_of(coefficient * load - cones[0].limits[1])
            }
            _ => 1.0,
        };
        for coefficient in self.coefficients() {
            let (old, count) = (cones[first].limits[1], cones[first].cone);
            let limit = if only_lower { min(coefficient * load, old) } else { coefficient * load };
            let matters = || {
                cones[first..][..count].iter().map(|row| row.impulse * row.impulse).sum::<f64>().sqrt()
                    >= (1.0 - FRICTION_LIMIT_TOLERANCES[0]) * min(old, limit)
            };
            let change = (limit - old).abs();
            changed =
                changed || change > fraction * max(old, limit) && (count > 2 || change * response > speed) && matters();
            cones[first].limits = [0.0, if share < 1.0 { old + share * (limit - old) } else { limit }];
            first += count;
        }
        changed
    }

    /// Moves the gaps on at some velocities, which either are the bodies' own or only correct their positions.
    pub(super) fn advance(&mut self, problem: &Problem, time: f64, is_motion: bool) {
        let (rows, velocities) = (&problem.rows[problem.edges[self.edge].rows.clone()], problem.ends(self.edge));
        for (point, row) in self.points.iter_mut().zip(rows) {
            let speed = if self.swinging.is_some() { 0.0 } else { row.speed(velocities) };
            point.separation += (speed + if is_motion { point.drive } else { 0.0 }) * time;
        }
    }

    /// After the bodies have moved, moves rows that are [swinging](super::swinging), and their gaps.
    #[inline]
    pub(super) fn follow(&mut self, problem: &mut Problem, poses: &[Pose]) {
        let Some(swinging) = &mut self.swinging else { return };
        let Edge { bodies, rows } = problem.edges[self.edge].clone();
        let (points, cones) = problem.rows[rows].split_at_mut(self.points.len());
        let shifts = swinging.follow(&poses[bodies[0]], [points, &mut cones[..2 * self.friction.len()]]);
        self.points.iter_mut().zip(shifts).for_each(|(point, shift)| point.separation += self.normal.dot(&shift));
        problem.is_factored = false;
    }

    /// Sets the rows for taking out the speed that closed the gaps. Says whether there is any such speed.
    pub(super) fn begin_relaxing(&self, problem: &mut Problem, h: f64, is_last: bool) -> bool {
        let mut has_landed = false;
        // Its rows are constant, so on a body that has since turned far, taking an impulse back would not undo it.
        let is_whirling =
            problem.ends(self.edge).iter().any(|velocity| angular(velocity).norm() * h > MAX_SUBSTEP_WHIRL.into());
        for (point, row) in self.points.iter().zip(&mut problem.rows[problem.edges[self.edge].rows.clone()]) {
            if point.spring[0] == 0.0 {
                // A point that bears load has arrived, whatever rounding has left of its gap.
                let is_apart = point.separation > self.slop && row.impulse == 0.0;
                let bias = point.drive + if is_apart { point.separation / h } else { 0.0 };
                has_landed |= row.impulse > 0.0 && bias != row.bias;
                (row.bias, row.limits[0]) = (bias, if is_whirling { row.impulse } else { 0.0 });
                // A point that is still on its way is not slowed ahead of the step in which it arrives.
                row.limits[1] = if is_apart && is_last { 0.0 } else { row.limits[1] };
            }
        }
        has_landed
    }

    /// After [`begin_substep`](Self::begin_substep), sets the rows for a kick that no move follows.
    pub(super) fn begin_closing(&self, problem: &mut Problem) {
        let rows = &mut problem.rows[problem.edges[self.edge].rows.clone()];
        for (point, row) in self.points.iter().zip(rows).filter(|(point, _)| point.spring[0] == 0.0) {
            row.bias = point.drive;
            if point.separation > self.slop && row.impulse == 0.0 {
                row.limits = Row::OFF;
            }
        }
    }

    /// Before a move that will take `time`, sets rows that are [turning](super::turning).
    #[inline]
    pub(super) fn turn(&mut self, problem: &mut Problem, poses: &[Pose], time: f64) {
        let Some(turning) = &mut self.turning else { return };
        let Edge { bodies, rows } = problem.edges[self.edge].clone();
        let rows = &mut problem.rows[rows][..self.points.len() + 2 * self.friction.len()];
        turning.follow(bodies.map(|body| &poses[body]), time, rows);
        self.normal = rows.first().map_or(self.normal, |row| linear(&row.jacobian[0]));
        problem.is_factored = false;
    }

    /// Turns the rows for a time with the slower of its bodies, if one is a link. Constant rows would let what a turning hand
    /// holds creep outward.
    pub(super) fn turn_with_link(&mut self, problem: &mut Problem, time: f64) {
        let Edge { bodies, rows } = problem.edges[self.edge].clone();
        let [first, second] = bodies.map(|body| angular(&problem.velocities[body]));
        let spin = if first.norm_squared() < second.norm_squared() { first } else { second };
        if spin != Vector3::zeros() && bodies.iter().any(|&body| problem.forest.attachment(body).is_some()) {
            let turn = rotation_about(spin * time).to_rotation_matrix();
            self.normal = turn * self.normal;
            for part in problem.rows[rows][..self.points.len() + 2 * self.friction.len()]
                .iter_mut()
                .flat_map(|row| &mut row.jacobian)
            {
                *part = join(turn * linear(part), turn * angular(part));
            }
        }
    }

    /// Whether a point that is due to bounce bears load.
    pub(super) fn is_struck(&self, problem: &Problem) -> bool {
        let rows = &problem.rows[problem.edges[self.edge].rows.clone()];
        self.restitution > 0.0
            && self.points.iter().zip(rows).any(|(point, row)| point.rebound > 0.0 && row.impulse > 0.0)
    }

    /// The work that a kinematic partner or a target velocity does through its present impulses.
    pub(super) fn supplied_work(&self, problem: &Problem) -> f64 {
        let Edge { bodies: [_, partner], rows } = problem.edges[self.edge].clone();
        let velocity = if problem.inertia_of(partner).is_some() { &[0.0; 6] } else { &problem.velocities[partner] };
        let work = problem.rows[rows].iter().enumerate().map(|(number, row)| {
            let drive = self.points.get(number).map_or(row.bias, |point| point.drive);
            -row.impulse * (dot(&row.jacobian[1], velocity) + drive)
        });
        work.sum()
    }

    /// A point's speed away from the other body.
    pub(super) fn separating_speed(&self, problem: &Problem, number: usize) -> f64 {
        problem.rows[problem.edges[self.edge].rows.start + number].speed(problem.ends(self.edge))
            + self.points[number].drive
    }

    /// Adds a substep's impulses to the totals.
    pub(super) fn end_substep(&mut self, problem: &mut Problem) {
        let (points, cones) = problem.rows[problem.edges[self.edge].rows.clone()].split_at(self.points.len());
        self.points.iter_mut().zip(points).for_each(|(point, row)| point.total += row.impulse);
        let (impulses, ends) = (self.cone_impulses(cones), problem.ends(self.edge));
        // Rows that turn do not quite agree, so one anchor may pull at its limit against the other while nothing slides.
        let slop = if self.turning.is_some() { max(MAX_TURNING_SLIP, self.slop) } else { self.slop };
        for (anchor, rows) in cones.chunks(2).take(self.friction.len()).enumerate() {
            let slip = rows.iter().map(|row| (row.speed(ends) + row.bias).abs()).sum::<f64>();
            self.held &= is_gripping(impulses[anchor].norm(), rows[0].limits[1], slip, slop);
        }
        (0..3).for_each(|cone| self.totals[cone] += impulses[cone]);
        if self.normal != self.first_normal {
            // The report must add up to the true impulse.
            self.totals[0] += (self.normal - self.first_normal) * points.iter().map(|row| row.impulse).sum::<f64>();
        }
        if std::mem::take(&mut self.is_leaving) {
            problem.rows[problem.edges[self.edge].rows.clone()].iter_mut().for_each(|row| row.impulse = 0.0);
        }
    }

    /// The impulses of the two anchors and of rolling resistance, in the world frame.
    fn cone_impulses(&self, cones: &[Row]) -> [Vector3; 3] {
        let (anchors, rolling) = cones.split_at(2 * self.friction.len());
        let mut impulses = [Vector3::zeros(); 3];
        for (number, row) in anchors.iter().enumerate() {
            impulses[number / 2] += linear(&row.jacobian[0]) * row.impulse;
        }
        rolling.iter().enumerate().for_each(|(axis, row)| impulses[2][axis] = row.impulse);
        impulses
    }

    /// The deepest overlap of a rigid point, in metres, or zero.
    pub(super) fn overlap(&self) -> f64 {
        if self.is_compliant() {
            0.0
        } else {
            self.points.iter().fold(0.0, |worst, point| max(-point.separation, worst))
        }
    }

    /// How far the iterative solver would let it sink under its present load, in metres. It is infinite for a spring that
    /// is too stiff for that solver.
    pub(super) fn iterative_error(&self, problem: &Problem, step: &Step) -> f64 {
        let (h, rows) = (f64::from(step.h), &problem.rows[problem.edges[self.edge].rows.clone()]);
        let load = rows[..self.points.len()].iter().map(|row| row.impulse).sum::<f64>();
        let touching = self.points.iter().filter(|point| point.separation <= self.slop && point.response > 0.0);
        if self.is_compliant() {
            let is_stiff = |point: &Point| point.spring[0] * h * h * point.response > MAX_ITERATIVE_SPRING.into();
            return if load > 0.0 && self.points.iter().any(is_stiff) { f64::INFINITY } else { 0.0 };
        }
        let mass = touching.map(|point| 1.0 / point.response).sum::<f64>();
        if mass > 0.0 { load / (h * mass) * f64::from(step.sinking_per_acceleration) } else { 0.0 }
    }

    /// How far the iterative solver would let it shear under its present load if it is a [bond](crate::bond), in metres.
    pub(super) fn iterative_stretch(&self, problem: &Problem, step: &Step) -> f64 {
        if !self.is_bond {
            return 0.0;
        }
        let [first, second, _] =
            self.cone_impulses(&problem.rows[problem.edges[self.edge].rows.clone()][self.points.len()..]);
        // An anchor is at one of the points, and moves about as much mass along the face as across it.
        let response = self.points.iter().fold(0.0, |most, point| max(point.response, most));
        let give = BOND_SOFTENING * step.stretch_per_acceleration * step.inverse_h;
        max(first.norm(), second.norm()) * response * f64::from(give)
    }

    pub(super) fn store(&self, problem: &Problem, step: &Step, manifold: &mut Manifold) {
        let (points, cones) = problem.rows[problem.edges[self.edge].rows.clone()].split_at(self.points.len());
        let (held, blow, overlap, slop) = (self.held, self.blow, self.overlap(), self.slop);
        let (last_cones, total_cones) = (self.cone_impulses(cones), self.totals);
        let mut loads = PatchLoads { last_cones, total_cones, held, blow, overlap, slop, ..PatchLoads::default() };
        for (number, (point, row)) in self.points.iter().zip(points).enumerate() {
            (loads.last_points[number], loads.total_points[number]) = (row.impulse, point.total);
        }
        loads.write(step, manifold);
    }
}

/// How far the first body goes, beside the second, before a manifold's first point arrives. Zero if it does not in the step.
fn meeting_lead(
    manifold: &Manifold,
    first: &Pose,
    (normal, offset): (Vector3, Vector3),
    velocities: [&Vector6; 2],
    duration: f64,
) -> Vector3 {
    let (point, velocity) = (&manifold.points[0], linear(velocities[0]) - linear(velocities[1]));
    let gap = normal.dot(&(first.rotation * point.position.cast::<f64>() + offset)) - f64::from(point.rest_height);
    let closing = -normal.dot(&velocity);
    if gap > 0.0 && gap < closing * duration { velocity * (gap / closing) } else { Vector3::zeros() }
}

/// The change in a row's speed that its own unit impulse makes, if its bodies are otherwise free.
pub(super) fn row_response(row: &Row, inertias: [Option<&Inertia>; 2]) -> f64 {
    let part =
        |inertia: Option<&Inertia>, row: &Vector6| inertia.map_or(0.0, |inertia| dot(row, &inertia.response(row)));
    part(inertias[0], &row.jacobian[0]) + part(inertias[1], &row.jacobian[1])
}
