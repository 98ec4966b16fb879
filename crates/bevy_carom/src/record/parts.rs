//! The list of the components that describe an entity's physics.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;

use crate::prelude::*;

/// On an entity that is gone for the game, and is kept for a snapshot.
#[derive(Component, Clone, Copy)]
pub(crate) struct Retired;

macro_rules! bundle {
    ($last:ty) => { $last };
    ($first:ty, $($rest:ty),+) => { ($first, bundle!($($rest),+)) };
}

macro_rules! parts {
    ($($name:ident: $type:ty,)*) => {
        /// A copy of an entity's components.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(crate) struct Parts {
            $(pub(crate) $name: Option<$type>,)*
            /// Few entities have one, and it is large.
            pub(crate) joint: Option<Box<Joint>>,
            pub(crate) parent: Option<ChildOf>,
            /// For a body that moves itself it is only the scale, since the engine keeps the rest.
            transform: Option<Transform>,
            has_disabled: bool,
        }

        /// The entities that pass a filter and have a changed component. One query for them all would ask every entity about each.
        #[derive(SystemParam)]
        pub(crate) struct Edited<'w, 's, F: QueryFilter + 'static> {
            $($name: Query<'w, 's, Entity, (Changed<$type>, F, Allow<Disabled>)>,)*
            others: Query<'w, 's, Entity, (Or<(Changed<Joint>, Changed<ChildOf>, Changed<Disabled>)>, F, Allow<Disabled>)>,
        }

        impl<F: QueryFilter> Edited<'_, '_, F> {
            pub(crate) fn add_to(&self, list: &mut Vec<Entity>) {
                $(self.$name.iter().for_each(|entity| list.push(entity));)*
                list.extend(&self.others);
            }
        }

        pub(crate) type All = bundle!($($type,)* Joint, ChildOf, Disabled);

        impl Parts {
            pub(crate) fn read(entity: EntityRef<'_>) -> Self {
                if entity.contains::<Retired>() {
                    return Self::default();
                }
                let moves_itself = entity.get::<RigidBody>().is_some_and(|body| body.moves_itself());
                Self {
                    $($name: entity.get::<$type>().cloned(),)*
                    joint: entity.get::<Joint>().cloned().map(Box::new),
                    parent: entity.get().cloned(),
                    transform: entity.get::<Transform>().map(|&own| if moves_itself { Transform::from_scale(own.scale) } else { own }),
                    has_disabled: entity.contains::<Disabled>(),
                }
            }

            /// Gives an entity these components of physics, and takes its others away.
            pub(crate) fn write(&self, entity: &mut EntityWorldMut<'_>) {
                $(put(entity, self.$name.as_ref());)*
                put(entity, self.joint.as_deref());
            }
        }
    };
}

parts! {
    body: RigidBody,
    mass: Mass,
    damping: Damping,
    gravity_scale: GravityScale,
    locked: Locked,
    max_speed: MaxSpeed,
    threshold: ForceThreshold,
    ccd: Ccd,
    never_sleep: NeverSleep,
    asleep: StartAsleep,
    off: PhysicsDisabled,
    vehicle: Vehicle,
    collider: Collider,
    friction: Friction,
    restitution: Restitution,
    density: Density,
    sensor: Sensor,
    layers: CollisionLayers,
    reports: ReportContacts,
}

impl Parts {
    /// An entity's place, with no physics.
    pub(crate) fn place_of(entity: EntityRef<'_>) -> Self {
        let (parent, transform) = (entity.get().cloned(), entity.get().copied());
        Self {
            parent,
            transform,
            has_disabled: entity.contains::<Disabled>() && !entity.contains::<Retired>(),
            ..Self::default()
        }
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.off.is_none() && !self.has_disabled
    }

    /// Puts an entity back in its place: its parent, its transform, and whether Bevy has it disabled.
    pub(crate) fn write_place(&self, entity: &mut EntityWorldMut<'_>) {
        if self.parent.as_ref().is_none_or(|own| entity.world().get_entity(own.parent()).is_ok()) {
            put(entity, self.parent.as_ref());
        }
        self.transform.iter().for_each(|transform| put(entity, Some(transform)));
        if self.has_disabled {
            entity.insert_if_new(Disabled)
        } else {
            entity.remove::<Disabled>()
        };
    }
}

fn put<C: Component + Clone + PartialEq>(entity: &mut EntityWorldMut<'_>, wanted: Option<&C>) {
    match wanted {
        _ if entity.get::<C>() == wanted => {}
        Some(wanted) => _ = entity.insert(wanted.clone()),
        None => _ = entity.remove::<C>(),
    }
}
