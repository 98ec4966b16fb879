//! Finds the entities that the game has changed.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;

use crate::poses::Shown;
use crate::prelude::*;
use crate::record::parts::{All, Edited};

/// On an entity that has physics, or is above one that has.
#[derive(Component, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub(super) struct Watched;

/// Entities that have gained physics, or lost a component, in the order in which the game did that.
#[derive(Resource, Default)]
pub(super) struct Noticed(Vec<Entity>);

#[derive(Default)]
pub(super) struct Changes {
    pub(super) dirty: Vec<Entity>,
    /// Bodies whose transform or velocity is not what the plugin wrote.
    pub(super) pushed: Vec<Entity>,
}

type Physical = Or<(With<RigidBody>, With<Collider>, With<Joint>)>;
type Motion = Or<(Changed<Transform>, Changed<LinearVelocity>, Changed<AngularVelocity>)>;

pub(crate) fn watch(world: &mut World) {
    world.init_resource::<Noticed>();
    world.add_observer(|added: On<Add, (RigidBody, Collider, Joint)>, mut noticed: ResMut<Noticed>| {
        noticed.0.push(added.entity);
    });
    world.add_observer(
        |removed: On<Remove, (All, Watched, LinearVelocity, AngularVelocity)>, mut world: DeferredWorld<'_>| {
            if world.get::<Watched>(removed.entity).is_some() {
                world.get_resource_mut::<Noticed>().into_iter().for_each(|mut noticed| noticed.0.push(removed.entity));
            }
        },
    );
}

pub(super) fn find(
    mut physics: ResMut<Physics>,
    mut noticed: ResMut<Noticed>,
    physical: Query<Entity, (Physical, Allow<Disabled>)>,
    edited: Edited<With<Watched>>,
    frames: Query<Entity, (With<Watched>, Without<Shown>, Changed<Transform>, Allow<Disabled>)>,
    bodies: Query<
        (Entity, &Transform, &LinearVelocity, &AngularVelocity, &Shown, Has<Children>),
        (Motion, Allow<Disabled>),
    >,
) -> Changes {
    let mut changes = Changes { dirty: frames.iter().collect(), pushed: Vec::new() };
    edited.add_to(&mut changes.dirty);
    bodies.iter().for_each(|(entity, transform, linear, angular, shown, _)| {
        if !shown.matches(transform, linear.0, angular.0) {
            changes.pushed.push(entity);
        }
    });
    for (entity, transform, _, _, shown, has_children) in bodies.iter_many(&changes.pushed) {
        let has_moved = *transform != shown.transform;
        let moves_itself =
            || physics.records.get(&entity).and_then(|own| own.parts.body).is_some_and(RigidBody::moves_itself);
        if has_moved && (has_children || transform.scale != shown.transform.scale || !moves_itself()) {
            changes.dirty.push(entity);
        }
    }
    // The order of a query is that of Bevy's tables, which a rollback does not restore.
    for list in [&mut changes.dirty, &mut changes.pushed] {
        list.sort_by_cached_key(|entity| physics.records.get(entity).map(|record| record.ids()));
    }
    changes.dirty.splice(..0, noticed.0.drain(..));
    if std::mem::take(&mut physics.is_new) {
        changes.dirty.extend(&physical);
    }
    changes
}
