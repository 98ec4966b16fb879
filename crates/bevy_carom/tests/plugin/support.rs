//! What the tests share.

use std::time::Duration;

pub(crate) use bevy_app::prelude::*;
pub(crate) use bevy_carom::prelude::*;
pub(crate) use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
pub(crate) use bevy_math::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
pub(crate) use bevy_transform::prelude::*;

pub(crate) const G: f32 = 9.81;
/// Bevy's default.
pub(crate) const DT: f32 = 1.0 / 64.0;

/// An app in which a frame is one step.
pub(crate) struct Game(pub(crate) App);

impl Game {
    pub(crate) fn with(plugin: CaromPlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
        // No time passes in the first frame.
        app.update();
        Self(app)
    }

    pub(crate) fn new() -> Self {
        Self::with(CaromPlugin::default().interpolation(false))
    }

    pub(crate) fn weightless() -> Self {
        let mut game = Self::new();
        game.0.insert_resource(Physics::new(bevy_carom::carom::World::builder().gravity(Vec3::ZERO).build().unwrap()));
        game
    }

    pub(crate) fn with_floor() -> Self {
        let mut game = Self::new();
        game.spawn(Collider::half_space(Vec3::Y));
        game
    }

    pub(crate) fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub(crate) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    pub(crate) fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub(crate) fn get<C: Component + Clone>(&self, entity: Entity) -> C {
        self.0.world().get::<C>(entity).unwrap().clone()
    }

    pub(crate) fn edit<C: Component<Mutability = bevy_ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world().get_mut(entity).unwrap()
    }

    pub(crate) fn place(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    pub(crate) fn physics(&self) -> &Physics {
        self.0.world().resource()
    }

    /// Nothing may be refused meanwhile.
    #[track_caller]
    pub(crate) fn run(&mut self, frames: usize) {
        let refusals = self.collect::<Refusal>(frames);
        assert!(refusals.is_empty(), "{refusals:?}");
    }

    pub(crate) fn collect<M: Message>(&mut self, frames: usize) -> Vec<M> {
        let frame = |_| {
            self.0.update();
            Vec::from_iter(self.world().resource_mut::<Messages<M>>().drain())
        };
        (0..frames).flat_map(frame).collect()
    }

    /// What a ray from above meets.
    pub(crate) fn below(&mut self, x: f32, z: f32) -> Option<Hit> {
        let cast = move |spatial: SpatialQuery| spatial.ray(Vec3::new(x, 50.0, z), Dir3::NEG_Y).nearest().unwrap();
        self.world().run_system_once(cast).unwrap()
    }
}

pub(crate) fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// A cube of 1 kg, with a side of 1 m.
pub(crate) fn cube(transform: Transform) -> impl Bundle {
    (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Mass(1.0), transform)
}

#[track_caller]
pub(crate) fn assert_near(actual: Vec3, expected: [f32; 3], within: f32) {
    assert!(actual.distance(expected.into()) <= within, "{actual} is not within {within} of {expected:?}");
}

#[track_caller]
pub(crate) fn assert_close(actual: f32, expected: f32, within: f32) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}
