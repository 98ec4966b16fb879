//! The entries of a report that come from sweeps (rules R22, R34, R39 and R40).

use carom_core::NONE;
use carom_events::{ContactEvents, ReportBuilder};
use carom_filter::PairFlags;
use carom_math::Real;

use super::body_pair::{BodyPair, Update, open_set};
use crate::pairs::SweptEntry;

impl BodyPair<'_> {
    /// The normal impulse of an entry, if it counts towards a threshold.
    pub(super) fn swept_load(&self, entry: &SweptEntry) -> Real {
        self.sources.pairs.journal.threshold_load(entry, &self.sources.pairs.records)
    }

    /// `updates` holds those of this pair of bodies from `first` on.
    pub(super) fn write_swept(&self, (updates, first): (&mut Vec<Update>, usize), report: &mut ReportBuilder<'_>) {
        let (pairs, colliders) = (self.sources.pairs, self.sources.colliders);
        let mut load = None;
        for entry in self.swept {
            let (pair, mut events) = (&pairs.records[entry.pair as usize], entry.events);
            if pair.flags.intersects(PairFlags::THRESHOLDS) {
                let load = load.get_or_insert_with(|| self.discrete_load());
                *load += self.swept_load(entry);
                let known =
                    updates[first..].iter().position(|update| update.pair == entry.pair).map(|place| first + place);
                let place = known.unwrap_or(updates.len());
                updates.extend(known.is_none().then_some(Update {
                    pair: entry.pair,
                    touch: pair.touch,
                    voucher: NONE,
                }));
                let above = &mut updates[place].touch.above;
                let now = entry.impact != NONE && (*above || self.is_above_threshold(*load));
                events.set(ContactEvents::THRESHOLD_FORCE_FOUND, now && !*above);
                events.set(ContactEvents::THRESHOLD_FORCE_LOST, !now && *above);
                *above = now;
            }
            events.set(ContactEvents::TOUCH_CCD, entry.impact != NONE);
            events &= pair.flags.into();
            if events.is_empty() {
                continue;
            }

            let (ends, impact) = (colliders.by_body(pair.colliders), pairs.journal.impacts.get(entry.impact as usize));
            let swapped = ends != pair.colliders;
            if let Some(impact) = impact.filter(|_| pair.flags.intersects(PairFlags::EXTRA_DATA)) {
                let (mut velocities, mut poses) = (impact.velocities, impact.poses);
                if swapped {
                    velocities.iter_mut().for_each(|both| both.reverse());
                    poses.reverse();
                }
                open_set(pair.flags, (impact.pass, impact.time), velocities, poses, report);
            }
            report.entry(colliders.tags(ends).1, events | ContactEvents::TOUCH_CCD, entry.flags);
            let impact = impact.filter(|_| pair.flags.contains(PairFlags::NOTIFY_CONTACT_POINTS));
            if let Some((point, anchor)) = impact.and_then(|impact| impact.contact(pair, colliders)) {
                report.point(if swapped { point.swapped() } else { point });
                anchor.into_iter().for_each(|anchor| report.anchor(if swapped { anchor.swapped() } else { anchor }));
            }
        }
    }
}
