//! Building, storing and reading events, whole and damaged.

use carom_core::{Handle, MaterialId, Tag};
use carom_events::*;
use carom_math::{Pose, Vec3};

fn tags<H: Handle>(first: u32) -> [Tag<H>; 2] {
    [first, first + 1].map(|index| Tag::new(H::from_parts(index, 300), u64::MAX - u64::from(index)))
}

fn items(speed: f32) -> impl Iterator<Item = ExtraItem> + Clone {
    let velocities = Velocities::new([Vec3::x() * speed, Vec3::zeros()], [Vec3::zeros(), Vec3::y()]);
    let poses = Poses::new([Pose::translation(1.0, 2.0, 3.0), Pose::identity()]);
    [ExtraItem::Pose(poses), ExtraItem::PostSolverVelocity(velocities), ExtraItem::PreSolverVelocity(velocities)]
        .into_iter()
}

/// One of everything: found, lost and found again, with a set for each found.
fn sample() -> Events {
    let mut events = Events::default();
    events.push_trigger(TriggerEvent::new(tags(4), tags(6), false, TriggerFlags::REMOVED_SHAPE_OTHER));
    let mut report = events.begin_report(tags(0), ReportFlags::REMOVED_ACTOR_1);
    report.open_set(1, 0.25, items(1.0));
    report.entry(tags(0), ContactEvents::TOUCH_FOUND, EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH);
    report.point(ContactPoint::new(
        Vec3::x(),
        Vec3::y(),
        -0.5,
        2.0,
        [None, Some(70_000)],
        [0, 9].map(|index| MaterialId::from_parts(index, 0)),
    ));
    report.anchor(FrictionAnchor::new(Vec3::x(), Vec3::z()));
    report.entry(tags(0), ContactEvents::TOUCH_LOST, EntryFlags::REMOVED_SHAPE_0);
    report.open_set(2, 0.5, items(2.0));
    report.entry(tags(2), ContactEvents::TOUCH_FOUND, EntryFlags::empty());
    report.open_set(3, 0.75, items(3.0));
    drop(report);
    events
}

fn sets(report: &ContactReport<'_>) -> Vec<(u16, u32, usize)> {
    report.item_sets().map(|set| (set.index(), set.pass(), set.entries().len())).collect()
}

#[test]
fn sets_have_their_own_entries_and_a_fixed_order_of_items() {
    let events = sample();
    let report = events.contacts().next().unwrap();
    assert_eq!(sets(&report), [(0, 1, 2), (2, 2, 1)]);
    assert_eq!(report.items().map(|item| item.tag()).collect::<Vec<_>>(), [3, 0, 1, 2, 3, 0, 1, 2]);
    let found = events.filtered(|_, entry| entry.events() == ContactEvents::TOUCH_FOUND, |_| false, |_| false);
    assert_eq!((sets(&found.contacts().next().unwrap()), found.count()), (vec![(0, 1, 1), (1, 2, 1)], 2));
}

#[test]
fn the_other_side_sees_everything_turned() {
    let events = sample();
    let [own, other] = tags(0).map(|body| events.contacts_of(body.id()).next().unwrap());
    assert_eq!(
        (other.flags(), other.entries().nth(1).unwrap().flags()),
        (ReportFlags::REMOVED_ACTOR_0, EntryFlags::REMOVED_SHAPE_1)
    );
    assert_eq!((own.total_impulse(), other.total_impulse()), (Vec3::new(0.0, 2.0, 1.0), Vec3::new(0.0, -2.0, -1.0)));
    let set = other.item_sets().next().unwrap();
    assert_eq!(
        (set.pre_solver_velocity().unwrap().linear()[1], set.pose().unwrap()[1].translation.z),
        (Vec3::x(), 3.0)
    );
}

#[test]
fn a_report_past_65535_entries_goes_on_in_the_next_with_its_set() {
    let mut events = Events::default();
    let mut report = events.begin_report(tags(0), ReportFlags::empty());
    for index in 0..2 * 65_535 + 3 {
        if index == 7 || index == 2 * 65_535 {
            report.open_set(index, 0.0, items(1.0));
        }
        report.entry(tags(index), ContactEvents::TOUCH_PERSISTS, EntryFlags::empty());
    }
    drop(report);
    let expected = [[(7, 7, 65_528)], [(0, 7, 65_535)], [(0, 131_070, 3)]];
    assert_eq!(events.contacts().map(|report| sets(&report)).collect::<Vec<_>>(), expected);
    assert!(Events::from_bytes(&events.to_bytes()).unwrap() == events);
}

