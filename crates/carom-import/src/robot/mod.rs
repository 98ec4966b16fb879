//! Reads robot files, URDF and MJCF, into a [`RobotDef`].
//!
//! Both are read from the XML itself. The crates that give their typed forms keep no lines, and pass over what they do not know,
//! but here **whatever would change the motion and is not supported is refused, by name and line.**

mod assets;
mod inertia;
mod mjcf;
mod urdf;

use std::path::{Path, PathBuf};

use carom_core::BodyKind;
use carom_geometry::Geometry;
use carom_math::Frame;
use carom_math::Pose;
use carom_math::nalgebra::{Isometry3, Vector3};
use carom_world::{LinkJoint, LinkJointKind, SelfCollision};

use self::assets::Assets;
use crate::error::SceneError;
use crate::model::{
    BodyDef, Diagnostics, GeometryDef, IDENTITY, LinkDef, Model, NameRef, PlacedRobot, RobotDef, Settings,
};
use crate::xml::Element;

type Isometry = Isometry3<f64>;
type Vector = Vector3<f64>;

/// The gravity of a file that gives none, in m/s².
pub const GRAVITY: crate::model::Vector = [0.0, 0.0, -9.81];

/// How a robot is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Base {
    /// It is welded to the world.
    Fixed,
    /// It floats.
    Free,
}

/// How a robot file is read.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RobotOptions {
    base: Option<Base>,
    folders: Vec<PathBuf>,
    has_concave_meshes: bool,
    lacks_self_collision: bool,
}

impl RobotOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how its base is held. By default a URDF's is fixed, and an MJCF's is as the file says.
    pub fn base(self, base: Base) -> Self {
        Self { base: Some(base), ..self }
    }

    /// Adds a folder in which to look for its meshes and packages, after the file's own.
    pub fn search(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Sets whether its collision meshes keep their hollows. By default each is replaced by its convex hull.
    pub fn concave_meshes(self, has_concave_meshes: bool) -> Self {
        Self { has_concave_meshes, ..self }
    }

    /// Sets whether the links that can move collide with each other. By default they do.
    pub fn self_collision(self, collides: bool) -> Self {
        Self { lacks_self_collision: !collides, ..self }
    }
}

/// A robot that has been read.
#[derive(Clone, Debug, Default)]
pub struct RobotFile {
    /// What it describes.
    pub robot: RobotDef,
    /// The other files that were read.
    pub files: Vec<PathBuf>,
    /// What the reader has to tell the user.
    pub diagnostics: Diagnostics,
}

/// Whether an XML file whose outermost element has this name is a robot's.
pub(crate) fn is_robot(root: &str) -> bool {
    ["robot", "mujoco"].contains(&root)
}

/// Reads a URDF or an MJCF file.
///
/// # Errors
/// If it or a collision mesh is missing or malformed, or it needs what Carom lacks.
pub fn read_file(path: &Path, options: &RobotOptions) -> Result<RobotFile, SceneError> {
    let folders = Vec::from_iter(path.parent().map(Path::to_owned).into_iter().chain(options.folders.iter().cloned()));
    let options = RobotOptions { folders, ..options.clone() };
    let read = crate::files::read(path).and_then(|bytes| read(crate::text::decode(&bytes)?.lossy(), &options));
    let mut file = read.map_err(|error| error.in_file(path))?;
    file.robot.file = Some(path.to_owned());
    Ok(file)
}

/// The first of the options' folders is the file's own.
fn read(text: &str, options: &RobotOptions) -> Result<RobotFile, SceneError> {
    let root = Element::parse(text)?;
    let (mut file, mut assets) = (RobotFile::default(), Assets::new(options));
    match &*root.tag.name {
        "robot" => urdf::read(&root, options.base.unwrap_or(Base::Fixed), &mut assets, &mut file)?,
        "mujoco" => mjcf::read(root, options.base, &mut assets, &mut file)?,
        _ => return Err(root.invalid("a robot file begins with <robot> or <mujoco>")),
    }
    let RobotDef { links, bodies, exclusions, .. } = &mut file.robot;
    for (index, link) in links.iter().enumerate() {
        let is_carried = link.parent.is_some_and(|parent| bodies[parent].kind == BodyKind::Dynamic);
        bodies[index].kind = if is_carried || !link.joints.is_empty() { BodyKind::Dynamic } else { BodyKind::Static };
    }
    if options.lacks_self_collision {
        exclusions.clear();
        let has_scenery = links.iter().filter(|link| link.parent.is_none()).count() > 1;
        for (index, body) in bodies.iter_mut().enumerate() {
            // An MJCF's first link is its scenery, which the robot must still stand on.
            let rule = if index == 0 && has_scenery { SelfCollision::masks(1, 0) } else { SelfCollision::masks(0, 1) };
            body.shapes.iter_mut().for_each(|shape| shape.self_collision = rule);
        }
    }
    inertia::repair(&mut file);
    file.diagnostics.warnings.extend(doubt_units(&file.robot));
    file.files = assets.finish(&mut file.diagnostics);
    Ok(file)
}

