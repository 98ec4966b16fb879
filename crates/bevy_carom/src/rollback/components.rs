//! The game's own components in a snapshot.

use bevy_app::App;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

/// Adds to what a [`PhysicsSnapshot`](super::PhysicsSnapshot) holds.
pub trait RollbackApp {
    /// Has snapshots copy this component from every entity, and put it back.
    fn roll_back<C: Component + Clone>(&mut self) -> &mut Self;
}

impl RollbackApp for App {
    fn roll_back<C: Component + Clone>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Copiers>().0.push(copy::<C>);
        self
    }
}

/// Puts one kind of component back.
pub(super) type Copy = Box<dyn Fn(&mut World) + Send + Sync>;

#[derive(Resource, Clone, Default)]
struct Copiers(Vec<fn(&mut World) -> Copy>);

pub(super) fn copy_all(world: &mut World) -> Vec<Copy> {
    world.get_resource::<Copiers>().cloned().unwrap_or_default().0.into_iter().map(|copy| copy(world)).collect()
}

fn copy<C: Component + Clone>(world: &mut World) -> Copy {
    let saved = world.run_system_cached(values::<C>).unwrap_or_default();
    Box::new(move |world| {
        for entity in
            world.run_system_cached(values::<C>).unwrap_or_default().keys().filter(|&own| !saved.contains_key(own))
        {
            world.get_entity_mut(*entity).into_iter().for_each(|mut own| _ = own.remove::<C>());
        }
        for (&entity, value) in &saved {
            world.get_entity_mut(entity).into_iter().for_each(|mut own| _ = own.insert(value.clone()));
        }
    })
}

fn values<C: Component + Clone>(all: Query<(Entity, &C), Allow<Disabled>>) -> EntityHashMap<C> {
    all.iter().map(|(entity, value)| (entity, value.clone())).collect()
}
