//! The serde form of events. It nests entries in reports and points in entries, has a version, and is checked as it is
//! read. **Users store it: the names and the order of the fields must not change.**

use carom_core::{BodyTag, ShapeTag};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    ContactEvents, ContactPoint, EntryFlags, Events, ExtraItem, FrictionAnchor, JointEvent, ReportFlags, TriggerEvent,
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Events")]
struct SerdeEvents {
    format: u32,
    contacts: Vec<SerdeReport>,
    triggers: Vec<TriggerEvent>,
    joints: Vec<JointEvent>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Report")]
struct SerdeReport {
    bodies: [BodyTag; 2],
    flags: ReportFlags,
    entries: Vec<SerdeEntry>,
    items: Vec<ExtraItem>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Entry")]
struct SerdeEntry {
    shapes: [ShapeTag; 2],
    events: ContactEvents,
    flags: EntryFlags,
    points: Vec<ContactPoint>,
    anchors: Vec<FrictionAnchor>,
}

impl Serialize for Events {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let contacts = self.contacts().map(|report| {
            let entries = report.entries().map(|entry| SerdeEntry {
                shapes: entry.shapes(),
                events: entry.events(),
                flags: entry.flags(),
                points: entry.points().collect(),
                anchors: entry.anchors().collect(),
            });
            SerdeReport {
                bodies: report.bodies(),
                flags: report.flags(),
                entries: entries.collect(),
                items: report.items().collect(),
            }
        });
        SerdeEvents {
            format: Self::FORMAT,
            contacts: contacts.collect(),
            triggers: self.triggers.clone(),
            joints: self.joints.clone(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Events {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SerdeEvents { format, contacts, triggers, joints } = SerdeEvents::deserialize(deserializer)?;
        if format != Self::FORMAT {
            return Err(D::Error::custom(format_args!(
                "these events are in format {format}, and this release reads {}",
                Self::FORMAT
            )));
        }
        let mut events = Self::default();
        (events.triggers, events.joints) = (triggers, joints);
        let buffer = events.last_buffer();
        for report in contacts {
            for entry in report.entries {
                buffer.push_entry(entry.shapes, entry.events, entry.flags);
                entry.points.into_iter().for_each(|point| buffer.push_point(point));
                entry.anchors.into_iter().for_each(|anchor| buffer.push_anchor(anchor));
            }
            buffer.items.extend(report.items);
            buffer.finish_decoded_report(report.bodies, report.flags).map_err(D::Error::custom)?;
        }
        Ok(events)
    }
}
