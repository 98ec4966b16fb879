//! The pipeline's stages can be replaced, are called in order, and are traced.

use std::sync::{Arc, Mutex};

use carom::filter::WarningKind;
use carom::math::Aabb;
use carom::pipeline::*;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::random_edits::Storm;
use crate::story::*;
use crate::support::*;

#[derive(Clone)]
struct Custom;

impl IntersectionMethod for Custom {
    fn offsets(&self, _: &Collider) -> Offsets {
        Offsets::new(0.2, 0.1).unwrap()
    }
}

impl ContactManager for Custom {
    fn respond(&mut self, _: &[Material], contacts: &mut [NewContact]) {
        let mut broken = Response::default();
        broken.restitution = Real::NAN;
        contacts.iter_mut().for_each(|contact| contact.set_response(broken));
    }
}

impl NarrowPhase for Custom {
    fn collide(&self, _: &mut Workspace, _: &mut [PairTest<'_>], _: &mut Vec<Patch>) {}
}

/// Where a crate that was pushed along a floor is after a second, and the world's warnings.
fn slide(edit: impl FnOnce(Stages) -> Stages) -> (Vec3, Vec<WarningKind>) {
    let mut world = awake().stages(edit).build().unwrap();
    world.add_body(floor()).unwrap();
    let id = world.add_body(crate_at([0.0, 0.1, 0.0]).linear_velocity([1.0, 0.0, 0.0])).unwrap();
    run(&mut world, 60);
    (world.body(id).unwrap().position(), world.warnings().iter().map(|warning| warning.kind()).collect())
}

/// Rule P2.
#[test]
fn each_stage_can_be_replaced_alone_and_a_missing_one_gets_its_default_with_a_warning() {
    assert_near(slide(|stages| stages).0, [1.0 / G, 0.1, 0.0], 0.005);
    assert_near(slide(|stages| stages.intersection(Custom)).0.y, 0.3, 0.001);
    assert_near(slide(|stages| stages.narrow_phase(Custom)).0.y, 0.1 - 0.5 * G, 0.03);
    let (smooth, warnings) = slide(|stages| stages.contact_manager(Custom));
    assert_near(smooth, [1.0, 0.1, 0.0], 0.001);
    assert_eq!(warnings, [WarningKind::BadResponse]);

    let missing = [
        WarningKind::NoIntersectionMethod,
        WarningKind::NoBroadPhase,
        WarningKind::NoNarrowPhase,
        WarningKind::NoContactManager,
    ];
    assert_eq!(slide(Stages::cleared), (slide(|stages| stages).0, missing.into()));
}

/// Rules P11 and P12.
#[test]
fn a_proximity_method_touches_at_its_alarm_distance_and_rests_at_its_contact_distance() -> Outcome {
    let mut world =
        awake().stages(|stages| stages.intersection(ProximityIntersection::new(0.6, 0.2).unwrap())).build()?;
    add_floor(&mut world);
    let (id, _) = add(
        &mut world,
        "ball",
        Body::dynamic().position([0.0, 1.2, 0.0]).gravity_scale(0.0),
        Shape::sphere(0.5).contact_offset(0.3).rest_offset(0.05),
        FOUND,
    );
    assert_eq!(story(&mut world, 1), SILENCE);
    world.body_mut(id)?.set_pose([0.0, 1.14, 0.0], UPRIGHT)?;
    assert_eq!(story(&mut world, 1), ["floor+ball found"]);
    world.body_mut(id)?.set_gravity_scale(1.0)?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position().y, 0.75, 1e-3);

    let (rest, warnings) = slide(|stages| stages.intersection(ProximityIntersection::new(0.1, 0.1).unwrap()));
    assert!((rest.y - 0.2).abs() < 1e-3 && warnings == [WarningKind::AlarmTooShort]);
    assert_eq!(slide(|stages| stages.intersection(DiscreteIntersection)), slide(|stages| stages));
    assert!(ProximityIntersection::new(Real::NAN, 0.0).is_err() && ProximityIntersection::new(1.0, -1.0).is_err());
    Ok(())
}

/// Rule P20.
#[test]
fn a_shape_outside_the_region_is_skipped_until_it_comes_back() -> Outcome {
    let region = Aabb::around(Vec3::zeros(), Vec3::repeat(1.0));
    let (mut world, id, _) = resting(awake().gravity([0.0; 3]).stages(|stages| stages.region(region)), ENDS);
    for (speed, told) in [(0.0, "floor+crate found"), (2.0, "floor+crate lost"), (-2.0, "floor+crate found")] {
        world.body_mut(id)?.set_linear_velocity([speed, 0.0, 0.0])?;
        assert_eq!(story(&mut world, 60), [told]);
    }
    Ok(())
}

/// Writes down each call, and passes it on.
#[derive(Clone)]
struct Spy<T>(T, Arc<Mutex<Vec<String>>>);

impl<T> Spy<T> {
    fn note(&self, call: impl Into<String>) {
        self.1.lock().unwrap().push(call.into());
    }
}

impl BroadPhase for Spy<TreeBroadPhase> {
    fn place(&mut self, proxies: &[Proxy]) {
        self.0.place(proxies);
    }

