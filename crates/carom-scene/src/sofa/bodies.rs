//! From each `MechanicalObject` to bodies, and from each collision model to their shapes (rules P36, P37 and P42).

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use carom_core::BodyKind;
use carom_math::{Pose, Real, pose};
use carom_solver::LockedAxes;

use super::components::{Kind, Primitive};
use super::data::Meshes;
use super::document::{Document, Element};
use super::groups::{Group, Layers};
use super::review::{is_simulated, models_by_state};
use super::settings::Responses;
use super::values::MAX_LINKS;
use super::{Remarks, mass, shapes};
use crate::SceneError;
use crate::files::Folders;
use crate::format::{BodyEntry, FlagList, InertiaEntry, SceneFile, ShapeEntry};
use crate::materials::MaterialEntry;

/// Links let a short file ask for the same points again and again.
const MAX_PARTS: usize = 1 << 24;

/// Where a point or a frame is on its body.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) body: usize,
    pub(super) pose: Pose,
}

struct Builder<'a> {
    file: &'a mut SceneFile,
    remarks: &'a mut Remarks,
    meshes: Meshes<'a>,
    responses: Responses<'a>,
    /// By `MechanicalObject`.
    sites: BTreeMap<usize, Rc<[Site]>>,
    /// By body.
    shapes: Vec<Vec<ShapeEntry>>,
    /// Each name that is taken, and the last number that was tried after it.
    names: BTreeMap<String, usize>,
    layers: Layers,
    parts: usize,
}

pub(super) fn add_all(
    document: &Document,
    folders: &Folders,
    file: &mut SceneFile,
    remarks: &mut Remarks,
) -> Result<(), SceneError> {
    let (meshes, responses, (sites, shapes, names, layers, parts)) =
        (Meshes::new(folders), Responses::of(document), Default::default());
    let mut builder = Builder { file, remarks, meshes, responses, sites, shapes, names, layers, parts };
    let moved = models_by_state(document);
    for element in document.elements() {
        let state = element.beside(Kind::State);
        match element.kind() {
            Kind::State if state.is_some_and(|first| first.index != element.index) => {
                return Err(element.invalid("its node has one already"));
            }
            Kind::State if element.mapping().is_none() => {
                builder.add_bodies(element, moved.get(&element.index).map_or(&[], Vec::as_slice))?
            }
            Kind::Mass | Kind::Fixed if state.is_none() => {
                return Err(element.invalid("its node has no MechanicalObject"));
            }
            Kind::Mass | Kind::Fixed if state.and_then(Element::mapping).is_some() => {
                builder.remarks.warn(element, "its node is mapped, so it has no effect")
            }
            Kind::Mass if element.beside(Kind::Mass).is_some_and(|first| first.index != element.index) => {
                return Err(element.invalid("its node has one already"));
            }
            _ => {}
        }
    }
    for node in document.elements().filter(|element| element.kind() == Kind::Node) {
        builder.add_shapes(node)?;
    }
    builder.file.bodies.iter_mut().zip(builder.shapes).for_each(|(body, shapes)| body.shapes = shapes.into());
    builder.file.filter = builder.layers.rules()?;
    Ok(())
}

impl<'a> Builder<'a> {
    fn count(&mut self, element: Element<'a>, parts: usize) -> Result<(), SceneError> {
        self.parts += parts;
        if self.parts > MAX_PARTS {
            Err(element.invalid(format_args!("the scene has more than {MAX_PARTS} points")))
        } else {
            Ok(())
        }
    }

    fn add_body(&mut self, name: &str, frame: Pose, entry: BodyEntry) -> usize {
        let mut unique = name.to_owned();
        while self.names.contains_key(&unique) {
            unique = format!("{name}#{}", self.names.entry(name.to_owned()).and_modify(|last| *last += 1).or_default());
        }
        self.names.insert(unique.clone(), 1);
        let (position, rotation) = (frame.translation.vector.into(), Some(frame.rotation.coords.into()));
        self.file.bodies.push(BodyEntry { name: Some(unique.into()), position, rotation, ..entry });
        self.shapes.push(Vec::new());
        self.shapes.len() - 1
    }

