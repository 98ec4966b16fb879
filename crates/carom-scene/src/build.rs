//! From a scene file to a world.

use std::collections::{BTreeSet, HashMap};

use carom_core::check;
use carom_geometry::{ConvexHull, Geometry, GeometryError, HeightField, MassProperties, TriangleMesh};
use carom_math::{Mat3, RawRotation, Real};
use carom_world::{Body, Shape, WorldBuilder};

use crate::actions::Resolver;
use crate::error::{At, OnLine};
use crate::files::Folders;
use crate::format::{BodyEntry, InertiaEntry, Name, RoundEntry, SceneFile, ShapeEntry, Vector};
use crate::json::{PathOr, Word};
use crate::materials::Materials;
use crate::mesh_files::MeshFile;
use crate::names::Names;
use crate::rules::{Rules, Selectors};
use crate::script::Script;
use crate::timeline::Timeline;
use crate::{Run, SceneError};

// The format's defaults are its own, and stay as they are whatever becomes of the library's.
const GRAVITY: Vector = [0.0, -9.81, 0.0];
const SUBSTEPS: u32 = 4;
const CONTINUOUS_PASSES: u32 = 8;
const BOUNCE_THRESHOLD: Real = 1.0;
const DENSITY: Real = 1000.0;
const CONTACT_OFFSET: Real = 0.02;

pub(crate) fn start(mut file: SceneFile, folders: &Folders, builder: WorldBuilder) -> Result<Run, SceneError> {
    let timestep = check::duration("the timestep", file.timestep.unwrap_or(Script::TIMESTEP)).at("timestep")?;
    let steps_planned = file.steps();
    let names = Names::take_from(&mut file.bodies, &mut file.joints)?;
    let mut selectors = Selectors::new(file.pipeline.continuous);
    let rules = Rules::new(&file.filter, &mut selectors)?;

    let mut world = builder
        .try_stages(|stages| file.pipeline.apply(stages))?
        .gravity(file.gravity.unwrap_or(GRAVITY))
        .substeps(file.substeps.unwrap_or(SUBSTEPS))
        .ccd_passes(file.ccd_passes.unwrap_or(if file.pipeline.continuous { CONTINUOUS_PASSES } else { 0 }))
        .sleep(file.sleep.unwrap_or(true))
        .bounce_threshold(file.bounce_threshold.unwrap_or(BOUNCE_THRESHOLD))
        .shader(rules.clone())
        .contact_modifier(rules.clone())
        .pool_static_forces(file.pool_static_forces)
        .build()
        .at("the settings")?;
    let materials = Materials::add(file.materials, &mut world)?;
    let mut resolver = Resolver::new(&names, &file.bodies, &file.joints, &materials, &mut selectors);
    let actions = resolver.resolve_all(file.actions)?;
    let mut maker = Maker {
        names: &names,
        selectors,
        materials,
        cooked: HashMap::new(),
        folders,
        loaded: HashMap::new(),
        layers: BTreeSet::new(),
        next_shape: 0,
    };
    for (index, entry) in (0..).zip(file.bodies) {
        let (name, line) = (names.body_at(index), entry.line);
        world.add_body(maker.body(name, entry).on(line)?).at(format_args!("body {name:?}")).on(line)?;
    }
    maker.selectors.check_all_used(maker.layers.iter().map(|layer| (**layer).into()).chain(names.labels()))?;
    for (index, entry) in (0..).zip(&file.joints) {
        entry.add(index, &names, &mut world).on(entry.line)?;
    }
    let timeline = Timeline::new(actions, rules, &mut world)?;
    Ok(Run::new(
        world,
        Script { about: file.about, names, timeline, pipeline: file.pipeline, timestep, steps_planned, steps_done: 0 },
    ))
}

/// The bits of a hull's or a mesh's vertices, and a mesh's triangles.
type Recipe = (Vec<[u32; 3]>, Option<Vec<[u32; 3]>>);

struct Maker<'a> {
    names: &'a Names,
    selectors: Selectors,
    materials: Materials,
    /// Hulls and meshes by the bits of their points and triangles, so that equal ones are cooked once and shared.
    cooked: HashMap<Recipe, Geometry>,
    folders: &'a Folders,
    /// Hulls and meshes by their paths, and whether they are meshes.
    loaded: HashMap<(Name, bool), Geometry>,
    layers: BTreeSet<Name>,
    next_shape: u32,
}

