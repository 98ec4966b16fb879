//! One manifold of a lone tree: a link on something static, or on another link. It follows the rules of
//! [`Contact`](crate::direct::contact::Contact), for a contact that is rigid and does not bounce.

use carom_articulation::packed::{PackedTree, Spatial, padded};
use carom_core::manifold::{MAX_POINTS, Manifold, SLIDING_SPEED};
use carom_core::{BodyKind, MaterialFlags};
use carom_math::{Real, Vec3};
use carom_simd::{Four, Quad, Simd};

use crate::articulation::Articulation;
use crate::direct::body::Pose;
use crate::direct::patch_rules::{
    PatchLoads, friction_coefficient, grip_speed, is_gripping, patch_slop, slop_between, true_drift,
};
use crate::direct::spatial::{Rotation, Vector3, max, min, rotation_about, tangents};
use crate::inputs::Inputs;

/// A patch's rows are one for each point, and then two for each anchor.
pub(super) const MAX_PATCH_ROWS: usize = MAX_POINTS + 4;

/// A link that the patch is on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct End {
    pub(super) link: usize,
    node: usize,
    frame: usize,
    /// Its centre of mass in that frame, and from the tree's origin.
    local_centre: Vector3,
    centre: Four,
    /// Its mean velocity over the coming move, and how much of that is because it goes along a curve.
    velocity: [Four; 2],
    chord: [Four; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PatchRow {
    /// The direction in which it pushes the first link, and its moment about each link's centre.
    direction: Four,
    moments: [Four; 2],
    pub(super) bias: f64,
    pub(super) impulse: f64,
    total: f64,
    /// A point's gap, beyond the rest distance.
    separation: f64,
    /// An anchor's bias in a kick, which draws it back to where it began.
    recovery: f64,
    /// Whether a point may push in this solve.
    pub(super) is_on: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Patch {
    ends: [End; 2],
    /// Whether the second body is a link too.
    is_between_links: bool,
    rows: [PatchRow; MAX_PATCH_ROWS],
    pub(super) point_count: usize,
    pub(super) row_count: usize,
    /// For each anchor, its greatest friction for a unit of the patch's normal impulse.
    pub(super) friction: [f64; 2],
    /// These four are as a `Contact`'s.
    first_normal: Four,
    pub(super) slop: f64,
    held: bool,
    blow: f64,
    /// The impulse on each link in the step so far.
    totals: [[Four; 2]; 2],
    /// Whether its rows are among those that are solved for.
    pub(super) is_member: bool,
}

#[inline(always)]
fn unpadded(parts: Four) -> Vector3 {
    Vector3::new(parts[0], parts[1], parts[2])
}

#[inline(always)]
fn to_world<S: Simd>(
    simd: S,
    placed: &PackedTree,
    (frame, rotation): &(Option<usize>, Rotation),
    local: Vec3,
) -> Quad<S> {
    let turned = rotation * local.cast::<f64>();
    match *frame {
        Some(frame) => placed.vector(simd, frame, &turned),
        None => Quad::load(simd, &padded(&turned)),
    }
}

/// Whether a manifold is one that a patch can stand for.
pub(super) fn is_plain(manifold: &Manifold, partner: BodyKind) -> bool {
    let response = manifold.response();
    partner != BodyKind::Kinematic
        && [response.restitution, response.stiffness, response.rolling_resistance] == [0.0; 3]
        && manifold.drive.target_velocity == Vec3::zeros()
        && manifold.limits.max_impulse[..manifold.point_count()].iter().all(|&most| most >= Real::MAX)
}

impl Patch {
    /// Takes on a manifold whose anchors have been chosen. Returns nothing if its first body is not a moving link.
    #[inline(always)]
    pub(super) fn load<S: Simd>(
        &mut self,
        simd: S,
        (inputs, own): (&Inputs<'_>, &Articulation),
        placed: &PackedTree,
        (bodies, manifold): ([u32; 2], &Manifold),
    ) -> Option<()> {
        let link_of = |body: u32| inputs.articulations.place_of(body).filter(|_| inputs.awake.contains(body));
        let (links, origin) =
            ([link_of(bodies[0])?.1, link_of(bodies[1]).map_or(usize::MAX, |place| place.1)], placed.origin());
        self.is_between_links = links[1] != usize::MAX;
        let (mut size, mut extent, mut inverse_mass) = (f64::MAX, 0.0, 0.0);
        for (end, link) in self.ends.iter_mut().zip(links).filter(|(_, link)| *link != usize::MAX) {
            let (mount, motion) = (&own.tree.mounts()[link], own.judged_mass(link, inputs.masses).motion);
            (end.link, end.node, end.frame) = (link, mount.node, mount.frame);
            (end.local_centre, end.chord) = (own.links[link].centre.translation.vector, [[0.0; 4]; 2]);
            end.centre = placed.point(simd, end.frame, &end.local_centre).store();
            let node = &own.tree.nodes()[mount.node];
            (size, inverse_mass) =
                (min(motion.size.into(), size), inverse_mass + node.lever * node.lever / node.typical_inertia);
            extent = max(motion.reach.into(), extent);
        }
        self.follow(simd, placed, &own.state.velocities);

        let fixed = (!self.is_between_links).then(|| Pose::from(&inputs.placements[bodies[1] as usize]));
        // For each end, its frame in the tree if it has one, and its rotation in that frame.
        let mut mounts = [(None, fixed.map_or(Rotation::identity(), |pose| pose.rotation)); 2];
        for (mount, link) in mounts.iter_mut().zip(links).filter(|(_, link)| *link != usize::MAX) {
            *mount = (Some(own.tree.mounts()[link].frame), own.links[link].centre.rotation);
        }
        let second = fixed.as_ref().map_or(self.ends[1].centre, |pose| padded(&(pose.position - origin)));
        let offset = Quad::load(simd, &self.ends[0].centre) - Quad::load(simd, &second);
        let normal = to_world(simd, placed, &mounts[1], manifold.surface.normal);
        let normal = normal * (1.0 / normal.dot(normal).sqrt());
        self.first_normal = normal.store();
        self.slop =
            patch_slop(slop_between(size, extent), manifold, unpadded(offset.store()), unpadded(normal.store()));

        let (h, duration, response) = (f64::from(inputs.step.h), f64::from(inputs.step.duration), manifold.response());
        (self.point_count, self.blow, self.totals) = (manifold.point_count(), 0.0, Default::default());
        let mut to_second = offset;
        for (number, point) in manifold.points[..self.point_count].iter().enumerate() {
            let core = to_world(simd, placed, &mounts[0], point.position);
            let separation = normal.dot(core + offset) - f64::from(point.rest_height);
            if number == 0 && self.is_between_links {
                // The second link is pushed where the first will have come to when they meet.
                let velocity =
                    Quad::load(simd, &self.ends[0].velocity[0]) - Quad::load(simd, &self.ends[1].velocity[0]);
                let closing = -normal.dot(velocity);
                to_second = offset
                    + velocity
                        * if separation > 0.0 && separation < closing * duration { separation / closing } else { 0.0 };
            }
            let arm = core - normal * f64::from(manifold.surface.radius);
            let impulse = f64::from(manifold.normal_load.forces[number]) * h;
            self.rows[number] = PatchRow { separation, ..PatchRow::new(normal, [arm, arm + to_second], impulse) };
            let approach = -self.speed(simd, number);
            self.blow =
                if separation < approach * duration { max(approach / inverse_mass, self.blow) } else { self.blow };
        }

        let count = manifold.anchors.iter().take_while(|anchor| anchor.present > 0.0).count();
        (self.row_count, self.held) = (
            self.point_count + 2 * count,
            count > 0 && !response.flags.contains(MaterialFlags::DISABLE_STRONG_FRICTION),
        );
        let (forces, directions) = (manifold.friction_force.at_anchors, tangents(unpadded(normal.store())));
        for (number, anchor) in manifold.anchors[..count].iter().enumerate() {
            let force = if count == 1 { forces[0] + forces[1] } else { forces[number] }.cast::<f64>();
            let (arm, first, mut squared) =
                (to_world(simd, placed, &mounts[0], anchor.on_first), self.point_count + 2 * number, 0.0);
            let drift =
                true_drift(unpadded((arm + offset - to_world(simd, placed, &mounts[1], anchor.on_second)).store()));
            for (row, direction) in (first..).zip(&directions) {
                let along = Quad::load(simd, &padded(direction));
                let recovery = grip_speed(drift.dot(direction), self.slop, duration);
                self.rows[row] =
                    PatchRow { recovery, ..PatchRow::new(along, [arm, arm + to_second], direction.dot(&force) * h) };
                squared += self.speed(simd, row) * self.speed(simd, row);
            }
            self.friction[number] = friction_coefficient(&response, squared.sqrt() > SLIDING_SPEED.into(), count);
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn rows(&self) -> &[PatchRow] {
        &self.rows[..self.row_count]
    }

    #[inline(always)]
    pub(super) fn rows_mut(&mut self) -> &mut [PatchRow] {
        &mut self.rows[..self.row_count]
    }

    #[inline(always)]
    fn ends_mut(&mut self) -> &mut [End] {
        &mut self.ends[..1 + usize::from(self.is_between_links)]
    }

    /// A row's speed at some velocities of the links.
    #[inline(always)]
    fn speed_at<S: Simd>(&self, simd: S, row: usize, [first, second]: [&[Four; 2]; 2]) -> f64 {
        let (row, load) = (&self.rows[row], |parts: &Four| Quad::load(simd, parts));
        let own = load(&row.direction) * load(&first[0]) + load(&row.moments[0]) * load(&first[1]);
        if self.is_between_links {
            (own - load(&row.direction) * load(&second[0]) - load(&row.moments[1]) * load(&second[1])).sum()
        } else {
            own.sum()
        }
    }

    #[inline(always)]
    fn speed<S: Simd>(&self, simd: S, row: usize) -> f64 {
        self.speed_at(simd, row, [&self.ends[0].velocity, &self.ends[1].velocity])
    }

    /// What is added to the speed that the joints' velocities give a row now.
    #[inline(always)]
    pub(super) fn offset<S: Simd>(&self, simd: S, row: usize) -> f64 {
        self.rows[row].bias + self.speed_at(simd, row, [&self.ends[0].chord, &self.ends[1].chord])
    }

    /// Adds a row's Jacobian in joint coordinates.
    #[inline(always)]
    pub(super) fn add_jacobian<S: Simd>(&self, simd: S, placed: &PackedTree, row: usize, jacobian: &mut [f64]) {
        let (row, count) = (&self.rows[row], 1 + usize::from(self.is_between_links));
        for ((end, moment), sign) in self.ends[..count].iter().zip(&row.moments).zip([1.0, -1.0]) {
            let force = Quad::load(simd, &row.direction) * sign;
            let torque = Quad::load(simd, moment) * sign + Quad::load(simd, &end.centre).cross(force);
            placed.add_joint_forces(simd, end.node, [force, torque], jacobian);
        }
    }

    /// Takes on the links' places, after the tree has been placed.
    #[inline(always)]
    pub(super) fn place<S: Simd>(&mut self, simd: S, placed: &PackedTree) {
        for end in self.ends_mut() {
            (end.centre, end.chord) = (placed.point(simd, end.frame, &end.local_centre).store(), [[0.0; 4]; 2]);
        }
    }

    /// Takes on the curves of the links' paths in a move of this length, after the tree's bias has been found.
    #[inline(always)]
    pub(super) fn find_chords<S: Simd>(&mut self, simd: S, placed: &PackedTree, flight: f64) {
        for end in self.ends_mut() {
            let [linear, angular]: Spatial<S> = placed.drift_at(simd, end.node, Quad::load(simd, &end.centre));
            end.chord = [(linear * (0.5 * flight)).store(), (angular * (0.5 * flight)).store()];
        }
    }

    /// Takes on the links' velocities.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(&mut self, simd: S, placed: &PackedTree, speeds: &[f64]) {
        for end in self.ends_mut() {
            let [linear, angular] = placed.velocity_at(simd, end.node, Quad::load(simd, &end.centre), speeds);
            end.velocity = [
                (linear + Quad::load(simd, &end.chord[0])).store(),
                (angular + Quad::load(simd, &end.chord[1])).store(),
            ];
        }
    }

    /// Turns the rows for a time with the slower of its bodies. Constant rows would let what a turning hand holds creep outward.
    pub(super) fn turn(&mut self, time: f64) {
        if self.is_between_links {
            let [first, second] = [&self.ends[0], &self.ends[1]].map(|end| unpadded(end.velocity[1]));
            let spin = if first.norm_squared() < second.norm_squared() { first } else { second };
            let turn = rotation_about(spin * time).to_rotation_matrix();
            for row in self.rows_mut() {
                let [first, second] = &mut row.moments;
                [&mut row.direction, first, second]
                    .into_iter()
                    .for_each(|part| *part = padded(&(turn * unpadded(*part))));
            }
        }
    }

    /// Sets the rows for a kick. If a move of `h` follows, a gap may close in that. If none does, only what has arrived may push.
    #[inline(always)]
    pub(super) fn begin_kick(&mut self, inverse_h: f64, is_last: bool) {
        let (slop, points) = (self.slop, self.point_count);
        for (number, row) in self.rows_mut().iter_mut().enumerate() {
            let is_apart = number < points && row.separation > slop;
            row.bias = if is_apart && !is_last { row.separation * inverse_h } else { row.recovery };
            row.is_on = !(is_apart && is_last && row.impulse == 0.0);
        }
    }

    /// Sets the rows for a displacement that takes up to `push_out` from each overlap.
    pub(super) fn begin_correction(&mut self, push_out: f64) {
        self.rows_mut()
            .iter_mut()
            .for_each(|row| (row.impulse, row.bias, row.is_on) = (0.0, max(row.separation, -push_out), true));
    }

    #[inline(always)]
    pub(super) fn is_loaded(&self) -> bool {
        self.rows[..self.point_count].iter().any(|row| row.impulse > 0.0)
    }

    /// Whether a point would pass its gap at the links' present velocities.
    #[inline(always)]
    pub(super) fn is_closing<S: Simd>(&self, simd: S) -> bool {
        let mut any = false;
        for point in 0..self.point_count {
            any |= self.rows[point].is_on && self.speed(simd, point) + self.rows[point].bias < 0.0;
        }
        any
    }

    /// Moves the gaps on for a time at the links' present velocities.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(&mut self, simd: S, time: f64) {
        for point in 0..self.point_count {
            self.rows[point].separation += self.speed(simd, point) * time;
        }
    }

    /// Adds a kick's impulses to the totals.
    #[inline(always)]
    pub(super) fn end_kick<S: Simd>(&mut self, simd: S) {
        let load = self.rows[..self.point_count].iter().map(|row| row.impulse).sum::<f64>();
        for anchor in 0..if self.held { (self.row_count - self.point_count) / 2 } else { 0 } {
            let first = self.point_count + 2 * anchor;
            let [u, v] = [&self.rows[first], &self.rows[first + 1]];
            let slip = (self.speed(simd, first) + u.bias).abs() + (self.speed(simd, first + 1) + v.bias).abs();
            self.held &= is_gripping(
                (u.impulse * u.impulse + v.impulse * v.impulse).sqrt(),
                self.friction[anchor] * load,
                slip,
                self.slop,
            );
        }
        if !self.is_member {
            return;
        }
        let [[force, first], [_, second]] = &mut self.totals;
        for row in &mut self.rows[..self.row_count] {
            row.total += row.impulse;
            for (total, part) in
                [(&mut *force, &row.direction), (&mut *first, &row.moments[0]), (&mut *second, &row.moments[1])]
            {
                *total = (Quad::load(simd, total) + Quad::load(simd, part) * row.impulse).store();
            }
        }
    }

    pub(super) fn overlap(&self) -> f64 {
        self.rows[..self.point_count].iter().fold(0.0, |worst, row| max(-row.separation, worst))
    }

    /// Writes the step's loads to the manifold, and adds their means to those of the links.
    pub(super) fn store(&self, inputs: &Inputs<'_>, manifold: &mut Manifold, on_links: &mut [[f64; 6]]) {
        let mut loads = PatchLoads {
            held: self.held,
            blow: self.blow,
            overlap: self.overlap(),
            slop: self.slop,
            ..PatchLoads::default()
        };
        for (number, row) in self.rows().iter().enumerate() {
            match number.checked_sub(self.point_count) {
                None => (loads.last_points[number], loads.total_points[number]) = (row.impulse, row.total),
                Some(part) => {
                    loads.last_cones[part / 2] += unpadded(row.direction) * row.impulse;
                    loads.total_cones[part / 2] += unpadded(row.direction) * row.total;
                }
            }
        }
        if self.is_between_links {
            // The rows have turned, and the report must add up to the true impulse.
            let shown = unpadded(self.first_normal) * loads.total_points.iter().sum::<f64>() + loads.total_cones[1];
            loads.total_cones[0] = unpadded(self.totals[0][0]) - shown;
        }
        loads.write(inputs.step, manifold);
        let (count, force) = (1 + usize::from(self.is_between_links), &self.totals[0][0]);
        for ((end, [_, torque]), sign) in self.ends[..count].iter().zip(&self.totals).zip([1.0, -1.0]) {
            let (parts, factor) = (force[..3].iter().chain(&torque[..3]), sign / f64::from(inputs.step.duration));
            on_links[end.link].iter_mut().zip(parts).for_each(|(sum, part)| *sum += part * factor);
        }
    }
}

impl PatchRow {
    #[inline(always)]
    fn new<S: Simd>(direction: Quad<S>, arms: [Quad<S>; 2], impulse: f64) -> Self {
        let moments = [arms[0].cross(direction).store(), arms[1].cross(direction).store()];
        Self { direction: direction.store(), moments, impulse, ..Self::default() }
    }
}
