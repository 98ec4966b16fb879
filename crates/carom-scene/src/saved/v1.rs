//! Version 1 of a saved script. It is postcard, which goes by position: **never change the order or the type of
//! anything here**, and use no type from another module.

use serde::Deserialize;

/// An index and a generation.
type Id = [u32; 2];
type Name = Box<str>;
type Vector = [f32; 3];

#[derive(Deserialize)]
pub(super) struct Script {
    pub(super) about: String,
    /// Each body's name, and the names that were given to its shapes.
    pub(super) bodies: Vec<(Name, Vec<Option<Name>>)>,
    /// The index and the name of each joint that has one.
    pub(super) joints: Vec<(u32, Name)>,
    /// Each with its step. The next one is last.
    pub(super) edits: Vec<(u64, Edit)>,
    /// A body, its force and its torque.
    pub(super) forces: Vec<(Id, [Vector; 2])>,
    pub(super) rules: Option<Rules>,
    /// A [`Pipeline`], as JSON.
    pub(super) pipeline: String,
    pub(super) timestep: f32,
    pub(super) steps_planned: u64,
    pub(super) steps_done: u64,
}

#[derive(Deserialize)]
pub(super) enum Edit {
    RemoveBody(Id),
    RemoveShape(Id),
    RemoveJoint(Id),
    SetMotor(Id, Option<JointAxis>, Option<Motor>),
    SetMaterial(Id, Material),
    SetVelocity(Id, Option<Vector>, Option<Vector>),
    SetPose(Id, Option<Vector>, Option<[f32; 4]>),
    SetForce(Id, Vector, Vector),
    ApplyImpulse(Id, Vector, Option<Vector>),
    SetGravity(Vector),
    Refilter(Id, Option<Rules>),
}

#[derive(Deserialize)]
pub(super) enum JointAxis {
    X,
    Y,
    Z,
    Twist,
    SwingY,
    SwingZ,
}

#[derive(Deserialize)]
pub(super) struct Motor {
    pub(super) position: Option<f32>,
    pub(super) velocity: f32,
    pub(super) max_force: f32,
    pub(super) max_speed: Option<f32>,
    pub(super) gains: Option<[f32; 2]>,
}

#[derive(Deserialize)]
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

#[derive(Deserialize)]
pub(super) enum CombineMode {
    Average,
    Min,
    Multiply,
    Max,
}

#[derive(Deserialize)]
pub(super) enum Response {
    Materials,
    Friction(f32),
    Penalty,
    Stick(Stick),
}

#[derive(Deserialize)]
pub(super) enum Stick {
    ForGood,
    WhileTouching,
}

#[derive(Deserialize)]
pub(super) struct Rules {
    pub(super) list: Vec<Rule>,
    pub(super) extra_default_flags: u16,
    pub(super) reports: u16,
}

#[derive(Deserialize)]
pub(super) struct Rule {
    pub(super) line: u32,
    pub(super) between: [u32; 2],
    /// The filter flags and the pair flags.
    pub(super) verdict: Option<[u16; 2]>,
    pub(super) modify: Option<Modify>,
}

#[derive(Deserialize)]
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

/// This is JSON, so the names of its fields and variants are stored too.
#[derive(Deserialize)]
pub(super) struct Pipeline {
    pub(super) broad_phase: Option<BroadPhase>,
    pub(super) narrow_phase: Option<NarrowPhase>,
    pub(super) depth: Option<u32>,
    pub(super) region: Option<[Vector; 2]>,
    pub(super) intersection: Option<Intersection>,
    pub(super) alarm_distance: Option<f32>,
    pub(super) contact_distance: Option<f32>,
    pub(super) continuous: bool,
    pub(super) response: Option<ResponseName>,
    pub(super) mu: Option<f32>,
    pub(super) keep_alive: Option<bool>,
    pub(super) group_manager: bool,
    pub(super) verbose: bool,
    pub(super) draw: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BroadPhase {
    Tree,
    BruteForce,
    SweepAndPrune,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum NarrowPhase {
    Tree,
    SweepAndPrune,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Intersection {
    ShapeOffsets,
    Discrete,
    Proximity,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ResponseName {
    Materials,
    Friction,
    Penalty,
    Stick,
}
