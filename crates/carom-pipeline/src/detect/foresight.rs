//! How each pair is kept from passing through itself in the coming step.
//!
//! - At a moderate speed the narrow phase looks along the path, and makes the manifold that the solver will need.
//! - At a high speed one step could hold several impacts, so the pair is listed for a sweep instead.

use carom_core::NONE;
use carom_filter::PairFlags;
use carom_math::{Frame, Real, Vec3, max, min, pose};
use carom_narrowphase::{Outlook, Query, graze_depth};

use super::collider_pair::ColliderPair;
use crate::bodies::BodyTable;
use crate::colliders::{ColliderRecord, Scene};
use crate::pairs::{Pair, PairCache};
use crate::stages::PairTest;
use crate::tolerances::{
    FALL_RANGE, LINK_ACCELERATION, MAX_FORESEEN_BEND, MAX_FORESEEN_TRAVEL, MAX_FORESEEN_TURN, MAX_LINK_RANGE,
    MAX_NEAR_RANGE, MAX_STREAM_TRAVEL, MIN_SWEPT_TRAVEL, NEAR_RANGE, STREAM_RANGE, UNSOLVED_TOUCH_GAP,
};

/// What the caller of a pipeline is going to do with its contacts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Foresight {
    /// The length of the step, in seconds.
    pub duration: Real,
    /// In m/s².
    pub gravity: Vec3,
    /// Whether it sweeps the pairs that do not ask for continuous collision detection too.
    pub sweeps_all: bool,
}

/// What a pair's flags and bodies make of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    pub(super) is_solved: bool,
    pub(super) is_discrete: bool,
    pub(super) has_ccd: bool,
    is_modified: bool,
    /// Whether one of its shapes is in a [stream](super::streams) that is landing.
    pub(super) is_landing: bool,
    /// Whether one of its shapes is on a link that can move, and the other is not on another such link of the same articulation.
    pub(super) is_on_a_link: bool,
}

impl Role {
    /// That of nearly every pair.
    pub(super) const PLAIN: Self = Self {
        is_solved: true,
        is_discrete: true,
        has_ccd: false,
        is_modified: false,
        is_landing: false,
        is_on_a_link: false,
    };

    /// Whether both shapes may be thrown about in a landing stream. A fixed one must still not be passed, so it has sweeps.
    #[inline(always)]
    fn is_in_stream(self, pair: ColliderPair<'_>) -> bool {
        self.is_landing && pair.second.is_dynamic && !self.has_ccd
    }

    #[inline]
    pub(super) fn of(pair: &Pair, scene: Scene<'_>) -> Self {
        let is_discrete = pair.flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
        Self {
            is_solved: pair.solved && pair.trigger == NONE,
            is_discrete,
            has_ccd: pair.has_ccd(scene),
            is_modified: pair.is_modifiable(),
            is_landing: false,
            is_on_a_link: false,
        }
    }
}

/// The square of the farthest that turning may move a shape's outline in a step, for a manifold to hold it.
#[inline(always)]
pub(crate) fn max_swing_squared(outer_radius: Real, inner_radius: Real) -> Real {
    outer_radius * min(MAX_FORESEEN_TURN * MAX_FORESEEN_TURN * outer_radius, MAX_FORESEEN_BEND * inner_radius)
}

/// How far a link's drives may take it off its path in a step of `duration` seconds, for all that its manifolds allow.
#[inline(always)]
pub(crate) fn link_range(duration: Real) -> Real {
    min(0.5 * LINK_ACCELERATION * duration * duration, MAX_LINK_RANGE)
}

/// What looking ahead needs, for every pair of a step.
#[derive(Clone, Copy)]
pub(super) struct Lookout<'a> {
    bodies: &'a BodyTable,
    pub(super) foresight: Foresight,
    /// g Δt², and the range of manifolds that it calls for.
    fall: Vec3,
    fall_range: Real,
    link_range: Real,
}

