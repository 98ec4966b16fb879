//! `carom.World`: what it holds, and the lock on that. Its methods are in the modules below.

mod adding;
mod fields;
mod parts;
pub(crate) mod query;
pub(crate) mod saving;
pub(crate) mod stepping;

use std::sync::Mutex;

use carom::math::Real;
use carom::scene::{Naming, Run};
use carom::{BodyRef, WorldBuilder};
use pyo3::prelude::*;

use crate::arguments::{get, given};
use crate::arrays::Vector;
use crate::errors::{Result, invalid};
use crate::guard::{catching, lock};
use crate::threads::Threads;

/// The run comes first, so that it lets go of its threads before they are dropped.
struct State {
    run: Run,
    threads: Threads,
}

/// Bodies that move and collide. Units are SI, angles are radians, and a quaternion is `[x, y, z, w]`.
///
/// Gravity is 9.81 m/s² along −y unless it is given. `filter` is a list of `Rule`s or a shader, and `modifier` is called for the
/// pairs that have `MODIFY_CONTACTS`. A call that raises an exception leaves the world as it was.
#[pyclass(module = "carom", frozen, weakref)]
pub(crate) struct World {
    /// Its `carom.filtering.Hooks`, which its copies and its snapshots share.
    pub(crate) hooks: Py<PyAny>,
    pub(crate) has_callbacks: bool,
    state: Mutex<State>,
}

/// Has a run's world go on with other threads.
pub(crate) fn move_to(run: &mut Run, threads: &Threads) -> Result<()> {
    let mut world = carom::World::builder().executor(threads.executor()).build()?;
    world.restore(&run.world().snapshot()?);
    *run.world_mut() = world;
    Ok(())
}

/// A scene's name for a body comes before its articulation's.
pub(crate) fn body_name(run: &Run, body: BodyRef<'_>) -> String {
    let name = run.body_name(body.id());
    let links =
        body.articulation().and_then(|id| run.world().articulation(id).ok()).into_iter().flat_map(|own| own.links());
    let mut own = links.filter(|_| run.body(&name).is_none()).filter(|(_, link)| link.id() == body.id());
    own.next().map_or_else(|| name.to_string(), |(name, _)| name.to_owned())
}

crate::words::python_classes! {
    Filter "carom.filtering" "Filter";
    Modifier "carom.filtering" "Modifier";
}

/// The hooks of a new world, and a builder that has them and its threads.
fn prepare<'py>(
    py: Python<'py>,
    threads: &Threads,
    filter: Option<Filter>,
    modifier: Option<Modifier>,
) -> Result<(Bound<'py, PyAny>, WorldBuilder)> {
    let hooks = py.import("carom.filtering")?.call_method1("Hooks", (filter, modifier))?;
    let builder = crate::hooks::install(carom::World::builder().executor(threads.executor()), &hooks)?;
    Ok((hooks, builder))
}

impl World {
    pub(crate) fn from_run(run: Run, hooks: &Bound<'_, PyAny>, threads: Threads) -> Result<Self> {
        let has_callbacks = get(hooks, "has_shader")? || get(hooks, "has_modifier")?;
        Ok(Self { hooks: hooks.clone().unbind(), has_callbacks, state: Mutex::new(State { run, threads }) })
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let state = &mut *lock(&self.state, "world")?;
        if state.threads.renew()? {
            move_to(&mut state.run, &state.threads)?;
        }
        catching(|| work(state))
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Run) -> Result<T>) -> Result<T> {
        self.with_state(|state| work(&mut state.run))
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&carom::World) -> Result<T>) -> Result<T> {
        self.with(|run| work(run.world()))
    }

    pub(crate) fn edit<T>(&self, work: impl FnOnce(&mut carom::World) -> Result<T>) -> Result<T> {
        self.with(|run| work(run.world_mut()))
    }

    pub(crate) fn ensure_no_scene_rules(&self) -> Result<()> {
        match self.with(|run| Ok(run.has_rules()))? {
            true => Err(invalid(
                "a scene file's rules filter this world, so it has no layers, groups or notify: see report_all",
            )),
            false => Ok(()),
        }
    }
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (
        *, gravity = None, timestep = None, substeps = None, ccd_passes = None, sweeps = true, sleep = true,
        bounce_threshold = None, threads = 1, filter = None, modifier = None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        py: Python<'_>,
        gravity: Option<Vector>,
        timestep: Option<Real>,
        substeps: Option<u32>,
        ccd_passes: Option<u32>,
        sweeps: bool,
        sleep: bool,
        bounce_threshold: Option<Real>,
        threads: usize,
        filter: Option<Filter>,
        modifier: Option<Modifier>,
    ) -> Result<Self> {
        let threads = Threads::new(threads)?;
        let (hooks, builder) = prepare(py, &threads, filter, modifier)?;
        let builder = given(builder.sweeps(sweeps).sleep(sleep), gravity.map(Vector::get), WorldBuilder::gravity);
        let builder = given(given(builder, substeps, WorldBuilder::substeps), ccd_passes, WorldBuilder::ccd_passes);
        let mut run = Run::from(given(builder, bounce_threshold, WorldBuilder::bounce_threshold).build()?);
        timestep.map_or(Ok(()), |timestep| run.set_timestep(timestep))?;
        Self::from_run(run, &hooks, threads)
    }
}
