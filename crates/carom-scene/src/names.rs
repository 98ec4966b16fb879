//! The names of a scene's bodies, shapes and joints.
//!
//! A scene adds things only as it starts, so **a handle's index is that thing's index in the model**.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use carom_core::{ArticulationId, BodyId, Handle, JointId, ShapeId};
use carom_import::SceneError;
use carom_import::error::{AtLine, Context};
use carom_import::message::unknown;
use carom_import::model::{BodyDef, JointDef, Name, NameRef, PlacedRobot, RuleDef, default_name, default_shape_name};

#[derive(Clone, Debug)]
struct ShapeName {
    given: Option<Name>,
    body: u32,
    index_in_body: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    bodies: Vec<Name>,
    /// The bodies' indices, in the order of their names.
    sorted: Vec<u32>,
    /// The index of each body's first shape.
    first_shapes: Vec<u32>,
    shapes: Vec<ShapeName>,
    /// The shapes that were given names. Never iterated, so its order decides nothing.
    given_shapes: HashMap<Name, u32>,
    /// Only those that were given names.
    joints: BTreeMap<u32, Name>,
    joints_by_name: BTreeMap<Name, u32>,
    /// By the index of the articulation.
    pub(crate) robots: Vec<Name>,
}

/// The index of the second thing with some name.
enum Duplicate {
    Body(u32),
    Shape(u32),
    Joint(u32),
}

impl Names {
    /// From each body's name and those given to its shapes, and each named joint's index and name. There are none if
    /// a name is given twice.
    pub(crate) fn new(
        bodies: impl Iterator<Item = (Name, Vec<Option<Name>>)>,
        joints: impl Iterator<Item = (u32, Name)>,
        robots: Vec<Name>,
    ) -> Option<Self> {
        let mut names = Self { joints: joints.collect(), robots, ..Self::default() };
        bodies.for_each(|(name, shapes)| names.push_body(name, shapes.into_iter()));
        names.build_lookups().ok().map(|()| names)
    }

    /// Moves the names out of a model's bodies and joints, which saves copying them.
    pub(crate) fn take_from(
        bodies: &mut [BodyDef],
        joints: &mut [JointDef],
        robots: &[PlacedRobot],
    ) -> Result<Self, SceneError> {
        let mut names = Self { robots: robots.iter().map(|placed| placed.name.clone()).collect(), ..Self::default() };
        let mut seen = std::collections::BTreeSet::new();
        if let Some(PlacedRobot { name, line, .. }) = robots.iter().find(|placed| !seen.insert(&placed.name)) {
            return Err(
                SceneError::invalid_in(format_args!("robot {name:?}"), "two robots have this name").at_line(*line)
            );
        }
        for body in &mut *bodies {
            if &*body.name == RuleDef::ANY {
                return Err(
                    SceneError::invalid("a body cannot be named \"*\", which stands for any").at_line(body.line)
                );
            }
            names.push_body(std::mem::take(&mut body.name), body.shapes.iter_mut().map(|shape| shape.name.take()));
        }
        names.joints = (0..).zip(&mut *joints).filter_map(|(index, joint)| Some((index, joint.name.take()?))).collect();
        let (noun, plural, name, line) = match names.build_lookups() {
            Ok(()) => return Ok(names),
            Err(Duplicate::Body(body)) => ("body", "bodies", names.body_name(body).into(), bodies[body as usize].line),
            Err(Duplicate::Shape(shape)) => {
                let ShapeName { body, index_in_body, .. } = names.shapes[shape as usize];
                ("shape", "shapes", names.shape_name(shape), bodies[body as usize].shapes[index_in_body as usize].line)
            }
            Err(Duplicate::Joint(joint)) => ("joint", "joints", names.joint_name(joint), joints[joint as usize].line),
        };
        Err(SceneError::invalid_in(format_args!("{noun} {name:?}"), format_args!("two {plural} have this name"))
            .at_line(line))
    }

