//! Newton's second law where things turn: the reports on a body, and the force that is polled, are what changed its momentum.

use carom::math::Mat3;
use carom::{Articulation, Link, LinkJoint, MassProperties};

use crate::story::FORCES;
use crate::support::*;

const SPIN: Real = 6.0;
/// Where a rider lies against both walls of the [`corner`].
const PLACE: Vec3 = Vec3::new(0.95, 0.05, 0.55);

/// A rough world, one with a friction of zero, and one with friction turned off.
fn worlds() -> [World; 3] {
    let smooth = Material::new().flags(MaterialFlags::DISABLE_FRICTION);
    [Material::new(), Material::new().friction(0.0), smooth].map(|material| {
        let mut world = awake().build().unwrap();
        world.set_material(world.default_material(), material).unwrap();
        world
    })
}

/// Takes a step, and checks a body of 1 kg on which only gravity and contacts act.
#[track_caller]
fn assert_step_balances(world: &mut World, id: BodyId) -> Outcome {
    let before = world.body(id)?.linear_velocity();
    run(world, 1);
    let impulse = world.body(id)?.linear_velocity() - before + Vec3::y() * (G * DT);
    let force = world.body(id)?.contact_force();
    assert_near(reported_impulse(world, id), impulse.into(), 1e-3 * impulse.norm());
    assert_near(force * DT, impulse.into(), 1e-3 * impulse.norm());
    let polled = world.body(id)?.contacts().flat_map(|contact| {
        contact.points().map(|point| point.impulse()).chain(contact.anchors().map(|anchor| anchor.impulse()))
    });
    assert_near(polled.sum::<Vec3>(), impulse.into(), 1e-3 * impulse.norm());
    assert_eq!(World::builder().load(&world.save()?).build()?.body(id)?.contact_force(), force);
    // Rule M6.
    if world.material(world.default_material())?.get_flags().contains(MaterialFlags::DISABLE_FRICTION) {
        let mut entries = world.events().contacts_of(id).flat_map(|report| report.entries());
        assert!(entries.all(|entry| entry.anchors().len() == 0));
    }
    Ok(())
}

#[track_caller]
fn assert_balances(world: &mut World, id: BodyId) -> Outcome {
    run(world, 60);
    (0..10).try_for_each(|_| assert_step_balances(world, id))
}

/// A floor with two walls.
fn corner(body: Body) -> Body {
    body.shape(Shape::cuboid([1.0, 0.02, 1.0]).position([0.0, -0.02, 0.0]))
        .shape(Shape::cuboid([0.02, 0.3, 1.0]).position([1.02, 0.3, 0.0]))
        .shape(Shape::cuboid([1.0, 0.3, 0.02]).position([0.0, 0.3, 0.62]))
}

/// Each world with a box, and with a ball, that goes round with the corner.
fn riders() -> impl Iterator<Item = (World, Body)> {
    [Shape::cuboid([0.05; 3]), Shape::sphere(0.05)].into_iter().flat_map(|shape| {
        let rider = Body::dynamic().position(PLACE).mass(1.0).shape(shape.notify(FORCES));
        worlds().map(|world| (world, rider.clone()))
    })
}

fn going_round(rider: Body) -> Body {
    rider.linear_velocity((Vec3::y() * SPIN).cross(&PLACE)).angular_velocity(Vec3::y() * SPIN)
}

fn robot_corner() -> Articulation {
    let table = Link::new("table", corner(Body::dynamic().mass(100.0)));
    Articulation::new().link(table.joint(LinkJoint::hinge("axle", [0.0, 1.0, 0.0])))
}

