//! Every tolerance of the collision pipeline, with its reason. Changing one changes the results of simulations.
//!
//! Most are fractions of a shape's own size, so that they hold at any scale. The two that are lengths say so. The
//! tolerances of contact generation itself are in `carom-narrowphase`.

use carom_math::Real;

// Touching.

/// The contact offset of a shape that is given none, in metres. It is PhysX's default, for bodies of about a metre.
pub(crate) const DEFAULT_CONTACT_OFFSET: Real = 0.02;

// Fat boxes in the broad phase.

/// A moving shape's box is enlarged by this fraction of the geometric mean of its inner and outer radii. A larger
/// margin moves boxes less often, and finds more pairs that never touch.
pub(crate) const BOX_MARGIN: Real = 0.2;
/// For a shape with no inside, this fraction of its outer radius stands in for the inner radius in that margin.
pub(crate) const SURFACE_THICKNESS: Real = 0.01;
/// A box is stretched over this many steps of its body's motion, so that steady motion seldom moves it.
pub(crate) const PREDICTED_STEPS: Real = 4.0;
/// The limit on that stretch, in outer radii. Beyond it the extra pairs cost more than the tree updates that it saves.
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
pub(crate) const SPECULATIVE_REUSE_DISTANCE: Real = 0.25;
/// A new patch continues an old manifold of its pair, and takes over its warm start, if the cosine between their
/// normals is above this. It is 11°: more than a resting contact turns in a step, and less than most edges.
pub(crate) const SAME_MANIFOLD_COSINE: Real = 0.98;

// Continuous collision detection.

/// A pair is swept only if its relative travel in a step exceeds this fraction of the smaller inner radius. With less,
/// a shape's centre cannot cross a surface unseen, so discrete detection pushes it out on the correct side.
pub(crate) const MIN_SWEPT_TRAVEL: Real = 0.75;
/// For a pair to travel that far, one of its two bodies must travel half as far.
pub(crate) const MIN_SWEPT_BODY_TRAVEL: Real = 0.5 * MIN_SWEPT_TRAVEL;

// Scene queries.

/// A point is measured as a ball of this radius, in metres, which is then added back to the distance. The narrow
/// phase's tolerances are fractions of a size, so it cannot measure a shape with none.
pub(crate) const POINT_RADIUS: Real = 1e-3;
