//! Rays, shape casts, overlaps and closest points.

use carom::math::{Real, Vec3};
use carom::{BodyId, Probe, SceneQuery};
use pyo3::prelude::*;

use super::World;
use super::fields::BodyOrId;
use crate::arguments::{Layers, get, given};
use crate::arrays::{Array, Numbers, Vector};
use crate::descriptions::ShapeDef;
use crate::errors::Result;
use crate::events::{Records, Table};
use crate::guard::Watch;
use crate::handles::{Body, Shape};

/// This many rays are cast between two looks for Ctrl-C.
const RAYS_AT_ONCE: usize = 4096;

/// What a query found.
#[pyclass(module = "carom", frozen)]
pub(crate) struct Hit {
    world: Py<World>,
    hit: carom::Hit,
}

#[pymethods]
impl Hit {
    /// The body that was found.
    #[getter]
    fn body(&self, py: Python<'_>) -> Body {
        Body::of(self.world.bind(py), self.hit.body().id())
    }

    /// Its shape.
    #[getter]
    fn shape(&self, py: Python<'_>) -> Shape {
        Shape::of(self.world.bind(py), self.hit.shape().id())
    }

    /// How far the ray or the shape went, or else the gap, in metres.
    #[getter]
    fn distance(&self) -> Real {
        self.hit.distance()
    }

    /// The point on the shape that was found.
    #[getter]
    fn position(&self) -> Array {
        self.hit.precise_position().into()
    }

    /// That shape's outward normal there.
    #[getter]
    fn normal(&self) -> Array {
        self.hit.normal().into()
    }

    /// The triangle, if it is a mesh or a height field.
    #[getter]
    fn triangle(&self) -> Option<u32> {
        self.hit.triangle()
    }

    fn __repr__(&self) -> String {
        format!("<carom.Hit of {} at {} m>", self.hit.body().id(), self.hit.distance())
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.world)
    }
}

/// Asks what is where, in a world as it is at each call. A shape is at its description's own position and rotation.
#[pyclass(module = "carom", frozen)]
pub(crate) struct Query {
    world: Py<World>,
    layers: Option<u32>,
    excluded: Vec<BodyId>,
    triggers: bool,
}

#[pymethods]
impl World {
    /// A query of the shapes that are in any of `layers`, but for those of some bodies. It sees triggers only if it is told to.
    #[pyo3(signature = (*, layers = None, exclude = Vec::new(), triggers = false))]
    fn query(this: &Bound<'_, Self>, layers: Option<Layers>, exclude: Vec<BodyOrId>, triggers: bool) -> Result<Query> {
        layers.map_or(Ok(()), |_| this.get().ensure_no_scene_rules())?;
        let mut excluded = exclude.iter().map(|body| body.id_in(this.get())).collect::<Result<Vec<_>>>()?;
        excluded.sort_unstable();
        Ok(Query { world: this.clone().unbind(), layers: layers.map(|own| own.0), excluded, triggers })
    }
}

impl Query {
    fn run<T>(&self, work: impl FnOnce(SceneQuery<'_>) -> Result<T>) -> Result<T> {
        self.world.get().read(|world| {
            let query = given(world.query(), self.layers, SceneQuery::layers);
            let query = if self.triggers { query.with_triggers() } else { query };
            let excluded = self.excluded.clone();
            let is_wanted = move |target: &carom::Target| excluded.binary_search(&target.body().id()).is_err();
            work(if self.excluded.is_empty() { query } else { query.filter(is_wanted) })
        })
    }

    fn nearest(&self, py: Python<'_>, probe: Probe, max_distance: Option<Real>) -> Result<Option<Hit>> {
        let hit = self.run(|query| Ok(query.nearest(&given(probe, max_distance, Probe::within))?))?;
        Ok(hit.map(|hit| Hit { world: self.world.clone_ref(py), hit }))
    }

    fn all(&self, py: Python<'_>, probe: Probe, max_distance: Option<Real>) -> Result<Vec<Hit>> {
        let hits = self.run(|query| Ok(query.all(&given(probe, max_distance, Probe::within))?))?;
        Ok(hits.into_iter().map(|hit| Hit { world: self.world.clone_ref(py), hit }).collect())
    }
}

fn probe(py: Python<'_>, shape: &ShapeDef, make: impl FnOnce(carom::Geometry, [Real; 3]) -> Probe) -> Result<Probe> {
    let (position, rotation) = shape.pose(py)?;
    Ok(make(shape.geometry(py)?, position)
        .precise_position(get::<Vector>(shape.0.bind(py), "position")?.0)
        .rotation(rotation))
}

#[pymethods]
impl Query {
    /// The first thing that a ray hits.
    #[pyo3(signature = (origin, direction, max_distance = None))]
    fn ray(
        &self,
        py: Python<'_>,
        origin: Vector,
        direction: Vector,
        max_distance: Option<Real>,
    ) -> Result<Option<Hit>> {
        self.nearest(py, Probe::ray(origin.get(), direction.get()).precise_position(origin.0), max_distance)
    }

