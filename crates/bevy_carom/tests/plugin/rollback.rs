//! Snapshots.

use bevy_ecs::entity_disabling::Disabled;

use crate::drivers::{car, hero};
use crate::support::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Health(u32);

struct Cast {
    crates: [Entity; 3],
    wall: Entity,
    plank: Entity,
    hero: Entity,
    car: Entity,
    weld: Entity,
    prop: Entity,
    camera: Entity,
    fan: Entity,
}

fn stage() -> (Game, Cast) {
    let mut game = Game::with(CaromPlugin::default());
    game.0.roll_back::<Health>();
    game.spawn(Collider::half_space(Vec3::Y));
    let crates = [0.5, 1.5, 3.0].map(|y| game.spawn((cube(at(0.1 * y, y, 0.0)), Health(3))));
    let cast = Cast {
        crates,
        wall: game.spawn((Collider::cuboid(1.0, 4.0, 4.0), at(3.0, 2.0, 0.0))),
        plank: game.spawn((Collider::cuboid(2.0, 0.1, 0.5), ChildOf(crates[2]))),
        hero: game.spawn(hero(at(-2.0, 1.0, 0.0))),
        car: game.spawn(car(at(-8.0, 0.6, 0.0))),
        prop: game.spawn(at(9.0, 3.0, 0.0)),
        camera: game.spawn(at(0.0, 2.0, 5.0)),
        fan: game.spawn((Collider::cuboid(2.0, 0.1, 0.2), at(-5.0, 5.0, 5.0))),
        weld: game.spawn(Joint::fixed(crates[0], crates[1])),
    };
    let fan = cast.fan;
    game.0.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>, time: Res<bevy_time::Time>| {
        all.get_mut(fan).unwrap().rotate_y(7.0 * time.delta_secs());
    });
    game.run(4);
    (game, cast)
}

/// One frame of a game that does a little of everything. Returns all that can be seen of it.
fn play(game: &mut Game, cast: &Cast, frame: usize) -> (u64, Vec<String>) {
    let mut commands = game.world().commands();
    match frame {
        1 => {
            _ = commands.spawn((
                cube(at(0.0, 0.5, 4.0)),
                LinearVelocity(Vec3::Z * -9.0),
                children![Collider::sphere(0.6)],
            ))
        }
        2 => _ = commands.entity(cast.prop).insert((RigidBody::Dynamic, Collider::sphere(0.3))),
        5 => _ = commands.spawn(cube(at(20.0, 3.0, 0.0))).add_child(cast.camera),
        7 => _ = commands.entity(cast.hero).remove::<Character>().insert(RigidBody::Dynamic),
        3 => _ = commands.entity(cast.hero).insert(CharacterInput { velocity: Vec3::X * 3.0, jump: Some(2.0) }),
        4 => _ = commands.entity(cast.car).insert(VehicleControls { throttle: 1.0, ..VehicleControls::default() }),
        6 => _ = commands.entity(cast.crates[0]).insert((Friction(0.1), Health(1))).remove::<Mass>(),
        8 => _ = commands.entity(cast.wall).insert(at(1.5, 2.0, 0.0)),
        10 => _ = commands.entity(cast.plank).insert((at(0.0, 0.6, 0.0), ChildOf(cast.crates[1]))),
        12 => _ = commands.entity(cast.weld).entry::<Joint>().and_modify(|mut joint| joint.break_force = Some(1.0)),
        14 => _ = commands.entity(cast.crates[2]).insert(at(0.0, 6.0, 0.0).with_scale(Vec3::splat(2.0))),
        15 => commands.entity(cast.plank).retire(),
        16 => _ = commands.entity(cast.crates[1]).insert(Mass(3.0)),
        17 => commands.entity(cast.crates[1]).retire(),
        18 => _ = commands.entity(cast.crates[2]).insert(Disabled),
        _ => {}
    }
    game.world().flush();
    run_fixed_step(game.world());
    let mut all =
        game.world().query::<(&Transform, Option<&LinearVelocity>, Option<&Health>, Has<Friction>, Has<Mass>)>();
    let mut seen = Vec::from_iter(all.iter(game.0.world()).map(|own| format!("{own:?}")));
    seen.sort();
    (game.physics().world().state_hash(), seen)
}

#[test]
fn a_game_plays_out_the_same_after_a_rollback_to_any_frame() {
    let (mut game, cast) = stage();
    let record = |frame| (PhysicsSnapshot::new(game.world()).unwrap(), play(&mut game, &cast, frame));
    let (snapshots, expected): (Vec<_>, Vec<_>) = (0..24).map(record).unzip();
    for (start, snapshot) in snapshots.iter().enumerate().rev().step_by(2).chain([(0, &snapshots[0]); 2]) {
        snapshot.restore(game.world()).unwrap();
        for (frame, expected) in expected.iter().enumerate().skip(start) {
            assert_eq!(&play(&mut game, &cast, frame), expected, "frame {frame}, from {start}");
        }
    }
    assert!(matches!(snapshots[20].restore(game.world()), Err(PhysicsError::Abandoned)));
    game.run(1);
}

#[test]
fn a_retired_entity_is_despawned_once_no_snapshot_has_it() {
    let (mut game, cast) = stage();
    let mut snapshot = PhysicsSnapshot::new(game.world()).unwrap();
    game.world().commands().entity(cast.crates[2]).retire();
    game.world().flush();
    game.run(2);
    assert!(game.world().get_entity(cast.plank).is_ok() && game.physics().body(cast.crates[2]).is_err());
    snapshot.retake(game.world()).unwrap();
    game.run(1);
    assert!(game.world().get_entity(cast.plank).is_err());
    snapshot.restore(game.world()).unwrap();
}

#[test]
fn a_despawned_body_is_named_and_nothing_is_restored() {
    let (mut game, cast) = stage();
    let snapshot = PhysicsSnapshot::new(game.world()).unwrap();
    game.entity(cast.car).despawn();
    game.run(2);
    let hash = game.physics().world().state_hash();
    assert!(matches!(snapshot.restore(game.world()), Err(PhysicsError::Despawned(lost)) if lost == cast.car));
    assert!(matches!(snapshot.restore(Game::new().world()), Err(PhysicsError::Abandoned)));
    assert_eq!(game.physics().world().state_hash(), hash);
}
