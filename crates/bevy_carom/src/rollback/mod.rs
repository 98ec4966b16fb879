//! Going back to an earlier moment, with the entities as well as the engine.

mod components;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Isometry3d, Quat, Vec3};
use bevy_transform::components::Transform;

pub use self::components::RollbackApp;
use crate::frames::{compose, frame_above};
use crate::journal::{Entry, Mark};
use crate::poses::{self, Moving, Shown};
use crate::prelude::*;
use crate::record::parts::Retired;
use crate::record::{Ledger, Record};
use crate::{events, sync};

/// No pose equals this one, so a body that is shown at it has its transform written.
const UNKNOWN: Isometry3d = Isometry3d { rotation: Quat::NAN, ..Isometry3d::IDENTITY };
/// Two quaternions whose product is above this differ only by rounding.
const SAME_ROTATION: f32 = 0.999_999_5;

/// The physics at one moment: the engine's world, which entities had a part in it, and their components.
///
/// While it lives the plugin keeps what has changed since, so drop one that you will not restore. The default holds nothing.
#[derive(Default)]
pub struct PhysicsSnapshot {
    engine: carom::Snapshot,
    ledger: Ledger,
    components: Vec<components::Copy>,
    taken: Option<(Mark, Tick)>,
}

impl PhysicsSnapshot {
    /// Takes one.
    pub fn new(world: &mut World) -> Result<Self, PhysicsError> {
        let mut snapshot = Self::default();
        snapshot.retake(world).map(|()| snapshot)
    }

    /// Takes one in this one's memory, which copies only the parts of the engine's world that differ.
    pub fn retake(&mut self, world: &mut World) -> Result<(), PhysicsError> {
        sync::apply_changes(world);
        let tick = world.increment_change_tick();
        let mut physics = world.get_resource_or_init::<Physics>();
        physics.world.snapshot_into(&mut self.engine)?;
        self.ledger.clone_from(&physics.ledger);
        self.taken = Some((physics.journal.mark(), tick));
        self.components = components::copy_all(world);
        Ok(())
    }

    /// Goes back to it. Entities with physics that were spawned since are despawned, and [retired](RetireCommand) ones come back.
    ///
    /// # Errors
    /// If an entity with physics has been despawned since, or the snapshot is not of this world's past. Nothing is then changed.
    pub fn restore(&self, world: &mut World) -> Result<(), PhysicsError> {
        sync::apply_changes(world);
        let ((mark, tick), physics) =
            self.taken.as_ref().zip(world.get_resource::<Physics>()).ok_or(PhysicsError::Abandoned)?;
        let mut oldest = EntityIndexMap::default();
        for entry in physics.journal.since(mark).ok_or(PhysicsError::Abandoned)? {
            if let Entry::Changed(entity, record) = entry {
                oldest.entry(*entity).or_insert_with(|| Record::clone(record));
            }
        }
        let had_physics = |record: &Record| record.ids() != (None, None, None);
        if let Some((&lost, _)) =
            oldest.iter().find(|&(&entity, record)| had_physics(record) && world.get_entity(entity).is_err())
        {
            return Err(PhysicsError::Despawned(lost));
        }

        let mut physics = world.resource_mut::<Physics>();
        physics.world.restore(&self.engine);
        physics.ledger.clone_from(&self.ledger);
        physics.records.extend(oldest.iter().map(|(&entity, record)| (entity, record.clone())));
        for entry in physics.journal.rewind(mark) {
            if let Entry::Retired { entity, was_disabled } = entry
                && let Ok(mut own) = world.get_entity_mut(entity)
            {
                if was_disabled {
                    own.remove::<Retired>()
                } else {
                    own.remove::<(Retired, Disabled)>()
                };
            }
        }
        restore_entities(world, &oldest, *tick);
        self.components.iter().for_each(|put_back| put_back(world));
        events::forget(world);
        _ = world.run_system_cached(forget_motion);
        _ = world.run_system_cached(poses::refresh);
        Ok(())
    }
}

