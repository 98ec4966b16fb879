//! When pairs are filtered, which never are, and the flags that cannot work.

use std::sync::{Arc, Mutex};

use carom::Error;
use carom::filter::{FilterFlags, FilterObject, GroupShader, PairFiltering, Verdict, WarningKind};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::story::*;
use crate::support::*;

type Asked = Arc<Mutex<Vec<[u32; 2]>>>;

/// A world whose shader notes the attributes that it is asked about, and gives this verdict if a shape's word 3 is set.
fn watched(builder: carom::WorldBuilder, marked: Verdict) -> (carom::WorldBuilder, Asked) {
    let asked = Asked::default();
    let log = Arc::clone(&asked);
    let shader = move |a: &FilterObject, b: &FilterObject| {
        log.lock().unwrap().push([a, b].map(|object| object.attributes().bits()));
        let plain = if a.is_trigger() || b.is_trigger() {
            PairFlags::TRIGGER_DEFAULT
        } else {
            PairFlags::CONTACT_DEFAULT | ENDS
        };
        if a.data().words()[3] | b.data().words()[3] == 0 { plain.into() } else { marked }
    };
    (builder.shader(shader), asked)
}

fn taken(asked: &Asked) -> Vec<[u32; 2]> {
    std::mem::take(&mut asked.lock().unwrap())
}

/// Rules F1, F2, F3, F5 and F12.
#[test]
fn the_shader_is_asked_once_when_the_bounds_meet() -> Outcome {
    let (builder, asked) = watched(awake(), Verdict::kill());
    let (mut world, id, shape) = resting(builder, PairFlags::empty());
    assert_eq!(world.shape(shape)?.filter_data().words(), [0; 4]);
    world.body_mut(id)?.set_pose([0.0, 3.0, 0.0], UPRIGHT)?;
    run(&mut world, 10);
    assert!(taken(&asked).is_empty());
    assert_eq!(story(&mut world, 90), ["floor+crate found"]);
    assert_eq!(taken(&asked), [[0, 1]]);
    Ok(())
}

/// Rules F13 and F14.
#[test]
fn new_data_or_a_new_kind_filters_a_pair_again_at_the_next_step_and_keeps_its_touch() -> Outcome {
    let (builder, asked) = watched(awake(), Verdict::kill());
    let (mut world, id, shape) = resting(builder, PairFlags::empty());
    run(&mut world, 30);
    let before = (taken(&asked), world.body(id)?.position());
    world.shape_mut(shape)?.set_filter_data([1, 2, 3, 0])?;
    assert!(taken(&asked).is_empty());
    assert_eq!(story(&mut world, 1), SILENCE);
    world.body_mut(id)?.set_kind(BodyKind::Kinematic)?;
    assert_eq!(story(&mut world, 1), SILENCE);
    assert_eq!(taken(&asked), [[0, 1], [0, 17]]);
    assert_near(world.body(id)?.position(), before.1.into(), 1e-6);
    Ok(())
}

/// Rules F6, F7, F15, F16 and R12, and pitfall 6.
#[test]
fn a_dropped_pair_is_lost_wakes_its_body_and_is_found_again_when_it_is_allowed() -> Outcome {
    for verdict in [Verdict::kill(), Verdict::suppress()] {
        let (mut world, id, shape) = resting(watched(World::builder(), verdict).0, PairFlags::empty());
        assert_eq!(story(&mut world, 60), ["floor+crate found"]);
        assert!(world.body(id)?.is_sleeping());
        world.shape_mut(shape)?.set_filter_data([0, 0, 0, 1])?;
        assert_eq!(story(&mut world, 1), ["floor+crate lost"]);
        assert_near(world.body(id)?.linear_velocity().y, -G * DT, 1e-6);

        world.shape_mut(shape)?.set_filter_data([0; 4])?;
        assert_eq!(story(&mut world, 1).len(), usize::from(verdict == Verdict::suppress()));
        world.body_mut(id)?.reset_filtering();
        let again = ["floor+crate lost", "floor+crate found"];
        assert_eq!(story(&mut world, 1), again[usize::from(verdict == Verdict::kill())..]);
    }
    Ok(())
}

