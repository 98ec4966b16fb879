//! The state of each articulation, and which bodies are its links.
//!
//! **Joint coordinates are the truth.** A link that can move is a dynamic body whose placement and velocity follow from them.
//! All the links of an articulation are in one island, and always go to the direct solver.

use std::sync::Arc;

use carom_articulation::{Dynamics, Isometry, Tree};
use carom_core::TrackedVec;
use carom_core::{DenseSet, NONE, Placement, Velocity};

use crate::direct::link::link_state;
use crate::mass::Mass;
use crate::tuning::SHAPELESS_THICKNESS;

/// For each degree of freedom and each tendon, the forces that are remembered: of friction, of each limit, of the spring and of
/// the drive. Each actuator's comes after those, and last the geometric stiffness of each joint's frame.
pub(crate) const WARM_FORCES: usize = 5;

/// The body of one link.
#[derive(Clone, Copy, Debug)]
pub struct LinkBody {
    /// Its index.
    pub body: u32,
    /// Its placement, in the frame that the link is [mounted](carom_articulation::Mount) in.
    pub centre: Isometry,
}

/// What a controller asks of an articulation. It holds until it is changed.
///
/// A degree of freedom is driven by `forces` + `stiffness` × (target − position) + `damping` × (target − velocity), held within
/// ±`max_forces`.
#[derive(Debug, Default)]
#[expect(missing_docs, reason = "the formula above says what each is")]
pub struct Command {
    pub position_targets: Vec<f64>,
    pub velocity_targets: Vec<f64>,
    pub forces: Vec<f64>,
    pub stiffness: Vec<f64>,
    pub damping: Vec<f64>,
    pub max_forces: Vec<f64>,
    /// For each actuator.
    pub controls: Vec<f64>,
}

carom_core::clone_reusing_memory!(Command {
    position_targets,
    velocity_targets,
    forces,
    stiffness,
    damping,
    max_forces,
    controls
});

/// What a step leaves in an articulation.
#[derive(Debug, Default)]
pub struct JointState {
    /// Of the joints.
    pub positions: Vec<f64>,
    /// Of the degrees of freedom, as are the next two.
    pub velocities: Vec<f64>,
    /// The mean over the last step.
    pub accelerations: Vec<f64>,
    /// The mean force that drives and actuators gave in the last step.
    pub efforts: Vec<f64>,
    /// For each link, the mean of all that acted on it but gravity and the tree's own joints, about its centre of mass.
    pub loads: Vec<[f64; 6]>,
    /// What the next step's solve starts from.
    pub warm_start: Vec<f64>,
}

carom_core::clone_reusing_memory!(JointState { positions, velocities, accelerations, efforts, loads, warm_start });

impl JointState {
    /// Leaves nothing of earlier steps but the positions and the velocities.
    pub fn forget(&mut self) {
        for list in [&mut self.accelerations, &mut self.efforts, &mut self.warm_start] {
            list.fill(0.0);
        }
        self.loads.fill([0.0; 6]);
    }
}

/// A tree of links in a world. Copies of a world share all of it that steps leave alone.
#[derive(Debug)]
pub struct Articulation {
    /// Its links and joints.
    pub tree: Arc<Tree>,
    /// For each link.
    pub links: Arc<[LinkBody]>,
    /// Its motion.
    pub state: JointState,
    /// What drives it.
    pub command: Command,
    /// The links that cannot move, in rising order.
    fixed_links: Arc<[usize]>,
}

carom_core::clone_reusing_memory!(Articulation { tree, links, state, command, fixed_links });

impl Articulation {
    /// At rest at its initial positions, with no drive.
    pub fn new(tree: Arc<Tree>, links: Arc<[LinkBody]>) -> Self {
        let (count, description) = (tree.velocity_count(), tree.description());
        let (positions, zeros) = (tree.initial_positions().to_vec(), || vec![0.0; count]);
        let command = Command {
            position_targets: positions.clone(),
            velocity_targets: zeros(),
            forces: zeros(),
            stiffness: zeros(),
            damping: zeros(),
            max_forces: tree.nodes()[1..].iter().map(|node| tree.joint(node.joint).max_force).collect(),
            controls: vec![0.0; description.actuators.len()],
        };
        let state = JointState {
            positions,
            velocities: zeros(),
            accelerations: zeros(),
            efforts: zeros(),
            loads: vec![[0.0; 6]; links.len()],
            warm_start: vec![
                0.0;
                WARM_FORCES * (count + description.tendons.len())
                    + description.actuators.len()
                    + tree.joints().len()
            ],
        };
        let fixed_links = (0..links.len()).filter(|&link| tree.mounts()[link].node == 0).collect();
        Self { tree, links, state, command, fixed_links }
    }

    /// Where a link comes among those that can move, if it is one.
    pub(crate) fn place_among_moving(&self, link: usize) -> Option<usize> {
        self.fixed_links.binary_search(&link).err().map(|before| link - before)
    }

