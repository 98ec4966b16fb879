//! Every tolerance and tuned constant that affects the solver's results.
//!
//! Sizes of groups and of blocks of work affect only speed, and lie beside the code that uses them.

use carom_math::Real;

/// A body that would pass this speed, in m/s or rad/s, has overflowed.
pub const MAX_SPEED: Real = 1e9;

// Contacts and joints are springs. Their frequencies are given as fractions of the substep rate, since that bounds what
// one pass can carry. Two passes a substep damp a spring only below 1/π, and damp it less the nearer it comes.

/// A patch resists tilting with this frequency. Below 0.27 a column of 25 cubes buckles under its own weight.
pub(crate) const TILT_FREQUENCY: Real = 0.29;
/// A patch sinks as a whole with this frequency, which leaves enough damping for a pile 80 deep to stop ringing.
pub(crate) const SINK_FREQUENCY: Real = 0.2;
/// Heavily overdamped, so that removing an overlap does not throw bodies apart.
pub(crate) const CONTACT_DAMPING_RATIO: Real = 15.0;
/// Of the spring that pulls a friction anchor back to where it gripped. A stiffer one keeps tall stacks moving.
pub(crate) const FRICTION_FREQUENCY: Real = 0.07;
/// Overdamped, so that a gripped body does not ring.
pub(crate) const FRICTION_DAMPING_RATIO: Real = 10.0;
/// Of the spring that closes a joint's gap, and pushes it back inside its limits.
pub(crate) const JOINT_FREQUENCY: Real = 0.25;
/// Overdamped, so that a joint closes without overshooting.
pub(crate) const JOINT_DAMPING_RATIO: Real = 2.0;

/// Points closer than this, in metres, do not make two friction anchors.
pub(crate) const MIN_ANCHOR_SPAN: Real = 1e-4;
/// Iterations of restitution over the points of one manifold, so that a face that lands flat leaves flat.
pub(crate) const RESTITUTION_ITERATIONS: usize = 8;
/// The push-out speeds of a body that overlaps very many others add up to this many times the setting.
pub(crate) const CROWDED_PUSH_OUT_TOTAL: Real = 8.0;

/// A spring this many times stiffer than one substep can show is as good as infinitely so.
pub(crate) const MAX_SPRING_GAIN: Real = 1e20;
/// A compliant point gets extra damping as its stiffness × h² / mass goes from this to twice this.
pub(crate) const SPRING_DAMPING_ONSET: Real = 0.4;
/// The greatest fraction of its excess depth that such a point recovers in a substep.
pub(crate) const MAX_SPRING_RECOVERY: Real = 0.15;
/// The least such fraction.
pub(crate) const MIN_SPRING_RECOVERY: Real = 0.004;
/// Between those, the fraction is this acceleration, in m/s², over the one that the point's force would give its own
/// bodies. A point that bears much more than their weight is likely to be under a pile, which answers slowly.
pub(crate) const SPRING_RECOVERY_ACCELERATION: Real = 2.0;

/// A joint's row that keeps less than this fraction of its response, once made orthogonal to the others, repeats them.
pub(crate) const REDUNDANT_ROW_RESPONSE: Real = 1e-10;
/// The most that moving a joint's rows may change the turn that its warm start gives in one substep, in radians.
pub(crate) const MAX_WARM_START_TURN: Real = 0.25;
/// The cosine of half a joint's swing is held above this, which keeps its rows finite at half a turn.
pub(crate) const MIN_SWING_COSINE: Real = 1e-3;
/// Below this squared swing, (θ cot θ − 1) / θ² is nearer to its limit of −1/3 than to its rounded value.
pub(crate) const SMALL_SWING: Real = 1e-2;
/// Anchors closer than this, in metres, give a distance joint no direction.
pub(crate) const MIN_JOINT_DISTANCE: Real = 1e-9;
/// Keeps a servo's acceleration finite, so that times no distance it is zero.
pub(crate) const MAX_SERVO_ACCELERATION: Real = 1e20;
/// A motor whose target speed is below this, in m/s or rad/s, has arrived, and lets its bodies sleep.
pub(crate) const MOTOR_ARRIVED_SPEED: Real = 1e-3;