    fn remove(&mut self, id: u32) {
        self.0.remove(id);
    }

    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        self.note("broad");
        self.0.find_candidates(moved, candidates);
    }
}

impl NarrowPhase for Spy<TreeNarrowPhase> {
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>) {
        self.note("narrow");
        self.0.collide(workspace, tests, patches);
    }
}

impl ContactManager for Spy<CollisionResponse> {
    fn reset(&mut self) {
        self.note("reset contacts");
    }

    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]) {
        let sums: Vec<u64> =
            contacts.iter().map(|contact| contact.bodies().iter().map(|body| body.user_data()).sum()).collect();
        self.note(format!("respond {sums:?}"));
        self.0.respond(materials, contacts);
    }
}

impl GroupManager for Spy<IslandGroups> {
    fn reset(&mut self) {
        self.note("reset groups");
    }

    fn group(&mut self, contacts: &[[BodyId; 2]], groups: &mut [u32]) {
        self.note(format!("group {}", contacts.len()));
        self.0.group(contacts, groups);
    }
}

/// Rules P1, P3, P4, P7 and P18.
#[test]
fn the_stages_are_called_in_sofas_order() -> Outcome {
    let calls = Arc::<Mutex<Vec<String>>>::default();
    let stages = |stages: Stages| {
        let stages = stages
            .broad_phase(Spy(TreeBroadPhase::default(), calls.clone()))
            .narrow_phase(Spy(TreeNarrowPhase, calls.clone()));
        stages
            .contact_manager(Spy(CollisionResponse::default(), calls.clone()))
            .group_manager(Spy(IslandGroups::default(), calls.clone()))
    };
    let mut world = awake().stages(stages).build()?;
    // Two stacks, whose crates have one bit each. The floor comes last, and has none.
    let places = [[0.0, 0.1, 0.0], [3.0, 0.1, 0.0], [0.0, 0.3, 0.0], [3.0, 0.3, 0.0], [0.0, 0.5, 0.0]];
    let crates = [0, 1, 2, 3, 4].map(|at| world.add_body(crate_at(places[at]).user_data(1 << at)).unwrap());
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).notify(ENDS)))?;

    run(&mut world, 1);
    let first = [
        "reset contacts",
        "reset groups",
        "broad",
        "narrow",
        "group 3",
        "respond [1, 2]",
        "respond [5, 20]",
        "respond [10]",
    ];
    assert_eq!(std::mem::take(&mut *calls.lock().unwrap()), first);
    assert_eq!(
        world.groups().map(Vec::from_iter).collect::<Vec<_>>(),
        [vec![crates[0], crates[2], crates[4]], vec![crates[1], crates[3]]]
    );
    assert_eq!(story(&mut world, 1), SILENCE);
    assert_eq!(*calls.lock().unwrap(), ["reset contacts", "reset groups", "group 3"]);
    Ok(())
}