    fn add_bodies(&mut self, state: Element<'a>, models: &[Element<'a>]) -> Result<(), SceneError> {
        let mass = if is_simulated(state, models)? { state.beside(Kind::Mass) } else { None };
        if mass.is_none() && models.is_empty() {
            return Ok(());
        }
        let (frames, name, is_rigid) = (self.meshes.frames(state)?, state.node().name(), state.is_rigid()?);
        self.count(state, frames.len())?;
        let fixed = BodyEntry { line: state.line(), kind: BodyKind::Static, ..BodyEntry::default() };
        let mut entries = vec![fixed.clone(); frames.len()];
        match mass {
            Some(mass) => self.make_dynamic(state, mass, &mut entries)?,
            None if state.numbers("velocity")?.iter().any(|&part| part != 0.0) => {
                self.remarks.warn(state, "it is static, so `velocity` has no effect")
            }
            None => {}
        }
        for model in models.iter().filter(|_| mass.is_some()) {
            if model.switch("simulated")? == Some(false) || model.switch("moving")? == Some(false) {
                self.remarks.warn(*model, "its body is dynamic, so it moves and is simulated all the same");
            }
        }

        let sites = if mass.is_none() && !is_rigid {
            let body = self.add_body(name, Pose::identity(), fixed);
            frames.into_iter().map(|pose| Site { body, pose }).collect()
        } else {
            let is_alone = frames.len() == 1;
            let bodies = frames.into_iter().zip(entries).enumerate().map(|(index, (frame, entry))| {
                self.add_body(&if is_alone { name.to_owned() } else { format!("{name}[{index}]") }, frame, entry)
            });
            bodies.map(|body| Site { body, pose: Pose::identity() }).collect()
        };
        self.sites.insert(state.index, sites);
        Ok(())
    }

    /// Leaves those that a constraint fixes as they are.
    fn make_dynamic(
        &mut self,
        state: Element<'a>,
        mass: Element<'a>,
        entries: &mut [BodyEntry],
    ) -> Result<(), SceneError> {
        let (mass, inertia) = mass::of_each(mass, entries.len(), self.meshes.folders, self.remarks)?;
        let damping = state.around(Kind::Solver).map_or(Ok(0.0), |solver| solver.size("rayleighMass", 0.0))?;
        let (velocities, locks) = match state.is_rigid()? {
            true => (state.rows::<6>("velocity")?, LockedAxes::empty()),
            false => (
                state.rows("velocity")?.into_iter().map(|[x, y, z]| [x, y, z, 0.0, 0.0, 0.0]).collect(),
                LockedAxes::ANGULAR,
            ),
        };
        let mut fixed = BTreeSet::new();
        for constraint in state.node().components().filter(|other| other.kind() == Kind::Fixed) {
            fixed.extend(
                constraint.written("indices").map_or(Ok(vec![0]), |_| constraint.indices("indices", entries.len()))?,
            );
        }
        for (index, entry) in (0..).zip(entries).filter(|(index, _)| !fixed.contains(index)) {
            let [x, y, z, spin @ ..] = velocities.get(index as usize).copied().unwrap_or_default();
            (entry.kind, entry.linear_velocity, entry.angular_velocity) = (BodyKind::Dynamic, [x, y, z], spin);
            (entry.mass, entry.inertia) = (Some(mass), Some(Box::new(InertiaEntry::Tensor(inertia))));
            (entry.linear_damping, entry.angular_damping, entry.locked_axes) = (damping, damping, FlagList(locks));
        }
        Ok(())
    }

    fn sites_of(&mut self, state: Element<'a>, links: usize) -> Result<Rc<[Site]>, SceneError> {
        if let Some(sites) = self.sites.get(&state.index) {
            return Ok(Rc::clone(sites));
        }
        let mapping = state
            .mapping()
            .filter(|_| links < MAX_LINKS)
            .ok_or_else(|| state.invalid("its mappings go round in a loop"))?;
        let input = mapping.input()?;
        if !input.is_rigid()? {
            return Err(mapping.invalid("its input must have the template Rigid3"));
        }
        let leaders = self.sites_of(input, links + 1)?;
        let Site { body, pose: mut outer } =
            leaders[mapping.indices("index", leaders.len())?.first().map_or(0, |&index| index as usize)];
        if mapping.switch("globalToLocalCoords")? == Some(true) {
            let BodyEntry { position, rotation, .. } = self.file.bodies[body];
            outer = pose(
                position.into(),
                rotation.and_then(|turn| carom_math::RawRotation::from(turn).normalized()).unwrap_or_default(),
            )
            .inverse();
        }
        let sites: Rc<[Site]> =
            self.meshes.frames(state)?.into_iter().map(|frame| Site { body, pose: outer * frame }).collect();
        self.count(state, sites.len())?;
        self.sites.insert(state.index, Rc::clone(&sites));
        Ok(sites)
    }

    fn add_shapes(&mut self, node: Element<'a>) -> Result<(), SceneError> {
        let mut models = Vec::new();
        for model in node.components() {
            if let Some(primitive) = model.kind().primitive() {
                models.extend(model.switch("active")?.unwrap_or(true).then_some((primitive, model)));
            }
        }
        models.sort_by_key(|&(primitive, _)| primitive);
        for &(primitive, model) in &models {
            let state = model
                .around(Kind::State)
                .ok_or_else(|| model.invalid("there is no MechanicalObject in its node or above"))?;
            let sites = self.sites_of(state, 0)?;
            self.count(model, sites.len())?;
            let is_dynamic = self.file.bodies[sites[0].body].kind == BodyKind::Dynamic;
            let made = shapes::of(primitive, model, (state, &sites), is_dynamic, &mut self.meshes)?;
            if made.is_empty() {
                self.remarks.warn(model, "its topology gives it nothing to collide with");
                continue;
            }
            let pattern = self.pattern(model, &sites)?;
            for (body, shape) in made {
                let (material, layer) = (pattern.material.clone(), pattern.layer.clone());
                let ShapeEntry { line, contact_offset, rest_offset, .. } = pattern;
                self.shapes[body].push(ShapeEntry { line, material, layer, contact_offset, rest_offset, ..shape });
            }
            // Triangles hold their own edges, and lines their own ends (rule P33).
            if primitive >= Primitive::Triangle {
                break;
            }
        }
        Ok(())
    }

    /// What all the shapes of a model share.
    fn pattern(&mut self, model: Element<'a>, sites: &[Site]) -> Result<ShapeEntry, SceneError> {
        let stiffness = carom_math::max(model.size("contactStiffness", 10.0)?, Real::MIN_POSITIVE);
        let lag = model.around(Kind::Solver).map_or(Ok(0.0), |solver| solver.size("rayleighStiffness", 0.0))?;
        let response =
            model.text("contactResponse")?.map(|name| self.responses.named(model, name, self.remarks)).transpose()?;
        let material = format!("{}, line {}, element {}", model.tag(), model.line(), model.index);
        let entry = MaterialEntry::of_model(model.line(), stiffness, stiffness * lag, response.unwrap_or_default());
        self.file.materials.insert(material.clone().into(), entry);

        let mut groups: BTreeSet<_> = model.integers("group")?.into_iter().map(Group::Given).collect();
        let has_many_bodies = sites.iter().any(|site| site.body != sites[0].body);
        groups.extend(
            (has_many_bodies && model.switch("selfCollision")? != Some(true))
                .then_some(Group::Node(model.node().index)),
        );
        let margin = model.number("contactDistance")?.or(model.number("proximity")?).unwrap_or(0.0);
        Ok(ShapeEntry {
            line: model.line(),
            material: Some(material.into()),
            layer: self.layers.of(groups),
            // The intersection method sets the contact offset, which here need only be valid.
            contact_offset: Some(2.0 * margin.abs() + 1.0),
            rest_offset: margin,
            ..ShapeEntry::default()
        })
    }
}
