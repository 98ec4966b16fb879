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
/// In a [bond](crate::bond) that spring is this many times softer. At 4, a wall of 20 courses flutters.
pub(crate) const BOND_SOFTENING: Real = 6.0;
/// Of the spring that closes a joint's gap, and pushes it back inside its limits.
pub(crate) const JOINT_FREQUENCY: Real = 0.25;
/// Overdamped, so that a joint closes without overshooting.
pub(crate) const JOINT_DAMPING_RATIO: Real = 2.0;

/// A warm start that is read from the change in velocity gathers rounding, which acts as a force that no impulse accounts for. So it
/// is summed from the impulses again after this many substeps.
pub(crate) const WARM_START_LIFE: u32 = 16;

/// A body whose mean spin in a step is within this fraction of its last spin was turning freely.
pub(crate) const FREE_TURN_TOLERANCE: Real = 0.02;
/// A contact's last impulse was a blow if the bodies' approach explains it, and only this fraction of it starts the next step:
/// enough to show that it bears load. With high friction at a corner, a blow that came again would hold itself up.
pub(crate) const KEPT_BLOW: Real = 1e-3;
/// It explains up to this many times the impulse that would stop them, since friction can press a corner in harder.
pub(crate) const BLOW_MARGIN: Real = 2.0;
/// It was a blow too if, as a lasting load, it would sink by the first of these many thicknesses, and it is the second times the
/// mean of its step.
pub(crate) const PASSED_BLOW: [Real; 2] = [0.1, 1.5];
/// Points closer than this, in metres, do not make two friction anchors.
pub(crate) const MIN_ANCHOR_SPAN: Real = 1e-4;
/// Iterations of restitution over the points of one manifold, so that a face that lands flat leaves flat.
pub(crate) const RESTITUTION_ITERATIONS: usize = 8;

/// A bounce is left to a sweep only if its approach covers this fraction of the thinner body in a step. A sweep could miss
/// a slower one.
pub(crate) const MIN_SWEPT_BOUNCE: Real = 4e-4;
/// Nor is it left to a sweep if the bodies already overlap by this fraction.
pub(crate) const MAX_SWEPT_OVERLAP: Real = 0.1;
/// A body that tumbles by more than this in a step, in radians, may bounce on a part that is not yet approaching.
pub(crate) const MAX_FORESEEN_TUMBLE: Real = 0.5;
/// A body is round where it touches if its spin moves no point along the normal at this share of the speed of its ends.
pub(crate) const ROUND_SWING: Real = 0.05;
/// A blow on held bodies is solved in rounds, each with the limits of friction that the one before it gave. In the last two they may only
/// fall. These are the rounds' shares of the penalty: soft rows show in few iterations which of them push and stick. The second list is for a large island.
pub(crate) const BLOW_ROUNDS: [&[f64]; 2] = [&[0.003, 0.003, 0.003, 0.01, 0.1, 1.0], &[0.1, 0.1, 1.0]];
/// There it is solved to this fraction of its speed.
pub(crate) const CROWDED_BLOW_TOLERANCE: f64 = 1e-3;
/// A blow is solved as in a large island if this many pairs of its bodies already slip on each other at this share of its speed.
pub(crate) const JUMBLE: (usize, f64) = (6, 0.1);
/// A blow begins with up to this many passes of Gauss–Seidel...
pub(crate) const BLOW_PASSES: usize = 48;
/// ...unless a body that holds it is this many times lighter than another. Such a blow is never solved roughly.
pub(crate) const EVEN_MASS_RATIO: f64 = 30.0;
/// A body has *strayed* from the path that detection foresaw if it is off by this fraction of its outer radius, and a step's
/// fall. That is the range of its manifolds, which is at most the second of these, in metres.
pub(crate) const STRAYING: [Real; 2] = [0.05, 0.02];
/// In a large island it is this fraction of its thickness. With less, its centre cannot pass a surface unseen.
pub(crate) const CROWDED_STRAYING: Real = 0.375;
/// A body can *wobble* off the points of its manifolds if it reaches the first of these many thicknesses from its centre, and
/// a step turns its rim by the second. So can a thicker one that turns by the third, in radians.
pub(crate) const WOBBLING: [Real; 3] = [1.2, 0.06, 0.25];
/// A spring this many times stiffer than one substep can show is as good as infinitely so.
pub(crate) const MAX_SPRING_GAIN: Real = 1e20;
/// The iterative solver can follow a compliant point while its stiffness × h² / mass is below this.
pub(crate) const MAX_ITERATIVE_SPRING: Real = 0.4;

