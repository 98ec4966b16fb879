//! Sweeps one pair along its bodies' segments, and finds the points at which the shapes meet.

use std::ops::Range;

use arrayvec::ArrayVec;
use carom_core::NONE;
use carom_math::{Real, Vec3, max, min};
use carom_narrowphase::{Cast, Foregone, Glide, Patch, Sensitivity, TimeOfImpact, Workspace};

use crate::course::{Course, Shapes, SweptPair};
use crate::history::{Motion, Rooms};
use crate::hit::{ContactRegion, Hit};
use crate::outcome::Outcome;
use crate::paths::{Path, Paths};
use crate::queue::{Progress, QueuedHit};
use crate::segment::Segment;

/// Shapes that start in contact meet an eighth of a graze deeper, and a rim that rolls meets the floor again and again. So that this
/// does not add up, each impact that is deeper than a graze gives back up to this share of one.
const MAX_LIFT: Real = 0.5;

/// This fraction of the speed change that contacts gave a body counts as speed, so that the body is swept long before a
/// hit could press it in by its own size.
const CONTACT_SPEED_WEIGHT: Real = 0.05;

/// The data of this many bodies' pairs can be on its way to the cache at once.
const BODIES_AT_ONCE: usize = 8;

/// One worker's scratch space and findings.
#[derive(Debug, Default)]
pub(crate) struct Searcher {
    pub(crate) number: u32,
    pub(crate) workspace: Workspace,
    patches: Vec<Patch>,
    /// The pairs of the bodies that it is sweeping.
    pub(crate) pairs: Vec<SweptPair>,
    pub(crate) max_pairs: usize,
    /// Its hits whose outcomes are open, and what it has for the queue.
    pub(crate) hits: Vec<Hit>,
    pub(crate) queued: Vec<QueuedHit>,
    /// The unsolved pairs that it has come across.
    pub(crate) sensors: Vec<SweptPair>,
    pub(crate) sweeps: usize,
}

