//! From components to the engine.
//!
//! Each entity has a [`Record`] of its components as they were last applied. An entity that may have changed is compared with that, and
//! only the differences reach the engine. So a false alarm costs little and changes nothing, and a rollback can put old components back.

mod bodies;
mod changes;
mod joints;
mod shapes;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

pub(crate) use self::changes::watch;
use self::changes::{Changes, Watched};
use crate::frames::ancestors;
use crate::physics::Physics;
use crate::poses;
use crate::record::Record;
use crate::record::parts::Parts;

/// One entity that may have changed. Its record is out of the table, and still has the old components.
struct Edit {
    entity: Entity,
    record: Record,
    new: Parts,
}

pub(crate) fn apply_changes(world: &mut World) {
    let Changes { dirty, pushed } = world.run_system_cached(changes::find).unwrap_or_default();
    if !dirty.is_empty() || !pushed.is_empty() {
        world.try_resource_scope(|world, mut physics: Mut<'_, Physics>| {
            let dirty = with_relatives(world, dirty);
            physics.apply(world, &dirty, &pushed);
        });
    }
    _ = world.run_system_cached(poses::refresh);
}

/// Adds the descendants, which inherit frames and settings, and starts to watch the ancestors. A parent comes before its children.
fn with_relatives(world: &mut World, dirty: Vec<Entity>) -> Vec<Entity> {
    let (mut all, mut seen, mut stack) = (Vec::new(), EntityHashSet::default(), Vec::new());
    for entity in dirty {
        let mut above = Vec::new();
        for own in [entity].into_iter().chain(Vec::from_iter(ancestors(world, entity).map(|own| own.id()))) {
            match world.get_entity_mut(own) {
                Ok(mut own) if !own.contains::<Watched>() => above.push(own.insert(Watched).id()),
                _ if own == entity => {}
                _ => break,
            }
        }
        stack.push(entity);
        stack.extend(above);
        while let Some(own) = stack.pop() {
            if seen.insert(own) {
                all.push(own);
                let children = world.get::<Children>(own).into_iter().flatten().rev();
                stack.extend(children.filter(|&&child| world.get::<Watched>(child).is_some()));
            }
        }
    }
    all
}

impl Physics {
    /// `pushed` are bodies whose transform or velocity the game has written.
    fn apply(&mut self, world: &mut World, dirty: &[Entity], pushed: &[Entity]) {
        let mut edits = Vec::with_capacity(dirty.len());
        for &entity in dirty {
            let new = world.get_entity(entity).map(Parts::read).unwrap_or_default();
            let unknown = || Record {
                parts: world.get_entity(entity).map(Parts::place_of).unwrap_or_default(),
                ..Record::default()
            };
            let record = self.records.remove(&entity).unwrap_or_else(unknown);
            self.journal.note(entity, || record.clone());
            edits.push(Edit { entity, record, new });
        }
        let mut loose_joints = Vec::new();
        for edit in &mut edits {
            self.apply_body(world, edit, &mut loose_joints);
            // Shapes and joints look their bodies up.
            self.records.insert(edit.entity, edit.record.clone());
        }
        pushed.iter().for_each(|&entity| self.apply_transform(world, entity));
        edits.iter_mut().for_each(|edit| self.apply_shape(world, edit));
        edits.iter_mut().for_each(|edit| self.apply_joint(edit));
        let mut sleepers = Vec::new();
        for Edit { entity, record, new } in edits {
            sleepers.extend((new.asleep.is_some() && record.parts.asleep.is_none()).then_some(entity));
            match world.get_entity(entity) {
                Ok(_) => self.records.insert(entity, Record { parts: new, ..record }),
                Err(_) => self.records.remove(&entity),
            };
        }
        if !dirty.is_empty() {
            self.retry_joints(loose_joints);
        }
        // New shapes move the centre of mass, whose velocity this is.
        dirty.iter().chain(pushed).for_each(|&entity| self.apply_velocity(world, entity));
        for entity in sleepers {
            let slept = self.body_mut(entity).and_then(|mut body| Ok(body.sleep()?));
            self.accept(entity, slept);
        }
    }
}
