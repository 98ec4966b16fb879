//! A swept blow on bodies that joints or resting contacts hold.

use crate::rigid_loads::cube;
use crate::support::*;

fn ball(world: &mut World, restitution: Real, mass: Real) -> Result<Body, carom::Error> {
    let material = Material::new().friction(0.0).restitution(restitution).restitution_combine(CombineMode::Max);
    Ok(Body::dynamic().mass(mass).gravity_scale(0.0).shape(Shape::sphere(0.03).material(world.add_material(material)?)))
}

#[test]
fn a_heavy_ball_rebounds_from_a_column_as_from_the_floor_however_fast_they_are_carried() -> Outcome {
    for (speed, mass) in [(0.0, 500.0), (5.0, 500.0), (30.0, 500.0), (30.0, 5.0)] {
        let (mut world, carried) = (awake().build()?, Vec3::x() * speed);
        let platform = Body::kinematic().position([0.0, -0.5, 0.0]).shape(Shape::cuboid([5.0, 0.5, 5.0]));
        world.add_body(platform.linear_velocity(carried))?;
        for level in 0..10 {
            world.add_body(cube([0.0, 0.05 + 0.1 * level as Real, 0.0], 0.1, 1.0).linear_velocity(carried))?;
        }
        let ball = ball(&mut world, 0.8, mass)?.position([0.0, 2.1, 0.0]).linear_velocity([speed, -8.0, 0.0]);
        let ball = world.add_body(ball)?;
        run(&mut world, 12);
        assert_near(world.body(ball)?.linear_velocity().y, 0.8 * 8.0, 0.02);
    }
    Ok(())
}

#[test]
fn it_does_so_in_a_large_island_too() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(floor())?;
    world.add_body(Body::dynamic().position([0.0, 0.05, 0.0]).mass(20.0).shape(Shape::cuboid([1.5, 0.05, 1.5])))?;
    let column = (0..3).map(|level| [0.0, 0.15 + 0.1 * level as Real, 0.0]);
    let others = (0..100).map(|at| [0.3 + 0.12 * (at % 10) as Real, 0.15, 0.12 * (at / 10) as Real - 0.6]);
    column.chain(others).try_for_each(|centre| world.add_body(cube(centre, 0.1, 1.0)).map(drop))?;
    let ball = ball(&mut world, 0.8, 500.0)?.position([0.0, 1.5, 0.0]).linear_velocity([0.0, -8.0, 0.0]);
    let ball = world.add_body(ball)?;
    run(&mut world, 12);
    assert_near(world.body(ball)?.linear_velocity().y, 0.8 * 8.0, 0.02);
    Ok(())
}

/// Threads work out such blows ahead of their turns. Those on one column spoil each other, and those on different columns do not.
#[test]
fn a_volley_on_columns_gives_the_same_rebounds_and_floor_loads_on_any_threads() -> Outcome {
    let volley = |threads: usize| {
        let (mut world, mut balls) = (awake().threads(threads).build()?, Vec::new());
        world.add_body(floor())?;
        for column in 0..40 {
            let x = column as Real;
            (0..2)
                .try_for_each(|level| world.add_body(cube([x, 0.15 + 0.3 * level as Real, 0.0], 0.3, 1.0)).map(drop))?;
            for shot in 0..1 + column % 3 {
                let position = [x + 0.07 * (shot - 1) as Real, 3.0 + 0.01 * (column + shot) as Real, 0.0];
                let ball = ball(&mut world, 0.8, 1.0)?.position(position).linear_velocity([0.0, -30.0, 0.0]);
                balls.push(world.add_body(ball)?);
            }
        }
        let mut states = Vec::new();
        for _ in 0..8 {
            run(&mut world, 1);
            states.push((world.state_hash(), Vec::from_iter(world.bodies().map(|body| body.contact_force()))));
        }
        for ball in balls {
            assert_near(world.body(ball)?.linear_velocity().y, 0.8 * 30.0, 0.1);
        }
        Ok::<_, carom::Error>(states)
    };
    let alone = volley(1)?;
    for threads in [2, 5] {
        assert!(volley(threads)? == alone, "with {threads} threads");
    }
    Ok(())
}

#[test]
fn a_joint_reports_its_share_of_a_bullets_blow_on_a_heavy_block_in_the_same_step() -> Outcome {
    for (is_weld, mass) in [false, true].into_iter().flat_map(|own| [1.0, 10.0, 1000.0].map(|mass| (own, mass))) {
        let mut world = weightless();
        let (wall, link) = (world.add_body(Body::fixed())?, world.add_body(cube([0.0, -0.25, 0.0], 0.2, 1.0))?);
        let block = world.add_body(cube([0.0, -0.75, 0.0], 0.48, mass))?;
        let joint = if is_weld { Joint::fixed(wall, link) } else { Joint::revolute(wall, link).axis([0.0, 0.0, 1.0]) };
        let joint = world.add_joint(joint.anchor([0.0; 3]))?;
        world.add_joint(Joint::fixed(link, block).anchor([0.0, -0.5, 0.0]))?;
        let bullet = ball(&mut world, 0.5, 0.01)?.position([-4.0, -0.75, 0.0]).linear_velocity([300.0, 0.0, 0.0]);
        world.add_body(bullet)?;
        run(&mut world, 1);
        let moving = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        let gained = moving.map(|body| body.mass().unwrap() * body.linear_velocity().x).sum::<Real>() - 0.01 * 300.0;
        assert_near(world.joint(joint)?.force().x.abs() * DT, gained.abs(), 0.02 * gained.abs());
    }
    Ok(())
}

/// The raised end is too far from the floor to be in the plank's manifold as the step begins.
#[test]
fn a_blow_does_not_drive_the_raised_end_of_a_plank_into_the_floor() -> Outcome {
    let half = Vec3::new(0.0375, 0.0075, 0.0125);
    for (tilt, speed) in [(0.09, 0.8), (0.12, 1.0), (0.15, 1.2)] {
        let (mut world, turn) = (awake().build()?, rotation_about(Vec3::z() * tilt));
        world.add_body(floor())?;
        let centre = Vec3::y() * (turn * half).y;
        let plank =
            world.add_body(Body::dynamic().position(centre).rotation(turn).mass(0.017).shape(Shape::cuboid(half)))?;
        let above = centre + turn * Vec3::new(0.03, half.y + 0.0405, 0.0);
        world.add_body(
            Body::dynamic().position(above).linear_velocity([0.0, -speed, 0.0]).mass(2.0).shape(Shape::sphere(0.04)),
        )?;
        for _ in 0..10 {
            run(&mut world, 1);
            let own = world.body(plank)?;
            let lowest = own.position().y - (own.rotation().inverse() * Vec3::y()).abs().dot(&half);
            assert!(lowest > -0.1 * 2.0 * half.y, "tilted by {tilt}, it is {lowest} m above the floor");
        }
    }
    Ok(())
}
