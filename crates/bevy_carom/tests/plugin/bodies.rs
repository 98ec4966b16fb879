//! Bodies, their transforms and their settings.

use std::time::Duration;

use bevy_ecs::entity_disabling::Disabled;
use bevy_time::TimeUpdateStrategy;

use crate::support::*;

#[test]
fn a_body_falls_lands_and_is_then_no_longer_written() {
    let mut game = Game::with_floor();
    let body = game.spawn(cube(at(0.0, 10.0, 0.0)));
    game.run(64);
    assert_near(game.get::<LinearVelocity>(body).0, [0.0, -G, 0.0], 1e-3);
    assert_near(game.place(body), [0.0, 10.0 - 0.5 * G, 0.0], 0.03);
    let news = game.collect::<SleepChanged>(128);
    assert!(matches!(news[..], [SleepChanged { is_asleep: true, .. }]), "{news:?}");
    assert_near(game.place(body), [0.0, 0.5, 0.0], 1e-3);
    let written = |game: &mut Game| game.entity(body).get_ref::<Transform>().unwrap().last_changed();
    let before = written(&mut game);
    game.run(5);
    assert_eq!(written(&mut game), before);
}

#[test]
fn motion_is_even_at_any_frame_rate_and_fixed_systems_see_true_poses() {
    for (rate, statics) in [(30.0, 0), (64.0, 9), (144.0, 0), (144.0, 9)] {
        let mut game = Game::with(CaromPlugin::default());
        (0..statics).for_each(|_| _ = game.spawn(RigidBody::Static));
        game.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(1.0 / rate)));
        let body = game.spawn((cube(at(0.0, 0.0, 0.0)), GravityScale(0.0), LinearVelocity(Vec3::X * 3.0)));
        game.0.add_systems(FixedUpdate, move |physics: Res<Physics>, transforms: Query<&Transform>| {
            if let Ok(own) = physics.body(body) {
                assert_eq!(transforms.get(body).unwrap().translation, Vec3::from(own.position()));
            }
        });
        game.run(6);
        for frame in 0..40 {
            let before = game.place(body);
            // Turning it in every frame, as a mouse does, must not hold it back.
            game.edit::<Transform>(body).rotation = Quat::from_rotation_y(0.01 * frame as f32);
            game.run(1);
            assert_near(game.place(body) - before, [3.0 / rate, 0.0, 0.0], 1e-4);
        }
    }
}

#[test]
fn a_written_transform_teleports_and_a_written_velocity_acts() {
    let mut game = Game::with(CaromPlugin::default());
    let body = game.spawn((cube(at(0.0, 0.0, 0.0)), GravityScale(0.0), LinearVelocity(Vec3::X)));
    game.run(64);
    game.edit::<Transform>(body).translation.y = 7.0;
    game.edit::<AngularVelocity>(body).0 = Vec3::Y;
    game.world().resource_mut::<Physics>().body_mut(body).unwrap().apply_impulse(Vec3::Z).unwrap();
    game.run(1);
    assert_near(game.place(body), [1.0, 7.0, 0.0], 1e-5);
    assert_near(game.get::<LinearVelocity>(body).0, [1.0, 0.0, 1.0], 1e-6);
    assert_near(game.physics().body(body).unwrap().angular_velocity().into(), [0.0, 1.0, 0.0], 1e-6);
}

#[test]
fn each_setting_acts_when_it_is_added_and_stops_when_it_is_removed() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Density(2.0)));
    type Settings = (Mass, Damping, GravityScale, Locked, MaxSpeed, ForceThreshold, Ccd, NeverSleep, PhysicsDisabled);
    let read = |game: &Game| {
        let own = game.physics().body(body).unwrap();
        let numbers = [
            own.mass(),
            Some(own.linear_damping()),
            Some(own.gravity_scale()),
            own.max_speeds()[1],
            own.force_threshold(),
        ];
        (numbers, own.locked_axes(), [own.has_ccd(), own.may_sleep(), own.is_enabled()])
    };
    game.run(1);
    let plain = read(&game);
    let (damping, locked) = (Damping { linear: 0.5, angular: 0.0 }, Locked(LockedAxes::LINEAR_X));
    let most = MaxSpeed { linear: None, angular: Some(4.0) };
    game.entity(body).insert((
        Mass(7.0),
        damping,
        GravityScale(3.0),
        locked,
        most,
        ForceThreshold(5.0),
        Ccd,
        NeverSleep,
        PhysicsDisabled,
    ));
    game.run(1);
    assert_eq!(read(&game), ([7.0, 0.5, 3.0, 4.0, 5.0].map(Some), locked.0, [true, false, false]));
    game.entity(body).remove::<Settings>();
    game.run(1);
    assert_eq!((read(&game), plain.0[0]), (plain, Some(2.0)));
}

