//! Turns each collision model into shapes, with their materials and layers.

use std::collections::{BTreeMap, BTreeSet};

use carom_core::{BodyKind, Material, ResponseKind};
use carom_math::{Real, max, min};

use super::bodies::BodyReader;
use super::components::{ElementKind, Primitive};
use super::document::{Document, Element};
use super::geometry::{self, BodyFrame, Surface};
use super::layers::{Layer, Layers, Part};
use super::responses::Responses;
use super::springs::{ElementTests, Stiffnesses};
use crate::error::SceneError;
use crate::model::{MaterialDef, Name, ShapeDef};
use crate::xml::check_limit;

/// SOFA's default `contactStiffness`, in N/m.
const DEFAULT_STIFFNESS: Real = 10.0;
/// The most groups that all the models may be in, since a range of them is short to write.
const MAX_MEMBERSHIPS: usize = 1 << 20;
/// The most materials that the rules of a `RuleBasedContactManager` may tell apart. Each pair of them is looked at.
const MAX_RULED_MATERIALS: usize = 1024;

struct ShapeReader<'r, 'a, 'f> {
    bodies: &'r mut BodyReader<'a, 'f>,
    responses: Responses<'r>,
    /// By the index of each model, the groups that it shares with another node, and its class among the responses.
    memberships: BTreeMap<usize, (BTreeSet<i64>, usize)>,
    /// There are none unless some pair may have the penalty response.
    element_tests: Option<ElementTests>,
    layers: Layers,
    /// By their class, and the bits of their stiffness and damping.
    materials: BTreeMap<(usize, [u32; 2]), Name>,
}

/// Gives the bodies their shapes, and the model their materials, their filter rules and the responses of their pairs.
pub(super) fn add_all<'r>(
    document: &'r Document,
    bodies: &'r mut BodyReader<'_, '_>,
    responses: Responses<'r>,
) -> Result<(), SceneError> {
    let (memberships, layers, materials) = Default::default();
    let mut reader = ShapeReader { bodies, responses, memberships, element_tests: None, layers, materials };
    reader.classify_models(document)?;
    let method = document.elements().find(|element| element.kind() == ElementKind::Intersection);
    if let Some(method) = method.filter(|_| reader.responses.all().any(|own| own == Some(ResponseKind::Penalty))) {
        reader.element_tests = ElementTests::of(method, reader.bodies.model.pipeline.alarm_distance)?;
    }
    for node in document.elements().filter(|element| element.kind() == ElementKind::Node) {
        reader.add_node(node)?;
    }
    reader.bodies.model.rules = reader.layers.rules(&reader.responses)?;
    if reader.responses.is_rule_based() { reader.add_pair_responses() } else { Ok(()) }
}

fn stiffness_of(model: Element<'_>) -> Result<Real, SceneError> {
    model.non_negative("contactStiffness", DEFAULT_STIFFNESS)
}

impl<'r> ShapeReader<'r, '_, '_> {
    fn classify_models(&mut self, document: &'r Document) -> Result<(), SceneError> {
        // For each group, the one node that has it, if there is only one.
        let (mut owners, mut count) = (BTreeMap::<i64, Option<usize>>::new(), 0);
        for model in document.elements().filter(|element| element.kind().primitive().is_some()) {
            let (groups, node) = (model.integers("group")?, Some(model.node().index));
            count += groups.len();
            check_limit("memberships of groups", count, MAX_MEMBERSHIPS).map_err(|error| model.invalid(error))?;
            for &group in &groups {
                owners.entry(group).and_modify(|owner| *owner = owner.filter(|_| *owner == node)).or_insert(node);
            }
            let groups = BTreeSet::from_iter(groups);
            let class = self.responses.classify(model, &groups, &mut self.bodies.model.diagnostics)?;
            self.memberships.insert(model.index, (groups, class));
        }
        // A group means nothing within a node.
        self.memberships.values_mut().for_each(|(groups, _)| groups.retain(|group| owners[group].is_none()));
        Ok(())
    }

