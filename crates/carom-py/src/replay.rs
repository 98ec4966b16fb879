//! `carom.Replay`.

use std::path::PathBuf;
use std::sync::Mutex;

use carom::scene::Naming;
use pyo3::prelude::*;

use crate::errors::{Result, cannot_write};
use crate::guard::lock;
use crate::handles::Body;
use crate::world::{World, body_name};

crate::words::python_classes!(Names "carom.robots" "Names";);

/// A run, as one HTML page that needs no other file. It shows in a notebook as the value of a cell.
///
/// It begins with the world as it is, and makes all that world's pairs report their touches, which changes no motion. `names`
/// pairs bodies with what to call them.
#[pyclass(module = "carom", frozen)]
pub(crate) struct Replay {
    world: Py<World>,
    /// With the number of its next step.
    frames: Mutex<(carom::view::Replay, u64)>,
}

#[pymethods]
impl Replay {
    #[new]
    #[pyo3(signature = (world, *, title = "Carom", names = None))]
    fn new(py: Python<'_>, world: Py<World>, title: &str, names: Option<Names>) -> Result<Self> {
        let mut given = std::collections::BTreeMap::new();
        for (body, name) in names.map_or(Ok(Vec::new()), |names| crate::arguments::items(names.0.bind(py)))? {
            given
                .insert(body.cast::<Body>().map_err(PyErr::from)?.get().id_in(world.get())?, name.extract::<String>()?);
        }
        let frames = world.get().with(|run| {
            run.report_all(carom::view::Replay::REPORTS)?;
            let name = |body: carom::BodyRef<'_>| given.remove(&body.id()).unwrap_or_else(|| body_name(run, body));
            let bodies = Vec::from_iter(run.world().bodies().map(|body| body.id()).zip(run.world().bodies().map(name)));
            let shapes = run.world().bodies().flat_map(|body| body.shapes()).map(|id| (id, run.shape_name(id)));
            let header = run.recording_header().name_bodies(bodies).name_shapes(shapes);
            let mut replay = carom::view::Replay::new(title, header);
            // A link whose visual cannot be read shows its shapes.
            for (body, visual, geometry) in run.load_visuals().flatten() {
                replay.add_visual(body, visual.pose, &geometry, visual.colour);
            }
            Ok(Mutex::new((replay, run.steps_done())))
        })?;
        let replay = Self { world, frames };
        replay.add(py, None).map(|()| replay)
    }

    /// Adds its world as it is now, or a copy of that, with the last step's events. Call it after each step.
    #[pyo3(signature = (world = None))]
    fn add(&self, py: Python<'_>, world: Option<&World>) -> Result<()> {
        if world.is_some_and(|world| !world.hooks.is(&self.world.get().hooks)) {
            return Err(crate::errors::invalid("a replay takes only its own world, or a copy of that"));
        }
        let (replay, number) = &mut *lock(&self.frames, "replay")?;
        world.unwrap_or(self.world.bind(py).get()).read(|world| Ok(replay.add_world(*number, world)?))?;
        *number += 1;
        Ok(())
    }

    /// Takes steps of its world, adds each, and returns itself.
    fn run(this: Bound<'_, Self>, steps: u64) -> Result<Bound<'_, Self>> {
        for _ in 0..steps {
            World::step(this.get().world.bind(this.py()), None, 1)?;
            this.get().add(this.py(), None)?;
            this.py().check_signals()?;
        }
        Ok(this)
    }

    /// The page.
    fn to_html(&self) -> Result<String> {
        let mut page = Vec::new();
        lock(&self.frames, "replay")?.0.write(&mut page).map_err(PyErr::from)?;
        Ok(String::from_utf8_lossy(&page).into_owned())
    }

    /// Writes the page. If that fails, any file that was there is left whole.
    fn save(&self, path: PathBuf) -> Result<()> {
        let page = self.to_html()?;
        carom::replace_file(&path, page.as_bytes()).map_err(|error| cannot_write(&path, &error))
    }

    /// The page in a frame of its own, where it can reach nothing of the notebook's.
    fn _repr_html_(&self, py: Python<'_>) -> Result<String> {
        let page = py.import("html")?.call_method1("escape", (self.to_html()?,))?;
        Ok(format!(
            r#"<iframe sandbox="allow-scripts" width="100%" height="640" style="border: 0" srcdoc="{page}"></iframe>"#
        ))
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.world)
    }
}
