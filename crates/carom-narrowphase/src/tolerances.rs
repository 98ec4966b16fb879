//! Every tolerance and iteration limit of the narrow phase. Changing one changes the results of simulations.
//!
//! Most lengths are fractions of the *size*, so that they hold at any scale. The size of a pair is the smaller of its
//! shapes' inner radii. Only [`MAX_LEVEL_DEPTH`] and [`MIN_GRAZE_DEPTH`] are tolerances in metres.

use carom_math::{Real, Vec3};

// GJK

/// The rounding error of single precision, as a fraction of a coordinate. Smaller differences are noise.
pub(crate) const ROUNDING: Real = 2e-7;
/// The most iterations of GJK. Polyhedra finish in a handful, but cylinders only converge.
pub(crate) const GJK_MAX_ITERATIONS: usize = 32;
/// GJK ends when its bounds on the distance agree to this fraction of it, or of the size if that is less. It is near the limit of single precision.
pub(crate) const GJK_CONVERGENCE: Real = 1e-5;
/// For shapes beyond the margin, GJK ends when its lower bound on the distance is this fraction of its upper one. A
/// tight bound lets the caller skip the pair for longer.
pub(crate) const GJK_EARLY_EXIT: Real = 0.8;

// The normal between any two convex shapes

/// Overlapping cores are moved this far apart before GJK runs, as a fraction of the size. It is far above rounding, and
/// too small to change which features are nearest.
pub(crate) const BACK_OFF_CLEARANCE: Real = 4e-3;
/// The clearance grows by this many rounding errors of the first shape's position, so that it still shows far from the
/// second shape's origin.
pub(crate) const BACK_OFF_ROUNDINGS: Real = 20.0;
/// The direction of a gap is trusted when the gap is above this fraction of the clearance. Below it, rounding turns the
/// normal.
pub(crate) const MIN_TRUSTED_GAP: Real = 0.25;
/// An overlap deeper than this fraction of the size goes to EPA, since the cached normal may lead out of the wrong
/// side.
pub(crate) const MAX_SHALLOW_DEPTH: Real = 0.7;
/// Backing off ends when two normals in a row agree to this cosine (0.8°). Clipping removes the error that is left.
pub(crate) const NORMAL_CONVERGED_COS: Real = 0.9999;
/// The most times that the cores are backed off in one search. With a cached simplex, once is usual.
pub(crate) const BACK_OFF_MAX_ITERATIONS: usize = 6;

// Closed forms

/// Two capsules' segments are parallel below this squared sine (0.06°), where they have no one nearest pair of points.
pub(crate) const SEGMENTS_PARALLEL_SIN_SQUARED: Real = 1e-6;
/// A face of the first box must beat one of the second by this fraction of the size, so that rounding does not switch
/// the normal between them.
pub(crate) const BOX_FACE_BIAS: Real = 1e-4;
/// A pair of edges must beat every face by this fraction of the size, so that a resting box keeps the normal of its
/// face.
pub(crate) const BOX_EDGE_BIAS: Real = 1e-3;
/// Two boxes' edges are parallel below this squared sine (0.2°). Their cross product is then noise, and the faces
/// beside them give the axis.
pub(crate) const BOX_EDGES_PARALLEL_SIN_SQUARED: Real = 1e-5;

// Clipping

/// A face within this cosine (1.1°) of the normal gives the normal, which is then free of the search's error.
pub(crate) const FACE_NORMAL_COS: Real = 0.9998;
/// A face beyond this cosine (60°) from the normal is too steep to be the reference face.
pub(crate) const MIN_REFERENCE_COS: Real = 0.5;
/// The cosine of the first shape's face must be greater by this for it to be the reference, so that rounding does not
/// switch the two.
pub(crate) const REFERENCE_FACE_BIAS: Real = 2e-6;
/// Corners up to this fraction of the size outside the reference face are not clipped, so that flush faces keep their
/// corners and feature ids.
pub(crate) const CLIP_SLOP: Real = 1e-3;
/// That for a face which is seen at a slant. Its plane rises above the solid beyond its edges, and most at a sharp corner.
pub(crate) const SLANTED_CLIP_SLOP: Real = 1e-4;
/// Clipped points are enough if one comes within this fraction of the size of the true gap. If none does, the nearest
/// point is added.
pub(crate) const CLIP_DEPTH_SLOP: Real = 4e-3;
/// Segments within this squared cosine (5.7°) of each other can lie side by side, and need two points so that they do
/// not rock.
pub(crate) const SIDE_BY_SIDE_COS_SQUARED: Real = 0.99;
/// Two curved sides that cross fall away from each other. Where their lines are this fraction of the size apart, that is by 0.3% of it.
pub(crate) const SIDE_BY_SIDE_OFFSET: Real = 0.08;
/// On a plane, a face's corners are enough if one comes within this fraction of the size of the shape's lowest point.
/// If none does, that point is added.
pub(crate) const PLANE_DEPTH_SLOP: Real = 1e-3;
/// A face that spans less than this share of a disc's diameter is the smaller of the two.
pub(crate) const SMALLER_THAN_DISC: Real = 0.99;