/// Rule F6.
#[test]
fn a_killed_pair_is_filtered_anew_once_its_bounds_have_parted() -> Outcome {
    let (mut world, id, shape) = resting(watched(awake().gravity([0.0; 3]), Verdict::kill()).0, PairFlags::empty());
    world.shape_mut(shape)?.set_filter_data([0, 0, 0, 1])?;
    run(&mut world, 1);
    world.shape_mut(shape)?.set_filter_data([0; 4])?;
    world.body_mut(id)?.set_pose([0.0, 5.0, 0.0], UPRIGHT)?;
    run(&mut world, 1);
    world.body_mut(id)?.set_pose([0.0, 0.1, 0.0], UPRIGHT)?;
    assert_eq!(story(&mut world, 1), ["floor+crate found"]);
    Ok(())
}

/// Rules F17 and F19.
#[test]
fn some_pairs_never_reach_the_shader() -> Outcome {
    let (solid, trigger) = (Shape::sphere(1.0), Shape::sphere(1.0).trigger(true));
    let asks = |settings: [PairFiltering; 2], bodies: &[(BodyKind, &Shape)]| {
        let (builder, asked) = watched(awake().kinematic_pairs(settings[0], settings[1]), Verdict::kill());
        let mut world = builder.build().unwrap();
        for &(kind, shape) in bodies {
            world.add_body(Body::new(kind).shape(shape.clone()).shape(shape.clone())).unwrap();
        }
        let events = story(&mut world, 1).len();
        assert_eq!(taken(&asked).len(), events);
        events
    };
    let (keep, [fixed, moved, free]) =
        (PairFiltering::Keep, [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic]);
    assert_eq!(asks([keep; 2], &[(free, &solid)]), 0);
    assert_eq!(asks([keep; 2], &[(fixed, &solid), (fixed, &solid), (fixed, &trigger)]), 0);
    assert_eq!(asks([keep; 2], &[(free, &trigger), (free, &trigger)]), 0);
    for dropped in [PairFiltering::Suppress, PairFiltering::Kill] {
        let counts = |settings| [fixed, moved].map(|other| asks(settings, &[(moved, &solid), (other, &solid)]));
        assert_eq!((counts([keep, dropped]), counts([dropped, keep])), ([4, 0], [0, 4]));
        assert_eq!(asks([dropped; 2], &[(moved, &solid), (fixed, &trigger)]), 4);
    }
    Ok(())
}

struct Messages(Arc<Mutex<Vec<String>>>);

impl<S: tracing::Subscriber> Layer<S> for Messages {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            self.0.lock().unwrap().push(format!("{value:?}"))
        });
    }
}

/// Rules F8, F9, F35, F37, F39, F48 and F50.
#[test]
fn a_verdict_that_cannot_work_is_logged_once_and_counted_for_each_pair() {
    let (solid, zone) = (PairFlags::CONTACT_DEFAULT, PairFlags::TRIGGER_DEFAULT);
    let faults: [(Verdict, bool, WarningKind, &str); 11] = [
        (FOUND.into(), false, WarningKind::NoDetection, "NOTIFY_TOUCH_FOUND has no effect"),
        ((zone | PERSISTS).into(), true, WarningKind::IdleOnTrigger, "NOTIFY_TOUCH_PERSISTS has no effect"),
        (
            (zone | PairFlags::NOTIFY_TOUCH_CCD).into(),
            true,
            WarningKind::IdleOnTrigger,
            "NOTIFY_TOUCH_CCD has no effect",
        ),
        (
            (solid | PairFlags::NOTIFY_TOUCH_CCD).into(),
            false,
            WarningKind::NoSweptDetection,
            "NOTIFY_TOUCH_CCD has no effect",
        ),
        (
            (solid | POINTS | PairFlags::CONTACT_EVENT_POSE).into(),
            false,
            WarningKind::NoReportToJoin,
            "POINTS | CONTACT_EVENT_POSE have",
        ),
        (PairFlags::DETECT_DISCRETE_CONTACT.into(), false, WarningKind::NoPurpose, "neither solves nor reports"),
        (
            (solid | PairFlags::DETECT_CCD_CONTACT).into(),
            false,
            WarningKind::WorldDoesNotSweep,
            "DETECT_CCD_CONTACT has no effect",
        ),
        ((solid | PairFlags::MODIFY_CONTACTS).into(), false, WarningKind::NoModifier, "MODIFY_CONTACTS has no effect"),
        (PairFlags::from_bits_retain(0x8401).into(), false, WarningKind::NotAFlag, "0x8000"),
        (
            Verdict::new(FilterFlags::KILL | FilterFlags::SUPPRESS, solid),
            false,
            WarningKind::KillAndSuppress,
            "act as SUPPRESS",
        ),
        (Verdict::new(FilterFlags::CALLBACK, solid), false, WarningKind::NoCallback, "no filter callback"),
    ];
    for (verdict, trigger, kind, words) in faults {
        let mut world = watched(awake().ccd_passes(0), verdict).0.build().unwrap();
        world
            .add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).trigger(trigger).filter_data([0, 0, 0, 1])))
            .unwrap();
        (0..3).for_each(|x| drop(world.add_body(crate_at([x as Real, 0.1, 0.0]))));
        let messages = Arc::default();
        let summary =
            under(tracing_subscriber::registry().with(Messages(Arc::clone(&messages))), || run(&mut world, 1));
        let messages = messages.lock().unwrap();
        assert_eq!((summary.warnings, messages.len(), run(&mut world, 1).warnings), (3, 1, 0), "{messages:?}");
        assert!(
            messages[0].starts_with("between shape 0v0 and shape 1v0") && messages[0].contains(words),
            "{messages:?}"
        );
        assert_eq!(world.warnings()[0].kind(), kind);
        assert!(world.events().is_empty());
    }
}

