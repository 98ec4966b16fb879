//! Characters and vehicles.

use crate::support::*;

pub(crate) fn hero(transform: Transform) -> impl Bundle {
    (Character::default(), Collider::capsule(0.3, 1.2), transform)
}

pub(crate) fn car(transform: Transform) -> impl Bundle {
    let wheel = |[x, z]: [f32; 2]| Wheel::new(Vec3::new(x, 0.0, z), 0.4).drive(300.0).rolling_resistance(0.0);
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]].map(wheel);
    (Vehicle::new(wheels), Collider::cuboid(1.6, 0.5, 4.0), Mass(1000.0), transform)
}

#[test]
fn a_character_walks_and_jumps_only_from_the_ground() {
    let mut game = Game::with_floor();
    let hero = game.spawn(hero(at(0.0, 1.5, 0.0)));
    game.run(40);
    assert!(game.get::<CharacterState>(hero).ground.is_some());
    let heights = (0..48).map(|_| {
        *game.edit(hero) = CharacterInput { velocity: Vec3::X * 2.0, jump: Some(4.0) };
        game.run(1);
        game.place(hero).y - 0.91
    });
    assert_close(heights.max_by(f32::total_cmp).unwrap(), 16.0 / (2.0 * G), 0.04);
    assert_close(game.place(hero).x, 1.5, 1e-3);
}

#[test]
fn a_car_drives_forward_and_its_wheels_are_shown_on_the_road() {
    let mut game = Game::with_floor();
    let car = game.spawn(car(at(0.0, 0.59, 0.0)));
    let wheel = game.spawn((WheelVisual(1), ChildOf(car)));
    game.edit::<VehicleControls>(car).throttle = 1.0;
    game.run(128);
    // The rims add 4% to the mass.
    assert_near(game.get::<LinearVelocity>(car).0, [0.0, 0.0, -2.0 * 1200.0 / 0.4 / 1040.0], 0.1);
    assert_near(game.get::<Transform>(car) * game.place(wheel) - game.place(car).with_y(0.0), [0.8, 0.4, -1.3], 0.01);
}