    fn add_node(&mut self, node: Element<'r>) -> Result<(), SceneError> {
        let mut models = Vec::new();
        for model in node.components() {
            if let Some(primitive) = model.kind().primitive() {
                models.extend(model.boolean("active")?.unwrap_or(true).then_some((primitive, model)));
            }
        }
        models.sort_by_key(|&(primitive, _)| primitive);
        for &(primitive, model) in &models {
            // Triangles include their edges, and lines their ends, so only the first of those models makes shapes.
            if self.add_model(primitive, model, &models)? && primitive >= Primitive::Triangle {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether the collision model has any shapes. `models` are all those of its node.
    fn add_model(
        &mut self,
        primitive: Primitive,
        model: Element<'r>,
        models: &[(Primitive, Element<'r>)],
    ) -> Result<bool, SceneError> {
        let state = model.find_upward(ElementKind::MechanicalObject);
        let state = state.ok_or_else(|| model.invalid("there is no MechanicalObject in its node or above"))?;
        let frames = self.bodies.frames_of(state)?;
        self.bodies.count_points(model, frames.len())?;
        let (layer, mut count) = (self.layer_of(model, &frames)?, 0);
        if primitive == Primitive::Triangle {
            for surface in geometry::surfaces(model, (state, &frames), self.bodies.topologies)? {
                count += self.add_surface(model, surface, &layer, models)?;
            }
        } else {
            self.bodies.count_objects(model, frames.len())?;
            let (shapes, stiffness) =
                (geometry::shapes(primitive, model, (state, &frames), self.bodies.topologies)?, stiffness_of(model)?);
            self.bodies.count_objects(model, shapes.len().saturating_sub(frames.len()))?;
            count = self.add_shapes(model, layer, shapes.into_iter().map(|(body, shape)| (body, shape, stiffness)))?;
        }
        let moves = frames.iter().any(|frame| self.bodies.model.bodies[frame.body].kind != BodyKind::Static);
        if count == 0 {
            model.warn(&mut self.bodies.model.diagnostics, "its topology gives it nothing to collide with");
        } else if moves && model.boolean("moving")? == Some(false) {
            model.warn(&mut self.bodies.model.diagnostics, "its body moves, so it moves all the same");
        }
        Ok(count > 0)
    }

    fn add_surface(
        &mut self,
        model: Element<'r>,
        surface: Surface,
        layer: &Layer,
        models: &[(Primitive, Element<'r>)],
    ) -> Result<usize, SceneError> {
        let (body, kind) = (surface.body, self.bodies.model.bodies[surface.body].kind);
        let of_model = |wanted| models.iter().find(|own| own.0 == wanted).map(|own| stiffness_of(own.1)).transpose();
        let triangles = stiffness_of(model)?;
        if let Some(tests) = self.element_tests {
            let stiffness =
                Stiffnesses { triangles, lines: of_model(Primitive::Line)?, points: of_model(Primitive::Point)? };
            let springs = tests.springs(&surface, &stiffness);
            if kind != BodyKind::Static && tests.are_too_dense(&surface, &springs) {
                let message = "its mesh is too fine for its alarm distance, so each of its penalty contacts has only four springs";
                model.warn(&mut self.bodies.model.diagnostics, message);
            } else if kind == BodyKind::Static || !springs.vertices.is_empty() {
                self.bodies.count_objects(model, springs.vertices.len() + springs.edges.len())?;
                let shapes = self.add_faces(model, surface, Layer { part: Part::Faces, ..layer.clone() })?;
                for (part, list) in [(Part::Vertex, springs.vertices), (Part::Edge, springs.edges)] {
                    let list = list.into_iter().map(|(shape, stiffness)| (body, shape, stiffness));
                    self.add_shapes(model, Layer { part, ..layer.clone() }, list)?;
                }
                return Ok(shapes);
            }
        }
        self.add_faces(model, surface, layer.clone())
    }

    fn add_faces(&mut self, model: Element<'r>, surface: Surface, layer: Layer) -> Result<usize, SceneError> {
        let (body, stiffness) = (surface.body, stiffness_of(model)?);
        let shapes = geometry::surface_shapes(surface, self.bodies.model.bodies[body].kind == BodyKind::Dynamic);
        self.add_shapes(model, layer, shapes.into_iter().map(|shape| (body, shape, stiffness)))
    }

    /// Puts each shape on its body, with a material of its stiffness, and returns how many there were.
    fn add_shapes(
        &mut self,
        model: Element<'r>,
        layer: Layer,
        shapes: impl ExactSizeIterator<Item = (usize, ShapeDef, Real)>,
    ) -> Result<usize, SceneError> {
        let (count, class) = (shapes.len(), layer.class);
        // A rule may name only a layer that some shape has.
        let layer = (count > 0).then(|| self.layers.name_of(layer));
        let margin = model.number("contactDistance")?.or(model.number("proximity")?).unwrap_or(0.0);
        let solver = model.find_upward(ElementKind::OdeSolver);
        let lag = solver.map_or(Ok(0.0), |solver| solver.non_negative("rayleighStiffness", 0.0))?;
        for (body, shape, stiffness) in shapes {
            let material = Some(self.material(model, class, stiffness, lag).into());
            let body_shapes = &mut self.bodies.model.bodies[body].shapes;
            // Most bodies have one shape, and a first `push` would make room for four.
            body_shapes.reserve_exact(usize::from(body_shapes.is_empty()));
            body_shapes.push(ShapeDef {
                line: model.line(),
                material,
                layer: layer.clone(),
                // The intersection method sets the contact offset, which here need only be valid.
                contact_offset: Some(2.0 * margin.abs() + 1.0),
                rest_offset: margin,
                ..shape
            });
        }
        Ok(count)
    }

    /// The name of a material, which is added if it is new. `lag` is the ratio of its damping to its stiffness, in seconds.
    fn material(&mut self, model: Element<'_>, class: usize, stiffness: Real, lag: Real) -> Name {
        let (stiffness, number) =
            (min(max(stiffness, Real::MIN_POSITIVE), Material::MAX_STIFFNESS), self.materials.len());
        let name = self.materials.entry((class, [stiffness, lag].map(Real::to_bits))).or_insert_with(|| {
            let material =
                Material::new().friction(MaterialDef::DEFAULT_FRICTION).compliant(stiffness, stiffness * lag);
            let material = self.responses.own(class).flatten().into_iter().fold(material, Material::response);
            let name: Name = format!("{}, line {}, number {number}", model.tag(), model.line()).into();
            self.bodies.model.materials.insert(name.clone(), MaterialDef { line: model.line(), material });
            name
        });
        name.clone()
    }

    fn layer_of(&self, model: Element<'_>, frames: &[BodyFrame]) -> Result<Layer, SceneError> {
        let (groups, class) = self.memberships[&model.index].clone();
        let (collides, has_many_bodies) =
            (model.is_on("selfCollision")?, frames.iter().any(|frame| frame.body != frames[0].body));
        let node = has_many_bodies.then_some((model.node().index, collides));
        Ok(Layer { groups, node, is_simulated: model.boolean("simulated")?.unwrap_or(true), class, part: Part::Whole })
    }

    fn add_pair_responses(&mut self) -> Result<(), SceneError> {
        let by_name = BTreeMap::from_iter(self.materials.iter().map(|(&(class, _), name)| (name, class)));
        let classes = Vec::from_iter((0..).zip(by_name.into_values()));
        check_limit("kinds of collision model under the contact manager's rules", classes.len(), MAX_RULED_MATERIALS)?;
        for (at, &(first, a)) in classes.iter().enumerate() {
            for &(second, b) in &classes[at..] {
                let response = self.responses.between([a, b]).filter(|&own| Some(own) != self.responses.usual);
                self.bodies.model.pipeline.pair_responses.extend(response.map(|response| ([first, second], response)));
            }
        }
        Ok(())
    }
}
