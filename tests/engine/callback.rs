//! The filter callback, and what a panic in a user's code leaves behind.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use carom::filter::{FilterCallback, FilterFlags, FilterObject, FilterPair, PairId, StatusChanges, Verdict};
use carom::pipeline::{NarrowPhase, PairTest, Patch, Workspace};

use crate::story::*;
use crate::support::*;

const TRACKED: Verdict = Verdict::new(FilterFlags::NOTIFY, PairFlags::CONTACT_DEFAULT.union(ENDS));

#[derive(Default)]
struct Notes {
    calls: Vec<String>,
    ids: Vec<PairId>,
    /// For the newest pair.
    next_verdict: Option<Verdict>,
}

#[derive(Clone, Default)]
struct Tracker(Arc<Mutex<Notes>>);

impl FilterCallback for Tracker {
    fn pair_found(&mut self, pair: &FilterPair, flags: PairFlags) -> Verdict {
        assert_eq!(
            (flags, pair.shapes().map(|shape| shape.user_data())),
            (POINTS, pair.bodies().map(|body| body.user_data()))
        );
        let mut notes = self.0.lock().unwrap();
        assert!(!notes.ids.contains(&pair.id()));
        notes.ids.push(pair.id());
        notes.calls.push(format!("found {}", pair.bodies()[1].id()));
        TRACKED
    }

    fn pair_lost(&mut self, _: &FilterPair, removed: bool) {
        self.0.lock().unwrap().calls.push(if removed { "lost, removed" } else { "lost" }.into());
    }

    fn status_change(&mut self, changes: &mut StatusChanges<'_>) {
        let notes = &mut *self.0.lock().unwrap();
        if let Some(verdict) = notes.next_verdict.take() {
            notes.calls.push(
                if changes.set(*notes.ids.last().unwrap(), verdict).is_ok() { "changed" } else { "refused" }.into(),
            );
        }
    }
}

impl Tracker {
    fn builder(&self) -> carom::WorldBuilder {
        let hands_on =
            |_: &FilterObject, _: &FilterObject| Verdict::new(FilterFlags::CALLBACK | FilterFlags::SUPPRESS, POINTS);
        awake().gravity([0.0; 3]).shader(hands_on).filter_callback(self.clone())
    }

    /// The calls and the events of one step.
    fn step(&self, world: &mut World, verdict: Option<Verdict>) -> Vec<String> {
        self.0.lock().unwrap().next_verdict = verdict;
        let events = story(world, 1);
        [std::mem::take(&mut self.0.lock().unwrap().calls), events].concat()
    }
}

/// Rules F4, F9 and F10.
#[test]
fn a_tracked_pair_is_lost_once_when_it_is_refiltered_parts_or_is_removed() -> Outcome {
    let tracker = Tracker::default();
    let (mut world, id, _) = resting(tracker.builder(), PairFlags::empty());
    assert_eq!(tracker.step(&mut world, None), ["found body 1v0", "floor+crate found"]);
    world.body_mut(id)?.refilter();
    assert_eq!(tracker.step(&mut world, None), ["lost", "found body 1v0"]);
    world.body_mut(id)?.set_pose([0.0, 9.0, 0.0], UPRIGHT)?;
    assert_eq!(tracker.step(&mut world, None), ["lost", "floor+crate lost"]);
    world.body_mut(id)?.set_pose([0.0, 0.1, 0.0], UPRIGHT)?;
    assert_eq!(tracker.step(&mut world, None), ["found body 1v0", "floor+crate found"]);
    world.remove_body(id)?;
    assert_eq!(tracker.step(&mut world, Some(TRACKED)), ["lost, removed", "refused", "floor+crate lost"]);
    Ok(())
}

/// Rules F10 and F11.
#[test]
fn a_status_change_acts_from_the_next_step() -> Outcome {
    let tracker = Tracker::default();
    let (mut world, id, _) = resting(tracker.builder(), PairFlags::empty());
    tracker.step(&mut world, None);
    assert_eq!(
        tracker.step(&mut world, Some(Verdict::new(FilterFlags::NOTIFY | FilterFlags::SUPPRESS, POINTS))),
        ["changed"]
    );
    assert_eq!(tracker.step(&mut world, Some(TRACKED)), ["changed", "floor+crate lost"]);
    assert_eq!(tracker.step(&mut world, Some(Verdict::kill())), ["changed", "floor+crate found"]);
    assert_eq!(tracker.step(&mut world, Some(TRACKED)), ["lost", "refused", "floor+crate lost"]);

    world.body_mut(id)?.refilter();
    assert_eq!(
        tracker.step(&mut world, Some(TRACKED.pair_flags().into())),
        ["found body 1v0", "changed", "floor+crate found"]
    );
    assert_eq!(tracker.step(&mut world, Some(TRACKED)), ["refused"]);
    Ok(())
}

fn crowd(builder: carom::WorldBuilder) -> World {
    let mut world = builder.build().unwrap();
    world.add_body(floor()).unwrap();
    for at in 0..900 {
        let place = [0.45 * (at % 30) as Real, 0.2, 0.45 * (at / 30) as Real];
        world
            .add_body(Body::dynamic().position(place).shape(Shape::sphere(0.2).notify(PairFlags::MODIFY_CONTACTS)))
            .unwrap();
    }
    world
}

/// Rule F4.
#[test]
fn the_order_of_the_calls_does_not_depend_on_the_threads() {
    let calls = [1, 8].map(|threads| {
        let tracker = Tracker::default();
        tracker.step(&mut crowd(tracker.builder().threads(threads)), None)
    });
    assert!(calls[0].len() > 3000 && calls[0] == calls[1]);
}

#[derive(Clone)]
struct Faulty;

impl NarrowPhase for Faulty {
    fn collide(&self, _: &mut Workspace, _: &mut [PairTest<'_>], _: &mut Vec<Patch>) {
        resume_unwind(Box::new("fault"));
    }
}

#[test]
fn a_panic_reaches_the_caller_frees_the_threads_and_closes_the_world() {
    let pool = Arc::new(carom::Pool::new(4).unwrap());
    let builders = [
        awake().shader(|_: &FilterObject, _: &FilterObject| resume_unwind(Box::new("fault"))),
        awake().contact_modifier(|_: &mut ModifiablePair<'_>| resume_unwind(Box::new("fault"))),
        awake().stages(|stages| stages.narrow_phase(Faulty)),
    ];
    for builder in builders {
        let mut world = crowd(builder.executor(pool.clone()));
        let payload = catch_unwind(AssertUnwindSafe(|| world.step(DT))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"fault"));
        assert_eq!(world.step(DT).unwrap_err(), carom::Error::Interrupted);
        assert_eq!(world.add_body(floor()).unwrap_err(), carom::Error::Interrupted);
        assert_eq!(run(&mut crowd(awake().executor(pool.clone())), 1).solver.bodies, 900);
    }
}
