//! One move of a capsule through the world, by shape casts.
//!
//! The capsule that is cast is the character's, grown by its skin. It stops a little short of what it meets, so that the
//! next cast along that surface does not catch on the seams of a floor or a wall.

use carom_core::InvalidValue;
use carom_geometry::Geometry;
use carom_math::{Pose, Real, Rotation, Vec3, direction, max, min, rotation_about};
use carom_pipeline::{Hit, Probe, SceneQuery};

use crate::CharacterController;

/// How far short it stops, as a share of the radius...
const CLEARANCE: Real = 2e-3;
/// ...plus this share of its coordinates, for their rounding.
const ROUNDING: Real = 5e-7;
/// Ground within this many clearances is underfoot.
const UNDERFOOT: Real = 4.0;
/// Stepping up must get further than staying low by this share of the clearance, or it is only rounding.
const MIN_GAIN: Real = 0.1;
/// A smaller drop, in clearances, is rounding, and would keep a character at rest from sleeping.
const MIN_DROP: Real = 0.25;
/// The most surfaces that one slide follows, and the most overlaps that one move gets out of.
const MAX_TURNS: usize = 5;
/// An edge's top is looked for this share of the radius beyond the edge.
const BEYOND_EDGE: Real = 0.05;
/// Allows for rounding in a slope that is just at the limit.
const SLOPE_SLACK: Real = 1e-4;

type Checked<T> = Result<T, InvalidValue>;

#[derive(Clone, Copy, PartialEq)]
enum Gait {
    /// Along the ground, where steep slopes are walls and gentle ones cost no speed.
    Walking,
    /// Through the air, until it lands.
    Flying,
    /// Moved by its platform, or by what presses on it.
    Riding,
}

pub(crate) struct Walker<'a> {
    settings: &'a CharacterController,
    obstacles: SceneQuery<'a>,
    capsule: Geometry,
    radius: Real,
    half_height: Real,
    rotation: Rotation,
    clearance: Real,
    /// The least upward part of the normal of ground that can be stood on.
    min_rise: Real,
    /// One side of a groove between steep slopes that has stopped its fall.
    wedge: Option<Hit>,
    pub(crate) up: Vec3,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) hits: Vec<Hit>,
}

/// A vector less any part that goes into a surface.
fn clipped(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * min(vector.dot(&normal), 0.0)
}

impl<'a> Walker<'a> {
    pub(crate) fn new(
        settings: &'a CharacterController,
        obstacles: SceneQuery<'a>,
        (radius, half_height): (Real, Real),
        pose: Pose,
    ) -> Self {
        let (radius, position) = (radius + settings.skin, pose.translation.vector);
        Self {
            settings,
            obstacles,
            capsule: Geometry::Capsule { radius, half_height },
            radius,
            half_height,
            rotation: pose.rotation,
            clearance: CLEARANCE * radius + ROUNDING * position.amax(),
            min_rise: (rotation_about(Vec3::x() * settings.max_slope) * Vec3::y()).y - SLOPE_SLACK,
            wedge: None,
            up: pose.rotation * Vec3::y(),
            position,
            velocity: Vec3::zeros(),
            hits: Vec::new(),
        }
    }

    /// Makes its own move, and returns the ground that it ends on.
    pub(crate) fn walk(&mut self, velocity: Vec3, duration: Real) -> Checked<Option<Hit>> {
        self.velocity = velocity;
        let (rise, underfoot) = (velocity.dot(&self.up), 2.0 * UNDERFOOT * self.clearance);
        let footing = if rise > 0.0 { None } else { self.settle(underfoot)? };
        let ground = match footing {
            None => {
                self.slide(velocity * duration, Gait::Flying)?;
                if self.velocity.dot(&self.up) > 0.0 && rise > 0.0 {
                    None
                } else {
                    self.settle(underfoot)?.or(self.wedge)
                }
            }
            Some(footing) => {
                self.velocity = self.level(velocity);
                let ground = self.stride(self.velocity * duration, footing)?;
                if ground.is_none() {
                    self.velocity += self.up * rise;
                    self.slide(self.up * (rise * duration), Gait::Flying)?;
                }
                ground
            }
        };
        if ground.is_some() {
            self.velocity = self.level(self.velocity);
        }
        Ok(ground)
    }

