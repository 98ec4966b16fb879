//! What a world needs, beside its [`World`], to go on bit for bit: warm starts, caches, and the order of solving.
//!
//! A world that is loaded without it goes on soundly. So these types may change in any way, as long as
//! [`SolverState::VERSION`] is raised.

use super::common::{Pose, Vector, ZERO};
use super::macros::records;
use super::world::World;

records! {
    /// The state of the solver and of collision detection. Its lists run beside those of the [`World`].
    #[derive(Default)]
    pub struct SolverState {
        /// The least and the greatest corner of each live shape's box in the broad phase, in the order of the indices.
        2 shape_bounds: Vec<[Vector; 2]>,
        /// One for each pair.
        3 pairs: Vec<PairState>,
        /// One for each joint.
        4 joints: Vec<JointState>,
        /// The serial number that the next manifold will get.
        5 next_manifold_serial: u32,
        /// The serial number that the next joint will get.
        6 next_joint_serial: u32,
        /// The substep to which the iterative solver's springs are tuned, in seconds.
        7 tuned_substep: f32,
        /// One for each body.
        8 bodies: Vec<BodyState>,
        /// The length of step that the boxes cover, in seconds, or 0 if they are yet to be refitted.
        9 bounds_fitted_for: f32 = 0.0,
        /// For each articulation, the forces of its limits, friction, springs and drives in the last substep, and then
        /// how stiffly tension has lately held each joint straight.
        10 articulation_forces: Vec<Vec<f64>> = vec![],
    }

    /// What decides when a dynamic body sleeps, and which solver takes it.
    #[derive(Copy, Default)]
    pub struct BodyState {
        /// The pose near which it has stayed while it has been still.
        1 anchor: Option<Pose> = None,
        /// The iterative solver's error there, as a fraction of its size.
        2 error: f32 = 0.0,
        /// The tolerance that recent blows on it allow, as such a fraction.
        3 blow: f32 = 0.0,
        /// Whether a teleport has opened one of its joints.
        4 is_torn: bool = false,
        /// The factor on the direct solver's tolerances, or zero if that solver did not have it.
        5 looseness: f32 = 0.0,
        /// How many times its island's substeps have lately had to be halved.
        6 halvings: f32 = 0.0,
    }

    /// A constraint's place in the order of solving.
    #[derive(Copy)]
    pub struct Colour {
        /// Its colour in the constraint graph.
        1 colour: u8,
        /// Its serial number.
        2 serial: u32,
    }

    /// The state of a [`Pair`](super::Pair).
    pub struct PairState {
        /// Its place among the pairs of its lower shape index, and among those of its higher.
        1 list_positions: [u32; 2],
        /// What the narrow phase remembers.
        2 cache: Option<PairCache> = None,
        /// One for each solved manifold, in their order.
        3 colours: Vec<Colour>,
        /// One for each of the pair's manifolds.
        4 manifolds: Vec<ManifoldState> = vec![],
        /// One for each of its modified manifolds.
        5 modified_manifolds: Vec<ManifoldState> = vec![],
    }

    /// What the narrow phase remembers of its last test of a pair.
    #[derive(Copy)]
    pub struct PairCache {
        /// The first body in the second's frame.
        1 relative_pose: Pose,
        /// How far the bodies may move from there before the pair is tested again, in metres.
        2 motion_margin: f32,
        /// An axis that separates the shapes, in the second body's frame, or zero.
        3 separating_axis: Vector = ZERO,
        /// The direction in which the search for the nearest features ended.
        4 search_axis: Vector = ZERO,
        /// The pairs of vertices, one of each shape, at which it ended.
        5 simplex: [[u16; 2]; 3] = [[u16::MAX; 2]; 3],
        /// Against triangles, where the first shape's centre last was on their open side.
        6 open_side: Option<Vector> = None,
    }

    /// The warm start of a [`Manifold`](super::Manifold). Forces are those of the last substep, in the world frame.
    #[derive(Copy)]
    pub struct ManifoldState {
        /// For each point, an id of the features that made it. Places beyond the last point hold 0.
        1 feature_ids: [u32; 4],
        /// For each point, the normal force, in newtons. Places beyond the last point hold 0.
        2 normal_forces: [f32; 4] = [0.0; 4],
        /// The normal when the anchors were set, in each body's frame.
        3 anchor_normals: [Vector; 2] = [ZERO; 2],
        /// For each of the manifold's anchors, where it is in the second body's frame. An absent one has zero.
        4 anchors_on_second: [Vector; 2] = [ZERO; 2],
        /// For each anchor, the friction force on the first body, in newtons. An absent one has zero.
        5 friction_forces: [Vector; 2] = [ZERO; 2],
        /// Whether the anchors held through the last step, and may be kept.
        6 anchors_held: bool = false,
        /// The torque of rolling resistance on the first body, in N·m.
        7 rolling_torque: Vector = ZERO,
        /// What is left of the overlap that the manifold was made with, in metres.
        8 initial_overlap: f32 = 0.0,
    }

    /// The warm start of a [`Joint`](super::Joint). Forces are those of the last substep.
    pub struct JointState {
        /// Its place in the order of solving.
        1 colour: Colour,
        /// The force along each locked axis.
        2 locked_forces: [f32; 6] = [0.0; 6],
        /// One for each of the six axes and then one for the cone, or none if it has no limit, spring, motor or cone.
        3 axes: Vec<AxisState> = vec![],
    }

    /// The warm start of one axis of a joint.
    #[derive(Copy)]
    pub struct AxisState {
        /// The force of its limits.
        1 limit_force: f32 = 0.0,
        /// The force of its spring.
        2 spring_force: f32 = 0.0,
        /// The force of its motor.
        3 motor_force: f32 = 0.0,
        /// The speed that its motor aimed for.
        4 motor_target_speed: f32 = 0.0,
    }
}

impl SolverState {
    /// Raise this when a type in this file changes, or when the same state would give other results than before.
    pub const VERSION: u32 = 3;

    /// Whether each of its lists is as long as the world's.
    pub(crate) fn fits(&self, world: &World) -> bool {
        let shapes: usize = world.bodies.iter().map(|body| body.shapes.len()).sum();
        let state_counts = self.pairs.iter().map(|pair| [pair.manifolds.len(), pair.modified_manifolds.len()]);
        let counts = world.pairs.iter().map(|pair| [pair.manifolds.len(), pair.modified_manifolds.len()]);
        [self.shape_bounds.len(), self.bodies.len(), self.joints.len()]
            == [shapes, world.bodies.len(), world.joints.len()]
            && state_counts.eq(counts)
    }
}
