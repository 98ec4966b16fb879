//! Every tolerance of the collision pipeline, with its reason. Changing one changes the results of simulations.
//!
//! Most are fractions of a shape's own size, so that they hold at any scale. The two that are lengths say so. The
//! tolerances of contact generation itself are in `carom-narrowphase`.

use carom_math::Real;

// Touching.

/// The contact offset of a shape that is given none, where the other shape is given one, in metres. It is PhysX's default.
pub(crate) const DEFAULT_CONTACT_OFFSET: Real = 0.02;

/// Where neither is given one, shapes have a manifold within this fraction of the smaller outer radius. It
/// stops a body that another pushes in the course of the step.
pub(crate) const NEAR_RANGE: Real = 0.05;
/// That range is at most this, in metres, since gravity sets how much a body in a pile is jostled, whatever its size.
pub(crate) const MAX_NEAR_RANGE: Real = 0.02;
/// That range is at least this many times g Δt², which is more than a body falls from rest in a step.
pub(crate) const FALL_RANGE: Real = 1.2;
/// Such shapes meet at a gap of this many grazes, which is little more than rounding.
pub(crate) const MEETING_GAP: Real = 0.1;
/// If they are not solved, they touch within this many grazes.
pub(crate) const UNSOLVED_TOUCH_GAP: Real = 0.25;

/// Contacts whose normals are within this cosine (0.03°) lie in one plane, and do not hide each other.
pub(crate) const FLUSH_COSINE: Real = 0.999_999_9;
/// A shape's contact is hidden only if the shape rises above another's plane by less than this fraction of what the other
/// rises above its own.
pub(crate) const HIDDEN_RISE: Real = 0.25;
/// A rise counts for at least this many grazes there, which is more than rounding.
pub(crate) const MIN_RISE: Real = 0.02;
/// A contact spans a seam if its normal is within this cosine of the floor's,
pub(crate) const SPANNING_COSINE: Real = 0.8;
/// and its points lie over this many inner radii across the seam.
pub(crate) const SPANNING_REACH: Real = 0.25;

// Fat boxes in the broad phase.

/// Every box extends at least this far beyond its shape, in metres: more than a body falls from rest in a step of 1/60 s.
pub(crate) const MIN_BOX_OFFSET: Real = 0.004;
/// A moving shape's box is enlarged by this fraction of the geometric mean of its inner and outer radii. A larger
/// margin moves boxes less often, and finds more pairs that never touch.
pub(crate) const BOX_MARGIN: Real = 0.1;
/// For a shape with no inside, this fraction of its outer radius stands in for the inner radius in that margin.
pub(crate) const SURFACE_THICKNESS: Real = 0.01;
/// A box is stretched over this many steps of its body's motion, so that steady motion seldom moves it.
pub(crate) const PREDICTED_STEPS: Real = 4.0;
/// The limit on that stretch beyond one step, in outer radii. Beyond it the extra pairs cost more than the tree updates that it saves.
pub(crate) const MAX_STRETCH: Real = 3.0;
/// A box is shrunk when it has this many times the margin and the stretch that a new one would have. Otherwise a body
/// that has slowed down would keep the pairs of its fastest step.
pub(crate) const MAX_BOX_LOOSENESS: Real = 2.0;
/// Up to this rotation in a step, in radians, a path is bounded by its two ends and the bulge of its arc. Beyond it, a
/// swept ball is the tighter bound.
pub(crate) const MAX_ARC_ANGLE: Real = 1.0;

// Reusing a manifold between steps.

/// A manifold is reused until its shapes have moved by this fraction of the smaller inner radius. Flat faces keep
/// their points and their normal as they slide, so the error is only in where the patch ends.
pub(crate) const FLAT_REUSE_DISTANCE: Real = 0.03;
/// The same fraction for a manifold that treats a curved surface as flat. It is far smaller, because a stale point
/// resists rolling as a flat spot on a wheel does.
pub(crate) const CURVED_REUSE_DISTANCE: Real = 0.002;
/// Reuse also ends after this fraction of the speculative range, from the rest distance to the contact distance, so
/// that a point that the manifold lacks cannot come into contact.
pub(crate) const SPECULATIVE_REUSE_DISTANCE: Real = 0.5;
/// A manifold that bears no load is reused for no further than its gap, or this many grazes.
pub(crate) const UNLOADED_REUSE_DISTANCE: Real = 0.5;
/// A new patch continues an old manifold of its pair, and takes over its warm start, if the cosine between their
/// normals is above this. It is 11°: more than a resting contact turns in a step, and less than most edges.
pub(crate) const SAME_MANIFOLD_COSINE: Real = 0.98;

