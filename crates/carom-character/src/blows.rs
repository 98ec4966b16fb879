//! What a character's mass does in a collision.
//!
//! To the solver a character is kinematic, and would stop anything dead. So before the step it shares its momentum with what is too much for
//! it to hold off, and moves out of the way of that. The solver then finds nothing left to stop.

use carom_core::BodyKind;
use carom_math::{Real, Vec3, direction, max, min};
use carom_pipeline::{Hit, Target};

use crate::mover::Mover;
use crate::push::inverse_mass_at;
use crate::surroundings::Checked;

/// Bodies are looked for as far off as one at this speed, in m/s, would come from in the step.
const MAX_SPEED: Real = 100.0;
/// A body shoves it only by a surface whose normal is within this sine (45°) of level.
const MAX_TILT: Real = 0.7;

/// An impulse that a body is owed, in N·s, and where.
pub(crate) type Blow = (Hit, Vec3);

impl Mover<'_> {
    /// The upward speed that it has left after meeting the bodies over its head that it can lift. It then ignores those, and the
    /// solver carries them up.
    pub(crate) fn lift(&mut self, mut rise: Real, duration: Real) -> Checked<Real> {
        while rise > 0.0
            && let Some((hit, _)) = self.cast_among(self.up, rise * duration, |_| true)?
        {
            let body = self.around.world.body(hit.body().id()).ok().filter(|_| hit.normal().dot(&self.up) < -MAX_TILT);
            let Some((body, mass)) = body.and_then(|body| Some((body, body.mass()?))) else { break };
            // One that has sunk into it is held from above.
            let nearest =
                self.around.nearest(self.probe_near(), self.position, |target| target.body() == hit.body())?;
            let is_wedged = nearest.is_some_and(|own| own.distance() < -(1.5 * self.settings.skin + self.clearance));
            if is_wedged || mass * self.around.world.gravity().norm() > self.settings.push_force {
                break;
            }
            let own = min(body.velocity_at_precise(hit.precise_position()).dot(&self.up), rise);
            rise = max(rise + (own - rise) * mass / (mass + self.settings.mass), 0.0);
            self.around.ignored.push(body.id());
        }
        Ok(rise)
    }

    /// After its own move from `start`, gives way to the bodies that would run into it. `before` is its velocity in the last step.
    /// Returns the blows that those are owed, and whether it had room.
    pub(crate) fn give_way(
        &mut self,
        ground: &mut Option<Hit>,
        [start, before]: [Vec3; 2],
        duration: Real,
    ) -> Checked<(Vec<Blow>, bool)> {
        let (world, underfoot) = (self.around.world, ground.map(|hit| hit.body()));
        let is_coming = |target: &Target| {
            let is_moving = || world.body(target.body().id()).is_ok_and(|body| !body.is_sleeping());
            target.kind() == BodyKind::Dynamic && Some(target.body()) != underfoot && is_moving()
        };
        let (mut blows, mut has_room) = (Vec::<Blow>::new(), true);
        for near in self.around.all(self.probe_near().within(MAX_SPEED * duration), start, is_coming)? {
            let intended = (self.position - start) / duration;
            if blows.iter().any(|(hit, _)| hit.body() == near.body()) {
                continue;
            }
            let Some((hit, gap)) = self.meeting(near, [start, intended], duration)? else { continue };
            let away = direction(self.horizontal(hit.normal())).filter(|_| hit.normal().dot(&self.up).abs() < MAX_TILT);
            let (Some((away, _)), Ok(body)) = (away, world.body(hit.body().id())) else { continue };
            // They end the step touching, and the body loses what the character gains and what its legs hold off.
            let (speed, yielding) =
                (body.velocity_at_precise(hit.precise_position()).dot(&away), inverse_mass_at(body, &hit, away));
            let (mass, bracing, had) =
                (self.settings.mass, self.settings.push_force * duration, min(before.dot(&away), speed));
            let shared = (speed - gap / duration + yielding * (mass * had - bracing)) / (1.0 + yielding * mass);
            let extra = shared - intended.dot(&away);
            if shared > 0.0 && extra > 0.0 {
                let from = self.position;
                self.shift(ground, away * (extra * duration))?;
                has_room &= (self.position - from).dot(&away) > 0.5 * extra * duration - self.clearance;
                self.velocity += away * extra;
                blows.push((hit, away * -max(mass * (shared - had) + bracing, 0.0)));
            }
        }
        Ok((blows, has_room))
    }

    /// Where a shape that is `near` would meet it in the step, and the gap along the normal there.
    fn meeting(&self, near: Hit, [start, intended]: [Vec3; 2], duration: Real) -> Checked<Option<(Hit, Real)>> {
        let Ok(body) = self.around.world.body(near.body().id()) else { return Ok(None) };
        let (coming, gap) = (body.velocity_at_precise(near.precise_position()), near.distance() - self.clearance);
        let is_closing = coming.dot(&near.normal()) > 0.0 && (coming - intended).dot(&near.normal()) * duration > gap;
        match direction(intended - coming).filter(|_| is_closing) {
            None => Ok(None),
            Some(_) if gap <= self.clearance => Ok(Some((near, max(gap, -self.settings.skin)))),
            // A corner that comes nearer may yet pass by.
            Some((along, speed)) => {
                let probe = self.probe_along(along).within(speed * duration);
                let hit = self.around.nearest(probe, start, |target| target.shape() == near.shape())?;
                Ok(hit.map(|hit| (hit, -hit.distance() * along.dot(&hit.normal()) - self.clearance)))
            }
        }
    }
}
