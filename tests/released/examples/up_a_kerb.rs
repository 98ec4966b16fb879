use carom_character::CharacterController;
use carom_world::{Body, Error, Shape, World};

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    world.add_body(Body::fixed().position([3.0, 0.1, 0.0]).shape(Shape::cuboid([2.0, 0.1, 2.0])))?;
    let walker = world.add_body(Body::kinematic().position([0.0, 0.9, 0.0]).shape(Shape::capsule(0.3, 0.6)))?;

    for _ in 0..60 {
        CharacterController::new().drive(&mut world, walker, [2.0, -1.0, 0.0], 1.0 / 60.0)?;
        world.step(1.0 / 60.0)?;
    }
    let position = world.body(walker)?.position();
    println!("its centre is {:.2} m along and {:.2} m up", position.x, position.y);
    Ok(())
}
