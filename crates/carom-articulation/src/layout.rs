//! Checks a description, and turns it into a [`Tree`].

use std::collections::BTreeMap;

use carom_math::nalgebra::{Quaternion, UnitQuaternion};

use crate::tree::{JointInfo, MAX_DEGREES, MAX_LINKS, MAX_VALUE, Mount, Node, Terms, Tree};
use crate::{
    Description, Dynamics, Isometry, LinkJoint, LinkJointKind, Passive, Transmission, TreeError, TreeLink, Vector,
};

/// The most joints in a tendon. Each couples to all the others.
const MAX_TERMS: usize = 32;
/// No lever is taken to be shorter than this, in metres.
const MIN_LEVER: f64 = 1e-4;

/// The parts of one kind, by name.
struct Names<'a> {
    part: &'static str,
    indices: BTreeMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn new(part: &'static str, names: impl Iterator<Item = &'a String>) -> Result<Self, TreeError> {
        let mut indices = BTreeMap::new();
        for (index, name) in names.enumerate() {
            if index == MAX_LINKS {
                return Err(TreeError::new(part, name, format_args!("there are more than {MAX_LINKS} {part}s")));
            } else if indices.insert(name.as_str(), index).is_some() {
                return Err(TreeError::new(part, name, format_args!("another {part} has this name")));
            }
        }
        Ok(Self { part, indices })
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        self.indices.get(name).copied().ok_or_else(|| format!("there is no {} {name:?}", self.part))
    }
}

fn require(is_so: bool, otherwise: &str) -> Result<(), String> {
    if is_so { Ok(()) } else { Err(otherwise.to_owned()) }
}

fn check_numbers(what: &str, least: f64, values: impl IntoIterator<Item = f64>) -> Result<(), String> {
    match values.into_iter().find(|value| !(least..=MAX_VALUE).contains(value)) {
        Some(value) => Err(format!("its {what} must be from {least:e} to {MAX_VALUE:e}, not {value}")),
        None => Ok(()),
    }
}

fn check_range(what: &str, [lower, upper]: [f64; 2]) -> Result<(), String> {
    match lower <= upper && lower <= MAX_VALUE && upper >= -MAX_VALUE {
        true => Ok(()),
        false => Err(format!("its {what} must rise, not go from {lower} to {upper}")),
    }
}

fn check_passive(passive: &Passive) -> Result<(), String> {
    check_range("limits", passive.limits)?;
    check_numbers("stiffness", 0.0, [passive.stiffness])?;
    check_numbers("spring's rest position", -MAX_VALUE, [passive.rest])?;
    check_numbers("damping", 0.0, [passive.damping])?;
    check_numbers("friction", 0.0, [passive.friction])
}

fn check_link(link: &TreeLink) -> Result<(), String> {
    let rotation = link.pose.rotation.into_inner();
    check_numbers("position", -MAX_VALUE, link.pose.translation.vector.iter().copied())?;
    require((rotation.norm() - 1.0).abs() < 1e-6, "its rotation must be of unit length")?;
    check_numbers("mass", 0.0, [link.inertia.mass])?;
    check_numbers("centre of mass", -MAX_VALUE, link.inertia.centre.iter().copied())?;
    check_numbers("inertia", -MAX_VALUE, link.inertia.tensor.iter().copied())?;
    check_numbers("moment of inertia", 0.0, link.inertia.tensor.diagonal().iter().copied())
}

fn check_joint(joint: &LinkJoint, is_alone_on_the_world: bool) -> Result<(), String> {
    check_numbers("axis", -MAX_VALUE, joint.axis.iter().copied())?;
    require(joint.axis.norm() > 0.0, "its axis must not be zero")?;
    check_numbers("anchor", -MAX_VALUE, joint.anchor.iter().copied())?;
    check_numbers("reference position", -MAX_VALUE, [joint.reference])?;
    check_numbers("armature", 0.0, [joint.armature])?;
    require(joint.max_force >= 0.0, "its greatest force must not be negative")?;
    check_passive(&joint.passive)?;
    match joint.kind {
        LinkJointKind::Ball => require(joint.passive.limits[1] > 0.0, "a ball joint's upper limit must be positive"),
        LinkJointKind::Free => {
            require(joint.passive.limits == Passive::default().limits, "a free joint cannot have limits")?;
            require(is_alone_on_the_world, "a free joint must be its link's only one, under a parent that never moves")
        }
        _ => Ok(()),
    }
}

