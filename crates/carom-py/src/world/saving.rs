//! Opening files, and snapshots, saves, copies and pickles of a world.

use std::path::PathBuf;

use carom::SavedWorld;
use carom::scene::{RunSnapshot, Scene};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::{Filter, Modifier, World, prepare};
use crate::errors::{Result, cannot_write, invalid, warn};
use crate::threads::Threads;

/// The whole state of a world at one moment, in memory. To store or to send a world, save or pickle it.
#[pyclass(module = "carom", frozen)]
pub(crate) struct Snapshot {
    hooks: Py<PyAny>,
    state: RunSnapshot,
    /// The snapshot has a share in them.
    _threads: Threads,
}

#[pymethods]
impl Snapshot {
    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.hooks)
    }
}

fn start(
    py: Python<'_>,
    scene: Scene,
    threads: usize,
    filter: Option<Filter>,
    modifier: Option<Modifier>,
) -> Result<World> {
    let (threads, has_hooks) = (Threads::new(threads)?, filter.is_some() || modifier.is_some());
    let (hooks, builder) = prepare(py, &threads, filter, modifier)?;
    warn(py, scene.warnings())?;
    // A world that was saved with its own code does not open without that. Any other has pairs that new code has yet to see.
    let are_hooks_new =
        has_hooks && scene.saved_world().is_some() && scene.clone().start(carom::World::builder()).is_ok();
    let mut run = py.detach(|| scene.start(builder))?;
    for id in Vec::from_iter(run.world().bodies().filter(|_| are_hooks_new).map(|body| body.id())) {
        run.world_mut().body_mut(id)?.refilter();
    }
    if has_hooks && run.has_rules() {
        return Err(invalid("a scene file has filter rules of its own, so it takes no filter and no modifier"));
    }
    World::from_run(run, &hooks, threads)
}

#[pymethods]
impl World {
    /// Opens a scene in JSON or SOFA's XML, a URDF or an MJCF file, or a saved world. `search` lists more folders for meshes.
    ///
    /// A world that was saved with a `filter` or a `modifier` must be given them again.
    #[staticmethod]
    #[pyo3(signature = (path, *, search = Vec::new(), threads = 1, filter = None, modifier = None))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        search: Vec<PathBuf>,
        threads: usize,
        filter: Option<Filter>,
        modifier: Option<Modifier>,
    ) -> Result<Self> {
        start(py, py.detach(|| Scene::read_searching(path, &search))?, threads, filter, modifier)
    }

    /// From the text of a scene in JSON.
    #[staticmethod]
    #[pyo3(signature = (text, *, threads = 1))]
    fn from_json(py: Python<'_>, text: &str, threads: usize) -> Result<Self> {
        start(py, Scene::from_json(text)?, threads, None, None)
    }

    /// From what `to_bytes` gave, in this release or an earlier one.
    #[staticmethod]
    #[pyo3(signature = (data, threads = 1, filter = None, modifier = None))]
    fn from_bytes(
        py: Python<'_>,
        data: &[u8],
        threads: usize,
        filter: Option<Filter>,
        modifier: Option<Modifier>,
    ) -> Result<Self> {
        start(py, Scene::from_saved(SavedWorld::from_bytes(data)?)?, threads, filter, modifier)
    }

    /// Writes a file that `load` and the `carom` command open. If that fails, any file that was there is left whole.
    fn save(&self, path: PathBuf) -> Result<()> {
        self.with(|run| Ok(run.save()?))?.write(&path).map_err(|error| cannot_write(&path, &error))
    }

    /// What `save` would write.
    fn to_bytes<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.with(|run| Ok(run.save()?))?.to_bytes()?))
    }

    /// A snapshot, which is far cheaper than a save.
    fn snapshot(&self, py: Python<'_>) -> Result<Snapshot> {
        self.with_state(|state| {
            Ok(Snapshot {
                hooks: self.hooks.clone_ref(py),
                state: state.run.snapshot()?,
                _threads: state.threads.clone(),
            })
        })
    }

    /// Goes back to a snapshot of this world or of a copy. Ids that were given out since will be given out again.
    fn restore(&self, snapshot: &Snapshot) -> Result<()> {
        if !snapshot.hooks.is(&self.hooks) {
            return Err(invalid("the snapshot is of another world"));
        }
        self.with(|run| {
            run.restore(&snapshot.state);
            Ok(())
        })
    }

    /// Another world, which shares its geometry and its threads, and goes on with the same bits.
    fn copy(&self, py: Python<'_>) -> Result<Self> {
        let (run, threads) = self.with_state(|state| Ok((state.run.clone(), state.threads.clone())))?;
        Self::from_run(run, self.hooks.bind(py), threads)
    }

    fn __copy__(&self, py: Python<'_>) -> Result<Self> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let (filter, modifier) = (self.hooks.getattr(py, "filter")?, self.hooks.getattr(py, "modifier")?);
        let arguments =
            (self.to_bytes(py)?, self.read(|world| Ok(world.threads()))?, filter, modifier).into_pyobject(py)?;
        Ok((py.get_type::<Self>().getattr("from_bytes")?, arguments.into_any()))
    }
}
