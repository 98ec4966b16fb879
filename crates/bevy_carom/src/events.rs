//! What a step reports. Each kind is sent as a message, and is also triggered for the observers of its entity.

use bevy_app::App;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use carom::events::{ContactEntry, ContactReport, JointEnding};

use crate::physics::entity_of;
use crate::prelude::*;

/// A touch has begun, lasts or has ended, as seen by a collider that has [`ReportContacts`]. If both have that, each gets one.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The body of the collider that asked.
    #[event_target]
    pub body: Entity,
    /// That collider.
    pub collider: Entity,
    /// The body that it touches. It may have been despawned.
    pub other_body: Entity,
    /// The collider that it touches.
    pub other_collider: Entity,
    /// What has happened.
    pub events: ContactEvents,
    /// The impulse on `body`, with friction, in N·s. A [`Ricochet`]'s is not in it.
    pub impulse: Vec3,
    /// The mean of the points, in the world. A touch that has ended has none.
    pub point: Option<Vec3>,
    /// From the other collider towards this one.
    pub normal: Option<Vec3>,
}

impl Contact {
    /// Whether the touch has begun in this step.
    pub fn has_started(&self) -> bool {
        self.events.contains(ContactEvents::TOUCH_FOUND)
    }

    /// Whether it has ended.
    pub fn has_ended(&self) -> bool {
        self.events.contains(ContactEvents::TOUCH_LOST)
    }
}

/// One impact of a fast body that has [`Ccd`], within a step. Those of a step come in the order of their times.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ricochet {
    /// The body of the collider that has [`ReportContacts`].
    #[event_target]
    pub body: Entity,
    /// What it met, where and how hard.
    pub contact: Contact,
    /// The seconds from the start of the step.
    pub time: f32,
    /// The velocity that `body` leaves with, in m/s.
    pub velocity: Vec3,
}

/// A collider has entered a [`Sensor`], or has left it.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SensorCrossed {
    /// The collider that is the sensor.
    #[event_target]
    pub sensor: Entity,
    /// The body that has crossed. It may have been despawned.
    pub body: Entity,
    /// Its collider.
    pub collider: Entity,
    /// Whether it is inside now.
    pub has_entered: bool,
}

/// A joint has broken, and its entity has lost its [`Joint`].
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroke {
    /// The entity that had it.
    #[event_target]
    pub joint: Entity,
    /// The bodies that it joined.
    pub bodies: [Entity; 2],
    /// The force that it bore, in newtons.
    pub force: Vec3,
    /// The torque that it bore, in N·m.
    pub torque: Vec3,
}

/// A body has fallen asleep, or has woken.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SleepChanged {
    /// The body.
    #[event_target]
    pub body: Entity,
    /// Whether it sleeps now.
    pub is_asleep: bool,
}

pub(crate) fn register(app: &mut App) {
    app.add_message::<Contact>().add_message::<Ricochet>().add_message::<SensorCrossed>();
    app.add_message::<JointBroke>().add_message::<SleepChanged>().add_message::<Refusal>();
}

/// Drops the messages of steps that a rollback has undone.
pub(crate) fn forget(world: &mut World) {
    fn clear<M: Message>(world: &mut World) {
        world.get_resource_mut::<Messages<M>>().into_iter().for_each(|mut messages| messages.clear());
    }
    [clear::<Contact>, clear::<Ricochet>, clear::<SensorCrossed>, clear::<JointBroke>, clear::<SleepChanged>]
        .into_iter()
        .for_each(|clear| clear(world));
}