/// A rotation that takes z to an axis.
fn z_toward(axis: Vector) -> UnitQuaternion<f64> {
    let axis = axis.normalize();
    // The shortest turn is ill defined near −z, so there it starts from half a turn about x.
    UnitQuaternion::new_normalize(match axis.z < 0.0 {
        true => Quaternion::new(-axis.y, 1.0 - axis.z, 0.0, axis.x),
        false => Quaternion::new(1.0 + axis.z, -axis.y, axis.x, 0.0),
    })
}

impl Tree {
    /// Checks a description, and lays it out.
    ///
    /// # Errors
    /// If a name is repeated or unknown, a number is out of range, or a joint has nothing to move.
    pub fn new(description: Description) -> Result<Self, TreeError> {
        lay_out(description)
    }
}

fn lay_out(description: Description) -> Result<Tree, TreeError> {
    let mut tree = Tree {
        description: Description::default(),
        joints: Vec::new(),
        nodes: vec![Node::default()],
        mounts: Vec::new(),
        tendon_terms: Vec::new(),
        actuator_terms: Vec::new(),
        initial_positions: Vec::new(),
        rest_positions: Vec::new(),
    };
    let links = Names::new("link", description.links.iter().map(|link| &link.name))?;
    for link in &description.links {
        let parent = link.parent.as_ref().map(|name| links.find(name)).transpose().and_then(|parent| {
            require(parent.is_none_or(|parent| parent < tree.mounts.len()), "its parent must come before it")?;
            check_link(link).map(|()| parent)
        });
        tree.add_link(link, parent.map_err(|cause| TreeError::new("link", &link.name, cause))?)?;
    }
    tree.add_couplings(&description)?;
    let medium = description.medium;
    check_numbers("density and viscosity", 0.0, [medium.density, medium.viscosity])
        .and(check_numbers("wind", -MAX_VALUE, medium.wind.iter().copied()))
        .map_err(|cause| TreeError::new("medium", "", cause))?;
    tree.description = description;
    let mut positions = std::mem::take(&mut tree.initial_positions);
    tree.follow_mimics(&mut positions);
    tree.initial_positions = positions;
    tree.measure_nodes()?;
    tree.measure_slenderness();
    Ok(tree)
}

impl Tree {
    fn add_link(&mut self, link: &TreeLink, parent: Option<usize>) -> Result<(), TreeError> {
        let world = Mount { parent: None, frame: 0, node: 0, pose: Isometry::identity() };
        let above = parent.map_or(world, |parent| self.mounts[parent]);
        let mut mount = Mount { parent, pose: above.pose * link.pose, ..above };
        for (number, joint) in link.joints.iter().enumerate() {
            let room = format!("there are more than {MAX_DEGREES} degrees of freedom");
            check_joint(joint, above.frame == 0 && link.joints.len() == 1)
                .and(require(self.velocity_count() + joint.kind.velocity_count() <= MAX_DEGREES, &room))
                .map_err(|cause| TreeError::new("joint", &joint.name, cause))?;
            self.add_joint(joint, number, &mut mount);
        }
        if let Some(joint) = mount.frame.checked_sub(1).map(|joint| &mut self.joints[joint]) {
            joint.inertia = joint.inertia.joined(&link.inertia.moved(&mount.pose));
            self.nodes[mount.node].has_mass |= link.inertia != crate::Inertia::default();
        }
        self.mounts.push(mount);
        Ok(())
    }