// Reducing a patch to four points

/// Points closer than this fraction of the size are merged, since a second one there adds no support.
pub(crate) const MERGE_DISTANCE: Real = 1e-3;
/// Depths within this fraction of the patch's radius count as equal (a tilt of 0.2° across it), so that a face at rest
/// keeps the same points.
pub(crate) const LEVEL_DEPTH: Real = 0.007;
/// Depths that differ by more than this, in metres, are never equal, so that a wide patch keeps its deepest point.
pub(crate) const MAX_LEVEL_DEPTH: Real = 2e-3;
/// A point's score is divided by 1 + this × its height in the air, in units of the level depth, so that points which
/// bear load are kept before wider ones.
pub(crate) const AIRBORNE_PENALTY: Real = 4.0;
/// That chooses the longest span. To either side of it, a point that hangs in the air counts for this share of its area.
pub(crate) const HANGING_SHARE: Real = 0.7;
/// Ground is uneven if its points are this many grazes off one plane.
pub(crate) const UNEVEN_GRAZES: Real = 0.02;
/// Spare points are at least this far apart.
pub(crate) const SPARE_SPACING: Real = 0.1;
/// A triangle ahead has a contact of its own if it rises into the path by more than this many grazes in a step, and this share of the path.
pub(crate) const RISE_GRAZES: Real = 1e-3;
pub(crate) const RISE_SINE: Real = 1e-4;
/// A path that crosses a triangle's plane short of it, and ends more than this many grazes deep, passes under it.
pub(crate) const MAX_RISE_GRAZES: Real = 2.0;
/// Of points that are equally deep, the one farthest in this direction is kept. It lies along no axis and no diagonal,
/// so that the choice does not flicker.
pub(crate) const TIE_BREAK_DIRECTION: Vec3 = Vec3::new(0.8, 0.52, 0.3);

// Triangles

/// An edge that bends by less than this sine (0.06°) is internal, and must not catch a body that slides over it.
pub(crate) const FLAT_EDGE_SIN: Real = 1e-3;
/// A normal within this cosine (0.06°) of a triangle's is the triangle's own, and needs no check against the
/// neighbours.
pub(crate) const TRIANGLE_NORMAL_COS: Real = 1.0 - 0.5 * FLAT_EDGE_SIN * FLAT_EDGE_SIN;
/// A clipped point is dropped if it is deeper than the nearest point by the margin plus this fraction of the size. It
/// belongs to a part that reaches round the edge and under the surface.
pub(crate) const TRIANGLE_DEPTH_SLOP: Real = 0.1;
/// A centre that has sunk through a triangle is treated as lying this fraction of the size in front of it, so that the
/// triangle and its neighbours still push.
pub(crate) const VIEWPOINT_HEIGHT: Real = 0.5;
/// A centre that passes within this fraction of the size of a triangle has crossed it, so that none slips between two.
pub(crate) const CROSSING_SLOP: Real = 1e-3;

/// An overlap along a triangle's normal that is deeper than this many grazes may be a shallow one from the side.
pub(crate) const SIDEWAYS_GRAZES: Real = 1.2;
/// It is one from the side if the way out there is shorter than this fraction of the way out along the normal.
pub(crate) const SIDEWAYS_DEPTH: Real = 0.25;
/// A push is from the side if its cosine with the triangle's normal is below this.
pub(crate) const SIDEWAYS_COS: Real = 0.5;
/// With this many triangles near a solid, those inside flat parts of the surface are dropped.
pub(crate) const MIN_THINNED_TRIANGLES: usize = 64;
/// This many flat parts are looked for.
pub(crate) const MAX_FLAT_PARTS: usize = 3;
/// A flat part keeps within this many grazes of its plane.
pub(crate) const FLAT_PART_GRAZES: Real = 0.05;
/// A solid that lands at a seam is held by a triangle if its lowest point is within this fraction of its size of lying over that.
pub(crate) const SEAM_LANDING_SLOP: Real = 0.05;

// Looking along a path

