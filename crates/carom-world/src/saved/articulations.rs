//! Saving and loading articulations. Their links' masses and shapes are saved with those bodies.

use carom_articulation::{
    Actuator, Description, Isometry, LinkJoint, LinkJointKind, Medium, Passive, Tendon, Transmission, Tree, TreeLink,
};
use carom_core::{BodyKind, DenseSet, Handle, InvalidValue, check};
use carom_math::nalgebra::{Quaternion, UnitQuaternion};
use carom_save::format2 as file;
use carom_solver::{Command, JointState};

use super::common::{SavedEnum, load_handles, saved_enum};
use crate::articulation::ArticulationRef;
use crate::articulation::checks::{
    Bounds, CONTROLS, FORCES, GAINS, MAX_FORCES, VELOCITIES, check_positions, normalize,
};
use crate::articulation::links::tree_inertia;
use crate::error::Error;
use crate::world::World;

saved_enum!(LinkJointKind => file::LinkJointKind { Hinge => Hinge, Slide => Slide, Ball => Ball, Free => Free, });

const LOADS: Bounds = Bounds("an articulation's load", f64::MIN, f64::MAX);

fn save_passive(&Passive { limits, stiffness, rest, damping, friction, .. }: &Passive) -> file::Passive {
    file::Passive { limits, stiffness, rest, damping, friction }
}

fn load_passive(saved: &file::Passive) -> Passive {
    let mut own = Passive::default();
    file::Passive {
        limits: own.limits,
        stiffness: own.stiffness,
        rest: own.rest,
        damping: own.damping,
        friction: own.friction,
    } = *saved;
    own
}

fn save_joint(joint: &LinkJoint) -> Result<file::LinkJoint, InvalidValue> {
    Ok(file::LinkJoint {
        name: joint.name.clone(),
        kind: joint.kind.save()?,
        axis: joint.axis.into(),
        anchor: joint.anchor.into(),
        reference: joint.reference,
        armature: joint.armature,
        max_force: joint.max_force,
        passive: save_passive(&joint.passive),
    })
}

fn load_joint(saved: &file::LinkJoint) -> LinkJoint {
    let mut own = LinkJoint::new(&saved.name, LinkJointKind::load(saved.kind));
    (own.axis, own.reference, own.passive) = (saved.axis.into(), saved.reference, load_passive(&saved.passive));
    own.anchor(saved.anchor).armature(saved.armature).max_force(saved.max_force)
}

fn save_actuator(own: &Actuator) -> Result<file::Actuator, InvalidValue> {
    let transmission = match &own.transmission {
        Transmission::Joint(name) => file::Transmission::Joint(name.clone()),
        Transmission::Tendon(name) => file::Transmission::Tendon(name.clone()),
        _ => return Err(InvalidValue::Inconsistent("an actuator's transmission cannot be saved")),
    };
    let &Actuator { gear, gain, bias, control_range, force_range, .. } = own;
    Ok(file::Actuator { name: own.name.clone(), transmission, gear, gain, bias, control_range, force_range })
}

fn load_actuator(saved: &file::Actuator) -> Actuator {
    let transmission = match &saved.transmission {
        file::Transmission::Joint(name) => Transmission::Joint(name.clone()),
        file::Transmission::Tendon(name) => Transmission::Tendon(name.clone()),
    };
    let mut own = Actuator::motor(&saved.name, transmission).gear(saved.gear);
    (own.gain, own.bias, own.control_range, own.force_range) =
        (saved.gain, saved.bias, saved.control_range, saved.force_range);
    own
}

impl World {
    pub(super) fn save_articulation(
        &self,
        articulation: ArticulationRef<'_>,
    ) -> Result<file::Articulation, InvalidValue> {
        let carom_solver::Articulation { tree, links, state, command, .. } = articulation.inner();
        let Description { tendons, actuators, medium, .. } = tree.description();
        let links = tree.description().links.iter().zip(&**links).map(|(link, own)| {
            Ok(file::Link {
                name: link.name.clone(),
                body: own.body,
                parent: link.parent.clone(),
                position: link.pose.translation.vector.into(),
                rotation: link.pose.rotation.coords.into(),
                joints: link.joints.iter().map(save_joint).collect::<Result<_, _>>()?,
            })
        });
        let save_tendon = |own: &Tendon| file::Tendon {
            name: own.name.clone(),
            terms: own
                .terms
                .iter()
                .map(|(joint, weight)| file::Term { joint: joint.clone(), weight: *weight })
                .collect(),
            passive: save_passive(&own.passive),
        };
        Ok(file::Articulation {
            links: links.collect::<Result<_, InvalidValue>>()?,
            tendons: tendons.iter().map(save_tendon).collect(),
            actuators: actuators.iter().map(save_actuator).collect::<Result<_, _>>()?,
            density: medium.density,
            viscosity: medium.viscosity,
            wind: medium.wind.into(),
            exclusions: self.articulations.exclusions[articulation.id().index() as usize].to_vec(),
            positions: state.positions.clone(),
            velocities: state.velocities.clone(),
            accelerations: state.accelerations.clone(),
            efforts: state.efforts.clone(),
            loads: state.loads.clone(),
            position_targets: command.position_targets.clone(),
            velocity_targets: command.velocity_targets.clone(),
            forces: command.forces.clone(),
            stiffness: command.stiffness.clone(),
            damping: command.damping.clone(),
            max_forces: command.max_forces.clone(),
            controls: command.controls.clone(),
        })
    }

