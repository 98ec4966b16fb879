//! How two shapes are about to move, so that a contact across a gap is made only where they would really meet.

use arrayvec::ArrayVec;
use carom_core::manifold::SAME_PATCH;
use carom_geometry::{Form, Geometry};
use carom_math::{Real, Vec3, max, min};

use crate::query::Query;
use crate::tolerances::{RISE_GRAZES, RISE_SINE};

/// The most normals that an outlook keeps of contacts that bear load.
const MAX_BEARING: usize = 4;

/// The first shape's motion over the coming step, relative to the second, in the second's frame.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Outlook {
    /// Where the first shape's origin is, and how far that goes.
    origin: Vec3,
    pub(crate) travel: Vec3,
    /// The turn about that origin, as a scaled axis.
    turn: Vec3,
    length: Real,
    /// The most by which turning takes a point off that path, in metres.
    pub(crate) swing: Real,
    pub(crate) fall: Vec3,
    pub(crate) fall_length: Real,
    pub(crate) rest_distance: Real,
    pub(crate) is_short_sighted: bool,
    bearing: ArrayVec<Vec3, MAX_BEARING>,
    bears_all: bool,
}

/// The part of a turn about a shape's origin that moves its outline, given the shape's y axis.
#[inline(always)]
fn effective_turn(shape: &Geometry, turn: Vec3, y: Vec3) -> Vec3 {
    match shape.form() {
        Form::Convex(solid) if solid.has_point_core() => Vec3::zeros(),
        Form::Convex(solid) if solid.is_symmetric_about_y() => turn - y * y.dot(&turn),
        _ => turn,
    }
}

impl Outlook {
    /// `travel` is how far the first shape's origin goes in the step, less how far the second's does. `turns` are each
    /// shape's rotation in that time, as scaled axes. The first shape's core lies within `reach` of its origin.
    #[inline]
    pub fn new(query: &Query<'_>, travel: Vec3, turns: [Vec3; 2], reach: Real) -> Self {
        let (origin, y) = (query.frame.origin, query.frame.axes[1]);
        let second = effective_turn(query.second, turns[1], Vec3::y());
        let turn = effective_turn(query.first, effective_turn(query.first, turns[0], y) - second, y);
        // Seen from a shape that turns, a straight path is a curve.
        let angle = second.norm();
        let bend = if angle > 0.0 {
            min(0.5 * angle * angle, 2.0) * origin.norm() + min(angle, 2.0) * travel.norm()
        } else {
            0.0
        };
        let (travel, swing) = (travel - second.cross(&origin), turn.norm() * reach + bend);
        Self { origin, travel, turn, swing, length: travel.norm() + swing, ..Self::default() }
    }

    /// Allows for a shape whose origin goes round its body's centre: `arm` metres from it, through `angle` radians. Its travel
    /// was taken along the tangent.
    #[inline]
    pub fn add_orbit(&mut self, arm: Real, angle: Real) {
        let bend = arm * min(0.5 * angle * angle, 2.0 + angle);
        (self.swing, self.length) = (self.swing + bend, self.length + bend);
    }

    /// Sets how much further gravity would take the first shape if nothing held it up, and the gap at which the shapes meet.
    #[inline]
    pub fn set_fall_and_rest_distance(&mut self, fall: Vec3, rest_distance: Real) {
        (self.fall, self.fall_length, self.rest_distance) = (fall, fall.norm(), rest_distance);
    }

    /// Makes no contact beyond the query's margin, for a pair whose impacts a sweep will find.
    #[inline]
    pub fn shorten(&mut self) {
        self.is_short_sighted = true;
    }

    /// Says that a contact with this normal bore load in the last step. It is real, however the shapes tremble.
    #[inline]
    pub fn add_bearing(&mut self, normal: Vec3) {
        self.bears_all |= self.bearing.try_push(normal).is_err();
    }

    /// Says that the shapes have one contact, and that it bore load in the last step.
    #[inline]
    pub fn set_bearing(&mut self) {
        self.bears_all = true;
    }

    /// The most that any point of the first shape moves, in metres.
    #[inline]
    pub fn length(&self) -> Real {
        self.length
    }

    /// The angle through which the first shape's outline turns, in radians.
    #[inline]
    pub fn angle(&self) -> Real {
        self.turn.norm()
    }

    /// The most by which a gap along a unit axis can shrink, or along any axis if that is zero.
    #[inline]
    pub fn closing(&self, axis: Vec3) -> Real {
        if axis == Vec3::zeros() {
            return self.length + self.fall_length;
        }
        max(max(-self.fall.dot(&axis), 0.0) - self.travel.dot(&axis), 0.0) + self.swing
    }

    /// How far beyond the margin points are wanted, on a face with this normal or on any if that is zero. When one corner
    /// lands, the far one comes down about twice as fast as the body did.
    #[inline]
    pub(crate) fn range(&self, normal: Vec3) -> Real {
        if self.is_short_sighted { 0.0 } else { 2.0 * self.closing(normal) - self.swing }
    }

    /// How far off an obstacle in any direction may be met.
    #[inline]
    pub(crate) fn reach(&self) -> Real {
        if self.is_short_sighted { 0.0 } else { self.closing(Vec3::zeros()) }
    }

    /// How far a surface must rise into the path in the step, for that to be more than rounding.
    #[inline]
    pub(crate) fn least_rise(&self, graze: Real) -> Real {
        RISE_GRAZES * graze + RISE_SINE * self.length
    }

    /// How far a point of the first shape's core goes.
    #[inline]
    pub(crate) fn at(&self, point: Vec3) -> Vec3 {
        self.travel + self.turn.cross(&(point - self.origin))
    }

    /// About the direction that the step's turn takes to this one.
    #[inline]
    pub(crate) fn turned_back(&self, direction: Vec3) -> Vec3 {
        direction - self.turn.cross(&direction)
    }

    /// Whether a contact with this normal bore load.
    #[inline]
    pub fn is_bearing(&self, normal: Vec3) -> bool {
        self.bears_all || self.bearing.iter().any(|own| own.dot(&normal) >= SAME_PATCH)
    }
}
