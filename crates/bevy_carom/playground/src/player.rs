//! The character, and the camera that follows it or its car.

use bevy::color::palettes::tailwind;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_carom::prelude::*;

use crate::level::Paint;

pub fn plugin(app: &mut App) {
    app.roll_back::<InControl>().add_systems(Startup, spawn).add_systems(Update, (walk, follow).chain());
}

/// On the character or the car, whichever the keys move.
#[derive(Component, Clone)]
pub struct InControl;

/// How far the keys ask to go forward, and to the left.
pub fn stick(keys: &ButtonInput<KeyCode>) -> (f32, f32) {
    let axis = |plus, minus| f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus));
    (axis(KeyCode::KeyW, KeyCode::KeyS), axis(KeyCode::KeyA, KeyCode::KeyD))
}

fn spawn(mut commands: Commands, mut paint: Paint) {
    let gun = (paint.look(Cuboid::new(0.1, 0.12, 0.8), tailwind::SLATE_800), Transform::from_xyz(0.38, 0.3, -0.3));
    let body = paint.solid(Capsule3d::new(0.3, 1.2), tailwind::BLUE_600);
    commands.spawn((Character::default(), body, InControl, Transform::from_xyz(0.0, 0.91, 0.0), children![gun]));
    commands.spawn((Camera3d::default(), Tonemapping::None));
}

fn walk(keys: Res<ButtonInput<KeyCode>>, player: Single<(&Transform, &mut CharacterInput), With<InControl>>) {
    let (transform, mut input) = player.into_inner();
    input.velocity = transform.forward() * 5.0 * stick(&keys).0;
    if keys.just_pressed(KeyCode::Space) {
        input.jump = Some(4.5);
    }
}

fn follow(
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
    target: Single<(&mut Transform, Has<Character>), With<InControl>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<InControl>)>,
) {
    let (mut target, is_on_foot) = target.into_inner();
    if is_on_foot && stick(&keys).1 != 0.0 {
        target.rotate_y(2.0 * stick(&keys).1 * time.delta_secs());
    }
    let ahead = target.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
    let eye = target.translation - ahead * 8.0 + Vec3::Y * 3.0;
    **camera = Transform::from_translation(eye).looking_at(target.translation + ahead * 4.0, Vec3::Y);
}
