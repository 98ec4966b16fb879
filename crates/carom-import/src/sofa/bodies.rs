//! Turns each `MechanicalObject` into bodies, and finds where the points of a mapped one lie on their body.
//!
//! A frame, or a point that has only spheres, is a dynamic body if it has a mass and an ODE solver. All else is static.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use carom_core::BodyKind;
use carom_math::{Pose, RawRotation, pose};
use carom_solver::LockedAxes;

use super::components::ElementKind;
use super::document::{Document, Element, MAX_LINKS};
use super::geometry::BodyFrame;
use super::mass;
use super::topology::TopologyReader;
use super::validate::{is_simulated, models_by_state};
use crate::error::SceneError;
use crate::model::{BodyDef, MassDef, Model};

/// Links let a short file use the same points again and again, so its length does not bound their number.
const MAX_POINTS: usize = 1 << 24;

pub(super) struct BodyReader<'a, 'f> {
    pub(super) model: &'a mut Model,
    pub(super) topologies: &'a mut TopologyReader<'f>,
    /// By the index of their `MechanicalObject`.
    frames: BTreeMap<usize, Rc<[BodyFrame]>>,
    /// Each name that is taken, and the last suffix that was tried after it.
    names: BTreeMap<String, usize>,
    point_count: usize,
}

impl<'a, 'f> BodyReader<'a, 'f> {
    pub(super) fn new(model: &'a mut Model, topologies: &'a mut TopologyReader<'f>) -> Self {
        Self { model, topologies, frames: BTreeMap::new(), names: BTreeMap::new(), point_count: 0 }
    }

