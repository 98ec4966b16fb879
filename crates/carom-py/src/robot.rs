//! `carom.Robot`.

use std::path::PathBuf;

use carom::scene::{Base, RobotOptions};
use pyo3::prelude::*;

use crate::arguments::given;
use crate::arrays::Array;
use crate::errors::{Result, warn};

/// A URDF or an MJCF file that has been read. `World.add_robot` puts it in any number of worlds, which share its meshes.
///
/// Both formats have z up. A URDF's base is fixed unless `free_base` is true. `search` lists more folders for meshes, and each
/// collision mesh becomes its convex hull unless `concave_meshes` is true.
#[pyclass(module = "carom", frozen)]
pub(crate) struct Robot(pub(crate) carom::scene::Robot);

#[pymethods]
impl Robot {
    #[new]
    #[pyo3(signature = (path, *, free_base = None, search = Vec::new(), concave_meshes = false, self_collision = true))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        free_base: Option<bool>,
        search: Vec<PathBuf>,
        concave_meshes: bool,
        self_collision: bool,
    ) -> Result<Self> {
        let options = RobotOptions::new().concave_meshes(concave_meshes).self_collision(self_collision);
        let options =
            given(options, free_base, |own, is_free| own.base(if is_free { Base::Free } else { Base::Fixed }));
        let options = search.into_iter().fold(options, RobotOptions::search);
        let robot = py.detach(|| carom::scene::Robot::read_with(path, &options))?;
        warn(py, robot.warnings())?;
        Ok(Self(robot))
    }

    /// The name that its file gives it.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The gravity that its file asks for, or else 9.81 m/s² along −z.
    #[getter]
    fn gravity(&self) -> Array {
        self.0.gravity().into()
    }

    /// What was repaired or left out.
    #[getter]
    fn warnings(&self) -> Vec<&str> {
        self.0.warnings().collect()
    }
}
