//! Version 2 of a saved script. It is MessagePack with named fields and variants, so it can grow with no new version.
//!
//! - **Never rename or remove a field or a variant**, and use no type from another module.
//! - A new variant may go anywhere.
//! - A new field needs a default that means what files without it meant. Give it `skip_serializing_if`, so that earlier
//!   releases still open the files that do not use it.
//!
//! An unknown field is refused, because to ignore it would change the motion in silence.

use serde::{Deserialize, Serialize};

/// An index and a generation.
pub(super) type Id = [u32; 2];
type Name = Box<str>;
type Vector = [f32; 3];

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Script {
    pub(super) about: String,
    pub(super) bodies: Vec<BodyNames>,
    pub(super) joints: Vec<JointName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) robots: Vec<Name>,
    /// The next one is last.
    pub(super) actions: Vec<Action>,
    pub(super) forces: Vec<Force>,
    pub(super) rules: Option<Rules>,
    pub(super) pipeline: Pipeline,
    pub(super) timestep: f32,
    pub(super) steps_planned: u64,
    pub(super) steps_done: u64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct BodyNames {
    pub(super) name: Name,
    /// One for each shape that the body started with.
    pub(super) shapes: Vec<Option<Name>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct JointName {
    pub(super) index: u32,
    pub(super) name: Name,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Action {
    pub(super) step: u64,
    pub(super) edit: Edit,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Force {
    pub(super) body: Id,
    pub(super) force: Vector,
    pub(super) torque: Vector,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Edit {
    RemoveBody { body: Id },
    RemoveShape { shape: Id },
    RemoveJoint { joint: Id },
    SetMotor { joint: Id, axis: Option<JointAxis>, motor: Option<Motor> },
    SetMaterial { material: Id, to: Material },
    SetVelocity { body: Id, linear: Option<Vector>, angular: Option<Vector> },
    SetPose { body: Id, position: Option<[f64; 3]>, rotation: Option<[f32; 4]> },
    SetForce { body: Id, force: Vector, torque: Vector },
    ApplyImpulse { body: Id, impulse: Vector, point: Option<[f64; 3]> },
    SetGravity { gravity: Vector },
    Refilter { body: Id, rules: Option<Rules> },
    SetJoint { robot: Id, name: Name, position: Option<f64>, velocity: Option<f64> },
    SetDrive { robot: Id, name: Name, drive: Drive },
    SetControl { robot: Id, name: Name, control: f64 },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Drive {
    pub(super) position: Option<f64>,
    pub(super) velocity: Option<f64>,
    pub(super) force: Option<f64>,
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
    pub(super) max_force: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum JointAxis {
    X,
    Y,
    Z,
    Twist,
    SwingY,
    SwingZ,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Motor {
    pub(super) position: Option<f32>,
    pub(super) velocity: f32,
    pub(super) max_force: f32,
    pub(super) max_speed: Option<f32>,
    pub(super) gains: Option<[f32; 2]>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Material {
    pub(super) static_friction: f32,
    pub(super) dynamic_friction: f32,
    pub(super) rolling_resistance: f32,
    pub(super) restitution: f32,
    pub(super) stiffness: f32,
    pub(super) damping: f32,
    pub(super) friction_combine: CombineMode,
    pub(super) restitution_combine: CombineMode,
    pub(super) flags: u16,
    pub(super) response: Option<Response>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) enum CombineMode {
    #[default]
    Average,
    Min,
    Multiply,
    Max,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Response {
    Materials,
    Friction { mu: f32 },
    Penalty,
    Stick { keep_alive: bool },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rules {
    pub(super) list: Vec<Rule>,
    pub(super) extra_default_flags: u16,
    pub(super) reports: u16,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) line: u32,
    pub(super) between: [u32; 2],
    pub(super) verdict: Option<Verdict>,
    pub(super) modify: Option<Modify>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Verdict {
    pub(super) filter_flags: u16,
    pub(super) pair_flags: u16,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Modify {
    pub(super) ignore: bool,
    pub(super) static_friction: Option<f32>,
    pub(super) dynamic_friction: Option<f32>,
    pub(super) rolling_resistance: Option<f32>,
    pub(super) restitution: Option<f32>,
    pub(super) stiffness: Option<f32>,
    pub(super) damping: Option<f32>,
    pub(super) max_impulse: Option<f32>,
    pub(super) target_velocity: Option<Vector>,
    pub(super) one_way: Option<Vector>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Pipeline {
    pub(super) broad_phase: Option<BroadPhase>,
    pub(super) narrow_phase: Option<NarrowPhase>,
    pub(super) depth: Option<u32>,
    pub(super) region: Option<[Vector; 2]>,
    pub(super) intersection: Option<Intersection>,
    pub(super) alarm_distance: f32,
    pub(super) contact_distance: f32,
    pub(super) continuous: bool,
    pub(super) response: Option<Response>,
    pub(super) group_manager: bool,
    pub(super) verbose: bool,
    pub(super) draw: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) pair_responses: Vec<([u32; 2], Response)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum BroadPhase {
    Tree,
    BruteForce,
    SweepAndPrune,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum NarrowPhase {
    Tree,
    SweepAndPrune,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Intersection {
    ShapeOffsets,
    Discrete,
    Proximity,
}
