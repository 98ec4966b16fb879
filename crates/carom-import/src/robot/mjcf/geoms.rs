//! A body's geoms: what collides, what is seen, and what it weighs.

use std::f64::consts::PI;

use carom_core::{CombineMode, Material};
use carom_geometry::MassProperties;
use carom_math::{Mat3, Real, Vec3};
use carom_pipeline::Offsets;
use carom_world::SelfCollision;

use super::Reader;
use super::defaults::{Node, z_toward};
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::{BodyDef, MaterialDef, NameRef};
use crate::robot::assets::Form;
use crate::robot::{Isometry, Vector};

const KNOWN: &str = "type size pos quat axisangle euler xyaxes zaxis fromto mesh mass density contype conaffinity condim priority \
    friction margin gap solmix solref solimp material rgba fluidcoef";

/// MuJoCo does not show this group or later ones, so files put their collision shapes there.
const FIRST_HIDDEN_GROUP: f64 = 3.0;

impl<'a> Reader<'a, '_> {
    /// Adds a geom to a body or to the visuals. Returns its mass if it `is_weighed`.
    pub(super) fn read_geom(
        &mut self,
        node: &Node<'a>,
        frame: &Isometry,
        (link, body): (&str, &mut BodyDef),
        is_weighed: bool,
    ) -> Result<MassProperties, SceneError> {
        node.allow(KNOWN, "shellinertia fluidshape")?;
        let (form, pose) = self.form(node)?;
        let (pose, element) = (frame * pose, node.element);
        let masks = [node.number("contype", 1.0)?, node.number("conaffinity", 1.0)?].map(|mask| mask as i64 as u32);
        if masks != [0; 2] {
            let mut shape = self.assets.shape(&form, &pose, element)?;
            if let Some(name) = element.get("name").filter(|name| !name.is_empty()) {
                self.file.robot.define("geom", name, element)?;
                shape.name = Some(name.into());
            }
            let dimensions = node.number("condim", 3.0)?;
            shape.self_collision = SelfCollision::masks(masks[0], masks[1])
                .smooth(dimensions == 1.0)
                .priority(node.number("priority", 0.0)? as i32);
            (shape.material, shape.rest_offset) =
                (Some(self.material(node, dimensions)?), node.number("margin", 0.0)? as Real);
            // A rest offset must be under the contact offset.
            let usual = Offsets::default().contact();
            shape.contact_offset = (shape.rest_offset >= usual).then_some(shape.rest_offset + usual);
            body.shapes.push(shape);
        }
        let of_material = node.get("material").and_then(|name| self.colours.get(name)?.numbers("rgba").ok()?);
        let colour =
            if node.get("rgba").is_some() { Some(node.numbers("rgba", [0.5, 0.5, 0.5, 1.0])?) } else { of_material };
        if node.number("group", 0.0)? < FIRST_HIDDEN_GROUP {
            self.file.robot.visuals.extend(self.assets.visual(link, (&form, &pose), colour, element));
        }

        let [lowest, highest] = Node::plain(&self.compiler).numbers("inertiagrouprange", [0.0, 5.0])?;
        let is_counted = is_weighed && (lowest..=highest).contains(&node.number("group", 0.0)?);
        if is_counted { self.weigh(node, &form, &pose) } else { Ok(MassProperties::ZERO) }
    }

    fn form(&self, node: &Node<'a>) -> Result<(Form, Isometry), SceneError> {
        let (mut size, mut pose) = (Vector::from(node.numbers("size", [0.0; 3])?), self.pose_of(node)?);
        let kind = node.get("type").unwrap_or("sphere");
        if node.get("fromto").is_some() {
            let ends = node.numbers("fromto", [0.0; 6])?;
            let [from, to] = [&ends[..3], &ends[3..]].map(Vector::from_column_slice);
            let half = 0.5 * (from - to).norm();
            size = if ["box", "ellipsoid"].contains(&kind) {
                Vector::new(size.x, size.x, half)
            } else {
                Vector::new(size.x, half, 0.0)
            };
            pose = Isometry::from_parts((0.5 * (from + to)).into(), z_toward(from - to));
        }
        let form = match kind {
            "mesh" => return self.mesh(node),
            _ if node.get("mesh").is_some() => return Err(node.element.unsupported("fitting a shape to a mesh")),
            "plane" => Form::Plane,
            "hfield" | "sdf" => return Err(node.element.unsupported(format_args!("type={kind:?}"))),
            _ if size.x <= 0.0 => return Err(node.element.invalid("it needs a size")),
            "sphere" => Form::Sphere(size.x),
            "capsule" => Form::Capsule(size.x, size.y),
            "cylinder" => Form::Cylinder(size.x, size.y),
            "box" => Form::Cuboid(size),
            "ellipsoid" => Form::Ellipsoid(size),
            _ => {
                return Err(node.element.invalid(unknown(
                    "type",
                    kind,
                    ["plane", "sphere", "capsule", "cylinder", "box", "ellipsoid", "mesh"],
                )));
            }
        };
        Ok((form, pose))
    }

    fn mesh(&self, geom: &Node<'a>) -> Result<(Form, Isometry), SceneError> {
        let name = geom.get("mesh").ok_or_else(|| geom.element.invalid("it needs a mesh"))?;
        let asset =
            self.meshes.get(name).ok_or_else(|| geom.element.invalid(unknown("mesh", name, self.meshes.keys())))?;
        let node = self.node(asset, None)?;
        node.allow("file scale content_type smoothnormal maxhullvert inertia material", "refpos")?;
        let mut file = asset.require("file")?;
        if self.compiler.get("strippath") == Some("true") {
            file = file.rsplit(['/', '\\']).next().unwrap_or(file);
        }
        let folder = self.compiler.get("meshdir").or(self.compiler.get("assetdir")).unwrap_or_default();
        let path = std::path::Path::new(folder).join(file);
        // A file that was included may name its meshes from its own folder.
        let beside = asset.file.as_deref().and_then(|own| std::path::absolute(own.parent()?.join(file)).ok());
        let path = beside
            .filter(|beside| beside.is_file() && self.assets.find(&path.to_string_lossy()).is_err())
            .unwrap_or(path);
        Ok((
            Form::Mesh(path.to_string_lossy().into_owned(), node.numbers("scale", [1.0; 3])?.into()),
            self.pose_of(geom)?,
        ))
    }

    /// Of two geoms, MuJoCo takes the greater friction.
    fn material(&mut self, node: &Node<'_>, dimensions: f64) -> Result<NameRef, SceneError> {
        let [sliding, _, rolling] = node.numbers("friction", [1.0, 0.005, 0.0001])?.map(|part| part as Real);
        let rolling = if dimensions == 6.0 { rolling } else { 0.0 };
        let material = Material::new().friction(sliding).rolling_resistance(rolling).friction_combine(CombineMode::Max);
        material.validate().map_err(|cause| node.element.invalid(cause))?;
        let name = format!("friction {sliding} {rolling}");
        self.file.robot.materials.insert(name.as_str().into(), MaterialDef { line: 0, material });
        Ok(name.into())
    }

    fn weigh(&mut self, node: &Node<'_>, form: &Form, pose: &Isometry) -> Result<MassProperties, SceneError> {
        let (mass, density) =
            (node.get("mass").map(|_| node.number("mass", 0.0)).transpose()?, node.number("density", 1000.0)?);
        if !(0.0..=f64::from(Real::MAX)).contains(&mass.unwrap_or(density)) {
            return Err(node.element.invalid("its mass and its density must be finite, and not negative"));
        } else if mass.unwrap_or(density) == 0.0 || matches!(form, Form::Plane) {
            return Ok(MassProperties::ZERO);
        }
        let (geometry, placed) = self.assets.geometry(form, pose, node.element)?;
        let unit = match form {
            Form::Ellipsoid(radii) => {
                let (volume, squares) = (4.0 / 3.0 * PI * radii.product(), radii.component_mul(radii));
                let moments = squares.map(|own| (0.2 * volume * (squares.sum() - own)) as Real);
                MassProperties::new(volume as Real, Vec3::zeros(), Mat3::from_diagonal(&moments))
            }
            _ => geometry.into_solid().map_err(|cause| node.element.invalid(cause))?.mass_properties(1.0),
        };
        Ok(unit.with_mass(mass.unwrap_or(f64::from(unit.mass()) * density) as Real).moved(&placed))
    }
}