/// A joint's row that keeps less than this fraction of its response, once made orthogonal to the others, repeats them.
pub(crate) const REDUNDANT_ROW_RESPONSE: Real = 1e-10;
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
/// A motor with gains has arrived when it is this near its position, in metres or radians.
pub(crate) const MOTOR_ARRIVED_DISTANCE: Real = 1e-4;
/// A hinge that is teleported more than this beyond a limit, in radians, may have been put a whole turn back.
pub(crate) const REWIND_MARGIN: Real = 0.01;

/// A body is split into copies if this many of its contacts have no colour.
pub(crate) const MIN_HUB_EDGES: u32 = 64;
/// Each copy takes at least this many of them.
pub(crate) const HUB_COPY_EDGES: u32 = 4;
/// It is at least this many times as heavy as their other bodies, since a contact is as soft as its lighter body is light.
pub(crate) const HUB_COPY_MASS: Real = 2.0;

/// An overlap that a manifold was made with is left to its spring once it is below this fraction of its island's tolerance.
pub(crate) const RECOVERED_OVERLAP: Real = 0.1;

// Which solver takes what. An error is a fraction of the thickness of the thinner body.

/// A body is taken to be no thinner than this fraction of its reach.
pub(crate) const MIN_THICKNESS: Real = 0.02;
/// An island of up to this many bodies is solved directly as a whole, in the very step in which it goes wrong.
pub(crate) const SMALL_ISLAND: u32 = 64;
/// A *tangle* is one of more than this many, most of them jointed and none to anything fixed, that is being struck. Ragdolls
/// that collide would cost the direct solver a hundred times what shorter substeps do.
pub(crate) const TANGLE: u32 = 24;
/// An island with this many more bodies than joints can be [rubble](crate::graph::rubble). With fewer, the direct solver is quick enough.
pub(crate) const MIN_RUBBLE: u32 = 7;

/// Rubble has a body that moves against another faster than the first of these, in thicknesses a second. Above the second it is plainly falling.
pub(crate) const RUBBLE_SPEEDS: [Real; 2] = [0.5, 10.0];

/// The error that is accepted in rubble where the most halvings leave more than a small island's.
pub(crate) const RUBBLE_TOLERANCE: Real = 0.01;

