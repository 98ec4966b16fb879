//! The robots of a model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use carom_geometry::Geometry;
use carom_math::{Pose, Real};
use carom_world::{Actuator, JointKind, LinkJoint, Medium, Tendon};

use super::{BodyDef, MaterialDef, Name, NameRef, Point, Quaternion, Vector};
use crate::error::SceneError;

/// A line, and its file if that is not the robot's own.
type Place = (u32, Option<Arc<Path>>);

/// What a URDF or an MJCF file describes. Its names are the file's own.
#[derive(Clone, Debug, Default)]
pub struct RobotDef {
    /// The name that the file gives it, which may be empty.
    pub name: String,
    /// Each comes after its parent.
    pub links: Vec<LinkDef>,
    /// For each link, its body, placed in its parent's frame.
    pub bodies: Vec<BodyDef>,
    /// What its shapes are made of.
    pub materials: BTreeMap<Name, MaterialDef>,
    /// Its tendons, and the rules of the joints that mimic others.
    pub tendons: Vec<Tendon>,
    /// Its actuators.
    pub actuators: Vec<Actuator>,
    /// The fluid round it.
    pub medium: Medium,
    /// The plain joints that close its loops.
    pub loops: Vec<LoopDef>,
    /// Pairs of links that do not collide.
    pub exclusions: Vec<[String; 2]>,
    /// Whether links that overlap as it starts never collide either.
    pub excludes_overlapping: bool,
    /// The shapes that are only to be seen.
    pub visuals: Vec<Visual>,
    /// The gravity that the file asks for, in m/s².
    pub gravity: Option<Vector>,
    /// Where each link, joint, tendon and actuator is defined, by its kind and its name.
    pub places: BTreeMap<(&'static str, String), Place>,
    /// The file, if it was read from one.
    pub file: Option<PathBuf>,
}

impl RobotDef {
    /// Gives an error the file and the line of a part of the robot.
    pub fn locate(&self, part: &str, name: &str, error: SceneError) -> SceneError {
        let place = self.places.iter().find(|((kind, own), _)| *kind == part && own == name).map(|(_, place)| place);
        let file = place.and_then(|place| place.1.as_deref()).or(self.file.as_deref());
        file.into_iter().fold(error.at_line(place.map_or(0, |place| place.0)), SceneError::in_file)
    }
}

/// How a link hangs in its robot.
#[derive(Clone, Debug)]
pub struct LinkDef {
    /// Its name.
    pub name: String,
    /// The index of its parent.
    pub parent: Option<usize>,
    /// Its joints.
    pub joints: Vec<LinkJoint>,
}

/// A plain joint between two links, as they are at their initial positions.
#[derive(Clone, Debug)]
pub struct LoopDef {
    /// Fixed or spherical.
    pub kind: JointKind,
    /// The indices of the links.
    pub links: [usize; 2],
    /// In the first link's frame, in metres.
    pub anchor: Vector,
}

/// A shape of a robot that is only to be seen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Visual {
    /// The name of its link.
    pub link: String,
    /// In the link's frame.
    pub pose: Pose,
    /// What it is.
    pub shape: VisualShape,
    /// Red, green, blue and opacity from 0 to 1, if the file gives them.
    pub colour: Option<[Real; 4]>,
}

/// The form of a [`Visual`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum VisualShape {
    /// A box, a sphere or the like.
    Primitive(Geometry),
    /// A file, which has been found but not read, and the factors on its x, y and z.
    Mesh(PathBuf, Vector),
}

/// A robot in a scene, as it starts.
#[derive(Clone, Debug)]
pub struct PlacedRobot {
    /// Its line in the scene.
    pub line: u32,
    /// Its links and joints are named by this, a slash, and their own names.
    pub name: Name,
    /// Its bodies and materials have been moved to the model's own lists. The bodies of all the robots come last there, in order.
    pub robot: RobotDef,
    /// Of its base, in metres.
    pub position: Point,
    /// Of its base.
    pub rotation: Quaternion,
    /// What is set before the first step, with each joint's or actuator's own name.
    pub commands: Vec<(NameRef, RobotCommand)>,
}

/// An edit of one joint or actuator of a robot. A part that is `None` stays as it is.
#[derive(Clone, Copy, Debug)]
pub enum RobotCommand {
    /// Teleports a hinge or a slide to a position, and sets its velocity.
    State([Option<f64>; 2]),
    /// Changes the drive of a hinge or a slide, or of all of them if the name is `*`.
    Drive(DriveDef),
    /// Sets an actuator's control.
    Control(f64),
}

/// Changes to a [`Drive`](carom_world::Drive).
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "a drive's own documentation describes them")]
pub struct DriveDef {
    pub position: Option<f64>,
    pub velocity: Option<f64>,
    pub force: Option<f64>,
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
    pub max_force: Option<f64>,
}
