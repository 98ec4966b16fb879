//! The bodies of a model.

use carom_core::BodyKind;
use carom_geometry::MassProperties;
use carom_math::Real;
use carom_solver::LockedAxes;

use super::{IDENTITY, Name, Point, Quaternion, ShapeDef, Vector};

/// A body, as it starts. Vectors are in the world frame.
#[derive(Clone, Debug)]
pub struct BodyDef {
    /// Its line.
    pub line: u32,
    /// Unique among the bodies.
    pub name: Name,
    /// Static, kinematic or dynamic.
    pub kind: BodyKind,
    /// Of its origin, in metres.
    pub position: Point,
    /// From its own frame to the world's.
    pub rotation: Quaternion,
    /// Of its centre of mass, in m/s.
    pub linear_velocity: Vector,
    /// In rad/s.
    pub angular_velocity: Vector,
    /// In 1/s.
    pub linear_damping: Real,
    /// In 1/s.
    pub angular_damping: Real,
    /// Multiplies the world's gravity.
    pub gravity_scale: Real,
    /// The axes along and about which it cannot move.
    pub locked_axes: LockedAxes,
    /// Where its mass and inertia come from.
    pub mass: MassDef,
    /// Whether it asks for continuous collision detection.
    pub ccd: bool,
    /// The contact force above which it reports force events, in newtons.
    pub force_threshold: Option<Real>,
    /// A label for filter rules, which its shapes share.
    pub layer: Option<Name>,
    /// Returned with its events.
    pub user_data: u64,
    /// Its shapes.
    pub shapes: Vec<ShapeDef>,
}

/// Where a body's mass and inertia come from.
#[derive(Clone, Debug)]
pub enum MassDef {
    /// From the densities of its shapes.
    FromDensity,
    /// This many kilograms, with the shapes' inertia scaled to match.
    Total(Real),
    /// Given in full, in the body's frame.
    Explicit(Box<MassProperties>),
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            line: 0,
            name: Name::default(),
            kind: BodyKind::Dynamic,
            position: [0.0; 3],
            rotation: IDENTITY,
            linear_velocity: [0.0; 3],
            angular_velocity: [0.0; 3],
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_axes: LockedAxes::empty(),
            mass: MassDef::FromDensity,
            ccd: false,
            force_threshold: None,
            layer: None,
            user_data: 0,
            shapes: Vec::new(),
        }
    }
}