fn restore_entities(world: &mut World, records: &EntityIndexMap<Record>, taken: Tick) {
    let now = world.change_tick();
    let is_new = |world: &World, entity: Entity| {
        world.get_entity(entity).is_ok_and(|own| own.spawn_tick().is_newer_than(taken, now))
    };
    let (spawned, kept): (Vec<_>, Vec<_>) = records.iter().partition(|own| is_new(world, *own.0));
    for &(&entity, record) in &kept {
        let Some(mut own) = world.get_entity_mut(entity).ok().filter(|own| !own.contains::<Retired>()) else {
            if world.get_entity(entity).is_err() {
                world.resource_mut::<Physics>().records.remove(&entity);
            }
            continue;
        };
        record.parts.write(&mut own);
        record.parts.write_place(&mut own);
        if record.body_id().is_none() {
            own.remove::<(Shown, LinearVelocity, AngularVelocity)>();
        }
    }
    for (&entity, _) in kept {
        show_restored(world, entity);
    }
    // A new entity may have been given old children, such as a camera, which must not go with it.
    let mut doomed = Vec::from_iter(spawned.iter().map(|own| *own.0));
    while let Some(parent) = doomed.pop() {
        for child in world.get::<Children>(parent).map(|own| own.to_vec()).unwrap_or_default() {
            if !is_new(world, child) {
                world.entity_mut(child).remove::<ChildOf>();
            } else if !records.contains_key(&child) {
                doomed.push(child);
            }
        }
    }
    for (entity, _) in spawned {
        _ = world.try_despawn(*entity);
        world.resource_mut::<Physics>().records.remove(entity);
    }
}

/// A transform that the snapshot has put back stays bit for bit, unless the body had been moved from there through the engine.
fn show_restored(world: &mut World, entity: Entity) {
    let (Ok(body), Some(&transform)) = (world.resource::<Physics>().body(entity), world.get::<Transform>(entity))
    else {
        return;
    };
    let (pose, placed) = (poses::pose_of(body), compose(frame_above(world, entity), transform));
    let id = body.id();
    let agrees =
        placed.translation == pose.translation.into() && placed.rotation.dot(pose.rotation).abs() > SAME_ROTATION;
    let mut own = world.entity_mut(entity);
    let velocities = [
        own.get().map_or(Vec3::ZERO, |own: &LinearVelocity| own.0),
        own.get().map_or(Vec3::ZERO, |own: &AngularVelocity| own.0),
    ];
    own.insert(Shown {
        id,
        transform,
        velocities,
        poses: [if agrees { pose } else { UNKNOWN }; 2],
        is_led: own.get() == Some(&RigidBody::Animated),
    });
    world.resource_mut::<Physics>().touched.push(entity);
}

/// Has the components of every body that may have moved read from the engine again, whatever the game has written to them.
fn forget_motion(
    (mut physics, mut moving): (ResMut<Physics>, ResMut<Moving>),
    mut bodies: Query<(Entity, &RigidBody, &mut Shown, &Transform, &LinearVelocity, &AngularVelocity), Allow<Disabled>>,
) {
    moving.clear();
    for (entity, _, mut shown, &transform, linear, angular) in
        bodies.iter_mut().filter(|own| *own.1 != RigidBody::Static)
    {
        (shown.transform, shown.velocities, shown.poses) = (transform, [linear.0, angular.0], [UNKNOWN; 2]);
        physics.touched.push(entity);
    }
}

/// Despawning that can be undone.
pub trait RetireCommand {
    /// Disables the entity and its descendants, and removes their physics. They are despawned once no [`PhysicsSnapshot`] has them.
    fn retire(&mut self);
}

impl RetireCommand for EntityCommands<'_> {
    fn retire(&mut self) {
        let entity = self.id();
        self.commands().queue(move |world: &mut World| retire(world, entity));
    }
}

fn retire(world: &mut World, root: Entity) {
    if !world.get_resource::<Physics>().is_some_and(|physics| physics.journal.is_needed()) {
        _ = world.try_despawn(root);
        return;
    }
    let mut stack = vec![root];
    while let Some(entity) = stack.pop() {
        if let Some(mut own) = world.get_entity_mut(entity).ok().filter(|own| !own.contains::<Retired>()) {
            let was_disabled = own.contains::<Disabled>();
            stack.extend(own.insert((Retired, Disabled)).get::<Children>().into_iter().flatten());
            world.resource_mut::<Physics>().journal.push(Entry::Retired { entity, was_disabled });
        }
    }
}

pub(crate) fn despawn_retired(mut physics: ResMut<Physics>, mut commands: Commands) {
    physics.journal.trim().into_iter().for_each(|entity| commands.entity(entity).try_despawn());
}
