//! Pairs of shapes: what filtering decided, whether they touch, and their contacts as getters and reports show them.

use super::common::{Vector, ZERO};
use super::macros::{choices, flags, records};
use super::materials::{Coefficients, Stick};

records! {
    /// Two shapes whose bounds overlap.
    pub struct Pair {
        /// The first and the second shape of its manifolds.
        1 shapes: [u32; 2],
        /// What filtering decided.
        2 filtering: Filtering = Filtering::Keep,
        /// Empty unless the pair is kept.
        3 flags: PairFlags,
        /// If one shape was a trigger when the pair was filtered, whether that was the second.
        4 second_is_trigger: Option<bool> = None,
        /// Whether the shapes touch, so that "found" has happened and "lost" has not.
        5 touching: bool = false,
        /// Whether the pair has had `NOTIFY_TOUCH_PERSISTS` ever since the touch began. Only then is that reported.
        6 reports_persisting: bool = false,
        /// Whether the force was above the threshold in the last step in which the pair was awake.
        7 above_threshold: bool = false,
        /// Whether the next step must run the narrow phase on it even if its bodies sleep.
        8 needs_update: bool = false,
        /// As the narrow phase found them.
        9 manifolds: Vec<Manifold> = vec![],
        /// What the contact modifier made of those. If the pair is modified, these are solved and reported instead.
        10 modified_manifolds: Vec<Manifold> = vec![],
    }

    /// Contact points that share a normal, with the impulses of the last step in which they were awake.
    ///
    /// A body's frame here is that of its saved [`pose`](super::Body::pose).
    pub struct Manifold {
        /// The unit normal from the second body to the first, in the second's frame.
        1 normal: Vector,
        /// How far the first shape's surface lies from the points, against the normal, in metres. A sphere's point is
        /// its centre.
        2 radius: f32 = 0.0,
        /// One to four points.
        3 points: Vec<ManifoldPoint>,
        /// Where friction acted.
        4 anchors: [Option<FrictionAnchor>; 2] = [None; 2],
        /// One over the length of that step, which turns an impulse into a mean force. It is 0 before the first.
        5 inverse_timestep: f32,
        /// The mean torque of rolling resistance on the first body, in the world frame, in N·m.
        6 rolling_torque: Vector = ZERO,
        /// What the contact manager and the modifier chose.
        7 coefficients: Coefficients,
        /// Whether its points are pinned together, and for how long.
        8 stick: Option<Stick> = None,
        /// The wanted world velocity of the first surface relative to the second, in m/s.
        9 target_velocity: Vector = ZERO,
        /// The limit on each point's impulse in a step, in N·s.
        10 max_impulses: [f32; 4] = [f32::MAX; 4],
        /// The factor on each body's inverse mass.
        11 inverse_mass_scales: [f32; 2] = [1.0; 2],
        /// The factor on each body's inverse inertia.
        12 inverse_inertia_scales: [f32; 2] = [1.0; 2],
        /// Whether it is a constraint of the solver, and so joins its bodies' islands.
        13 solved: bool = true,
        /// Whether the contact manager must choose its coefficients again.
        14 needs_response: bool = false,
        /// With no anchor, what the turning of the normal added to the points' impulses, in the world frame, in N·s.
        15 turning_impulse: Vector = ZERO,
    }

    /// A contact point.
    #[derive(Copy)]
    pub struct ManifoldPoint {
        /// In the first body's frame, in metres.
        1 position: Vector,
        /// How far along the normal, from the second body's origin, the point lies when the shapes are at their rest
        /// distance, in metres.
        2 rest_height: f32,
        /// The second shape's triangle, if it is a mesh or a height field.
        3 triangle: Option<u32> = None,
        /// The normal impulse over the step, in N·s.
        4 impulse: f32 = 0.0,
    }

    /// A place where friction acted.
    #[derive(Copy)]
    pub struct FrictionAnchor {
        /// In the first body's frame, in metres.
        1 position: Vector,
        /// On the first body over the step, in the world frame, in N·s.
        2 impulse: Vector = ZERO,
    }
}

choices! {
    /// What becomes of a pair.
    #[derive(Copy, Eq)]
    pub enum Filtering {
        /// It is kept.
        1 Keep,
        /// It is dropped until a shape's filter data or attributes change.
        2 Suppress,
        /// It is dropped until its bounds part, or its filtering is reset.
        3 Kill,
    }
}

flags! {
    /// The engine's `PairFlags`, bit for bit.
    pub struct PairFlags: u16 {
        /// The contacts push the bodies.
        const SOLVE_CONTACT = 0x0001;
        /// The contact modifier sees the contacts.
        const MODIFY_CONTACTS = 0x0002;
        /// The seven `NOTIFY_` flags for events, with the bits of [`ContactEvents`](super::ContactEvents).
        const EVENTS = 0x01fc;
        /// Reports have points.
        const NOTIFY_CONTACT_POINTS = 0x0200;
        /// Discrete and swept detection.
        const DETECTION = 0x0c00;
        /// Reports have velocities from before solving, velocities from after, and poses.
        const EXTRA_DATA = 0x7000;
    }
}