/// The error that is accepted in a small island: 0.1 mm on a 5 cm cube.
pub(crate) const FINE_TOLERANCE: Real = 0.002;
/// The accepted error grows in proportion to the number of bodies, up to this. In a large pile it cannot be seen.
pub(crate) const COARSE_TOLERANCE: Real = 0.03;
/// After a blow, the accepted error is this fraction of the distance that the blow's speed covers in a step.
pub(crate) const BLOW_TRAVEL: Real = 0.5;
/// It is never more than the first of these in a small island, or the second in any other.
pub(crate) const STRUCK_TOLERANCES: [Real; 2] = [0.1, 0.3];
/// It fades with this time constant, in seconds, which is three times that with which an overlap is pushed out.
pub(crate) const BLOW_FADING_TIME: Real = 0.25;
/// A face lands flat if its points arrive within this fraction of a step of each other.
pub(crate) const FLAT_LANDING_SPREAD: Real = 0.05;
/// A blow at several points is solved directly if its speed covers this many thicknesses in a step.
pub(crate) const VIOLENT_TRAVEL: Real = 4.0;
/// So is one whose speed covers the first of these many, and whose impulse is the second times what would stop its two bodies alone.
pub(crate) const CRUSHING: [Real; 2] = [0.05, 10.0];
/// So is a blow on a corner with more friction than this. A corner is a point whose effective mass is below the next fraction.
pub(crate) const JAMMING_FRICTION: Real = 0.7;
pub(crate) const CORNER_MASS: Real = 0.95;
/// So is a contact that begins a step this deep, among too few bodies to be rubble.
pub(crate) const SINKING: Real = 0.06;
/// A body tumbles if the sine of the angle between its spin and its angular momentum is above this.
pub(crate) const TUMBLING_SINE: Real = 0.02;
/// Such a body is solved directly where it touches, if it turns by more than this in a step, in radians.
pub(crate) const MAX_ITERATIVE_TUMBLE: Real = 4.0;
/// So is a capsule on a fixed surface, among too few bodies to be rubble, if a step's turn bends the path of one of its ends by this
/// many radii. It would sink by over twice as much.
pub(crate) const MAX_STEADY_BEND: Real = 0.06;
/// Its points are within this many radii of its axis.
pub(crate) const ON_AXIS: Real = 0.01;
/// A jointed body that turns faster than this, in rad/s, would be braked by the iterative solver at over 0.01% a second.
pub(crate) const MAX_ITERATIVE_SPIN: Real = 0.15;
/// Rows turn with bodies that spin faster than this, in rad/s. At that rate constant ones let a rider creep outward by 0.1% a minute.
pub(crate) const MIN_TURNING_SPIN: Real = 0.05;
/// In a large island their centres must also be this many times as far apart as the smaller reaches.
pub(crate) const FAR_OUT: Real = 4.0;
/// A body goes round with another while its velocity, or its spin, differs by less than this share from what that would give it.
pub(crate) const TURNING_MISMATCH: Real = 0.5;
/// A surface is that of a roller where its normal is within this cosine of pointing straight away from the axis.
pub(crate) const ROLLER_COSINE: Real = 0.5;
/// A body goes back to the iterative solver only once the error would be this many times below the tolerance.
pub(crate) const HYSTERESIS: Real = 1.5;
/// A large island is a heap unless its flat contacts are at least this many times the others.
pub(crate) const FLAT_MAJORITY: i32 = 2;
/// That counts the contacts that bear this fraction of the weight of their lighter body.
pub(crate) const BEARING_SHARE: Real = 0.5;
/// Jointed bodies are loose too, in a heap that has a joint for every this many bodies.
pub(crate) const JOINTED_HEAP_SHARE: u32 = 2;
/// The error that is accepted among the loose bodies of a heap.
pub(crate) const HEAP_TOLERANCE: Real = 0.1;
/// A wall may bear this share of the load at which it would buckle on its contacts' springs.
pub(crate) const MAX_BUCKLING_SHARE: Real = 0.7;
/// A course of a wall lies on a face whose normal is within this cosine (37°) of gravity.
pub(crate) const BED_COSINE: Real = 0.8;
/// Three of its points are within this many thicknesses of touching.
pub(crate) const BED_GAP: Real = 0.003;
/// A body is leant on if a point or an edge presses on it with this share of the force on its bed.
pub(crate) const BRACED_SHARE: Real = 0.02;
/// A heap seldom has this many bodies that lie flat on each other, and a wall with fewer courses does not flutter.
pub(crate) const WALL_COURSES: u32 = 5;
/// The stretch of a bond's friction that is accepted, where the island's tolerance is less.
pub(crate) const MIN_SHEAR_TOLERANCE: Real = 0.01;
/// Two bodies are laid in a bond if one is this many thicknesses to the side of the other.
pub(crate) const BOND_OFFSET: Real = 0.25;
/// In a large island, bodies whose masses differ this many times are solved directly as soon as they meet.
pub(crate) const FORESEEN_MASS_RATIO: Real = 30.0;
/// That is not so if the heavy one lies within this cosine (45°) of straight below the other.
pub(crate) const BENEATH_COSINE: Real = 0.7;
/// The troubled bodies of a large island are few while they are one in the first of these, or in a structure the second.
pub(crate) const REGION_ALLOWANCE: [u32; 2] = [128, 16];
/// So are the loose bodies of a heap while they are one in the first of these, or the second.
pub(crate) const LOOSE_ALLOWANCE: [u32; 2] = [32, 8];
/// None of those may have an error of this many times the tolerance.
pub(crate) const GROSS_ERROR: Real = 3.0;
/// The most times that a large island's substeps are halved, which makes its contacts 512 times as stiff.
pub(crate) const MAX_HALVINGS: usize = 5;
/// With shorter substeps the springs get this fraction of the stiffness that those could carry. With all of it, a heavy load
/// would ring on and on.
pub(crate) const REFINED_STIFFNESS: Real = 0.5;
/// A halving that is no longer needed fades in this time, in seconds, and is given up when half of it has.
pub(crate) const HALVING_HOLD_TIME: Real = 1.0;
/// The most bodies in one system.
pub(crate) const MAX_SYSTEM: usize = 1024;
/// The most products of 6×6 blocks that factoring a system of a large island may take, for each of its bodies.
pub(crate) const MAX_FACTOR_WORK: usize = 100;
/// That counts the contacts that bear load as the step begins. Those that come to do so may multiply it by this.
pub(crate) const FACTOR_WORK_MARGIN: usize = 4;
/// An island is calm while blows have raised its tolerance by no more than this factor.
pub(crate) const CALM: Real = 4.0;
/// A calm structure is taken whole if one in this many of its bodies is troubled, or it has no more bodies than the next.
pub(crate) const WHOLE_STRUCTURE_SHARE: u32 = 16;
pub(crate) const MIDDLING_ISLAND: u32 = 256;

