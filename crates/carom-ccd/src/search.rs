//! Sweeps one pair along its bodies' legs, and finds the points at which the shapes meet.

use arrayvec::ArrayVec;
use carom_core::NONE;
use carom_core::manifold::MOST_POINTS;
use carom_math::{Real, Vec3, max, min};
use carom_narrowphase::{Cast, Meeting, Patch, Workspace};

use crate::history::History;
use crate::{Shapes, SweptPair};

/// This share of a jolt counts as speed, so that a body is swept long before a blow could sink it by its own size.
const JOLT_SHARE: Real = 0.05;

/// Where two shapes meet, in the world.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) normal: Vec3,
    pub(crate) points: ArrayVec<Vec3, MOST_POINTS>,
    pub(crate) triangle: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub(crate) pair: SweptPair,
    pub(crate) time: Real,
    /// There is none if the sweep could go no further, though it found no touch.
    pub(crate) region: Option<Region>,
}

/// One worker's scratch space and findings.
#[derive(Debug)]
pub(crate) struct Searcher {
    workspace: Workspace,
    patches: Vec<Patch>,
    pub(crate) hits: Vec<Hit>,
    pub(crate) sweeps: usize,
}

impl Default for Searcher {
    fn default() -> Self {
        Self { workspace: Workspace::roomy(), patches: Vec::new(), hits: Vec::new(), sweeps: 0 }
    }
}

impl Searcher {
    /// Finds a solved pair's first hit from a time on, or an unsolved pair's first along each leg.
    pub(crate) fn search(
        &mut self,
        history: &History,
        pair: &SweptPair,
        shapes: &Shapes<'_>,
        mut time: Real,
        duration: Real,
    ) {
        while time < duration {
            let (first, first_end) = history.leg_at(pair.bodies[0], time);
            let (second, second_end) = history.leg_at(pair.bodies[1], time);
            let end = min(min(first_end, second_end), duration);
            let turning =
                first.glide.angular.norm() * shapes.reaches[0] + second.glide.angular.norm() * shapes.reaches[1];
            let sinking = JOLT_SHARE * (first.jolt + second.jolt);
            let is_fast = ((first.glide.linear - second.glide.linear).norm() + turning + sinking) * duration
                > shapes.least_travel;
            if is_fast && !history.is_passing_through(pair.bodies[0], pair.id, time) {
                let cast = Cast {
                    shapes: shapes.geometries,
                    locals: shapes.locals,
                    glides: [first.glide.after(time - first.start), second.glide.after(time - second.start)],
                    duration: end - time,
                    distance: shapes.rest_distance,
                    solid: pair.solved,
                };
                self.sweeps += 1;
                if let Some(meeting) = self.workspace.cast(&cast) {
                    let region = self.region(&cast, meeting);
                    self.hits.push(Hit { pair: *pair, time: min(time + meeting.time, end), region });
                    if pair.solved {
                        return;
                    }
                }
            }
            time = end;
        }
    }

    /// Of the patches that the shapes have as they meet, the one that closes fastest.
    fn region(&mut self, cast: &Cast<'_>, meeting: Meeting) -> Option<Region> {
        if meeting.unsure {
            return None;
        }
        let to_world = self.workspace.patches_at(cast, meeting, &mut self.patches);
        let bodies = cast.glides.map(|glide| glide.after(meeting.time));
        let velocity = |side: usize, point: Vec3| {
            bodies[side].linear + bodies[side].angular.cross(&(point - bodies[side].start.translation.vector))
        };
        let regions = self.patches.iter().map(|patch| {
            let region = Region {
                normal: to_world.vector(patch.normal),
                points: patch.points.iter().map(|point| to_world.point(patch.position(point))).collect(),
                triangle: patch.points.first().map_or(NONE, |point| point.triangle),
            };
            let closing =
                region.points.iter().map(|&point| (velocity(1, point) - velocity(0, point)).dot(&region.normal));
            (closing.fold(Real::MIN, max), region)
        });
        regions.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, region)| region)
    }
}