impl Searcher {
    /// Sweeps the solved pairs of some bodies whose paths have changed. All their pairs are listed first, so that the
    /// waits for memory overlap.
    pub(crate) fn search_around(
        &mut self,
        paths: Paths<'_>,
        course: &impl Course,
        (motions, mut rooms): (&[Motion], Rooms<'_>),
    ) {
        let mut pairs = std::mem::take(&mut self.pairs);
        for motions in motions.chunks(BODIES_AT_ONCE) {
            let mut runs = ArrayVec::<_, BODIES_AT_ONCE>::new();
            for &(body, ..) in motions {
                let first = pairs.len();
                course.pairs_of(body, &mut pairs);
                runs.push((body, first..pairs.len()));
            }
            runs.into_iter().for_each(|(body, run)| self.search_body(paths, course, (body, &pairs[run]), &mut rooms));
            self.max_pairs = self.max_pairs.max(pairs.len());
            pairs.clear();
        }
        self.pairs = pairs;
    }

    /// Sweeps one body's pairs. Its first hit is seldom undone, so that outcome is worked out now, while its data is in
    /// the cache.
    fn search_body(
        &mut self,
        paths: Paths<'_>,
        course: &impl Course,
        (body, pairs): (u32, &[SweptPair]),
        rooms: &mut Rooms<'_>,
    ) {
        let (chains, rules) = (paths.chains, &paths.chains.rules);
        let (found, mut spares) = (self.hits.len(), [None, None]);
        for &pair in pairs {
            let other = pair.bodies[0] ^ pair.bodies[1] ^ body;
            if other < body && chains.changed.contains(other) {
                continue;
            } else if !pair.solved {
                self.sensors.push(pair);
                continue;
            }
            if !pair.bodies.into_iter().any(|body| chains.is_disturbed(body))
                && course.sensitivity(pair.id, false).is_none()
            {
                continue;
            }
            let from = pair.bodies.into_iter().filter_map(|body| chains.changed_from(body)).fold(Real::MAX, min);
            self.search(paths.of_pair(pair.bodies, course, &mut spares), &pair, course, from, rules.duration);
        }

        self.hits[found..].sort_unstable_by_key(Hit::order);
        let Some((hit, later)) = self.hits[found..].split_first_mut() else { return };
        later.iter_mut().for_each(|other| hit.join_landing(other, course));
        let law = hit.known_law(course);
        let is_held = law.is_some() && course.is_held(&hit.pair);
        if let Some(law) = law.filter(|_| !is_held) {
            let segments = paths.of_pair(hit.pair.bodies, course, &mut spares).map(|path| path.segment_at(hit.time).0);
            if let Some(progress) = Outcome::with_known_law(rules, course, hit, segments, &law).store(hit, rooms) {
                self.queued.push(QueuedHit::new(hit, progress));
                self.hits.swap_remove(found);
            }
        }
        self.queue_open(found, is_held);
    }

    /// Queues its hits from an index on. The first may be held.
    #[inline]
    pub(crate) fn queue_open(&mut self, first: usize, is_held: bool) {
        self.queued.extend((first..).zip(&self.hits[first..]).map(|(index, hit)| {
            let is_held = is_held && index == first;
            QueuedHit::new(hit, Progress::Open { worker: self.number, index: index as u32, is_held })
        }));
    }

    /// Finds a solved pair's first hit from a time on, or an unsolved pair's first along each segment.
    pub(crate) fn search(
        &mut self,
        paths: [Path<'_>; 2],
        pair: &SweptPair,
        course: &impl Course,
        mut time: Real,
        duration: Real,
    ) {
        let range = course.range(pair.id);
        while time < duration {
            let ((first, first_end), (second, second_end)) = (paths[0].segment_at(time), paths[1].segment_at(time));
            let end = min(min(first_end, second_end), duration);
            if !comes_within(range, [first, second], time..end) {
                time = end;
                continue;
            }
            let is_disturbed = first.is_disturbed() || second.is_disturbed();
            let sensitivity = course.sensitivity(pair.id, is_disturbed);
            let Some(sensitivity) = sensitivity.filter(|_| !paths[0].is_passing_through(pair.id, time)) else {
                time = end;
                continue;
            };
            let shapes = course.shapes(pair.id);
            let turns = [first, second].map(|segment| segment.glide.angular.norm());
            let turning = turns[0] * shapes.reaches[0] + turns[1] * shapes.reaches[1];
            let sinking = CONTACT_SPEED_WEIGHT * (first.contact_speed_change + second.contact_speed_change);
            let travel = ((first.glide.linear - second.glide.linear).norm() + turning + sinking) * duration;
            let is_exact = matches!(sensitivity, Sensitivity::Gentle | Sensitivity::Plain);
            if travel > if is_disturbed && is_exact { 0.0 } else { shapes.least_travel * sensitivity.share_of_deep() } {
                let glides = [first.glide.after(time - first.start), second.glide.after(time - second.start)];
                let cast = cast_of(pair, &shapes, [first, second], glides, end - time);
                self.sweeps += 1;
                if let Some((impact, region)) = self.meet(&cast, sensitivity) {
                    let (closing, region) = region.unzip();
                    let moment = closing.filter(|&speed| speed > 0.0).map_or(0.0, |speed| impact.skin / speed);
                    self.hits.push(Hit { pair: *pair, time: min(time + impact.time, end), moment, region });
                    if pair.solved {
                        return;
                    }
                }
            }
            time = end;
        }
    }

    /// When the shapes first meet, and their [region](Self::region) then.
    #[inline(always)]
    fn meet(
        &mut self,
        cast: &Cast<'_>,
        sensitivity: Sensitivity,
    ) -> Option<(TimeOfImpact, Option<(Real, ContactRegion)>)> {
        match cast.foregone(sensitivity) {
            Some(Foregone::Miss) => None,
            Some(Foregone::Hit(impact, spot)) => {
                let (normal, mut points) = (spot.normal, ArrayVec::new());
                points.push(spot.position);
                let closing = (cast.glides[1].linear - cast.glides[0].linear).dot(&normal);
                Some((impact, Some((closing, ContactRegion { normal, points, triangle: NONE, lift: 0.0 }))))
            }
            None => self.workspace.cast_with(cast, sensitivity).map(|impact| (impact, self.region(cast, impact))),
        }
    }

    /// Of the patches that the shapes have as they meet, the one that closes fastest, and how fast.
    fn region(&mut self, cast: &Cast<'_>, impact: TimeOfImpact) -> Option<(Real, ContactRegion)> {
        if impact.gave_up {
            return None;
        }
        let to_world = self.workspace.patches_at(cast, impact, &mut self.patches);
        let bodies = cast.glides.map(|glide| glide.after(impact.time));
        let velocity = |side: usize, point: Vec3| {
            bodies[side].linear + bodies[side].angular.cross(&(point - bodies[side].start.translation.vector))
        };
        let regions = self.patches.iter().map(|patch| {
            let depth = patch.points.iter().fold(0.0, |most, point| max(cast.distance - point.separation, most));
            let region = ContactRegion {
                normal: to_world.vector(patch.normal),
                points: patch.points.iter().map(|point| to_world.point(patch.position(point))).collect(),
                triangle: patch.points.first().map_or(NONE, |point| point.triangle),
                lift: (depth - impact.skin).clamp(0.0, MAX_LIFT * impact.skin),
            };
            let closing =
                region.points.iter().map(|&point| (velocity(1, point) - velocity(0, point)).dot(&region.normal));
            (closing.fold(Real::MIN, max), region)
        });
        regions.reduce(|best, next| if next.0 > best.0 { next } else { best })
    }
}

/// Whether two bodies' centres come within a distance of each other, in a span of time.
#[inline(always)]
fn comes_within(distance: Real, [first, second]: [&Segment; 2], span: Range<Real>) -> bool {
    let travel = |segment: &Segment| segment.glide.linear * (span.start - segment.start);
    let apart = (first.glide.start.translation.vector - second.seen_from(first, second.glide.start).translation.vector)
        + (travel(first) - travel(second));
    let velocity = first.glide.linear - second.glide.linear;
    let time = min(max(-apart.dot(&velocity) / velocity.norm_squared(), 0.0), span.end - span.start);
    (apart + velocity * time).norm_squared() <= distance * distance
}

/// The cast of a pair whose bodies glide so, each measured from the origin of its own segment.
#[inline(always)]
pub(crate) fn cast_of<'a>(
    pair: &SweptPair,
    shapes: &Shapes<'a>,
    [first, second]: [&Segment; 2],
    mut glides: [Glide; 2],
    duration: Real,
) -> Cast<'a> {
    glides[1].start = second.seen_from(first, glides[1].start);
    if glides[1].angular == Vec3::zeros() {
        glides[1].start = shapes.geometries[1].nearest_equivalent(glides[1].start, &shapes.locals[1]);
    }
    let Shapes { geometries, locals, rest_distance, .. } = *shapes;
    Cast { shapes: geometries, locals, glides, duration, distance: rest_distance, solid: pair.solved }
}
