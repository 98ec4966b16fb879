//! Adds a model's bodies to a world, with their shapes.

use std::collections::BTreeSet;
use std::fmt;

use carom_core::InvalidValue;
use carom_geometry::Geometry;
use carom_import::SceneError;
use carom_import::error::{AtLine, Context};
use carom_import::model::{BodyDef, MassDef, Name, PlacedRobot, RobotDef, ShapeDef};
use carom_world::{Body, Shape, World};

use super::geometry::GeometryCache;
use super::materials::Materials;
use crate::names::Names;
use crate::precision::point;
use crate::rules::Selectors;

struct BodyBuilder<'a> {
    names: &'a Names,
    materials: &'a Materials,
    selectors: Selectors,
    geometries: GeometryCache,
    /// The layers so far, to suggest for a selector that matches nothing.
    layers: BTreeSet<Name>,
    shape_count: u32,
}

/// It also checks that each of the rules' selectors matches some body, shape or layer.
pub(super) fn add_all(
    defs: Vec<BodyDef>,
    robots: &[PlacedRobot],
    names: &Names,
    materials: &Materials,
    selectors: Selectors,
    world: &mut World,
) -> Result<(), SceneError> {
    let (geometries, layers) = Default::default();
    let mut builder = BodyBuilder { names, materials, selectors, geometries, layers, shape_count: 0 };
    let plain = defs.len().saturating_sub(robots.iter().map(|placed| placed.robot.links.len()).sum());
    let mut defs = (0..).zip(defs);
    for (index, def) in defs.by_ref().take(plain) {
        let (name, line) = (names.body_name(index), def.line);
        world.add_body(builder.body(name, def).at_line(line)?).context(format_args!("body {name:?}")).at_line(line)?;
    }
    for placed in robots {
        let links =
            defs.by_ref().take(placed.robot.links.len()).map(|(index, def)| builder.body(names.body_name(index), def));
        let (bodies, pose) =
            (links.collect::<Result<_, _>>().at_line(placed.line)?, (point(placed.position), placed.rotation.into()));
        let id = super::robots::add_links(&placed.robot, bodies, pose, world).at_line(placed.line)?;
        super::robots::start(placed, id, world)?;
    }
    let layers = builder.layers.iter().map(|layer| (**layer).into());
    builder.selectors.check_all_matched(layers.chain(names.body_and_shape_names()))
}

/// The bodies of a robot's links, for a world that has no names or rules.
pub(super) fn of_robot(robot: &RobotDef, materials: &Materials) -> Result<Vec<Body>, SceneError> {
    let unnamed = robot.bodies.iter().map(|body| (body.name.clone(), vec![None; body.shapes.len()]));
    let names = &Names::new(unnamed, std::iter::empty(), Vec::new()).unwrap_or_default();
    let (selectors, geometries, layers) = Default::default();
    let mut builder = BodyBuilder { names, materials, selectors, geometries, layers, shape_count: 0 };
    robot.bodies.iter().map(|def| builder.body(&def.name, def.clone())).collect()
}

impl BodyBuilder<'_> {
    fn body(&mut self, name: &str, def: BodyDef) -> Result<Body, SceneError> {
        let mut body = Body::new(def.kind)
            .precise_position(point(def.position))
            .rotation(def.rotation)
            .linear_velocity(def.linear_velocity)
            .angular_velocity(def.angular_velocity)
            .linear_damping(def.linear_damping)
            .angular_damping(def.angular_damping)
            .gravity_scale(def.gravity_scale)
            .ccd(def.ccd)
            .locked_axes(def.locked_axes)
            .user_data(def.user_data);
        if let Some(newtons) = def.force_threshold {
            body = body.force_threshold(newtons);
        }
        body = match def.mass {
            MassDef::FromDensity => body,
            MassDef::Total(mass) => body.mass(mass),
            MassDef::Explicit(properties) => body.mass_properties(*properties),
        };
        // A selector may name a body that has no shapes.
        self.selectors.match_label(name);
        def.layer.iter().for_each(|layer| _ = self.selectors.match_label(layer));
        for shape in def.shapes {
            let line = shape.line;
            body = body.shape(self.shape(shape, name, def.layer.as_deref()).at_line(line)?);
        }
        self.layers.extend(def.layer);
        Ok(body)
    }

    fn shape(&mut self, def: ShapeDef, body: &str, body_layer: Option<&str>) -> Result<Shape, SceneError> {
        let (names, index) = (self.names, self.shape_count);
        self.shape_count += 1;
        let subject = fmt::from_fn(|formatter| write!(formatter, "shape {:?}", names.shape_name(index)));
        let geometry = match self.geometries.cook(def.geometry).context(&subject)? {
            Geometry::Mesh(mesh) if def.one_sided => mesh.one_sided().into(),
            _ if def.one_sided => {
                return Err(InvalidValue::Inconsistent("only a mesh can be one_sided")).context(&subject);
            }
            geometry => geometry,
        };
        let mut shape = Shape::new(geometry)
            .scale(def.scale)
            .position(def.position)
            .rotation(def.rotation)
            .density(def.density)
            .rest_offset(def.rest_offset)
            .trigger(def.trigger)
            .self_collision(def.self_collision)
            .user_data(def.user_data);
        shape = def.contact_offset.into_iter().fold(shape, Shape::contact_offset);
        if let Some(name) = &def.material {
            shape = shape.material(self.materials.find(name, &subject)?);
        }
        if let Some(materials) = &def.triangle_materials {
            shape = shape.triangle_materials(self.materials.find_each(materials, &subject)?);
        }
        if !self.selectors.is_empty() {
            let name = names.shape_name(index);
            let labels = [Some(&*name), Some(body), def.layer.as_deref(), body_layer];
            shape = shape.filter_data(self.selectors.filter_data(labels));
            self.layers.extend(def.layer);
        }
        Ok(shape)
    }
}
