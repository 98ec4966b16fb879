//! Shapes and joints as lines over the game.

use bevy_app::prelude::*;
use bevy_color::palettes::css;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use carom::pipeline::LineKind;

use crate::physics::Physics;

/// Draws the physics about each entity that has [`DrawPhysics`]. It needs Bevy's `GizmoPlugin`, which `DefaultPlugins` has.
#[derive(Clone, Copy, Debug, Default)]
pub struct CaromGizmoPlugin;

impl Plugin for CaromGizmoPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(PostUpdate, draw.after(TransformSystems::Propagate));
    }
}

/// Has the shapes and joints within this many metres of its entity drawn, as the last step left them. Put it on the camera.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct DrawPhysics(pub f32);

fn draw(mut physics: ResMut<Physics>, regions: Query<(Entity, &DrawPhysics, &GlobalTransform)>, mut gizmos: Gizmos) {
    for (entity, &DrawPhysics(reach), transform) in &regions {
        let centre = transform.translation();
        let drawing = physics.world.draw_shapes(centre.as_dvec3(), [reach; 3]);
        for &(kind, [from, to]) in physics.accept(entity, drawing).iter().flat_map(|drawing| drawing.lines()) {
            let colour = match kind {
                LineKind::AwakeShape => css::ORANGE,
                LineKind::SleepingShape => css::DEEP_SKY_BLUE,
                LineKind::Trigger => css::MAGENTA,
                LineKind::Joint => css::LIME,
                _ => css::LIGHT_GRAY,
            };
            gizmos.line(centre + Vec3::from(from), centre + Vec3::from(to), colour);
        }
    }
}
