//! The pipeline's trees, pairs and contacts, as lines and points.

use carom_bvh::FixedBox;
use carom_core::BodyKind;
use carom_core::Handle;
use carom_core::check::MAX_LENGTH;
use carom_geometry::Form;
use carom_math::{Aabb, Frame, PreciseVec3, Real, Vec3, pose};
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
    /// Part of the outline of a solid shape on a static or a kinematic body.
    FixedShape,
    /// The same on a dynamic body that is awake.
    AwakeShape,
    /// The same on one that sleeps.
    SleepingShape,
    /// Part of the outline of a trigger.
    Trigger,
    /// Joins a body's origin to a joint's frame on it, or is an axis of that frame.
    Joint,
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

    #[doc(hidden)]
    pub fn add_line(&mut self, kind: LineKind, ends: [Vec3; 2]) {
        self.lines.push((kind, ends));
    }

    fn add_box(&mut self, kind: LineKind, bounds: &Aabb, frame: &Frame) {
        let corner =
            |bits: usize| frame.point(Vec3::from_fn(|axis, _| [bounds.low, bounds.high][bits >> axis & 1][axis]));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|along| [from, from | along])).filter(|[from, to]| from != to);
        self.lines.extend(edges.map(|ends| (kind, ends.map(corner))));
    }
}

impl Inspector<'_> {
    /// Outlines the shapes whose boxes overlap a region, in the order of their indices, and lists their bodies. The lines are measured
    /// from `origin`, as the region is.
    pub fn draw_shapes(&self, origin: PreciseVec3, region: &Aabb) -> (Drawing, Vec<u32>) {
        let (mut drawing, mut shapes) = (Drawing::default(), Vec::new());
        let in_world = region.translated(origin.cast());
        self.finder.visit_nearest_first(&FixedBox::new(&in_world), 0.0, |shape| {
            shapes.push(shape);
            0.0
        });
        shapes.sort_unstable();
        let mut bodies = Vec::new();
        for shape in shapes {
            let (collider, body, placement) =
                (self.scene.colliders.get(shape), self.scene.parent(shape), self.scene.parent_placement(shape));
            let at = pose((placement.precise_position() - origin).cast(), placement.rotation);
            let frame = Frame::from(collider.geometry.nearest_equivalent(at, &collider.local) * collider.local);
            let kind = match (body.kind, body.awake) {
                _ if collider.trigger => LineKind::Trigger,
                (BodyKind::Dynamic, true) => LineKind::AwakeShape,
                (BodyKind::Dynamic, false) => LineKind::SleepingShape,
                _ => LineKind::FixedShape,
            };
            if collider.geometry.bounds(&frame).overlaps(region) {
                let local = region.transformed(&frame.inverse());
                collider
                    .geometry
                    .for_each_line(&local, &mut |ends| drawing.add_line(kind, ends.map(|end| frame.point(end))));
                bodies.push(collider.body);
            }
        }
        (drawing, bodies)
    }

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
