//! Force thresholds.

use crate::story::*;
use crate::support::*;

const OVER: PairFlags = PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND;
const STILL_OVER: PairFlags = PairFlags::NOTIFY_THRESHOLD_FORCE_PERSISTS;
const UNDER: PairFlags = PairFlags::NOTIFY_THRESHOLD_FORCE_LOST;

fn pressed(world: &mut World, id: BodyId, steps: usize) -> Vec<String> {
    let each = (0..steps).map(|_| {
        world.body_mut(id).unwrap().add_force([0.0, -10.0, 0.0]).unwrap();
        story(world, 1)
    });
    each.flatten().collect()
}

/// Rules F26, F27, F28, F46 and R19, and pitfall 10.
#[test]
fn a_force_has_a_start_a_middle_and_an_end_under_every_solver_setting() -> Outcome {
    for (substeps, threads) in [(1, 1), (2, 2), (4, 1), (16, 8)] {
        let (mut world, id, _) = resting(awake().substeps(substeps).threads(threads), PairFlags::THRESHOLDS);
        run(&mut world, 60);
        world.body_mut(id)?.set_force_threshold(Some(15.0))?;
        assert_eq!(story(&mut world, 5), SILENCE);
        assert_eq!(pressed(&mut world, id, 1), ["floor+crate force_found"]);
        assert_eq!(pressed(&mut world, id, 59), ["floor+crate force_persists"; 59]);
        assert_eq!(story(&mut world, 30), ["floor+crate force_lost"]);
        pressed(&mut world, id, 5);
        world.remove_body(id)?;
        assert_eq!(story(&mut world, 2), ["floor+crate force_lost"]);
    }
    Ok(())
}

/// Rules R16 and R19.
#[test]
fn the_lesser_threshold_counts_and_must_be_passed() -> Outcome {
    for (upper, lower, events) in
        [(Some(9.0), Some(50.0), 1), (Some(50.0), Some(9.0), 1), (None, Some(11.0), 0), (None, None, 0)]
    {
        let (mut world, base, _) = resting(awake(), PairFlags::empty());
        let (top, _) = add_crate(&mut world, "top", [0.0, 0.3, 0.0], OVER);
        run(&mut world, 30);
        world.body_mut(top)?.set_force_threshold(upper)?;
        world.body_mut(base)?.set_force_threshold(lower)?;
        assert_eq!(story(&mut world, 5).len(), events);
    }
    let (mut world, id, _) = resting(awake().gravity([0.0; 3]), OVER);
    world.body_mut(id)?.set_pose([0.0, 0.11, 0.0], UPRIGHT)?;
    world.body_mut(id)?.set_force_threshold(Some(0.0))?;
    assert_eq!(story(&mut world, 5), SILENCE);
    assert!(
        world.body_mut(id)?.set_force_threshold(Some(-1.0)).is_err()
            && world.add_body(floor().force_threshold(1.0)).is_err()
    );
    Ok(())
}

/// Rules R17, R18 and R20.
#[test]
fn the_force_is_summed_over_the_flagged_shapes_of_two_bodies_or_of_all_static_ones() -> Outcome {
    let events = |one_ground: bool, pooled: bool, right_flags: PairFlags| {
        let mut world = awake().pool_static_forces(pooled).build().unwrap();
        let pad = |x: Real| Shape::cuboid([0.4, 0.5, 1.0]).position([x, -0.5, 0.0]).user_data(tag("pad"));
        let grounds = if one_ground { vec![vec![-0.5, 0.5]] } else { vec![vec![-0.5], vec![0.5]] };
        grounds
            .iter()
            .for_each(|pads| drop(world.add_body(pads.iter().fold(Body::fixed(), |body, &x| body.shape(pad(x))))));
        let foot = |name, x, flags| crate_shape().position([x, 0.0, 0.0]).user_data(tag(name)).notify(flags);
        let bench = Body::dynamic().position([0.0, 0.1, 0.0]).mass(2.0).force_threshold(15.0);
        world.add_body(bench.shape(foot("left", -0.5, STILL_OVER)).shape(foot("right", 0.5, right_flags))).unwrap();
        run(&mut world, 30);
        story(&mut world, 1)
    };
    let both = ["pad+left force_persists", "pad+right force_persists"];
    assert_eq!(events(true, false, STILL_OVER), both);
    assert_eq!(events(true, false, PairFlags::empty()), SILENCE);
    assert_eq!(events(false, false, STILL_OVER), SILENCE);
    assert_eq!(events(false, true, STILL_OVER), both);
    Ok(())
}

/// Rules F44, F45 and R21.
#[test]
fn a_newly_raised_flag_knows_only_what_the_old_flags_tracked() -> Outcome {
    let none = PairFlags::empty();
    let changes: [(PairFlags, PairFlags, Real, &[&str]); 6] = [
        (none, OVER, 5.0, &["force_found"]),
        (none, STILL_OVER, 5.0, &[]),
        (UNDER, STILL_OVER, 5.0, &[]),
        (OVER, STILL_OVER, 5.0, &["force_persists"]),
        (none, UNDER, 50.0, &[]),
        (STILL_OVER, UNDER, 50.0, &["force_lost"]),
    ];
    for (old, new, threshold, expected) in changes {
        let (mut world, id, shape) = resting(awake(), old);
        world.body_mut(id)?.set_force_threshold(Some(5.0))?;
        run(&mut world, 30);
        world.shape_mut(shape)?.set_notify(new)?;
        world.body_mut(id)?.set_force_threshold(Some(threshold))?;
        assert_eq!(
            story(&mut world, 1),
            Vec::from_iter(expected.iter().map(|event| format!("floor+crate {event}"))),
            "{old} to {new}"
        );
        assert_eq!(story(&mut world, 1).len(), usize::from(new == STILL_OVER));
    }
    Ok(())
}

/// Rules R11 and R21.
#[test]
fn a_force_stays_above_through_sleep() -> Outcome {
    let (mut world, id, _) = resting(World::builder(), PairFlags::THRESHOLDS);
    world.body_mut(id)?.set_force_threshold(Some(5.0))?;
    run(&mut world, 60);
    assert_eq!(story(&mut world, 60), SILENCE);
    world.body_mut(id)?.wake();
    assert_eq!(story(&mut world, 1), ["floor+crate force_persists"]);
    Ok(())
}
