//! Events as short lines of text. A body's or a shape's name is kept in its user data.

use carom::Events;
use carom::events::{ContactEntry, ContactReport, ExtraItem};

use crate::support::*;

pub(crate) const FOUND: PairFlags = PairFlags::NOTIFY_TOUCH_FOUND;
pub(crate) const PERSISTS: PairFlags = PairFlags::NOTIFY_TOUCH_PERSISTS;
pub(crate) const LOST: PairFlags = PairFlags::NOTIFY_TOUCH_LOST;
pub(crate) const POINTS: PairFlags = PairFlags::NOTIFY_CONTACT_POINTS;
pub(crate) const ENDS: PairFlags = FOUND.union(LOST);
pub(crate) const TOUCHES: PairFlags = ENDS.union(PERSISTS);
pub(crate) const FORCES: PairFlags = TOUCHES.union(POINTS);
pub(crate) const SILENCE: [&str; 0] = [];

/// Packs up to eight letters.
pub(crate) fn tag(name: &str) -> u64 {
    name.bytes().fold(0, |packed, letter| packed << 8 | u64::from(letter))
}

fn name(tag: u64) -> String {
    tag.to_be_bytes().into_iter().filter(|&letter| letter != 0).map(char::from).collect()
}

/// Adds a body of one shape, both of this name, that asks for these flags.
pub(crate) fn add(world: &mut World, name: &str, body: Body, shape: Shape, flags: PairFlags) -> (BodyId, ShapeId) {
    let id = world.add_body(body.user_data(tag(name)).shape(shape.user_data(tag(name)).notify(flags))).unwrap();
    (id, first_shape(world, id))
}

pub(crate) fn add_floor(world: &mut World) -> (BodyId, ShapeId) {
    add(world, "floor", Body::fixed(), Shape::plane([0.0, 1.0, 0.0]), PairFlags::empty())
}

pub(crate) fn add_crate(world: &mut World, name: &str, position: [Real; 3], flags: PairFlags) -> (BodyId, ShapeId) {
    add(world, name, Body::dynamic().position(position).mass(1.0), crate_shape(), flags)
}

/// A static trigger about the origin, clear of the floor.
pub(crate) fn add_zone(world: &mut World) -> (BodyId, ShapeId) {
    add(
        world,
        "zone",
        Body::fixed().position([0.0, 0.6, 0.0]),
        Shape::cuboid([1.0, 0.5, 1.0]).trigger(true),
        PairFlags::empty(),
    )
}

/// A floor, and a crate of 1 kg that lies on it and asks for these flags.
pub(crate) fn resting(builder: carom::WorldBuilder, flags: PairFlags) -> (World, BodyId, ShapeId) {
    let mut world = builder.build().unwrap();
    add_floor(&mut world);
    let (body, shape) = add_crate(&mut world, "crate", [0.0, 0.1, 0.0], flags);
    (world, body, shape)
}

fn words(names: impl Iterator<Item = &'static str>) -> String {
    names
        .map(|name| {
            format!(
                " {}",
                name.replace("TOUCH_", "").replace("THRESHOLD_", "").replace("ACTOR_PAIR_", "").to_lowercase()
            )
        })
        .collect()
}

fn entry_line(entry: &ContactEntry<'_>) -> String {
    let [first, second] = entry.shapes().map(|shape| name(shape.user_data()));
    format!("{first}+{second}{}", words(entry.events().iter_names().map(|(name, _)| name)))
}

/// One line for each trigger event and each entry, such as `floor+crate found`.
pub(crate) fn lines(events: &Events) -> Vec<String> {
    let crossings = events.triggers().iter().map(|event| {
        format!(
            "{} {} {}",
            name(event.other().user_data()),
            if event.is_found() { "enters" } else { "leaves" },
            name(event.trigger().user_data())
        )
    });
    crossings.chain(events.contacts().flat_map(|report| report.entries()).map(|entry| entry_line(&entry))).collect()
}

/// The lines of some steps.
pub(crate) fn story(world: &mut World, steps: usize) -> Vec<String> {
    let each = (0..steps).map(|_| {
        run(world, 1);
        lines(world.events())
    });
    each.flatten().collect()
}

/// The one report of the last step, from a body's side.
pub(crate) fn report_of(world: &World, body: BodyId) -> ContactReport<'_> {
    assert_eq!(world.events().contacts_of(body).count(), 1);
    world.events().contacts_of(body).next().unwrap()
}

pub(crate) fn entry_of(world: &World, body: BodyId) -> ContactEntry<'_> {
    report_of(world, body).entries().next().unwrap()
}

fn rounded(vector: Vec3) -> String {
    let [x, y, z]: [Real; 3] = vector.map(|part| (100.0 * part).round() / 100.0 + 0.0).into();
    format!("({x}, {y}, {z})")
}

/// All that a step reported, to the nearest hundredth.
pub(crate) fn in_full(events: &Events) -> String {
    let mut text: Vec<String> = Vec::new();
    for (event, line) in events.triggers().iter().zip(lines(events)) {
        text.push(line + &words(event.flags().iter_names().map(|(name, _)| name)));
    }
    for report in events.contacts() {
        let [first, second] = report.bodies().map(|body| name(body.user_data()));
        text.push(format!("bodies {first}+{second}{}", words(report.flags().iter_names().map(|(name, _)| name))));
        for (index, entry) in report.entries().enumerate() {
            let flags: Vec<_> = entry.flags().iter_names().map(|(name, _)| name).collect();
            text.push(format!("  {index}: {} {flags:?}", entry_line(&entry)));
            text.extend(entry.points().map(|point| {
                let (at, normal, impulse) =
                    (rounded(point.position()), rounded(point.normal()), rounded(point.impulse()));
                format!("       point at {at}, normal {normal}, impulse {impulse}")
            }));
            text.extend(entry.anchors().map(|anchor| {
                format!("       anchor at {}, impulse {}", rounded(anchor.position()), rounded(anchor.impulse()))
            }));
        }
        text.extend(report.items().map(|item| {
            let told = match item {
                ExtraItem::Index(marker) => {
                    format!("index {}, pass {}, time {:.4}", marker.index(), marker.pass(), marker.time())
                }
                ExtraItem::PreSolverVelocity(both) => format!("before {:?}", both.linear().map(rounded)),
                ExtraItem::PostSolverVelocity(both) => format!("after {:?}", both.linear().map(rounded)),
                ExtraItem::Pose(both) => format!("at {:?}", both.get().map(|pose| rounded(pose.translation.vector))),
                other => format!("{other:?}"),
            };
            format!("  item {}: {told}", item.tag())
        }));
    }
    text.join("\n")
}
