//! `carom.Articulation`.

use carom::ArticulationDynamics;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PySlice};

use crate::arrays::{Array, Fixed, Numbers, Vector};
use crate::errors::Result;
use crate::handles::{Articulation, Body, properties, views};
use crate::words::Word;

views!(Articulation, ArticulationRef articulation, ArticulationMut articulation_mut);

/// An array that is to replace a list.
fn like(list: &[f64], what: &str, values: Numbers) -> Result<Vec<f64>> {
    values.filling(what, &[list.len()])
}

/// The same for a list of the drives'.
fn of_drives(own: carom::ArticulationRef<'_>, what: &str, values: Numbers) -> Result<Vec<f64>> {
    let (is_one, mut values) = (values.shape.is_empty(), like(own.velocities(), what, values)?);
    if is_one {
        crate::reader::spare_free_joints(own, &mut values);
    }
    Ok(values)
}

properties! { Articulation own;
    /// Its joints' positions. To set them is to teleport it.
    positions: Array = own.positions(),
        set_positions(values: Numbers) own.set_positions(&like(own.get().positions(), "positions", values)?)?;
    /// Its joints' velocities.
    velocities: Array = own.velocities(),
        set_velocities(values: Numbers) own.set_velocities(&like(own.get().velocities(), "velocities", values)?)?;
    /// Their mean rate of change in the last step.
    accelerations: Array = own.accelerations();
    /// The mean force that drives and actuators gave each degree of freedom in the last step.
    efforts: Array = own.efforts();
    /// The force that each drive adds. With no gains, this is torque control.
    forces: Array = own.forces(), set_forces(values: Numbers) own.set_forces(&of_drives(own.get(), "forces", values)?)?;
    /// The positions that the drives' stiffness aims for.
    position_targets: Array = own.position_targets(), set_position_targets(values: Numbers)
        own.set_position_targets(&like(own.get().positions(), "position_targets", values)?)?;
    /// The velocities that the drives' damping aims for.
    velocity_targets: Array = own.velocity_targets(), set_velocity_targets(values: Numbers)
        own.set_velocity_targets(&like(own.get().velocities(), "velocity_targets", values)?)?;
    /// Each drive's stiffness.
    stiffness: Array = own.gains()[0], set_stiffness(values: Numbers) {
        let damping = own.get().gains()[1].to_vec();
        own.set_gains(&of_drives(own.get(), "stiffness", values)?, &damping)?
    };
    /// Each drive's damping.
    damping: Array = own.gains()[1], set_damping(values: Numbers) {
        let stiffness = own.get().gains()[0].to_vec();
        own.set_gains(&stiffness, &of_drives(own.get(), "damping", values)?)?
    };
    /// The most force that each drive gives. They start as the joints' own.
    max_forces: Array = own.max_forces(),
        set_max_forces(values: Numbers) own.set_max_forces(&like(own.get().forces(), "max_forces", values)?)?;
    /// Each actuator's control.
    controls: Array = own.controls(),
        set_controls(values: Numbers) own.set_controls(&like(own.get().controls(), "controls", values)?)?;
    /// Its actuators' names.
    actuators: Vec<String> = Vec::from_iter(own.tree().description().actuators.iter().map(|own| own.name.clone()));
    /// The least and the greatest control of each actuator, in rows.
    control_ranges: Array = {
        let ranges = own.tree().description().actuators.iter().flat_map(|own| own.control_range);
        Array::new(ranges.collect(), [own.controls().len(), 2])
    };
    /// The positions that it was added with.
    initial_positions: Array = own.tree().initial_positions();
}

impl Articulation {
    /// An array of this many rows, or a vector, with a column for each degree of freedom.
    fn compute(
        &self,
        rows: impl FnOnce(usize) -> Option<usize>,
        fill: impl FnOnce(&mut ArticulationDynamics, &mut [f64]) -> std::result::Result<(), carom::Error>,
    ) -> Result<Array> {
        self.read(|own| {
            let shape = Vec::from_iter(rows(own.velocities().len()).into_iter().chain([own.velocities().len()]));
            let mut values = vec![0.0; shape.iter().product()];
            fill(&mut own.dynamics(), &mut values)?;
            Ok(Array::new(values, shape))
        })
    }
}

