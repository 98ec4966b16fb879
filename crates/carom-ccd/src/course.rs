//! What continuous collision detection needs to know of the world, and the trait through which it asks.

use carom_core::{Response, Velocity};
use carom_geometry::Geometry;
use carom_math::{Mat3, Pose, Real, Rotation, Vec3};
use carom_narrowphase::{Glide, Sensitivity, Spot};
use carom_tasks::Executor;

/// A body's trajectory over the step, as it would be with no impact. Poses are of its centre of mass, and are measured from
/// its [origin](Course::origin).
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    /// Where it begins and ends.
    pub poses: [Pose; 2],
    /// How it moves at those times.
    pub velocities: [Velocity; 2],
    /// What gravity and forces give it in free flight, in m/s².
    pub acceleration: Vec3,
    /// Whether an impact can change its motion, as it can a dynamic body's.
    pub yields: bool,
}

/// A body's inverse mass and inverse inertia, in the world frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mobility {
    /// Along each axis, in 1/kg.
    pub inverse_mass: Vec3,
    /// About its centre of mass, in 1/(kg·m²).
    pub inverse_inertia: Mat3,
}

/// Two shapes that are to be swept.
#[derive(Clone, Copy, Debug)]
pub struct SweptPair {
    /// The number by which the [`Course`] knows the pair.
    pub id: u32,
    /// Orders impacts that come at the same time. It must be unique, and the same from run to run.
    pub key: u64,
    /// Its bodies. If the pair is solved, the first must be one that [yields](Flight::yields).
    pub bodies: [u32; 2],
    /// Whether its impacts apply impulses. If not, it is a sensor pair, whose impacts are only reported.
    pub solved: bool,
}

/// The shapes of a pair.
#[derive(Clone, Copy, Debug)]
pub struct Shapes<'a> {
    /// The two shapes. The first must be a solid.
    pub geometries: [&'a Geometry; 2],
    /// Where each is on its body.
    pub locals: [Pose; 2],
    /// How far from its body's centre a turn can move each, in metres.
    pub reaches: [Real; 2],
    /// The gap at which they meet, in metres.
    pub rest_distance: Real,
    /// Until an impact disturbs one, they are not swept if their relative motion in the step is no more than this, in metres.
    pub least_travel: Real,
}

/// The settings of continuous collision detection for one step.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Rules {
    pub(crate) duration: Real,
    pub(crate) passes: u32,
    pub(crate) bounce_threshold: Option<Real>,
    pub(crate) substep: Real,
}

impl Rules {
    /// For a step of `duration` seconds, in which a body takes up to `passes` impacts.
    pub fn new(duration: Real, passes: u32) -> Self {
        Self { duration, passes, bounce_threshold: None, substep: 0.0 }
    }

    /// Sets the closing speed, in m/s, above which an impact bounces. By default a bounce is held back only if the
    /// bodies' accelerations would end it within two steps.
    pub fn bounce_threshold(self, speed: Real) -> Self {
        Self { bounce_threshold: Some(speed), ..self }
    }

    /// Says that the flights come from semi-implicit Euler steps of this many seconds, whose velocities are half a step
    /// behind their positions. A bounce that ignored that would lose energy.
    pub fn substep(self, seconds: Real) -> Self {
        Self { substep: seconds, ..self }
    }
}

/// The parameters of one impact: its material response, and what a contact modifier may change.
#[derive(Clone, Copy, Debug)]
pub struct Law {
    /// Its friction and restitution.
    pub response: Response,
    /// The wanted velocity of the first shape relative to the second, in m/s.
    pub target_velocity: Vec3,
    /// The greatest normal impulse, in N·s. Shapes that it cannot stop go on through each other.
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

/// An impact on bodies that joints or resting contacts hold.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HeldImpact<'a> {
    /// The pair.
    pub pair: SweptPair,
    /// The time that is left of the step, in seconds.
    pub left: Real,
    /// Where the shapes meet.
    pub points: &'a [Vec3],
    /// From the second shape to the first.
    pub normal: Vec3,
    /// The coefficient of friction that applies.
    pub friction: Real,
    /// The restitution that applies.
    pub restitution: Real,
}

/// The impulse of an impact on the first body, in N·s, and where it acts.
#[derive(Clone, Copy, Debug)]
pub struct Impulse {
    /// The centre of pressure.
    pub position: Vec3,
    /// Along the normal.
    pub normal: Real,
    /// Across it.
    pub friction: Vec3,
}