// Continuous collision detection.

/// A pair with CCD is swept only if its relative travel in a step exceeds this fraction of the smaller inner radius. With less,
/// a shape's centre cannot cross a surface unseen, so discrete detection pushes it out on the correct side.
pub(crate) const MIN_SWEPT_TRAVEL: Real = 0.75;
/// A foreseen pair without CCD is swept if its travel exceeds this many of the smaller outer radii. With less, a path
/// that the solver bends stays near its chord.
pub(crate) const MAX_FORESEEN_TRAVEL: Real = 2.0;
/// It is also swept if it turns by more than this in a step, in radians. Other corners come down than its manifold would hold.
pub(crate) const MAX_FORESEEN_TURN: Real = 0.5;
/// A thin shape may turn less. A corner sinks by about θ² R / 8 where the solver stops it, so θ² R is held to this many inner radii.
pub(crate) const MAX_FORESEEN_BEND: Real = 2.5;
/// Four points hold a rim while a step tilts it by up to this many inner radii. Between them it comes down by 0.3 of that.
pub(crate) const MAX_RIM_TRAVEL: Real = 0.3;
/// A disc lies so nearly level that its points may all be to one side as it rocks to the other. So its tilt counts this many times,
pub(crate) const DISC_TILT_WEIGHT: Real = 2.5;
/// if its outer radius is over this many inner radii.
pub(crate) const DISC_RATIO: Real = 3.0;
/// A corner that turns by θ leaves its tangent by θ² / 2 radii, which is as far as a rim comes down at a tilt of this many θ².
pub(crate) const ARC_AS_TILT: Real = 2.0;
/// Shapes are not swept if the balls round them stay apart by this fraction of their radii, which is more than a graze.
pub(crate) const RANGE_MARGIN: Real = 0.05;

// Dense streams of bodies.

/// A shape can be landing if it goes this many of its outer radii in a step, in the world and against a shape that it is near.
pub(crate) const MIN_STREAM_TRAVEL: Real = 0.5;
/// It must have this many pairs. With fewer, sweeps have passes enough.
pub(crate) const MIN_STREAM_PAIRS: usize = 8;
/// It must be in a group of this many neighbours that are as fast. Sweeps can follow fewer, such as the balls of a break.
pub(crate) const MIN_STREAM_SIZE: usize = 32;
/// It has a manifold with each dynamic shape within this many of the smaller outer radii.
pub(crate) const STREAM_RANGE: Real = 1.0;
/// Its pairs are left to the solver up to this travel in a step, in the smaller outer radii. A faster one is a shot.
pub(crate) const MAX_STREAM_TRAVEL: Real = 32.0;

// Links of articulations.

/// A link has a manifold with what this acceleration, in m/s², could bring it to in a step. Its drives give it far more than gravity does.
pub(crate) const LINK_ACCELERATION: Real = 100.0;
/// That range is at most this, in metres.
pub(crate) const MAX_LINK_RANGE: Real = 0.05;

// Scene queries.

/// A point is measured as a ball of this radius, in metres, which is then added back to the distance. The narrow
/// phase's tolerances are fractions of a size, so it cannot measure a shape with none.
pub(crate) const POINT_RADIUS: Real = 1e-3;

/// A shape is tilted by this many radians to find the farthest point of its contact. It is past the tilt at which a cylinder
/// gives up its fixed points.
pub(crate) const OUTLINE_TILT: Real = 0.04;
/// It is then brought this near, as a fraction of its outer radius. That is more than the depths that count as level.
pub(crate) const OUTLINE_CLEARANCE: Real = 0.01;
/// A manifold keeps such a point while its face is level to within this sine, and its normal has turned by less than this cosine (0.6°).
pub(crate) const LEVEL_SINE: Real = 0.01;
pub(crate) const UNTURNED_COSINE: Real = 0.99995;
