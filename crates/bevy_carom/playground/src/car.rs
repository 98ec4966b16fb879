//! The car, and getting in and out of it.

use bevy::color::palettes::tailwind;
use bevy::prelude::*;
use bevy_carom::prelude::*;

use crate::level::Paint;
use crate::player::{InControl, stick};

const WHEEL_RADIUS: f32 = 0.4;
/// How near the character must be to get in, in metres.
const REACH: f32 = 6.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (change_seats, drive, hide_driver).chain());
}

fn spawn(mut commands: Commands, mut paint: Paint) {
    let wheels = [[-0.95, -1.3], [0.95, -1.3], [-0.95, 1.3], [0.95, 1.3]].map(|[x, z]| {
        let wheel = Wheel::new(Vec3::new(x, -0.1, z), WHEEL_RADIUS).width(0.3).drive(500.0);
        if z < 0.0 { wheel.steering(0.5) } else { wheel.handbrake(3000.0) }
    });
    let cabin = (
        paint.solid(Cuboid::new(1.5, 0.5, 1.8), tailwind::SLATE_700),
        Density(100.0),
        Transform::from_xyz(0.0, 0.5, 0.3),
    );
    let body = (paint.solid(Cuboid::new(1.7, 0.5, 4.0), tailwind::RED_600), Mass(1200.0), Vehicle::new(wheels));
    let car = commands.spawn((body, Transform::from_xyz(4.6, 0.7, -2.5), children![cabin])).id();
    let tyre = paint.look(Cylinder::new(WHEEL_RADIUS, 0.3), tailwind::NEUTRAL_900);
    for index in 0..wheels.len() {
        commands.spawn((tyre.clone(), WheelVisual(index), ChildOf(car)));
    }
}

fn change_seats(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<(Entity, &Transform), With<Character>>,
    car: Single<(Entity, &Transform, Has<InControl>), With<Vehicle>>,
    mut commands: Commands,
) {
    let ((player, standing), (car, parked, is_driven)) = (*player, *car);
    if keys.just_pressed(KeyCode::KeyE) && is_driven {
        let beside = Transform::from_translation(parked.translation + parked.left() * 2.0 + Vec3::Y);
        commands
            .entity(player)
            .insert((InControl, beside.looking_to(parked.forward().with_y(0.0), Vec3::Y)))
            .remove::<PhysicsDisabled>();
        commands.entity(car).remove::<InControl>();
    } else if keys.just_pressed(KeyCode::KeyE) && standing.translation.distance(parked.translation) < REACH {
        commands.entity(player).insert(PhysicsDisabled).remove::<InControl>();
        commands.entity(car).insert(InControl);
    }
}

fn drive(
    keys: Res<ButtonInput<KeyCode>>,
    car: Single<(&mut VehicleControls, &Transform, &LinearVelocity, Has<InControl>)>,
) {
    let (mut controls, transform, velocity, is_driven) = car.into_inner();
    let ((forward, left), speed) = (stick(&keys), velocity.0.dot(*transform.forward()));
    // A key that asks against the way that the car goes is its brake. Less lock at speed keeps it from spinning.
    let (is_braking, steering) = (forward * speed < -0.5, left / (1.0 + 0.1 * speed.abs()));
    let (brake, handbrake) = (f32::from(is_braking), f32::from(keys.pressed(KeyCode::Space)));
    let driven = VehicleControls { throttle: forward * (1.0 - brake), steering, brake, handbrake };
    *controls = if is_driven { driven } else { VehicleControls { brake: 1.0, ..default() } };
}

fn hide_driver(mut player: Single<(&mut Visibility, Has<InControl>), With<Character>>) {
    let wanted = if player.1 { Visibility::Inherited } else { Visibility::Hidden };
    player.0.set_if_neq(wanted);
}