/// The scene that a [`Sweeper`](crate::Sweeper) sweeps: the bodies and the pairs of one step. Bodies are named by dense indices.
pub trait Course: Sync {
    /// The trajectory that a body would follow if it hit nothing.
    fn flight(&self, body: u32) -> Flight;

    /// The pose of a body that is known to stay where it is, which saves asking for its flight. By default none is.
    fn fixed_pose(&self, _body: u32) -> Option<Pose> {
        None
    }

    /// The point of the world from which a body's poses are measured. One near each body keeps their precision far out. A
    /// pair's points, and the poses that come with them, are measured from its first body's. The default is the world's origin.
    fn origin(&self, _body: u32) -> Vec3 {
        Vec3::zeros()
    }

    /// The inverse mass and inertia of a body that [yields](Flight::yields), when it has this rotation.
    fn mobility(&self, body: u32, rotation: Rotation) -> Mobility;

    /// Keeps those paths of the moving bodies that may need a sweep, and [covers](Self::cover) them. By default it
    /// keeps all.
    fn choose(&mut self, executor: &dyn Executor, paths: &mut Vec<(u32, Glide, Real)>) {
        self.cover(executor, paths);
    }

    /// Runs the broad phase for these paths, so that [`pairs_of`](Self::pairs_of) gives whatever each may hit. A path
    /// is a body, its motion, and the seconds for which that lasts.
    fn cover(&mut self, executor: &dyn Executor, paths: &[(u32, Glide, Real)]);

    /// Whether the last [`cover`](Self::cover) found every pair. If not, its bodies are stopped. By default it has.
    fn has_covered(&self) -> bool {
        true
    }

    /// Appends the pairs of a body that are to be swept.
    fn pairs_of(&self, body: u32, pairs: &mut Vec<SweptPair>);

    /// The shapes of a pair.
    fn shapes(&self, pair: u32) -> Shapes<'_>;

    /// The distance between a pair's bodies beyond which its shapes cannot meet, however they turn. In a crowd it rules out
    /// most pairs at little cost. By default there is none.
    fn range(&self, _pair: u32) -> Real {
        Real::INFINITY
    }

    /// The parameters of a solved pair's impacts on a triangle (`u32::MAX` for none), if they do not depend on the hit
    /// point. Any thread can then work out those impacts, and [`law`](Self::law) is not called. The default is `None`.
    fn known_law(&self, _pair: u32, _triangle: u32) -> Option<Law> {
        None
    }

    /// The parameters of an impact between bodies at these poses, or `None` to let the shapes pass through each other.
    /// It may change the hit point, `spot`.
    fn law(&mut self, pair: u32, poses: [Pose; 2], spot: &mut Spot) -> Option<Law>;

    /// How closely a pair is swept, if at all, before and after an impact has `disturbed` one of its bodies.
    fn sensitivity(&self, _pair: u32, _disturbed: bool) -> Option<Sensitivity> {
        Some(Sensitivity::Plain)
    }

    /// The passes that a pair's bodies may take, if not those of the [`Rules`].
    fn passes(&self, _pair: u32) -> Option<u32> {
        None
    }

    /// The rotation and the angular velocity that a free body comes to from these in some seconds, if it precesses. By default none does.
    fn tumbled(&self, _body: u32, _rotation: Rotation, _spin: Vec3, _seconds: Real) -> Option<(Rotation, Vec3)> {
        None
    }

    /// Whether joints bend a body's flight.
    fn is_jointed(&self, _body: u32) -> bool {
        false
    }

    /// Whether joints or resting contacts may hold one of a pair's bodies.
    fn is_held(&self, _pair: &SweptPair) -> bool {
        false
    }

    /// Solves an impact of a held pair with all that holds it, and appends the new velocity of each body that it moves.
    /// Returns the impulse and a [ticket](crate::Impact::ticket), or `None` to have the two bodies solved alone.
    ///
    /// `state` gives any body's pose, from its own origin, and its velocity at that moment, and whether it can be moved.
    ///
    /// Calls may run at once, each with its own `worker` below the executor's count of threads. A result may be thrown away.
    fn transmit(
        &self,
        _worker: usize,
        _impact: &HeldImpact<'_>,
        _state: impl Fn(u32) -> (Pose, Velocity, bool),
        _moved: &mut Vec<(u32, Velocity)>,
    ) -> Option<(Impulse, u32)> {
        None
    }
}
