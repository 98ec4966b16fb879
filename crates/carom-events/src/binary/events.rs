//! One step's events as bytes.

use super::DecodeError;
use super::wire::{Sink, Source};
use crate::{
    ContactPoint, Events, ExtraItem, FrictionAnchor, JointEnding, JointEvent, Marker, Poses, TriggerEvent, Velocities,
};

impl Events {
    /// The version of the binary and serde forms, and of recordings, that this release writes.
    pub const FORMAT: u32 = 1;

    /// The compact form, with its version, for a channel that has its own framing and checksums.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        Sink(&mut bytes).number(Self::FORMAT);
        self.encode(&mut Sink(&mut bytes));
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are cut off, do not make sound reports, or are of another version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut source = Source { rest: bytes, offset: 0 };
        check_format(source.number()?)?;
        let events = Self::decode(&mut source)?;
        source.finish().map(|()| events)
    }

    pub(super) fn encode(&self, sink: &mut Sink<'_>) {
        sink.list(self.contacts(), |sink, report| {
            sink.tags(report.bodies());
            sink.number(report.flags().bits());
            sink.list(report.entries(), |sink, entry| {
                sink.tags(entry.shapes());
                sink.number(entry.events().bits());
                sink.number(entry.flags().bits());
                sink.list(entry.points(), encode_point);
                sink.list(entry.anchors(), |sink, anchor| sink.reals([anchor.position, anchor.impulse].as_flattened()));
            });
            sink.list(report.items(), encode_item);
        });
        sink.list(self.triggers.iter(), |sink, event| {
            sink.tags(event.bodies);
            sink.tags(event.shapes);
            sink.number(event.found);
            sink.number(event.flags.bits());
        });
        sink.list(self.joints.iter(), |sink, event| {
            sink.tags([event.joint]);
            sink.tags(event.bodies);
            sink.number(event.ending as u8);
            sink.reals([event.force, event.torque].as_flattened());
        });
    }

    pub(super) fn decode(source: &mut Source<'_>) -> Result<Self, DecodeError> {
        let mut events = Self::default();
        let section = events.last_section();
        source.list(|source| {
            let (offset, bodies, flags) = (source.offset, source.tags()?, source.flags()?);
            source.list(|source| {
                section.push_entry(source.tags()?, source.flags()?, source.flags()?);
                source.list(|source| decode_point(source).map(|point| section.push_point(point)))?;
                source.list(|source| {
                    section.push_anchor(FrictionAnchor { position: source.reals()?, impulse: source.reals()? });
                    Ok(())
                })
            })?;
            source.list(|source| decode_item(source).map(|item| section.items.push(item)))?;
            section.close_checked_report(bodies, flags).map_err(|reason| DecodeError::Damaged { offset, reason })
        })?;
        source.list(|source| {
            events.triggers.push(TriggerEvent::new(source.tags()?, source.tags()?, source.switch()?, source.flags()?));
            Ok(())
        })?;
        source.list(|source| decode_joint(source).map(|event| events.joints.push(event)))?;
        Ok(events)
    }
}

pub(super) fn check_format(found: u64) -> Result<(), DecodeError> {
    if found == Events::FORMAT.into() { Ok(()) } else { Err(DecodeError::UnknownFormat { found }) }
}

fn encode_point(sink: &mut Sink<'_>, point: ContactPoint) {
    sink.reals([point.position, point.normal].as_flattened());
    sink.reals(&[point.separation, point.impulse]);
    // One more than the index, so that no triangle is a zero and takes one byte.
    point.triangles.iter().for_each(|triangle| sink.number(triangle.wrapping_add(1)));
    point.materials.iter().for_each(|&material| sink.number(material));
}

fn decode_point(source: &mut Source<'_>) -> Result<ContactPoint, DecodeError> {
    let (position, normal, [separation, impulse]) = (source.reals()?, source.reals()?, source.reals()?);
    let triangles = [source.number::<u32>()?, source.number()?].map(|triangle| triangle.wrapping_sub(1));
    Ok(ContactPoint {
        position,
        normal,
        separation,
        impulse,
        triangles,
        materials: [source.number()?, source.number()?],
    })
}

fn decode_joint(source: &mut Source<'_>) -> Result<JointEvent, DecodeError> {
    let (joint, bodies, unknown) = (source.tag()?, source.tags()?, source.damaged("a joint's ending is unknown"));
    let ending = *[JointEnding::Broke, JointEnding::BodyRemoved].get(source.number::<usize>()?).ok_or(unknown)?;
    Ok(JointEvent { joint, bodies, ending, force: source.reals()?, torque: source.reals()? })
}

fn encode_item(sink: &mut Sink<'_>, item: ExtraItem) {
    sink.number(item.tag());
    match item {
        ExtraItem::PreSolverVelocity(both) | ExtraItem::PostSolverVelocity(both) => {
            sink.reals([both.linear, both.angular].as_flattened().as_flattened());
        }
        ExtraItem::Pose(both) => {
            sink.reals(both.position.as_flattened());
            sink.reals(both.rotation.as_flattened());
        }
        ExtraItem::Index(marker) => {
            sink.number(marker.index);
            sink.number(marker.pass);
            sink.reals(&[marker.time]);
        }
    }
}

fn decode_item(source: &mut Source<'_>) -> Result<ExtraItem, DecodeError> {
    let velocities = |source: &mut Source<'_>| {
        Ok(Velocities { linear: [source.reals()?, source.reals()?], angular: [source.reals()?, source.reals()?] })
    };
    let unknown = source.damaged("an item's tag is unknown");
    match source.number::<u64>()? {
        0 => velocities(source).map(ExtraItem::PreSolverVelocity),
        1 => velocities(source).map(ExtraItem::PostSolverVelocity),
        2 => Ok(ExtraItem::Pose(Poses {
            position: [source.reals()?, source.reals()?],
            rotation: [source.reals()?, source.reals()?],
        })),
        3 => Ok(ExtraItem::Index(Marker {
            index: source.number()?,
            pass: source.number()?,
            time: source.reals::<1>()?[0],
        })),
        _ => Err(unknown),
    }
}
