//! The entries of a report that come from swept impacts, in the order of time.
//!
//! An impact is an entry with one point and its own extra data. If the pair has CCD, every such entry has
//! `TOUCH_CCD`.

use carom_core::{Handle, MaterialId, NONE};
use carom_events::{ContactEvents, ContactPoint, FrictionAnchor, ReportBuilder};
use carom_filter::PairFlags;
use carom_math::Vec3;

use super::body_pair::{BodyPair, TouchUpdate, write_extra_data};
use crate::colliders::Scene;
use crate::pairs::{Pair, SweptImpact};

impl BodyPair<'_> {
    /// Writes the swept entries. `updates` holds the next state of these bodies' pairs from `first` on.
    pub(super) fn write_swept(&self, updates: &mut Vec<TouchUpdate>, first: usize, report: &mut ReportBuilder<'_>) {
        let (pairs, scene) = (self.sources.pairs, self.sources.scene);
        let mut impulse_so_far = None;
        for event in self.swept {
            let (pair, mut events) = (&pairs.records[event.pair as usize], event.events);
            // The impact that lifts the force above the threshold reports that, and so does a loss while it is above.
            if pair.flags.intersects(PairFlags::THRESHOLDS) {
                let impulse = impulse_so_far.get_or_insert_with(|| self.discrete_impulse());
                *impulse += self.swept_impulse(event);
                let known = updates[first..].iter().position(|update| update.pair == event.pair);
                let position = known.map_or(updates.len(), |offset| first + offset);
                if known.is_none() {
                    updates.push(TouchUpdate { pair: event.pair, touch: pair.touch, stamped_manifold: NONE });
                }
                let above = &mut updates[position].touch.above_threshold;
                let now = event.impact != NONE && (*above || self.is_above_threshold(*impulse));
                events.set(ContactEvents::THRESHOLD_FORCE_FOUND, now && !*above);
                events.set(ContactEvents::THRESHOLD_FORCE_LOST, !now && *above);
                *above = now;
            }
            let mark = if pair.has_ccd(scene) { ContactEvents::TOUCH_CCD } else { ContactEvents::empty() };
            events.set(mark, event.impact != NONE);
            events &= pair.flags.into();
            if events.is_empty() {
                continue;
            }

            let (colliders, impact) =
                (scene.in_report_order(pair.colliders), pairs.journal.impacts.get(event.impact as usize));
            let swapped = colliders != pair.colliders;
            if let Some(impact) = impact.filter(|_| pair.flags.intersects(PairFlags::EXTRA_DATA)) {
                let (mut velocities, mut poses) = (impact.velocities, impact.poses);
                if swapped {
                    velocities.iter_mut().for_each(|both| both.reverse());
                    poses.reverse();
                }
                write_extra_data(pair.flags, (impact.pass, impact.time), velocities, poses, report);
            }
            report.entry(scene.tags(colliders).1, events | mark, event.flags);
            let impact = impact.filter(|_| pair.flags.contains(PairFlags::NOTIFY_CONTACT_POINTS));
            if let Some((point, anchor)) = impact.and_then(|impact| point_and_anchor(impact, pair, scene)) {
                report.point(if swapped { point.swapped() } else { point });
                anchor.into_iter().for_each(|anchor| report.anchor(if swapped { anchor.swapped() } else { anchor }));
            }
        }
    }
}

/// An impact's point, and its anchor if friction acted, with the pair's first shape first.
fn point_and_anchor(
    impact: &SweptImpact,
    pair: &Pair,
    scene: Scene<'_>,
) -> Option<(ContactPoint, Option<FrictionAnchor>)> {
    let (position, normal, triangle) = impact.point?;
    let materials = scene.materials(pair.colliders, triangle).map(|index| MaterialId::from_parts(index, 0));
    let (gap, triangles) = (scene.rest_distance(pair.colliders), [None, (triangle != NONE).then_some(triangle)]);
    let anchor =
        (impact.friction_impulse != Vec3::zeros()).then(|| FrictionAnchor::new(position, impact.friction_impulse));
    // Adding zero turns −0 into 0.
    Some((
        ContactPoint::new(position, normal + Vec3::zeros(), gap, impact.normal_impulse, triangles, materials),
        anchor,
    ))
}
