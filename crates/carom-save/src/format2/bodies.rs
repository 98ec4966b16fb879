//! Bodies and their shapes.

use super::common::{Pose, Vector, ZERO};
use super::macros::{choices, flags, records};
use super::pairs::PairFlags;

records! {
    /// A body. One that is not dynamic keeps its mass and other settings for when it becomes so.
    pub struct Body {
        /// What moves it.
        1 kind: BodyKind,
        /// Whether it is awake.
        2 activity: Activity,
        /// In the world: the principal frame of a dynamic body, and the own frame of any other.
        3 pose: Pose,
        /// Of the origin of that pose, in the world frame, in m/s.
        4 linear_velocity: Vector = ZERO,
        /// In the world frame, in rad/s.
        5 angular_velocity: Vector = ZERO,
        /// What has been added for the next step, if anything.
        6 applied_force: Option<AppliedForce> = None,
        /// In kg.
        7 mass: f32,
        /// The moments of inertia about the principal axes, in kg·m².
        8 principal_inertia: Vector,
        /// The centre of mass and the principal axes, in the body's own frame.
        9 principal_frame: Pose = Pose::IDENTITY,
        /// What happens to the mass when the shapes change.
        10 mass_source: MassSource = MassSource::Densities,
        /// In 1/s.
        11 linear_damping: f32 = 0.0,
        /// In 1/s.
        12 angular_damping: f32 = 0.0,
        /// The factor on the gravity that it feels.
        13 gravity_scale: f32 = 1.0,
        /// The world axes along or about which it cannot move.
        14 locked_axes: LockedAxes = LockedAxes::empty(),
        /// The normal force above which its pairs give force events, in newtons.
        15 force_threshold: Option<f32> = None,
        /// Whether it has continuous collision detection on.
        16 ccd: bool = false,
        /// The user's number.
        17 user_data: u64 = 0,
        /// Oldest first.
        18 shapes: Vec<Shape> = vec![],
        /// The greatest speed of its centre of mass, in m/s.
        19 max_linear_speed: Option<f32> = None,
        /// In rad/s.
        20 max_angular_speed: Option<f32> = None,
        /// Whether it may sleep.
        21 may_sleep: bool = true,
        /// Whether it was put to sleep on request since the last step.
        22 is_newly_asleep: bool = false,
        /// Whether it has woken or fallen asleep since the last step, which the next will report.
        23 has_sleep_event: bool = false,
        /// The rotation of its pose when its contacts were last solved, as `[x, y, z, w]`, if it has turned since.
        24 solved_rotation: Option<[f32; 4]> = None,
    }

    /// What acts on a body throughout its next step, in the world frame.
    #[derive(Copy)]
    pub struct AppliedForce {
        /// At the centre of mass, in newtons.
        1 force: Vector,
        /// In N·m.
        2 torque: Vector,
        /// A mass that it carries, in kg, whose weight is among the forces.
        3 carried_mass: f32 = 0.0,
        /// What that adds to its principal moments, in kg·m².
        4 carried_moments: Vector = ZERO,
    }

    /// A shape on a body.
    pub struct Shape {
        /// The index of its handle.
        1 index: u32,
        /// Its place among the world's geometries.
        2 geometry: u32,
        /// In its body's own frame.
        3 local_pose: Pose = Pose::IDENTITY,
        /// In kg/m³.
        4 density: f32,
        /// Two shapes touch within the sum of theirs, in metres.
        5 contact_offset: f32,
        /// Two shapes settle at the sum of theirs, in metres.
        6 rest_offset: f32 = 0.0,
        /// Its material.
        7 material: u32 = 0,
        /// A material for each triangle, if it was given those.
        8 triangle_materials: Option<Vec<u32>> = None,
        /// Whether it is a trigger.
        9 trigger: bool = false,
        /// The four words that the filter shader reads.
        10 filter_data: [u32; 4] = [0; 4],
        /// The user's number.
        11 user_data: u64 = 0,
        /// Whether a contact offset of 0.02 was asked for. If not, it stands for none.
        12 default_offset_is_given: bool = false,
        /// Its kind and its affinity, among the shapes of its own articulation.
        13 self_collision_masks: [u32; 2] = [1; 2],
        /// Whether it has no friction with those of them that say so too.
        14 is_smooth: bool = false,
        /// Among them, the higher of two alone gives the material.
        15 priority: i32 = 0,
        /// Whether it takes part in collision.
        16 enabled: bool = true,
        /// The flags that it asks for its pairs.
        17 notify: PairFlags = PairFlags::empty(),
        /// Whether its user gave all of its filter data, so that those flags are added to the shader's verdict.
        18 has_own_words: bool = false,
    }
}

choices! {
    /// What moves a body.
    #[derive(Copy, Eq)]
    pub enum BodyKind {
        /// Nothing.
        1 Static,
        /// Its own velocity.
        2 Kinematic,
        /// Gravity, forces and contacts.
        3 Dynamic,
    }

    /// Whether a body takes part in a step.
    #[derive(Copy)]
    pub enum Activity {
        /// It does. A dynamic body has been at rest for this many seconds, and any other has 0.
        1 Awake(time_at_rest: f32),
        /// It sleeps, or is static. A dynamic body has the lowest body index in its island, and any other its own.
        2 Asleep(island: u32),
        /// Its state overflowed, and it touches nothing until it is given a pose.
        3 SetAside,
        /// Its user has turned it off.
        4 Disabled,
    }

    /// Where a body's mass properties come from.
    #[derive(Copy, Eq)]
    pub enum MassSource {
        /// Its shapes' densities.
        1 Densities,
        /// The mass was given, and the densities say how it is spread.
        2 Total,
        /// The mass, its centre and the inertia were all given.
        3 Given,
    }
}

flags! {
    /// The engine's `LockedAxes`, bit for bit.
    pub struct LockedAxes: u8 {
        /// No motion along x.
        const LINEAR_X = 1;
        /// No motion along y.
        const LINEAR_Y = 2;
        /// No motion along z.
        const LINEAR_Z = 4;
        /// No turning about x.
        const ANGULAR_X = 8;
        /// No turning about y.
        const ANGULAR_Y = 16;
        /// No turning about z.
        const ANGULAR_Z = 32;
    }
}
