//! What the plugin adds to the engine's own step, with 5,000 active bodies.
//!
//! A frame has one step, with interpolation. The step's own clock runs inside the frame's, so both see the same work and the same noise.

use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_carom::carom::PhaseTimes;
use bevy_carom::prelude::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

const BODIES: usize = 5000;
const FRAMES: u32 = 600;

fn main() {
    for (name, layers, gravity) in [("a pile", 20, 1.0), ("one layer", 1, 1.0), ("touching nothing", 20, 0.0)] {
        let (mut app, frame) = (App::new(), TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64));
        app.add_plugins((TimePlugin, CaromPlugin::default())).insert_resource(frame);
        app.world_mut().spawn(Collider::half_space(Vec3::Y));
        let side = (BODIES / layers).isqrt() + 1;
        for at in 0..BODIES {
            let place = Vec3::new((at / layers % side) as f32, (at % layers) as f32, (at / layers / side) as f32) * 1.9;
            let body = (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), NeverSleep, GravityScale(gravity));
            let spin = AngularVelocity(Vec3::new(0.3, 1.0, (at % 7) as f32 * 0.2));
            app.world_mut().spawn((body, spin, Transform::from_translation(place + Vec3::Y)));
        }
        (0..10).for_each(|_| app.update());

        let (start, mut stepping) = (Instant::now(), Duration::ZERO);
        for _ in 0..FRAMES {
            app.update();
            stepping +=
                app.world().resource::<Physics>().summary().map_or(Duration::ZERO, |summary| total(summary.times));
        }
        let (step, added) = (stepping / FRAMES, (start.elapsed() - stepping) / FRAMES);
        println!(
            "{name}: the step takes {step:.2?}, and the rest of the frame {added:.2?}: {:.1}%",
            100.0 * added.div_duration_f64(step)
        );
    }
}

fn total(times: PhaseTimes) -> Duration {
    times.vehicles + times.detect + times.respond + times.solve + times.sweep + times.report + times.settle
}
