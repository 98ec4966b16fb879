//! The objects that stand for the parts of a world. Each is a world and a handle, and holds no state of its own.

use carom::{ArticulationId, BodyId, JointId, MaterialId, ShapeId};
use pyo3::prelude::*;
use pyo3::types::PyType;
use pyo3::{PyTraverseError, PyVisit};

use crate::errors::{Result, invalid};
use crate::world::World;

macro_rules! handles {
    ($($(#[doc = $doc:literal])* $class:ident $id:ident $find:ident;)*) => {$(
        $(#[doc = $doc])*
        #[pyclass(module = "carom", frozen)]
        pub(crate) struct $class {
            pub(crate) world: Py<World>,
            pub(crate) id: $id,
        }

        impl $class {
            pub(crate) fn of(world: &Bound<'_, World>, id: $id) -> Self {
                Self { world: world.clone().unbind(), id }
            }

            /// Another world's handle would name something else here.
            #[allow(dead_code, reason = "no call takes a joint or an articulation")]
            pub(crate) fn id_in(&self, world: &World) -> Result<$id> {
                if std::ptr::eq(self.world.get(), world) {
                    return Ok(self.id);
                }
                Err(invalid(format!("{} belongs to another world", self.id)))
            }
        }

        #[pymethods]
        impl $class {
            #[new]
            fn new(world: Py<World>, id: u64) -> Self {
                Self { world, id: $id::from_bits(id) }
            }

            /// The world that it is in.
            #[getter]
            fn world(&self, py: Python<'_>) -> Py<World> {
                self.world.clone_ref(py)
            }

            /// The integer that stands for it in arrays. It is the same in copies of its world.
            #[getter]
            fn id(&self) -> u64 {
                self.id.to_bits()
            }

            /// Whether it is still in its world.
            #[getter]
            fn exists(&self) -> Result<bool> {
                self.world.get().read(|world| Ok(world.$find(self.id).is_ok()))
            }

            fn __eq__(&self, other: &Bound<'_, PyAny>) -> bool {
                other.cast::<Self>().is_ok_and(|other| other.get().world.is(&self.world) && other.get().id == self.id)
            }

            fn __hash__(&self) -> u64 {
                self.id.to_bits()
            }

            fn __repr__(&self) -> String {
                format!("<carom {}>", self.id)
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Py<World>, u64)) {
                (py.get_type::<Self>(), (self.world(py), self.id()))
            }

            fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
                visit.call(&self.world)
            }
        }
    )*};
}

handles! {
    /// A rigid body of a world. Its vectors are along the world's axes.
    Body BodyId body;
    /// A shape of a body.
    Shape ShapeId shape;
    /// A joint between two bodies.
    Joint JointId joint;
    /// How shapes grip and bounce. A change acts from the next step.
    Material MaterialId material;
    /// A robot: a tree of links in joint coordinates.
    ///
    /// Its arrays go by joint. One of positions has one number for a hinge or a slide, four for a ball joint and seven for a free
    /// one, and any other has one for each degree of freedom. A command holds until it is changed. One number may be
    /// given for all, and as a gain or a force it then leaves a floating base alone.
    Articulation ArticulationId articulation;
}

/// Gives a class attributes. Its `read` and `edit` methods lend the engine's view of it, under the name that is given first.
macro_rules! properties {
    ($class:ident $own:ident; $(
        $(#[doc = $doc:literal])* $name:ident: $type:ty = $get:expr $(, $setter:ident($value:ident: $input:ty) $set:expr)?;
    )*) => {
        #[pymethods]
        impl $class {$(
            $(#[doc = $doc])*
            #[getter]
            fn $name(&self) -> Result<$type> {
                self.read(|$own| Ok($get.into()))
            }

            $(#[setter]
            fn $setter(&self, $value: $input) -> Result<()> {
                self.edit(|$own| {
                    $set;
                    Ok(())
                })
            })?
        )*}
    };
}
pub(crate) use properties;

/// Gives a class the `read` and `edit` methods of a part that the world has views of.
macro_rules! views {
    ($class:ident, $view:ident $find:ident, $editor:ident $edit:ident) => {
        impl $class {
            fn read<T>(&self, work: impl FnOnce(carom::$view<'_>) -> Result<T>) -> Result<T> {
                self.world.get().read(|world| work(world.$find(self.id)?))
            }

            fn edit<T>(&self, work: impl FnOnce(&mut carom::$editor<'_>) -> Result<T>) -> Result<T> {
                self.world.get().edit(|world| work(&mut world.$edit(self.id)?))
            }
        }
    };
}
pub(crate) use views;
