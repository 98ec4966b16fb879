//! Bodies, shapes and geometry.

use super::common::{convert, same_variants};
use crate::{format1 as old, format2 as new};

same_variants!(BodyKind: Static, Kinematic, Dynamic);
same_variants!(MassSource: Densities, Total, Given);

impl From<old::Body> for new::Body {
    fn from(body: old::Body) -> Self {
        Self {
            kind: body.kind.into(),
            activity: match body.activity {
                old::Activity::Awake { time_at_rest } => new::Activity::Awake(time_at_rest),
                old::Activity::Asleep { island } => new::Activity::Asleep(island),
                old::Activity::SetAside => new::Activity::SetAside,
            },
            pose: body.pose.into(),
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
            applied_force: body.applied_force.map(|[force, torque]| new::AppliedForce {
                force,
                torque,
                carried_mass: 0.0,
                carried_moments: [0.0; 3],
            }),
            mass: body.mass,
            principal_inertia: body.principal_inertia,
            principal_frame: body.principal_frame.into(),
            mass_source: body.mass_source.into(),
            linear_damping: body.linear_damping,
            angular_damping: body.angular_damping,
            gravity_scale: body.gravity_scale,
            locked_axes: new::LockedAxes::from_bits_truncate(body.locked_axes),
            force_threshold: body.force_threshold,
            ccd: body.ccd,
            user_data: body.user_data,
            max_linear_speed: None,
            max_angular_speed: None,
            may_sleep: true,
            is_newly_asleep: false,
            has_sleep_event: false,
            solved_rotation: None,
            shapes: convert(body.shapes),
        }
    }
}

impl From<old::Shape> for new::Shape {
    fn from(shape: old::Shape) -> Self {
        Self {
            index: shape.index,
            geometry: shape.geometry,
            local_pose: shape.local_pose.into(),
            density: shape.density,
            contact_offset: shape.contact_offset,
            default_offset_is_given: false,
            self_collision_masks: [1; 2],
            is_smooth: false,
            priority: 0,
            rest_offset: shape.rest_offset,
            material: shape.material,
            triangle_materials: shape.triangle_materials,
            trigger: shape.trigger,
            filter_data: shape.filter_data,
            user_data: shape.user_data,
            enabled: true,
            notify: new::PairFlags::empty(),
            has_own_words: false,
        }
    }
}

impl From<old::Geometry> for new::Geometry {
    fn from(geometry: old::Geometry) -> Self {
        let hull = |vertices| new::Hull { vertices };
        match geometry {
            old::Geometry::Sphere { radius } => Self::Sphere(new::Sphere { radius }),
            old::Geometry::Cuboid { half_extents } => Self::Cuboid(new::Cuboid { half_extents }),
            old::Geometry::Capsule { radius, half_height } => Self::Capsule(new::Capsule { radius, half_height }),
            old::Geometry::Cylinder { radius, half_height } => Self::Cylinder(new::Cylinder { radius, half_height }),
            old::Geometry::Plane { normal } => Self::Plane(new::Plane { normal }),
            old::Geometry::Hull { vertices } => Self::Hull(hull(vertices)),
            old::Geometry::Mesh { vertices, triangles } => {
                Self::Mesh(new::Mesh { vertices, triangles, two_sided: false })
            }
            old::Geometry::SolidMesh { mesh, pieces } => {
                Self::SolidMesh(new::SolidMesh { mesh, pieces: pieces.into_iter().map(hull).collect() })
            }
            old::Geometry::HeightField { heights, columns, spacing } => {
                Self::HeightField(new::HeightField { heights, columns, spacing, holes: Vec::new() })
            }
        }
    }
}
