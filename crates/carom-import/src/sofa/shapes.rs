//! Turns each collision model into shapes, with one material and one layer for the model.

use std::collections::BTreeSet;

use carom_core::{BodyKind, Material};
use carom_math::{Real, max};

use super::bodies::BodyReader;
use super::components::{ElementKind, Primitive};
use super::document::{Document, Element};
use super::geometry::{self, BodyFrame};
use super::groups::{Group, Layers};
use super::pipeline::ResponseReader;
use crate::error::SceneError;
use crate::model::{MaterialDef, Name, ShapeDef};

/// SOFA's default `contactStiffness`, in N/m.
const DEFAULT_STIFFNESS: Real = 10.0;

struct ShapeReader<'a, 'f> {
    bodies: BodyReader<'a, 'f>,
    responses: ResponseReader<'a>,
    layers: Layers,
}

/// Gives the bodies their shapes, and the model their materials and filter rules.
pub(super) fn add_all<'a>(document: &'a Document, bodies: BodyReader<'a, '_>) -> Result<(), SceneError> {
    let mut reader = ShapeReader { bodies, responses: ResponseReader::new(document), layers: Layers::default() };
    for node in document.elements().filter(|element| element.kind() == ElementKind::Node) {
        reader.add_node(node)?;
    }
    reader.bodies.model.rules = reader.layers.rules()?;
    Ok(())
}

impl<'a> ShapeReader<'a, '_> {
    fn add_node(&mut self, node: Element<'a>) -> Result<(), SceneError> {
        let mut models = Vec::new();
        for model in node.components() {
            if let Some(primitive) = model.kind().primitive() {
                models.extend(model.boolean("active")?.unwrap_or(true).then_some((primitive, model)));
            }
        }
        models.sort_by_key(|&(primitive, _)| primitive);
        for (primitive, model) in models {
            // Triangles include their edges, and lines their ends, so only the first of those models makes shapes.
            if self.add_model(primitive, model)? && primitive >= Primitive::Triangle {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether the collision model has any shapes.
    fn add_model(&mut self, primitive: Primitive, model: Element<'a>) -> Result<bool, SceneError> {
        let state = model.find_upward(ElementKind::MechanicalObject);
        let state = state.ok_or_else(|| model.invalid("there is no MechanicalObject in its node or above"))?;
        let frames = self.bodies.frames_of(state)?;
        self.bodies.count_points(model, frames.len())?;
        let is_dynamic = self.bodies.model.bodies[frames[0].body].kind == BodyKind::Dynamic;
        let shapes = geometry::shapes(primitive, model, (state, &frames), is_dynamic, self.bodies.topologies)?;
        if shapes.is_empty() {
            model.warn(&mut self.bodies.model.diagnostics, "its topology gives it nothing to collide with");
            return Ok(false);
        }

        let (material, layer) = (self.add_material(model)?, self.layer(model, &frames)?);
        let margin = model.number("contactDistance")?.or(model.number("proximity")?).unwrap_or(0.0);
        for (body, shape) in shapes {
            let body_shapes = &mut self.bodies.model.bodies[body].shapes;
            // Most bodies have one shape, and a first `push` would make room for four.
            body_shapes.reserve_exact(usize::from(body_shapes.is_empty()));
            body_shapes.push(ShapeDef {
                line: model.line(),
                material: Some(material.clone().into()),
                layer: layer.clone(),
                // The intersection method sets the contact offset, which here need only be valid.
                contact_offset: Some(2.0 * margin.abs() + 1.0),
                rest_offset: margin,
                ..shape
            });
        }
        Ok(true)
    }

    /// Adds a collision model's material, and returns its name.
    fn add_material(&mut self, model: Element<'a>) -> Result<Name, SceneError> {
        let stiffness = max(model.non_negative("contactStiffness", DEFAULT_STIFFNESS)?, Real::MIN_POSITIVE);
        let solver = model.find_upward(ElementKind::OdeSolver);
        let rayleigh_stiffness = solver.map_or(Ok(0.0), |solver| solver.non_negative("rayleighStiffness", 0.0))?;
        let mut material = Material::new()
            .friction(MaterialDef::DEFAULT_FRICTION)
            .compliant(stiffness, stiffness * rayleigh_stiffness);
        if let Some(name) = model.text("contactResponse")? {
            material = material.response(self.responses.read(model, name, &mut self.bodies.model.diagnostics)?);
        }
        let name: Name = format!("{}, line {}, element {}", model.tag(), model.line(), model.index).into();
        self.bodies.model.materials.insert(name.clone(), MaterialDef { line: model.line(), material });
        Ok(name)
    }

    fn layer(&mut self, model: Element<'a>, frames: &[BodyFrame]) -> Result<Option<Name>, SceneError> {
        let mut groups: BTreeSet<_> = model.integers("group")?.into_iter().map(Group::Given).collect();
        let has_many_bodies = frames.iter().any(|frame| frame.body != frames[0].body);
        if has_many_bodies && model.boolean("selfCollision")? != Some(true) {
            groups.insert(Group::Node(model.node().index));
        }
        Ok(self.layers.layer_for(groups))
    }
}