/// `logged` has the entities that were refused in the last step, so that a lasting mistake does not flood the log.
pub(crate) fn send(world: &mut World, mut logged: Local<'_, EntityHashSet>) {
    let Some(mut physics) = world.get_resource_mut::<Physics>() else { return };
    let (refusals, engine) = (std::mem::take(&mut physics.refusals), &physics.world);
    for Refusal { entity, error } in refusals.iter().filter(|own| !logged.contains(&own.entity)) {
        tracing::warn!("the physics of {entity} was refused: {error}");
    }
    *logged = refusals.iter().map(|own| own.entity).collect();
    if physics.summary.is_none() {
        world.write_message_batch(refusals);
        return;
    }

    let (mut contacts, mut ricochets) = (Vec::new(), Vec::new());
    for report in engine.events().contacts() {
        for report in report.bodies().into_iter().filter_map(|body| report.seen_from(body.id())) {
            for ((time, velocity), entry) in with_sets(report) {
                let asked = engine.shape(entry.shapes()[0].id()).map_or(PairFlags::empty(), |own| own.notify());
                let contact = contact(report, entry, entry.events() & ContactEvents::from(asked));
                if contact.events.contains(ContactEvents::TOUCH_CCD) {
                    ricochets.push(Ricochet { body: contact.body, contact, time, velocity });
                    // The touch may also begin with this impact.
                    let events = contact.events - ContactEvents::TOUCH_CCD;
                    contacts.extend((!events.is_empty()).then_some(Contact { events, ..contact }));
                } else if !contact.events.is_empty() {
                    contacts.push(contact);
                }
            }
        }
    }
    ricochets.sort_by(|a, b| a.time.total_cmp(&b.time));
    let crossings = Vec::from_iter(engine.events().triggers().iter().map(|own| SensorCrossed {
        sensor: entity_of(own.trigger().user_data()),
        body: entity_of(own.other_body().user_data()),
        collider: entity_of(own.other().user_data()),
        has_entered: own.is_found(),
    }));
    let broken = engine.events().joints().iter().filter(|own| own.ending() == JointEnding::Broke);
    let broken = Vec::from_iter(broken.map(|own| JointBroke {
        joint: entity_of(own.joint().user_data()),
        bodies: own.bodies().map(|body| entity_of(body.user_data())),
        force: own.force().into(),
        torque: own.torque().into(),
    }));
    let sleeps = engine.sleep_events().iter();
    let sleeps = Vec::from_iter(
        sleeps.map(|own| SleepChanged { body: entity_of(own.body().user_data()), is_asleep: own.is_asleep() }),
    );

    for own in &broken {
        world.get_entity_mut(own.joint).into_iter().for_each(|mut entity| _ = entity.remove::<Joint>());
    }
    world.write_message_batch(refusals);
    announce(world, contacts);
    announce(world, ricochets);
    announce(world, crossings);
    announce(world, broken);
    announce(world, sleeps);
}

/// Each entry, with the time and the first body's velocity from the extra data that covers it.
fn with_sets(report: ContactReport<'_>) -> impl Iterator<Item = ((f32, Vec3), ContactEntry<'_>)> {
    let (mut sets, mut current) = (report.item_sets().peekable(), (0.0, Vec3::ZERO));
    report.entries().enumerate().map(move |(index, entry)| {
        if let Some(set) = sets.next_if(|set| usize::from(set.index()) <= index) {
            current = (set.time(), set.post_solver_velocity().map_or(Vec3::ZERO, |own| own.linear()[0].into()));
        }
        (current, entry)
    })
}

fn contact(report: ContactReport<'_>, entry: ContactEntry<'_>, events: ContactEvents) -> Contact {
    let ([body, other_body], count) =
        (report.bodies().map(|own| entity_of(own.user_data())), entry.points().len() as f32);
    let [collider, other_collider] = entry.shapes().map(|own| entity_of(own.user_data()));
    Contact {
        body,
        collider,
        other_body,
        other_collider,
        events,
        impulse: (entry.normal_impulse() + entry.friction_impulse()).into(),
        point: (count > 0.0).then(|| entry.points().map(|point| Vec3::from(point.position()) / count).sum()),
        normal: entry.points().next().map(|point| point.normal().into()),
    }
}

fn announce<E>(world: &mut World, events: Vec<E>)
where
    E: Message + Copy + for<'a> Event<Trigger<'a>: Default>,
{
    if !events.is_empty() {
        world.write_message_batch(events.iter().copied());
        events.into_iter().for_each(|event| world.trigger(event));
        world.flush();
    }
}