#[test]
fn a_plank_on_spinning_rollers_is_pushed_straight_up() -> Outcome {
    for mut world in worlds() {
        for at in 0..20 {
            let roller = Body::kinematic().position([0.2 * at as Real, -0.05, 0.0]).angular_velocity([0.0, 0.0, -20.0]);
            world.add_body(roller.shape(Shape::cylinder(0.05, 0.5).z_up()))?;
        }
        let plank = Body::dynamic().position([0.5, 0.02, 0.0]).mass(1.0);
        let id = world.add_body(plank.shape(Shape::cuboid([0.45, 0.02, 0.2]).notify(FORCES)))?;
        assert_balances(&mut world, id)?;
        assert_near(world.body(id)?.contact_force(), [0.0, G, 0.0], 0.01 * G);
    }
    Ok(())
}

#[test]
fn a_rider_balances_in_a_corner_that_is_kinematic_or_on_an_axle() -> Outcome {
    for kind in [BodyKind::Kinematic, BodyKind::Dynamic] {
        for (mut world, rider) in riders() {
            let post = world.add_body(Body::fixed())?;
            let table = world.add_body(corner(Body::new(kind).mass(100.0).angular_velocity(Vec3::y() * SPIN)))?;
            if kind == BodyKind::Dynamic {
                let axle = Joint::revolute(post, table).anchor([0.0; 3]).axis([0.0, 1.0, 0.0]);
                world.add_joint(axle.motor(Motor::velocity(SPIN, 1e9)))?;
            }
            let id = world.add_body(going_round(rider))?;
            assert_balances(&mut world, id)?;
        }
    }
    Ok(())
}

#[test]
fn a_rider_balances_in_a_corner_that_is_a_link() -> Outcome {
    for (mut world, rider) in riders() {
        let robot = world.add_articulation(robot_corner())?;
        world.articulation_mut(robot)?.set_velocities(&[SPIN.into()])?;
        let id = world.add_body(going_round(rider))?;
        assert_balances(&mut world, id)?;
    }
    Ok(())
}

/// The rider slides freely along three axes. It hangs from a mount of no weight, since a link does not collide with its parent.
#[test]
fn a_link_balances_in_a_corner_of_its_own_robot() -> Outcome {
    for (mut world, rider) in riders() {
        let mount = Body::dynamic().mass_properties(MassProperties::new(1e-4, [0.0; 3], Mat3::identity() * 1e-6));
        let mount = Link::new("mount", mount).parent("table").joint(LinkJoint::slide("y", [0.0, 1.0, 0.0]));
        let rider = Link::new("rider", rider).parent("mount");
        let rider = rider.joint(LinkJoint::slide("x", [1.0, 0.0, 0.0])).joint(LinkJoint::slide("z", [0.0, 0.0, 1.0]));
        let robot = world.add_articulation(robot_corner().link(mount).link(rider))?;
        world.articulation_mut(robot)?.set_velocities(&[SPIN.into(), 0.0, 0.0, 0.0])?;
        let id = world.articulation(robot)?.link("rider")?;
        assert_balances(&mut world, id)?;
        // A robot with a force on a link, however small, has another solver.
        world.body_mut(id)?.add_force([1e-20, 0.0, 0.0])?;
        assert_step_balances(&mut world, id)?;
    }
    Ok(())
}

