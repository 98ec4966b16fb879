//! One move of a capsule through the world, by shape casts.
//!
//! The capsule that is cast is the character's, grown by most of its skin. It stops the rest short of what it meets, so that the
//! next cast along that surface does not catch on the seams of a floor or a wall.

use carom_core::BodyId;
use carom_geometry::Geometry;
use carom_math::{Real, Rotation, Vec3, direction, max, min, rotation_about};
use carom_pipeline::{Hit, Probe, Target};

use crate::controller::CharacterController;
use crate::surroundings::{Checked, Surroundings};

/// The clearance is the gap at which the capsule stops short of a surface. This is its share of the radius.
const CLEARANCE: Real = 2e-3;
/// The clearance also grows by this share of the capsule's largest coordinate, to cover the rounding of a large shape's own
/// coordinates. A shape is taken to reach no farther than the second of these, in metres.
const CLEARANCE_PER_COORDINATE: Real = 5e-7;
const MAX_COORDINATE: Real = 5e3;
/// The character stands on ground that is within this many clearances.
const GROUND_MARGIN: Real = 4.0;
/// Stepping up must get further than staying low by this share of the clearance, or it is only rounding.
const MIN_STEP_GAIN: Real = 0.1;
/// A smaller drop, in clearances, is rounding, and would keep a character at rest from sleeping.
const MIN_DROP: Real = 0.1;
/// The most surfaces that one slide follows, and the most overlaps that one move gets out of.
pub(crate) const MAX_ITERATIONS: usize = 5;
/// The top of a ledge is looked for this share of the radius beyond its edge.
const LEDGE_PROBE_OFFSET: Real = 0.05;
/// Allows for rounding in a slope that is just at the limit.
const SLOPE_TOLERANCE: Real = 1e-4;
/// Allows for rounding between two walls that are flush, which make no corner.
const CORNER_TOLERANCE: Real = 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SlideMode {
    /// Along the ground, where steep slopes are walls and walkable ones cost no speed.
    Ground,
    /// Through the air, until it lands.
    Air,
    /// Moved by its platform, or by what presses on it.
    Carried,
}

pub(crate) struct Mover<'a> {
    pub(crate) settings: &'a CharacterController,
    pub(crate) around: Surroundings<'a>,
    capsule: Geometry,
    pub(crate) radius: Real,
    pub(crate) half_height: Real,
    rotation: Rotation,
    pub(crate) clearance: Real,
    /// The least upward part of the normal of ground that can be stood on.
    min_normal_up: Real,
    /// One side of a groove between steep slopes that has stopped its fall.
    groove_side: Option<Hit>,
    pub(crate) up: Vec3,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) hits: Vec<Hit>,
}

/// A vector less any part that goes into a surface.
fn clipped(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * min(vector.dot(&normal), 0.0)
}

impl<'a> Mover<'a> {
    pub(crate) fn new(
        settings: &'a CharacterController,
        around: Surroundings<'a>,
        half_height: Real,
        rotation: Rotation,
    ) -> Self {
        let clearance =
            CLEARANCE * around.radius + CLEARANCE_PER_COORDINATE * min(around.origin.amax() as Real, MAX_COORDINATE);
        let radius = around.radius + max(settings.skin - clearance, 0.0);
        Self {
            settings,
            around,
            capsule: Geometry::Capsule { radius, half_height },
            radius,
            half_height,
            rotation,
            clearance,
            min_normal_up: (rotation_about(Vec3::x() * settings.max_slope) * Vec3::y()).y - SLOPE_TOLERANCE,
            groove_side: None,
            up: rotation * Vec3::y(),
            position: Vec3::zeros(),
            velocity: Vec3::zeros(),
            hits: Vec::new(),
        }
    }

    /// Moves by its own velocity, and returns the ground that it ends on.
    pub(crate) fn walk(&mut self, velocity: Vec3, duration: Real) -> Checked<Option<Hit>> {
        self.velocity = velocity;
        let (rise, ground_range) = (velocity.dot(&self.up), 2.0 * GROUND_MARGIN * self.clearance);
        let start_ground = if rise > 0.0 { None } else { self.snap_to_ground(ground_range)? };
        let ground = match start_ground {
            None => {
                self.slide(velocity * duration, SlideMode::Air)?;
                if self.velocity.dot(&self.up) > 0.0 && rise > 0.0 {
                    None
                } else {
                    self.snap_to_ground(ground_range)?.or(self.groove_side)
                }
            }
            Some(start_ground) => {
                self.velocity = self.horizontal(velocity);
                let ground = self.move_on_ground(self.velocity * duration, start_ground)?;
                if ground.is_none() {
                    self.velocity += self.up * rise;
                    self.slide(self.up * (rise * duration), SlideMode::Air)?;
                }
                ground
            }
        };
        if ground.is_some() {
            self.velocity = self.horizontal(self.velocity);
        }
        Ok(ground)
    }

