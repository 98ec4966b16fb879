//! The pipeline's trees, pairs and contacts, as lines and points.

use carom_core::Handle;
use carom_core::check::MAX_LENGTH;
use carom_geometry::Form;
use carom_math::{Aabb, Frame, Real, Vec3};
use serde::Serialize;

use super::Inspector;
use crate::pairs::PairStatus;

/// Further levels of a mesh's tree would be tens of thousands of boxes.
const MAX_LEVELS: u32 = 4;
/// The length of a normal, in metres.
const NORMAL_LENGTH: Real = 0.1;

/// What a line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LineKind {
    /// An edge of a shape's box in the broad phase.
    Bounds,
    /// An edge of a box in a mesh's tree, to at most four levels.
    Tree,
    /// Joins the middles of two shapes' boxes, which overlap and whose pair is kept.
    Pair,
    /// A contact's normal, 0.1 m long.
    Normal,
}

/// Lines and points in the world frame, for any renderer to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    lines: Vec<(LineKind, [Vec3; 2])>,
    points: Vec<Vec3>,
}

impl Drawing {
    /// Each line, with its two ends.
    pub fn lines(&self) -> &[(LineKind, [Vec3; 2])] {
        &self.lines
    }

    /// The points of contact.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    fn add_box(&mut self, kind: LineKind, bounds: &Aabb, frame: &Frame) {
        let corner =
            |bits: usize| frame.point(Vec3::from_fn(|axis, _| [bounds.low, bounds.high][bits >> axis & 1][axis]));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|along| [from, from | along])).filter(|[from, to]| from != to);
        self.lines.extend(edges.map(|ends| (kind, ends.map(corner))));
    }
}

impl Inspector<'_> {
    /// Draws what the last detection found. Planes have no box to draw.
    pub fn draw(&self) -> Drawing {
        let mut drawing = Drawing::default();
        let finite = |shape| {
            Some(self.finder.bounds(shape)).filter(|bounds| !bounds.is_empty() && bounds.size().amax() < MAX_LENGTH)
        };
        for shape in self.scene.colliders.slots.iter().map(Handle::index) {
            let (collider, Some(bounds)) = (self.scene.colliders.get(shape), finite(shape)) else { continue };
            drawing.add_box(LineKind::Bounds, bounds, &Frame::IDENTITY);
            if let Form::Surface(surface) = collider.geometry.form() {
                let frame = Frame::from(self.scene.parent_placement(shape).pose() * collider.local);
                surface.for_each_box(self.tree_depth.min(MAX_LEVELS), &mut |bounds| {
                    drawing.add_box(LineKind::Tree, &bounds, &frame)
                });
            }
            let kept = self
                .pairs
                .of(shape)
                .map(|index| &self.pairs.records[index as usize])
                .filter(|pair| pair.status == PairStatus::Kept);
            let mut others: Vec<_> =
                kept.map(|pair| pair.colliders[0] ^ pair.colliders[1] ^ shape).filter(|&other| other > shape).collect();
            others.sort_unstable();
            drawing.lines.extend(
                others.into_iter().filter_map(finite).map(|other| (LineKind::Pair, [bounds.centre(), other.centre()])),
            );
        }
        for point in self.contacts().flat_map(|contact| contact.points()) {
            drawing.points.push(point.position());
            drawing
                .lines
                .push((LineKind::Normal, [point.position(), point.position() + point.normal() * NORMAL_LENGTH]));
        }
        drawing
    }
}