impl Maker<'_> {
    fn body(&mut self, name: &str, entry: BodyEntry) -> Result<Body, SceneError> {
        let place = format_args!("body {name:?}");
        let mut body = Body::new(entry.kind)
            .position(entry.position)
            .rotation(entry.rotation.map_or(RawRotation::IDENTITY, RawRotation::from))
            .linear_velocity(entry.linear_velocity)
            .angular_velocity(entry.angular_velocity)
            .linear_damping(entry.linear_damping)
            .angular_damping(entry.angular_damping)
            .gravity_scale(entry.gravity_scale.unwrap_or(1.0))
            .ccd(entry.ccd)
            .locked_axes(entry.locked_axes.0)
            .user_data(entry.user_data);
        if let Some(newtons) = entry.force_threshold {
            body = body.force_threshold(newtons);
        }
        body = match (entry.mass, entry.centre_of_mass, entry.inertia.as_deref()) {
            (None, None, None) => body,
            (Some(mass), None, None) => body.mass(mass),
            (Some(mass), centre, Some(&inertia)) => {
                let tensor = match inertia {
                    InertiaEntry::Moments(moments) => Mat3::from_diagonal(&moments.into()),
                    InertiaEntry::Tensor(rows) => Mat3::from(rows),
                };
                body.mass_properties(MassProperties::new(mass, centre.unwrap_or_default(), tensor))
            }
            _ => return Err(SceneError::invalid(place, "`inertia` needs `mass`, and `centre_of_mass` needs both")),
        };
        self.selectors.data([Some(name), entry.layer.as_deref(), None, None]);
        for shape in entry.shapes {
            let line = shape.line;
            body = body.shape(self.shape(shape, name, entry.layer.as_deref()).on(line)?);
        }
        self.layers.extend(entry.layer);
        Ok(body)
    }

    fn shape(&mut self, mut entry: ShapeEntry, body: &str, body_layer: Option<&str>) -> Result<Shape, SceneError> {
        let (names, index) = (self.names, self.next_shape);
        self.next_shape += 1;
        let place = || format!("shape {:?}", names.shape_at(index));
        let geometries = self.geometries(&mut entry, &place)?;
        let Ok([geometry]) = <[Geometry; 1]>::try_from(geometries) else {
            let keys = "sphere, box, capsule, cylinder, plane, hull, mesh, height_field";
            return Err(SceneError::invalid(place(), format_args!("a shape has exactly one of the keys {keys}")));
        };
        let mut shape = Shape::new(geometry)
            .position(entry.position)
            .rotation(entry.rotation.map_or(RawRotation::IDENTITY, RawRotation::from))
            .density(entry.density.unwrap_or(DENSITY))
            .contact_offset(entry.contact_offset.unwrap_or(CONTACT_OFFSET))
            .rest_offset(entry.rest_offset)
            .trigger(entry.trigger)
            .user_data(entry.user_data);
        if let Some(name) = &entry.material {
            shape = shape.material(self.materials.find(name, place)?);
        }
        if let Some(listed) = &entry.triangle_materials {
            shape = shape.triangle_materials(listed.resolve(&self.materials, place)?);
        }
        if !self.selectors.is_empty() {
            let name = names.shape_at(index);
            let labels = [Some(&*name), Some(body), entry.layer.as_deref(), body_layer];
            shape = shape.filter_data(self.selectors.data(labels));
            self.layers.extend(entry.layer);
        }
        Ok(shape)
    }

    /// One for each geometry key that the entry has.
    fn geometries(&mut self, entry: &mut ShapeEntry, place: &dyn Fn() -> String) -> Result<Vec<Geometry>, SceneError> {
        let refused = |error: GeometryError| SceneError::invalid(place(), error);
        let primitives = [
            entry.sphere.map(|radius| Geometry::Sphere { radius }),
            entry.cuboid.map(|half| Geometry::Cuboid { half_extents: half.into() }),
            entry.capsule.map(|RoundEntry { radius, half_height }| Geometry::Capsule { radius, half_height }),
            entry.cylinder.map(|RoundEntry { radius, half_height }| Geometry::Cylinder { radius, half_height }),
            entry.plane.map(|normal| Geometry::Plane { normal: normal.into() }),
        ];
        let mut found = primitives
            .into_iter()
            .flatten()
            .map(Geometry::validated)
            .collect::<Result<Vec<_>, _>>()
            .map_err(refused)?;
        found.extend(match entry.hull.as_deref() {
            Some(PathOr::Data(points)) => Some(self.cook(points, None).map_err(refused)?),
            Some(PathOr::Path(path)) => Some(self.load(path, false)?.map_err(refused)?),
            None => None,
        });
        found.extend(match entry.mesh.take().map(|mesh| *mesh) {
            Some(PathOr::Data(mesh)) => Some(self.cook(&mesh.vertices, Some(mesh.triangles)).map_err(refused)?),
            Some(PathOr::Path(path)) => Some(self.load(&path, true)?.map_err(refused)?),
            None => None,
        });
        if let Some(field) = &entry.height_field {
            let (heights, columns) = (field.heights.concat(), field.heights.first().map_or(0, Vec::len));
            if field.heights.iter().any(|row| row.len() != columns) {
                return Err(refused(GeometryError::BadGrid { heights: heights.len(), columns }));
            }
            found.push(HeightField::new(heights, columns, field.spacing.unwrap_or([1.0; 2])).map_err(refused)?.into());
        }
        Ok(found)
    }

    fn load(&mut self, path: &Word, is_mesh: bool) -> Result<Result<Geometry, GeometryError>, SceneError> {
        let key = (path.text.clone(), is_mesh);
        if let Some(geometry) = self.loaded.get(&key) {
            return Ok(Ok(geometry.clone()));
        }
        let MeshFile { vertices, triangles, .. } = MeshFile::load(self.folders, path).on(path.line)?;
        Ok(self
            .cook(&vertices, is_mesh.then_some(triangles))
            .inspect(|geometry| _ = self.loaded.insert(key, geometry.clone())))
    }

    fn cook(&mut self, points: &[Vector], triangles: Option<Vec<[u32; 3]>>) -> Result<Geometry, GeometryError> {
        let key = (points.iter().map(|point| point.map(Real::to_bits)).collect(), triangles);
        if let Some(geometry) = self.cooked.get(&key) {
            return Ok(geometry.clone());
        }
        let geometry: Geometry = match &key.1 {
            None => ConvexHull::new(points.iter().copied())?.into(),
            Some(triangles) => TriangleMesh::new(points.iter().copied(), triangles.iter().copied())?.into(),
        };
        self.cooked.insert(key, geometry.clone());
        Ok(geometry)
    }
}
