//! What sweeps report, and how filtering and modification bear on them.

use std::sync::{Arc, Mutex};

use carom::filter::{FilterObject, Verdict, WarningKind};

use crate::story::*;
use crate::support::*;
use crate::sweeps::{RADIUS, flying, range, slab};

const HITS: PairFlags = PairFlags::NOTIFY_TOUCH_CCD;
const NOTHING: PairFlags = PairFlags::empty();

fn fire(world: &mut World, from: [Real; 3], velocity: [Real; 3], flags: PairFlags) -> BodyId {
    add(world, "shot", flying(from, velocity), Shape::sphere(RADIUS), flags).0
}

fn wall_at(world: &mut World, name: &str, x: Real, shape: Shape) -> BodyId {
    add(world, name, Body::fixed().position([x, 0.0, 0.0]), shape, NOTHING).0
}

/// Gives a pair the flags that both its shapes were given, and nothing by default.
fn exact(first: &FilterObject, second: &FilterObject) -> Verdict {
    PairFlags::from_bits_retain((first.data().words()[2] & second.data().words()[2]) as u16).into()
}

/// Rules R29, R34, R39, R40 and R43.
#[test]
fn a_tilted_dumbbell_strikes_with_one_end_and_then_the_other() -> Outcome {
    let mut world = range(awake(), 1.0);
    let dead = world.add_material(Material::new().friction(0.0).restitution_combine(CombineMode::Min))?;
    let end = |name, x| {
        Shape::sphere(RADIUS).position([x, 0.0, 0.0]).user_data(tag(name)).notify(ENDS | PairFlags::CONTACT_EVENT_POSE)
    };
    let dumbbell = flying([0.0, 0.225, 0.0], [0.0, -30.0, 0.0]).rotation(rotation_about(Vec3::z() * 0.075));
    world.add_body(dumbbell.user_data(tag("A")).shape(end("a0", -1.0)).shape(end("a1", 1.0).material(dead)))?;
    world.add_body(Body::fixed().user_data(tag("B")).shape(Shape::plane([0.0, 1.0, 0.0]).user_data(tag("b"))))?;
    run(&mut world, 1);
    insta::assert_snapshot!(in_full(world.events()));
    Ok(())
}

/// Rules F25, F47, R34 and R40.
#[test]
fn each_ricochet_has_its_own_entry_point_time_and_velocities() -> Outcome {
    let mut world = range(awake(), 1.0);
    let id = fire(&mut world, [0.0; 3], [192.0, 0.0, 0.0], HITS | POINTS | PairFlags::EXTRA_DATA);
    world.add_body(Body::fixed().shape(slab().position([0.56, 0.0, 0.0])).shape(slab().position([-0.56, 0.0, 0.0])))?;
    run(&mut world, 1);
    let sets: Vec<_> = report_of(&world, id).item_sets().collect();
    assert_eq!(sets.iter().map(|set| (set.index(), set.pass())).collect::<Vec<_>>(), [(0, 1), (1, 2), (2, 3)]);
    for (set, (metres, side)) in sets.iter().zip([(0.5, 1.0), (1.5, -1.0), (2.5, 1.0)]) {
        let point = set.entries().next().unwrap().points().next().unwrap();
        assert_near(set.time(), metres / 192.0, 1e-6);
        assert_near(set.pose().unwrap()[0].translation.vector, [0.5 * side, 0.0, 0.0], 1e-4);
        assert_near(set.pre_solver_velocity().unwrap().linear()[0], [192.0 * side, 0.0, 0.0], 1e-3);
        assert_near(set.post_solver_velocity().unwrap().linear()[0], [-192.0 * side, 0.0, 0.0], 1e-3);
        assert_near(point.position(), [0.55 * side, 0.0, 0.0], 1e-4);
        assert_near(point.impulse(), [-384.0 * side, 0.0, 0.0], 1e-3);
        assert_eq!(point.separation(), 0.0);
    }
    Ok(())
}

/// Pitfall 2, and rule F61.
#[test]
fn the_modifier_and_the_report_get_one_normal_and_triangle_from_slow_and_fast_contacts() -> Outcome {
    for (speed, mesh_first) in [(1.0, true), (1.0, false), (200.0, true), (200.0, false)] {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&seen);
        let modifier = move |pair: &mut ModifiablePair<'_>| {
            if pair.shapes()[0].user_data() != tag("shot") {
                pair.swap();
            }
            log.lock().unwrap().push((pair.is_swept(), pair.points()[0].normal(), pair.points()[0].triangles()));
        };
        let mut world = range(awake().contact_modifier(modifier), 0.0);
        let ground = |world: &mut World| wall_at(world, "mesh", 0.0, Shape::new(flat_mesh(2, 2.0)));
        let early = mesh_first.then(|| ground(&mut world));
        let id = fire(&mut world, [0.5, 0.25, 0.5], [0.0, -speed, 0.0], FOUND | POINTS | PairFlags::MODIFY_CONTACTS);
        early.unwrap_or_else(|| ground(&mut world));
        while world.events().is_empty() {
            run(&mut world, 1);
        }
        let (point, (swept, normal, triangles)) =
            (entry_of(&world, id).points().next().unwrap(), seen.lock().unwrap()[0]);
        assert_eq!((swept, triangles, point.triangles()), (speed > 1.0, [None, Some(6)], [None, Some(6)]));
        assert_near(normal + point.normal(), [0.0, 2.0, 0.0], 1e-5);
    }
    Ok(())
}