    fn add_joint(&mut self, joint: &LinkJoint, number: usize, mount: &mut Mount) {
        let (position, velocity, kind) = (self.position_count(), self.velocity_count(), joint.kind);
        let (local, start, rest): (_, &[f64], &[f64]) = match kind {
            LinkJointKind::Hinge | LinkJointKind::Slide => {
                let [lower, upper] = joint.passive.limits;
                let local = Isometry::from_parts(joint.anchor.into(), z_toward(joint.axis));
                (local, &[joint.reference.clamp(lower, upper)], &[joint.passive.rest])
            }
            LinkJointKind::Ball => (joint.anchor.into(), &[0.0, 0.0, 0.0, 1.0], &[]),
            LinkJointKind::Free => {
                let (place, turn) = (mount.pose.translation, mount.pose.rotation);
                (Isometry::identity(), &[place.x, place.y, place.z, turn.i, turn.j, turn.k, turn.w], &[])
            }
        };
        self.initial_positions.extend(start);
        self.rest_positions.extend(if rest.is_empty() { start } else { rest });
        let frame = if kind == LinkJointKind::Free { local } else { mount.pose * local };
        self.joints.push(JointInfo {
            kind,
            link: self.mounts.len(),
            number,
            position,
            velocity,
            parent: mount.frame,
            frame,
            axes: frame.rotation.to_rotation_matrix().into_inner(),
            reference: joint.reference,
            inertia: Default::default(),
            slenderness: Default::default(),
        });
        let mut carrier = mount.node;
        for degree in 0..kind.velocity_count() {
            carrier = if degree % 3 == 0 { mount.node } else { carrier };
            let (parent, armature) = (mount.node, joint.armature);
            mount.node = self.nodes.len();
            self.nodes.push(Node { parent, carrier, joint: self.joints.len() - 1, armature, ..Node::default() });
        }
        (mount.frame, mount.pose) = (self.joints.len(), local.inverse());
    }

    fn add_couplings(&mut self, Description { links, tendons, actuators, .. }: &Description) -> Result<(), TreeError> {
        let joints = Names::new("joint", links.iter().flat_map(|link| &link.joints).map(|joint| &joint.name))?;
        let tendon_names = Names::new("tendon", tendons.iter().map(|tendon| &tendon.name))?;
        Names::new("actuator", actuators.iter().map(|actuator| &actuator.name))?;
        let degree = |name: &str| {
            let joint = &self.joints[joints.find(name)?];
            require(joint.kind.velocity_count() == 1, &format!("joint {name:?} is neither a hinge nor a slide"))?;
            Ok::<_, String>(joint.velocity)
        };
        for tendon in tendons {
            let count = format!("it must have from 1 to {MAX_TERMS} joints");
            let terms = require((1..=MAX_TERMS).contains(&tendon.terms.len()), &count)
                .and(check_numbers("weight", -MAX_VALUE, tendon.terms.iter().map(|term| term.1)))
                .and(check_passive(&tendon.passive))
                .and_then(|()| tendon.terms.iter().map(|(name, weight)| Ok((degree(name)?, *weight))).collect());
            self.tendon_terms.push(terms.map_err(|cause| TreeError::new("tendon", &tendon.name, cause))?);
        }
        for actuator in actuators {
            let terms = || -> Result<Terms, String> {
                check_numbers("gear, gain and bias", -MAX_VALUE, [actuator.gear, actuator.gain, actuator.bias[0]])?;
                check_numbers("stiffness and damping", 0.0, [-actuator.bias[1], -actuator.bias[2]])?;
                check_range("control range", actuator.control_range)?;
                check_range("force range", actuator.force_range)?;
                let terms = match &actuator.transmission {
                    Transmission::Joint(name) => &[(degree(name)?, 1.0)][..],
                    Transmission::Tendon(name) => &self.tendon_terms[tendon_names.find(name)?],
                };
                Ok(terms.iter().map(|&(degree, weight)| (degree, weight * actuator.gear)).collect())
            };
            self.actuator_terms.push(terms().map_err(|cause| TreeError::new("actuator", &actuator.name, cause))?);
        }
        Ok(())
    }

    /// Finds each node's typical inertia and its lever.
    fn measure_nodes(&mut self) -> Result<(), TreeError> {
        let mut dynamics = Dynamics::default();
        dynamics.set_positions(self, &self.initial_positions);
        dynamics.factor(self);
        let mut beyond = dynamics.inertias.clone();
        for index in (1..self.nodes.len()).rev() {
            let (axis, own, node) = (dynamics.axes[index], beyond[index], self.nodes[index]);
            let inertia = axis.dot(&own.times(&axis));
            if inertia + node.armature <= 0.0 {
                let cause = "it moves nothing that has mass, and has no armature";
                return Err(TreeError::new("joint", &self.joint(node.joint).name, cause));
            }
            let gyration = if own.mass > 0.0 { (inertia / own.mass).sqrt() } else { 1.0 };
            self.nodes[index] =
                Node { typical_inertia: 1.0 / dynamics.inverse_pivots[index], lever: gyration.max(MIN_LEVER), ..node };
            beyond[node.parent] = beyond[node.parent].joined(&own);
        }
        Ok(())
    }
}
