//! A *bed* is a face on which one dynamic body lies flat on another, as a course of a wall does.

use carom_core::Placement;
use carom_core::manifold::{Manifold, Point};
use carom_math::{Frame, Real, Vec3, max, min, pose};

use crate::tuning::{BED_COSINE, BED_GAP, BOND_OFFSET};

pub(super) struct Bed {
    /// Which of its bodies lies on the other.
    pub(super) upper: usize,
    /// The height of a course.
    pub(super) course: Real,
    /// In the direction in which it would rock.
    pub(super) half_width_squared: Real,
    pub(super) is_bond: bool,
}

impl Bed {
    #[inline]
    pub(super) fn of(
        manifold: &Manifold,
        [first, second]: [&Placement; 2],
        gravity: Vec3,
        thickness: Real,
    ) -> Option<Self> {
        let normal = manifold.world_normal(second);
        if normal.dot(&gravity).abs() < BED_COSINE * gravity.norm() {
            return None;
        }
        // Each bed goes down by a measure that all share, so no chain of them can close on itself.
        let [own, other] = [first, second].map(|placement| placement.position.cast::<f64>().dot(&gravity.cast()));
        if own == other || own.is_nan() || other.is_nan() {
            return None;
        }
        // All that follows is in the first body's frame, as the points are.
        let axes = Frame::from(pose(Vec3::zeros(), first.rotation));
        let (normal, offset) = (axes.local_vector(normal), axes.local_vector(first.offset_from(second)));
        let (points, course) = (&manifold.points[..manifold.point_count()], normal.dot(&offset));
        let gap = |point: &&Point| normal.dot(&point.position) + course - point.rest_height;
        if points.iter().filter(|point| gap(point) < BED_GAP * thickness).count() < 3 {
            return None;
        }
        let width_across = |line: Vec3| {
            let across = normal.cross(&line);
            let each = points.iter().map(|point| across.dot(&point.position));
            let [low, high] = each.fold([Real::MAX, Real::MIN], |[low, high], own| [min(own, low), max(own, high)]);
            (high - low) * (high - low) / (across.norm_squared() + Real::MIN_POSITIVE)
        };
        // Bricks that are laid in a bond brace each other along the wall, which is the way that they are offset. A bond in both
        // directions makes a wall at least two bricks thick.
        let aside = (offset - normal * course).abs();
        let is_bond = aside.norm() > BOND_OFFSET * thickness;
        let squared = if aside.sum() - aside.max() > BOND_OFFSET * thickness {
            max(width_across(offset), 4.0 * thickness * thickness)
        } else if is_bond {
            width_across(offset)
        } else {
            points[1..]
                .iter()
                .fold(Real::MAX, |least, point| min(width_across(point.position - points[0].position), least))
        };
        Some(Self {
            upper: usize::from(other < own),
            course: max(course.abs(), thickness),
            half_width_squared: 0.25 * max(squared, 0.25 * thickness * thickness),
            is_bond,
        })
    }
}
