//! Getting out of what has moved into a character.

use carom_core::BodyKind;
use carom_math::{Vec3, max};
use carom_pipeline::{Hit, Target};

use crate::mover::{MAX_ITERATIONS, Mover, SlideMode};
use crate::surroundings::Checked;

/// Rounds over the planes, for the way out of several overlaps. A sharp wedge takes many.
const ROUNDS: usize = 200;

impl Mover<'_> {
    /// Gets out of whichever shapes the solver cannot move out of its way, but never by going through another. Returns whether it could.
    pub(crate) fn depenetrate(&mut self) -> Checked<bool> {
        for iteration in 0..=MAX_ITERATIONS {
            let mut hits = self.around.all(self.probe_near().within(0.0), self.position, |_| true)?;
            hits.retain(|hit| self.is_unyielding(hit));
            let Some(&deepest) = hits.first() else { break };
            if iteration == MAX_ITERATIONS {
                return Ok(-deepest.distance() <= self.settings.skin + self.clearance);
            }
            if let Some((along, distance)) = self.way_out_of_all(&hits).and_then(carom_math::direction) {
                // Between crossed shapes, the way out is deeper into each at first. A mesh may be in the way elsewhere too.
                let is_other =
                    |target: &Target| !hits.iter().any(|hit| hit.shape() == target.shape() && hit.triangle().is_none());
                self.position +=
                    along * self.cast_among(along, distance, is_other)?.map_or(distance, |(_, free)| max(free, 0.0));
                continue;
            }
            // Straight up, or it would creep down a slope.
            let normal = deepest.normal();
            let out = if self.is_walkable(normal) { self.up / self.up.dot(&normal) } else { normal };
            self.slide(out * (self.clearance - deepest.distance()), SlideMode::Carried)?;
        }
        Ok(true)
    }

    /// A dynamic body that it has sunk into from above is held up by something, and could only be crushed.
    fn is_unyielding(&self, hit: &Hit) -> bool {
        self.around.world.body(hit.body().id()).is_ok_and(|body| body.kind() != BodyKind::Dynamic)
            || self.is_footing(hit)
    }

    /// The shortest move that leaves the planes of two or more overlaps, by Hildreth's method, if there is one that is not far.
    fn way_out_of_all(&self, hits: &[Hit]) -> Option<Vec3> {
        let shortfall = |hit: &Hit, way: &Vec3| self.clearance - hit.distance() - hit.normal().dot(way);
        let (mut way, mut pushes) = (Vec3::zeros(), vec![0.0; hits.len()]);
        for _ in 0..ROUNDS {
            for (hit, push) in hits.iter().zip(&mut pushes) {
                let change = max(shortfall(hit, &way), -*push);
                (way, *push) = (way + hit.normal() * change, *push + change);
            }
        }
        let is_out = hits.iter().all(|hit| shortfall(hit, &way) < 0.5 * self.clearance);
        (hits.len() > 1 && is_out && way.norm() < 4.0 * (self.half_height + self.radius)).then_some(way)
    }
}