// The direct solver. Of a pair of tolerances, the first is for a small island at rest, and the second is the most to which
// that grows with the island's own tolerance.

/// The penalty on a row, as a multiple of the mass of its whole system. With much less, the impulses of a tall stack take
/// many rounds to settle. With much more, Newton's method needs many iterations to find which contacts stick.
pub(crate) const PENALTY_RATIO: f64 = 1000.0;
/// Where less accuracy is needed the penalty is less, but at least this multiple of the mass of the heaviest body.
pub(crate) const MIN_PENALTY_RATIO: f64 = 10.0;
/// Rows that only push against each other lose this fraction of their impulse in a solve, so that it cannot build up.
pub(crate) const SELF_STRESS_DECAY: f64 = 1e-3;
/// A joint that is farther than this from its static body's origin, in metres, is placed in double precision.
pub(crate) const FAR_JOINT_ARM: Real = 16.0;
/// A gap below this fraction of a body's thickness counts as none, so that rounding cannot choose which points bear load.
pub(crate) const SLOP: f64 = 1e-4;
/// So does a gap below this fraction of the lengths that it is found from: a few units in the last place of a single-precision number.
pub(crate) const ROUNDING: f64 = 4e-7;
/// A solve stops when no velocity is off by more than this fraction of what gravity or a force adds in a substep.
pub(crate) const NEWTON_TOLERANCES: [f64; 2] = [1e-4, 0.1];
/// To that is added this fraction of the greatest speed, for where nothing pushes.
pub(crate) const SPEED_TOLERANCES: [f64; 2] = [1e-7, 1e-5];
/// The most Newton iterations for one solve and all its rounds, and the least to which a dense system is cut.
pub(crate) const NEWTON_ITERATIONS: [usize; 2] = [100, 25];
/// The factor is made again when an iteration leaves more than this fraction of the residual.
pub(crate) const STALE_FACTOR_PROGRESS: f64 = 0.1;
/// A line search stops when the slope is down to this fraction of what it was.
pub(crate) const LINE_SEARCH_TOLERANCE: f64 = 1e-2;
/// Halving a bracket this many times uses up the digits of a double.
pub(crate) const LINE_SEARCH_ITERATIONS: usize = 50;
/// The most times that a substep is solved, each from the impulses, limits and curvature that the one before it found.
pub(crate) const MAX_ROUNDS: usize = 16;
/// After this many of those rounds the limits of friction may only fall, so that they settle.
pub(crate) const FRICTION_ROUNDS: usize = 6;
/// A limit of friction that is within this fraction of what the normal impulse gives needs no more rounds.
pub(crate) const FRICTION_LIMIT_TOLERANCES: [f64; 2] = [5e-3, 0.3];
/// Nor does a row that gives way by less than this fraction of the thinnest body in a second.
pub(crate) const YIELD_TOLERANCES: [f64; 2] = [2e-3, 1.0];
/// Nor does a joint's curvature that is right to this fraction. A whirling arm loses energy in proportion.
pub(crate) const CURVATURE_TOLERANCES: [f64; 2] = [1e-4, 0.02];
/// A round that leaves more than this fraction of the error in curvature shows that there is no curved step nearby.
pub(crate) const CURVATURE_PROGRESS: f64 = 0.7;
/// A moment of inertia is at least this many times h² × force × arm. Each round then cuts the error in curvature by four.
pub(crate) const TENSION_MARGIN: f64 = 2.0;
/// A substep is solved again if its loads turn out to need this many times the moment that it used.
pub(crate) const SNAP_RATIO: f64 = 2.0;
/// In a substep, the added inertia of two jointed links loses this fraction of the difference in their turning.
pub(crate) const ZIGZAG_DRAG: f64 = 0.25;
/// A step is easy if each substep needs fewer iterations of searching than the first of these, hard above the second, and very
/// hard above the third.
pub(crate) const SEARCHING_ITERATIONS: [f64; 3] = [1.0, 4.0, 24.0];
/// What each of those kinds of step multiplies a system's looseness by.
pub(crate) const LOOSENING: [f64; 3] = [0.95, 1.25, 4.0];
/// The looseness is at most the speed of the fastest body, in thicknesses a second, over this.
pub(crate) const LOOSENING_SPEED: f64 = 0.5;
/// At this looseness a system is solved as one in a large pile is.
pub(crate) const MAX_LOOSENESS: f64 = 15.0;
/// A free body's flight is cut into pieces in which it wobbles by at most this, in radians, up to this many.
pub(crate) const MAX_FLIGHT_TURN: f64 = 0.1;
pub(crate) const MAX_FLIGHT_PIECES: usize = 16;
/// A wobble of less than this, in radians, is left out. It is far below the rounding of a stored rotation.
pub(crate) const MIN_FLIGHT_TURN: f64 = 1e-9;
/// One that spins too fast for that many is slowed, if it would gain more than this fraction of its energy.
pub(crate) const MAX_FLIGHT_GAIN: f64 = 1e-7;
/// After a swept impact a body turns steadily if that would turn its angular momentum by less than this, in radians.
pub(crate) const MIN_PRECESSION: f64 = 0.002;
/// A system is at rest while no point of a body covers this fraction of its thickness in a second.
pub(crate) const RESTING_SPEED: Real = 0.005;
/// The forces on a body balance if they cancel to within this fraction of their sum: a few times the rounding of single precision.
pub(crate) const BALANCE: f64 = 1e-6;
/// It is still if this fraction of that sum would stop it in a step.
pub(crate) const STILLNESS: f64 = 1e-4;
/// A face braces a body if three of its points each bear this share of its load, and as much friction is to spare.
pub(crate) const BRACING_SHARE: Real = 0.01;
/// A mechanism's substep is cut short enough for its longest link, as a pendulum, to go through this phase, in radians.
pub(crate) const MAX_SUBSTEP_SWING: Real = 0.05;
/// It is also cut short enough for each anchor to go round its body by at most this angle.
pub(crate) const MAX_SUBSTEP_WHIRL: Real = 0.25;
/// It is cut into at most this many parts.
pub(crate) const MAX_REFINEMENT: u32 = 8;
/// A step is taken again if added inertia took this fraction of the mechanism's energy.
pub(crate) const MAX_ENERGY_LOSS: f64 = 0.005;
/// It is taken again, up to twice, if added inertia gave this fraction.
pub(crate) const MAX_ENERGY_GAIN: f64 = 0.001;
/// Each substep is then cut into this many more parts.
pub(crate) const RETRY_REFINEMENT: u32 = 4;
/// A step is taken again up to this many times with a wider [support](crate::support). On a disc, each leaves out a quarter as much.
pub(crate) const WIDENING_TRIES: usize = 4;
/// A face has tipped if its idle points have risen by this fraction of its body's thickness in a step.
pub(crate) const TIPPING_RISE: Real = 1e-4;
/// Only a face that is level to within this sine is widened. A steeper one has its deepest point already.
pub(crate) const LEVEL_SUPPORT: Real = 0.02;
/// A new point must widen it by this fraction.
pub(crate) const MIN_WIDENING: Real = 0.003;
/// The most corrections of position in a step. Each takes out a joint's gap to first order.
pub(crate) const CORRECTION_ROUNDS: usize = 4;
/// The most that one correction may turn a body, in radians, for first order to hold.
pub(crate) const MAX_CORRECTION_TURN: f64 = 0.3;
/// A joint that is open by more than its bodies' thickness closes by at least this fraction in a step.
pub(crate) const JOINT_RECOVERY: f64 = 0.25;

