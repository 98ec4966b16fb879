//! A world's settings, and finding its parts.

use carom::math::Real;
use carom::scene::unknown;
use carom::{BodyId, JointId, PairFlags, ShapeId};
use pyo3::prelude::*;

use super::{World, body_name};
use crate::arrays::{Array, Vector};
use crate::errors::{Result, invalid, not_found};
use crate::handles::{Articulation, Body, Joint, Material, Shape, properties};
use crate::words::Flags;

#[derive(FromPyObject)]
enum Key {
    Name(String),
    Id(u64),
}

properties! { World world;
    /// In m/s². To set it wakes every body.
    gravity: Array = world.gravity(), set_gravity(gravity: Vector) world.set_gravity(gravity.get())?;
    /// How many substeps make a step.
    substeps: u32 = world.substeps(), set_substeps(substeps: u32) world.set_substeps(substeps)?;
    /// How many threads may work on a step. The result is the same with any number.
    threads: usize = world.threads();
    /// The first of each distinct warning that it has had.
    warnings: Vec<String> = Vec::from_iter(world.warnings().iter().map(ToString::to_string));
}

#[pymethods]
impl World {
    /// The length of a step that is given none, in seconds. It starts at 1/60, or at a scene's own.
    #[getter]
    fn timestep(&self) -> Result<Real> {
        self.with(|run| Ok(run.timestep()))
    }

    #[setter]
    fn set_timestep(&self, timestep: Real) -> Result<()> {
        self.with(|run| Ok(run.set_timestep(timestep)?))
    }

    /// Every body, in the order of the rows of a field.
    #[getter]
    fn bodies(this: &Bound<'_, Self>) -> Result<Vec<Body>> {
        this.get().read(|world| Ok(world.bodies().map(|own| Body::of(this, own.id())).collect()))
    }

    /// The bodies that the last step may have moved.
    #[getter]
    fn moved_bodies(this: &Bound<'_, Self>) -> Result<Vec<Body>> {
        this.get().read(|world| Ok(world.moved_bodies().map(|own| Body::of(this, own.id())).collect()))
    }

    /// Every joint, but for those of articulations.
    #[getter]
    fn joints(this: &Bound<'_, Self>) -> Result<Vec<Joint>> {
        this.get().read(|world| Ok(world.joints().map(|own| Joint::of(this, own.id())).collect()))
    }

    /// Every articulation.
    #[getter]
    fn articulations(this: &Bound<'_, Self>) -> Result<Vec<Articulation>> {
        this.get().read(|world| Ok(world.articulations().map(|own| Articulation::of(this, own.id())).collect()))
    }

    /// Every material. The first is that of each shape that names none.
    #[getter]
    fn materials(this: &Bound<'_, Self>) -> Result<Vec<Material>> {
        this.get().read(|world| Ok(world.materials().map(|id| Material::of(this, id)).collect()))
    }

    /// The body with this id, or with this name in a scene or an articulation.
    fn body(this: &Bound<'_, Self>, key: Key) -> Result<Body> {
        this.get().with(|run| {
            let name = match key {
                Key::Id(id) => return Ok(Body::of(this, run.world().body(BodyId::from_bits(id))?.id())),
                Key::Name(name) => name,
            };
            let links = run.world().articulations().filter_map(|own| own.link(&name).ok());
            match (run.body(&name), &Vec::from_iter(links)[..]) {
                (Some(id), _) | (None, &[id]) => Ok(Body::of(this, run.world().body(id)?.id())),
                (None, []) => {
                    Err(not_found(unknown("body", &name, run.world().bodies().map(|own| body_name(run, own)))))
                }
                _ => Err(invalid(format!("several articulations have a link {name:?}"))),
            }
        })
    }

    /// The shape with this id, or with this name in a scene.
    fn shape(this: &Bound<'_, Self>, key: Key) -> Result<Shape> {
        this.get().with(|run| {
            Ok(Shape::of(
                this,
                run.world().shape(key.resolve("shape", ShapeId::from_bits, |name| run.shape(name))?)?.id(),
            ))
        })
    }

    /// The joint with this id, or with this name in a scene.
    fn joint(this: &Bound<'_, Self>, key: Key) -> Result<Joint> {
        this.get().with(|run| {
            Ok(Joint::of(
                this,
                run.world().joint(key.resolve("joint", JointId::from_bits, |name| run.joint(name))?)?.id(),
            ))
        })
    }

    /// The articulation with this id, or of the robot with this name in a scene.
    fn articulation(this: &Bound<'_, Self>, key: Key) -> Result<Articulation> {
        this.get().with(|run| {
            let id = key.resolve("robot", carom::ArticulationId::from_bits, |name| run.robot(name))?;
            Ok(Articulation::of(this, run.world().articulation(id)?.id()))
        })
    }

    /// Makes every pair of the present shapes also report these events and their data. The motion does not change.
    fn report_all(&self, flags: Flags<PairFlags>) -> Result<()> {
        self.with(|run| Ok(run.report_all(flags.0)?))
    }

    /// Says why two shapes do or do not collide and report.
    fn explain(&self, first: &Shape, second: &Shape) -> Result<String> {
        self.read(|world| Ok(world.explain(first.id_in(self)?, second.id_in(self)?)?.to_string()))
    }

    /// A hash of its state. Worlds that were given the same calls have the same one, from Rust too, on any processor.
    fn state_hash(&self) -> Result<u64> {
        self.read(|world| Ok(world.state_hash()))
    }

    /// Whether another world is this one or a copy of it, so that their ids mean the same.
    fn _is_akin(&self, other: &Self) -> bool {
        self.hooks.is(&other.hooks)
    }

    fn __repr__(&self) -> String {
        self.read(|world| Ok(format!("<carom.World of {} bodies>", world.body_count())))
            .unwrap_or_else(|_| "<carom.World in use>".into())
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.hooks)
    }
}

impl Key {
    fn resolve<T>(self, noun: &str, from_bits: fn(u64) -> T, find: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        match self {
            Self::Id(id) => Ok(from_bits(id)),
            Self::Name(name) => find(&name).ok_or_else(|| not_found(format!("no {noun} is named {name:?}"))),
        }
    }
}