    /// Gives a world that has its bodies its articulations.
    pub(super) fn load_articulations(
        &mut self,
        saved: &file::World,
        state: Option<&file::SolverState>,
    ) -> Result<(), Error> {
        self.articulations.slots = load_handles(&saved.articulation_handles, saved.articulations.len())?;
        let (ids, mut taken) = (Vec::from_iter(self.articulations.slots.iter()), DenseSet::default());
        let leaders = if ids.is_empty() { Vec::new() } else { self.solver.island_leaders() };
        for (number, (id, own)) in ids.into_iter().zip(&saved.articulations).enumerate() {
            let bodies = Vec::from_iter(own.links.iter().map(|link| link.body));
            let has_own_body = |&body: &u32| self.bodies.handles().is_live(body) && taken.insert(body);
            check::that(bodies.iter().all(has_own_body), "a link has no body of its own")?;
            let tree = Tree::new(self.load_description(own))?;
            self.check_link_bodies(&tree, &bodies, &leaders)?;
            check::that(
                own.exclusions.as_flattened().iter().all(|&link| (link as usize) < bodies.len()),
                "an exclusion has no link",
            )?;
            self.put_articulation(id.index(), tree, &bodies);
            self.exclude_links(id.index(), own.exclusions.iter().copied());
            let warm_start = state.and_then(|state| state.articulation_forces.get(number));
            load_state(&mut self.solver.articulations[id.index()], own, warm_start)?;
        }
        Ok(())
    }

    fn load_description(&self, saved: &file::Articulation) -> Description {
        let mut description = Description::default();
        description.links = Vec::from_iter(saved.links.iter().map(|link| {
            let mut own = TreeLink::new(&link.name);
            own.pose = Isometry::from_parts(
                link.position.into(),
                UnitQuaternion::new_unchecked(Quaternion::from(link.rotation)),
            );
            own.inertia = tree_inertia(&self.bodies.dynamics[link.body as usize].inertia, self.bodies.kind(link.body));
            (own.parent, own.joints) = (link.parent.clone(), link.joints.iter().map(load_joint).collect());
            own
        }));
        description.tendons = Vec::from_iter(saved.tendons.iter().map(|tendon| {
            let mut own = Tendon::new(&tendon.name, tendon.terms.iter().map(|term| (&term.joint, term.weight)));
            own.passive = load_passive(&tendon.passive);
            own
        }));
        description.actuators = saved.actuators.iter().map(load_actuator).collect();
        description.medium = Medium::new(saved.density, saved.viscosity);
        description.medium.wind = saved.wind.into();
        description
    }

    /// The solver relies on the links that can move being dynamic, and waking together.
    fn check_link_bodies(&self, tree: &Tree, bodies: &[u32], leaders: &[u32]) -> Result<(), InvalidValue> {
        let mut first = None;
        for (mount, &body) in tree.mounts().iter().zip(bodies) {
            let kind = if mount.node == 0 { BodyKind::Static } else { BodyKind::Dynamic };
            check::that(self.bodies.kind(body) == kind, "a link's body is of the wrong kind")?;
            if kind == BodyKind::Dynamic {
                let activity = (self.bodies.is_awake(body), self.bodies.is_set_aside(body), leaders.get(body as usize));
                check::that(
                    *first.get_or_insert(activity) == activity,
                    "the links of an articulation do not sleep together",
                )?;
            }
        }
        Ok(())
    }
}

fn load_state(
    own: &mut carom_solver::Articulation,
    saved: &file::Articulation,
    warm: Option<&Vec<f64>>,
) -> Result<(), Error> {
    let JointState { positions, velocities, accelerations, efforts, loads, warm_start } = &mut own.state;
    let Command { position_targets, velocity_targets, forces, stiffness, damping, max_forces, controls } =
        &mut own.command;
    for (list, values) in [(&mut *positions, &saved.positions), (position_targets, &saved.position_targets)] {
        check_positions(&own.tree, values)?;
        list.copy_from_slice(values);
    }
    normalize(&own.tree, positions);
    let lists: [(Bounds, &mut [f64], &[f64]); 10] = [
        (VELOCITIES, velocities, &saved.velocities),
        (LOADS, accelerations, &saved.accelerations),
        (LOADS, efforts, &saved.efforts),
        (LOADS, loads.as_flattened_mut(), saved.loads.as_flattened()),
        (VELOCITIES, velocity_targets, &saved.velocity_targets),
        (FORCES, forces, &saved.forces),
        (GAINS, stiffness, &saved.stiffness),
        (GAINS, damping, &saved.damping),
        (MAX_FORCES, max_forces, &saved.max_forces),
        (CONTROLS, controls, &saved.controls),
    ];
    for (bounds, list, values) in lists.into_iter().chain(warm.map(|values| (LOADS, &mut warm_start[..], &values[..])))
    {
        bounds.check(values, list.len())?;
        list.copy_from_slice(values);
    }
    Ok(())
}