/// When steps get shorter, the iterative solver's springs stiffen to match with this time constant, in seconds.
pub(crate) const RETUNING_TIME: Real = 0.25;
/// A substep is short if it is less than this fraction of the one to which they are tuned.
pub(crate) const SHORT_STEP: Real = 0.5;

// Sleep, when no speed is given for it. Lengths are fractions of a body's thickness.

/// A thicker body is judged as if it were this thick, in metres, since what lies beside it may be small.
pub(crate) const MAX_SLEEP_SIZE: Real = 1.0;
/// A body at rest drifts by no more than its island's tolerance in this time, in seconds: 0.1% a second in a small one.
pub(crate) const SLEEP_DRIFT_TIME: Real = 2.0;
/// An island that rests on nothing would drift on for ever, so its tolerance is this fraction of what it would be.
pub(crate) const AFLOAT_TOLERANCE: Real = 0.01;
/// It may tremble by this much.
pub(crate) const SLEEP_EXCURSION: Real = 0.01;
/// It may tremble at the speed that would cover its island's tolerance this many times a second.
pub(crate) const SLEEP_TREMBLE_RATE: Real = 125.0;
/// The iterative solver's creep in a heap does not shrink with its bodies, so the tolerance there is at least this, in metres.
pub(crate) const HEAP_CREEP: Real = 0.01;
/// It is at most this fraction of a body's thickness. A refined island creeps as a heap does.
pub(crate) const MAX_HEAP_CREEP: Real = 0.3;
/// A body is watched afresh once it is this many times slower than it has been on average.
pub(crate) const SLEEP_SETTLING: Real = 3.0;