/// A pair that is too fast for discrete detection alone.
pub(super) struct FastPair {
    outlook: Outlook,
    rest_distance: Real,
    /// With a manifold it still needs a sweep if it closes by more than this in the step, in metres.
    safe_closing: Real,
}

impl FastPair {
    #[inline]
    pub(super) fn needs_sweep(&self, test: &PairTest<'_>) -> bool {
        match test.touches() {
            true => self.outlook.closing(test.cache.axis()) > self.safe_closing,
            false => test.gap - self.rest_distance < self.outlook.closing(test.cache.axis()),
        }
    }
}

impl<'a> Lookout<'a> {
    pub(super) fn new(bodies: &'a BodyTable, foresight: Foresight) -> Self {
        let fall = foresight.gravity * (foresight.duration * foresight.duration);
        Self {
            bodies,
            foresight,
            fall,
            fall_range: FALL_RANGE * fall.norm(),
            link_range: link_range(foresight.duration),
        }
    }

    /// The gap within which a pair that is not a trigger's has a manifold, however it moves.
    #[inline(always)]
    pub(super) fn margin(&self, pair: ColliderPair<'_>, role: Role) -> Real {
        // A contact modifier may move a point across the gap, so it is shown as many as PhysX would show it.
        if pair.has_given_offset() || role.is_modified && role.is_solved {
            return pair.first.offsets.contact() + pair.second.offsets.contact();
        }
        let graze = graze_depth(pair.inner_radius());
        let by_size = match role.is_in_stream(pair) {
            true => STREAM_RANGE * pair.outer_radius(),
            false => min(NEAR_RANGE * pair.outer_radius(), MAX_NEAR_RANGE),
        };
        let by_size = if role.is_on_a_link { max(by_size, self.link_range) } else { by_size };
        let range =
            if role.is_solved { max(by_size, max(self.fall_range, 2.0 * graze)) } else { UNSOLVED_TOUCH_GAP * graze };
        pair.rest_distance() + range
    }

    /// The relative travel in a step above which a pair is swept, in metres.
    #[inline(always)]
    fn max_travel(&self, pair: ColliderPair<'_>, role: Role, test: &PairTest<'_>, range: Real) -> Real {
        let unseen = || max(MIN_SWEPT_TRAVEL * pair.inner_radius(), if role.is_discrete { range } else { 0.0 });
        match (role.is_solved, pair.has_given_offset()) {
            _ if role.has_ccd => unseen(),
            _ if !self.foresight.sweeps_all || !role.is_discrete => Real::MAX,
            _ if test.overlap_only => {
                if pair.first.collider.trigger { pair.second } else { pair.first }.shape.inner_radius
            }
            (true, false) if self.leaves_link_to_solver(pair, role) => Real::MAX,
            (true, false) if role.is_landing => MAX_STREAM_TRAVEL * pair.outer_radius(),
            (true, false) => MAX_FORESEEN_TRAVEL * pair.outer_radius(),
            (true, true) => unseen(),
            (false, false) => 0.0,
            (false, true) => Real::MAX,
        }
    }

    /// Whether a pair has a link, and no body that is shot at it. A sweep would follow one blow at a time on a free articulation,
    /// where the solver feels them all, with its limits and its drives.
    #[inline(always)]
    fn leaves_link_to_solver(&self, pair: ColliderPair<'_>, role: Role) -> bool {
        let is_shot = |record: &ColliderRecord| {
            let speed = || self.bodies.velocities[record.collider.body as usize].linear.norm();
            record.is_dynamic
                && !record.is_link
                && speed() * self.foresight.duration > MAX_FORESEEN_TRAVEL * record.shape.outer_radius
        };
        (pair.first.is_link || pair.second.is_link) && !role.has_ccd && !is_shot(pair.first) && !is_shot(pair.second)
    }