    /// Each shape that a ray hits, nearest first.
    #[pyo3(signature = (origin, direction, max_distance = None))]
    fn ray_all(
        &self,
        py: Python<'_>,
        origin: Vector,
        direction: Vector,
        max_distance: Option<Real>,
    ) -> Result<Vec<Hit>> {
        self.all(py, Probe::ray(origin.get(), direction.get()).precise_position(origin.0), max_distance)
    }

    /// The first hit of each of many rays, on the world's threads, as an array of `carom.events.HIT`. The two arrays are broadcast
    /// together. A ray that hits nothing has an infinite distance, and −1 for its body and its shape.
    #[pyo3(signature = (origins, directions, max_distance = None))]
    fn rays(
        &self,
        py: Python<'_>,
        origins: Numbers,
        directions: Numbers,
        max_distance: Option<Real>,
    ) -> Result<Records> {
        let arrays = [origins, directions].map(|own| Array::new(own.values, own.shape));
        let (origins, directions): (Numbers, Numbers) =
            py.import("numpy")?.call_method1("broadcast_arrays", <(_, _)>::from(arrays))?.extract()?;
        let mut rays =
            origins.vectors("origins")?.zip(origins.values.as_chunks().0).zip(directions.vectors("directions")?);
        let (mut table, watch) = (Table::default(), Watch::new());
        self.run(|query| {
            py.detach(|| {
                while rays.len() > 0 && !watch.poll() {
                    let some = rays.by_ref().take(RAYS_AT_ONCE).map(|((from, &precise), along)| {
                        given(Probe::ray(from, along).precise_position(precise), max_distance, Probe::within)
                    });
                    query.nearest_of_each(&Vec::from_iter(some))?.into_iter().for_each(|hit| add_hit(&mut table, hit));
                }
                Ok(())
            })
        })?;
        watch.finish()?;
        let shape = &origins.shape[..origins.shape.len() - 1];
        Ok(Records(py.import("carom.events")?.call_method1("_hits", (table.into_bytes(py), shape))?.unbind()))
    }

    /// The first thing that a shape hits as it moves along a direction.
    #[pyo3(signature = (shape, direction, max_distance = None))]
    fn cast(
        &self,
        py: Python<'_>,
        shape: ShapeDef,
        direction: Vector,
        max_distance: Option<Real>,
    ) -> Result<Option<Hit>> {
        self.nearest(py, probe(py, &shape, |own, at| Probe::cast(own, at, direction.get()))?, max_distance)
    }

    /// Each shape that it would hit, nearest first.
    #[pyo3(signature = (shape, direction, max_distance = None))]
    fn cast_all(
        &self,
        py: Python<'_>,
        shape: ShapeDef,
        direction: Vector,
        max_distance: Option<Real>,
    ) -> Result<Vec<Hit>> {
        self.all(py, probe(py, &shape, |own, at| Probe::cast(own, at, direction.get()))?, max_distance)
    }

    /// Each shape that overlaps one.
    fn overlap(&self, py: Python<'_>, shape: ShapeDef) -> Result<Vec<Hit>> {
        self.all(py, probe(py, &shape, Probe::overlap)?, None)
    }

    /// What is nearest to a shape.
    #[pyo3(signature = (shape, max_distance = None))]
    fn near(&self, py: Python<'_>, shape: ShapeDef, max_distance: Option<Real>) -> Result<Option<Hit>> {
        self.nearest(py, probe(py, &shape, Probe::near)?, max_distance)
    }

    /// What is nearest to a point.
    #[pyo3(signature = (position, max_distance = None))]
    fn point(&self, py: Python<'_>, position: Vector, max_distance: Option<Real>) -> Result<Option<Hit>> {
        self.nearest(py, Probe::point(position.get()).precise_position(position.0), max_distance)
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.world)
    }
}

fn add_hit(table: &mut Table, hit: Option<carom::Hit>) {
    let ids = hit.map_or([-1; 3], |hit| {
        [hit.body().id().to_bits() as i64, hit.shape().id().to_bits() as i64, hit.triangle().map_or(-1, i64::from)]
    });
    let vectors = hit.map_or([Vec3::repeat(Real::NAN); 2], |hit| [hit.position(), hit.normal()]);
    table
        .row()
        .reals(&[hit.map_or(Real::INFINITY, |hit| hit.distance())])
        .reals(vectors.iter().flatten())
        .integers(ids);
}
