//! Turns each `MechanicalObject` into bodies, and finds where the points of a mapped one lie on their bodies.

use std::collections::BTreeMap;
use std::rc::Rc;

use carom_core::BodyKind;
use carom_geometry::MassProperties;
use carom_math::{Mat3, Pose, RawRotation, Real, Vec3, pose};

use super::components::ElementKind;
use super::document::{Document, Element, MAX_LINKS};
use super::geometry::BodyFrame;
use super::mass;
use super::motion::{Attachments, motions};
use super::names::UniqueNames;
use super::topology::{MAX_POINTS, TopologyReader, written_frames};
use crate::error::{AtLine, SceneError};
use crate::memory;
use crate::model::{ActionDef, BodyDef, EditDef, MassDef, Model};

pub(super) struct BodyReader<'a, 'f> {
    pub(super) model: &'a mut Model,
    pub(super) topologies: &'a mut TopologyReader<'f>,
    /// By the index of their `MechanicalObject`.
    frames: BTreeMap<usize, Rc<[BodyFrame]>>,
    names: UniqueNames,
    point_count: usize,
    object_count: usize,
}

/// Where a body starts.
pub(super) fn pose_of(body: &BodyDef) -> Pose {
    pose(
        body.position.map(|part| part as Real).into(),
        RawRotation::from(body.rotation).normalized().unwrap_or_default(),
    )
}

impl<'a, 'f> BodyReader<'a, 'f> {
    pub(super) fn new(model: &'a mut Model, topologies: &'a mut TopologyReader<'f>) -> Self {
        Self {
            model,
            topologies,
            frames: BTreeMap::new(),
            names: UniqueNames::default(),
            point_count: 0,
            object_count: 0,
        }
    }