    /// Moves with its platform. Its own velocity does not change.
    pub(crate) fn ride(&mut self, platform: BodyId, travel: Vec3) -> Checked<()> {
        let velocity = self.velocity;
        self.around.ignored.push(platform);
        self.slide(travel, SlideMode::Carried)?;
        self.around.ignored.pop();
        self.velocity = velocity;
        Ok(())
    }

    /// Is moved along the level by something else, and keeps to its ground if it can. Its own velocity does not change.
    pub(crate) fn shift(&mut self, ground: &mut Option<Hit>, travel: Vec3) -> Checked<()> {
        let velocity = self.velocity;
        match *ground {
            Some(start) => *ground = self.move_on_ground(travel, start)?,
            None => _ = self.slide(travel, SlideMode::Air)?,
        }
        self.velocity = velocity;
        Ok(())
    }

    pub(crate) fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(&self.up)
    }

    pub(crate) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(&self.up) >= self.min_normal_up
    }

    /// Whether it could stand on a hit by choice.
    pub(crate) fn is_footing(&self, hit: &Hit) -> bool {
        self.is_walkable(hit.normal()) && !self.around.is_loose(hit.shape().id())
    }

    /// Its capsule, at rest or moving. The surroundings put it in its place.
    pub(crate) fn probe_near(&self) -> Probe {
        Probe::near(self.capsule.clone(), Vec3::zeros()).rotation(self.rotation)
    }

    pub(crate) fn probe_along(&self, along: Vec3) -> Probe {
        Probe::cast(self.capsule.clone(), Vec3::zeros(), along).rotation(self.rotation).free_to_leave()
    }

    /// What it would meet along a unit direction, and how far it can go and keep its clearance, which may be negative.
    pub(crate) fn cast_among(
        &self,
        along: Vec3,
        distance: Real,
        test: impl Fn(&Target) -> bool + Send + Sync,
    ) -> Checked<Option<(Hit, Real)>> {
        let hit = self.around.nearest(self.probe_along(along).within(distance), self.position, test)?;
        Ok(hit.map(|hit| (hit, hit.distance() - self.clearance / max(-along.dot(&hit.normal()), 1.0 / GROUND_MARGIN))))
    }

    /// Goes as far as it can along a unit direction, and returns what stopped it and how far it went.
    fn advance(&mut self, along: Vec3, distance: Real) -> Checked<(Option<Hit>, Real)> {
        let (hit, travelled) = self
            .cast_among(along, distance, |_| true)?
            .map_or((None, distance), |(hit, free_distance)| (Some(hit), max(free_distance, 0.0)));
        self.position += along * travelled;
        Ok((hit, travelled))
    }

    /// Moves, and slides along what it hits. Returns whether a wall was in the way.
    pub(crate) fn slide(&mut self, mut motion: Vec3, mode: SlideMode) -> Checked<bool> {
        let asked = motion;
        let (mut wanted, mut last_wall, mut was_blocked) = (motion, None::<Vec3>, false);
        for _ in 0..MAX_ITERATIONS {
            let Some((along, distance)) = direction(motion) else { break };
            let (Some(hit), travelled) = self.advance(along, distance)? else { break };
            self.hits.push(hit);
            motion = along * (distance - travelled);
            let mut normal = hit.normal();
            if mode == SlideMode::Ground && self.is_footing(&hit) || mode == SlideMode::Air && self.is_walkable(normal)
            {
                // Its horizontal motion goes on, over the slope.
                motion = self.horizontal(motion);
                motion -= self.up * min(motion.dot(&normal) / self.up.dot(&normal), 0.0);
                continue;
            }
            was_blocked = true;
            let is_pressed_up = normal.dot(&self.up) > 0.0 && self.horizontal(motion).dot(&normal) < 0.0;
            if mode == SlideMode::Ground || mode == SlideMode::Air && is_pressed_up {
                normal = direction(self.horizontal(normal)).map_or(normal, |(horizontal, _)| horizontal);
                wanted = clipped(wanted, normal);
            }
            // A steep slope deflects a fall and does not slow it, since its caller keeps only the upward part.
            let fall = self.up * if normal.dot(&self.up) > 0.0 { min(self.velocity.dot(&self.up), 0.0) } else { 0.0 };
            (motion, self.velocity) = (clipped(motion, normal), clipped(self.velocity - fall, normal) + fall);
            // In a wide corner, what is left after one wall would slide back along the next. What was asked for would not.
            let is_cornered = |other: &Vec3| {
                let are_upright = [normal, *other].iter().all(|wall| wall.dot(&self.up).abs() < CORNER_TOLERANCE);
                motion.dot(other) < 0.0
                    || are_upright
                        && self.horizontal(clipped(asked, normal)).dot(other) < -CORNER_TOLERANCE * asked.norm()
            };
            if let Some(other) = last_wall.replace(normal).filter(is_cornered) {
                let crease = direction(normal.cross(&other)).map_or(Vec3::zeros(), |(crease, _)| crease);
                let is_groove =
                    self.horizontal(normal).dot(&other) < 0.0 && self.horizontal(crease).norm() >= self.min_normal_up;
                if mode == SlideMode::Air && is_groove && (normal + other).dot(&self.up) > 0.0 {
                    self.groove_side = Some(hit);
                }
                (motion, self.velocity) = (crease * crease.dot(&motion), crease * crease.dot(&self.velocity));
            }
            if motion.dot(&wanted) <= 0.0 {
                break;
            }
        }
        Ok(was_blocked)
    }

    /// Walks from some ground, over a step if that gets it further, and returns the ground that it ends on.
    fn move_on_ground(&mut self, motion: Vec3, start_ground: Hit) -> Checked<Option<Hit>> {
        let (start, velocity, snap) =
            (self.position, self.velocity, self.settings.snap_distance + GROUND_MARGIN * self.clearance);
        let was_blocked = self.slide(motion, SlideMode::Ground)?;
        if was_blocked && self.settings.step_height > 0.0 {
            let (without_step, hits) = ((self.position, self.velocity), self.hits.len());
            (self.position, self.velocity) = (start, velocity);
            let (_, lift) = self.advance(self.up, self.settings.step_height + self.clearance)?;
            self.slide(motion, SlideMode::Ground)?;
            let gain = (self.position - without_step.0).dot(&motion)
                - MIN_STEP_GAIN * min(self.clearance, motion.norm()) * motion.norm();
            let is_low = |top: &Hit| {
                let height = (self.around.point_of(top) - self.around.point_of(&start_ground)).dot(&self.up);
                height <= self.settings.step_height + self.clearance && !self.around.is_loose(top.shape().id())
            };
            let top = if gain > 0.0 { self.ground_below(lift + snap)?.filter(|(top, _)| is_low(top)) } else { None };
            if let Some((top, drop)) = top {
                self.position -= self.up * drop;
                self.hits.drain(..hits);
                return Ok(Some(top));
            }
            (self.position, self.velocity) = without_step;
            self.hits.truncate(hits);
        }
        self.snap_to_ground(snap + max((self.position - start).dot(&self.up), 0.0))
    }

    /// Drops onto walkable ground, if there is any within `distance`.
    fn snap_to_ground(&mut self, distance: Real) -> Checked<Option<Hit>> {
        let ground = self.ground_below(distance)?;
        Ok(ground.map(|(ground, drop)| {
            self.position -= self.up * if drop.abs() > MIN_DROP * self.clearance { drop } else { 0.0 };
            ground
        }))
    }

    /// Ground that can be stood on, and the drop to it. Something loose is ground only if it has the character's whole weight.
    fn ground_below(&self, distance: Real) -> Checked<Option<(Hit, Real)>> {
        let Some(mut below) = self.cast_among(-self.up, distance, |_| true)? else { return Ok(None) };
        if self.around.is_loose(below.0.shape().id()) {
            let reach = below.0.distance() + self.settings.skin + GROUND_MARGIN * self.clearance;
            below =
                self.cast_among(-self.up, reach, |target| !self.around.is_loose(target.shape().id()))?.unwrap_or(below);
        }
        let (hit, drop) = below;
        if self.is_walkable(hit.normal()) || self.is_ledge(&hit)? {
            return Ok(Some(below));
        }
        // At the foot of a steep slope it stands on both, and may meet either first.
        let foot = self.position - self.up * drop;
        let touched = self.around.all(self.probe_near().within(GROUND_MARGIN * self.clearance), foot, |_| true)?;
        // One mesh may be both, and gives only its nearest hit, so the ground straight below is sought too.
        let below = self.around.nearest(Probe::ray(foot, -self.up), foot, |_| true)?;
        let is_underfoot = |hit: &Hit| {
            (hit.distance() - self.half_height) * hit.normal().dot(&self.up)
                <= self.radius + GROUND_MARGIN * self.clearance
        };
        let under = touched.into_iter().chain(below.filter(is_underfoot)).find(|hit| self.is_walkable(hit.normal()));
        Ok(under.map(|ground| (ground, drop)))
    }

    /// Whether a steep normal is only that of the capsule's round foot, on the edge of walkable ground.
    fn is_ledge(&self, hit: &Hit) -> Checked<bool> {
        let Some((outward, _)) = direction(self.horizontal(hit.normal())) else { return Ok(false) };
        let beyond = LEDGE_PROBE_OFFSET * self.radius;
        let height = beyond / self.min_normal_up + self.clearance;
        let above = self.around.point_of(hit) - outward * beyond + self.up * height;
        let top = self.around.nearest(Probe::ray(above, -self.up).within(2.0 * height), above, |_| true)?;
        Ok(top.is_some_and(|top| top.distance() > 0.0 && self.is_footing(&top)))
    }
}