    /// Is carried among other obstacles, which leaves its own velocity as it is.
    pub(crate) fn ride(&mut self, obstacles: SceneQuery<'a>, travel: Vec3) -> Checked<()> {
        let velocity = self.velocity;
        self.obstacles = obstacles;
        self.slide(travel, Gait::Riding)?;
        self.velocity = velocity;
        Ok(())
    }

    fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(&self.up)
    }

    fn is_gentle(&self, normal: Vec3) -> bool {
        normal.dot(&self.up) >= self.min_rise
    }

    /// Gets out of whichever `firm` shapes have moved into it, but never by going through another. Says whether it could.
    pub(crate) fn get_clear(&mut self, firm: &SceneQuery<'_>) -> Checked<bool> {
        for turn in 0..=MAX_TURNS {
            let probe = Probe::overlap(self.capsule.clone(), self.position).rotation(self.rotation);
            let Some(hit) = firm.nearest(&probe)? else { break };
            if turn == MAX_TURNS {
                return Ok(-hit.distance() <= self.settings.skin + self.clearance);
            }
            // Straight up, or it would creep down a slope.
            let out = if self.is_gentle(hit.normal()) { self.up / self.up.dot(&hit.normal()) } else { hit.normal() };
            self.slide(out * (self.clearance - hit.distance()), Gait::Riding)?;
        }
        Ok(true)
    }

    /// What it would meet along a unit direction, and how far it can go and keep its clearance, which may be negative.
    fn look(&self, along: Vec3, distance: Real) -> Checked<Option<(Hit, Real)>> {
        let probe = Probe::cast(self.capsule.clone(), self.position, along).rotation(self.rotation);
        let hit = self.obstacles.nearest(&probe.within(distance).free_to_leave())?;
        Ok(hit.map(|hit| (hit, hit.distance() - self.clearance / max(-along.dot(&hit.normal()), 1.0 / UNDERFOOT))))
    }

    /// Goes as far as it can along a unit direction, and returns what stopped it and how far it went.
    fn advance(&mut self, along: Vec3, distance: Real) -> Checked<(Option<Hit>, Real)> {
        let (hit, gone) =
            self.look(along, distance)?.map_or((None, distance), |(hit, room)| (Some(hit), max(room, 0.0)));
        self.position += along * gone;
        Ok((hit, gone))
    }

    /// Says whether a wall was in the way.
    fn slide(&mut self, mut motion: Vec3, gait: Gait) -> Checked<bool> {
        let (mut wanted, mut last_wall, mut was_blocked) = (motion, None::<Vec3>, false);
        for _ in 0..MAX_TURNS {
            let Some((along, distance)) = direction(motion) else { break };
            let (Some(hit), gone) = self.advance(along, distance)? else { break };
            self.hits.push(hit);
            motion = along * (distance - gone);
            let mut normal = hit.normal();
            if gait != Gait::Riding && self.is_gentle(normal) {
                // Its level motion goes on, over the slope.
                motion = self.level(motion);
                motion -= self.up * min(motion.dot(&normal) / self.up.dot(&normal), 0.0);
                continue;
            }
            was_blocked = true;
            let is_pressed_up = normal.dot(&self.up) > 0.0 && self.level(motion).dot(&normal) < 0.0;
            if gait == Gait::Walking || gait == Gait::Flying && is_pressed_up {
                normal = direction(self.level(normal)).map_or(normal, |(level, _)| level);
                wanted = clipped(wanted, normal);
            }
            // A steep slope deflects a fall and does not slow it, since its caller keeps only the upward part.
            let fall = self.up * if normal.dot(&self.up) > 0.0 { min(self.velocity.dot(&self.up), 0.0) } else { 0.0 };
            (motion, self.velocity) = (clipped(motion, normal), clipped(self.velocity - fall, normal) + fall);
            if let Some(other) = last_wall.replace(normal).filter(|other| motion.dot(other) < 0.0) {
                let crease = direction(normal.cross(&other)).map_or(Vec3::zeros(), |(crease, _)| crease);
                let is_groove = self.level(normal).dot(&other) < 0.0 && self.level(crease).norm() >= self.min_rise;
                if gait == Gait::Flying && is_groove && (normal + other).dot(&self.up) > 0.0 {
                    self.wedge = Some(hit);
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
    fn stride(&mut self, motion: Vec3, footing: Hit) -> Checked<Option<Hit>> {
        let (start, velocity, snap) =
            (self.position, self.velocity, self.settings.snap_distance + UNDERFOOT * self.clearance);
        let was_blocked = self.slide(motion, Gait::Walking)?;
        if was_blocked && self.settings.step_height > 0.0 {
            let (low_road, hits) = ((self.position, self.velocity), self.hits.len());
            (self.position, self.velocity) = (start, velocity);
            let (_, lift) = self.advance(self.up, self.settings.step_height + self.clearance)?;
            self.slide(motion, Gait::Walking)?;
            let gain = (self.position - low_road.0).dot(&motion)
                - MIN_GAIN * min(self.clearance, motion.norm()) * motion.norm();
            let is_low = |top: &Hit| {
                (top.position() - footing.position()).dot(&self.up) <= self.settings.step_height + self.clearance
            };
            let top = if gain > 0.0 { self.ground_below(lift + snap)?.filter(|(top, _)| is_low(top)) } else { None };
            if let Some((top, drop)) = top {
                self.position -= self.up * drop;
                self.hits.drain(..hits);
                return Ok(Some(top));
            }
            (self.position, self.velocity) = low_road;
            self.hits.truncate(hits);
        }
        self.settle(snap + max((self.position - start).dot(&self.up), 0.0))
    }

    /// Drops onto ground that is within a distance.
    fn settle(&mut self, distance: Real) -> Checked<Option<Hit>> {
        let ground = self.ground_below(distance)?;
        Ok(ground.map(|(ground, drop)| {
            self.position -= self.up * if drop.abs() > MIN_DROP * self.clearance { drop } else { 0.0 };
            ground
        }))
    }

    /// Ground that can be stood on, and the drop to it.
    fn ground_below(&self, distance: Real) -> Checked<Option<(Hit, Real)>> {
        let Some(below @ (hit, drop)) = self.look(-self.up, distance)? else { return Ok(None) };
        if self.is_gentle(hit.normal()) || self.is_ledge(&hit)? {
            return Ok(Some(below));
        }
        // At the foot of a steep slope it stands on both, and may meet either first.
        let probe = Probe::near(self.capsule.clone(), self.position - self.up * drop).rotation(self.rotation);
        let touched = self.obstacles.all(&probe.within(UNDERFOOT * self.clearance))?;
        // One mesh may be both, and gives only its nearest hit, so the ground straight below is sought too.
        let below = self.obstacles.nearest(&Probe::ray(self.position - self.up * drop, -self.up))?;
        let is_underfoot = |hit: &Hit| {
            (hit.distance() - self.half_height) * hit.normal().dot(&self.up) <= self.radius + UNDERFOOT * self.clearance
        };
        let under = touched.into_iter().chain(below.filter(is_underfoot)).find(|hit| self.is_gentle(hit.normal()));
        Ok(under.map(|ground| (ground, drop)))
    }

    /// Whether a steep normal is only that of the capsule's round foot, on the edge of gentle ground.
    fn is_ledge(&self, hit: &Hit) -> Checked<bool> {
        let Some((outward, _)) = direction(self.level(hit.normal())) else { return Ok(false) };
        let beyond = BEYOND_EDGE * self.radius;
        let height = beyond / self.min_rise + self.clearance;
        let ray = Probe::ray(hit.position() - outward * beyond + self.up * height, -self.up).within(2.0 * height);
        Ok(self.obstacles.nearest(&ray)?.is_some_and(|top| top.distance() > 0.0 && self.is_gentle(top.normal())))
    }
}