    /// Adds the bodies, without their shapes.
    pub(super) fn add_all(&mut self, document: &Document, attachments: &Attachments<'_>) -> Result<(), SceneError> {
        use ElementKind::{FixedConstraint, Mass, MechanicalObject};

        let mut roots = Vec::new();
        for element in document.elements() {
            let state = element.sibling(MechanicalObject);
            let is_repeated = || element.sibling(element.kind()).is_some_and(|first| first.index != element.index);
            match element.kind() {
                Mass | FixedConstraint if state.is_none() => {
                    return Err(element.invalid("its node has no MechanicalObject"));
                }
                FixedConstraint if state.and_then(Element::mapping).is_some() => {
                    element.warn(&mut self.model.diagnostics, "its node is mapped, so it has no effect")
                }
                MechanicalObject | Mass if is_repeated() => return Err(element.invalid("its node has one already")),
                MechanicalObject if element.mapping().is_none() && attachments.has_bodies(element)? => {
                    let first = self.model.bodies.len();
                    self.add_bodies(element, attachments)?;
                    roots.push((element, first..self.model.bodies.len()));
                }
                _ => {}
            }
        }
        for (state, bodies) in roots {
            if self.model.bodies[bodies.clone()].iter().any(|body| body.kind == BodyKind::Dynamic) {
                attachments.masses_of(state).try_for_each(|mass| self.add_mass(mass))?;
                bodies.into_iter().try_for_each(|body| self.finish_dynamic(state, body))?;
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

    /// Makes sure of the memory for more bodies, shapes or joints.
    pub(super) fn count_objects(&mut self, element: Element<'_>, count: usize) -> Result<(), SceneError> {
        let [old, new] = [self.object_count, self.object_count + count].map(memory::for_objects);
        self.object_count += count;
        if new > old { memory::ensure(new).at_line(element.line()) } else { Ok(()) }
    }

    /// Returns the body's index.
    fn add_body(&mut self, name: &str, frame: Pose, body: BodyDef) -> usize {
        let (position, rotation) = (frame.translation.vector.cast::<f64>().into(), frame.rotation.coords.into());
        self.model.bodies.push(BodyDef { name: self.names.take(name), position, rotation, ..body });
        self.model.bodies.len() - 1
    }

    /// Adds the bodies of an unmapped `MechanicalObject`. Points that forces do not move are one body, if they all move alike.
    fn add_bodies(&mut self, state: Element<'_>, attachments: &Attachments<'_>) -> Result<(), SceneError> {
        let (poses, name, is_rigid) = (self.topologies.frames(state)?, state.node().name(), state.is_rigid()?);
        self.count_points(state, poses.len())?;
        let has_mass = attachments.masses_of(state).next().is_some();
        let stops_fixed = self.model.pipeline.animation_loop.as_deref() == Some("FreeMotionAnimationLoop");
        let motions = |diagnostics: &mut _| motions(state, poses.len(), (has_mass, stops_fixed), diagnostics);
        let mut all = motions(&mut self.model.diagnostics)?;
        let first = all.next().unwrap_or_default();
        let is_alike = |other: BodyDef| (other.kind, other.linear_velocity) == (first.kind, first.linear_velocity);
        let frames = if !is_rigid && first.kind != BodyKind::Dynamic && all.all(is_alike) {
            let body = self.add_body(name, Pose::identity(), first);
            poses.into_iter().map(|pose| BodyFrame { body, pose }).collect()
        } else {
            self.count_objects(state, poses.len())?;
            let added =
                poses.iter().zip(motions(&mut Default::default())?).enumerate().map(|(index, (&pose, body))| {
                    self.add_body(
                        &if poses.len() == 1 { name.to_owned() } else { format!("{name}[{index}]") },
                        pose,
                        body,
                    )
                });
            added.map(|body| BodyFrame { body, pose: Pose::identity() }).collect()
        };
        self.frames.insert(state.index, frames);
        Ok(())
    }

    /// Adds a mass to the dynamic bodies that its frames are on. In a mapped node, those may be off the bodies' origins.
    fn add_mass(&mut self, element: Element<'_>) -> Result<(), SceneError> {
        let Some(state) = element.sibling(ElementKind::MechanicalObject) else { return Ok(()) };
        let frames = self.frames_of(state)?;
        let (files, diagnostics) = (&mut self.topologies.meshes.files, &mut self.model.diagnostics);
        let each = mass::per_frame(element, (frames.len(), state.is_rigid()?), files, diagnostics)?;
        for &BodyFrame { body, pose } in &*frames {
            let body = &mut self.model.bodies[body];
            let so_far = if let MassDef::Explicit(own) = &body.mass { **own } else { MassProperties::ZERO };
            if body.kind == BodyKind::Dynamic {
                body.mass = MassDef::Explicit(Box::new(so_far.joined(each.moved(&pose))));
            }
        }
        Ok(())
    }

    /// Once a body has all its mass, gives it the velocity of its centre of mass, and the gravity of its node.
    fn finish_dynamic(&mut self, state: Element<'_>, index: usize) -> Result<(), SceneError> {
        let body = &mut self.model.bodies[index];
        let rotation = pose_of(body).rotation;
        let MassDef::Explicit(mass) = &mut body.mass else {
            return if body.kind == BodyKind::Dynamic {
                Err(state.invalid("one of its frames has no mass"))
            } else {
                Ok(())
            };
        };
        if !body.locked_axes.is_empty() {
            // A point does not turn, and any inertia will do.
            **mass = MassProperties::new(mass.mass(), Vec3::zeros(), Mat3::identity() * mass.mass());
        }
        let swing = Vec3::from(body.angular_velocity).cross(&(rotation * mass.centre()));
        body.linear_velocity = (Vec3::from(body.linear_velocity) + swing).into();

        let own = state.find_upward(ElementKind::Gravity).map(|gravity| gravity.array("gravity")).transpose()?;
        if let Some(own) = own.map(Option::unwrap_or_default).filter(|&own| own != self.model.settings.gravity) {
            body.gravity_scale = 0.0;
            let (force, torque) = (own.map(|part| part * mass.mass()), [0.0; 3]);
            let edit = EditDef::SetForce { body: body.name.clone().into(), force, torque };
            self.model.actions.extend((force != [0.0; 3]).then_some(ActionDef { line: state.line(), step: 1, edit }));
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
        let is_identity = mapping.tag() == "IdentityMapping";
        if !is_identity && !input.is_rigid()? {
            return Err(mapping.invalid("its input must have the template Rigid3"));
        }
        let inputs = self.follow_mappings(input, depth + 1)?;
        let frames = if is_identity { inputs } else { self.map_rigidly(mapping, state, &inputs)? };
        self.count_points(state, frames.len())?;
        self.frames.insert(state.index, Rc::clone(&frames));
        Ok(frames)
    }

    fn map_rigidly(
        &mut self,
        mapping: Element<'_>,
        state: Element<'_>,
        inputs: &[BodyFrame],
    ) -> Result<Rc<[BodyFrame]>, SceneError> {
        let given = written_frames(mapping, "initialPoints", state.is_rigid()?)?;
        let is_global = given.is_empty() && mapping.is_on("globalToLocalCoords")?;
        let poses = if given.is_empty() { self.topologies.frames(state)? } else { given };
        let index = mapping.index("index", inputs.len())?;
        let index = if mapping.is_on("indexFromEnd")? { inputs.len() - 1 - index } else { index };
        let mut indices = mapping.indices("rigidIndexPerPoint", inputs.len())?;
        if indices.len() != poses.len() {
            if !indices.is_empty() {
                mapping.warn(
                    &mut self.model.diagnostics,
                    "`rigidIndexPerPoint` has no effect, since it is not one index for each point",
                );
            }
            indices = vec![index as u32; poses.len()];
        }
        let mapped = poses.into_iter().zip(indices).map(|(pose, index)| {
            let BodyFrame { body, pose: to_body } = inputs[index as usize];
            BodyFrame {
                body,
                pose: if is_global { pose_of(&self.model.bodies[body]).inverse() } else { to_body } * pose,
            }
        });
        Ok(mapped.collect())
    }
}