/// Rules F35 and F53.
#[test]
fn data_that_the_shader_cannot_use_is_refused() -> Outcome {
    let not_a_flag = crate_shape().notify(PairFlags::from_bits_retain(0x8000));
    assert!(matches!(World::new().add_body(Body::dynamic().shape(not_a_flag)), Err(Error::FilterData(_))));
    let (mut world, _, shape) = resting(awake().shader(GroupShader::default()), PairFlags::empty());
    assert!(matches!(world.shape_mut(shape)?.set_filter_data([32, 0, 0, 0]), Err(Error::FilterData(_))));
    Ok(())
}

#[test]
fn layers_and_notify_each_work_without_a_shader() -> Outcome {
    let (mut world, _, _) = resting(awake(), FOUND);
    let floor = world.bodies().next().unwrap().shapes().next().unwrap();
    world.shape_mut(floor)?.set_layers(0b01, u32::MAX)?;
    let ghost = world
        .add_body(Body::dynamic().position([3.0, 0.1, 0.0]).shape(crate_shape().layers(0b10, 0b10).notify(FOUND)))?;
    assert_eq!(story(&mut world, 30), ["floor+crate found"]);
    assert!(world.body(ghost)?.position().y < -1.0);
    Ok(())
}

#[test]
fn filter_data_keeps_what_notify_asked_for_in_either_order() -> Outcome {
    let (asks, ball) = (PairFlags::NOTIFY_TOUCH_FOUND, || Shape::sphere(0.25));
    for shape in [ball().notify(asks).filter_data([0; 4]), ball().filter_data([0; 4]).notify(asks)] {
        let mut world = World::new();
        world.add_body(floor())?;
        let (_, shapes) = world.add_body_with_shapes(Body::dynamic().position([0.0, 0.25, 0.0]).shape(shape))?;
        world.shape_mut(shapes[0])?.set_filter_data([0; 4])?;
        run(&mut world, 1);
        assert_eq!(world.events().contacts().len(), 1);
    }
    Ok(())
}

#[test]
fn notify_reaches_a_shape_with_words_of_its_own_under_any_shader() -> Outcome {
    use carom::filter::FilterObject;
    let mut world =
        World::builder().shader(|_: &FilterObject, _: &FilterObject| PairFlags::CONTACT_DEFAULT.into()).build()?;
    world.add_body(floor())?;
    let shape = Shape::sphere(0.25).filter_data([1, 2, 4, 8]).notify(PairFlags::NOTIFY_TOUCH_FOUND);
    let (_, shapes) = world.add_body_with_shapes(Body::dynamic().position([0.0, 0.25, 0.0]).shape(shape))?;
    run(&mut world, 1);
    assert_eq!((world.events().contacts().len(), world.shape(shapes[0])?.filter_data().words()), (1, [1, 2, 4, 8]));
    Ok(())
}
