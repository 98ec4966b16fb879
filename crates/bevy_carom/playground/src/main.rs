//! A small game: walk about, drive a car, and shoot on a range. The keys are shown on the screen.

mod car;
mod level;
mod player;
mod range;

use bevy::prelude::*;
use bevy_carom::prelude::*;

const HELP: &str = "W A S D  walk or drive     Space  jump or handbrake     F  shoot     E  get in or out\n\
                    G  show the physics     K  keep this moment     L  go back to it";

fn main() -> AppExit {
    let window = Window { title: "Carom's playground".into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((CaromPlugin::default(), CaromGizmoPlugin))
        .add_plugins((level::plugin, player::plugin, car::plugin, range::plugin))
        .add_systems(Startup, show_help)
        .add_systems(Update, (toggle_lines, travel_in_time))
        .run()
}

fn show_help(mut commands: Commands) {
    let corner = Node { position_type: PositionType::Absolute, left: px(12), bottom: px(10), ..default() };
    commands.spawn((Text::new(HELP), TextShadow { offset: Vec2::ONE, ..default() }, corner));
}

fn toggle_lines(
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<(Entity, Has<DrawPhysics>), With<Camera3d>>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::KeyG) {
        let mut entity = commands.entity(camera.0);
        if camera.1 {
            entity.remove::<DrawPhysics>()
        } else {
            entity.insert(DrawPhysics(30.0))
        };
    }
}

fn travel_in_time(world: &mut World, mut kept: Local<Option<PhysicsSnapshot>>) -> Result {
    let [keeps, returns] =
        [KeyCode::KeyK, KeyCode::KeyL].map(|key| world.resource::<ButtonInput<KeyCode>>().just_pressed(key));
    if keeps {
        kept.get_or_insert_default().retake(world)?;
    } else if let Some(snapshot) = kept.as_ref().filter(|_| returns) {
        snapshot.restore(world)?;
    }
    Ok(())
}