/// Rules P5, P8, P9, P10 and P18.
#[test]
fn no_choice_of_phases_depth_or_logging_changes_a_state_or_an_event() {
    let choices: [fn(Stages) -> Stages; 4] = [
        |stages| stages,
        |stages| stages.broad_phase(BruteForceBroadPhase::default()).depth(0).verbose(true),
        |stages| stages.broad_phase(SweepAndPruneBroadPhase::default()).narrow_phase(SweepAndPruneNarrowPhase),
        |stages| stages.depth(1).group_manager(IslandGroups::default()),
    ];
    let all = |_: &_, _: &_| (PairFlags::CONTACT_DEFAULT | FORCES).into();
    for seed in 0..Storm::count() / 2 {
        let mut storms =
            choices.map(|choice| Storm::new(seed, World::builder().stages(choice).shader(all).build().unwrap(), false));
        for number in 0..160 {
            storms.iter_mut().for_each(|storm| storm.step(number));
            let same = |storm: &Storm| {
                storm.world.events() == storms[0].world.events()
                    && state_bits(&storm.world) == state_bits(&storms[0].world)
            };
            assert!(storms.iter().all(same), "seed {seed}, step {number}");
        }
    }
}

/// Rules P5 and P8.
#[test]
fn a_drawing_shows_the_trees_that_are_in_use_and_the_pairs_and_contacts() {
    let drawn = |edit: fn(Stages) -> Stages| {
        let mut world = awake().stages(edit).build().unwrap();
        world.add_body(Body::fixed().shape(Shape::new(flat_mesh(16, 1.0)))).unwrap();
        world.add_body(ball_at([0.3, 0.25, 0.2])).unwrap();
        run(&mut world, 1);
        let drawing = world.draw();
        assert_near(drawing.points()[0], [0.3, 0.0, 0.2], 1e-3);
        [LineKind::Bounds, LineKind::Tree, LineKind::Pair]
            .map(|kind| drawing.lines().iter().filter(|(stroke, _)| *stroke == kind).count())
    };
    // 512 triangles lie under 8 boxes, and then under 64.
    assert_eq!(drawn(|stages| stages), [24, 12 * 72, 1]);
    assert_eq!(drawn(|stages| stages.depth(1)), [24, 12 * 8, 1]);
    assert_eq!(drawn(|stages| stages.narrow_phase(SweepAndPruneNarrowPhase)), [24, 0, 1]);
}

/// The names of spans, and a word for each event.
struct Names(Arc<Mutex<Vec<&'static str>>>);

impl<S: tracing::Subscriber> Layer<S> for Names {
    fn on_new_span(&self, span: &tracing::span::Attributes<'_>, _: &tracing::Id, _: Context<'_, S>) {
        self.0.lock().unwrap().push(span.metadata().name());
    }

    fn on_event(&self, _: &tracing::Event<'_>, _: Context<'_, S>) {
        self.0.lock().unwrap().push("log");
    }
}

/// Rules P1 and P8.
#[test]
fn a_step_resets_detects_and_responds_once_each_under_spans_and_logs_only_if_verbose() {
    let told = |verbose| {
        let (names, mut world) =
            (Arc::default(), World::builder().stages(|stages| stages.verbose(verbose)).build().unwrap());
        under(tracing_subscriber::registry().with(Names(Arc::clone(&names))), || run(&mut world, 1));
        names.lock().unwrap().join(" ")
    };
    assert_eq!(told(false), "step reset detect refit broad_phase narrow_phase respond solve report refit");
    assert_eq!(
        told(true),
        "step reset log detect refit broad_phase narrow_phase log log respond log solve report refit"
    );
}
