//! The ground, the light, and things to walk and drive on.

use bevy::color::palettes::tailwind;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_carom::prelude::*;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(tailwind::SKY_300.into()))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, build);
}

/// Makes what an entity needs to be seen.
#[derive(SystemParam)]
pub struct Paint<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

pub type Look = (Mesh3d, MeshMaterial3d<StandardMaterial>);

impl Paint<'_> {
    pub fn look(&mut self, shape: impl Into<Mesh>, colour: Srgba) -> Look {
        let material = StandardMaterial { perceptual_roughness: 0.9, ..Color::from(colour).into() };
        (Mesh3d(self.meshes.add(shape)), MeshMaterial3d(self.materials.add(material)))
    }

    /// One of Bevy's primitives, to be seen and to be touched.
    pub fn solid(&mut self, shape: impl Into<Mesh> + Into<Collider> + Copy, colour: Srgba) -> (Look, Collider) {
        (self.look(shape, colour), shape.into())
    }
}

fn build(mut commands: Commands, mut paint: Paint) {
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(3.0, 6.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((
        paint.solid(Cuboid::new(400.0, 1.0, 400.0), tailwind::LIME_700),
        Transform::from_xyz(0.0, -0.5, 0.0),
        Friction(1.0),
    ));

    let ramp = Transform::from_xyz(7.5, 0.5, -14.0).with_rotation(Quat::from_rotation_x(0.2));
    commands.spawn((paint.solid(Cuboid::new(4.0, 0.3, 7.0), tailwind::STONE_400), ramp, Friction(1.0)));
    let stair = paint.solid(Cuboid::new(2.0, 0.2, 1.5), tailwind::STONE_300);
    for step in 0..6 {
        commands.spawn((stair.clone(), Transform::from_xyz(-8.0, 0.1 + 0.2 * step as f32, -5.0 - 0.5 * step as f32)));
    }
    let ring = Transform::from_xyz(-11.0, 1.2, -15.0).with_rotation(Quat::from_rotation_x(1.4));
    commands.spawn((paint.look(Torus::new(2.0, 2.6), tailwind::VIOLET_500), MeshCollider::Triangles, ring));

    let pivot = commands
        .spawn((paint.solid(Cone::new(0.4, 0.5), tailwind::STONE_500), Transform::from_xyz(-4.5, 0.25, -2.0)))
        .id();
    let plank = (paint.solid(Cuboid::new(4.0, 0.08, 0.9), tailwind::AMBER_600), RigidBody::Dynamic, Mass(20.0));
    let plank = commands.spawn((plank, Transform::from_xyz(-4.5, 0.5, -2.0))).id();
    commands.spawn(Joint::revolute(pivot, plank).axis(Vec3::Z));
    let ball = (paint.solid(Sphere::new(0.25), tailwind::SLATE_50), RigidBody::Dynamic, Mass(0.45), Restitution(0.9));
    commands.spawn((ball, Damping { linear: 0.2, angular: 0.5 }, Transform::from_xyz(1.6, 0.25, -2.0)));
}
