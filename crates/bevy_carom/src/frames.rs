//! From an entity's own transform to the world's frame, and back. `GlobalTransform` is a frame old, so it is of no use in a step.

use bevy_ecs::prelude::*;
use bevy_math::{Isometry3d, Quat, Vec3};
use bevy_transform::components::Transform;

/// Ends a walk up a hierarchy that has a cycle, which Bevy does not prevent.
pub(crate) const MAX_DEPTH: usize = 4096;
/// Factors of a scale that differ by less than this fraction are equal but for rounding.
const ROUNDING: f32 = 1e-5;

pub(crate) fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = EntityRef<'_>> {
    let parent_of = |entity| world.get_entity(world.get::<ChildOf>(entity)?.parent()).ok();
    std::iter::successors(parent_of(entity), move |own| parent_of(own.id())).take(MAX_DEPTH)
}

/// An entity's ancestors' transforms as one.
pub(crate) fn frame_above(world: &World, entity: Entity) -> Transform {
    compose_all(ancestors(world, entity).map_while(|own| own.get().copied()))
}

/// From the innermost transform to the outermost.
pub(crate) fn compose_all(upward: impl Iterator<Item = Transform>) -> Transform {
    Vec::from_iter(upward).into_iter().rev().fold(Transform::IDENTITY, compose)
}

/// A child's transform in its parent's frame. `Transform`'s own product stretches and mirrors a turned child along the wrong axes. A
/// shear, which no shape can take, is left out.
pub(crate) fn compose(parent: Transform, child: Transform) -> Transform {
    let mut stretch = parent.scale.abs();
    if stretch != Vec3::splat(stretch.x) && child.rotation != Quat::IDENTITY {
        stretch = Vec3::AXES.map(|axis| (stretch * (child.rotation * axis)).length()).into();
        for (from, to) in [(0, 1), (0, 2), (1, 2)] {
            if (stretch[from] - stretch[to]).abs() <= ROUNDING * stretch[from] {
                stretch[to] = stretch[from];
            }
        }
    }
    Transform {
        translation: parent.transform_point(child.translation),
        rotation: parent.rotation * mirrored(child.rotation, parent.scale),
        scale: stretch.copysign(parent.scale) * child.scale,
    }
}

/// The pose that [`compose`] takes to this one.
pub(crate) fn within(frame: Transform, pose: Isometry3d) -> Isometry3d {
    let back = frame.rotation.inverse();
    Isometry3d::new(
        back * (Vec3::from(pose.translation) - frame.translation) / frame.scale,
        mirrored(back * pose.rotation, frame.scale),
    )
}

/// A rotation as it is seen in the mirrors that a scale's negative factors are.
fn mirrored(rotation: Quat, scale: Vec3) -> Quat {
    let signs = scale.signum();
    Quat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}