/// A body of a dense stream that is landing goes at most this fraction of its size in a substep.
pub(crate) const LANDING_TRAVEL: Real = 0.1;

// Articulations.

/// The most that the predicted speed of a joint may be off, times the substep, in radians or metres.
pub(crate) const MAX_MISPREDICTION: f64 = 1e-3;
/// To that is added this share of how much farther than usual a joint may move in a substep, whose own error then hides more.
pub(crate) const COARSE_MISPREDICTION: f64 = 0.3;
/// The first of those, for a tree with no damper, in which the errors in its energy add up for good.
pub(crate) const MAX_UNDAMPED_MISPREDICTION: f64 = 1e-5;
/// A joint's limit that is passed by less than this, in radians or metres, is left as it is.
pub(crate) const COORDINATE_SLOP: f64 = 2e-6;
/// No pivot of a tree is less than this fraction of its typical inertia. Joints that line up would have none.
pub(crate) const MIN_NODE_PIVOT: f64 = 1e-6;
/// The most pairs of links, or of a link and a free body, that the factor couples. Its cost grows with their square.
pub(crate) const MAX_COUPLINGS: usize = 64;
/// The most parts into which the substeps of an articulation that whirls are cut.
pub(crate) const MAX_TREE_REFINEMENT: u32 = 64;
/// A link's inertia in a zigzag is raised to this many times h² times its geometric stiffness. A quarter would just be stable.
pub(crate) const LINK_TENSION_INERTIA: f64 = 1.0;
/// That stiffness is remembered for about this many seconds, since a load that bounces pulls only now and then.
pub(crate) const LINK_TENSION_MEMORY: f64 = 0.1;
/// It is remembered as no more than this, in N·m.
pub(crate) const MAX_LINK_STIFFNESS: f64 = 1e15;
/// A step in which a tree was too taut, or did not keep its energy, is taken again up to this many times.
pub(crate) const TREE_RETRIES: usize = 12;
/// It has not if it ends with this fraction more or less than it was given.
pub(crate) const MAX_TREE_ENERGY_ERROR: f64 = 0.001;
/// A loss is tried again for as long as shorter substeps cut it to less than this share.
pub(crate) const RETRY_PROGRESS: f64 = 0.7;
/// Those tries may have up to this many substeps, if that is more than whirling allows,
pub(crate) const MAX_RETRY_SUBSTEPS: u32 = 4096;
/// and if the substeps times the links come to no more than this, which is some 20 ms of work.
pub(crate) const MAX_RETRY_WORK: usize = 1 << 17;
/// A free body, a contact or a joint costs about as much as this many links.
pub(crate) const BODY_AS_LINKS: usize = 8;
/// If it gains in the shortest substeps too, this share of the island's mass brakes each link, and then ten times more at each try.
pub(crate) const FIRST_BRAKE: f64 = 1e-4;
/// A step that has blown up shows a false tension. So at first it is held to what gives the whole island this many m/s².
pub(crate) const TAUT_ACCELERATION: f64 = 1000.0;
/// A link with no shape is taken to be at least this thick, as a fraction of the lever of the joint that moves it.
pub(crate) const SHAPELESS_THICKNESS: f64 = 0.3;
/// An articulation's substeps are cut until no joint moves by more than this in one, in radians or metres.
/// With fewer substeps than the default, the bound is the second of these over their number, or asking for fewer would save nothing.
pub(crate) const MAX_JOINT_TRAVEL: [Real; 2] = [0.1, 0.4];
/// A joint that dry friction holds gives way like a spring by this much before it slips, in radians or metres, as real ones do.
/// With none, friction and the contacts that hold the same joint contend for its load, and each solve takes more iterations.
pub(crate) const PRESLIDING: f64 = 1e-5;
/// The share of its drift from a link's friction anchor that a body makes good in a step.
pub(crate) const GRIP_RECOVERY: f64 = 0.5;
/// An anchor that turns is drawn back with no more than this share of the force that it bears.
pub(crate) const MAX_TURNING_PULL: f64 = 0.05;
/// It is kept while it slips more slowly than this, in m/s.
pub(crate) const MAX_TURNING_SLIP: f64 = 0.002;
/// A solve with an articulation takes this many whole Newton steps before it turns to a line search.
pub(crate) const BOLD_STEPS: usize = 8;
/// It may take this many times as many iterations, since no other solver can take over. The last hundred are never whole steps.
pub(crate) const TREE_BUDGET_FACTOR: usize = 4;
/// After this many Newton steps on a lone tree's impulses, its step is left to Newton's method on the velocities, which cannot cycle.
pub(crate) const IMPULSE_ITERATIONS: usize = 24;
/// A step on those impulses that stops where friction starts or ends sliding still goes this share of the way, or it could stall.
pub(crate) const LEAST_CAREFUL_STEP: f64 = 0.02;
/// With an articulation, the limits of friction are eased toward their loads, and may rise for this many rounds.
pub(crate) const TREE_FRICTION_ROUNDS: usize = 13;
/// One round cuts the share of their change that they take to no less than this much of what it was.
pub(crate) const MIN_EASING: f64 = 0.2;
