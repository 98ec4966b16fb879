//! One step's events as bytes.

use super::codec::{Decoder, Encoder};
use super::error::DecodeError;
use crate::{
    ContactPoint, Events, ExtraItem, FrictionAnchor, JointEnding, JointEvent, Marker, Poses, TriggerEvent, Velocities,
};

impl Events {
    /// The version of the binary and serde forms, and of recordings, that this release writes.
    pub const FORMAT: u32 = 1;

    /// The compact form, with its version, for a channel that has its own framing and checksums.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        Encoder(&mut bytes).varint(Self::FORMAT);
        self.encode(&mut Encoder(&mut bytes));
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are cut off, do not make sound reports, or are of another version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut decoder = Decoder { rest: bytes, offset: 0 };
        check_format(decoder.varint()?)?;
        let events = Self::decode(&mut decoder)?;
        decoder.finish().map(|()| events)
    }

    pub(super) fn encode(&self, encoder: &mut Encoder<'_>) {
        encoder.list(self.contacts(), |encoder, report| {
            encoder.tags(report.bodies());
            encoder.varint(report.flags().bits());
            encoder.list(report.entries(), |encoder, entry| {
                encoder.tags(entry.shapes());
                encoder.varint(entry.events().bits());
                encoder.varint(entry.flags().bits());
                encoder.list(entry.points(), encode_point);
                encoder.list(entry.anchors(), |encoder, anchor| {
                    encoder.reals([anchor.position, anchor.impulse].as_flattened())
                });
            });
            encoder.list(report.items(), encode_item);
        });
        encoder.list(self.triggers.iter(), |encoder, event| {
            encoder.tags(event.bodies);
            encoder.tags(event.shapes);
            encoder.varint(event.found);
            encoder.varint(event.flags.bits());
        });
        encoder.list(self.joints.iter(), |encoder, event| {
            encoder.tags([event.joint]);
            encoder.tags(event.bodies);
            encoder.varint(event.ending as u8);
            encoder.reals([event.force, event.torque].as_flattened());
        });
    }

    pub(super) fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let mut events = Self::default();
        let buffer = events.last_buffer();
        decoder.list(|decoder| {
            let (offset, bodies, flags) = (decoder.offset, decoder.tags()?, decoder.flags()?);
            decoder.list(|decoder| {
                buffer.push_entry(decoder.tags()?, decoder.flags()?, decoder.flags()?);
                decoder.list(|decoder| decode_point(decoder).map(|point| buffer.push_point(point)))?;
                decoder.list(|decoder| {
                    buffer.push_anchor(FrictionAnchor { position: decoder.reals()?, impulse: decoder.reals()? });
                    Ok(())
                })
            })?;
            decoder.list(|decoder| decode_item(decoder).map(|item| buffer.items.push(item)))?;
            buffer.finish_decoded_report(bodies, flags).map_err(|reason| DecodeError::Damaged { offset, reason })
        })?;
        decoder.list(|decoder| {
            events.triggers.push(TriggerEvent::new(
                decoder.tags()?,
                decoder.tags()?,
                decoder.boolean()?,
                decoder.flags()?,
            ));
            Ok(())
        })?;
        decoder.list(|decoder| decode_joint(decoder).map(|event| events.joints.push(event)))?;
        Ok(events)
    }
}

pub(super) fn check_format(found: u64) -> Result<(), DecodeError> {
    if found == Events::FORMAT.into() { Ok(()) } else { Err(DecodeError::UnknownFormat { found }) }
}

fn encode_point(encoder: &mut Encoder<'_>, point: ContactPoint) {
    encoder.reals([point.position, point.normal].as_flattened());
    encoder.reals(&[point.separation, point.impulse]);
    // One more than the index, so that no triangle is a zero and takes one byte.
    point.triangles.iter().for_each(|triangle| encoder.varint(triangle.wrapping_add(1)));
    point.materials.iter().for_each(|&material| encoder.varint(material));
}

fn decode_point(decoder: &mut Decoder<'_>) -> Result<ContactPoint, DecodeError> {
    let (position, normal, [separation, impulse]) = (decoder.reals()?, decoder.reals()?, decoder.reals()?);
    let triangles = [decoder.varint::<u32>()?, decoder.varint()?].map(|triangle| triangle.wrapping_sub(1));
    Ok(ContactPoint {
        position,
        normal,
        separation,
        impulse,
        triangles,
        materials: [decoder.varint()?, decoder.varint()?],
    })
}

fn decode_joint(decoder: &mut Decoder<'_>) -> Result<JointEvent, DecodeError> {
    let (joint, bodies, unknown) = (decoder.tag()?, decoder.tags()?, decoder.damaged("a joint's ending is unknown"));
    let ending = *[JointEnding::Broke, JointEnding::BodyRemoved].get(decoder.varint::<usize>()?).ok_or(unknown)?;
    Ok(JointEvent { joint, bodies, ending, force: decoder.reals()?, torque: decoder.reals()? })
}

fn encode_item(encoder: &mut Encoder<'_>, item: ExtraItem) {
    encoder.varint(item.tag());
    match item {
        ExtraItem::PreSolverVelocity(both) | ExtraItem::PostSolverVelocity(both) => {
            encoder.reals([both.linear, both.angular].as_flattened().as_flattened());
        }
        ExtraItem::Pose(both) => {
            encoder.reals(both.position.as_flattened());
            encoder.reals(both.rotation.as_flattened());
        }
        ExtraItem::Index(marker) => {
            encoder.varint(marker.index);
            encoder.varint(marker.pass);
            encoder.reals(&[marker.time]);
        }
    }
}

fn decode_item(decoder: &mut Decoder<'_>) -> Result<ExtraItem, DecodeError> {
    let velocities = |decoder: &mut Decoder<'_>| {
        Ok(Velocities { linear: [decoder.reals()?, decoder.reals()?], angular: [decoder.reals()?, decoder.reals()?] })
    };
    let unknown = decoder.damaged("an item's tag is unknown");
    match decoder.varint::<u64>()? {
        0 => velocities(decoder).map(ExtraItem::PreSolverVelocity),
        1 => velocities(decoder).map(ExtraItem::PostSolverVelocity),
        2 => Ok(ExtraItem::Pose(Poses {
            position: [decoder.reals()?, decoder.reals()?],
            rotation: [decoder.reals()?, decoder.reals()?],
        })),
        3 => Ok(ExtraItem::Index(Marker {
            index: decoder.varint()?,
            pass: decoder.varint()?,
            time: decoder.reals::<1>()?[0],
        })),
        _ => Err(unknown),
    }
}
