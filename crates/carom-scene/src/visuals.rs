//! What a run's robots look like.

use std::collections::BTreeMap;

use carom_core::{ArticulationId, BodyId};
use carom_geometry::Geometry;
use carom_import::SceneError;
use carom_import::error::Context;
use carom_import::model::{Visual, VisualShape};

use crate::robot::Robot;
use crate::run::Run;

impl Run {
    /// [Adds a robot](Robot::add_to) to its world, and keeps the robot's visuals.
    ///
    /// # Errors
    /// As for that.
    pub fn add_robot(&mut self, robot: &Robot) -> Result<ArticulationId, SceneError> {
        let id = robot.add_to(self.world_mut())?;
        self.visuals.push((id, robot.visuals().into()));
        Ok(id)
    }

    /// The visuals of its robots, each with its link's body and its geometry. It reads their mesh files, each once. A saved world has none.
    pub fn load_visuals(&self) -> impl Iterator<Item = Result<(BodyId, &Visual, Geometry), SceneError>> {
        let all = self.visuals.iter().flat_map(|(id, visuals)| visuals.iter().map(move |visual| (*id, visual)));
        let linked = all.filter_map(|(id, own)| Some((self.world().articulation(id).ok()?.link(&own.link).ok()?, own)));
        let mut meshes = BTreeMap::new();
        linked.filter_map(move |(body, visual)| {
            let geometry = match &visual.shape {
                VisualShape::Primitive(geometry) => Ok(geometry.clone()),
                VisualShape::Mesh(path, scale) => {
                    let mesh = meshes.entry(path).or_insert_with(|| carom_import::read_surface(path)).clone();
                    mesh.and_then(|mesh| Geometry::from(mesh).scaled(*scale).context(path.display()))
                }
                _ => return None,
            };
            Some(geometry.map(|geometry| (body, visual, geometry)))
        })
    }
}
