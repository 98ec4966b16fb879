//! The names of a scene's bodies, shapes and joints. A scene only removes things, so a handle's index is its place in the file.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use carom_core::{BodyId, Handle, JointId, ShapeId};
use serde::{Deserialize, Serialize};

use crate::SceneError;
use crate::format::{BodyEntry, Name};
use crate::joints::JointEntry;
use crate::json::Word;
use crate::text::unknown;

#[derive(Clone, Debug)]
struct ShapeName {
    given: Option<Name>,
    body: u32,
    /// Its place among its body's shapes.
    ordinal: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    bodies: Vec<Name>,
    /// The bodies' indices, in the order of their names.
    sorted: Vec<u32>,
    first_shapes: Vec<u32>,
    shapes: Vec<ShapeName>,
    /// Only looked up, never walked.
    given_shapes: HashMap<Name, u32>,
    /// Only those that were given names.
    joints: BTreeMap<u32, Name>,
    joints_by_name: BTreeMap<Name, u32>,
}

/// Each body's name and its shapes', and each joint's.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedNames(Vec<(Name, Vec<Option<Name>>)>, Vec<(u32, Name)>);

/// A name that was given twice, at its second place.
enum Twin {
    Body(u32),
    Shape(u32),
    Joint(u32),
}

impl Names {
    /// Takes the names out of the entries.
    pub(crate) fn take_from(entries: &mut [BodyEntry], joints: &mut [JointEntry]) -> Result<Self, SceneError> {
        let mut names = Self::default();
        for (body, entry) in entries.iter_mut().enumerate() {
            let name = entry.name.take().unwrap_or_else(|| format!("#{body}").into());
            if &*name == "*" {
                return Err(SceneError::malformed("a body cannot be named \"*\", which stands for any").on(entry.line));
            }
            names.push_body(name, entry.shapes.iter_mut().map(|shape| shape.name.take()));
        }
        names.joints = (0..).zip(&mut *joints).filter_map(|(index, joint)| Some((index, joint.name.take()?))).collect();
        let (noun, plural, name, line) = match names.index() {
            Ok(()) => return Ok(names),
            Err(Twin::Body(body)) => ("body", "bodies", names.body_at(body).into(), entries[body as usize].line),
            Err(Twin::Shape(shape)) => {
                let ShapeName { body, ordinal, .. } = names.shapes[shape as usize];
                ("shape", "shapes", names.shape_at(shape), entries[body as usize].shapes[ordinal as usize].line)
            }
            Err(Twin::Joint(joint)) => ("joint", "joints", names.joint_at(joint), joints[joint as usize].line),
        };
        Err(SceneError::invalid(format_args!("{noun} {name:?}"), format_args!("two {plural} have this name")).on(line))
    }

    pub(crate) fn save(&self) -> SavedNames {
        let mut bodies: Vec<_> = self.bodies.iter().map(|name| (name.clone(), Vec::new())).collect();
        self.shapes.iter().for_each(|shape| bodies[shape.body as usize].1.push(shape.given.clone()));
        SavedNames(bodies, self.joints.clone().into_iter().collect())
    }

    pub(crate) fn load(SavedNames(bodies, joints): SavedNames) -> Result<Self, &'static str> {
        let mut names = Self { joints: joints.into_iter().collect(), ..Self::default() };
        bodies.into_iter().for_each(|(name, shapes)| names.push_body(name, shapes.into_iter()));
        names.index().map(|()| names).map_err(|_| "a name is given twice")
    }

    fn push_body(&mut self, name: Name, shapes: impl Iterator<Item = Option<Name>>) {
        let body = self.bodies.len() as u32;
        self.bodies.push(name);
        self.first_shapes.push(self.shapes.len() as u32);
        self.shapes.extend((0..).zip(shapes).map(|(ordinal, given)| ShapeName { given, body, ordinal }));
    }

    /// Makes the tables by which names are found.
    fn index(&mut self) -> Result<(), Twin> {
        self.sorted = (0..self.bodies.len() as u32).collect();
        self.sorted.sort_unstable_by_key(|&body| &self.bodies[body as usize]);
        if let Some(twins) = self.sorted.windows(2).find(|pair| self.body_at(pair[0]) == self.body_at(pair[1])) {
            return Err(Twin::Body(twins[0].max(twins[1])));
        }
        for (index, shape) in (0..).zip(&self.shapes) {
            let Some(name) = &shape.given else { continue };
            if self.find_shape(name).is_some() {
                return Err(Twin::Shape(index));
            }
            self.given_shapes.insert(name.clone(), index);
        }
        for (&index, name) in &self.joints {
            if self.joints_by_name.insert(name.clone(), index).is_some() {
                return Err(Twin::Joint(index));
            }
        }
        Ok(())
    }

    /// The names of all the bodies, and then of all the shapes.
    pub(crate) fn labels(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let shapes = (0..self.shapes.len() as u32).map(|shape| self.shape_at(shape));
        self.bodies.iter().map(|name| Cow::Borrowed(&**name)).chain(shapes)
    }

    pub(crate) fn body_count(&self) -> usize {
        self.bodies.len()
    }

    pub(crate) fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    pub(crate) fn body_at(&self, index: u32) -> &str {
        &self.bodies[index as usize]
    }

    pub(crate) fn shape_at(&self, index: u32) -> Cow<'_, str> {
        let ShapeName { given, body, ordinal } = &self.shapes[index as usize];
        given.as_deref().map_or_else(|| format!("{}/{ordinal}", self.body_at(*body)).into(), Cow::Borrowed)
    }

    pub(crate) fn joint_at(&self, index: u32) -> Cow<'_, str> {
        self.joints.get(&index).map_or_else(|| format!("#{index}").into(), |name| Cow::Borrowed(&**name))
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

    pub(crate) fn body_named(&self, place: &str, name: &Word) -> Result<BodyId, SceneError> {
        self.find_body(name)
            .ok_or_else(|| SceneError::invalid(place, unknown("body", name, &self.bodies)).on(name.line))
    }

    pub(crate) fn shape_named(&self, place: &str, name: &Word) -> Result<ShapeId, SceneError> {
        let all = (0..self.shapes.len() as u32).map(|shape| self.shape_at(shape));
        self.find_shape(name).ok_or_else(|| SceneError::invalid(place, unknown("shape", name, all)).on(name.line))
    }

    pub(crate) fn joint_named(&self, place: &str, name: &Word) -> Result<JointId, SceneError> {
        let missing = || SceneError::invalid(place, unknown("joint", name, self.joints.values())).on(name.line);
        self.find_joint(name).ok_or_else(missing)
    }

    pub(crate) fn find_body(&self, name: &str) -> Option<BodyId> {
        let place = self.sorted.binary_search_by(|&body| self.body_at(body).cmp(name)).ok()?;
        Some(BodyId::from_parts(self.sorted[place], 0))
    }

    pub(crate) fn find_shape(&self, name: &str) -> Option<ShapeId> {
        let by_default_name = || {
            let (body, ordinal) = name.rsplit_once('/')?;
            let index = self.first_shapes[self.find_body(body)?.index() as usize].checked_add(ordinal.parse().ok()?)?;
            (self.shapes.get(index as usize)?.given.is_none() && self.shape_at(index) == name).then_some(index)
        };
        self.given_shapes.get(name).copied().or_else(by_default_name).map(|index| ShapeId::from_parts(index, 0))
    }
}
