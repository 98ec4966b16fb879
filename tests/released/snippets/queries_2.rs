fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::prelude::*;

    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let hero = world.add_body(Body::kinematic().position([0.0, 2.0, 0.0]).shape(Shape::capsule(0.3, 0.6)))?;
    let (controller, step, mut rise) = (CharacterController::new().step_height(0.25), 1.0 / 60.0, 0.0);

    for frame in 0..120 {
        let movement = controller.drive(&mut world, hero, [1.5, rise - 9.81 * step, 0.0], step)?;
        rise = if frame == 60 && movement.is_grounded() { 4.0 } else { movement.velocity().y };
        world.step(step)?;
    }
    Ok::<(), carom::Error>(())
}
