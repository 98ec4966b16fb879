//! A world's settings, and its choice of collision stages.

use super::common::Vector;
use super::macros::{choices, flags, records};
use super::materials::ResponseKind;
use super::pairs::Filtering;

records! {
    /// What `WorldBuilder` sets, apart from the stages.
    #[derive(Copy)]
    pub struct Settings {
        /// In m/s².
        1 gravity: Vector,
        /// How many substeps make a step.
        2 substeps: u32,
        /// How many swept impacts a body may take in a step.
        3 ccd_passes: u32,
        /// The approach speed below which nothing bounces, in m/s.
        4 bounce_threshold: f32,
        /// The greatest speed at which overlapping shapes are pushed apart, in m/s.
        5 push_out_speed: f32,
        /// The gap beyond which a point is no friction anchor, in metres.
        6 friction_offset_threshold: f32,
        /// How far a friction anchor may lift or sink before it is forgotten, in metres.
        7 friction_correlation_distance: f32,
        /// Whether bodies may fall asleep.
        8 allow_sleep: bool,
        /// The speed below which a body is at rest, in m/s, if the user gave one.
        9 sleep_speed: Option<f32> = None,
        /// How long an island rests before it sleeps, in seconds.
        10 sleep_delay: f32,
        /// Whether the forces of all static bodies are added up before they are compared with a force threshold.
        11 pool_static_forces: bool,
        /// Whether the bounce threshold follows what presses the bodies together, in place of the speed above.
        12 automatic_bounce_threshold: bool = false,
        /// Whether bodies without CCD are swept.
        13 sweeps: bool = true,
    }

    /// The collision stages that affect results. Carom's own are saved whole, and a user's only as having been there.
    #[derive(Copy)]
    pub struct Stages {
        /// The intersection method, or `None` if it is the user's.
        1 intersection: Option<Intersection>,
        /// The law of Carom's contact manager, or `None` if the manager is the user's.
        2 response: Option<ResponseKind>,
        /// Whether the group manager is Carom's `IslandGroups`.
        3 island_groups: bool = false,
        /// What becomes of a kinematic body's pairs with static bodies.
        4 kinematic_with_static: Filtering,
        /// What becomes of the pairs of two kinematic bodies.
        5 kinematic_with_kinematic: Filtering,
        /// The least and the greatest corner of the box outside which shapes are skipped.
        6 region: Option<[Vector; 2]> = None,
        /// The code that the user must give again.
        7 user_code: UserCode = UserCode::empty(),
    }

    /// The settings of `ProximityIntersection`.
    #[derive(Copy)]
    pub struct Proximity {
        /// Shapes touch within this many metres.
        1 alarm_distance: f32,
        /// They rest this many metres apart.
        2 contact_distance: f32,
        /// Whether every moving body is swept.
        3 continuous: bool = false,
    }
}

choices! {
    /// One of Carom's intersection methods.
    #[derive(Copy)]
    pub enum Intersection {
        /// `ShapeOffsets`.
        1 ShapeOffsets,
        /// `DiscreteIntersection`.
        2 Discrete,
        /// `ProximityIntersection`.
        3 Proximity(settings: Proximity),
    }
}

flags! {
    /// The places at which a world had code of its user's.
    pub struct UserCode: u8 {
        /// A filter shader.
        const SHADER = 1;
        /// A filter callback.
        const FILTER_CALLBACK = 2;
        /// A contact modifier.
        const CONTACT_MODIFIER = 4;
        /// An intersection method.
        const INTERSECTION = 8;
        /// A narrow phase.
        const NARROW_PHASE = 16;
        /// A contact manager.
        const CONTACT_MANAGER = 32;
        /// A group manager.
        const GROUP_MANAGER = 64;
    }
}