    /// Each body's name, and the names that were given to its shapes.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = Option<Name>>)> {
        (0..).zip(&self.first_shapes).map(|(body, &first)| {
            let shapes = self.shapes[first as usize..].iter().take_while(move |shape| shape.body == body);
            (self.body_name(body), shapes.map(|shape| shape.given.clone()))
        })
    }

    fn push_body(&mut self, name: Name, shapes: impl Iterator<Item = Option<Name>>) {
        let body = self.bodies.len() as u32;
        self.bodies.push(name);
        self.first_shapes.push(self.shapes.len() as u32);
        self.shapes.extend((0..).zip(shapes).map(|(index_in_body, given)| ShapeName { given, body, index_in_body }));
    }

    /// Builds the tables that find a thing by its name.
    fn build_lookups(&mut self) -> Result<(), Duplicate> {
        self.sorted = (0..self.bodies.len() as u32).collect();
        self.sorted.sort_unstable_by_key(|&body| &self.bodies[body as usize]);
        if let Some(pair) = self.sorted.windows(2).find(|pair| self.body_name(pair[0]) == self.body_name(pair[1])) {
            return Err(Duplicate::Body(pair[0].max(pair[1])));
        }
        for (index, shape) in (0..).zip(&self.shapes) {
            let Some(name) = &shape.given else { continue };
            if self.find_shape(name).is_some() {
                return Err(Duplicate::Shape(index));
            }
            self.given_shapes.insert(name.clone(), index);
        }
        for (&index, name) in &self.joints {
            if self.joints_by_name.insert(name.clone(), index).is_some() {
                return Err(Duplicate::Joint(index));
            }
        }
        Ok(())
    }

    /// The names of all the bodies, and then of all the shapes.
    pub(crate) fn body_and_shape_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let shapes = (0..self.shapes.len() as u32).map(|shape| self.shape_name(shape));
        self.bodies.iter().map(|name| Cow::Borrowed(&**name)).chain(shapes)
    }

    pub(crate) fn body_count(&self) -> usize {
        self.bodies.len()
    }

    pub(crate) fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    pub(crate) fn body_name(&self, index: u32) -> &str {
        &self.bodies[index as usize]
    }

    pub(crate) fn shape_name(&self, index: u32) -> Cow<'_, str> {
        let ShapeName { given, body, index_in_body } = &self.shapes[index as usize];
        given
            .as_deref()
            .map_or_else(|| default_shape_name(self.body_name(*body), *index_in_body as usize).into(), Cow::Borrowed)
    }

    pub(crate) fn joint_name(&self, index: u32) -> Cow<'_, str> {
        self.joints.get(&index).map_or_else(|| default_name(index as usize).into(), |name| Cow::Borrowed(&**name))
    }

    pub(crate) fn named_joints(&self) -> impl Iterator<Item = (JointId, &str)> {
        self.joints.iter().map(|(&index, name)| (JointId::from_parts(index, 0), &**name))
    }

    pub(crate) fn find_joint(&self, name: &str) -> Option<JointId> {
        self.joints_by_name.get(name).map(|&index| JointId::from_parts(index, 0))
    }

    pub(crate) fn body_of(&self, shape: ShapeId) -> BodyId {
        BodyId::from_parts(self.shapes[shape.index() as usize].body, 0)
    }

    /// The body that `subject`, a part of the scene, refers to.
    pub(crate) fn resolve_body(&self, name: &NameRef, subject: &str) -> Result<BodyId, SceneError> {
        self.find_body(name).ok_or_else(|| unknown("body", name, &self.bodies)).context(subject).at_line(name.line)
    }

    pub(crate) fn resolve_shape(&self, name: &NameRef, subject: &str) -> Result<ShapeId, SceneError> {
        let all = (0..self.shapes.len() as u32).map(|shape| self.shape_name(shape));
        self.find_shape(name).ok_or_else(|| unknown("shape", name, all)).context(subject).at_line(name.line)
    }

    pub(crate) fn resolve_joint(&self, name: &NameRef, subject: &str) -> Result<JointId, SceneError> {
        let all = self.joints.values();
        self.find_joint(name).ok_or_else(|| unknown("joint", name, all)).context(subject).at_line(name.line)
    }

    /// The robot whose name the name of a joint or an actuator begins with, and the rest of that.
    pub(crate) fn resolve_robot<'a>(
        &self,
        name: &'a NameRef,
        subject: &str,
    ) -> Result<(ArticulationId, &'a str), SceneError> {
        let found = (0..)
            .zip(&self.robots)
            .filter_map(|(index, robot)| Some((index, name.strip_prefix(&**robot)?.strip_prefix('/')?)));
        let found =
            found.min_by_key(|(_, rest)| rest.len()).map(|(index, rest)| (ArticulationId::from_parts(index, 0), rest));
        let robot = name.split_once('/').map_or(&**name, |(robot, _)| robot);
        found.ok_or_else(|| unknown("robot", robot, &self.robots)).context(subject).at_line(name.line)
    }

    pub(crate) fn find_body(&self, name: &str) -> Option<BodyId> {
        let position = self.sorted.binary_search_by(|&body| self.body_name(body).cmp(name)).ok()?;
        Some(BodyId::from_parts(self.sorted[position], 0))
    }

    pub(crate) fn find_shape(&self, name: &str) -> Option<ShapeId> {
        let by_default_name = || {
            let (body, index_in_body) = name.rsplit_once('/')?;
            let index =
                self.first_shapes[self.find_body(body)?.index() as usize].checked_add(index_in_body.parse().ok()?)?;
            (self.shapes.get(index as usize)?.given.is_none() && self.shape_name(index) == name).then_some(index)
        };
        self.given_shapes.get(name).copied().or_else(by_default_name).map(|index| ShapeId::from_parts(index, 0))
    }
}
