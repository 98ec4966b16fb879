//! The bodies of the `worldbody`, with their joints and inertias.

use carom_geometry::MassProperties;
use carom_math::{Mat3, Real, max, principal_axes};
use carom_world::{LinkJoint, LinkJointKind};

use super::Reader;
use super::defaults::Node;
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::{BodyDef, LinkDef, MassDef};
use crate::robot::{Isometry, Vector, inertia};
use crate::xml::Element;

const ORIENTED: &str = "pos quat axisangle euler xyaxes zaxis";
/// The attributes that tune MuJoCo's soft constraints.
pub(super) const SOFTNESS: &str = "solreflimit solimplimit solreffriction solimpfriction";

/// A body that is still to be read, the frame that it is in, and the class that it inherits.
type Child<'a> = (&'a Element, Isometry, Option<&'a str>);

/// What has been read of one body.
struct Contents<'a> {
    link: LinkDef,
    body: BodyDef,
    inertial: Option<MassDef>,
    /// Each geom, with its pose in the body.
    geoms: Vec<(Node<'a>, Isometry)>,
    /// Each body in it, with the frame and the class that it is in.
    children: Vec<Child<'a>>,
}

impl Contents<'_> {
    fn new(name: String, parent: Option<usize>, line: u32) -> Self {
        let (link, body) = (LinkDef { name, parent, joints: Vec::new() }, BodyDef { line, ..BodyDef::default() });
        Self { link, body, inertial: None, geoms: Vec::new(), children: Vec::new() }
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn pose_of(&self, node: &Node<'_>) -> Result<Isometry, SceneError> {
        node.pose(self.radians(), self.compiler.get("eulerseq").unwrap_or("xyz"))
    }

    /// The name of a part, which is defined here. One that has none gets its kind and its number.
    pub(super) fn name_part(
        &mut self,
        part: &'static str,
        element: &Element,
        number: usize,
    ) -> Result<String, SceneError> {
        let name = element
            .get("name")
            .filter(|name| !name.is_empty())
            .map_or_else(|| format!("#{part}{number}"), str::to_owned);
        self.file.robot.define(part, &name, element).map(|()| name)
    }

    pub(super) fn read_world(&mut self, root: &'a Element) -> Result<(), SceneError> {
        let mut world = Contents::new("world".to_owned(), None, root.tag.line);
        self.file.robot.define("link", "world", root)?;
        for section in root.all("worldbody") {
            self.read_contents(section, (Isometry::identity(), None), &mut world)?;
        }
        if let Some(joint) = world.link.joints.first() {
            return Err(self.file.robot.locate(
                "joint",
                &joint.name,
                SceneError::invalid("the worldbody cannot have a joint"),
            ));
        }
        let mut open = Vec::from_iter(
            self.finish_body(world, &Isometry::identity())?.into_iter().rev().map(|child| (child, None)),
        );
        while let Some(((element, frame, class), parent)) = open.pop() {
            let (node, index) = (Node::plain(element), self.file.robot.links.len());
            node.allow(&format!("{ORIENTED} childclass gravcomp mocap sleep"), "")?;
            let mut own = Contents::new(self.name_part("link", element, index)?, parent, element.tag.line);
            own.body.gravity_scale = 1.0 - node.number("gravcomp", 0.0)? as Real;
            self.read_contents(element, (Isometry::identity(), class), &mut own)?;
            let children = self.finish_body(own, &(frame * self.pose_of(&node)?))?;
            open.extend(children.into_iter().rev().map(|child| (child, Some(index))));
        }
        Ok(())
    }

    /// Reads what a body or a frame holds. `frame` is that one's pose in the body.
    fn read_contents(
        &mut self,
        holder: &'a Element,
        (frame, class): (Isometry, Option<&'a str>),
        own: &mut Contents<'a>,
    ) -> Result<(), SceneError> {
        let class = holder.get("childclass").or(class);
        for element in &holder.children {
            match &*element.tag.name {
                "body" => own.children.push((element, frame, class)),
                "frame" => self.read_contents(element, (frame * self.pose_of(&Node::plain(element))?, class), own)?,
                "geom" => own.geoms.push((self.node(element, class)?, frame)),
                "inertial" => own.inertial = Some(self.read_inertial(element, &frame)?),
                "joint" | "freejoint" => {
                    let name = self.name_part("joint", element, self.file.robot.places.len())?;
                    own.link.joints.push(self.read_joint(name, &self.node(element, class)?, &frame)?);
                }
                name @ ("site" | "camera" | "light") => _ = self.file.diagnostics.skipped.insert(name.to_owned()),
                _ => return Err(element.unsupported("this element")),
            }
        }
        Ok(())
    }

    fn read_inertial(&self, element: &Element, frame: &Isometry) -> Result<MassDef, SceneError> {
        let node = Node::plain(element);
        node.allow(&format!("{ORIENTED} mass diaginertia fullinertia"), "")?;
        element.require("mass")?;
        let [x, y, z] = node.numbers("diaginertia", [0.0; 3])?;
        let parts = node.numbers("fullinertia", [x, y, z, 0.0, 0.0, 0.0])?;
        inertia::given(node.number("mass", 0.0)?, &(frame * self.pose_of(&node)?), parts)
            .map_err(|cause| element.invalid(cause))
    }

    fn read_joint(&self, name: String, node: &Node<'_>, frame: &Isometry) -> Result<LinkJoint, SceneError> {
        let known = "type pos axis ref springref stiffness damping frictionloss armature range limited margin align";
        node.allow(
            &format!("{known} {SOFTNESS} actuatorfrcrange actuatorfrclimited"),
            "springdamper actuatorgravcomp",
        )?;
        let kind = match node.get("type").unwrap_or(if node.element.is("joint") { "hinge" } else { "free" }) {
            "hinge" => LinkJointKind::Hinge,
            "slide" => LinkJointKind::Slide,
            "ball" => LinkJointKind::Ball,
            "free" => LinkJointKind::Free,
            other => return Err(node.element.invalid(unknown("type", other, ["hinge", "slide", "ball", "free"]))),
        };
        let unit = if kind == LinkJointKind::Slide { 1.0 } else { self.radians() };
        let mut joint = LinkJoint::new(name, kind)
            .anchor((frame * carom_math::nalgebra::Point3::from(node.numbers("pos", [0.0; 3])?)).coords)
            .armature(node.number("armature", 0.0)?)
            .spring(node.number("stiffness", 0.0)?, node.number("springref", 0.0)? * unit)
            .damping(node.number("damping", 0.0)?)
            .friction(node.number("frictionloss", 0.0)?);
        (joint.axis, joint.reference) =
            (frame * Vector::from(node.numbers("axis", [0.0, 0.0, 1.0])?), node.number("ref", 0.0)? * unit);
        if kind != LinkJointKind::Free {
            let ([lower, upper], margin) = (node.range("range", "limited")?, node.number("margin", 0.0)?);
            joint.passive.limits = [lower * unit + margin, upper * unit - margin];
        }
        match node.range("actuatorfrcrange", "actuatorfrclimited")? {
            [lower, upper] if lower == -upper => Ok(joint.max_force(upper)),
            _ => Err(node.element.unsupported("an actuatorfrcrange that is not the same both ways")),
        }
    }

    /// Adds a body to the robot, and returns the bodies in it.
    fn finish_body(&mut self, mut own: Contents<'a>, pose: &Isometry) -> Result<Vec<Child<'a>>, SceneError> {
        let is_weighed = match self.compiler.get("inertiafromgeom") {
            _ if self.file.robot.links.is_empty() => false,
            Some("true") => true,
            Some("false") => false,
            _ => own.inertial.is_none(),
        };
        let mut of_geoms = MassProperties::ZERO;
        for (node, frame) in &own.geoms {
            of_geoms = of_geoms.joined(self.read_geom(node, frame, (&own.link.name, &mut own.body), is_weighed)?);
        }
        own.body.mass = match own.inertial {
            _ if of_geoms.mass() > 0.0 => MassDef::Explicit(Box::new(of_geoms)),
            inertial => inertial.unwrap_or(MassDef::FromDensity),
        };
        if !self.file.robot.links.is_empty() {
            self.bound_mass(&mut own.body.mass)?;
        }
        self.file.robot.push_link(own.link, pose, own.body);
        Ok(own.children)
    }

    /// Applies the compiler's least mass and least moment.
    fn bound_mass(&self, mass: &mut MassDef) -> Result<(), SceneError> {
        let compiler = Node::plain(&self.compiler);
        let [least_mass, least_moment] =
            [compiler.number("boundmass", 0.0)?, compiler.number("boundinertia", 0.0)?].map(|own| own as Real);
        let own = if let MassDef::Explicit(own) = mass { **own } else { MassProperties::ZERO };
        let (moments, axes) = principal_axes(&own.inertia());
        if max(own.mass(), least_mass) > 0.0
            && (own.mass() < least_mass || least_moment > 0.0 && moments.min() < least_moment)
        {
            let axes = axes.to_rotation_matrix().into_inner();
            let inertia =
                axes * Mat3::from_diagonal(&moments.map(|moment| max(moment, least_moment))) * axes.transpose();
            *mass =
                MassDef::Explicit(Box::new(MassProperties::new(max(own.mass(), least_mass), own.centre(), inertia)));
        }
        Ok(())
    }
}
