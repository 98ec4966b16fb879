//! The shooting range: targets, bullets, and the marks of their ricochets.

use bevy::color::palettes::tailwind;
use bevy::prelude::*;
use bevy_carom::prelude::*;

use crate::level::{Look, Paint};
use crate::player::InControl;

/// A bullet lasts for this many steps.
const LIFE: u32 = 180;

pub fn plugin(app: &mut App) {
    app.roll_back::<Bullet>()
        .add_systems(Startup, build)
        .add_systems(Update, (shoot, mark_impacts))
        .add_systems(FixedUpdate, age_bullets);
}

#[derive(Component, Clone)]
struct Bullet(u32);

#[derive(Resource)]
struct BulletLook(Look);

#[derive(Component, Default)]
struct Scoreboard {
    impacts: Vec<Ricochet>,
}

fn build(mut commands: Commands, mut paint: Paint) {
    commands.insert_resource(BulletLook(paint.look(Sphere::new(0.05), tailwind::YELLOW_300)));
    let corner = Node { position_type: PositionType::Absolute, left: px(12), top: px(10), ..default() };
    commands.spawn((Scoreboard::default(), Text::default(), TextColor(Color::BLACK), corner));

    let steel = (paint.solid(Cuboid::new(9.0, 4.0, 0.05), tailwind::ZINC_500), Restitution(0.6));
    commands.spawn((steel, Transform::from_xyz(0.0, 2.0, -16.0)));
    let target = (paint.solid(Cuboid::from_length(0.6), tailwind::ORANGE_400), RigidBody::Dynamic, Mass(2.0));
    for (row, place) in (0..5).flat_map(|row| (0..5 - row).map(move |place| (row as f32, place as f32))) {
        commands.spawn((target.clone(), Transform::from_xyz(0.65 * (place + 0.5 * row) - 1.3, 0.3 + 0.6 * row, -12.0)));
    }
    let beam = commands
        .spawn((paint.solid(Cuboid::new(8.0, 0.1, 0.1), tailwind::STONE_700), Transform::from_xyz(0.0, 3.6, -13.5)))
        .id();
    let gong = (paint.solid(Cuboid::new(0.8, 2.6, 0.04), tailwind::YELLOW_500), RigidBody::Dynamic, Mass(8.0));
    for x in [-3.0, 3.0] {
        let plate = commands.spawn((gong.clone(), Transform::from_xyz(x, 2.2, -13.5))).id();
        commands.spawn(Joint::revolute(beam, plate).anchor(Vec3::X * x));
    }
}

fn shoot(
    (keys, look): (Res<ButtonInput<KeyCode>>, Res<BulletLook>),
    player: Single<&Transform, (With<Character>, With<InControl>)>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::KeyF) {
        let body =
            (RigidBody::Dynamic, Collider::sphere(0.05), Mass(0.04), Restitution(0.6), Ccd, ReportContacts::default());
        let muzzle = Transform::from_translation(player.transform_point(Vec3::new(0.38, 0.3, -0.8)));
        commands.spawn((Bullet(0), look.0.clone(), body, muzzle, LinearVelocity(player.forward() * 250.0)));
    }
}

fn age_bullets(mut bullets: Query<(Entity, &mut Bullet)>, mut commands: Commands) {
    for (entity, mut bullet) in &mut bullets {
        bullet.0 += 1;
        if bullet.0 > LIFE {
            commands.entity(entity).retire();
        }
    }
}

fn mark_impacts(
    mut ricochets: MessageReader<Ricochet>,
    board: Single<(&mut Scoreboard, &mut Text)>,
    mut gizmos: Gizmos,
) {
    let (mut board, mut text) = board.into_inner();
    board.impacts.extend(ricochets.read());
    let latest = board.impacts.iter().rev().take(8);
    for (point, own) in latest.clone().filter_map(|own| Some((own.contact.point?, own))) {
        gizmos.arrow(point, point + own.velocity.normalize_or_zero(), tailwind::RED_500);
    }
    let hardest = latest.map(|own| own.contact.impulse.length()).max_by(f32::total_cmp).unwrap_or(0.0);
    text.set_if_neq(Text(format!(
        "{} ricochets; the hardest of the last few gave {hardest:.1} N s",
        board.impacts.len()
    )));
}
