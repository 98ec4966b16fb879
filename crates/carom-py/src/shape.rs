//! `carom.Shape`.

use carom::filter::LayerShader;
use carom::math::{Real, Vec3};
use carom::{PairFlags, TriangleMesh};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::arguments::Layers;
use crate::arrays::{Array, Quaternion, Vector};
use crate::descriptions::ShapeDef;
use crate::errors::{Result, invalid};
use crate::handles::{Body, Material, Shape, properties, views};
use crate::hooks::{group_of, mask_of, with_group};
use crate::words::Flags;

views!(Shape, ShapeRef shape, ShapeMut shape_mut);

properties! { Shape shape;
    /// In its body's frame, in metres.
    position: Array = shape.local_pose().translation.vector,
        set_position(position: Vector) shape.set_local_pose(position.get(), shape.get().local_pose().rotation)?;
    /// Its quaternion, in its body's frame.
    rotation: Array = shape.local_pose().rotation,
        set_rotation(rotation: Quaternion) shape.set_local_pose(shape.get().local_pose().translation.vector, rotation.get())?;
    /// In kg/m³.
    density: Real = shape.density(), set_density(density: Real) shape.set_density(density)?;
    /// Whether it only reports what overlaps it.
    trigger: bool = shape.is_trigger(), set_trigger(trigger: bool) shape.set_trigger(trigger)?;
    /// The gap within which its contacts are made, in metres.
    contact_offset: Real = shape.contact_offset(),
        set_contact_offset(offset: Real) shape.set_offsets(offset, shape.get().rest_offset())?;
    /// The gap at which things rest on it, in metres.
    rest_offset: Real = shape.rest_offset(),
        set_rest_offset(offset: Real) shape.set_offsets(shape.get().contact_offset(), offset)?;
    /// Whether it takes part in collision.
    enabled: bool = shape.is_enabled(), set_enabled(enabled: bool) shape.set_enabled(enabled);
    /// A number of the user's own.
    user_data: u64 = shape.user_data(), set_user_data(user_data: u64) shape.set_user_data(user_data);
}

impl Shape {
    fn filter_data(&self) -> Result<carom::filter::FilterData> {
        self.world.get().ensure_no_scene_rules()?;
        self.read(|shape| Ok(shape.filter_data()))
    }
}

#[pymethods]
impl Shape {
    /// The body that has it.
    #[getter]
    fn body(&self, py: Python<'_>) -> Result<Body> {
        self.read(|shape| Ok(Body::of(self.world.bind(py), shape.body())))
    }

    /// Its kind and its size, as a description that has nothing else.
    #[getter]
    fn geometry(&self, py: Python<'_>) -> Result<ShapeDef> {
        describe(py, &self.read(|shape| Ok(shape.geometry().clone()))?)
    }

    #[setter]
    fn set_geometry(&self, py: Python<'_>, geometry: ShapeDef) -> Result<()> {
        let geometry = geometry.geometry(py)?;
        self.edit(|shape| Ok(shape.set_geometry(geometry)?))
    }

    /// Its material.
    #[getter]
    fn material(&self, py: Python<'_>) -> Result<Material> {
        self.read(|shape| Ok(Material::of(self.world.bind(py), shape.material())))
    }

    #[setter]
    fn set_material(&self, material: &Material) -> Result<()> {
        self.edit(|shape| Ok(shape.set_material(material.id_in(self.world.get())?)?))
    }

    /// The flags that it adds to each of its pairs.
    #[getter]
    fn notify(&self) -> Result<Flags<PairFlags>> {
        Ok(Flags(LayerShader::flags(self.filter_data()?)))
    }

    #[setter]
    fn set_notify(&self, flags: Flags<PairFlags>) -> Result<()> {
        self.filter_data().and_then(|_| self.edit(|shape| Ok(shape.set_notify(flags.0)?)))
    }

    /// The layers that it is in, one bit for each.
    #[getter]
    fn layers(&self) -> Result<u32> {
        self.filter_data().map(LayerShader::membership)
    }

