//! Rays, casts and overlaps, with entities for answers.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Isometry3d, Vec3};
use carom::{Probe, SceneQuery};

use crate::physics::entity_of;
use crate::prelude::*;

/// Asks where the colliders are, as the last step left them.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, Physics>,
}

impl SpatialQuery<'_> {
    /// What a ray meets.
    pub fn ray(&self, origin: Vec3, direction: impl Into<Vec3>) -> Search<'_> {
        self.probe(Probe::ray(origin, direction.into()))
    }

    /// What a collider would meet, if it moved from a pose along a direction.
    pub fn cast(&self, collider: &Collider, pose: impl Into<Isometry3d>, direction: impl Into<Vec3>) -> Search<'_> {
        let Isometry3d { translation, rotation } = pose.into();
        self.probe(
            Probe::cast(collider.geometry().clone(), Vec3::from(translation), direction.into())
                .rotation(rotation.to_array()),
        )
    }

    /// What a collider would overlap at a pose.
    pub fn overlap(&self, collider: &Collider, pose: impl Into<Isometry3d>) -> Search<'_> {
        let Isometry3d { translation, rotation } = pose.into();
        self.probe(Probe::overlap(collider.geometry().clone(), Vec3::from(translation)).rotation(rotation.to_array()))
    }

    /// What is near a point.
    pub fn point(&self, point: Vec3) -> Search<'_> {
        self.probe(Probe::point(point))
    }

    /// What any of the engine's probes finds.
    pub fn probe(&self, probe: Probe) -> Search<'_> {
        Search { query: self.physics.world.query(), probe }
    }
}

/// A question, to narrow and then to ask. It leaves out sensors unless it is told otherwise.
#[must_use]
pub struct Search<'a> {
    query: SceneQuery<'a, dyn Fn(&carom::Target) -> bool + Send + Sync + 'a>,
    probe: Probe,
}

impl<'a> Search<'a> {
    /// Looks no farther than this, in metres.
    pub fn within(self, distance: f32) -> Self {
        Self { probe: self.probe.within(distance), ..self }
    }

    /// Leaves out a body, or one collider.
    pub fn excluding(self, entity: Entity) -> Self {
        self.filter(move |body, collider| body != entity && collider != entity)
    }

    /// Finds only colliders that belong to one of these [layers](CollisionLayers).
    pub fn layers(self, mask: u32) -> Self {
        Self { query: self.query.layers(mask), ..self }
    }

    /// Finds sensors too.
    pub fn with_sensors(self) -> Self {
        Self { query: self.query.with_triggers(), ..self }
    }

    /// Finds only what passes a test of its body and its collider.
    pub fn filter(self, test: impl Fn(Entity, Entity) -> bool + Send + Sync + 'a) -> Self {
        let passes =
            move |own: &carom::Target| test(entity_of(own.body().user_data()), entity_of(own.shape().user_data()));
        Self { query: self.query.filter(passes), ..self }
    }

    /// The nearest hit.
    pub fn nearest(&self) -> Result<Option<Hit>, PhysicsError> {
        Ok(self.query.nearest(&self.probe)?.map(Hit::new))
    }

    /// A hit for each collider, the nearest first.
    pub fn all(&self) -> Result<Vec<Hit>, PhysicsError> {
        Ok(self.query.all(&self.probe)?.into_iter().map(Hit::new).collect())
    }

    /// Whether there is a hit.
    pub fn any(&self) -> Result<bool, PhysicsError> {
        Ok(self.query.any(&self.probe)?)
    }
}

/// What a [`Search`] has found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: Entity,
    /// Its collider.
    pub collider: Entity,
    /// In metres. It is negative for an overlap.
    pub distance: f32,
    /// On the collider, in the world.
    pub point: Vec3,
    /// Out of the collider.
    pub normal: Vec3,
}

impl Hit {
    fn new(hit: carom::Hit) -> Self {
        Self {
            body: entity_of(hit.body().user_data()),
            collider: entity_of(hit.shape().user_data()),
            distance: hit.distance(),
            point: hit.position().into(),
            normal: hit.normal().into(),
        }
    }
}
