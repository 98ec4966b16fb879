//! A robot file, for a world that is built in code.

use std::path::Path;

use carom_core::{ArticulationId, check};
use carom_import::SceneError;
use carom_import::error::Context;
use carom_import::model::Visual;
use carom_import::robot::{self, RobotFile, RobotOptions};
use carom_math::{PreciseVec3, RawRotation, Vec3};
use carom_world::World;

use crate::build;

/// A URDF or an MJCF file that has been read. It can be added to any number of worlds, which then share its meshes.
///
/// Both formats have z up, so give the world a gravity along −z, or turn the robot.
#[derive(Clone, Debug)]
pub struct Robot {
    file: RobotFile,
    position: PreciseVec3,
    rotation: RawRotation,
}

impl Robot {
    /// Reads a file with the default options.
    ///
    /// # Errors
    /// If it or a collision mesh is missing or malformed, or it needs what Carom lacks. The error has the file and the line.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::read_with(path, &RobotOptions::new())
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_with(path: impl AsRef<Path>, options: &RobotOptions) -> Result<Self, SceneError> {
        let file = robot::read_file(path.as_ref(), options)?;
        let robot = Self { file, position: PreciseVec3::zeros(), rotation: RawRotation::IDENTITY };
        // So that no fault of the file's can leave a user's world half changed.
        robot.add_to(&mut World::new()).map_err(|error| error.in_file(path.as_ref()))?;
        Ok(robot)
    }

    /// Sets where its base is put, in metres.
    #[must_use]
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        self.precise_position(position.into().cast::<f64>())
    }

    /// Sets that in double precision.
    pub fn precise_position(self, position: impl Into<PreciseVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the rotation of its base, as a quaternion `[x, y, z, w]` of any length but zero.
    #[must_use]
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// The name that the file gives it.
    pub fn name(&self) -> &str {
        &self.file.robot.name
    }

    /// The gravity that the file asks for, in m/s², or else 9.81 along −z.
    pub fn gravity(&self) -> Vec3 {
        self.file.robot.gravity.unwrap_or(robot::GRAVITY).into()
    }

    /// What was repaired or left out.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.file.diagnostics.warnings.iter().map(String::as_str)
    }

    /// The shapes that a renderer should draw for its links.
    pub fn visuals(&self) -> &[Visual] {
        &self.file.robot.visuals
    }

    /// Adds it to a world, with its materials and the joints that close its loops.
    ///
    /// # Errors
    /// If its position or its rotation is not usable, or the world was interrupted.
    pub fn add_to(&self, world: &mut World) -> Result<ArticulationId, SceneError> {
        check::placement(self.position, self.rotation).context("the robot")?;
        build::robot_alone(&self.file.robot, (self.position, self.rotation), world)
    }
}