    /// Adds the bodies, without their shapes.
    pub(super) fn add_all(&mut self, document: &Document) -> Result<(), SceneError> {
        use ElementKind::{FixedConstraint, Mass, MechanicalObject};

        let models = models_by_state(document);
        for element in document.elements() {
            let state = element.sibling(MechanicalObject);
            let is_repeated = || element.sibling(element.kind()).is_some_and(|first| first.index != element.index);
            match element.kind() {
                Mass | FixedConstraint if state.is_none() => {
                    return Err(element.invalid("its node has no MechanicalObject"));
                }
                Mass | FixedConstraint if state.and_then(Element::mapping).is_some() => {
                    element.warn(&mut self.model.diagnostics, "its node is mapped, so it has no effect")
                }
                MechanicalObject | Mass if is_repeated() => return Err(element.invalid("its node has one already")),
                MechanicalObject if element.mapping().is_none() => {
                    self.add_bodies(element, models.get(&element.index).map_or(&[], Vec::as_slice))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The points or frames of a `MechanicalObject`, each on its body. There is at least one.
    pub(super) fn frames_of(&mut self, state: Element<'_>) -> Result<Rc<[BodyFrame]>, SceneError> {
        self.follow_mappings(state, 0)
    }

    /// Counts points against the limit for a scene.
    pub(super) fn count_points(&mut self, element: Element<'_>, count: usize) -> Result<(), SceneError> {
        self.point_count += count;
        if self.point_count > MAX_POINTS {
            return Err(element.invalid(format_args!("the scene has more than {MAX_POINTS} points")));
        }
        Ok(())
    }

    /// Returns the body's index. A name that is taken gets the suffix `#2`, `#3` and so on.
    fn add_body(&mut self, name: &str, frame: Pose, body: BodyDef) -> usize {
        let mut unique = name.to_owned();
        while self.names.contains_key(&unique) {
            unique = format!("{name}#{}", self.names.entry(name.to_owned()).and_modify(|last| *last += 1).or_default());
        }
        self.names.insert(unique.clone(), 1);
        let (position, rotation) = (frame.translation.vector.cast::<f64>().into(), frame.rotation.coords.into());
        self.model.bodies.push(BodyDef { name: unique.into(), position, rotation, ..body });
        self.model.bodies.len() - 1
    }

    /// Adds the bodies of an unmapped `MechanicalObject`, which moves these collision models.
    fn add_bodies(&mut self, state: Element<'_>, models: &[Element<'_>]) -> Result<(), SceneError> {
        let mass = if is_simulated(state, models)? { state.sibling(ElementKind::Mass) } else { None };
        if mass.is_none() && models.is_empty() {
            return Ok(());
        }
        let (poses, name, is_rigid) = (self.topologies.frames(state)?, state.node().name(), state.is_rigid()?);
        self.count_points(state, poses.len())?;
        let fixed = BodyDef { line: state.line(), kind: BodyKind::Static, ..BodyDef::default() };
        let is_one_body = mass.is_none() && !is_rigid;
        let mut bodies = vec![fixed.clone(); if is_one_body { 0 } else { poses.len() }];
        match mass {
            Some(mass) => self.make_dynamic(state, mass, &mut bodies)?,
            None if state.numbers("velocity")?.iter().any(|&part| part != 0.0) => {
                state.warn(&mut self.model.diagnostics, "it is static, so `velocity` has no effect")
            }
            None => {}
        }
        for model in models.iter().filter(|_| mass.is_some()) {
            if model.boolean("simulated")? == Some(false) || model.boolean("moving")? == Some(false) {
                model.warn(
                    &mut self.model.diagnostics,
                    "its body is dynamic, so it moves and is simulated all the same",
                );
            }
        }

        let frames = if is_one_body {
            let body = self.add_body(name, Pose::identity(), fixed);
            poses.into_iter().map(|pose| BodyFrame { body, pose }).collect()
        } else {
            let is_alone = poses.len() == 1;
            let added = poses.into_iter().zip(bodies).enumerate().map(|(index, (pose, body))| {
                self.add_body(&if is_alone { name.to_owned() } else { format!("{name}[{index}]") }, pose, body)
            });
            added.map(|body| BodyFrame { body, pose: Pose::identity() }).collect()
        };
        self.frames.insert(state.index, frames);
        Ok(())
    }

    /// Makes the bodies dynamic, except those that a constraint fixes.
    fn make_dynamic(
        &mut self,
        state: Element<'_>,
        mass: Element<'_>,
        bodies: &mut [BodyDef],
    ) -> Result<(), SceneError> {
        let mass = mass::per_frame(mass, bodies.len(), &mut self.topologies.meshes.files, &mut self.model.diagnostics)?;
        let solver = state.find_upward(ElementKind::OdeSolver);
        let damping = solver.map_or(Ok(0.0), |solver| solver.non_negative("rayleighMass", 0.0))?;
        let (velocities, locked_axes) = if state.is_rigid()? {
            (state.rows::<6>("velocity")?, LockedAxes::empty())
        } else {
            let linear = state.rows("velocity")?.into_iter();
            (linear.map(|[x, y, z]| [x, y, z, 0.0, 0.0, 0.0]).collect(), LockedAxes::ANGULAR)
        };
        let mut fixed = BTreeSet::new();
        for constraint in state.node().components().filter(|other| other.kind() == ElementKind::FixedConstraint) {
            let has_indices = constraint.attribute("indices").is_some();
            fixed.extend(if has_indices { constraint.indices("indices", bodies.len())? } else { vec![0] });
        }
        for (index, body) in (0..).zip(bodies).filter(|(index, _)| !fixed.contains(index)) {
            let [x, y, z, angular @ ..] = velocities.get(index as usize).copied().unwrap_or_default();
            (body.kind, body.mass) = (BodyKind::Dynamic, MassDef::Explicit(Box::new(mass)));
            (body.linear_velocity, body.angular_velocity) = ([x, y, z], angular);
            (body.linear_damping, body.angular_damping, body.locked_axes) = (damping, damping, locked_axes);
        }
        Ok(())
    }

    /// `depth` is the number of mappings that have been followed to reach `state`.
    fn follow_mappings(&mut self, state: Element<'_>, depth: usize) -> Result<Rc<[BodyFrame]>, SceneError> {
        if let Some(frames) = self.frames.get(&state.index) {
            return Ok(Rc::clone(frames));
        }
        let mapping = state.mapping().filter(|_| depth < MAX_LINKS);
        let mapping = mapping.ok_or_else(|| state.invalid("its mappings go round in a loop"))?;
        let input = mapping.input()?;
        if !input.is_rigid()? {
            return Err(mapping.invalid("its input must have the template Rigid3"));
        }
        let inputs = self.follow_mappings(input, depth + 1)?;
        let index = mapping.indices("index", inputs.len())?.first().map_or(0, |&index| index as usize);
        let BodyFrame { body, pose: mut to_body } = inputs[index];
        if mapping.boolean("globalToLocalCoords")? == Some(true) {
            let BodyDef { position, rotation, .. } = self.model.bodies[body];
            to_body = pose(
                position.map(|part| part as f32).into(),
                RawRotation::from(rotation).normalized().unwrap_or_default(),
            )
            .inverse();
        }
        let poses = self.topologies.frames(state)?;
        let frames: Rc<[_]> = poses.into_iter().map(|pose| BodyFrame { body, pose: to_body * pose }).collect();
        self.count_points(state, frames.len())?;
        self.frames.insert(state.index, Rc::clone(&frames));
        Ok(frames)
    }
}