    /// The index and the body of each link that can move.
    pub fn moving_links(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        let links = self.links.iter().zip(self.tree.mounts()).enumerate();
        links.filter(|(_, (_, mount))| mount.node != 0).map(|(index, (link, _))| (index, link.body))
    }

    /// Gives `dynamics` its positions and velocities.
    pub fn pose(&self, dynamics: &mut Dynamics) {
        dynamics.place(&self.tree, &self.state.positions);
        dynamics.set_velocities(&self.tree, &self.state.velocities);
    }

    /// The state of a link's body, from `dynamics` that have been [posed](Self::pose).
    pub fn link_state(&self, dynamics: &Dynamics, link: usize) -> (Placement, Velocity) {
        link_state(dynamics, &self.tree, link, &self.links[link].centre)
    }

    /// A link's mass as the solver judges its errors by. One with no shape may have an inertia that gives it no thickness at all.
    pub(crate) fn judged_mass(&self, link: usize, masses: &[Mass]) -> Mass {
        let mut mass = masses[self.links[link].body as usize];
        if mass.motion.reach == 0.0 {
            let lever = self.tree.nodes()[self.tree.mounts()[link].node].lever;
            mass.motion.size = carom_math::max((SHAPELESS_THICKNESS * lever) as carom_math::Real, mass.motion.size);
        }
        mass
    }

    /// Brings the joints of a link that falls asleep to rest.
    pub(crate) fn stop_link(&mut self, link: usize) {
        let joints = self.tree.joints()[..self.tree.mounts()[link].frame].iter().rev();
        for joint in joints.take_while(|joint| joint.link() == link) {
            self.state.velocities[joint.velocities()].fill(0.0);
            self.state.accelerations[joint.velocities()].fill(0.0);
        }
    }

    /// Whether a drive is to keep it moving, however slowly.
    pub(crate) fn is_driving(&self) -> bool {
        let Command { velocity_targets, damping, controls, .. } = &self.command;
        let actuators = self.tree.description().actuators.iter().zip(controls);
        velocity_targets.iter().zip(damping).any(|(speed, damping)| speed * damping != 0.0)
            || actuators.into_iter().any(|(own, control)| own.bias[1] == 0.0 && own.bias[2] * control != 0.0)
    }
}

/// Every articulation, by index.
#[derive(Debug, Default)]
pub struct Articulations {
    all: Vec<Option<Articulation>>,
    /// By body, its articulation and its index among the links, or `NONE`.
    places: TrackedVec<[u32; 2]>,
}

carom_core::clone_reusing_memory!(Articulations { all, places });

impl Articulations {
    /// Adds one at a small index that is not in use.
    pub fn insert(&mut self, index: u32, articulation: Articulation) {
        for (link, &LinkBody { body, .. }) in (0..).zip(&*articulation.links) {
            self.places.grow_for(body, [NONE; 2]);
            self.places[body as usize] = [index, link];
        }
        self.all.resize_with(self.all.len().max(index as usize + 1), || None);
        self.all[index as usize] = Some(articulation);
    }

    /// Removes one. Its links are then plain bodies.
    pub fn remove(&mut self, index: u32) -> Option<Articulation> {
        let removed = self.all[index as usize].take()?;
        removed.links.iter().for_each(|link| self.places[link.body as usize] = [NONE; 2]);
        Some(removed)
    }

    /// The articulation that a body is a link of, and its index among the links.
    #[inline]
    pub fn place_of(&self, body: u32) -> Option<(u32, usize)> {
        self.places.get(body as usize).filter(|place| place[0] != NONE).map(|&[own, link]| (own, link as usize))
    }

    /// Whether a body is a link that can move.
    #[inline]
    pub fn is_moving_link(&self, body: u32) -> bool {
        self.place_of(body).is_some_and(|(own, link)| self[own].tree.mounts()[link].node != 0)
    }

    /// The index of each one that is awake, itself, and its first link's index in the list of awake bodies.
    pub(crate) fn awake<'a>(&'a self, awake: &'a DenseSet) -> impl Iterator<Item = (u32, &'a Articulation, u32)> {
        (0..).zip(&self.all).filter_map(|(index, own)| {
            let first = awake.position(own.as_ref()?.moving_links().next()?.1);
            (first != NONE).then_some((index, own.as_ref()?, first))
        })
    }
}

const IN_USE: &str = "the caller keeps the handles, and names only articulations that are there";

impl std::ops::Index<u32> for Articulations {
    type Output = Articulation;

    #[inline]
    fn index(&self, index: u32) -> &Articulation {
        self.all[index as usize].as_ref().expect(IN_USE)
    }
}

impl std::ops::IndexMut<u32> for Articulations {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut Articulation {
        self.all[index as usize].as_mut().expect(IN_USE)
    }
}
