//! Format 1, which release 0.1 wrote. **Never change a type here.**
//!
//! It is postcard, which stores fields and variants by position, so their order and types are the format. How they
//! are named and grouped into structs is not. The names are those of format 2, whose types say what each field means.

use serde::Deserialize;

use crate::error::SaveError;

pub(crate) type Vector = [f32; 3];
/// A position and a quaternion.
pub(crate) type Pose = (Vector, [f32; 4]);
/// An index and a generation.
pub(crate) type Handle = (u32, u32);
/// A handle and its user data.
pub(crate) type Tag = (Handle, u64);
/// The stamps, and the free indices.
pub(crate) type Handles = (Vec<u32>, Vec<u32>);

/// Declares types whose fields the migration can see.
macro_rules! frozen {
    (
        $(struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*
        $(enum $enum:ident $variants:tt)*
    ) => {
        $(
            #[derive(Deserialize)]
            #[allow(dead_code, reason = "warm starts are read only to reach the fields after them")]
            pub(crate) struct $name { $($(#[$doc])* pub(crate) $field: $type,)* }
        )*
        $(
            #[derive(Deserialize)]
            pub(crate) enum $enum $variants
        )*
    };
}

frozen! {
    struct World {
        settings: Settings,
        stages: Stages,
        materials: Vec<Material>,
        body_handles: Handles,
        shape_handles: Handles,
        geometries: Vec<Geometry>,
        bodies: Vec<Body>,
        joint_handles: Handles,
        joints: Vec<Joint>,
        joint_events: Vec<JointEvent>,
        /// The shapes, the joint, and how long it lasts.
        pins: Vec<([Handle; 2], Handle, Stick)>,
        pairs: Vec<Pair>,
        /// The bodies, the shapes, and the events.
        lost_touches: Vec<([Tag; 2], [Tag; 2], u16)>,
        /// The bodies, the shapes, and whether the touch began.
        trigger_events: Vec<([Tag; 2], [Tag; 2], bool)>,
        /// The shape, and whether its killed pairs are included.
        refilters: Vec<(u32, bool)>,
        bodies_to_wake: Vec<u32>,
    }

    struct Settings {
        gravity: Vector,
        substeps: u32,
        ccd_passes: u32,
        bounce_threshold: f32,
        push_out_speed: f32,
        friction_offset_threshold: f32,
        friction_correlation_distance: f32,
        allow_sleep: bool,
        sleep_speed: f32,
        sleep_delay: f32,
        pool_static_forces: bool,
    }

    struct Stages {
        intersection: Option<Intersection>,
        response: Option<ResponseKind>,
        island_groups: bool,
        /// With static bodies, and with kinematic ones.
        kinematic_pairs: [Filtering; 2],
        region: Option<[Vector; 2]>,
        user_code: u8,
    }

    struct Coefficients {
        static_friction: f32,
        dynamic_friction: f32,
        rolling_resistance: f32,
        restitution: f32,
        stiffness: f32,
        damping: f32,
    }

    struct Material {
        coefficients: Coefficients,
        friction_combine: CombineMode,
        restitution_combine: CombineMode,
        flags: u16,
        response: Option<ResponseKind>,
    }

    struct Body {
        kind: BodyKind,
        activity: Activity,
        pose: Pose,
        linear_velocity: Vector,
        angular_velocity: Vector,
        /// The force and the torque.
        applied_force: Option<[Vector; 2]>,
        mass: f32,
        principal_inertia: Vector,
        principal_frame: Pose,
        mass_source: MassSource,
        linear_damping: f32,
        angular_damping: f32,
        gravity_scale: f32,
        locked_axes: u8,
        force_threshold: Option<f32>,
        ccd: bool,
        user_data: u64,
        shapes: Vec<Shape>,
    }

    struct Shape {
        index: u32,
        geometry: u32,
        local_pose: Pose,
        density: f32,
        contact_offset: f32,
        rest_offset: f32,
        material: u32,
        triangle_materials: Option<Vec<u32>>,
        trigger: bool,
        filter_data: [u32; 4],
        user_data: u64,
    }

    struct Joint {
        kind: JointKind,
        bodies: [Handle; 2],
        local_frames: [Pose; 2],
        freedoms: Vec<Freedom>,
        cone: Option<[f32; 2]>,
        length: f32,
        break_force: Option<f32>,
        break_torque: Option<f32>,
        collide: bool,
        user_data: u64,
        locked_forces: [f32; 6],
        twist_angle: f32,
        twist_turns: f32,
        force: Vector,
        torque: Vector,
        /// For the six axes, and then the cone.
        axis_forces: Option<Box<[AxisForces; 7]>>,
    }

    struct AxisForces {
        limit_force: f32,
        spring_force: f32,
        motor_force: f32,
        mean_motor_force: f32,
        motor_target_speed: f32,
    }

    struct Freedom {
        axis: JointAxis,
        limits: Option<[f32; 2]>,
        spring: Option<Spring>,
        motor: Option<Motor>,
    }

    struct Spring {
        stiffness: f32,
        damping: f32,
        rest: Option<f32>,
    }

    struct Motor {
        position: Option<f32>,
        velocity: f32,
        max_force: f32,
        max_speed: Option<f32>,
        gains: Option<[f32; 2]>,
    }

    struct JointEvent {
        joint: Tag,
        bodies: [Tag; 2],
        ending: JointEnding,
        force: Vector,
        torque: Vector,
    }

    struct Pair {
        shapes: [u32; 2],
        filtering: Filtering,
        flags: u16,
        second_is_trigger: Option<bool>,
        touching: bool,
        reports_persisting: bool,
        above_threshold: bool,
        needs_update: bool,
        manifolds: Vec<Manifold>,
        modified_manifolds: Vec<Manifold>,
    }

    struct Manifold {
        normal: Vector,
        radius: f32,
        coefficients: Coefficients,
        flags: u16,
        stick: Option<Stick>,
        points: Vec<Point>,
        anchor_normals: [Vector; 2],
        anchors: [Option<Anchor>; 2],
        anchors_held: bool,
        inverse_timestep: f32,
        extras: Option<Box<ManifoldExtras>>,
        solved: bool,
        needs_response: bool,
    }

    struct Point {
        position: Vector,
        rest_height: f32,
        feature_id: u32,
        triangle: Option<u32>,
        force: f32,
        impulse: f32,
    }

    struct Anchor {
        position: Vector,
        position_on_second: Vector,
        force: Vector,
        impulse: Vector,
    }

    struct ManifoldExtras {
        target_velocity: Vector,
        max_impulses: [f32; 4],
        inverse_mass_scales: [f32; 2],
        inverse_inertia_scales: [f32; 2],
        last_rolling_torque: Vector,
        mean_rolling_torque: Vector,
    }

    enum Intersection {
        ShapeOffsets,
        Discrete,
        Proximity { alarm_distance: f32, contact_distance: f32, continuous: bool },
    }
    enum ResponseKind { Materials, Friction(f32), Penalty, Stick(Stick) }
    enum Stick { ForGood, WhileTouching }
    enum Filtering { Keep, Suppress, Kill }
    enum CombineMode { Average, Min, Multiply, Max }
    enum BodyKind { Static, Kinematic, Dynamic }
    enum Activity { Awake { time_at_rest: f32 }, Asleep { island: u32 }, SetAside }
    enum MassSource { Densities, Total, Given }
    enum JointKind { Fixed, Spherical, Revolute, Prismatic, Distance, SixAxis }
    enum JointAxis { X, Y, Z, Twist, SwingY, SwingZ }
    enum JointEnding { Broke, BodyRemoved }
    enum Geometry {
        Sphere { radius: f32 },
        Cuboid { half_extents: Vector },
        Capsule { radius: f32, half_height: f32 },
        Cylinder { radius: f32, half_height: f32 },
        Plane { normal: Vector },
        Hull { vertices: Vec<Vector> },
        Mesh { vertices: Vec<Vector>, triangles: Vec<[u32; 3]> },
        SolidMesh { mesh: u32, pieces: Vec<Vec<Vector>> },
        HeightField { heights: Vec<f32>, columns: u32, spacing: [f32; 2] },
    }
}

/// The body of a file.
#[derive(Deserialize)]
struct Sections<'a> {
    world: &'a [u8],
    /// The version and the bytes of a solver state that no later release can use.
    _solver_state: (u32, &'a [u8]),
    attachment: &'a [u8],
}

pub(crate) struct Contents<'a> {
    pub(crate) world: World,
    pub(crate) attachment: &'a [u8],
}

pub(crate) fn decode(body: &[u8]) -> Result<Contents<'_>, SaveError> {
    fn section<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, SaveError> {
        postcard::from_bytes(bytes).map_err(|_| SaveError::damaged("a section cannot be decoded"))
    }
    let Sections { world, attachment, .. } = section(body)?;
    Ok(Contents { world: section(world)?, attachment })
}