#[test]
fn a_body_changes_its_kind_is_pooled_and_is_despawned() {
    let mut game = Game::new();
    let body = game.spawn((cube(at(0.0, 0.0, 0.0)), StartAsleep));
    let fall = |game: &mut Game| {
        let start = game.place(body).y;
        game.run(8);
        game.place(body).y < start
    };
    assert!(!fall(&mut game));
    for (kind, falls) in [(RigidBody::Static, false), (RigidBody::Dynamic, true)] {
        game.entity(body).insert(kind);
        assert_eq!(fall(&mut game), falls);
    }
    game.entity(body).insert(Disabled);
    assert!(!fall(&mut game) && game.below(0.0, 0.0).is_none());
    game.entity(body).remove::<Disabled>();
    assert!(fall(&mut game));
    game.entity(body).despawn();
    game.run(1);
    assert_eq!(game.physics().world().body_count(), 0);
}

#[test]
fn an_animated_platform_carries_its_load() {
    let mut game = Game::new();
    let platform = game.spawn((RigidBody::Animated, Collider::cuboid(4.0, 1.0, 4.0)));
    let load = game.spawn(cube(at(0.0, 1.0, 0.0)));
    for frame in 0..128 {
        game.edit::<Transform>(platform).translation.x = 0.5 * (frame * frame) as f32 * DT * DT;
        game.run(1);
    }
    assert_near(game.place(load) - game.place(platform), [0.0, 1.0, 0.0], 0.01);
    assert_close(game.get::<LinearVelocity>(platform).0.x, 2.0, 0.03);
}

#[test]
fn a_body_under_a_parent_has_its_pose_in_that_frame() {
    let mut game = Game::with_floor();
    let level = game.spawn(
        at(10.0, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2))
            .with_scale(Vec3::splat(2.0)),
    );
    let [body, wall] = [(RigidBody::Dynamic, 0.0), (RigidBody::Static, 3.0)]
        .map(|(kind, z)| game.spawn((kind, Collider::sphere(0.5), at(2.0, 0.0, z), ChildOf(level))));
    game.run(128);
    assert_near(game.place(body), [0.5, 0.0, 0.0], 1e-3);
    game.edit::<Transform>(level).translation.x = 20.0;
    game.run(1);
    assert_eq!([0.0, 6.0].map(|z| game.below(20.0, z).unwrap().body), [body, wall]);
}

#[test]
fn a_body_under_a_moving_body_stays_where_it_is() {
    let mut game = Game::with_floor();
    let parent =
        game.spawn((cube(at(0.0, 5.0, 0.0)), GravityScale(0.0), LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y)));
    let child = game.spawn((cube(at(0.0, -4.5, 0.0)), ChildOf(parent)));
    game.run(128);
    assert!(game.physics().body(child).unwrap().is_sleeping());
    assert_near(game.get::<Transform>(parent) * game.place(child), [0.0, 0.5, 0.0], 1e-3);
}

#[test]
fn a_bad_value_is_refused_by_name_and_the_rest_goes_on() {
    let mut game = Game::new();
    let bad = [
        game.spawn(cube(at(f32::NAN, 0.0, 0.0))),
        game.spawn((RigidBody::Dynamic, Collider::sphere(-1.0))),
        game.spawn((cube(at(5.0, 0.0, 0.0)), Friction(-1.0))),
        game.spawn((cube(at(9.0, 0.0, 0.0)), LinearVelocity(Vec3::NAN))),
    ];
    let refusals = game.collect::<Refusal>(1);
    assert!(bad.iter().all(|&entity| refusals.iter().any(|own| own.entity == entity)), "{refusals:?}");
    assert!(refusals.iter().any(|own| own.error.to_string().contains("radius")));
    assert!(game.below(5.0, 0.0).is_some());
    game.entity(bad[3]).remove::<LinearVelocity>();
    *game.edit::<Transform>(bad[0]) = at(20.0, 0.0, 0.0);
    game.entity(bad[1]).insert(Collider::sphere(1.0));
    game.entity(bad[2]).insert(Friction(1.0));
    game.run(2);
    assert_eq!([20.0, 0.0, 5.0, 9.0].map(|x| game.below(x, 0.0).map(|hit| hit.body)), bad.map(Some));
    assert!(game.place(bad[3]).is_finite() && game.get::<LinearVelocity>(bad[3]).0.is_finite());
}