/// A scene of one robot, with z up. `folders` begin with the file's own.
pub(crate) fn read_scene(text: &str, folders: &[PathBuf]) -> Result<Model, SceneError> {
    let file = read(text, &RobotOptions { folders: folders.to_vec(), ..RobotOptions::default() })?;
    let gravity = file.robot.gravity.unwrap_or(GRAVITY);
    let mut model = Model { settings: Settings { gravity, ..Settings::default() }, ..Model::default() };
    let name = Some(&*file.robot.name).filter(|name| !name.is_empty()).unwrap_or("robot").into();
    let placed = PlacedRobot {
        line: 0,
        name,
        robot: RobotDef::default(),
        position: [0.0; 3],
        rotation: IDENTITY,
        commands: Vec::new(),
    };
    model.add_robot(placed, file);
    Ok(model)
}

impl Model {
    /// Moves a robot's bodies and materials into the model, under the robot's name. That is also the layer of its bodies.
    pub fn add_robot(&mut self, placed: PlacedRobot, RobotFile { mut robot, files, diagnostics }: RobotFile) {
        let full = |own: &str| format!("{}/{own}", placed.name).into_boxed_str();
        let materials = std::mem::take(&mut robot.materials);
        for mut body in std::mem::take(&mut robot.bodies) {
            (body.name, body.layer, body.line) = (full(&body.name), Some(placed.name.clone()), placed.line);
            for shape in &mut body.shapes {
                (shape.name, shape.line) = (shape.name.as_deref().map(full), placed.line);
                let own = shape.material.iter_mut().filter(|name| materials.contains_key(&name.name));
                own.for_each(|name| *name = NameRef::from(full(name)));
            }
            self.bodies.push(body);
        }
        self.materials.extend(materials.into_iter().map(|(name, material)| (full(&name), material)));
        self.files.extend(robot.file.iter().cloned().chain(files));
        self.diagnostics.skipped.extend(diagnostics.skipped);
        let file = robot.file.as_ref().map_or(String::new(), |file| format!("{}: ", file.display()));
        for warning in diagnostics.warnings.into_iter().map(|warning| file.clone() + &warning) {
            if !self.diagnostics.warnings.contains(&warning) {
                self.diagnostics.warnings.push(warning);
            }
        }
        self.robots.push(PlacedRobot { robot, ..placed });
    }
}

impl RobotDef {
    /// Notes where a part is defined, unless another of its kind has its name.
    fn define(&mut self, part: &'static str, name: &str, element: &Element) -> Result<(), SceneError> {
        let most = carom_world::Tree::MAX_LINKS;
        crate::xml::check_limit("links, joints, tendons and actuators", self.places.len() + 1, 4 * most)
            .map_err(|error| element.locate(error))?;
        match self.places.insert((part, name.to_owned()), (element.tag.line, element.file.clone())) {
            None => Ok(()),
            Some((line, _)) => Err(element.invalid(format_args!("the {part} on line {line} has this name too"))),
        }
    }

    fn push_link(&mut self, link: LinkDef, pose: &Isometry, body: BodyDef) {
        let Pose { translation, rotation } = pose.cast();
        self.bodies.push(BodyDef {
            name: link.name.as_str().into(),
            position: translation.vector.cast::<f64>().into(),
            rotation: rotation.coords.into(),
            ..body
        });
        self.links.push(link);
    }

    /// A free joint, under a name that no other has.
    fn floating_base(&self) -> LinkJoint {
        let mut names = std::iter::successors(Some("base".to_owned()), |name| Some(format!("{name}_")));
        LinkJoint::new(
            names.find(|name| !self.places.contains_key(&("joint", name.clone()))).unwrap_or_default(),
            LinkJointKind::Free,
        )
    }
}

/// A warning for the first jointed link whose mesh may be in millimetres.
fn doubt_units(robot: &RobotDef) -> Option<String> {
    let jointed = robot.links.iter().zip(&robot.bodies).filter(|(link, _)| !link.joints.is_empty());
    jointed.flat_map(|(link, body)| body.shapes.iter().map(move |shape| (link, shape))).find_map(|(link, shape)| {
        let GeometryDef::Ready(mesh @ (Geometry::Hull(_) | Geometry::Mesh(_))) = &shape.geometry else { return None };
        crate::units::doubt(
            format_args!("line {}: a mesh of link {:?}", shape.line, link.name),
            mesh.bounds(&Frame::IDENTITY),
        )
    })
}
