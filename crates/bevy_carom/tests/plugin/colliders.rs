//! Colliders, meshes and queries.

use bevy_ecs::system::RunSystemOnce;

use crate::support::*;

#[test]
fn children_are_the_shapes_of_their_body_and_follow_their_edits() {
    let mut game = Game::weightless();
    let body = game.spawn((RigidBody::Dynamic, Density(1.0), Transform::from_scale(Vec3::new(2.0, 1.0, 1.0))));
    let arm = game.spawn((at(1.0, 0.0, 0.0), ChildOf(body)));
    let turned = at(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let hand = game.spawn((Collider::cuboid(3.0, 1.0, 1.0), turned, ChildOf(arm)));
    game.run(1);
    let own = game.physics().body(body).unwrap();
    assert_close(own.mass().unwrap(), 6.0, 1e-4);
    assert_near(own.centre_of_mass().into(), [4.0, 0.0, 0.0], 1e-5);
    let hit = game.below(4.9, 0.0).unwrap();
    assert_eq!((hit.body, hit.collider), (body, hand));
    assert_near(hit.point, [4.9, 1.5, 0.0], 1e-4);

    game.edit::<Transform>(arm).translation.z = 5.0;
    game.run(1);
    assert!(game.below(4.0, 0.0).is_none() && game.below(4.0, 5.0).is_some());
    let other = game.spawn(RigidBody::Static);
    game.entity(arm).insert(ChildOf(other));
    game.run(1);
    assert_eq!(game.below(2.0, 5.0).unwrap().body, other);
    game.entity(other).remove::<RigidBody>();
    game.run(1);
    assert_eq!(game.below(2.0, 5.0).unwrap().body, hand);
    game.entity(hand).remove::<Collider>();
    game.run(1);
    assert!(game.below(2.0, 5.0).is_none() && game.physics().world().body_count() == 1);
}

#[test]
fn a_ball_takes_any_scale() {
    let mut game = Game::new();
    let ball = game.spawn(Collider::sphere(1.0));
    for (scale, within) in [(Vec3::splat(3.0), 1e-4), (Vec3::new(1.0, 2.0, -1.0), 0.05)] {
        game.edit::<Transform>(ball).scale = scale;
        game.run(1);
        assert_close(game.below(0.0, 0.0).unwrap().point.y, scale.y, within);
    }
}

#[test]
fn friction_restitution_and_layers_act() {
    let mut game = Game::new();
    game.spawn((
        Collider::half_space(Vec3::Y),
        Friction(0.2),
        Restitution(0.5),
        CollisionLayers { membership: 1, mask: !0 },
    ));
    let slider = game.spawn((cube(at(0.0, 0.5, 0.0)), Friction(0.2), LinearVelocity(Vec3::X * 5.0)));
    let ball = (
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        Restitution(0.5),
        GravityScale(0.0),
        LinearVelocity(Vec3::Y * -4.0),
    );
    let bouncer = game.spawn((ball.clone(), at(0.0, 1.0, 5.0)));
    let ghost = game.spawn((ball, at(0.0, 1.0, 9.0), CollisionLayers { membership: !0, mask: !1 }));
    game.run(64);
    let velocities = [slider, bouncer, ghost].map(|own| game.get::<LinearVelocity>(own).0);
    assert_near(Vec3::new(velocities[0].x, velocities[1].y, velocities[2].y), [5.0 - 0.2 * G, 2.0, -4.0], 0.02);
}

#[test]
fn a_friction_that_always_changes_needs_few_materials() {
    let mut game = Game::new();
    let [steady, changing] = [0.25, 0.5].map(|friction| game.spawn((Collider::sphere(1.0), Friction(friction))));
    for frame in 0..700 {
        game.edit::<Friction>(changing).0 = frame as f32;
        game.run(1);
    }
    let world = game.physics().world();
    let friction =
        |entity| world.material(game.physics().shape(entity).unwrap().material()).unwrap().get_static_friction();
    assert!(world.materials().len() < 300 && [steady, changing].map(friction) == [0.25, 699.0]);
}

#[test]
fn queries_answer_with_entities() {
    let mut game = Game::new();
    let [near, far] = [(2.0, 1), (5.0, 2)].map(|(x, membership)| {
        game.spawn((Collider::sphere(1.0), at(x, 0.0, 0.0), CollisionLayers { membership, mask: !0 }))
    });
    let sensor = game.spawn((Collider::sphere(1.0), at(8.0, 0.0, 0.0), Sensor));
    game.run(1);
    let ask = move |spatial: SpatialQuery| {
        let (ray, ball) = (|| spatial.ray(Vec3::ZERO, Dir3::X), Collider::sphere(0.5));
        let found = |search: Search| Vec::from_iter(search.all().unwrap().iter().map(|hit| hit.body));
        assert_eq!(found(ray().with_sensors()), [near, far, sensor]);
        assert_eq!([found(ray().excluding(near)), found(ray().layers(2))], [[far]; 2]);
        assert_eq!([found(ray().within(3.0)), found(spatial.overlap(&ball, Vec3::X))], [[near]; 2]);
        assert_close(spatial.cast(&ball, Vec3::ZERO, Dir3::X).nearest().unwrap().unwrap().distance, 0.5, 1e-3);
        assert_near(spatial.point(Vec3::new(5.0, 3.0, 0.0)).nearest().unwrap().unwrap().point, [5.0, 1.0, 0.0], 1e-4);
        assert!(spatial.ray(Vec3::ZERO, Vec3::ZERO).any().is_err());
    };
    game.world().run_system_once(ask).unwrap();
}

#[cfg(feature = "mesh")]
#[test]
fn a_scenes_meshes_become_colliders_when_they_load_and_follow_their_changes() {
    use bevy_asset::{AssetApp, AssetPlugin, Assets};
    use bevy_mesh::{Mesh, Mesh3d};

    let mut game = Game::new();
    game.0.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    let handle = game.world().resource::<Assets<Mesh>>().reserve_handle();
    let scene = game.spawn((RigidBody::Static, MeshCollider::Triangles));
    let ground = game.spawn((Mesh3d(handle.clone()), Transform::from_scale(Vec3::new(8.0, 1.0, 8.0)), ChildOf(scene)));
    game.run(2);
    assert!(game.below(3.0, 0.0).is_none());
    for height in [1.0, 2.0] {
        game.world().resource_mut::<Assets<Mesh>>().insert(&handle, Cuboid::new(1.0, height, 1.0).into()).unwrap();
        game.run(2);
        let hit = game.below(3.0, 0.0).unwrap();
        assert_eq!((hit.body, hit.collider, hit.point.y), (scene, ground, 0.5 * height));
    }
    let crates = [(MeshCollider::Hull, 0.0), (MeshCollider::Triangles, 2.0)]
        .map(|(kind, x)| game.spawn((RigidBody::Dynamic, Mesh3d(handle.clone()), kind, at(x, 2.5, 0.0))));
    game.run(64);
    for body in crates {
        assert_close(game.place(body).y, 2.0, 1e-3);
        assert_close(game.physics().body(body).unwrap().mass().unwrap(), 2000.0, 0.1);
    }

    let late = game.spawn((Mesh3d(handle.clone()), MeshCollider::Hull, at(30.0, 0.0, 0.0)));
    let snapshot = PhysicsSnapshot::new(game.world()).unwrap();
    game.run(1);
    snapshot.restore(game.world()).unwrap();
    game.entity(scene).remove::<MeshCollider>();
    game.run(1);
    assert!(game.below(30.0, 0.0).is_some_and(|hit| hit.body == late) && game.below(-3.0, 0.0).is_none());
}

#[test]
fn a_turned_collider_is_stretched_and_mirrored_as_bevy_draws_it() {
    let turns = [(Vec3::new(10.0, 1.0, 2.0), std::f32::consts::FRAC_PI_2), (Vec3::new(-2.0, 2.0, 2.0), 0.5)];
    for ((scale, angle), has_body) in turns.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        let (mut game, outer, inner) =
            (Game::new(), Transform::from_scale(scale), at(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(angle)));
        let parent = game.spawn((outer, children![(Collider::cuboid(4.0, 1.0, 1.0), inner)]));
        if has_body {
            game.entity(parent).insert(RigidBody::Static);
        }
        game.run(1);
        for ([x, z], is_inside) in [([1.9, 0.45], true), ([2.1, 0.0], false), ([0.0, 0.55], false)] {
            let drawn = outer * (inner * Vec3::new(x, 0.0, z));
            assert_eq!(game.below(drawn.x, drawn.z).is_some(), is_inside, "{scale} at {x}, {z}");
        }
    }
}
