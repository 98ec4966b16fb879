//! Messages and observers.

use crate::support::*;

#[test]
fn a_landing_is_reported_with_its_impulse_and_a_despawn_ends_the_touch() {
    let mut game = Game::weightless();
    let floor = game.spawn((Collider::half_space(Vec3::Y), ReportContacts::default()));
    let body = game.spawn((
        RigidBody::Dynamic,
        Mass(2.0),
        ReportContacts::default(),
        at(3.0, 1.0, 0.0),
        LinearVelocity(Vec3::NEG_Y),
    ));
    let foot = game.spawn((Collider::sphere(0.5), ChildOf(body)));
    game.entity(body).observe(|contact: On<Contact>, mut commands: Commands| commands.entity(contact.body).despawn());
    let contacts = game.collect::<Contact>(40);
    let of_body = Vec::from_iter(contacts.iter().filter(|own| own.body == body));
    let [landing] = of_body[..] else { panic!("{contacts:?}") };
    assert!(landing.has_started() && (landing.collider, landing.other_body) == (foot, floor));
    assert_near(landing.impulse, [0.0, 2.0, 0.0], 0.01);
    assert_near(landing.point.unwrap(), [3.0, 0.0, 0.0], 0.02);
    assert_near(landing.normal.unwrap(), [0.0, 1.0, 0.0], 1e-6);
    let of_floor =
        contacts.iter().filter(|own| own.body == floor).map(|own| (own.other_collider, own.has_ended(), own.impulse));
    assert_eq!(Vec::from_iter(of_floor), [(foot, false, -landing.impulse), (foot, true, Vec3::ZERO)]);
}

#[test]
fn each_ricochet_of_a_step_has_its_time_and_its_impulse() {
    let mut game = Game::weightless();
    let walls = [1.0, -1.0]
        .map(|side| game.spawn((Collider::half_space(Vec3::X * -side), at(0.55 * side, 0.0, 0.0), Restitution(1.0))));
    let pellet =
        (RigidBody::Dynamic, Collider::sphere(0.05), Mass(0.01), Restitution(1.0), Ccd, ReportContacts::default());
    game.spawn((pellet, LinearVelocity(Vec3::X * 200.0)));
    let ricochets = game.collect::<Ricochet>(1);
    assert_eq!(Vec::from_iter(ricochets.iter().map(|own| own.contact.other_body)), [walls[0], walls[1], walls[0]]);
    for (own, (path, side)) in ricochets.iter().zip([(0.5, 1.0), (1.5, -1.0), (2.5, 1.0)]) {
        assert_close(own.time, path / 200.0, 1e-4);
        assert_near(own.contact.impulse, [-4.0 * side, 0.0, 0.0], 0.01);
        assert_near(own.velocity, [-200.0 * side, 0.0, 0.0], 0.1);
    }
}

#[test]
fn a_sensor_tells_what_enters_and_leaves_it() {
    let mut game = Game::new();
    let sensor = game.spawn((Collider::cuboid(3.0, 1.0, 3.0), Sensor));
    let body = game.spawn(cube(at(0.0, 2.0, 0.0)));
    let crossings = game.collect::<SensorCrossed>(64).into_iter().map(|own| (own.sensor, own.body, own.has_entered));
    assert_eq!(Vec::from_iter(crossings), [(sensor, body, true), (sensor, body, false)]);
}