    #[setter]
    fn set_layers(&self, layers: Layers) -> Result<()> {
        self.mask().and_then(|mask| self.edit(|shape| Ok(shape.set_layers(layers.0, mask)?)))
    }

    /// The layers that it collides with.
    #[getter]
    fn mask(&self) -> Result<u32> {
        self.filter_data().map(mask_of)
    }

    #[setter]
    fn set_mask(&self, mask: Layers) -> Result<()> {
        self.layers().and_then(|layers| self.edit(|shape| Ok(shape.set_layers(layers, mask.0)?)))
    }

    /// The number that filter rules know it by.
    #[getter]
    fn group(&self) -> Result<u32> {
        self.filter_data().map(group_of)
    }

    #[setter]
    fn set_group(&self, group: u32) -> Result<()> {
        self.filter_data().and_then(|data| self.edit(|shape| Ok(shape.set_filter_data(with_group(data, group))?)))
    }

    /// Takes it off its body.
    fn remove(&self) -> Result<()> {
        self.world.get().edit(|world| Ok(world.remove_shape(self.id)?))
    }
}

/// The description that would make a geometry.
fn describe(py: Python<'_>, geometry: &carom::Geometry) -> Result<ShapeDef> {
    use carom::Geometry::*;
    let classes = py.import("carom.shapes")?;
    let scale = |factors: Vec3| [("scale", Array::from(factors))].into_py_dict(py);
    let rounded = |edge_radius: &Real| [("edge_radius", *edge_radius)].into_py_dict(py);
    let mesh = |mesh: &TriangleMesh, solid: bool| {
        let options = scale(mesh.scale())?;
        options.set_item("one_sided", mesh.is_one_sided())?;
        options.set_item("solid", solid)?;
        classes.call_method("Mesh", (Array::from(mesh.vertices()), mesh.triangles().to_vec()), Some(&options))
    };
    let made = match geometry {
        Sphere { radius } => classes.call_method1("Sphere", (radius,)),
        Cuboid { half_extents } => classes.call_method1("Cuboid", (Array::from(*half_extents),)),
        Capsule { radius, half_height } => classes.call_method1("Capsule", (radius, half_height)),
        Cylinder { radius, half_height } => classes.call_method1("Cylinder", (radius, half_height)),
        Cone { radius, half_height } => classes.call_method1("Cone", (radius, half_height)),
        TaperedCylinder { bottom_radius, top_radius, half_height } => {
            classes.call_method1("TaperedCylinder", (bottom_radius, top_radius, half_height))
        }
        TaperedCapsule { bottom_radius, top_radius, half_height } => {
            classes.call_method1("TaperedCapsule", (bottom_radius, top_radius, half_height))
        }
        RoundedCuboid { half_extents, edge_radius } => {
            classes.call_method("Cuboid", (Array::from(*half_extents),), Some(&rounded(edge_radius)?))
        }
        RoundedCylinder { radius, half_height, edge_radius } => {
            classes.call_method("Cylinder", (radius, half_height), Some(&rounded(edge_radius)?))
        }
        Plane { normal } => classes.call_method1("Plane", (Array::from(*normal),)),
        Hull(hull) => classes.call_method("ConvexHull", (Array::from(hull.vertices()),), Some(&scale(hull.scale())?)),
        Mesh(own) => mesh(own, false),
        SolidMesh(solid) => mesh(solid.mesh(), true),
        HeightField(field) => {
            let (heights, columns) = (Vec::from_iter(field.heights().iter().map(|&own| own.into())), field.columns());
            let heights = Array::new(heights, [field.heights().len() / columns, columns]);
            let holes = [("holes", Vec::from_iter(field.holes().map(<(usize, usize)>::from)))].into_py_dict(py)?;
            classes.call_method("HeightField", (heights, field.spacing()), Some(&holes))
        }
        _ => return Err(invalid("this geometry has no class in Python")),
    };
    Ok(ShapeDef(made?.unbind()))
}
