//! Finds the shapes near a probe in the broad phase, nearest first, and tests the probe against each.

use carom_broadphase::PairFinder;
use carom_bvh::{BoxDistance, FixedBox, SweptBox};
use carom_core::{BodyTag, NONE, ShapeTag};
use carom_geometry::Geometry;
use carom_math::{Aabb, Frame, Pose, PreciseVec3, Real, Vec3, pose};
use carom_narrowphase::{Query, Spot, Workspace};

use super::probe::{CheckedKind, CheckedProbe};
use crate::colliders::{ColliderRecord, Scene};
use crate::tolerances::POINT_RADIUS;

/// A shape that a [`Probe`](crate::Probe) found. Vectors are in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    body: BodyTag,
    shape: ShapeTag,
    distance: Real,
    /// It is measured from the origin that follows.
    point: Spot,
    origin: Vec3,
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
        self.origin + self.point.position
    }

    /// The same in double precision.
    pub fn precise_position(&self) -> PreciseVec3 {
        self.origin.cast::<f64>() + self.point.position.cast::<f64>()
    }

    /// The unit normal there, out of the shape on the probe's side. A ray that starts inside gives its own reverse.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.point.normal
    }

    /// The triangle, if the shape is a mesh or a height field.
    #[inline]
    pub fn triangle(&self) -> Option<u32> {
        Some(self.point.triangle).filter(|&triangle| triangle != NONE)
    }

    /// The nearer hit comes first, and of two at the same distance, that with the lower handle.
    #[inline]
    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.distance.total_cmp(&other.distance).then(self.shape.id().cmp(&other.shape.id()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct ShapeSearch<'a> {
    pub(super) scene: Scene<'a>,
    pub(super) finder: &'a PairFinder,
    /// The point near the probe from which all is measured.
    pub(super) origin: Vec3,
}

impl ShapeSearch<'_> {
    /// Calls `found` with each hit on a shape that passes `filter`. What `found` returns is the greatest distance from
    /// then on, and a negative one ends the search.
    pub(super) fn run(
        self,
        probe: &CheckedProbe<'_>,
        filter: &dyn Fn(&ColliderRecord) -> bool,
        found: &mut dyn FnMut(Hit) -> Real,
    ) {
        let &CheckedProbe { limit, free_to_leave, .. } = probe;
        match probe.kind {
            CheckedKind::Ray { origin, direction } => {
                let swept_box = SweptBox::new(&Aabb { low: origin, high: origin }.translated(self.origin), direction);
                self.visit(&swept_box, limit, filter, found, |shape, at, limit| {
                    let frame = Frame::from(*at);
                    let hit = shape.cast_ray(
                        frame.local_point(origin),
                        frame.local_vector(direction),
                        limit,
                        free_to_leave,
                    )?;
                    let (position, normal) = (origin + direction * hit.distance, frame.vector(hit.normal));
                    Some((hit.distance, Spot { position, normal, triangle: hit.triangle }))
                });
            }
            CheckedKind::Cast { solid, pose, direction } => {
                let (swept_box, mut workspace) = (
                    SweptBox::new(&solid.bounds(&pose.into()).translated(self.origin), direction),
                    Workspace::default(),
                );
                self.visit(&swept_box, limit, filter, found, |shape, at, limit| {
                    let local = at.rotation.inverse() * direction;
                    workspace.travel(&query(solid, &pose, shape, at, limit), local, free_to_leave).map(in_world(at))
                });
            }
            CheckedKind::Near { solid, pose } => self.near((solid, pose), 0.0, limit, filter, found),
            CheckedKind::Point(point) => {
                let ball = (&Geometry::Sphere { radius: POINT_RADIUS }, pose(point, Default::default()));
                self.near(ball, POINT_RADIUS, limit, filter, found);
            }
        }
    }

    /// Finds the gaps to a solid whose surface lies `excess` metres outside the probe's.
    fn near(
        self,
        (solid, pose): (&Geometry, Pose),
        excess: Real,
        limit: Real,
        filter: &dyn Fn(&ColliderRecord) -> bool,
        found: &mut dyn FnMut(Hit) -> Real,
    ) {
        let mut workspace = Workspace::default();
        self.visit(
            &FixedBox::new(&solid.bounds(&pose.into()).translated(self.origin)),
            limit,
            filter,
            found,
            |shape, at, limit| {
                let (gap, point) = workspace.distance(&query(solid, &pose, shape, at, limit)).map(in_world(at))?;
                (gap + excess <= limit).then_some((gap + excess, point))
            },
        );
    }

    #[inline(always)]
    fn visit(
        self,
        metric: &impl BoxDistance,
        mut limit: Real,
        filter: &dyn Fn(&ColliderRecord) -> bool,
        found: &mut dyn FnMut(Hit) -> Real,
        mut measure: impl FnMut(&Geometry, &Pose, Real) -> Option<(Real, Spot)>,
    ) {
        self.finder.visit_nearest_first(metric, limit, |index| {
            let (record, bodies) = (self.scene.record(index), self.scene.bodies);
            let body = record.collider.body;
            let at = || {
                let pose = bodies.placements[body as usize].pose_from(self.origin);
                record.world_pose(record.collider.geometry.nearest_equivalent(pose, &record.collider.local))
            };
            if filter(record)
                && let Some((distance, point)) = measure(&record.collider.geometry, &at(), limit)
            {
                // Adding zero turns −0 into 0.
                let (body, shape, distance) = (bodies.info(body).tag, record.tag(), distance + 0.0);
                limit = found(Hit { body, shape, distance, point, origin: self.origin });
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
    move |(distance, point)| {
        (distance, Spot { position: frame.point(point.position), normal: frame.vector(point.normal), ..point })
    }
}
