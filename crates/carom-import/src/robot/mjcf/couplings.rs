//! What ties a model's parts together: exclusions, equalities, tendons and actuators.

use std::collections::BTreeMap;

use carom_math::Real;
use carom_world::{Actuator, JointKind, LinkJoint, Tendon, Transmission};

use super::Reader;
use super::bodies::SOFTNESS;
use super::defaults::Node;
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::LoopDef;
use crate::xml::Element;

/// The links' indices and the joints, by name.
struct Parts {
    links: BTreeMap<String, usize>,
    joints: BTreeMap<String, LinkJoint>,
}

impl Parts {
    /// The link that an attribute names, or else the world.
    fn link(&self, element: &Element, attribute: &str) -> Result<usize, SceneError> {
        let name = element.get(attribute).unwrap_or("world");
        self.links.get(name).copied().ok_or_else(|| element.invalid(unknown("body", name, self.links.keys())))
    }

    fn joint(&self, element: &Element, attribute: &str) -> Result<&LinkJoint, SceneError> {
        let name = element.require(attribute)?;
        self.joints.get(name).ok_or_else(|| element.invalid(unknown("joint", name, self.joints.keys())))
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn read_couplings(&mut self, root: &'a Element) -> Result<(), SceneError> {
        let links = &self.file.robot.links;
        let parts = Parts {
            links: links.iter().enumerate().map(|(index, link)| (link.name.clone(), index)).collect(),
            joints: links
                .iter()
                .flat_map(|link| &link.joints)
                .map(|joint| (joint.name.clone(), joint.clone()))
                .collect(),
        };
        for section in ["contact", "tendon", "equality", "actuator"] {
            for element in root.all(section).flat_map(|section| &section.children) {
                match (section, &*element.tag.name) {
                    ("contact", "exclude") => {
                        let (robot, links) =
                            (&mut self.file.robot, [parts.link(element, "body1")?, parts.link(element, "body2")?]);
                        robot.exclusions.push(links.map(|link| robot.links[link].name.clone()));
                    }
                    ("tendon", "fixed") => self.read_tendon(element, &parts)?,
                    ("equality", _) if element.get("active") == Some("false") => {}
                    ("equality", "joint") => self.read_joint_equality(element, &parts)?,
                    ("equality", "connect" | "weld") => self.read_loop(element, &parts)?,
                    ("actuator", "motor" | "position" | "velocity" | "general") => {
                        self.read_actuator(element, &parts)?
                    }
                    _ => return Err(element.unsupported(format_args!("this kind of {section}"))),
                }
            }
        }
        Ok(())
    }

    fn read_tendon(&mut self, element: &'a Element, parts: &Parts) -> Result<(), SceneError> {
        let node = self.node(element, None)?;
        node.allow(
            &format!("range limited margin stiffness springlength damping frictionloss width rgba material {SOFTNESS}"),
            "armature",
        )?;
        let terms =
            element.all("joint").map(|term| Ok((parts.joint(term, "joint")?, term.number("coef")?.unwrap_or(1.0))));
        let terms = terms.collect::<Result<Vec<_>, SceneError>>()?;
        let rest = match node.numbers("springlength", [-1.0; 2])? {
            [-1.0, -1.0] => terms.iter().map(|(joint, weight)| joint.passive.rest * weight).sum(),
            [rest, other] if other == -1.0 || other == rest => rest,
            _ => return Err(element.unsupported("a springlength with a dead band")),
        };
        let ([lower, upper], margin) = (node.range("range", "limited")?, node.number("margin", 0.0)?);
        let name = self.name_part("tendon", element, self.file.robot.tendons.len())?;
        let tendon = Tendon::new(name, terms.into_iter().map(|(joint, weight)| (&joint.name, weight)))
            .limits(lower + margin, upper - margin)
            .spring(node.number("stiffness", 0.0)?, rest)
            .damping(node.number("damping", 0.0)?)
            .friction(node.number("frictionloss", 0.0)?);
        self.file.robot.tendons.push(tendon);
        Ok(())
    }

    fn read_joint_equality(&mut self, element: &Element, parts: &Parts) -> Result<(), SceneError> {
        let node = Node::plain(element);
        node.allow("joint1 joint2 polycoef active solref solimp", "")?;
        let [offset, multiplier, 0.0, 0.0, 0.0] = node.numbers("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])? else {
            return Err(element.unsupported("a polycoef that is not linear"));
        };
        let follower = parts.joint(element, "joint1")?;
        let leader = element.get("joint2").map(|_| parts.joint(element, "joint2")).transpose()?;
        let length = follower.reference + offset - leader.map_or(0.0, |leader| multiplier * leader.reference);
        let terms = [(&follower.name, 1.0)].into_iter().chain(leader.map(|leader| (&leader.name, -multiplier)));
        let name = format!("#equality{}", self.file.robot.tendons.len());
        self.file.robot.define("tendon", &name, element)?;
        self.file.robot.tendons.push(Tendon::new(name, terms).limits(length, length));
        Ok(())
    }

    fn read_loop(&mut self, element: &Element, parts: &Parts) -> Result<(), SceneError> {
        let node = Node::plain(element);
        node.allow("body1 body2 anchor active solref solimp torquescale", "")?;
        element.require("body1")?;
        let (first, second) = (parts.link(element, "body1")?, parts.link(element, "body2")?);
        if first == second {
            return Err(element.invalid("it needs two different bodies"));
        }
        let (kind, links) = if element.is("weld") {
            (JointKind::Fixed, [second, first])
        } else {
            (JointKind::Spherical, [first, second])
        };
        self.file.robot.loops.push(LoopDef {
            kind,
            links,
            anchor: node.numbers("anchor", [0.0; 3])?.map(|part| part as Real),
        });
        Ok(())
    }

    fn read_actuator(&mut self, element: &'a Element, parts: &Parts) -> Result<(), SceneError> {
        let node = self.node(element, None)?;
        let known = "joint tendon gear ctrlrange ctrllimited forcerange forcelimited kp kv inheritrange gaintype gainprm biastype biasprm \
            dynprm lengthrange";
        node.allow(known, "dyntype dampratio timeconst actearly actlimited actrange")?;
        let transmission = match element.get("tendon") {
            Some(name) => Transmission::Tendon(name.to_owned()),
            None => Transmission::Joint(parts.joint(element, "joint")?.name.clone()),
        };
        let name = self.name_part("actuator", element, self.file.robot.actuators.len())?;
        let mut own =
            Actuator::motor(name, transmission).gear(node.numbers("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?[0]);
        let [gain, ..] = node.numbers::<10>("gainprm", [1.0; 10])?;
        let [steady, elastic, viscous, ..] = node.numbers::<10>("biasprm", [0.0; 10])?;
        (own.gain, own.bias) =
            match (&*element.tag.name, node.get("gaintype").unwrap_or("fixed"), node.get("biastype").unwrap_or("none"))
            {
                ("motor", ..) => (1.0, [0.0; 3]),
                ("position", ..) => {
                    (node.number("kp", gain)?, [0.0, -node.number("kp", gain)?, -node.number("kv", -viscous)?])
                }
                ("velocity", ..) => (node.number("kv", gain)?, [0.0, 0.0, -node.number("kv", gain)?]),
                _ if node.get("kp").or(node.get("kv")).is_some() => {
                    return Err(element.unsupported("a class made for a servo"));
                }
                (_, "fixed", "none") => (gain, [0.0; 3]),
                (_, "fixed", "affine") => (gain, [steady, elastic, viscous]),
                (_, gain, bias) => {
                    return Err(element.unsupported(format_args!("gaintype={gain:?} with biastype={bias:?}")));
                }
            };
        (own.control_range, own.force_range) =
            (node.range("ctrlrange", "ctrllimited")?, node.range("forcerange", "forcelimited")?);
        let share = node.number("inheritrange", 0.0)?;
        if share > 0.0 {
            let [lower, upper] = parts.joint(element, "joint")?.passive.limits;
            own.control_range = [-share, share].map(|share| 0.5 * (lower + upper + share * (upper - lower)));
        }
        self.file.robot.actuators.push(own);
        Ok(())
    }
}
