use carom_core::Material;
use carom_events::Header;
use carom_view::Replay;
use carom_world::{Body, Shape, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.set_material(world.default_material(), Material::new().restitution(0.8))?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let ball =
        world.add_body(Body::dynamic().position([0.0, 2.0, 0.0]).shape(Shape::sphere(0.3).notify(Replay::REPORTS)))?;

    let mut replay = Replay::new("A bouncing ball", Header::new(1.0 / 60.0).name_bodies([(ball, "ball")]));
    for step in 0..240 {
        replay.add_world(step, &world)?;
        world.step(1.0 / 60.0)?;
    }
    Ok(replay.write(std::io::stdout().lock())?)
}
