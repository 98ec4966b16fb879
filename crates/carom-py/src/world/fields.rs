//! A world's fields and sensors, as arrays.

use pyo3::prelude::*;

use super::World;
use crate::arrays::{Array, Numbers};
use crate::errors::Result;
use crate::handles::Body;
use crate::reader::Reader;

crate::words::python_classes!(Sensor "carom.sensors" "Sensor";);

#[derive(FromPyObject)]
pub(super) enum BodyOrId {
    Body(Py<Body>),
    Id(u64),
}

impl BodyOrId {
    pub(super) fn id_in(&self, world: &World) -> Result<carom::BodyId> {
        match self {
            Self::Body(body) => body.get().id_in(world),
            Self::Id(id) => Ok(carom::BodyId::from_bits(*id)),
        }
    }
}

impl World {
    fn field(&self, name: &str, bodies: Option<Vec<BodyOrId>>) -> Result<Reader> {
        match bodies {
            Some(own) => {
                Reader::of_bodies(name, own.iter().map(|body| Ok(body.id_in(self)?.to_bits())).collect::<Result<_>>()?)
            }
            None => {
                Reader::field(name, self.read(|world| Ok(world.bodies().map(|body| body.id().to_bits()).collect()))?)
            }
        }
    }

    fn read_array(&self, py: Python<'_>, reader: &Reader) -> Result<Array> {
        self.read(|world| {
            let shape = reader.shape(world);
            let mut values = vec![0.0; shape.iter().product()];
            py.detach(|| reader.read(world, &mut values))?;
            Ok(Array::new(values, shape))
        })
    }
}

#[pymethods]
impl World {
    /// A field, such as `"positions"` or `"joint_velocities"`. One of bodies has a row for each of `bodies`, or else for all.
    #[pyo3(signature = (field, bodies = None))]
    fn get(&self, py: Python<'_>, field: &str, bodies: Option<Vec<BodyOrId>>) -> Result<Array> {
        self.read_array(py, &self.field(field, bodies)?)
    }

    /// Sets a field. A row that is as `get` gave it is left alone.
    #[pyo3(signature = (field, values, bodies = None))]
    fn set(&self, field: &str, values: Numbers, bodies: Option<Vec<BodyOrId>>) -> Result<()> {
        let reader = self.field(field, bodies)?;
        let (own, bodies) = reader.as_field()?;
        self.edit(|world| Ok(world.write_field(own, bodies, &reader.values(world, values)?)?))
    }

    /// What a sensor reads now.
    fn sense(this: &Bound<'_, Self>, sensor: Sensor) -> Result<Array> {
        let reader = sensor.0.bind(this.py()).call_method1("_detached", (this,))?.call_method0("_reader")?;
        this.get().read_array(this.py(), reader.cast::<Reader>().map_err(PyErr::from)?.get())
    }
}
