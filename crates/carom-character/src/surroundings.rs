//! What a character can meet. Points are measured from where its move began, which keeps their precision far out.

use carom_core::{BodyId, BodyKind, InvalidValue, ShapeId};
use carom_filter::FilterData;
use carom_geometry::Geometry;
use carom_math::{PreciseVec3, Real, Vec3};
use carom_pipeline::{Hit, Probe, Target};
use carom_world::World;

pub(crate) type Checked<T> = Result<T, InvalidValue>;

/// A body can be loose only if it has less than this share of the character's mass.
const LOOSE_MASS: Real = 0.25;
/// Then a shape is loose if it rolls, or if its outer radius is under this share of the character's radius.
const LOOSE_SIZE: Real = 0.5;

pub(crate) struct Surroundings<'a> {
    pub(crate) world: &'a World,
    pub(crate) origin: PreciseVec3,
    pub(crate) filter_data: FilterData,
    pub(crate) mass: Real,
    pub(crate) radius: Real,
    /// The character's own body, and any that it may move into.
    pub(crate) ignored: Vec<BodyId>,
}

impl Surroundings<'_> {
    /// The nearest hit among the shapes that pass a test, for a probe that is put at a point.
    pub(crate) fn nearest(
        &self,
        probe: Probe,
        at: Vec3,
        test: impl Fn(&Target) -> bool + Send + Sync,
    ) -> Checked<Option<Hit>> {
        let query = self.world.query().solid_to(self.filter_data).filter(|target| self.is_seen(target) && test(target));
        query.nearest(&probe.precise_position(self.in_world(at)))
    }

    pub(crate) fn all(
        &self,
        probe: Probe,
        at: Vec3,
        test: impl Fn(&Target) -> bool + Send + Sync,
    ) -> Checked<Vec<Hit>> {
        let query = self.world.query().solid_to(self.filter_data).filter(|target| self.is_seen(target) && test(target));
        query.all(&probe.precise_position(self.in_world(at)))
    }

    fn is_seen(&self, target: &Target) -> bool {
        !self.ignored.contains(&target.body().id())
    }

    pub(crate) fn in_world(&self, point: Vec3) -> PreciseVec3 {
        self.origin + point.cast::<f64>()
    }

    pub(crate) fn point_of(&self, hit: &Hit) -> Vec3 {
        (hit.precise_position() - self.origin).cast()
    }

    /// Whether a shape is one that a foot kicks, and does not step on: light, free, and round or small.
    pub(crate) fn is_loose(&self, shape: ShapeId) -> bool {
        let Ok((shape, body)) = self.world.shape(shape).and_then(|shape| Ok((shape, self.world.body(shape.body())?)))
        else {
            return false;
        };
        body.kind() == BodyKind::Dynamic
            && body.mass().is_some_and(|mass| mass < LOOSE_MASS * self.mass)
            && (matches!(shape.geometry(), Geometry::Sphere { .. } | Geometry::Capsule { .. })
                || body.shapes().nth(1).is_none()
                    && shape.geometry().properties().outer_radius < LOOSE_SIZE * self.radius)
            && body.articulation().is_none()
            && body.joints().next().is_none()
    }
}