/// A graze is between these fractions of the size deep. The first is more than a body sinks where that can be seen.
pub(crate) const GRAZE_DEPTHS: [Real; 2] = [0.005, 0.02];
/// Within those, it is this deep, in metres, which is more than a body of any size sinks under its own weight.
pub(crate) const MIN_GRAZE_DEPTH: Real = 1e-3;
/// A path is followed for this many steps, since forces may lengthen it.
pub(crate) const PATH_OVERRUN: Real = 1.5;
/// It is followed for at least this fraction of the size, which is more than a ball covers in passing over a seam.
pub(crate) const PATH_MIN_LENGTH: Real = 0.3;
/// Shapes that close by less than this fraction of their motion slide along each other.
pub(crate) const PATH_SLIDING_COS: Real = 1e-4;
/// Shapes have met when their gap is below this fraction of a graze.
pub(crate) const PATH_ARRIVAL: Real = 0.02;
/// Normals within this cosine (0.1°) are the same.
pub(crate) const PATH_SAME_NORMAL_COS: Real = 0.999_998;
/// A contact is made again where the shapes meet, if they move sideways by more than this fraction of the size on the way.
pub(crate) const PATH_MAX_DRIFT: Real = 0.2;
/// The most samples on the way to a depth. Each at least halves the distance that is left.
pub(crate) const PATH_MAX_SAMPLES: usize = 10;
/// A normal within this cosine (0.05°) of a face's is the face's own.
pub(crate) const EXACT_FACE_COS: Real = 0.999_999_6;
/// The face along which a sliver can pass is within this cosine (26°) of the direction across the sliver.
pub(crate) const SLIVER_AXIS_COS: Real = 0.9;

// Time of impact

/// The *skin* is the depth of a graze. Each of the first iterations aims this many skins deep, which is clearly past a graze.
pub(crate) const TOI_FINE_DEPTH: Real = 2.0;
/// After this many iterations the advance takes coarse steps, so that a long slide ends soon. It may then pass a
/// shallow hit.
pub(crate) const TOI_FINE_ITERATIONS: usize = 16;
/// A coarse iteration aims this fraction of the size deep, which is too little to pass through a shape.
pub(crate) const TOI_COARSE_DEPTH: Real = 0.25;
/// The advance gives up after this many iterations, which bounds the cost of a fast spin.
pub(crate) const TOI_MAX_ITERATIONS: usize = 256;
/// Shapes that start in contact have an impact once they have closed by this fraction of the skin, so that it comes
/// later than the start.
pub(crate) const TOI_MIN_CLOSING: Real = 0.125;
/// A gentle impact is looked for only if the shapes close by this fraction of the skin, which is more than rounding.
pub(crate) const TOI_GENTLE_CLOSING: Real = 0.01;
/// It must also be set to pass the skin within this many times the cast's duration.
pub(crate) const TOI_GENTLE_STEPS: Real = 1000.0;
/// A shape comes down steeply if it closes at more than this fraction of its speed.
pub(crate) const TOI_STEEP_COS: Real = 0.02;
/// A deep overlap is this fraction of the size. With less, a shape's centre has not crossed the surface.
pub(crate) const TOI_DEEP: Real = 0.75;
/// A cast ends sunk if it is deeper than this fraction of the size: a little short of the tenth of the thickness that a blow may leave.
pub(crate) const TOI_SUNK: Real = 0.16;
/// The time of impact is refined until the gap is right to this fraction of the skin, so that the contact points are
/// found there.
pub(crate) const TOI_PRECISION: Real = 0.01;
/// The most iterations of that refinement. Every third is a bisection, so the bracket always shrinks.
pub(crate) const TOI_MAX_REFINEMENTS: usize = 24;
/// A path is looked up among triangles in segments of this many of the shape's radii, so that a diagonal path does not
/// gather a large box.
pub(crate) const PATH_SEGMENT_RADII: Real = 8.0;
/// The most such segments in one path, which bounds the cost for a tiny, fast shape.
pub(crate) const MAX_PATH_SEGMENTS: Real = 256.0;

// Distances and linear shape casts

/// A margin, in metres, that no gap reaches, so that every distance is exact and not only a bound.
pub(crate) const UNBOUNDED_MARGIN: Real = 1e12;
/// A cast has hit when its gap is below this fraction of the moving shape's inner radius, since Newton's method only
/// approaches zero.
pub(crate) const CAST_TOLERANCE: Real = 1e-4;
/// That tolerance grows by this fraction of the position and the distance moved, to cover their rounding.
pub(crate) const CAST_ROUNDING: Real = 4e-7;
/// The most iterations of a cast. Each at least halves the distance that is left, even at a graze.
pub(crate) const CAST_MAX_ITERATIONS: usize = 32;
/// A shape that is free to leave may close at this fraction of its speed, so that it can slide along what it touches.
pub(crate) const CAST_SLIDING_COS: Real = 1e-3;
/// A shape that closes at more than this fraction of its speed crosses the last of its gap in one step. At a graze,
/// that step could be long.
pub(crate) const CAST_HEAD_ON_COS: Real = 0.05;