/// Pitfall 3, and rules F31, F56 to F59, and R38.
#[test]
fn a_sweep_obeys_the_filter_and_the_modifier() -> Outcome {
    type Edit = fn(&mut carom::ModifiablePoint);
    let (swept, modified) = (PairFlags::SOLVE_CONTACT | PairFlags::DETECT_CCD_CONTACT, PairFlags::MODIFY_CONTACTS);
    let trials: [(PairFlags, Edit, Real); 8] = [
        (swept, |_| {}, 1.0),
        (PairFlags::CONTACT_DEFAULT, |_| {}, 1.0),
        (PairFlags::DETECT_CCD_CONTACT | FOUND, |_| {}, 2.0),
        (swept | modified, |point| point.set_ignored(true), 2.0),
        (swept | modified, |point| point.set_restitution(0.5), 0.5),
        (swept | modified, |point| point.set_max_impulse(60.0), 1.5),
        (swept | modified, |point| point.set_target_velocity(point.normal() * 30.0), 0.75),
        (NOTHING, |_| {}, 2.0),
    ];
    for (flags, edit, end) in trials {
        let builder = awake()
            .shader(exact)
            .contact_modifier(move |pair: &mut ModifiablePair<'_>| pair.points_mut().for_each(edit));
        let mut world = range(builder.ccd_passes(1), 0.0);
        world.add_body(Body::fixed().position([1.06, 0.0, 0.0]).shape(slab().notify(PairFlags::all())))?;
        let id = fire(&mut world, [0.0; 3], [120.0, 0.0, 0.0], flags);
        run(&mut world, 1);
        assert_near(world.body(id)?.position().x, end, 1e-3);
    }
    Ok(())
}

/// Pitfall 4, and rule F51.
#[test]
fn a_trigger_fires_each_time_that_the_true_path_crosses_it() {
    let mut world = range(awake(), 1.0);
    wall_at(&mut world, "near", 0.5, slab().trigger(true));
    wall_at(&mut world, "far", 1.3, slab().trigger(true));
    wall_at(&mut world, "wall", 1.06, slab());
    fire(&mut world, [0.0; 3], [120.0, 0.0, 0.0], NOTHING);
    assert_eq!(story(&mut world, 1), ["shot enters near", "shot leaves near", "shot enters near"]);
    assert_eq!(story(&mut world, 3), ["shot leaves near"]);
}

/// Rule R15.
#[test]
fn a_touch_that_only_a_sweep_can_begin_persists_and_is_lost_by_distance() -> Outcome {
    let mut world = range(awake().shader(exact), 0.0);
    add(&mut world, "wall", Body::fixed().position([1.06, 0.0, 0.0]), slab(), PairFlags::all());
    let id = fire(
        &mut world,
        [0.0; 3],
        [120.0, 0.0, 0.0],
        PairFlags::SOLVE_CONTACT | PairFlags::DETECT_CCD_CONTACT | TOUCHES,
    );
    assert_eq!(story(&mut world, 3), ["wall+shot found ccd", "wall+shot persists", "wall+shot persists"]);
    world.body_mut(id)?.set_linear_velocity([-1.5, 0.0, 0.0])?;
    assert_eq!(story(&mut world, 3), ["wall+shot persists", "wall+shot lost"]);
    world.body_mut(id)?.set_linear_velocity([0.4, 0.0, 0.0])?;
    assert_eq!(story(&mut world, 30), SILENCE);
    Ok(())
}

/// Rules R17 and R22.
#[test]
fn the_impact_that_lifts_the_force_above_the_threshold_carries_the_event() {
    for pooled in [false, true] {
        let mut world = range(awake().pool_static_forces(pooled), 1.0);
        let sides =
            [("right", 0.56), ("left", -0.56)].map(|(name, x)| slab().position([x, 0.0, 0.0]).user_data(tag(name)));
        world.add_body(sides.into_iter().fold(Body::fixed(), Body::shape)).unwrap();
        let frail = flying([0.0; 3], [156.0, 0.0, 0.0]).force_threshold(2.5 * 312.0 / DT);
        add(&mut world, "shot", frail, Shape::sphere(RADIUS), PairFlags::THRESHOLDS);
        assert_eq!(story(&mut world, 1), ["right+shot ccd force_found"]);
        assert_eq!(story(&mut world, 1)[0], "right+shot force_lost");
    }
}

/// Rules F40 and F48.
#[test]
fn ccd_can_be_switched_on_a_body_and_warns_in_a_world_without_passes() -> Outcome {
    for (passes, ccd, end) in [(8, true, 1.0), (8, false, 2.0), (0, true, 2.0)] {
        let mut world = range(awake().sweeps(false).ccd_passes(passes), 0.0);
        wall_at(&mut world, "wall", 0.07, slab().contact_offset(0.02));
        let id = world.add_body(flying([0.0; 3], [0.0; 3]).ccd(!ccd).shape(Shape::sphere(RADIUS)))?;
        run(&mut world, 1);
        assert!(world.warnings().is_empty());
        world.body_mut(id)?.set_ccd(ccd);
        run(&mut world, 1);
        world.body_mut(id)?.set_pose([-0.99, 0.0, 0.0], UPRIGHT)?;
        world.body_mut(id)?.set_linear_velocity([120.0, 0.0, 0.0])?;
        run(&mut world, 1);
        assert_near(world.body(id)?.position().x, end - 0.99, 1e-3);
        assert_eq!(world.warnings().iter().any(|warning| warning.kind() == WarningKind::BodyNotSwept), passes == 0);
    }
    assert!(World::builder().ccd_passes(World::MAX_CCD_PASSES + 1).build().is_err());
    Ok(())
}
