//! What a sweep needs to know of the world.

use carom_core::{Response, Velocity};
use carom_geometry::Geometry;
use carom_math::{Mat3, Pose, Real, Rotation, Vec3};
use carom_narrowphase::{Glide, Spot};
use carom_tasks::Executor;

/// A body's step, as it would be with no impact. Poses are of its centre of mass.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    /// Where it begins and ends.
    pub poses: [Pose; 2],
    /// How it moves at those times.
    pub velocities: [Velocity; 2],
    /// What gravity and forces give it in free flight, in m/s².
    pub acceleration: Vec3,
    /// Whether an impact can change its motion.
    pub yields: bool,
}

/// How a body answers to an impulse, in the world frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mobility {
    /// Along each axis.
    pub inverse_mass: Vec3,
    /// About its centre of mass.
    pub inverse_inertia: Mat3,
}

/// Two shapes that are to be swept.
#[derive(Clone, Copy, Debug)]
pub struct SweptPair {
    /// The course's number for it.
    pub id: u32,
    /// Unique, and the same from run to run. It breaks ties.
    pub key: u64,
    /// If it is solved, the first yields.
    pub bodies: [u32; 2],
    /// Whether its impacts push. If not, it only senses.
    pub solved: bool,
}

/// The shapes of a pair.
#[derive(Clone, Copy, Debug)]
pub struct Shapes<'a> {
    /// The first is a solid.
    pub geometries: [&'a Geometry; 2],
    /// Where each is on its body.
    pub locals: [Pose; 2],
    /// How far from its body's centre a turn can move each, in metres.
    pub reaches: [Real; 2],
    /// The gap at which they meet, in metres.
    pub rest_distance: Real,
    /// They are not swept while their relative motion, over a whole step, is no more than this, in metres.
    pub least_travel: Real,
}

/// How one step is swept.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Rules {
    pub(crate) duration: Real,
    pub(crate) passes: u32,
    pub(crate) bounce_threshold: Real,
}

impl Rules {
    /// For a step of `duration` seconds, in which a body takes up to `passes` impacts.
    pub fn new(duration: Real, passes: u32) -> Self {
        Self { duration, passes, bounce_threshold: 0.0 }
    }

    /// Sets the closing speed, in m/s, above which an impact bounces. The default is 0.
    pub fn bounce_threshold(self, speed: Real) -> Self {
        Self { bounce_threshold: speed, ..self }
    }
}

/// How one impact acts.
#[derive(Clone, Copy, Debug)]
pub struct Law {
    /// Its friction and restitution.
    pub response: Response,
    /// The wanted velocity of the first shape relative to the second, in m/s.
    pub target_velocity: Vec3,
    /// The most normal impulse, in N·s. Shapes that it cannot stop go on through each other.
    pub max_impulse: Real,
    /// The factors on each body's inverse mass, and on its inverse inertia.
    pub scales: [[Real; 2]; 2],
}

impl From<Response> for Law {
    /// With no target velocity, limit or scale.
    #[inline]
    fn from(response: Response) -> Self {
        Self { response, target_velocity: Vec3::zeros(), max_impulse: Real::MAX, scales: [[1.0; 2]; 2] }
    }
}

/// The bodies and the pairs of one step. Bodies are named by dense indices.
pub trait Course: Sync {
    /// What a body would do if it met nothing.
    fn flight(&self, body: u32) -> Flight;

    /// How a body that yields answers to an impulse, when it is turned so.
    fn mobility(&self, body: u32, rotation: Rotation) -> Mobility;

    /// Keeps those of the movers' paths that may need a sweep, and [covers](Self::cover) them. By default all do.
    fn choose(&mut self, executor: &dyn Executor, paths: &mut Vec<(u32, Glide, Real)>) {
        self.cover(executor, paths);
    }

    /// Sees that there is a pair for whatever these bodies may meet, each as it glides for some seconds.
    fn cover(&mut self, executor: &dyn Executor, paths: &[(u32, Glide, Real)]);

    /// Appends the pairs of a body that are to be swept.
    fn pairs_of(&self, body: u32, pairs: &mut Vec<SweptPair>);

    /// The shapes of a pair.
    fn shapes(&self, pair: u32) -> Shapes<'_>;

    /// The law of a solved pair's impacts on a triangle, or on `u32::MAX`, if it is known without more. Any thread can
    /// then work them out, and [`law`](Self::law) is not asked. By default it is not known.
    fn known_law(&self, _pair: u32, _triangle: u32) -> Option<Law> {
        None
    }

    /// The law of an impact between bodies at these poses, or `None` to let it pass. It may change the spot.
    fn law(&mut self, pair: u32, poses: [Pose; 2], spot: &mut Spot) -> Option<Law>;
}
