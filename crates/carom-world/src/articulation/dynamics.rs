//! What a controller needs to know of an articulation's present state.

use std::sync::Arc;

use carom_articulation::spatial::split;
use carom_articulation::{Dynamics, Tree, Vector};
use carom_core::{BodyId, Handle};
use carom_math::{Pose, Rotation, Vec3};
use carom_solver::LinkBody;

use super::checks::check_length;
use super::links::precise;
use super::view::ArticulationRef;
use crate::error::Error;

/// What an inertial measurement unit reads, along its own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImuReading {
    /// Its mean acceleration in the last step less gravity's, in m/s². At rest it points up.
    pub acceleration: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// From its axes to the world's.
    pub rotation: Rotation,
}

/// The kinematics and the dynamics of an articulation at one moment. It borrows nothing, so the world can be edited meanwhile.
///
/// Each call writes to a list of the caller's, and fails if that has the wrong length or a link is not of the articulation.
/// Matrices are written by rows.
#[derive(Clone, Debug)]
pub struct ArticulationDynamics {
    tree: Arc<Tree>,
    links: Arc<[LinkBody]>,
    ids: Vec<BodyId>,
    gravity: Vector,
    /// In motion, with no wrench on it.
    moving: Dynamics,
    /// At rest, and under the loads and the accelerations of the last step.
    still: Dynamics,
    loaded: Dynamics,
    forces: Vec<f64>,
}

impl ArticulationRef<'_> {
    /// Its Jacobians, mass matrix, joint wrenches and so on, as they are now. To allocate nothing in a loop, keep the result and
    /// [update](ArticulationDynamics::update) it.
    pub fn dynamics(&self) -> ArticulationDynamics {
        ArticulationDynamics::new(*self)
    }
}

impl ArticulationDynamics {
    pub(super) fn new(articulation: ArticulationRef<'_>) -> Self {
        let (tree, links) = (Arc::clone(&articulation.inner().tree), Arc::default());
        let (ids, gravity, moving, still, loaded, forces) = Default::default();
        let mut own = Self { tree, links, ids, gravity, moving, still, loaded, forces };
        own.update(articulation);
        own
    }

    /// Takes on an articulation's present state. For one of the same size as before it allocates nothing.
    pub fn update(&mut self, articulation: ArticulationRef<'_>) {
        let own = articulation.inner();
        (self.tree, self.links) = (Arc::clone(&own.tree), Arc::clone(&own.links));
        self.gravity = articulation.world.gravity().cast();
        self.ids.clear();
        self.ids.extend(articulation.links().map(|(_, body)| body.id()));
        self.still.set_positions(&own.tree, &own.state.positions);
        own.pose(&mut self.moving);
        own.pose(&mut self.loaded);
        for (link, (body, load)) in own.links.iter().zip(&own.state.loads).enumerate() {
            let centre = self.loaded.pose_in(own.tree.mounts()[link].frame, &body.centre).translation.vector;
            self.loaded.add_wrench(&own.tree, link, centre, &(*load).into());
        }
        self.forces.resize(own.tree.velocity_count(), 0.0);
        self.loaded.inverse_dynamics(&own.tree, self.gravity, Some(&own.state.accelerations), &mut self.forces);
    }

    fn link_index(&self, link: BodyId) -> Result<usize, Error> {
        self.ids
            .iter()
            .position(|&id| id == link)
            .ok_or_else(|| Error::no_such_part("link", &format!("body {}", link.index())))
    }

    /// The n × n mass matrix, armatures included.
    pub fn mass_matrix(&mut self, matrix: &mut [f64]) -> Result<(), Error> {
        check_length("a mass matrix", matrix, self.forces.len() * self.forces.len())?;
        self.still.mass_matrix(&self.tree, matrix);
        Ok(())
    }

    /// The joint forces that would hold it still against gravity.
    pub fn gravity_forces(&mut self, forces: &mut [f64]) -> Result<(), Error> {
        check_length("a list of forces", forces, self.forces.len())?;
        self.still.inverse_dynamics(&self.tree, self.gravity, None, forces);
        Ok(())
    }

    /// The joint forces that would keep its velocities from changing: gravity's, and the Coriolis and centrifugal ones.
    pub fn bias_forces(&mut self, forces: &mut [f64]) -> Result<(), Error> {
        check_length("a list of forces", forces, self.forces.len())?;
        self.moving.inverse_dynamics(&self.tree, self.gravity, None, forces);
        Ok(())
    }

    /// The joint forces that would give it some accelerations, with no contact, spring, damper or friction.
    pub fn inverse_dynamics(&mut self, accelerations: &[f64], forces: &mut [f64]) -> Result<(), Error> {
        check_length("a list of accelerations", accelerations, self.forces.len())?;
        check_length("a list of forces", forces, self.forces.len())?;
        self.moving.inverse_dynamics(&self.tree, self.gravity, Some(accelerations), forces);
        Ok(())
    }

    /// The 6 × n matrix that turns its velocities into the world velocity of a point, given in a link's frame, and then the
    /// link's world angular velocity.
    pub fn jacobian(&self, link: BodyId, point: impl Into<Vec3>, matrix: &mut [f64]) -> Result<(), Error> {
        check_length("a Jacobian", matrix, 6 * self.forces.len())?;
        let link = self.link_index(link)?;
        let point = self.still.link_pose(&self.tree, link).transform_point(&point.into().cast().into());
        self.still.jacobian(&self.tree, link, point.coords, matrix);
        Ok(())
    }

    /// The mean force and torque that the joint with this [index](Tree::joint_index) put on all that is beyond it in the last
    /// step, along the world's axes and about its anchor.
    pub fn joint_wrench(&self, joint: usize) -> Result<[Vec3; 2], Error> {
        self.tree.joints().get(joint).ok_or_else(|| Error::no_such_part("joint", &format!("#{joint}")))?;
        Ok(split(&self.loaded.joint_wrench(&self.tree, joint)).map(Vector::cast))
    }

    /// What an inertial measurement unit reads that is fixed at a pose in a link's frame.
    pub fn imu(&self, link: BodyId, frame: Pose) -> Result<ImuReading, Error> {
        let link = self.link_index(link)?;
        let pose = self.loaded.link_pose(&self.tree, link) * precise(frame);
        let own = |vector: Vector| pose.rotation.inverse_transform_vector(&vector).cast();
        Ok(ImuReading {
            acceleration: own(split(&self.loaded.link_acceleration(&self.tree, link, pose.translation.vector))[0]),
            angular_velocity: own(split(&self.loaded.link_velocity(&self.tree, link, pose.translation.vector))[1]),
            rotation: pose.rotation.cast(),
        })
    }
}