/// No step visits a static or a resting kinematic body, so these edits are all that tell how it is turned.
#[test]
fn a_crate_balances_on_a_roller_that_has_been_stopped_or_turned_by_hand() -> Outcome {
    let edits: [fn(&mut World, BodyId) -> Outcome; 4] = [
        |world, id| world.body_mut(id)?.set_angular_velocity([0.0; 3]),
        |world, id| world.body_mut(id)?.set_kind(BodyKind::Static),
        |world, id| {
            world.body_mut(id)?.set_kind(BodyKind::Static)?;
            world.body_mut(id)?.set_rotation(rotation_about(Vec3::z()))
        },
        |world, id| {
            world.body_mut(id)?.set_kind(BodyKind::Dynamic)?;
            let frame = rotation_about(Vec3::x()).to_rotation_matrix();
            let inertia = frame * Mat3::from_diagonal(&Vec3::new(2.0, 3.0, 4.0)) * frame.transpose();
            world.body_mut(id)?.set_mass_properties(MassProperties::new(5.0, [0.0; 3], inertia))?;
            world.body_mut(id)?.set_kind(BodyKind::Static)
        },
    ];
    for edit in edits {
        let [_, _, mut world] = worlds();
        let roller = Body::kinematic().position([0.0, -0.5, 0.0]).angular_velocity([0.0, 0.0, 20.0]);
        let roller = world.add_body(roller.shape(Shape::cylinder(0.5, 0.5).z_up()))?;
        let id =
            world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).mass(1.0).shape(crate_shape().notify(FORCES)))?;
        run(&mut world, 5);
        edit(&mut world, roller)?;
        (0..3).try_for_each(|_| assert_step_balances(&mut world, id))?;
    }
    Ok(())
}

/// The bounce is left to the sweep, and by its time the roller has turned by up to two thirds of a radian.
#[test]
fn a_ball_balances_in_the_step_in_which_it_bounces_off_a_spinning_roller() -> Outcome {
    for gap in [0.01, 0.03, 0.045] {
        for mut world in worlds() {
            let bouncy = world.material(world.default_material())?.restitution(0.8);
            world.set_material(world.default_material(), bouncy)?;
            let roller = Body::kinematic().position([0.0, -0.5, 0.0]).angular_velocity([0.0, 0.0, 40.0]);
            world.add_body(roller.shape(Shape::cylinder(0.5, 0.5).z_up()))?;
            let ball = Body::dynamic().position([0.0, 0.1 + gap, 0.0]).linear_velocity([0.0, -3.0, 0.0]).mass(1.0);
            let id = world.add_body(ball.shape(Shape::sphere(0.1).notify(FORCES)))?;
            assert_step_balances(&mut world, id)?;
            assert!(world.body(id)?.linear_velocity().y > 2.0);
        }
    }
    Ok(())
}

#[test]
fn a_spinning_roller_that_is_put_to_sleep_goes_on_bearing_its_load_straight_up() -> Outcome {
    let mut world = World::new();
    world.set_material(world.default_material(), Material::new().friction(0.0))?;
    let roller =
        Body::dynamic().position([0.0, -0.5, 0.0]).angular_velocity([0.0, 0.0, 6.0]).locked_axes(LockedAxes::LINEAR);
    world.add_body(roller.shape(Shape::cylinder(0.5, 0.5).z_up()))?;
    let id = world.add_body(crate_at([0.0, 0.1, 0.0]))?;
    run(&mut world, 30);
    world.body_mut(id)?.sleep()?;
    run(&mut world, 2);
    assert!(world.body(id)?.is_sleeping());
    assert_near(world.body(id)?.contact_force(), [0.0, G, 0.0], 0.01 * G);
    Ok(())
}

/// A swept impact between shapes that had no points is in the reports alone, so steps with impacts are passed over.
#[test]
fn the_polled_force_on_each_body_of_a_tumbling_pile_is_what_its_reports_give() -> Outcome {
    for (count, mut world) in [8, 100].into_iter().flat_map(|count| worlds().map(|world| (count, world))) {
        world.add_body(floor())?;
        let (ids, mut compared) = (add_pile(&mut world, count, [0.0; 3]), 0);
        for _ in 0..150 {
            if run(&mut world, 1).ccd.impacts == 0 {
                for &id in &ids {
                    let (body, impulse) = (world.body(id)?, reported_impulse(&world, id));
                    let loads = body.contacts().map(|contact| contact.force().norm() * DT).sum::<Real>();
                    assert_near(body.contact_force() * DT, impulse.into(), 1e-4 * loads);
                    compared += usize::from(loads > 0.0);
                }
            }
        }
        assert!(compared > 100, "{compared}");
    }
    Ok(())
}
