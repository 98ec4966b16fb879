//! Turns a body that an impact has set tumbling to where it would really end the step.
//!
//! A sweep can follow only a steady turn, which keeps a body's energy but carries its angular momentum round with it. So the
//! difference is made up at the end, unless something is in the way.

use carom_math::{Real, Rotation, Vec3, scaled_axis};
use carom_narrowphase::{Cast, Glide};

use crate::course::Course;
use crate::paths::Paths;
use crate::search::Searcher;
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
        let turn = scaled_axis(rotation * swept.glide.start.rotation.inverse());
        course.pairs_of(body, &mut self.pairs);
        let is_blocked = self.pairs.drain(..).filter(|pair| pair.solved).any(|pair| {
            let [first, second] = pair.bodies.map(|own| paths.segment_at(own, end, course).continued(end));
            let starts = [first.glide.start, second.seen_from(&first, second.glide.start)];
            let mut glides = starts.map(Glide::still);
            glides[usize::from(pair.bodies[1] == body)].angular = turn;
            let shapes = course.shapes(pair.id);
            let cast = Cast {
                shapes: shapes.geometries,
                locals: shapes.locals,
                glides,
                duration: 1.0,
                distance: shapes.rest_distance,
                solid: true,
            };
            let apart = starts[0].translation.vector - starts[1].translation.vector;
            apart.norm() <= course.range(pair.id) && self.workspace.cast(&cast).is_some()
        });
        (swept.glide.start.rotation, swept.spin) = (rotation, rotation.inverse() * spin);
        (!is_blocked).then_some(swept)
    }
}
