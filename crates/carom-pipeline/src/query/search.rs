//! Takes a probe to the shapes near it, and measures it against each.

use carom_bvh::{BoxDistance, FixedBox, SweptBox};
use carom_core::{BodyTag, NONE, Placement, ShapeTag, Tag};
use carom_geometry::Geometry;
use carom_math::{Aabb, Frame, Pose, Real, Vec3, pose};
use carom_narrowphase::{Query, Spot, Workspace};

use super::probe::{Aim, Checked};
use crate::Pipeline;
use crate::colliders::Entry;

/// A point is measured as the centre of a ball of this radius, in metres, since tolerances are shares of a size.
const POINT: Real = 1e-3;

/// A shape that a [`Probe`](crate::Probe) found. Vectors are in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    body: BodyTag,
    shape: ShapeTag,
    distance: Real,
    spot: Spot,
}

impl Hit {
    /// The shape's body.
    #[inline]
    pub fn body(&self) -> BodyTag {
        self.body
    }

    /// The shape.
    #[inline]
    pub fn shape(&self) -> ShapeTag {
        self.shape
    }

    /// In metres: how far a ray or a cast went, and otherwise the gap, which is negative for an overlap.
    #[inline]
    pub fn distance(&self) -> Real {
        self.distance
    }

    /// The point of the shape's surface that was met, or that is closest. A ray that starts inside gives its origin.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.spot.position
    }

    /// The unit normal there, out of the shape on the probe's side. A ray that starts inside gives its own reverse.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.spot.normal
    }

    /// The triangle, if the shape is a mesh or a height field.
    #[inline]
    pub fn triangle(&self) -> Option<u32> {
        Some(self.spot.triangle).filter(|&triangle| triangle != NONE)
    }

    /// The nearer comes first, and of equals the lower handle.
    #[inline]
    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.distance.total_cmp(&other.distance).then(self.shape.id().cmp(&other.shape.id()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) pipeline: &'a Pipeline,
    pub(super) placements: &'a [Placement],
}

impl Search<'_> {
    /// Gives `found` each hit on a shape that `admits` lets through. It returns the limit from then on.
    pub(super) fn run(self, probe: &Checked<'_>, admits: &dyn Fn(&Entry) -> bool, found: &mut dyn FnMut(Hit) -> Real) {
        let &Checked { limit, free_to_leave, .. } = probe;
        match probe.aim {
            Aim::Ray { origin, along } => {
                let beam = SweptBox::new(&Aabb { low: origin, high: origin }, along);
                self.walk(&beam, limit, admits, found, |shape, at, limit| {
                    let frame = Frame::from(*at);
                    let hit =
                        shape.cast_ray(frame.local_point(origin), frame.local_vector(along), limit, free_to_leave)?;
                    let (position, normal) = (origin + along * hit.distance, frame.vector(hit.normal));
                    Some((hit.distance, Spot { position, normal, triangle: hit.triangle }))
                });
            }
            Aim::Cast { solid, pose, along } => {
                let (beam, mut workspace) = (SweptBox::new(&solid.bounds(&pose.into()), along), Workspace::default());
                self.walk(&beam, limit, admits, found, |shape, at, limit| {
                    let local = at.rotation.inverse() * along;
                    workspace.travel(&query(solid, &pose, shape, at, limit), local, free_to_leave).map(in_world(at))
                });
            }
            Aim::Near { solid, pose } => self.near((solid, pose), 0.0, limit, admits, found),
            Aim::Point(point) => {
                let ball = (&Geometry::Sphere { radius: POINT }, pose(point, Default::default()));
                self.near(ball, POINT, limit, admits, found);
            }
        }
    }

    /// The solid is `excess` larger than the probe.
    fn near(
        self,
        (solid, pose): (&Geometry, Pose),
        excess: Real,
        limit: Real,
        admits: &dyn Fn(&Entry) -> bool,
        found: &mut dyn FnMut(Hit) -> Real,
    ) {
        let mut workspace = Workspace::default();
        self.walk(&FixedBox::new(&solid.bounds(&pose.into())), limit, admits, found, |shape, at, limit| {
            let (gap, spot) = workspace.distance(&query(solid, &pose, shape, at, limit)).map(in_world(at))?;
            (gap + excess <= limit).then_some((gap + excess, spot))
        });
    }

    #[inline(always)]
    fn walk(
        self,
        metric: &impl BoxDistance,
        mut limit: Real,
        admits: &dyn Fn(&Entry) -> bool,
        found: &mut dyn FnMut(Hit) -> Real,
        mut measure: impl FnMut(&Geometry, &Pose, Real) -> Option<(Real, Spot)>,
    ) {
        let colliders = &self.pipeline.colliders;
        self.pipeline.finder.visit_nearest_first(metric, limit, |index| {
            let entry @ Entry { collider, .. } = colliders.entry(index);
            let at = || entry.pose_on(self.placements[collider.body as usize].pose());
            if admits(entry)
                && let Some((distance, spot)) = measure(&collider.geometry, &at(), limit)
            {
                let (body, shape) =
                    (colliders.owners[collider.body as usize].tag, Tag::new(entry.id, collider.user_data));
                limit = found(Hit { body, shape, distance: distance + 0.0, spot });
            }
            limit
        });
    }
}

fn query<'a>(first: &'a Geometry, pose: &Pose, second: &'a Geometry, at: &Pose, margin: Real) -> Query<'a> {
    Query { first, second, frame: at.inv_mul(pose).into(), margin, materials: &[] }
}

fn in_world(at: &Pose) -> impl Fn((Real, Spot)) -> (Real, Spot) {
    let frame = Frame::from(*at);
    move |(distance, spot)| {
        (distance, Spot { position: frame.point(spot.position), normal: frame.vector(spot.normal), ..spot })
    }
}
