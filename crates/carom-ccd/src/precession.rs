//! Turns a body that an impact has set tumbling to where it would really end the step.
//!
//! A sweep can follow only a steady turn, which keeps a body's energy but carries its angular momentum round with it. So the
//! difference is made up at the end, unless something is in the way.

use carom_math::{Pose, Real, Rotation, Vec3, scaled_axis};
use carom_narrowphase::Glide;

use crate::course::Course;
use crate::paths::Paths;
use crate::search::{Searcher, cast_of};
use crate::segment::Segment;

impl Segment {
    /// As [`continued`](Self::continued), with the spin that its body has come to by then.
    #[inline(always)]
    pub(crate) fn precessed(&self, time: Real, course: &impl Course, body: u32) -> Self {
        let mut later = self.continued(time);
        if let Some(from) = self.spin_time.filter(|_| self.spin != Vec3::zeros())
            && let Some((rotation, spin)) = course.tumbled(body, Rotation::identity(), self.spin, time - from)
        {
            (later.spin, later.spin_time) = (rotation.inverse() * spin, Some(time));
        }
        later
    }
}

/// The rotation and the angular velocity with which a body would end the step, if they are not those of its last segment.
#[inline]
pub(crate) fn true_end(paths: Paths<'_>, course: &impl Course, body: u32) -> Option<(Rotation, Vec3)> {
    let last = Some(paths.last(body)).filter(|last| last.pushed && last.spin_time.is_some())?;
    course.tumbled(body, last.glide.start.rotation, last.glide.angular, paths.chains.rules.duration - last.start)
}

/// The turn, in one second, from the pose at which a body's sweep ends to its true rotation.
pub(crate) fn last_turn(swept: Pose, rotation: Rotation) -> Glide {
    Glide { angular: scaled_axis(rotation * swept.rotation.inverse()), ..Glide::still(swept) }
}

impl Searcher {
    /// A segment that starts as the step ends, with the body given its [`true_end`], if it can turn there.
    pub(crate) fn precess(
        &mut self,
        paths: Paths<'_>,
        course: &impl Course,
        body: u32,
        (rotation, spin): (Rotation, Vec3),
    ) -> Option<Segment> {
        let end = paths.chains.rules.duration;
        let mut swept = paths.last(body).continued(end);
        let turn = last_turn(swept.glide.start, rotation).angular;
        course.pairs_of(body, &mut self.pairs);
        let is_blocked = self.pairs.drain(..).filter(|pair| pair.solved).any(|pair| {
            let mut spare = [None, None];
            let paths = paths.of_pair(pair.bodies, course, &mut spare);
            let [first, second] = paths.map(|own| own.segment_at(end).0.continued(end));
            let mut glides = [first, second].map(|own| Glide::still(own.glide.start));
            glides[usize::from(pair.bodies[1] == body)].angular = turn;
            let apart =
                first.glide.start.translation.vector - second.seen_from(&first, second.glide.start).translation.vector;
            apart.norm() <= course.range(pair.id) && !paths[0].is_passing_through(pair.id, end) && {
                self.sweeps += 1;
                let shapes = course.shapes(pair.id);
                self.workspace.cast(&cast_of(&pair, &shapes, [&first, &second], glides, 1.0)).is_some()
            }
        });
        (swept.glide.start.rotation, swept.spin) = (rotation, rotation.inverse() * spin);
        (!is_blocked).then_some(swept)
    }
}
