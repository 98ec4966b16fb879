//! The event stream under seeded storms of edits, filters and removals.

use std::collections::BTreeSet;

use carom::Events;
use carom::filter::{FilterObject, Verdict};

use crate::random_edits::Storm;
use crate::story::*;
use crate::support::*;

/// Any verdict at all, by the shapes' random words. Whatever is kept asks for found and lost.
pub(crate) fn fickle(a: &FilterObject, b: &FilterObject) -> Verdict {
    let dice = a.data().words()[3] ^ b.data().words()[3];
    match dice >> 28 {
        0 => Verdict::kill(),
        1 => Verdict::suppress(),
        2 | 3 => (PairFlags::from_bits_truncate(dice as u16) | ENDS).into(),
        _ => (PairFlags::from_bits_truncate(dice as u16) | PairFlags::CONTACT_DEFAULT | ENDS).into(),
    }
}

pub(crate) fn meddle(pair: &mut ModifiablePair<'_>) {
    for (number, point) in pair.points_mut().enumerate() {
        point.set_ignored(point.position().x > 1.0);
        point.set_dynamic_friction(0.2 * (number % 2) as Real);
    }
}

/// Which shapes touch, as far as the events have said. The flag is set for a trigger's overlap.
#[derive(Default)]
struct Ledger(BTreeSet<(bool, [ShapeId; 2])>, usize);

impl Ledger {
    fn note(&mut self, is_trigger: bool, mut shapes: [ShapeId; 2], events: ContactEvents) {
        shapes.sort();
        let (found, lost) = (events.contains(ContactEvents::TOUCH_FOUND), events.contains(ContactEvents::TOUCH_LOST));
        assert_eq!(self.0.contains(&(is_trigger, shapes)), !found, "{shapes:?} had {events:?}");
        assert!(!(found && lost || (found || lost) && events.contains(ContactEvents::TOUCH_PERSISTS)));
        if found {
            self.0.insert((is_trigger, shapes));
        } else if lost {
            self.0.remove(&(is_trigger, shapes));
            self.1 += 1;
        }
    }

    fn read(&mut self, events: &Events) {
        events
            .triggers()
            .iter()
            .for_each(|event| self.note(true, [event.trigger().id(), event.other().id()], event.event()));
        assert!(events.contacts().map(|report| report.bodies().map(|body| body.id())).is_sorted_by(|a, b| a < b));
        for report in events.contacts() {
            report.entries().for_each(|entry| self.note(false, entry.shapes().map(|shape| shape.id()), entry.events()));
            let markers: Vec<usize> = report.item_sets().map(|set| set.index().into()).collect();
            assert!(markers.is_sorted_by(|a, b| a < b) && markers.iter().all(|&index| index < report.entries().len()));
            assert_eq!(markers.is_empty(), report.items().len() == 0);
        }
    }
}

/// Rules R7 and R9, and pitfall 6.
#[test]
fn found_and_lost_alternate_and_the_stream_survives_both_forms() {
    let mut losses = 0;
    for seed in 0..Storm::count() {
        let mut storms = [1, 3].map(|threads| {
            let builder = World::builder().threads(threads).sleep_threshold(0.3, 0.2).pool_static_forces(seed % 3 == 0);
            Storm::new(seed, builder.shader(fickle).contact_modifier(meddle).build().unwrap(), false)
        });
        let mut ledger = Ledger::default();
        for number in 0..240 {
            storms.iter_mut().for_each(|storm| storm.step(number));
            let (world, events) = (&storms[0].world, storms[0].world.events());
            assert!(events == storms[1].world.events(), "seed {seed}, step {number}");
            ledger.read(events);
            assert_eq!(&Events::from_bytes(&events.to_bytes()).unwrap(), events);
            if number % 8 == 0 {
                assert_eq!(&serde_json::from_str::<Events>(&serde_json::to_string(events).unwrap()).unwrap(), events);
            }
            let polled =
                world.bodies().flat_map(|body| body.contacts()).map(|contact| contact.shapes().map(|shape| shape.id()));
            let told = ledger.0.iter().filter(|(is_trigger, _)| !is_trigger).map(|&(_, shapes)| shapes);
            assert_eq!(
                polled.filter(|[a, b]| a < b).collect::<BTreeSet<_>>(),
                told.collect(),
                "seed {seed}, step {number}"
            );
        }
        losses += ledger.1;
    }
    assert!(losses > 1000, "only {losses} touches ended, too few to show anything");
}
