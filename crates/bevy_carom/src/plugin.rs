//! The plugin, and the order of a step.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::physics::Physics;
use crate::rollback::RollbackApp;
use crate::{character, events, poses, rollback, sync, vehicle};

/// The systems of one step, in `FixedPostUpdate`. A system after them sees that step's poses and messages.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhysicsStep;

/// Steps the [`Physics`] at the rate of `Time<Fixed>`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct CaromPlugin {
    interpolates: bool,
}

impl Default for CaromPlugin {
    fn default() -> Self {
        Self { interpolates: true }
    }
}

impl CaromPlugin {
    /// Sets whether a `Transform` is shown between its last two steps, which keeps motion smooth at any frame rate. By default it is.
    pub fn interpolation(self, interpolates: bool) -> Self {
        Self { interpolates }
    }
}

impl Plugin for CaromPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Physics>().init_resource::<poses::Moving>();
        sync::watch(app.world_mut());
        events::register(app);
        #[cfg(feature = "mesh")]
        crate::mesh::watch(app.world_mut());
        app.roll_back::<character::Character>()
            .roll_back::<character::CharacterInput>()
            .roll_back::<character::CharacterState>()
            .roll_back::<vehicle::VehicleControls>();
        let systems = (
            #[cfg(feature = "mesh")]
            crate::mesh::make_colliders,
            rollback::despawn_retired,
            sync::apply_changes,
            poses::follow_transforms,
            character::drive,
            vehicle::drive,
            step,
            poses::write_back,
            vehicle::place_wheels,
            events::send,
        );
        app.add_systems(FixedPostUpdate, systems.chain().in_set(PhysicsStep));
        if self.interpolates {
            app.add_systems(FixedFirst, poses::show_current);
            app.add_systems(RunFixedMainLoop, poses::interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        }
    }
}

/// Runs the fixed schedules once, outside Bevy's own loop, as a replay after a rollback must. `Time` is the fixed clock meanwhile, and
/// does not advance.
pub fn run_fixed_step(world: &mut World) {
    let mut fixed = *world.resource::<Time<Fixed>>();
    // Before Bevy's first step, the clock has no delta.
    if fixed.delta() != fixed.timestep() {
        fixed.advance_by(fixed.timestep());
    }
    let frame = std::mem::replace(&mut *world.resource_mut::<Time>(), fixed.as_generic());
    world.run_schedule(bevy_app::FixedMain);
    *world.resource_mut::<Time>() = frame;
}

fn step(mut physics: ResMut<Physics>, time: Res<Time<Fixed>>) {
    let summary = physics.world.step(time.timestep().as_secs_f32());
    physics.summary = physics.accept(Entity::PLACEHOLDER, summary);
}