    /// Gives a test its outlook, if it needs one. `prospect` bounds the pair's motion, in all and by turning, and
    /// `is_bearing` says that it can have only one manifold, which bears load.
    #[inline(always)]
    pub(super) fn prepare(
        &self,
        test: &mut PairTest<'_>,
        (pair, cache): (ColliderPair<'_>, &PairCache),
        (role, is_bearing): (Role, bool),
        [length, swing]: [Real; 2],
    ) -> Option<FastPair> {
        let rest_distance = if test.overlap_only { 0.0 } else { pair.rest_distance() };
        let range = test.query.margin - rest_distance;
        let max_travel = self.max_travel(pair, role, test, range);
        let is_foreseen = role.is_solved && !pair.has_given_offset() && !test.overlap_only;
        let size = pair.outer_radius();
        let max_swing_squared = max_swing_squared(size, pair.inner_radius());
        let is_calm = is_bearing && swing * swing <= max_swing_squared;
        if length <= max_travel && (is_calm || !is_foreseen) {
            // Most tests in a pile are of a contact that bears load. It is real, and needs only the points that may swing in.
            // A shape that turns about one end brings the other down by twice its swing.
            test.query.margin += if is_foreseen { min(2.0 * swing, length) } else { 0.0 };
            return None;
        }
        let outlook = test.outlook.insert(self.outlook(pair, &test.query, cache, rest_distance));
        if is_bearing {
            outlook.set_bearing();
        }
        let turning = outlook.angle() * size;
        let may_whirl = is_foreseen && max_travel < Real::MAX && !role.is_in_stream(pair);
        let is_whirling = may_whirl && turning * turning > max_swing_squared;
        let fast = (outlook.length() > max_travel || is_whirling).then(|| {
            outlook.shorten();
            // A manifold holds only one plane, and a hard blow on it sets a body tumbling.
            let safe_closing = match role {
                Role { has_ccd: true, .. } => -1.0,
                Role { is_solved: true, .. } => {
                    if pair.is_single() {
                        range
                    } else {
                        -1.0
                    }
                }
                _ => Real::MAX,
            };
            FastPair { outlook: outlook.clone(), rest_distance, safe_closing }
        });
        if !is_foreseen {
            test.outlook = None;
        }
        fast
    }

    #[inline(always)]
    fn outlook(&self, pair: ColliderPair<'_>, query: &Query<'_>, cache: &PairCache, rest_distance: Real) -> Outlook {
        let (BodyTable { placements, velocities, .. }, [first, second]) =
            (self.bodies, cache.bound.bodies.map(|body| body as usize));
        let velocity = |body: usize, record: &ColliderRecord| {
            let own = &velocities[body];
            let arm = || placements[body].rotation * record.collider.local.translation.vector;
            (if record.at_body_origin { own.linear } else { own.linear + own.angular.cross(&arm()) }, own.angular)
        };
        let (own, other) = (velocity(first, pair.first), velocity(second, pair.second));
        let mut rotation = placements[second].rotation;
        if !pair.second.at_body_origin {
            rotation *= pair.second.collider.local.rotation;
        }
        let axes = Frame::from(pose(Vec3::zeros(), rotation));
        let over_step = |velocity: Vec3| axes.local_vector(velocity * self.foresight.duration);
        let turns = [over_step(own.1), over_step(other.1)];
        let mut outlook = Outlook::new(query, over_step(own.0 - other.0), turns, pair.first.own_reach);
        for (record, turn) in
            [pair.first, pair.second].into_iter().zip(turns).filter(|(record, _)| !record.at_body_origin)
        {
            outlook.add_orbit(record.collider.local.translation.vector.norm(), turn.norm());
        }
        // Two dynamic bodies fall together.
        let fall = if pair.second.is_dynamic { Vec3::zeros() } else { axes.local_vector(self.fall) };
        outlook.set_fall_and_rest_distance(fall, rest_distance);
        outlook
    }
}
