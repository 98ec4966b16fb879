//! Many worlds at once, and distant groups in one world.

use carom::Batch;

use crate::rollback::wild_storm;
use crate::support::*;

#[test]
fn a_world_has_the_same_bits_alone_and_in_any_place_of_a_batch() -> Outcome {
    let stirred = |seed| {
        let mut storm = wild_storm(seed);
        (0..20 + 5 * seed as usize).for_each(|number| storm.step(number));
        storm.world
    };
    let mut alone = Vec::from_iter((0..8).map(stirred));
    let mut worlds = Vec::from_iter((0..40).map(|place| alone[place * 3 % 8].clone()));
    let mut batch = Batch::new(3)?;
    for _ in 0..40 {
        batch.step(&mut worlds, DT)?;
        let expected = Vec::from_iter(alone.iter_mut().map(Moment::after_a_step));
        let alike = batch.map(&mut worlds, |place, world| Moment::of(world) == expected[place * 3 % 8]);
        assert_eq!(alike, [true; 40]);
    }
    Ok(())
}

#[test]
fn a_refused_batch_step_moves_no_world() -> Outcome {
    let mut worlds = [World::new()];
    worlds[0].add_body(ball_at([0.0; 3]))?;
    let hash = worlds[0].state_hash();
    assert!(Batch::new(2)?.step(&mut worlds, Real::NAN).is_err() && Batch::new(0).is_err());
    assert_eq!(worlds[0].state_hash(), hash);
    Ok(())
}

/// A pile, a chain and a bullet.
fn add_group(world: &mut World, boxes: usize, x: Real) -> Result<Vec<BodyId>, carom::Error> {
    let mut group = add_pile(world, boxes, [x, 0.0, 0.0]);
    for link in group[..4].windows(2) {
        world.add_joint(Joint::distance(link[0], link[1]))?;
    }
    let bullet = Body::dynamic().position([x, 1.0, -30.0]).linear_velocity([0.0, 0.0, 150.0]).ccd(true);
    group.push(world.add_body(bullet.shape(Shape::sphere(0.05)))?);
    Ok(group)
}

#[test]
fn a_distant_group_changes_no_bit_of_another() -> Outcome {
    let history = |before: usize, after: usize| {
        let mut world = World::builder().threads(2).build()?;
        world.add_body(Body::fixed().shape(Shape::cuboid([3000.0, 0.2, 3000.0])))?;
        let earlier = if before > 0 { add_group(&mut world, before, -2000.0)? } else { Vec::new() };
        let group = add_group(&mut world, 40, 0.0)?;
        if after > 0 {
            add_group(&mut world, after, 2000.0)?;
        }
        let mut history = Vec::new();
        for step in 0..300 {
            if step % 7 == 0
                && let Some(&body) = earlier.get(step / 7)
            {
                world.remove_body(body)?;
            }
            world.step(DT)?;
            let states = group.iter().map(|&id| world.body(id).unwrap());
            history.extend(states.map(|body| (body.pose(), body.linear_velocity(), body.is_sleeping())));
        }
        Ok::<_, carom::Error>(history)
    };
    let alone = history(0, 0)?;
    assert!(history(25, 0)? == alone && history(0, 600)? == alone && history(9, 9)? == alone);
    Ok(())
}

#[test]
fn a_batch_says_which_worlds_overflowed_and_the_others_go_on() -> Outcome {
    let mut template = World::new();
    let ball = template.add_body(ball_at([0.0; 3]))?;
    let (mut worlds, mut batch) = (vec![template; 5], Batch::new(2)?);
    worlds[3].body_mut(ball)?.add_force([1e30, 0.0, 0.0])?;
    batch.step(&mut worlds, DT)?;
    assert_eq!(batch.overflowed(), [3]);
    assert!(worlds[4].body(ball)?.position().y < 0.0);
    batch.step(&mut worlds, DT)?;
    assert!(batch.overflowed().is_empty());
    Ok(())
}

#[test]
fn a_copy_that_is_saved_beside_its_template_leaves_out_the_terrain() -> Outcome {
    let mut template = World::new();
    template.add_body(Body::fixed().shape(Shape::new(HeightField::new(vec![0.0; 40_000], 200, [1.0; 2])?)))?;
    template.add_body(ball_at([0.3, 1.0, 0.2]))?;
    let mut copy = template.clone();
    (0..30).try_for_each(|_| copy.step(DT).map(drop))?;
    let bytes = copy.save_beside(&template)?.to_bytes()?;
    assert!(bytes.len() < 4_000, "{} bytes", bytes.len());

    let saved = carom::SavedWorld::from_bytes(&bytes)?;
    assert!(World::builder().load(&saved).build().is_err());
    let sent = World::builder().load(&template.save()?).build()?;
    let mut loaded = World::builder().load(&saved.beside(&sent)).build()?;
    (0..30).try_for_each(|_| copy.step(DT).and(loaded.step(DT)).map(drop))?;
    assert_eq!(loaded.state_hash(), copy.state_hash());
    Ok(())
}