#[pymethods]
impl Articulation {
    /// The body of each link, by name.
    #[getter]
    fn links(&self, py: Python<'_>) -> Result<Links> {
        let each =
            |(name, body): (&str, carom::BodyRef<'_>)| (name.to_owned(), Body::of(self.world.bind(py), body.id()));
        Ok(Links(self.read(|own| Ok(Vec::from_iter(own.links().map(each))))?.into_py_dict(py)?.into_any().unbind()))
    }

    /// Each joint's kind, limits and part of the arrays, by name and in order.
    #[getter]
    fn joints(&self, py: Python<'_>) -> Result<JointInfos> {
        let (class, all) = (py.import("carom.robots")?.getattr("JointInfo")?, PyDict::new(py));
        let slice = |range: std::ops::Range<usize>| PySlice::new(py, range.start as isize, range.end as isize, 1);
        self.read(|own| {
            for joint in own.joints() {
                let (parts, link) = (joint.description(), Body::of(self.world.bind(py), joint.link()));
                let (positions, velocities) = (slice(joint.position_range()), slice(joint.velocity_range()));
                let (limits, follows) =
                    (<(f64, f64)>::from(parts.passive.limits), own.tree().is_follower(joint.velocity_range().start));
                let info = (Word(parts.kind), link, positions, velocities, limits, parts.reference, follows);
                all.set_item(&parts.name, class.call1(info)?)?;
            }
            Ok(JointInfos(all.into_any().unbind()))
        })
    }

    /// Begins an episode, with no touch, force, control or warm start left. The drives keep their gains, and aim to stay there.
    #[pyo3(signature = (positions = None, velocities = None))]
    fn reset(&self, positions: Option<Numbers>, velocities: Option<Numbers>) -> Result<()> {
        self.edit(|own| {
            let (initial, rest) = (own.get().tree().initial_positions(), vec![0.0; own.get().velocities().len()]);
            let positions =
                positions.map_or_else(|| Ok(initial.to_vec()), |values| like(initial, "positions", values))?;
            let velocities = velocities.map_or_else(|| Ok(rest.clone()), |values| like(&rest, "velocities", values))?;
            Ok(own.reset(&positions, &velocities)?)
        })
    }

    /// Changes what drives one hinge or slide: force + stiffness × (position − x) + damping × (velocity − v).
    #[pyo3(signature = (joint, *, position = None, velocity = None, force = None, stiffness = None, damping = None, max_force = None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn drive(
        &self,
        joint: &str,
        position: Option<f64>,
        velocity: Option<f64>,
        force: Option<f64>,
        stiffness: Option<f64>,
        damping: Option<f64>,
        max_force: Option<f64>,
    ) -> Result<()> {
        self.edit(|own| {
            let old = own.get().joint(joint)?.drive().unwrap_or_default();
            let drive = old.with_gains(stiffness.unwrap_or(old.gains()[0]), damping.unwrap_or(old.gains()[1]));
            Ok(own.set_drive(joint, drive.changed([position, velocity, force, max_force]))?)
        })
    }

    /// Its mass matrix, with the armatures.
    fn mass_matrix(&self) -> Result<Array> {
        self.compute(Some, ArticulationDynamics::mass_matrix)
    }

    /// The joint forces that would hold it still against gravity.
    fn gravity_forces(&self) -> Result<Array> {
        self.compute(|_| None, ArticulationDynamics::gravity_forces)
    }

    /// The joint forces that would keep its velocities from changing.
    fn bias_forces(&self) -> Result<Array> {
        self.compute(|_| None, ArticulationDynamics::bias_forces)
    }

    /// The joint forces that would give it some accelerations, with no contact, spring, damper or friction.
    fn inverse_dynamics(&self, accelerations: Numbers) -> Result<Array> {
        let accelerations = self.read(|own| like(own.velocities(), "accelerations", accelerations))?;
        crate::errors::check_finite("accelerations", &accelerations)?;
        self.compute(|_| None, |dynamics, forces| dynamics.inverse_dynamics(&accelerations, forces))
    }

    /// The six rows that turn its velocities into the velocity of a point in a link's frame, and the link's angular velocity.
    #[pyo3(signature = (link, point = None))]
    fn jacobian(&self, link: &str, point: Option<Vector>) -> Result<Array> {
        let (link, point) = (self.read(|own| Ok(own.link(link)?))?, point.unwrap_or(Fixed([0.0; 3])));
        crate::errors::check_finite("a point", &point.0)?;
        self.compute(|_| Some(6), |dynamics, matrix| dynamics.jacobian(link, point.get(), matrix))
    }

    /// The mean force and torque that a joint put on all that is beyond it in the last step, about its anchor, as two rows.
    fn joint_wrench(&self, joint: &str) -> Result<Array> {
        self.read(|own| {
            let index = own.joint(joint).map(|_| own.tree().joint_index(joint).unwrap_or_default())?;
            Ok(own.dynamics().joint_wrench(index)?.as_slice().into())
        })
    }

    /// Keeps the links that overlap now from ever colliding with each other.
    fn exclude_overlapping(&self) -> Result<()> {
        self.edit(|own| {
            own.exclude_overlapping();
            Ok(())
        })
    }

    /// Takes it out of its world, with its links.
    fn remove(&self) -> Result<()> {
        self.world.get().edit(|world| Ok(world.remove_articulation(self.id)?))
    }
}

crate::words::python_classes!(JointInfos "carom.robots" "JointInfos"; Links "carom.robots" "Links";);
