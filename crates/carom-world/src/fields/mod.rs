//! A world's state as tables of numbers, for bindings and for batches.

mod centroidal;
mod read;
mod write;

use carom_core::BodyId;

use crate::articulation::ArticulationRef;
use crate::world::World;

macro_rules! fields {
    ($($(#[$doc:meta])* $variant:ident $name:literal $rows:ident $width:literal;)*) => {
        /// One table of a world's state, which is [read](World::read_field) and [written](World::write_field) as a slice, by rows.
        ///
        /// A field of joints has those of every articulation, one after another. A field of bodies has a row for each body that the
        /// call names. Vectors are along the world's axes, and a quaternion is `[x, y, z, w]`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Field {
            $($(#[$doc])* $variant,)*
        }

        impl Field {
            /// Every field.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in snake case, such as `joint_positions`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            #[inline]
            fn layout(self) -> (Rows, usize) {
                match self {
                    $(Self::$variant => (Rows::$rows, $width),)*
                }
            }
        }
    };
}

fields! {
    /// See [`ArticulationRef::positions`].
    JointPositions "joint_positions" Positions 1;
    /// See [`ArticulationRef::velocities`].
    JointVelocities "joint_velocities" Degrees 1;
    /// See [`ArticulationRef::accelerations`]. It is only read.
    JointAccelerations "joint_accelerations" Degrees 1;
    /// See [`ArticulationRef::efforts`]. It is only read.
    JointEfforts "joint_efforts" Degrees 1;
    /// The mean force and torque that each joint carried in the last step, about its anchor. It is only read.
    JointWrenches "joint_wrenches" Joints 6;
    /// The force that each drive adds.
    JointForces "joint_forces" Degrees 1;
    /// The positions that the drives aim for.
    PositionTargets "position_targets" Positions 1;
    /// The velocities that the drives aim for.
    VelocityTargets "velocity_targets" Degrees 1;
    /// Each drive's stiffness.
    Stiffness "stiffness" Degrees 1;
    /// Each drive's damping.
    Damping "damping" Degrees 1;
    /// The most force that each drive gives.
    MaxForces "max_forces" Degrees 1;
    /// Each actuator's control.
    Controls "controls" Actuators 1;
    /// Each tendon's length. It is only read.
    TendonLengths "tendon_lengths" Tendons 1;
    /// Its rate of change. It is only read.
    TendonVelocities "tendon_velocities" Tendons 1;
    /// The centre of mass of each articulation's moving links. It is only read.
    CentresOfMass "centres_of_mass" Articulations 3;
    /// Each moving link's inertia about that centre: xx, yy, zz, xy, xz and yz of its tensor, its mass times its offset, and its
    /// mass. It is only read.
    LinkInertias "link_inertias" Links 10;
    /// The velocity that each moving link has at that centre, and its angular velocity. It is only read.
    LinkVelocities "link_velocities" Links 6;
    /// The mean force on each moving link in the last step, of all but gravity and its tree's own joints, and the torque about
    /// that centre. It is only read.
    LinkWrenches "link_wrenches" Links 6;
    /// Each body's origin.
    Positions "positions" Bodies 3;
    /// Each body's quaternion.
    Rotations "rotations" Bodies 4;
    /// The velocity of each body's centre of mass.
    LinearVelocities "linear_velocities" Bodies 3;
    /// Each body's angular velocity.
    AngularVelocities "angular_velocities" Bodies 3;
    /// See [`BodyRef::contact_force`](crate::BodyRef::contact_force). It is only read.
    ContactForces "contact_forces" Bodies 3;
    /// The force on each body in the next step.
    Forces "forces" Bodies 3;
    /// The torque on each body in the next step.
    Torques "torques" Bodies 3;
    /// Each body's mass, or 0 if it has none. A body that is given another keeps its centre, and its inertia is scaled.
    Masses "masses" Bodies 1;
    /// Each material's dynamic friction. Its static friction keeps its ratio to that.
    Friction "friction" Materials 1;
    /// Each material's restitution.
    Restitution "restitution" Materials 1;
    /// The world's gravity.
    Gravity "gravity" Axes 1;
}

/// What a field has a row for.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    Positions,
    Degrees,
    Joints,
    Actuators,
    Tendons,
    Articulations,
    Links,
    Bodies,
    Materials,
    Axes,
}

impl Rows {
    #[inline]
    fn of_articulation(self, own: ArticulationRef<'_>) -> usize {
        match self {
            Self::Positions => own.positions().len(),
            Self::Degrees => own.velocities().len(),
            Self::Joints => own.tree().joints().len(),
            Self::Actuators => own.controls().len(),
            Self::Tendons => own.tree().tendon_terms().len(),
            Self::Articulations => 1,
            Self::Links => own.inner().moving_links().count(),
            Self::Bodies | Self::Materials | Self::Axes => 0,
        }
    }
}

impl World {
    /// How many rows a field has, and how many numbers are in each.
    #[inline]
    pub fn field_shape(&self, field: Field, bodies: &[BodyId]) -> [usize; 2] {
        let (rows, width) = field.layout();
        let count = match rows {
            Rows::Bodies => bodies.len(),
            Rows::Materials => self.materials.len(),
            Rows::Axes => 3,
            _ => self.articulations().map(|own| rows.of_articulation(own)).sum(),
        };
        [count, width]
    }

    fn check_field_length(&self, field: Field, bodies: &[BodyId], values: &[f64]) -> Result<(), crate::Error> {
        crate::articulation::checks::check_length(
            field.name(),
            values,
            self.field_shape(field, bodies).iter().product(),
        )
    }
}
