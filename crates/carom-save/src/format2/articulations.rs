//! Articulations. Their parts refer to each other by name, and their numbers are in double precision.

use super::macros::{choices, records};

const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

records! {
    /// A tree of links in joint coordinates. Its lists of numbers go by joint, in the order of the links.
    pub struct Articulation {
        /// Each comes after its parent.
        1 links: Vec<Link>,
        /// Its tendons, and the rules of its joints that mimic others.
        2 tendons: Vec<Tendon> = vec![],
        /// Its actuators.
        3 actuators: Vec<Actuator> = vec![],
        /// Of the fluid round it, in kg/m³.
        4 density: f64 = 0.0,
        /// Of that fluid, in Pa·s.
        5 viscosity: f64 = 0.0,
        /// The velocity of that fluid, in m/s.
        6 wind: [f64; 3] = [0.0; 3],
        /// Pairs of links that were told not to collide, by their places in the list.
        7 exclusions: Vec<[u32; 2]> = vec![],
        /// Of its joints.
        8 positions: Vec<f64>,
        /// Of its degrees of freedom.
        9 velocities: Vec<f64>,
        /// The mean over the last step.
        10 accelerations: Vec<f64>,
        /// The mean forces of its drives and actuators in the last step.
        11 efforts: Vec<f64>,
        /// For each link, the mean force and torque from outside in the last step, about its centre of mass.
        12 loads: Vec<[f64; 6]>,
        /// What its drives' stiffness aims for.
        13 position_targets: Vec<f64>,
        /// What their damping aims for.
        14 velocity_targets: Vec<f64>,
        /// What they add.
        15 forces: Vec<f64>,
        /// Their stiffness.
        16 stiffness: Vec<f64>,
        /// Their damping.
        17 damping: Vec<f64>,
        /// The most that they give.
        18 max_forces: Vec<f64>,
        /// For each actuator.
        19 controls: Vec<f64> = vec![],
    }

    /// A rigid part of an articulation.
    pub struct Link {
        /// Its name.
        1 name: String,
        /// Its body, which has its mass and its shapes.
        2 body: u32,
        /// With none it hangs from the world.
        3 parent: Option<String> = None,
        /// In its parent's frame, while its joints are at their references.
        4 position: [f64; 3],
        /// Likewise, as `[x, y, z, w]`.
        5 rotation: [f64; 4],
        /// In the order in which they move it.
        6 joints: Vec<LinkJoint> = vec![],
    }

    /// A joint between a link and its parent.
    pub struct LinkJoint {
        /// Its name.
        1 name: String,
        /// How it moves.
        2 kind: LinkJointKind,
        /// In the link's frame.
        3 axis: [f64; 3],
        /// In the link's frame.
        4 anchor: [f64; 3] = [0.0; 3],
        /// Its position when the link is at its pose.
        5 reference: f64 = 0.0,
        /// The inertia that it has of its own.
        6 armature: f64 = 0.0,
        /// The most force that it is driven with by default.
        7 max_force: f64 = f64::INFINITY,
        /// What acts on it of its own accord.
        8 passive: Passive,
    }

    /// The limits, spring, damper and friction of a joint or a tendon.
    #[derive(Copy)]
    pub struct Passive {
        /// The least and the greatest position.
        1 limits: [f64; 2] = UNLIMITED,
        /// Of the spring.
        2 stiffness: f64 = 0.0,
        /// Where the spring is slack.
        3 rest: f64 = 0.0,
        /// The force for each unit of speed.
        4 damping: f64 = 0.0,
        /// The force of dry friction.
        5 friction: f64 = 0.0,
    }

    /// A weighted sum of joint positions.
    pub struct Tendon {
        /// Its name.
        1 name: String,
        /// Its joints.
        2 terms: Vec<Term>,
        /// What acts on it of its own accord.
        3 passive: Passive,
    }

    /// One joint of a tendon.
    pub struct Term {
        /// Its name.
        1 joint: String,
        /// Its weight.
        2 weight: f64,
    }

    /// What turns a control into a force.
    pub struct Actuator {
        /// Its name.
        1 name: String,
        /// What it drives.
        2 transmission: Transmission,
        /// The ratio of its gears.
        3 gear: f64 = 1.0,
        /// Its force for each unit of control.
        4 gain: f64 = 1.0,
        /// A steady force, and its force for each unit of length and of speed.
        5 bias: [f64; 3] = [0.0; 3],
        /// What its control is held within.
        6 control_range: [f64; 2] = UNLIMITED,
        /// What its force is held within.
        7 force_range: [f64; 2] = UNLIMITED,
    }
}

choices! {
    /// How a joint lets its link move.
    #[derive(Copy, Eq)]
    pub enum LinkJointKind {
        /// About its axis.
        1 Hinge,
        /// Along its axis.
        2 Slide,
        /// About every axis.
        3 Ball,
        /// Every way.
        4 Free,
    }

    /// What an actuator drives.
    pub enum Transmission {
        /// A joint.
        1 Joint(name: String),
        /// A tendon.
        2 Tendon(name: String),
    }
}