#[test]
fn changed_bytes_or_json_give_sound_events_or_an_error() {
    let (bytes, json) = (sample().to_bytes(), serde_json::to_string(&sample()).unwrap());
    assert_eq!((Events::from_bytes(&bytes).unwrap(), serde_json::from_str(&json).unwrap()), (sample(), sample()));
    for at in 0..bytes.len() {
        assert!(matches!(Events::from_bytes(&bytes[..at]), Err(DecodeError::CutOff { offset }) if offset <= at as u64));
        for value in [0, 1, 3, 0x7F, 0xFF] {
            let mut changed = bytes.clone();
            changed[at] = value;
            for report in Events::from_bytes(&changed).iter().flat_map(Events::contacts) {
                assert!(report.item_sets().flat_map(|set| set.entries()).count() <= report.entries().len());
            }
        }
    }
    for (from, to, complaint) in
        [(r#""index":2"#, r#""index":3"#, "out of place"), (r#""format":1"#, r#""format":2"#, "format 2")]
    {
        assert!(serde_json::from_str::<Events>(&json.replace(from, to)).unwrap_err().to_string().contains(complaint));
    }
    let endless = [1, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F];
    assert!(matches!(Events::from_bytes(&endless), Err(DecodeError::CutOff { offset: 10 })));
}

/// A recording of three steps, and where its header and each step end.
fn recording() -> (Vec<u8>, Vec<usize>) {
    let [still, moving] = tags(0).map(|body| body.id());
    let state = |id, x| BodyState::new(id, Pose::translation(x, 0.0, 0.0), Vec3::x(), Vec3::y(), id == still);
    let states = [
        vec![state(still, 0.0), state(moving, 1.0)],
        vec![state(moving, 2.0), state(still, 0.0)],
        vec![state(still, 0.0)],
    ];
    let write = |steps: usize| {
        let mut writer = RecordingWriter::new(Vec::new(), &Header::new(0.5).name_bodies([(moving, "ボール")])).unwrap();
        (1..)
            .zip(&states[..steps])
            .for_each(|(number, states)| writer.step(number, &sample(), states.clone()).unwrap());
        writer.finish().unwrap()
    };
    (write(3), (0..=3).map(|steps| write(steps).len() - 13).collect())
}

#[test]
fn a_recording_gives_back_its_names_its_events_and_what_changed() {
    let bytes = recording().0;
    let reader = RecordingReader::new(&bytes[..]).unwrap();
    assert_eq!((reader.header().timestep(), reader.header().bodies().next().unwrap().1), (0.5, "ボール"));
    let steps: Vec<_> = reader.map(Result::unwrap).collect();
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| (step.number(), step.changed().len(), step.removed().len()))),
        [(1, 2, 0), (2, 1, 0), (3, 0, 1)]
    );
    assert!(steps.iter().all(|step| *step.events() == sample()) && steps[1].changed()[0].pose().translation.x == 2.0);
}

#[test]
fn a_cut_or_a_flipped_bit_anywhere_gives_the_whole_steps_before_it_and_then_its_offset() {
    let (bytes, ends) = recording();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x40;
        for (damaged, is_cut) in [(&bytes[..at], true), (&flipped[..], false)] {
            let Some(whole) = ends.iter().rposition(|&end| end <= at) else {
                assert!(RecordingReader::new(damaged).is_err());
                continue;
            };
            let mut steps: Vec<_> = RecordingReader::new(damaged).unwrap().collect();
            match steps.pop() {
                Some(Err(DecodeError::CutOff { offset })) if is_cut => assert_eq!(offset, ends[whole] as u64),
                Some(Err(DecodeError::Damaged { offset, .. })) if !is_cut => assert_eq!(offset, ends[whole] as u64),
                other => panic!("byte {at} gave {other:?}"),
            }
            assert!(steps.len() == whole && steps.iter().all(Result::is_ok));
        }
    }
    assert!(matches!(RecordingReader::new(&b"{\"steps\": 60}"[..]), Err(DecodeError::NotARecording)));
    assert!(matches!(
        RecordingReader::new(&b"\x89CAROM\r\n\x02\0\0\0"[..]),
        Err(DecodeError::UnknownFormat { found: 2 })
    ));
}
