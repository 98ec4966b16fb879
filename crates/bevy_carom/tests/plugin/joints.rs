//! Joints.

use crate::support::*;

#[test]
fn a_hinge_waits_for_its_bodies_and_follows_its_motor() {
    let mut game = Game::new();
    let (post, door) = (game.spawn(at(5.0, 0.0, 0.0)), game.spawn(cube(at(6.0, 0.0, 0.0))));
    game.entity(door).insert(GravityScale(0.0));
    let hinge =
        game.spawn(Joint::revolute(post, door).anchor(Vec3::ZERO).axis(Vec3::Y).motor(Motor::position(1.0, 100.0)));
    game.run(2);
    assert!(game.physics().joint(hinge).is_err());
    game.entity(post).insert(RigidBody::Static);
    game.entity(door).remove::<GravityScale>();
    for target in [1.0, -0.5] {
        game.edit::<Joint>(hinge).motor = Some(Motor::position(target, 100.0));
        game.run(128);
        assert_near(game.place(door), (Vec3::X * 5.0 + Quat::from_rotation_y(target) * Vec3::X).into(), 0.01);
    }
    // A body that is made anew gets its joint back.
    game.entity(post).remove::<RigidBody>();
    game.run(1);
    game.entity(post).insert(RigidBody::Static);
    game.run(1);
    assert!(game.physics().joint(hinge).is_ok());
    game.entity(hinge).despawn();
    game.run(64);
    assert!(game.place(door).y < -4.0);
}

#[test]
fn a_rope_holds_its_length_until_it_breaks() {
    let mut game = Game::new();
    let (hook, load) = (game.spawn(RigidBody::Static), game.spawn(cube(at(0.0, -2.5, 0.0))));
    game.entity(load)
        .insert(Joint::distance(hook, load).anchors(Vec3::ZERO, Vec3::Y * 0.5).limits(0.0, 2.0).break_force(3.0 * G));
    game.run(32);
    assert_near(game.place(load), [0.0, -2.5, 0.0], 1e-3);
    game.entity(load).insert(Mass(4.0));
    let broken = game.collect::<JointBroke>(32);
    assert!(matches!(broken[..], [own] if own.joint == load && own.bodies == [hook, load]), "{broken:?}");
    assert!(!game.entity(load).contains::<Joint>() && game.place(load).y < -3.0);
}
